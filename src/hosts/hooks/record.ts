/**
 * Records one hook event.
 *
 *     prompt           ends what the last turn left open, and begins a turn
 *     before a tool    looks at the files; for one of our own, leaves word for the MCP server
 *     after it         looks again, and what differs is the call's change
 *     stop             ends what the turn left open
 */
import {
  beginTurn,
  continueTurn,
  currentTurn,
  dropCall,
  isCallNoted,
  isInTurn,
  noteCall,
} from '../../backstory/prompts/conversations.ts'
import { redact } from '../../backstory/prompts/redact.ts'
import type { CallContext } from '../../engine/call.ts'
import { inStore, KnownCommand, type Command } from '../../engine/observe/command.ts'
import { markIncomplete, Observer } from '../../engine/observe/observer.ts'
import {
  closeOpenCommand,
  listOpenCommands,
  renewOpenCommand,
} from '../../history/observe/open-commands.ts'
import { treeTopOf } from '../../history/observe/scope.ts'
import { realPath, statIfPresent } from '../../system/files/paths.ts'
import { closeContext, openContext } from '../library/context.ts'
import { isTooWide } from '../library/project.ts'
import type { Agent } from './agents.ts'
import type { HookEvent, ToolCall } from './event.ts'

/** A call may wait for the user's approval, and then run for minutes. */
const MAX_CALL_MS = 15 * 60_000
const MAX_LOCK_WAIT_MS = 3000
/** Claude Code reports a finished job as if the user had typed it. */
const NOTICE = /^\s*<task-notification>/

export async function recordEvent(agent: Agent, event: HookEvent): Promise<void> {
  const context = await openProject(agent, event)
  if (!context) return
  const recording = new Recording(agent, event, context)
  try {
    await recording.run()
  } finally {
    await recording.close()
  }
}

/** An event's `cwd` follows the agent's `cd`. Where that leads to another store, the conversation stays with the one that knows it. */
async function openProject(
  agent: Agent,
  { cwd, session, leadSession }: HookEvent,
): Promise<CallContext | undefined> {
  const open = (root: string): CallContext => ({
    ...openContext({ root }),
    agent: agent.name,
    session: { id: session },
    turn: () => undefined,
  })
  const start = realPath(process.env.CLAUDE_PROJECT_DIR || process.cwd())
  const here = statIfPresent(realPath(cwd))?.isDirectory() ? open(cwd) : undefined
  if (here?.root !== start && !isTooWide(start)) {
    const home = open(start)
    const isElsewhere = home.store.folder !== here?.store.folder && (await home.store.hasHistory())
    if (isElsewhere && (await briefly(home, () => isInTurn(home.store, leadSession, undefined))))
      return home
    await closeContext(home)
  }
  return here && !isTooWide(here.root) ? here : undefined
}

/** Under the store's lock, for which the agent should not wait long. */
function briefly<Result>(context: CallContext, work: () => Result): Promise<Result> {
  return inStore(context, work, AbortSignal.timeout(MAX_LOCK_WAIT_MS))
}

class Recording {
  readonly #agent: Agent
  readonly #event: HookEvent
  readonly #observer = new Observer()
  #context: CallContext

  constructor(agent: Agent, event: HookEvent, context: CallContext) {
    this.#agent = agent
    this.#event = event
    this.#context = context
  }

  async run(): Promise<void> {
    const { kind, call } = this.#event
    if (kind === 'prompt') return this.#prompt()
    if (!call) return this.#endOpenCalls()
    if (call.digest) return kind === 'before' ? this.#announce(call) : undefined
    if (this.#context.settings.observe)
      await (kind === 'before' ? this.#begin(call) : this.#end(call))
  }

  async close(): Promise<void> {
    await this.#observer.close()
    await closeContext(this.#context)
  }

  async #prompt(): Promise<void> {
    const { session, leadSession, turnKey, prompt = '' } = this.#event
    const context = this.#context
    if (session !== leadSession) return
    if (NOTICE.test(prompt))
      return briefly(context, () => continueTurn(context.store, session, turnKey))
    const { record, redact: patterns } = context.settings.backstory
    const words = record && prompt ? await redact(prompt, patterns) : undefined
    await this.#endOpenCalls()
    await briefly(context, () => beginTurn(context, session, turnKey, words))
  }

  #announce({ id, digest }: ToolCall): Promise<void> {
    return briefly(this.#context, () => {
      this.#joinTurn()
      noteCall(this.#context, this.#event, id, digest)
    })
  }

  async #begin(call: ToolCall): Promise<void> {
    const { store } = this.#context
    await briefly(this.#context, () => {
      this.#joinTurn()
      // Where the agent gives no ids, a command that runs again has the same one.
      dropCall(store, this.#event, call.id)
      if (call.replaces) closeOpenCommand(store, this.#idOf(call.replaces))
    })
    const command = this.#commandOf(call)
    await this.#observer.begin(this.#context, command)
    // Another process may have to record it.
    const words = await new KnownCommand(this.#context, command).words()
    await briefly(this.#context, () =>
      renewOpenCommand(store, command.id, Date.now() + MAX_CALL_MS, words),
    )
  }

  async #end(call: ToolCall): Promise<void> {
    const { store } = this.#context
    const event = this.#event
    const command = this.#commandOf(call)
    const step = await briefly(this.#context, () => {
      // An edit that failed wrote nothing, so what differs in its file is someone else's.
      if (event.kind === 'failed' && call.paths) return closeOpenCommand(store, command.id)
      if (isCallNoted(store, event, call.id)) return undefined
      this.#joinTurn()
      noteCall(this.#context, event, call.id)
      return this.#openCalls().some(({ id }) => id === command.id) ? 'end' : 'unrecorded'
    })
    if (step === 'unrecorded') await markIncomplete(this.#context, step)
    if (step !== 'end') return
    const { failure } = await this.#observer.end(this.#context, command)
    if (failure) throw new Error(failure)
  }

  /** A command that never ended may have been cut off, and is recorded. Such an edit was refused, and is dropped. */
  async #endOpenCalls(): Promise<void> {
    const context = this.#context
    const commands = await briefly(context, () => {
      const open = this.#openCalls()
      for (const { id, paths } of open) if (paths) closeOpenCommand(context.store, id)
      return open.filter(({ paths }) => !paths)
    })
    if (commands.length === 0) return
    await this.#observer.settle(context, context.session.id)
    if (this.#agent.leavesCommandsRunning)
      await markIncomplete({ ...context, turn: () => commands[0]!.author }, 'job')
  }

  /** A turn whose prompt was not seen must not get the prompt before it. Call it under the store's lock. */
  #joinTurn(): void {
    const { store } = this.#context
    const { leadSession, turnKey } = this.#event
    if (!isInTurn(store, leadSession, turnKey))
      beginTurn(this.#context, leadSession, turnKey, undefined)
    const turn = currentTurn(store, this.#event)
    this.#context = { ...this.#context, turn: () => turn }
  }

  #openCalls() {
    const { store, root, session } = this.#context
    return listOpenCommands(store, treeTopOf(root)).filter(
      ({ author }) => author.session === session.id,
    )
  }

  #commandOf({ id, tool, command = '', paths, edit, hasJob }: ToolCall): Command {
    return { id: this.#idOf(id), tool, text: command, paths, edit, hasJob, timeoutMs: MAX_CALL_MS }
  }

  #idOf(call: string): string {
    return `${this.#event.session} ${call}`
  }
}
