import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { LineworkError } from '../errors.ts'
import { requireReadable } from '../system/files/access.ts'
import { statIfPresent, withoutSelfLinks } from '../system/files/paths.ts'
import type { Call } from './call.ts'

/** The absolute form of a path that a model sent. A name that exists is always taken literally. */
function absolutePath({ root, files, notes }: Call, given: string): string {
  if (given.trim() === '' || given.includes('\0'))
    throw new LineworkError('BAD_ARGUMENTS', 'The path is empty or holds a NUL. Name a file.')
  const literal = resolve(root, given)
  const unlinked = withoutSelfLinks(given)
  const meant =
    files.isLocal && unlinked.startsWith('~/')
      ? join(homedir(), unlinked.slice(2))
      : resolve(root, unlinked)
  if (meant === literal || (files.isLocal && statIfPresent(literal))) return literal
  if (unlinked !== given) notes.add(`Took the link ${given} to mean ${unlinked}.`)
  return meant
}

/** The real path, through any symlink, of a file or a search scope that a model sent. Refuses one that the caller may not read. */
export async function readablePath(call: Call, given: string): Promise<string> {
  return requireReadable(call.access, await call.files.resolve(absolutePath(call, given), 'follow'))
}
