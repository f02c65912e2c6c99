/** What Linework needs of a host. On one that lacks any of it, Linework steps aside. */
import { hasReadableLog, type Agent, type Context } from './host.ts'
import { FsError, sandbox } from './packages.ts'

const SANDBOX_FUNCTIONS = [
  'writableRoots',
  'validateEscalationArgs',
  'approveEscalation',
  'sandboxDenialMarker',
  'escalationHintMarker',
]

function lacking(name: string, owner: object | undefined, functions: readonly string[]): string[] {
  return functions
    .filter((key) => typeof (owner as Record<string, unknown> | undefined)?.[key] !== 'function')
    .map((key) => `${name}.${key}`)
}

/** Throws if the host lacks something. */
export function requireHost(ctx: Context): void {
  refuseIfAny([
    ...lacking('tools', ctx.tools, ['register', 'get', 'restrict']),
    ...lacking('agents', ctx.agents, ['list', 'get']),
    ...lacking('fs', ctx.fs, ['resolve', 'processPath', 'stat', 'readBytes', 'writeText']),
    ...lacking('dsh-fs', { FsError }, ['FsError']),
    ...lacking('dsh-sandbox', sandbox, SANDBOX_FUNCTIONS),
  ])
}

/** Without the log, no change could be given its turn, and rows that the model has not received would count as seen. */
export function requireAgent(agent: Agent): void {
  refuseIfAny(hasReadableLog(agent) ? [] : ["a way to read the session's log"])
}

function refuseIfAny(missing: readonly string[]): void {
  if (missing.length > 0) throw new Error(`this dsh lacks ${missing.join(', ')}`)
}
