import type { Delivery, SessionIdentity } from '../anchors/anchor-store.ts'
import type { ResultLimit } from '../anchors/result-limit.ts'
import type { FrontEnd, PartialTurn, Turn } from '../backstory/prompts/origins.ts'
import type { Site } from '../history/site.ts'
import type { ServerPool } from '../lsp/pool.ts'
import type { Settings } from '../settings.ts'

export interface LoggedChange {
  readonly turn: Turn
  readonly tool: string
  readonly time: number
}

/** How a program that can run a project's code is started under the host's sandbox. Both are absent where nothing is confined. */
export interface Confinement {
  /** The command line to start in place of `argv`. Throws where the sandbox cannot be enforced. */
  readonly confine?: (argv: readonly string[]) => Promise<string[]>
  /** Equal for calls that may share a running program. */
  readonly policyKey?: string
}

/** Everything that a front end decides about one tool call. */
export interface CallContext extends Site, Confinement {
  readonly settings: Settings
  readonly session: SessionIdentity
  /** Absent where each result is received before the next call is sent. */
  readonly delivery?: Delivery | undefined
  /** The language servers of the workspace or the plugin instance. */
  readonly servers: ServerPool
  /** Asked only when a change is recorded. */
  readonly turn: () => PartialTurn | undefined
  /** Who is asking; by default the library. */
  readonly frontEnd?: FrontEnd | undefined
  /** Such as `claude`, or an MCP client's name; by default the front end. A model is shown only its own agent's prompts. */
  readonly agent?: string | undefined
  /** The session's changes to a real path that only the host's own log knows of, oldest first. */
  readonly loggedChanges?: ((path: string) => Promise<LoggedChange[]>) | undefined
  /** The most characters that the client passes on to its model. */
  readonly maxResultLength?: number | undefined
  /** What is left of them. `runTool` sets it. */
  readonly resultLimit?: ResultLimit | undefined
  readonly signal?: AbortSignal | undefined
}

/** A model gets anchors, and what it is shown counts as seen. A person, or a program acting for one, gets neither. */
export type Audience = 'model' | 'person'

/** One call in progress. */
export interface Call extends CallContext {
  readonly tool: string
  readonly reader: Audience
  /** Shown after the result or the refusal. */
  readonly notes: Set<string>
}
