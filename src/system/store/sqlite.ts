import { closeSync, openSync, statSync } from 'node:fs'
import type { DatabaseSync } from 'node:sqlite'
import { systemCode } from '../../errors.ts'

const SQLITE_BUSY = 5
const SQLITE_CORRUPT = 11
const SQLITE_NOTADB = 26

/** An open database that can tell when its file has been moved or deleted by another process. */
export interface Connection {
  readonly database: DatabaseSync
  isCurrent(): boolean
}

/** Creates the file for its owner alone; SQLite gives its side files the same mode. */
export function connect(path: string): Connection {
  try {
    // Never open a file that exists: closing it would drop every lock that this process holds on it.
    closeSync(openSync(path, 'wx', 0o600))
  } catch (error) {
    if (systemCode(error) !== 'EEXIST') throw error
  }
  const inodeNow = () => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino
  const inode = inodeNow()
  // Not imported, or a Node without it would fail before it could be told that it is too old.
  const sqlite = process.getBuiltinModule('node:sqlite')
  return { database: new sqlite.DatabaseSync(path), isCurrent: () => inodeNow() === inode }
}

export const isBusy = (error: unknown): boolean => resultCode(error) === SQLITE_BUSY
export const isDamage = (error: unknown): boolean =>
  resultCode(error) === SQLITE_CORRUPT || resultCode(error) === SQLITE_NOTADB

function resultCode(error: unknown): number | undefined {
  return error instanceof Error && 'errcode' in error && typeof error.errcode === 'number'
    ? error.errcode & 0xff
    : undefined
}
