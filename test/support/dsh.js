// Steps for the scripted model in dsh, and what a test reads back from the host.

export const call = (tool, args) => ({ tool, args })
export const read = (file_path) => call('read', { file_path })
export const write = (file_path, content) => call('write', { file_path, content })
export const swap = (file_path, old_string, new_string) =>
  call('edit', { file_path, old_string, new_string })
export const bash = (command, more) => call('bash', { command, description: 'Run it', ...more })

/** Starts a subagent in the foreground. The steps that follow are its own, up to the next `{ text }`. */
export const delegate = (prompt) =>
  call('subagent', { description: 'Help', prompt, run_in_background: false })

/** A loader row that keeps a tool from subagents. */
export const denyToSubagents = (tool) => ({
  id: 'tool-subagent',
  config: { provider: 'spawn', toolFilter: { deny: [tool] } },
})

/** The tools that a request offers to the model, by name. */
export const toolsOf = (request) =>
  Object.fromEntries(request.body.tools.map(({ function: tool }) => [tool.name, tool]))

/** Runs a slash command in `dsh web`. Gives `{ kind, text, card }`, where `text` is without the card's data. */
export async function slashCommand(web, sessionId, line, signal) {
  const args = { agentId: sessionId, line, images: [] }
  const { result } = await web.request('commands/execute', { args }, signal)
  const [, text = result.text, card] = /^([^]*)\n<!-- linework (.*) -->$/.exec(result.text) ?? []
  return { kind: result.kind, text, card: card && JSON.parse(card) }
}
