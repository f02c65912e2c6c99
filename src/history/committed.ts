/** An undo that names no change must not reach into committed work, or into another branch. */
import { dirname } from 'node:path'
import type { ChangeSet } from '../change/change-set.ts'
import {
  actionOf,
  changedHunks,
  inferChange,
  pathOfChange,
  type FileChange,
} from '../change/file-change.ts'
import { displayPath } from '../system/files/paths.ts'
import type { Head } from '../system/git/head.ts'
import { findRepository, type Repository } from '../system/git/repository.ts'
import { GitError, ObjectReader } from '../system/git/run.ts'
import { Content } from '../text/content.ts'
import { findReformatted } from '../text/formatting.ts'
import {
  asHunk,
  findIntact,
  firstIndex,
  hunksOf,
  mergeRanges,
  sizeOf,
  widen,
  type LineMap,
  type LineRange,
} from '../text/line-map.ts'
import type { Entry } from './entries.ts'

/** The repository that a change's files are in. */
export function repositoryOf(changes: ChangeSet): Repository | undefined {
  return changes.isEmpty ? undefined : findRepository(dirname(pathOfChange(changes.files[0]!)))
}

/** Whether git stands elsewhere than when the entry was made. */
export function hasHeadMoved({ head: then }: Entry, now: Head): boolean {
  return now.commit !== then?.commit || (then?.branch ?? now.branch) !== now.branch
}

/**
 * Why an undo has to name this entry, if it has to. `changes` are what it would take back.
 * It runs git, so call it outside the store's lock.
 */
export async function whyNeedsNumber(
  entry: Entry,
  changes: readonly FileChange[],
  { top }: Repository,
  head: Head,
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  if (entry.head?.branch !== undefined && entry.head.branch !== head.branch)
    return `was made on the branch ${entry.head.branch}`
  if (head.commit === undefined) return undefined

  const objects = new ObjectReader({ top, signal })
  try {
    for (const file of changes) {
      const name = displayPath(top, pathOfChange(file))
      const now = await objects.read(`${head.commit}:${name}`)
      const then =
        entry.head?.commit === undefined
          ? undefined
          : await objects.read(`${entry.head.commit}:${name}`)
      if (now?.sha !== then?.sha && holdsChange(now && new Content(now.bytes), file))
        return 'is committed'
    }
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    return `may be committed (${error.message})`
  } finally {
    objects.close()
  }
  return undefined
}

/** Whether a committed version, which differs from that at the time of the change, has any part of the change. */
function holdsChange(committed: Content | undefined, file: FileChange): boolean {
  if (!file.to || !committed) return !file.to && !committed
  if (actionOf(file) !== 'edited' || committed.equals(file.to.content)) return true
  const { lines } = inferChange(file.to, { ...file.to, content: committed })
  const { lineCount } = file.to.content
  const { content } = file.to
  const reformatted = hunksOf(lines, lineCount, committed.lineCount).flatMap((hunk) =>
    findReformatted(content, committed, hunk),
  )
  const shared = mergeRanges(
    [...lines.map(asHunk), ...reformatted].map(({ before }) => before),
    lineCount,
  )
  return changedHunks(file).some(({ after }) => {
    const next = shared[firstIndex(shared.length, (index) => shared[index]!.to > after.from)]
    if (sizeOf(after) > 0) return next !== undefined && next.from < after.to
    return holdsRemoval(lines, after, lineCount, committed)
  })
}

/** Removed lines are committed where the lines on both sides of their `place` stand together. `lines` maps the file to the commit's. */
export function holdsRemoval(
  lines: LineMap,
  place: LineRange,
  lineCount: number,
  committed: Content,
): boolean {
  const [around] = mergeRanges([widen(place, 1)], lineCount)
  const start = around && findIntact(lines, around)
  if (!around || start === undefined) return false
  return (
    (place.from > 0 || start === 0) &&
    (place.to < lineCount || start + sizeOf(around) === committed.lineCount)
  )
}
