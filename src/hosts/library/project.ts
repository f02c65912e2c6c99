import { homedir } from 'node:os'
import { dirname, resolve } from 'node:path'
import type { SessionIdentity } from '../../anchors/anchor-store.ts'
import { LineworkError } from '../../errors.ts'
import { TERMINAL_SESSION } from '../../history/session-names.ts'
import type { Site } from '../../history/site.ts'
import { isInside, realPath, statIfPresent } from '../../system/files/paths.ts'
import { findRepository, type Repository } from '../../system/git/repository.ts'
import { locateStore, type StoreLocation } from '../../system/store/location.ts'

/** A local root, and where its state lives. */
export interface Project {
  /** A real path. */
  readonly root: string
  readonly store: StoreLocation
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
    store: locateStore(stateDirectory, root, repository),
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

/** The home folder, or the top of a drive: a program that is started there has no project. `path` is real. */
export function isTooWide(path: string): boolean {
  return path === dirname(path) || path === realPath(homedir())
}

/** One for a whole work tree: with one for each folder, an anchor would name another line after a `cd`. */
export function terminalSession({ root, store }: Pick<Site, 'root' | 'store'>): string {
  return TERMINAL_SESSION + store.toStored(findRepository(root)?.top ?? root)
}

/**
 * The terminal's sessions share an allocator, and so do the conversations of one MCP client, `mcp:NAME:…`. So no anchor is
 * given out again when a `git init` or a reconnect changes the session.
 */
export function identityFor(id: string): SessionIdentity {
  if (typeof id !== 'string' || id === '')
    throw new LineworkError('BAD_ARGUMENTS', 'A session needs an id: any string that is not empty.')
  const family = /^(?:cli:|mcp:.*(?=:))/s.exec(id)?.[0]
  return { id, ancestors: family === undefined ? [] : [family], spansStores: true }
}
