/**
 * Hands out anchor numbers across all stores, so that a session which works in two of them, such as a repository and one nested
 * in it, never gives one anchor to two lines. A lease is a block of numbers, claimed by appending a random token to a file:
 * the token's place in the file is the block. Appends are atomic, so this needs no lock.
 */
import { hash, randomBytes } from 'node:crypto'
import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'

const BLOCK_SIZE = 1024
const TOKEN_BYTES = 8

/** A range of numbers that no other store has for this allocator, none of them below `least`. */
export function leaseAnchors(
  storeFolder: string,
  allocator: string,
  least: number,
): { start: number; end: number } {
  const folder = join(dirname(storeFolder), 'anchors')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const path = join(folder, hash('sha256', allocator).slice(0, 16))
  const taken = Math.floor((statSync(path, { throwIfNoEntry: false })?.size ?? 0) / TOKEN_BYTES)
  const skipped = Math.max(0, Math.ceil(least / BLOCK_SIZE) - taken)
  const token = randomBytes(TOKEN_BYTES)
  appendFileSync(path, Buffer.concat([Buffer.alloc(skipped * TOKEN_BYTES), token]), { mode: 0o600 })
  const block = Math.floor(readFileSync(path).lastIndexOf(token) / TOKEN_BYTES)
  return { start: block * BLOCK_SIZE, end: (block + 1) * BLOCK_SIZE }
}
