/**
 * A work tree as it was last seen, in a database of its own inside the store's folder. It has its own lock, so that a slow
 * look holds up no edit. It is only a cache: without it, the next look starts anew and reports no change.
 *
 * A name is a path from the top of the tree, with forward slashes. The top itself is the empty name.
 */
import { rmSync } from 'node:fs'
import type { SQLInputValue, StatementSync } from 'node:sqlite'
import { Lock } from '../../system/store/lock.ts'
import { connect, isDamage, type Connection } from '../../system/store/sqlite.ts'
import type { MissedReason } from '../missed.ts'
import type { GitState } from './git-state.ts'

const SCHEMA = `
PRAGMA busy_timeout = 5000; PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608;
PRAGMA cache_size = -32768;
CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS folders (name TEXT PRIMARY KEY, stamp REAL NOT NULL, mode INTEGER NOT NULL, children TEXT NOT NULL, stamps BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, inode REAL, mode INTEGER, size INTEGER, blob TEXT, reason TEXT, bytes BLOB);
CREATE INDEX IF NOT EXISTS files_by_reason ON files (reason) WHERE reason IS NOT NULL`

/** Node binds an empty buffer as NULL, so a flag says whether there are bytes. An update leaves the index alone, where a REPLACE would not. */
const SET_FILE = `INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, iif(?, coalesce(?, x''), NULL)) ON CONFLICT DO UPDATE
  SET (inode, mode, size, blob, reason, bytes) = (excluded.inode, excluded.mode, excluded.size, excluded.blob, excluded.reason, excluded.bytes)`

export interface KnownFolder {
  /** While the folder has this stamp, its children's names are the same. */
  stamp: number
  mode: number
  /** The stamp of each child, by its own name. */
  readonly children: Map<string, number>
}

/** A folder as it is stored. */
export interface FolderRow {
  readonly name: string
  readonly stamp: number
  readonly mode: number
  /** Their own names, with a slash between each two. */
  readonly children: string
  readonly stamps: Float64Array
}

/** A file, or a skipped folder. Its bytes are here, or in git as `blob`, or there is a `reason` why they are nowhere. */
export interface KnownFile {
  readonly inode?: number | null | undefined
  /** Null for a link. */
  readonly mode?: number | null | undefined
  readonly size?: number | null | undefined
  readonly blob?: string | null | undefined
  readonly reason?: MissedReason | null | undefined
  readonly bytes?: Buffer | null | undefined
}

export interface TreeState {
  /** Changes with every change to the baseline, so that a process can tell whether another has made one. */
  version: number
  /** The journal entry up to which Linework's own changes are in the baseline. */
  lastEntry: number
  names: number
  copiedBytes: number
  git?: GitState | undefined
}

export class Baseline {
  state: TreeState = emptyState()
  /** Whether another process has changed it since this one last held it, or this one never has. */
  isForeign = true
  readonly #path: string
  readonly #lock: Lock
  readonly #statements = new Map<string, StatementSync>()
  readonly #folders = new Map<string, KnownFolder | undefined>()
  readonly #unsaved = new Set<string>()
  #connection: Connection | undefined

  constructor(path: string) {
    this.#path = `${path}.db`
    this.#lock = new Lock(`${path}.lock`)
  }

