/**
 * Does for nested repositories and submodules what head-move.ts does for the tree's own. The baseline does not hold their
 * HEADs, which would cost every look, so each one's reflog is read once its files have changed.
 */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { displayPath } from '../../system/files/paths.ts'
import type { Repository } from '../../system/git/repository.ts'
import { git, ignoreGitError } from '../../system/git/run.ts'
import { committedFiles, findHeadMove, MAX_REFLOG_ROWS, type HeadMove } from './git-state.ts'
import { isExactly, onlyUncommittedWork } from './head-move.ts'
import type { Look } from './look.ts'
import { isClearlyBefore } from './stamp.ts'
import type { Found, PathChange } from './versions.ts'

/** `found` without what such moves did since `time`. Undefined if there were none. */
export async function withoutNestedMoves(
  { top, scope }: Look,
  found: Found,
  time: number,
): Promise<Found | undefined> {
  let result: Found | undefined
  for (const [repository, own] of Map.groupBy(found.changes, ({ path }) =>
    scope.repositoryOf(path),
  )) {
    if (!repository || repository.top === top) continue
    const changes = own.map((change) => ({
      ...change,
      name: displayPath(repository.top, change.path),
    }))
    const move = await findMove(repository, changes, time)
    if (!move) continue
    const { changes: all, missed } = result ?? found
    const work = await onlyUncommittedWork(repository.top, { changes, missed }, move)
    if (!work) continue
    const others = all.filter(({ path }) => scope.repositoryOf(path) !== repository)
    for (const change of work.changes)
      others.push({ ...change, name: displayPath(top, change.path) })
    result = { changes: others, missed: work.missed }
  }
  return result
}

async function findMove(
  { top, gitDirectory }: Repository,
  changes: readonly PathChange[],
  time: number,
): Promise<HeadMove | undefined> {
  const statusOf = (name: string) => statSync(join(gitDirectory, name), { throwIfNoEntry: false })
  // The files of a repository that the command has cloned are its work. Without birth times, that may be any.
  if (!isClearlyBefore(statusOf('.')?.birthtimeMs || time, time)) return undefined
  const isOld = (name: string) => isClearlyBefore(statusOf(name)?.ctimeMs ?? 0, time)
  if (['logs/HEAD', 'reftable/tables.list'].every(isOld)) return undefined

  const words = ['log', '--walk-reflogs', `-${MAX_REFLOG_ROWS}`, '--date=unix', '--format=%H %gd']
  const output = (await git({ top }, [...words, 'HEAD', '--']).catch(ignoreGitError)) ?? ''
  const rows = Array.from(output.matchAll(/^(\w+) .*\{(\d+)\}$/gm), ([, commit, seconds]) => ({
    commit: commit!,
    seconds: Number(seconds),
  }))
  // The reflog has whole seconds. Of the commits at which HEAD may have stood, it is the one that the files were most like.
  const second = Math.floor(time / 1000)
  const candidates = rows.filter(
    ({ seconds }, index) => seconds <= second && (rows[index - 1]?.seconds ?? second) >= second,
  )
  let best = { from: undefined as string | undefined, matches: -1 }
  for (const commit of new Set(candidates.map((row) => row.commit))) {
    const files = await committedFiles(top, commit)
    const matches = changes.filter(({ name, from }) => isExactly(from, files.get(name))).length
    if (matches > best.matches) best = { from: commit, matches }
  }
  return best.from === undefined ? undefined : findHeadMove(top, best.from, rows[0]?.commit)
}
