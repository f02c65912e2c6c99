/** Git's names for a file's bytes and for its mode. No git is run. */
import { createHash } from 'node:crypto'
import type { FileState } from '../files/port.ts'

export const LINK_MODE = '120000'
export const EXECUTABLE_MODE = '100755'
export const PLAIN_MODE = '100644'
const SHA1_DIGITS = 40

export type ObjectFormat = 'sha1' | 'sha256'

export function gitModeOf({ kind, mode }: Pick<FileState, 'kind' | 'mode'>): string {
  if (kind === 'symlink') return LINK_MODE
  return mode & 0o100 ? EXECUTABLE_MODE : PLAIN_MODE
}

export function blobId(bytes: Buffer, algorithm: ObjectFormat): string {
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex')
}

/** Whether `id` names exactly these bytes. A shortened one does not say which hash its repository uses. */
export function hasBlobId(bytes: Buffer, id: string | undefined): boolean {
  if (id === undefined) return false
  if (id.length <= SHA1_DIGITS && blobId(bytes, 'sha1').startsWith(id)) return true
  return id.length !== SHA1_DIGITS && blobId(bytes, 'sha256').startsWith(id)
}
