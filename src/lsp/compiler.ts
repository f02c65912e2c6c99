/**
 * rust-analyzer finds only some errors itself. For the rest, such as a use after a move, it runs `cargo check` on the files on disk,
 * and publishes the results for the whole project.
 */
import { setTimeout } from 'node:timers/promises'
import { unlessAborted } from '../event-loop.ts'
import { oneLine, type Problem } from './problem.ts'

const PROGRESS_TOKEN = /^rust-analyzer\/flycheck/
const MAX_START_MS = 10_000
/** A run that is restarted ends a moment before the next one begins. */
const QUIET_MS = 250
const POLL_MS = 25

export interface ServerStatus {
  readonly quiescent: boolean
  readonly health: 'ok' | 'warning' | 'error'
  readonly message?: string | null
}

export class Compiler {
  /** For each file, what the last run found. */
  readonly problems = new Map<string, readonly Problem[]>()
  readonly #start: () => void
  readonly #running = new Set<string>()
  #runs = 0
  #endedAt = 0
  #failure: string | undefined

  constructor(start: () => void) {
    this.#start = start
  }

  get isRunning(): boolean {
    return this.#running.size > 0
  }

  onProgress(token: string, kind: unknown): void {
    if (!PROGRESS_TOKEN.test(token)) return
    if (kind === 'begin') {
      this.#running.add(token)
      this.#runs++
    } else if (kind === 'end') {
      this.#running.delete(token)
      this.#endedAt = performance.now()
    }
  }

  onStatus({ health, message }: ServerStatus): void {
    const text = message ?? ''
    this.#failure = health === 'error' ? text : /cargo check failed.*/s.exec(text)?.[0]
  }

  /** Brings `problems` up to date. If that fails, it gives the reason. */
  async run(signal: AbortSignal): Promise<string | undefined> {
    const [runs, startedAt] = [this.#runs, performance.now()]
    const isDone = () =>
      this.#runs === runs
        ? performance.now() - startedAt > MAX_START_MS
        : !this.isRunning && performance.now() - this.#endedAt > QUIET_MS
    this.#start()
    while (!isDone()) await unlessAborted(setTimeout(POLL_MS, undefined, { ref: false }), signal)
    if (this.#failure === undefined && this.#runs > runs) return undefined
    return `The compiler did not run. ${oneLine(this.#failure ?? '')}`.trim()
  }
}

/** Where both have found an error, only the compiler's wording is kept. */
export function withCompiled<Item extends Problem & { path?: string }>(
  own: readonly Item[],
  compiled: readonly Item[],
): Item[] {
  const isRepeated = ({ path, start, code }: Item) =>
    compiled.some(
      (other) => other.path === path && other.start.line === start.line && other.code === code,
    )
  return [...own.filter((problem) => !isRepeated(problem)), ...compiled]
}