  /** Runs `work` as one transaction, while no other process uses the baseline. */
  hold<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.#lock.hold(async () => {
      try {
        const saved = this.#begin()
        const result = await work()
        this.#commit(saved)
        // Windows cannot delete an open file, and `linework gc` must be able to delete this one.
        if (process.platform === 'win32') this.#disconnect()
        return result
      } catch (error) {
        // Closing rolls back.
        this.#disconnect()
        if (isDamage(error))
          for (const suffix of ['', '-wal', '-shm']) rmSync(this.#path + suffix, { force: true })
        throw error
      }
    }, signal)
  }

  folder(name: string): KnownFolder | undefined {
    if (!this.#folders.has(name)) {
      const row = this.#prepare('SELECT * FROM folders WHERE name = ?').get(name)
      this.#folders.set(name, row && parseFolder(withNumbers(row)))
    }
    return this.#folders.get(name)
  }

  /** All of them, as they were when `hold` began. */
  storedFolders(): FolderRow[] {
    return this.#prepare('SELECT * FROM folders').all().map(withNumbers)
  }

  /** Also call it after changing a folder in place. */
  setFolder(name: string, folder: KnownFolder | undefined): void {
    this.#folders.set(name, folder)
    this.#unsaved.add(name)
  }

  setStamp(name: string, stamp: number | undefined): void {
    const [parent, own] = splitName(name)
    const folder = this.folder(parent)
    if (!folder || folder.children.get(own) === stamp) return
    this.state.names -= folder.children.size
    if (stamp === undefined) folder.children.delete(own)
    else folder.children.set(own, stamp)
    this.state.names += folder.children.size
    this.#unsaved.add(parent)
  }

  file(name: string): KnownFile | undefined {
    const row = this.#prepare('SELECT * FROM files WHERE name = ?').get(name)
    if (!row) return undefined
    const { inode, mode, size, blob, reason, bytes } = row as KnownFile
    return {
      inode,
      mode,
      size,
      blob,
      reason,
      bytes: bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    }
  }

  /** `old` is what `file` gave for the name. */
  setFile(name: string, old: KnownFile | undefined, file: KnownFile | undefined): void {
    this.state.copiedBytes += (file?.bytes?.length ?? 0) - (old?.bytes?.length ?? 0)
    if (!file) return this.#run('DELETE FROM files WHERE name = ?', name)
    const {
      inode = null,
      mode = null,
      size = null,
      blob = null,
      reason = null,
      bytes = null,
    } = file
    this.#run(SET_FILE, name, inode, mode, size, blob, reason, Number(bytes !== null), bytes)
  }

  namesMissedFor(reason: MissedReason): string[] {
    return this.#names('SELECT name FROM files WHERE reason = ?', reason)
  }

  /** The files whose bytes only git has. */
  namesInGit(): string[] {
    return this.#names('SELECT name FROM files WHERE blob IS NOT NULL')
  }

  async close(): Promise<void> {
    await this.#lock.close()
    this.#disconnect()
  }

  /** Returns the state as it is stored. */
  #begin(): string | undefined {
    if (!this.#connection?.isCurrent()) {
      this.#disconnect()
      this.#connection = connect(this.#path)
      this.#connection.database.exec(SCHEMA)
    }
    this.#run('BEGIN IMMEDIATE')
    const saved = this.#prepare('SELECT json FROM state').get()?.json as string | undefined
    const state = saved === undefined ? emptyState() : (JSON.parse(saved) as TreeState)
    this.isForeign = state.version !== this.state.version
    if (this.isForeign) this.#folders.clear()
    this.state = state
    return saved
  }

  #commit(saved: string | undefined): void {
    if (this.#unsaved.size > 0) this.state.version = Math.random()
    for (const name of this.#unsaved) {
      const folder = this.#folders.get(name)
      if (!folder) this.#run('DELETE FROM folders WHERE name = ?', name)
      else {
        const { stamp, mode, children } = folder
        const stamps = new Uint8Array(Float64Array.from(children.values()).buffer)
        const sql = "INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, coalesce(?, x''))"
        this.#run(sql, name, stamp, mode, [...children.keys()].join('/'), stamps)
      }
    }
    this.#unsaved.clear()
    const json = JSON.stringify(this.state)
    if (json !== saved) this.#run('INSERT OR REPLACE INTO state VALUES (1, ?)', json)
    this.#run('COMMIT')
  }

  #names(sql: string, ...values: string[]): string[] {
    return this.#prepare(sql)
      .all(...values)
      .map((row) => row.name as string)
  }

  #run(sql: string, ...values: SQLInputValue[]): void {
    this.#prepare(sql).run(...values)
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#connection!.database.prepare(sql)
    this.#statements.set(sql, statement)
    return statement
  }

  #disconnect(): void {
    for (const cache of [this.#statements, this.#folders, this.#unsaved]) cache.clear()
    this.state = emptyState()
    this.#connection?.database.close()
    this.#connection = undefined
  }
}

function emptyState(): TreeState {
  return { version: Math.random(), lastEntry: 0, names: 0, copiedBytes: 0 }
}

function withNumbers(row: Record<string, unknown>): FolderRow {
  const { name, stamp, mode, children } = row as unknown as FolderRow
  const { buffer, byteOffset, length } = row.stamps as Uint8Array
  return { name, stamp, mode, children, stamps: new Float64Array(buffer, byteOffset, length / 8) }
}

function parseFolder({ stamp, mode, children, stamps }: FolderRow): KnownFolder {
  const names = children.split('/')
  const byName = new Map<string, number>()
  for (let index = 0; index < stamps.length; index++) byName.set(names[index]!, stamps[index]!)
  return { stamp, mode, children: byName }
}

export const joinName = (folder: string, own: string): string => (folder ? `${folder}/${own}` : own)

export function splitName(name: string): [folder: string, own: string] {
  const slash = name.lastIndexOf('/')
  return [name.slice(0, Math.max(0, slash)), name.slice(slash + 1)]
}
