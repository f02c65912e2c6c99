/** Which folders of a work tree are looked at. */
import { homedir } from 'node:os'
import { basename, posix } from 'node:path'
import { displayPath } from '../../system/files/paths.ts'
import { findRepository, type Repository } from '../../system/git/repository.ts'
import { git, ignoreGitError } from '../../system/git/run.ts'
import { IgnoreRules, type IgnoreTexts } from '../ignore-rules.ts'
import type { MissedReason } from '../missed.ts'

export const REPOSITORY_NAMES: ReadonlySet<string> = new Set(['.git', '.hg', '.svn', '.jj', '.bzr'])

/** A command in a subfolder, such as `git reset --hard`, reaches the whole repository. One in an ignored folder or around the home folder is another project. */
export function treeTopOf(root: string): string {
  const top = findRepository(root)?.top
  if (top === undefined || top === root || top === homedir()) return root
  return new IgnoreRules(top).matches(root, 'folder') ? root : top
}

/** Make one for each look. Paths are real. */
export class Scope {
  readonly #rules: IgnoreRules
  readonly #tracked = new Map<string, Promise<Set<string>>>()

  constructor(top: string, texts?: IgnoreTexts) {
    this.#rules = new IgnoreRules(top, texts)
  }

  /** Why a folder is not looked into, if it is not. */
  async reasonToSkip(folder: string): Promise<MissedReason | undefined> {
    if (REPOSITORY_NAMES.has(basename(folder))) return 'repository'
    return (await this.isIgnored(folder, 'folder')) ? 'ignored-folder' : undefined
  }

  /** The innermost one that holds `path`. */
  repositoryOf(path: string): Repository | undefined {
    return this.#rules.repositoryOf(path)
  }

  /** As for git, no pattern hides a tracked file, or a folder that holds one. */
  async isIgnored(path: string, kind: 'file' | 'folder'): Promise<boolean> {
    if (!this.#rules.matches(path, kind)) return false
    const repository = this.#rules.repositoryOf(path)
    if (!repository) return true
    const tracked = this.#tracked.get(repository.top) ?? listTracked(repository)
    this.#tracked.set(repository.top, tracked)
    return !(await tracked).has(displayPath(repository.top, path))
  }
}

/** The files in the index, and their folders. */
async function listTracked(repository: Repository): Promise<Set<string>> {
  const output = (await git(repository, ['ls-files', '-z']).catch(ignoreGitError)) ?? ''
  const names = new Set(output.split('\0'))
  for (const name of names) names.add(posix.dirname(name))
  return names
}
