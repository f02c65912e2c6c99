/** The library's face: a root, its store, and sessions that call tools. */
import { LineworkError } from '../../errors.ts'
import type { Turn } from '../../engine/call.ts'
import type { Settings } from '../../settings.ts'
import { enabledTools, type ToolValues } from '../../tools/catalog.ts'
import { refuse, runTool, type ToolResult } from '../../engine/run-tool.ts'
import { identityFor } from './project.ts'
import { openSite, type WorkspaceOptions } from './context.ts'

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
  const site = openSite(options)
  const tools = new Map(enabledTools(site.settings).map((tool) => [tool.name, tool]))
  const sessions = new Map<string, Session>()
  const running = new Set<Promise<unknown>>()
  let isClosed = false

  const createSession = (id: string): Session => {
    let turn: Turn | undefined
    const call = async (
      name: string,
      callArguments?: unknown,
      { signal }: { signal?: AbortSignal | undefined } = {},
    ): Promise<ToolResult> => {
      const tool = tools.get(name)
      if (!tool)
        return refuse(tool, {
          code: 'UNKNOWN_TOOL',
          message: `There is no tool "${name}". The tools are ${[...tools.keys()].join(', ')}.`,
        })
      if (isClosed)
        return refuse(tool, {
          code: 'CANCELLED',
          message: 'The workspace is closed. Open it again.',
        })
      const callTurn = turn
      const result = runTool(tool, callArguments, {
        ...site,
        session: identityFor(id),
        turn: () => callTurn,
        signal,
      })
      running.add(result)
      return result.finally(() => running.delete(result))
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
      await Promise.all([site.store.close(), site.servers.close()])
    },
  }
}
