/** The host's types, and the few members that only newer hosts have. Code asks for a member, never for a version. */
import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { SessionEvent } from '@deepseek-ai/dsh-session'

export type { Agent, Context }

export const PLUGIN_NAME = 'dsh-linework'

export function eventsOf({ session }: Agent): readonly SessionEvent[] {
  return (
    (session as { snapshotEvents?(): readonly SessionEvent[] }).snapshotEvents?.() ?? session.events
  )
}

/** If the session began with a copy of another's conversation, the time of the last event in that copy. */
export function forkedAt(agent: Agent): number | undefined {
  const inherited =
    (agent.session as { inheritedEventCount?: number }).inheritedEventCount ??
    agent.session.header.seedLength ??
    0
  return inherited > 0 ? eventsOf(agent)[inherited - 1]?.time : undefined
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
