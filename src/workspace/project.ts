import { resolve } from 'node:path'
import { LineworkError } from '../errors.ts'
import { realPath, statIfPresent } from '../files/paths.ts'
import { findRepository } from '../files/repository.ts'
import { locateStore } from '../store/location.ts'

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
  if (!statIfPresent(root)?.isDirectory()) throw new LineworkError('NOT_FOUND', `The root ${root} is not a folder. Create it, or name another.`)
  const stateDirectory = realPath(resolve(givenStateDirectory))
  const commonDirectory = findRepository(root)?.commonDirectory
  return {
    root,
    storeFolder: locateStore(stateDirectory, root, commonDirectory),
    protectedFolders: [resolve(stateDirectory, 'stores'), resolve(stateDirectory, 'settings.json'), ...(commonDirectory ? [commonDirectory] : [])],
  }
}

export const TERMINAL_SESSION = 'cli:'

/** One for a whole work tree: with one for each folder, an anchor would name another line after a `cd`. */
export function terminalSession(root: string): string {
  return TERMINAL_SESSION + (findRepository(root)?.top ?? root)
}
