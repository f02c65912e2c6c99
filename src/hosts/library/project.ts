import { resolve } from 'node:path'
import type { SessionIdentity } from '../../anchors/anchor-store.ts'
import { LineworkError } from '../../errors.ts'
import { isInside, realPath, statIfPresent } from '../../system/files/paths.ts'
import { findRepository, type Repository } from '../../system/git/repository.ts'
import { locateStore } from '../../system/store/location.ts'

/** A local root, and where its state lives. */
export interface Project {
  /** A real path. */
  readonly root: string
  readonly storeFolder: string
  /** Folders in which no tool may write. */
  readonly protectedFolders: readonly string[]
}

export function locateProject(givenRoot: string, givenStateDirectory: string): Project {
  const root = realPath(resolve(givenRoot))
  if (!statIfPresent(root)?.isDirectory())
    throw new LineworkError(
      'NOT_FOUND',
      `The root ${root} is not a folder. Create it, or name another.`,
    )
  const stateDirectory = realPath(resolve(givenStateDirectory))
  const repository = findRepository(root)
  return {
    root,
    storeFolder: locateStore(stateDirectory, root, repository?.commonDirectory),
    protectedFolders: [
      resolve(stateDirectory, 'stores'),
      resolve(stateDirectory, 'settings.json'),
      ...(repository ? gitFoldersOf(repository) : []),
    ],
  }
}

/** A bare repository may hold its own worktrees. Then what is git's own in it is named, as in gitrepository-layout(5). */
function gitFoldersOf({ top, commonDirectory }: Repository): string[] {
  if (!isInside(commonDirectory, top)) return [commonDirectory]
  return [
    'HEAD',
    'config',
    'config.worktree',
    'hooks',
    'info',
    'logs',
    'modules',
    'objects',
    'packed-refs',
    'refs',
    'reftable',
    'worktrees',
  ].map((name) => resolve(commonDirectory, name))
}

export const TERMINAL_SESSION = 'cli:'

/** One for a whole work tree: with one for each folder, an anchor would name another line after a `cd`. */
export function terminalSession(root: string): string {
  return TERMINAL_SESSION + (findRepository(root)?.top ?? root)
}

/** The terminal's sessions in one store share an allocator, so that no anchor is given out again when `git init` changes the session. */
export function identityFor(id: string): SessionIdentity {
  return id.startsWith(TERMINAL_SESSION) ? { id, ancestors: [TERMINAL_SESSION] } : { id }
}
