/** Undos run between turns: an agent or a subagent that still works could write over what was just taken back. */
import { setTimeout } from 'node:timers/promises'
import type { CallContext } from '../../../engine/call.ts'
import { LineworkError } from '../../../errors.ts'
import type { HostCalls } from '../calls.ts'
import { CommandRefusal } from '../cards/refusal.ts'
import { wasPromptedSince } from '../conversation.ts'
import { eventsOf, hasBusySubagent, isBusy, type Agent, type Context } from '../host.ts'

/** A command is one HTTP request, and clients give that up after five minutes. */
const MAX_WAIT_MINUTES = 4
const POLL_MS = 50

const REFUSALS = {
  running: 'The turn is still running. Stop it or let it end, and try again.',
  waiting:
    'An earlier /undo or /redo is still waiting for the subagents. /undo --cancel ends that.',
  'waited-too-long': `The agent or a subagent was still at work after ${MAX_WAIT_MINUTES} minutes. Stop it or let it end, and try again.`,
  prompted:
    'A new prompt came while this was waiting for the subagents. Try again after that turn.',
}
const refusal = (reason: keyof typeof REFUSALS) =>
  new CommandRefusal('BUSY', REFUSALS[reason], { reason })

/** The context of what the user does between turns, which belongs to none of them. */
export async function personsCall(
  calls: HostCalls,
  agent: Agent,
  signal: AbortSignal,
): Promise<CallContext> {
  return { ...(await calls.optionsFor({ agent, signal })), turn: () => undefined }
}

/** Runs `work` while no turn can start. It refuses if the agent or one of its subagents is at work. */
export function whileIdle<Result>(
  ctx: Context,
  agent: Agent,
  work: () => Promise<Result>,
): Promise<Result> {
  if (isBusy(ctx, agent)) throw refusal('running')
  return agent.runMaintenance(work)
}

/** One for each agent: a second /undo would take back a second turn, for someone who only lost patience. */
const waiting = new WeakMap<Agent, AbortController>()

export function cancelWait(agent: Agent): string {
  const wait = waiting.get(agent)
  wait?.abort()
  return wait ? 'The wait is cancelled.' : 'Nothing is waiting.'
}

/** As `whileIdle`, but first waits for running subagents, and for the turn that gets their answers. */
export async function afterSubagents<Result>(
  ctx: Context,
  agent: Agent,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  if (waiting.has(agent)) throw refusal('waiting')
  if (!hasBusySubagent(ctx, agent)) return whileIdle(ctx, agent, work)

  const deadline = Date.now() + MAX_WAIT_MINUTES * 60_000
  const { length: start } = eventsOf(agent)
  const wait = new AbortController()
  waiting.set(agent, wait)
  try {
    while (isBusy(ctx, agent)) {
      if (Date.now() > deadline) throw refusal('waited-too-long')
      await setTimeout(POLL_MS, undefined, { signal })
      if (wait.signal.aborted) throw new LineworkError('CANCELLED', 'It was cancelled.')
      // That turn builds on the files as they are, so they must not go from under it.
      if (wasPromptedSince(agent, start)) throw refusal('prompted')
    }
  } finally {
    waiting.delete(agent)
  }
  return whileIdle(ctx, agent, work)
}
