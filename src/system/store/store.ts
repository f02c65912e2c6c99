import { existsSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve, sep } from 'node:path'
import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite'
import { LineworkError, messageOf } from '../../errors.ts'
import { displayPath } from '../files/paths.ts'
import { retryWhileHeld } from '../files/retry.ts'
import { FolderLocks } from './folder-locks.ts'
import { findFormerStore, type StoreLocation } from './location.ts'
import { Lock } from './lock.ts'
import { migrate } from './migrations.ts'
import { nameHeirIfGone, readProjectRecord, writeProjectRecord } from './project-id.ts'
import { FORMAT_VERSION, SCHEMA } from './schema.ts'
import { connect, isBusy, isDamage, type Connection } from './sqlite.ts'
import { followWorktrees } from './worktrees.ts'

/** A file that outlives the database, and so tells a replacement from a first store. */
const CREATED_MARKER = 'created'
/** Time for the host to pass a call's result on. */
const IDLE_MS = 50

/** The SQLite store of one project. It opens on first use, and is only written inside `exclusive`. */
export class Store {
  readonly folder: string
  /** The top of the project, which stored paths start from. */
  readonly top: string | undefined
  readonly folderLocks: FolderLocks
  readonly #location: StoreLocation
  readonly #path: string
  readonly #lock: Lock
  readonly #statements = new Map<string, StatementSync>()
  #connection: Connection | undefined
  #hasOpened = false
  #idle: { work: () => Promise<void>; timer: NodeJS.Timeout } | undefined

  constructor(location: StoreLocation) {
    const { folder, project } = location
    this.#location = location
    this.folder = folder
    this.top = project?.top
    this.#path = join(folder, 'store.db')
    this.#lock = new Lock(join(folder, 'lock'))
    this.folderLocks = new FolderLocks(join(dirname(folder), 'locks'))
  }

  /** Runs `work` while no other call, in any process, uses this store. A damaged store is set aside, and `notify` told. */
  exclusive<Result>(
    work: () => Promise<Result>,
    notify: (note: string) => void,
    signal?: AbortSignal,
  ): Promise<Result> {
    const attempt = async () => {
      if (!this.#connection?.isCurrent()) await this.#open(notify)
      followWorktrees(this, this.#location.project?.repository)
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
        notify(`Linework's store was damaged and is now kept as ${await this.#setAside()}.`)
        return attempt()
      }
    }, signal)
  }

