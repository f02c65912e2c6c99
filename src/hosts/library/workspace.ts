/** The library's face: a root, its store, and sessions that call tools. */
import type { Turn } from '../../backstory/prompts/origins.ts'
import { renderObservation, type Observation } from '../../engine/observe/observation.ts'
import { Observer } from '../../engine/observe/observer.ts'
import type { UndoChoice } from '../../engine/undo.ts'
import { refuse, type ToolResult } from '../../engine/run-tool.ts'
import { explainError } from '../../errors.ts'
import type { Settings } from '../../settings.ts'
import { runNamedTool, type ToolValues } from '../../tools/catalog.ts'
import {
  redoTurnAction,
  runTurnAction,
  undoTurnAction,
  type TurnRequest,
  type UndoneTurn,
} from '../../tools/files/undo-turn.ts'
import { closeContext, openContext, type WorkspaceOptions } from './context.ts'
import { Deliveries } from './deliveries.ts'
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
  /** Runs `work`, and records as one change what happened to the files meanwhile. If `work` throws, it records that and then throws the same. */
  observe(
    about: { readonly command: string },
    work: () => unknown,
  ): Promise<ToolResult<Observation>>
  /** Takes back a whole turn, its commands included, and asks nothing. By default, the last one that changed anything. */
  undoTurn(turn?: number, choice?: UndoChoice): Promise<ToolResult<UndoneTurn>>
  /** Brings back the turn that `undoTurn` took back last, or that turn. */
  redoTurn(turn?: number): Promise<ToolResult<UndoneTurn>>
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const site = openContext(options)
  const sessions = new Map<string, Session>()
  const running = new Set<Promise<unknown>>()
  let isClosed = false

  const observer = new Observer({ isLongLived: true })
  /** Lets `close` wait for it. */
  const track = async <Value>(start: () => Promise<ToolResult<Value>>) => {
    if (isClosed)
      return refuse(undefined, {
        code: 'CANCELLED',
        message: 'The workspace is closed. Open it again.',
      })
    const run = start()
    running.add(run)
    return run.finally(() => running.delete(run))
  }

  const createSession = (id: string): Session => {
    const identity = identityFor(id)
    let turn: Turn | undefined
    const contextOf = (own: Turn | undefined) => ({
      ...site,
      session: identity,
      turn: () => own,
    })
    const deliveries = new Deliveries()
    const call = (
      name: string,
      callArguments?: unknown,
      { signal }: { signal?: AbortSignal | undefined } = {},
    ) =>
      deliveries.during((delivery) =>
        track(() => runNamedTool(name, callArguments, { ...contextOf(turn), delivery, signal })),
      )
    const observe: Session['observe'] = (about, work) =>
      track<Observation>(async () => {
        if (typeof about?.command !== 'string' || typeof work !== 'function')
          return refuse(undefined, {
            code: 'BAD_ARGUMENTS',
            message: 'observe takes `{ command }`, a text, and the function to run.',
          })
        const value = await observer.around(
          contextOf(turn),
          { tool: 'shell', text: about.command },
          work,
        )
        return { ok: true, value, text: renderObservation(value) }
      })
    // What a person takes back belongs to no turn.
    const moveTurn = (action: typeof undoTurnAction, args: TurnRequest) =>
      track(async () => {
        const context = contextOf(undefined)
        return observer.settle(context).then(
          () => runTurnAction(context, action, args),
          (error: unknown) => refuse(undefined, explainError(error)),
        )
      })
    return {
      id,
      beginTurn: (next) => void (turn = next),
      call: call as Session['call'],
      observe,
      undoTurn: (wanted, choice) => moveTurn(undoTurnAction, { ...choice, turn: wanted }),
      redoTurn: (wanted) => moveTurn(redoTurnAction, { turn: wanted }),
    }
  }

  return {
    root: site.root,
    settings: site.settings,
    session(id) {
      if (!sessions.has(id)) sessions.set(id, createSession(id))
      return sessions.get(id)!
    },
    async close() {
      isClosed = true
      await Promise.allSettled(running)
      await observer.close()
      await closeContext(site)
    },
  }
}
