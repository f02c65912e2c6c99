import { closeSync, existsSync, fdatasync, openSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite'
import { promisify } from 'node:util'
import { LineworkError } from '../../errors.ts'
import { Lock } from './lock.ts'
import { FORMAT_VERSION, SCHEMA } from './schema.ts'
import { connect, isBusy, isDamage, type Connection } from './sqlite.ts'

/** The SQLite store of one repository. It opens on first use, and is only touched inside `exclusive`. */
export class Store {
  readonly folder: string
  readonly #path: string
  readonly #lock: Lock
  readonly #sharedLock: Lock
  readonly #statements = new Map<string, StatementSync>()
  #connection: Connection | undefined
  #hasOpened = false

  constructor(folder: string) {
    this.folder = folder
    this.#path = join(folder, 'store.db')
    this.#lock = new Lock(join(folder, 'lock'))
    this.#sharedLock = new Lock(join(dirname(folder), 'lock'))
  }

  /** Runs `work` while no other call, in any process, uses this store. A damaged store is set aside, and `notify` told. */
  exclusive<Result>(
    work: () => Promise<Result>,
    notify: (note: string) => void,
    signal?: AbortSignal,
  ): Promise<Result> {
    const attempt = async () => {
      if (!this.#connection?.isCurrent()) this.#open(notify)
      return work()
    }
    return this.#lock.hold(async () => {
      try {
        return await attempt()
      } catch (error) {
        if (isBusy(error))
          throw new LineworkError(
            'BUSY',
            `Another program has locked ${this.#path}. Close it there, and try again.`,
            { cause: error },
          )
        if (!isDamage(error)) throw error
        notify(`Linework's store was damaged and is now kept as ${this.#setAside()}.`)
        return attempt()
      }
    }, signal)
  }

  /** Runs `work` while no neighbouring store does. Roots that overlap can have different stores, and must not replace one file at once. */
  readonly amongStores = (work: () => Promise<void>, signal?: AbortSignal): Promise<void> =>
    this.#sharedLock.hold(work, signal)

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepare(sql).get(...bound(sql, values)) as Row | undefined
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepare(sql).all(...bound(sql, values)) as Row[]
  }

  /** Returns the id of the last row inserted. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepare(sql).run(...bound(sql, values)).lastInsertRowid)
  }

  exec(sql: string): void {
    this.#database.exec(sql)
  }

  /** Survives a kill once it returns. Inside another transaction it becomes part of that one. */
  transaction<Result>(work: () => Result): Result {
    const database = this.#database
    if (database.isTransaction) return work()
    this.run('BEGIN IMMEDIATE')
    try {
      const result = work()
      this.run('COMMIT')
      return result
    } finally {
      if (database.isTransaction) this.run('ROLLBACK')
    }
  }

  /** A transaction whose `work` gives the event loop turns. The store's lock keeps other calls out meanwhile. */
  async longTransaction<Result>(work: () => Promise<Result>): Promise<Result> {
    this.run('BEGIN IMMEDIATE')
    try {
      const result = await work()
      this.run('COMMIT')
      return result
    } finally {
      if (this.#database.isTransaction) this.run('ROLLBACK')
    }
  }

  /**
   * Makes all that is committed survive a power cut too. This is the sync that `synchronous = FULL` would add to a commit, but on
   * another thread. SQLite holds no lock on the log's file, so closing it here drops none.
   */
  async sync(): Promise<void> {
    const descriptor = openSync(`${this.#path}-wal`, 'r+')
    await promisify(fdatasync)(descriptor).finally(() => closeSync(descriptor))
  }

  fact(name: string): number | undefined {
    return this.get<{ value: number }>('SELECT value FROM facts WHERE name = ?', name)?.value
  }

  setFact(name: string, value: number): void {
    this.run('INSERT OR REPLACE INTO facts VALUES (?, ?)', name, value)
  }

  async close(): Promise<void> {
    await this.#lock.close()
    await this.#sharedLock.close()
    this.#disconnect()
  }

  get #database(): DatabaseSync {
    return this.#connection!.database
  }

  #prepare(sql: string): StatementSync {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)))
    return statement
  }

  #open(notify: (note: string) => void): void {
    const wasReplaced = this.#connection !== undefined
    this.#disconnect()
    this.#connection = connect(this.#path)
    try {
      // Another Linework process takes SQLite's own locks only as the last to close the store. So only opening it is worth a wait, which blocks.
      this.exec(
        'PRAGMA busy_timeout = 5000; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608',
      )
      const version = this.get<{ user_version: number }>('PRAGMA user_version')!.user_version
      if (version > FORMAT_VERSION)
        throw new LineworkError(
          'STORE_FAILED',
          `${this.#path} was written by a newer Linework (format ${version}). Upgrade this one.`,
        )
      if (version === 0) this.#create(notify)
      // A copy made with VACUUM INTO has lost its log.
      else this.exec('PRAGMA journal_mode = WAL')
      // Whoever made the new one may not know that this process has shown anchors from the old.
      if (wasReplaced) this.setFact('replacesLostStore', 1)
      this.exec('PRAGMA busy_timeout = 100')
      this.#hasOpened = true
    } catch (error) {
      this.#disconnect()
      throw error
    }
  }

  #create(notify: (note: string) => void): void {
    // The marker outlives the database, and so tells a replacement from a first store.
    const marker = join(this.folder, 'created')
    this.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL')
    const isReplacement = this.#hasOpened || existsSync(marker)
    this.transaction(() => {
      this.exec(`${SCHEMA}; PRAGMA user_version = ${FORMAT_VERSION}`)
      if (isReplacement) this.setFact('replacesLostStore', 1)
    })
    writeFileSync(marker, '', { mode: 0o600 })
    if (isReplacement)
      notify(
        "Linework's store was started anew. Earlier anchors and undo history are gone; read files again.",
      )
  }

  #setAside(): string {
    this.#disconnect()
    const kept = join(this.folder, `damaged-${Date.now()}.db`)
    for (const suffix of ['-wal', '-shm', ''])
      if (existsSync(this.#path + suffix)) renameSync(this.#path + suffix, kept + suffix)
    return kept
  }

  #disconnect(): void {
    this.#statements.clear()
    this.#connection?.database.close()
    this.#connection = undefined
  }
}

/** Node 22 takes `?1` for a name, and fails to bind it by position. */
function bound(sql: string, values: SQLInputValue[]): SQLInputValue[] {
  return sql.includes('?1')
    ? [Object.fromEntries(values.map((value, index) => [`?${index + 1}`, value])) as never]
    : values
}
