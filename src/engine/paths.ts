import { homedir } from 'node:os'
import { join, resolve, sep } from 'node:path'
import { LineworkError } from '../errors.ts'
import { requireReadable } from '../system/files/access.ts'
import { explainNotFound } from '../system/files/look-alikes.ts'
import { displayPath, statIfPresent, withoutSelfLinks } from '../system/files/paths.ts'
import type { FileSnapshot, Snapshot } from '../system/files/port.ts'
import type { Call } from './call.ts'

const ENDS_AS_FOLDER = sep === '/' ? /\/\.{0,2}$/ : /[\\/]\.{0,2}$/

/** The absolute form of a path that a model sent. A name that exists is always taken literally. */
function absolutePath({ root, files, notes }: Call, given: string): string {
  if (given.trim() === '' || given.includes('\0'))
    throw new LineworkError('BAD_ARGUMENTS', 'The path is empty or holds a NUL. Name a file.')
  const literal = resolve(root, given)
  const unlinked = withoutSelfLinks(given)
  const meant = resolve(root, files.isLocal ? fromShell(unlinked) : unlinked)
  if (meant === literal || (files.isLocal && statIfPresent(literal))) return literal
  if (unlinked !== given) notes.add(`Took the link ${given} to mean ${unlinked}.`)
  return meant
}

/** A path as a shell spells it: `~/x`, and on Windows also `~\x` and Git Bash's `/c/x`. */
function fromShell(path: string): string {
  if (path.startsWith('~/') || path.startsWith(`~${sep}`)) return join(homedir(), path.slice(2))
  return sep === '/' ? path : path.replace(/^\/([a-z])(?:\/|$)/i, '$1:\\')
}

/** The real path, through any symlink, of a file or a search scope that a model sent. Refuses one that the caller may not read. */
export async function readablePath(call: Call, given: string): Promise<string> {
  return requireReadable(call.access, await call.files.resolve(absolutePath(call, given), 'follow'))
}

/** Resolving a path drops a final slash, which would turn the name of a folder into that of a file. */
export function requireFileName(given: string): string {
  if (!ENDS_AS_FOLDER.test(given)) return given
  throw new LineworkError('NOT_A_FILE', `${given} names a folder. Add the file's name.`)
}

/** The real path of a name itself, which may be a symlink, for a call that renames or removes it. */
export async function entryPath(call: Call, given: string): Promise<string> {
  return requireReadable(call.access, await call.files.resolve(absolutePath(call, given), 'keep'))
}

export function requireFile(
  { root, files, access }: Call,
  path: string,
  snapshot: Snapshot,
): FileSnapshot {
  if (snapshot.kind === 'file') return snapshot
  const name = displayPath(root, path)
  if (snapshot.kind === 'directory')
    throw new LineworkError('NOT_A_FILE', `${name} is a folder. Name a file in it.`)
  if (snapshot.kind !== 'absent')
    throw new LineworkError('NOT_A_FILE', `${name} is not a regular file. Name another path.`)
  access.observe?.(path, undefined)
  throw new LineworkError(
    'NOT_FOUND',
    `${name} ${(files.isLocal && explainNotFound(path)) || 'does not exist. Check the path.'}`,
  )
}
