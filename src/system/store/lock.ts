import { mkdirSync, truncateSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { LineworkError } from '../../errors.ts'
import { unlessAborted } from '../../event-loop.ts'
import { connect, isBusy, isDamage, type Connection } from './sqlite.ts'

const MAX_WAIT_MS = 60_000

const STATEMENTS = {
  exclusive: 'BEGIN EXCLUSIVE',
  shared: 'BEGIN; SELECT 1 FROM sqlite_master',
}

/**
 * A lock across processes. It is SQLite's lock on an empty database, which the system releases when its holder dies.
 * So whoever holds a store's lock knows that the owner of any unfinished transaction is gone.
 */
export class Lock {
  readonly #path: string
  #connection: Connection | undefined
  #isSetUp = false
  #queue: Promise<unknown> = Promise.resolve()

  constructor(path: string) {
    this.#path = path
  }

  /** `signal` ends the wait at once, whether it is for this process or for another. */
  async hold<Result>(
    work: () => Promise<Result>,
    signal?: AbortSignal,
    mode: keyof typeof STATEMENTS = 'exclusive',
  ): Promise<Result> {
    const earlier = this.#queue
    const { promise: released, resolve: release } = Promise.withResolvers<void>()
    this.#queue = earlier.then(() => released)
    try {
      await (signal ? unlessAborted(earlier, signal) : earlier)
      const { database } = await this.#acquire(STATEMENTS[mode], signal)
      try {
        return await work()
      } finally {
        database.exec('ROLLBACK')
      }
    } finally {
      release()
    }
  }

  /** Waits for the work that is already queued. */
  async close(): Promise<void> {
    await this.#queue
    this.#disconnect()
  }

  async #acquire(statement: string, signal: AbortSignal | undefined): Promise<Connection> {
    const deadline = performance.now() + MAX_WAIT_MS
    do {
      signal?.throwIfAborted()
      if (!this.#connection?.isCurrent()) {
        this.#disconnect()
        mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 })
      }
      try {
        this.#connection ??= connect(this.#path)
        // The setting itself can meet a lock, so it counts as made only after a success.
        this.#connection.database.exec(
          this.#isSetUp ? statement : `PRAGMA journal_mode = MEMORY; ${statement}`,
        )
        this.#isSetUp = true
        return this.#connection
      } catch (error) {
        if (this.#connection?.database.isTransaction) this.#connection.database.exec('ROLLBACK')
        if (isDamage(error)) {
          this.#disconnect()
          truncateSync(this.#path)
        } else if (!isBusy(error)) throw error
      }
      // Polling keeps the event loop free, where SQLite's own wait would block it.
      await setTimeout(1 + Math.random() * 4)
    } while (performance.now() < deadline)
    throw new LineworkError(
      'BUSY',
      `Another Linework process has held ${this.#path} for a minute. Let it finish, or stop it, and try again.`,
    )
  }

  #disconnect(): void {
    this.#connection?.database.close()
    this.#connection = undefined
    this.#isSetUp = false
  }
}
