import { EventEmitter, once } from 'node:events'
import { unlessAborted } from '../event-loop.ts'

const ANNOUNCED = 'about to work'
const MAX_ANNOUNCED_MS = 5000

/** What a server says that it is working on. While there is anything, its answers about the whole project may be partial. */
export class Activity {
  /** How many tasks have ever begun. */
  begun = 0
  readonly #tasks = new Map<string | number, string>()
  readonly #events = new EventEmitter()

  /** The title of a task under way. */
  get current(): string | undefined {
    return this.#tasks.values().next().value
  }

  begin(token: string | number, title: string): void {
    if (!this.#tasks.has(token)) this.begun++
    this.#tasks.set(token, title)
  }

  /** A task counts from its announcement, but a server need not ever begin it. */
  announce(token: string | number): void {
    this.begin(token, ANNOUNCED)
    setTimeout(
      () => this.#tasks.get(token) === ANNOUNCED && this.end(token),
      MAX_ANNOUNCED_MS,
    ).unref()
  }

  end(token: string | number): void {
    if (this.#tasks.delete(token) && this.#tasks.size === 0) this.#events.emit('idle')
  }

  async untilIdle(signal: AbortSignal): Promise<void> {
    while (this.#tasks.size > 0) await unlessAborted(once(this.#events, 'idle', { signal }), signal)
  }
}
