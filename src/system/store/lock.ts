import { mkdirSync, truncateSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { LineworkError } from '../../errors.ts'
import { now } from '../../event-loop.ts'
import { connect, isBusy, isDamage, type Connection } from './sqlite.ts'

const LONGEST_WAIT_MS = 60_000

/**
 * One holder at a time, across processes. It is SQLite's write lock on an empty database, which the system releases when
 * its holder dies. So whoever holds it knows that the owner of any unfinished transaction is gone.
 */
export class Lock {
  readonly #path: string
  #connection: Connection | undefined
  #queue: Promise<unknown> = Promise.resolve()

  constructor(path: string) {
    this.#path = path
  }

  hold<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const turn = this.#queue.then(async () => {
      const { database } = await this.#acquire(signal)
      try {
        return await work()
      } finally {
        database.exec('ROLLBACK')
      }
    })
    this.#queue = turn.catch(() => undefined)
    return turn
  }

  /** Waits for the work that is already queued. */
  async close(): Promise<void> {
    await this.#queue
    this.#disconnect()
  }

  async #acquire(signal: AbortSignal | undefined): Promise<Connection> {
    const deadline = now() + LONGEST_WAIT_MS
    do {
      signal?.throwIfAborted()
      if (!this.#connection?.isCurrent()) {
        this.#disconnect()
        mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 })
      }
      try {
        const connection = (this.#connection ??= connect(this.#path))
        connection.database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE')
        return connection
      } catch (error) {
        if (isDamage(error)) {
          this.#disconnect()
          truncateSync(this.#path)
        } else if (!isBusy(error)) throw error
      }
      // Polling keeps the event loop free, where SQLite's own wait would block it.
      await setTimeout(1 + Math.random() * 4)
    } while (now() < deadline)
    throw new LineworkError(
      'BUSY',
      `Another Linework process has held ${this.#path} for a minute. Let it finish, or stop it, and try again.`,
    )
  }

  #disconnect(): void {
    this.#connection?.database.close()
    this.#connection = undefined
  }
}
