// A script for a turn whose subagent works until the test lets it end.

const TASK = 'Help out'

/** The subagent takes its steps only after `release()`. The `lead`'s own come after it has started the subagent. */
export function withSubagent({ helper, lead = [], inBackground = true }) {
  const [held, released] = [Promise.withResolvers(), Promise.withResolvers()]
  const args = { description: 'Help', prompt: TASK, run_in_background: inBackground }
  const queues = { lead: [{ tool: 'subagent', args }, ...lead], helper: [...helper] }
  const next = async (_results, { messages }, steps) => {
    const isHelper = messages.some(
      ({ role, content }) => role === 'user' && JSON.stringify(content).includes(`"${TASK}`),
    )
    if (queues.lead.length + queues.helper.length > 0) steps.unshift(next)
    if (isHelper) {
      held.resolve()
      await released.promise
    }
    return queues[isHelper ? 'helper' : 'lead'].shift() ?? { text: 'Done.' }
  }
  return { steps: [next], isHeld: held.promise, release: released.resolve }
}
