import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { ancestorsOf, realPath } from '../files/paths.ts'

export interface Repository {
  /** The top of the work tree. */
  readonly top: string
  /** This worktree's own, with its HEAD and its index. */
  readonly gitDirectory: string
  /** Git's common directory, which all worktrees of a repository share. */
  readonly commonDirectory: string
}

/** Follows gitrepository-layout(5) without running git, which may be missing and would cost more than most calls. */
export function findRepository(folder: string): Repository | undefined {
  for (const top of [folder, ...ancestorsOf(folder)]) {
    const marker = join(top, '.git')
    if (!existsSync(marker)) continue
    const gitDirectory = statSync(marker).isFile() ? followPointer(marker, /^gitdir: /) : marker
    const pointer = join(gitDirectory, 'commondir')
    if (existsSync(join(gitDirectory, 'HEAD')))
      return {
        top,
        gitDirectory,
        commonDirectory: realPath(existsSync(pointer) ? followPointer(pointer, /^/) : gitDirectory),
      }
  }
  return undefined
}

/** Each one's git directory, and its top unless that is missing, as after a `mv` and before `git worktree repair`. */
export function linkedWorktrees(
  own: Repository,
): { gitDirectory: string; top: string | undefined }[] {
  const folder = join(own.commonDirectory, 'worktrees')
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const gitDirectory = join(folder, name)
    const pointer = join(gitDirectory, 'gitdir')
    if (!existsSync(pointer)) return []
    const tops = [dirname(followPointer(pointer, /^/))]
    if (gitDirectory === own.gitDirectory) tops.push(own.top)
    const top = tops.find((path) => existsSync(join(path, '.git')))
    return { gitDirectory, top: top && realPath(top) }
  })
}

function followPointer(file: string, prefix: RegExp): string {
  return resolve(dirname(file), readFileSync(file, 'utf8').replace(prefix, '').trim())
}

/** The top of the main worktree or, for a bare repository, its own folder. */
export function mainTopOf({ commonDirectory }: Repository): string {
  return basename(commonDirectory) === '.git' ? dirname(commonDirectory) : commonDirectory
}
