/** Tells from git's own files whether it has moved a work tree, also where a script ran it. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { statIfPresent } from '../../system/files/paths.ts'
import { versionAt } from '../../system/files/version.ts'
import { headStamp } from '../../system/git/head.ts'
import type { Repository } from '../../system/git/repository.ts'

/** A reflog row of a plain commit: the old id, the new one, who and when, and what. */
const COMMIT_ROW = /^(\w+) (\w+) [^\t]*\tcommit(?: \((?:amend|initial)\))?: /

export interface GitMarks {
  readonly head: string
  readonly reflogSize: number
  /** A merge, a reset or a stash changes this, even if HEAD stays. */
  readonly operations: string
}

const reflogOf = ({ gitDirectory }: Repository) => join(gitDirectory, 'logs', 'HEAD')

export function gitMarksOf(repository: Repository): GitMarks {
  const own = ['ORIG_HEAD', 'MERGE_HEAD', 'MERGE_MSG', 'SQUASH_MSG'].map((name) =>
    join(repository.gitDirectory, name),
  )
  const operations = [...own, join(repository.commonDirectory, 'logs/refs/stash')]
    .map(versionAt)
    .join('\n')
  return {
    head: headStamp(repository),
    reflogSize: Number(statIfPresent(reflogOf(repository))?.size ?? 0),
    operations,
  }
}

/** Committing moves HEAD and leaves the files alone, so it is told apart: by where HEAD was, and is. */
export function movesSince(
  repository: Repository,
  before: GitMarks,
): 'none' | 'tree' | { from: string; to: string } {
  const now = gitMarksOf(repository)
  if (now.operations !== before.operations) return 'tree'
  if (now.reflogSize <= before.reflogSize) return now.head === before.head ? 'none' : 'tree'
  const rows = readFileSync(reflogOf(repository))
    .subarray(before.reflogSize)
    .toString()
    .split('\n')
    .slice(0, -1)
    .map((row) => COMMIT_ROW.exec(row))
  return rows.length > 0 && rows.every(Boolean)
    ? { from: rows[0]![1]!, to: rows.at(-1)![2]! }
    : 'tree'
}
