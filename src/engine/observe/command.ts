/** A command while it runs: what its front end says of it, and the signs of life by which others know that it still does. */
import { recordPending } from '../../backstory/lines/pending.ts'
import { redactTurn, type Asker, type PartialTurn } from '../../backstory/prompts/origins.ts'
import { redact } from '../../backstory/prompts/redact.ts'
import { renewOpenCommand, type OpenCommand } from '../../history/observe/open-commands.ts'
import type { KnownEdit } from '../../history/observe/own-part.ts'
import type { CallContext } from '../call.ts'

export interface Command {
  /** Unique in the project, and the same for `begin` and `end`. */
  readonly id: string
  /** What runs it, such as `bash`. */
  readonly tool: string
  readonly text: string
  /** The real paths that it changes, where it is known to change no others. Only they are looked at. */
  readonly paths?: readonly string[] | undefined
  /** For `end`: what the call says that it did to those. */
  readonly edit?: KnownEdit | undefined
  /** Set it if another process will call `end`. After this long, that is no longer expected. */
  readonly timeoutMs?: number | undefined
  /** For `end`: a background job was running, or has been started. */
  readonly hasJob?: boolean | undefined
}

/** A command's text and its turn's prompt, redacted. With `backstory.record` off, no words are kept. */
export interface CommandWords extends Pick<Asker, 'frontEnd' | 'agent'> {
  readonly turn?: PartialTurn | undefined
  readonly command?: string | undefined
}

export type Open = OpenCommand<CommandWords>

/** A command is taken to have run for this long after its last sign of life. */
export const GRACE_MS = 3000
/** Redacting takes time, so a command's words are stored only with its first sign of life. */
const FIRST_BEAT_MS = 100
const BEAT_MS = 1000

/** Under the store's lock. Recording has no reader for notes about the store. */
export function inStore<Result>(
  context: CallContext,
  work: () => Result | Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const { store, files } = context
  const ignore = () => undefined
  return store.exclusive(() => recordPending({ store, files }, ignore).then(work), ignore, signal)
}

/** A command that this process has begun, or is ending. */
export class KnownCommand {
  readonly context: CallContext
  command: Command
  endedAt: number | undefined
  readonly #turn: PartialTurn | undefined
  #words: Promise<CommandWords> | undefined
  #timer: NodeJS.Timeout | undefined

  constructor(context: CallContext, command: Command) {
    this.context = context
    this.command = command
    this.#turn = context.turn()
  }

  words(): Promise<CommandWords> {
    this.#words ??= this.#redact()
    return this.#words
  }

  /** Until `end`, keeps telling the store that the command runs. After a kill, that bounds what is taken for its work. */
  keepAlive(delay = FIRST_BEAT_MS): void {
    const { store } = this.context
    const beat = async () => {
      const words = await this.words()
      const renew = () => renewOpenCommand(store, this.command.id, Date.now() + GRACE_MS, words)
      if (this.endedAt === undefined) await inStore(this.context, renew)
    }
    if (this.endedAt !== undefined) return
    // A beat that fails is made up for by the next.
    const next = () => this.keepAlive(BEAT_MS)
    this.#timer = setTimeout(() => void beat().then(next, next), delay).unref()
  }

  end(): void {
    this.endedAt ??= Date.now()
    clearTimeout(this.#timer)
  }

  async #redact(): Promise<CommandWords> {
    const { frontEnd, agent, settings }: Asker = this.context
    const { record, redact: patterns } = settings.backstory
    return {
      frontEnd,
      agent,
      turn: this.#turn && (await redactTurn(this.context, this.#turn)),
      command: record && this.command.text ? await redact(this.command.text, patterns) : undefined,
    }
  }
}
