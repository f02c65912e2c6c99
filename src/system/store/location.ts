import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

/** The folder of the store for `key`. The name keeps the project's own, for whoever looks inside. */
export function storeFolder(stateDirectory: string, key: string): string {
  return join(
    stateDirectory,
    'stores',
    `${basename(key)
      .replace(/[^\w-]/g, '_')
      .slice(0, 40)}-${hash('sha256', key).slice(0, 16)}`,
  )
}

/**
 * One store serves a repository with all its worktrees and subfolders; outside a repository, one serves the root.
 * `.git` is keyed by the folder that holds it, and a root that already has a store keeps it, so history survives `git init`.
 */
export function locateStore(
  stateDirectory: string,
  root: string,
  gitCommonDirectory: string | undefined,
): string {
  const own = storeFolder(stateDirectory, root)
  if (gitCommonDirectory === undefined || existsSync(own)) return own
  return storeFolder(
    stateDirectory,
    basename(gitCommonDirectory) === '.git' ? dirname(gitCommonDirectory) : gitCommonDirectory,
  )
}