  /**
   * Runs `work` under the lock in a moment or at `close`, in place of any that is still waiting. It is for work that a later call
   * would do anyway, and report on: it is dropped if it fails, if the store has been deleted, or if the process ends first.
   */
  whenIdle(work: () => Promise<void>): void {
    clearTimeout(this.#idle?.timer)
    this.#idle = { work, timer: setTimeout(() => this.#runIdleWork(), IDLE_MS).unref() }
  }

  /** Whether there is anything to look at, so that looking need not create a store. */
  async hasHistory(): Promise<boolean> {
    return existsSync(this.folder) || (await findFormerStore(this.#location)) !== undefined
  }

  /** Call it after a change that began at `since`, and may have deleted the project's own folder or made it anew. */
  followProject(since: number): void {
    const { project } = this.#location
    if (project) nameHeirIfGone(this.folder, project, since)
  }

  get isOpen(): boolean {
    return this.#connection !== undefined
  }

  /** A real path as the store holds it: with forward slashes, also where it lies outside the top. */
  readonly toStored = (path: string): string =>
    this.top === undefined ? path : displayPath(this.top, path).replaceAll(sep, '/')

  readonly fromStored = (stored: string): string =>
    this.top === undefined ? stored : resolve(this.top, stored)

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
    if (this.#database.isTransaction) return work()
    this.run('BEGIN IMMEDIATE')
    try {
      const result = await work()
      this.run('COMMIT')
      return result
    } finally {
      if (this.#database.isTransaction) this.run('ROLLBACK')
    }
  }

  /** A transaction that also survives a power cut, with all that was committed before it. */
  durableTransaction(work: () => void): void {
    this.exec('PRAGMA synchronous = FULL')
    try {
      this.transaction(work)
    } finally {
      this.exec('PRAGMA synchronous = NORMAL')
    }
  }

  defineFunction(name: string, compute: (value: string) => string): void {
    this.#database.function(name, (value) => compute(String(value)))
  }

  metadata<Value extends number | string = number>(name: string): Value | undefined {
    return this.get<{ value: Value }>('SELECT value FROM facts WHERE name = ?', name)?.value
  }

  setMetadata(name: string, value: number | string): void {
    this.run('INSERT OR REPLACE INTO facts VALUES (?, ?)', name, value)
  }

  deleteMetadata(name: string): void {
    this.run('DELETE FROM facts WHERE name = ?', name)
  }

  async close(): Promise<void> {
    await this.#runIdleWork()
    await this.#lock.close()
    await this.folderLocks.close()
    this.#disconnect()
  }

  get #database(): DatabaseSync {
    return this.#connection!.database
  }

  async #runIdleWork(): Promise<void> {
    const idle = this.#idle
    this.#idle = undefined
    clearTimeout(idle?.timer)
    try {
      if (idle && this.#connection?.isCurrent()) await this.#lock.hold(idle.work)
    } catch {
      // See `whenIdle`.
    }
  }

  #prepare(sql: string): StatementSync {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#database.prepare(sql))
    return this.#statements.get(sql)!
  }

  async #open(notify: (note: string) => void): Promise<void> {
    const wasReplaced = this.#connection !== undefined
    this.#disconnect()
    const isFirst = !existsSync(this.#path) && !existsSync(join(this.folder, CREATED_MARKER))
    const former = isFirst ? await findFormerStore(this.#location) : undefined
    if (former) await this.#copyFrom(former, notify)
    // A process that still has a moved or deleted project open must not claim the store back for it.
    const { project } = this.#location
    if (project && (!this.#hasOpened || !readProjectRecord(this.folder)))
      writeProjectRecord(this.folder, project)
    this.#connection = connect(this.#path)
    try {
      // Another Linework process takes SQLite's own locks only as the last to close the store. So only opening it is worth a wait, which blocks.
      this.exec(
        'PRAGMA busy_timeout = 5000; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 8388608',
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
      migrate(this, version)
      // Whoever made the new one may not know that this process has shown anchors from the old.
      if (wasReplaced) this.setMetadata('replacesLostStore', 1)
      this.exec('PRAGMA busy_timeout = 100')
      this.#hasOpened = true
    } catch (error) {
      this.#disconnect()
      throw error
    }
  }

  #create(notify: (note: string) => void): void {
    const marker = join(this.folder, CREATED_MARKER)
    this.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL')
    const isReplacement = this.#hasOpened || existsSync(marker)
    this.transaction(() => {
      this.exec(`${SCHEMA}; PRAGMA user_version = ${FORMAT_VERSION}`)
      if (isReplacement) this.setMetadata('replacesLostStore', 1)
    })
    writeFileSync(marker, '', { mode: 0o600 })
    if (isReplacement)
      notify(
        "Linework's store was started anew. Earlier anchors and undo history are gone; read files again.",
      )
  }

  /** A copy, since the project that the store was made for may only have moved, and may still need it. */
  async #copyFrom(folder: string, notify: (note: string) => void): Promise<void> {
    const former = new Store({ folder })
    const copy = `${this.#path}.copy`
    writeFileSync(copy, '', { mode: 0o600 })
    await former
      .exclusive(async () => former.run('VACUUM INTO ?', copy), notify)
      .finally(() => former.close())
    renameSync(copy, this.#path)
  }

  async #setAside(): Promise<string> {
    this.#disconnect()
    const kept = join(this.folder, `damaged-${Date.now()}.db`)
    try {
      for (const suffix of ['-wal', '-shm', '']) {
        if (existsSync(this.#path + suffix))
          await retryWhileHeld(() => renameSync(this.#path + suffix, kept + suffix))
      }
    } catch (cause) {
      const message = `${this.#path} is damaged, and cannot be set aside: ${messageOf(cause)}. Stop the other Linework processes, and try again.`
      throw new LineworkError('STORE_FAILED', message, { cause })
    }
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
