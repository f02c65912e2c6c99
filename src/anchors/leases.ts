/**
 * Hands out anchor numbers across all stores, so that a session which works in two of them, such as a repository and one nested
 * in it, never gives one anchor to two lines. A lease is a block of numbers, claimed by appending a random token to a file:
 * the token's place in the file is the block. Appends are atomic, so this needs no lock.
 *
 * A conversation can outlive the state folder. So a file of the same size is kept in the system's temporary folder, and a new
 * state folder goes on from there.
 */
import { hash, randomBytes } from 'node:crypto'
import { appendFileSync, lstatSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { systemCode } from '../errors.ts'
import { FIRST_COMPUTED } from './names.ts'

const BLOCK_SIZE = 1024
const TOKEN_BYTES = 8

/** A range of numbers that no other store has for this allocator, none of them below `least`. */
export function leaseAnchors(
  storeFolder: string,
  allocator: string,
  least: number,
): { start: number; end: number } {
  const path = leaseFile(storeFolder, allocator)
  const first = Math.max(Math.ceil(least / BLOCK_SIZE), withBackup(path, blocksIn) ?? 0)
  const token = randomBytes(TOKEN_BYTES)
  appendFileSync(path, Buffer.concat([paddingFor(path, first), token]), { mode: 0o600 })
  const block = Math.floor(readFileSync(path).lastIndexOf(token) / TOKEN_BYTES)
  withBackup(path, (backup) => appendFileSync(backup, paddingFor(backup, block + 1)))
  return { start: block * BLOCK_SIZE, end: (block + 1) * BLOCK_SIZE }
}

/**
 * For an anchor that comes before the allocator has given out any: the conversation may be older than the state folder.
 * Its block and the next are passed over. Not so for a longer anchor, which may be a word, and would make all later ones cost more tokens.
 */
export function skipAnchors(storeFolder: string, allocator: string, position: number): void {
  if (position >= FIRST_COMPUTED) return
  const path = leaseFile(storeFolder, allocator)
  appendFileSync(path, paddingFor(path, Math.floor(position / BLOCK_SIZE) + 2), { mode: 0o600 })
}

function leaseFile(storeFolder: string, allocator: string): string {
  const folder = join(dirname(storeFolder), 'anchors')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return join(folder, shortHash(allocator))
}

const shortHash = (text: string) => hash('sha256', text).slice(0, 16)

const blocksIn = (path: string) =>
  Math.floor((statSync(path, { throwIfNoEntry: false })?.size ?? 0) / TOKEN_BYTES)

/** What the file lacks of so many blocks. */
const paddingFor = (path: string, blocks: number) =>
  Buffer.alloc(Math.max(0, blocks - blocksIn(path)) * TOKEN_BYTES)

/** Undefined where the temporary folder cannot be written, or another user has taken the name. */
function withBackup<Result>(path: string, use: (backup: string) => Result): Result | undefined {
  const user = process.getuid?.() ?? 0
  const folder = join(tmpdir(), `linework-anchors-${user}`)
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const status = lstatSync(folder)
    if (status.isDirectory() && status.uid === user) return use(join(folder, shortHash(path)))
  } catch (error) {
    if (systemCode(error) === undefined) throw error
  }
  return undefined
}
