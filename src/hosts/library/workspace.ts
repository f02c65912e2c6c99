/** The library's face: a root, its store, and sessions that call tools. */
import { randomUUID } from 'node:crypto'
import type { Turn } from '../../backstory/prompts/origins.ts'
import { refuse, type ToolResult } from '../../engine/run-tool.ts'
import { LineworkError } from '../../errors.ts'
import type { Settings } from '../../settings.ts'
import { runNamedTool, type ToolValues } from '../../tools/catalog.ts'
import { closeContext, openContext, type WorkspaceOptions } from './context.ts'
import { identityFor } from './project.ts'

export interface Workspace {
  /** The real path of the root. */
  readonly root: string
  /** The settings in force, with their defaults. */
  readonly settings: Settings
  /** The session of that id. Its anchors and its undo history last across processes. */
  session(id: string): Session
  /** Waits for the calls under way, releases the store and stops the language servers. */
  close(): Promise<void>
}

export interface Session {
  readonly id: string
  /** Says which turn the next changes belong to. */
  beginTurn(turn: Turn): void
  /** Never rejects: a refusal or a failure is a result with `ok: false`. */
  call<Name extends string>(
    tool: Name,
    callArguments?: unknown,
    options?: { readonly signal?: AbortSignal | undefined },
  ): Promise<ToolResult<Name extends keyof ToolValues ? ToolValues[Name] : Record<string, unknown>>>
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const site = openContext(options)
  const sessions = new Map<string, Session>()
  const running = new Set<Promise<unknown>>()
  let isClosed = false

  const createSession = (id: string): Session => {
    let turn: Turn | undefined
    /** For each call under way, the others that have overlapped it. Its caller cannot have had their results. */
    const underWay = new Map<string, Set<string>>()
    const call = async (
      name: string,
      callArguments?: unknown,
      { signal }: { signal?: AbortSignal | undefined } = {},
    ): Promise<ToolResult> => {
      if (isClosed)
        return refuse(undefined, {
          code: 'CANCELLED',
          message: 'The workspace is closed. Open it again.',
        })
      const callTurn = turn
      const delivery = { callId: randomUUID().slice(0, 8), unreceived: new Set(underWay.keys()) }
      for (const others of underWay.values()) others.add(delivery.callId)
      underWay.set(delivery.callId, delivery.unreceived)
      const run = runNamedTool(name, callArguments, {
        ...site,
        session: identityFor(id),
        delivery,
        turn: () => callTurn,
        signal,
      })
      running.add(run)
      const result = await run
      running.delete(run)
      underWay.delete(delivery.callId)
      return result
    }
    return { id, call: call as Session['call'], beginTurn: (next) => void (turn = next) }
  }

  return {
    root: site.root,
    settings: site.settings,
    session(id) {
      if (typeof id !== 'string' || id === '')
        throw new LineworkError(
          'BAD_ARGUMENTS',
          'A session needs an id: any string that is not empty.',
        )
      if (!sessions.has(id)) sessions.set(id, createSession(id))
      return sessions.get(id)!
    },
    async close() {
      isClosed = true
      await Promise.all(running)
      await closeContext(site)
    },
  }
}
