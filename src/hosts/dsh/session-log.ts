/** Finds in the host's log the changes that a session made with the built-in tools, before Linework was there. */
import { basename, resolve } from 'node:path'
import type { SessionEvent } from '@deepseek-ai/dsh-session'
import type { LoggedChange } from '../../engine/call.ts'
import type { FilePort } from '../../system/files/port.ts'
import { turnAt } from './conversation.ts'
import { eventsOf, homeFolderOf, type Agent, type Context } from './host.ts'

const WRITERS: ReadonlySet<string> = new Set(['edit', 'write', 'str_replace_editor'])
/** How the results of our own `edit` and `write` begin, or began in 0.1.0. Those changes are in the journal, line by line. */
const OWN_RESULT = /^(?:#\d+ |Edited |Created |Dry run|Nothing changed)/

type Blocks = readonly { readonly type: string; readonly text?: string }[]

interface Outcome {
  readonly isError?: boolean
  readonly content: Blocks
}

export async function loggedChanges(
  ctx: Context,
  agent: Agent,
  files: FilePort,
  path: string,
): Promise<LoggedChange[]> {
  const events = eventsOf(agent)
  const changes = new Map<string, LoggedChange>()
  for (const [index, event] of events.entries()) {
    const call = callOf(event)
    const given = call && WRITERS.has(call.name) ? pathIn(call.arguments) : undefined
    if (!call || given === undefined || basename(given) !== basename(path)) continue
    const outcome = call.outcome ?? outcomeOf(events, index)
    if (!outcome || outcome.isError || OWN_RESULT.test(outcome.content[0]?.text ?? '')) continue
    const turn =
      (await files.resolve(resolve(homeFolderOf(agent), given), 'follow')) === path &&
      turnAt(ctx, agent, index)
    if (turn) changes.set(`${turn.turn} ${call.name}`, { turn, tool: call.name, time: event.time })
  }
  return [...changes.values()]
}

/** A call from inside a program is logged together with its outcome. */
function callOf(
  event: SessionEvent,
): { name: string; arguments: unknown; outcome?: Outcome } | undefined {
  if (event.type === 'tool/call') return event.data
  if (!/^tool\/\w+-dispatch$/.test(event.type)) return undefined
  const data = event.data as unknown as Outcome & { name: string; arguments: unknown }
  return { ...data, outcome: data }
}

function pathIn(given: unknown): string | undefined {
  try {
    const {
      file_path,
      path = file_path,
      command,
    } = (typeof given === 'string' ? JSON.parse(given) : given) as Record<string, unknown>
    return typeof path === 'string' && command !== 'view' ? path : undefined
  } catch {
    // The log keeps a model's arguments as they came, malformed ones too.
    return undefined
  }
}

function outcomeOf(events: readonly SessionEvent[], index: number): Outcome | undefined {
  const { callId } = events[index]!.data as { callId: string }
  for (let at = index + 1; at < events.length && events[at]!.type !== 'turn/end'; at++) {
    const event = events[at]!
    if (event.type !== 'tool/result' || event.data.message.source.callId !== callId) continue
    // Newer hosts have no block around the result.
    const { message } = event.data
    return ('toolCallId' in message ? message : message.content[0]) as unknown as Outcome
  }
  return undefined
}
