/** The host's types, and the members that only newer hosts have. Code asks for a member, never for a version. */
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { SessionEvent } from '@deepseek-ai/dsh-session'

export type { Agent, Context }

export const PLUGIN_NAME = 'dsh-linework'

/** Each way in which some host gives a session's log. */
interface SessionLog {
  readonly events?: readonly SessionEvent[]
  snapshotEvents?(): readonly SessionEvent[]
  eventAt?(seq: number): SessionEvent | undefined
  ownEvents?(): readonly SessionEvent[]
  readonly inheritedEventCount?: number
}

/** The whole log, with what a fork has inherited. Empty on a host that has none of the known ways. */
export function eventsOf(agent: Agent): readonly SessionEvent[] {
  const log: SessionLog = agent.session
  const whole = log.snapshotEvents?.() ?? log.events
  if (whole) return whole
  if (!log.eventAt) return log.ownEvents?.() ?? []
  const events: SessionEvent[] = []
  for (let event = log.eventAt(0); event; event = log.eventAt(events.length)) events.push(event)
  return events
}

export function hasReadableLog(agent: Agent): boolean {
  const log: SessionLog = agent.session
  return Boolean(log.snapshotEvents ?? log.events ?? log.eventAt ?? log.ownEvents)
}

/** Whether the session can say which messages the model still has. */
export function showsItsContext({ session }: Agent): boolean {
  return 'surface' in session && 'deriveMessages' in session
}

function lastInheritedEvent(agent: Agent): SessionEvent | undefined {
  const log: SessionLog = agent.session
  const inherited = log.inheritedEventCount ?? agent.session.header.seedLength ?? 0
  return inherited > 0 ? eventsOf(agent).find(({ seq }) => seq === inherited - 1) : undefined
}

/** If the session began with a copy of another's conversation, the time of the last event in that copy. */
export function forkedAt(agent: Agent): number | undefined {
  return lastInheritedEvent(agent)?.time
}

/** The session that this one was forked or started from. Newer hosts do not name a fork's, so it is found by the event that both logs hold. */
export function parentOf(ctx: Context, agent: Agent): Agent['id'] | undefined {
  const { parentSession, createdAt } = agent.session.header
  const shared = parentSession === undefined ? lastInheritedEvent(agent) : undefined
  if (!shared) return parentSession
  const isSource = (other: Agent) =>
    other.session.header.createdAt < createdAt &&
    other.session.header.cwd === agent.session.header.cwd &&
    isDeepStrictEqual(eventsOf(other)[shared.seq], shared)
  return ctx.agents.list().find(isSource)?.id
}

export function isBusy(ctx: Context, agent: Agent): boolean {
  return agent.status === 'running' || hasBusySubagent(ctx, agent)
}

/** A subagent can outlive its parent's turn. */
export function hasBusySubagent(ctx: Context, agent: Agent): boolean {
  const isChild = ({ session: { header } }: Agent) =>
    header.origin === 'subagent' && header.parentSession === agent.id
  return ctx.agents.list().some((other) => isChild(other) && isBusy(ctx, other))
}

/** The agent's background jobs. Older hosts take the agent and newer ones its id; given the other, each lists only jobs without an owner. */
export function jobsOf(ctx: Context, agent: Agent) {
  const jobs = ctx.get('jobs')
  const all = [agent, agent.id].flatMap((caller) => jobs?.list(caller as Agent) ?? [])
  return [...new Map(all.map((job) => [job.id, job])).values()]
}

/** From this format on, the source kind `plugin` fails the turn. Before it, any other kind makes the log unreadable later. */
const FIRST_FORMAT_WITH_NAMED_SOURCES = 4

/** A message for the model that is nobody's words. */
export function pluginMessage(agent: Agent, text: string): Parameters<Agent['inject']>[0] {
  const source =
    agent.session.header.version >= FIRST_FORMAT_WITH_NAMED_SOURCES
      ? { kind: `plugin:${PLUGIN_NAME}` }
      : { kind: 'plugin', plugin: PLUGIN_NAME }
  const message = { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
  return message as Parameters<Agent['inject']>[0]
}

/** Whether the agent may use a tool, also from a program. Where the host cannot say, it may not. */
export function hasTool(ctx: Context, name: string, agent?: Agent): boolean {
  // In the newest hosts' code mode, `get` knows only `run_code`.
  const { registered = ctx.tools.get } = ctx.tools as { registered?: Context['tools']['get'] }
  try {
    return registered.call(ctx.tools, name, agent) !== undefined
  } catch {
    return false
  }
}

/** The folder that the session began in. */
export function homeFolderOf(agent: Agent | undefined): string {
  return agent?.session.header.cwd ?? process.cwd()
}

/** Where relative paths start now. Newer hosts let it move. */
export async function workingFolderOf(
  ctx: Context,
  agent: Agent | undefined,
  signal: AbortSignal | undefined,
): Promise<string> {
  const service = ctx.get('workingDirectory') as
    { ensure(agent: Agent, signal?: AbortSignal): Promise<string> } | undefined
  return service && agent ? service.ensure(agent, signal) : homeFolderOf(agent)
}

const SECTION_ORDERS: Readonly<Record<string, number>> = {
  read: 100,
  write: 101,
  edit: 102,
  apply_patch: 103,
  grep: 104,
}
const LATER_SECTION_ORDER = 105

/** Adds a tool's prompt section for one agent, over the built-in's of that name. */
export function addToolSection(agent: Agent, tool: string, text: string): () => void {
  const prompt = agent.ctx.get('systemPrompt')!
  const key = `TOOL_${(tool in SECTION_ORDERS ? tool : 'grep').toUpperCase()}`
  const order =
    (prompt as { getSectionOrder?(key: string): number }).getSectionOrder?.(key) ??
    SECTION_ORDERS[tool] ??
    LATER_SECTION_ORDER
  return prompt.section({ name: `tool:${tool}`, order, text })
}

/** The file provider that the agent's own tools use: a preset can bring its own. */
export function fileSystemOf(ctx: Context, agent: Agent | undefined): Context['fs'] {
  return (agent && ctx.get('agentPresets')?.serviceFor(agent, 'fs')) ?? ctx.fs
}

/** Only the stock providers are known to be plain local disk. A subclass may add rules that going round it would skip. */
export function isStockLocal(fileSystem: Context['fs']): boolean {
  return ['LocalFileSystem', 'SandboxedFileSystem'].includes(fileSystem.constructor.name)
}
