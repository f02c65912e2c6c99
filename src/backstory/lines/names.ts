/** Provenance knows a file by its path in the repository's main worktree, so that all worktrees share it and it outlasts a `git init`. */
import { dirname, join, relative } from 'node:path'
import { isInside, statIfPresent } from '../../system/files/paths.ts'
import type { FilePort } from '../../system/files/port.ts'
import { findRepository, mainTopOf, type Repository } from '../../system/git/repository.ts'
import type { Store } from '../../system/store/store.ts'

export interface NamedFile {
  readonly name: string
  readonly repository: Repository | undefined
  /** Whether the file that has another name is no longer in this worktree, as after a rename. */
  isGone(name: string): boolean
}

/** Names real paths. It remembers each folder's repository and which files are gone, so make one for each call. */
export function fileNamer({ isLocal }: Pick<FilePort, 'isLocal'>): (path: string) => NamedFile {
  const repositories = new Map<string, Repository | undefined>()
  const absent = new Map<string, boolean>()
  const isAbsent = (path: string) => {
    if (!absent.has(path)) absent.set(path, !statIfPresent(path))
    return absent.get(path)!
  }
  return (path) => {
    if (!isLocal) return { name: path, repository: undefined, isGone: () => false }
    const folder = dirname(path)
    if (!repositories.has(folder)) repositories.set(folder, findRepository(folder))
    const repository = repositories.get(folder)
    if (!repository) return { name: path, repository, isGone: isAbsent }
    const main = mainTopOf(repository)
    return {
      name: main === repository.top ? path : join(main, relative(repository.top, path)),
      repository,
      isGone: (name) =>
        isAbsent(isInside(main, name) ? join(repository.top, relative(main, name)) : name),
    }
  }
}

export function findFile(store: Store, name: string): number | undefined {
  return store.get<{ id: number }>('SELECT id FROM files WHERE name = ?', store.toStored(name))?.id
}

export function fileId(store: Store, name: string): number {
  return (
    findFile(store, name) ?? store.run('INSERT INTO files (name) VALUES (?)', store.toStored(name))
  )
}

/** The names of all files that have a recorded version. */
export function recordedNames(store: Store): string[] {
  return store
    .all<{ name: string }>('SELECT name FROM files')
    .map(({ name }) => store.fromStored(name))
}
