/**
 * Carries a change over a later one that starts from the same files. Lines are found by the later change's maps, never by
 * their text: if `pytest` was removed and typed again since, the new `pytest` is another line, and is left alone.
 */
import { findIntact, identityMap, type LineRange } from '../text/line-map.ts'
import type { FileChanges } from './compose.ts'
import {
  inferChange,
  isOnlyFormatted,
  isText,
  type FileChange,
  type FileVersion,
} from './file-change.ts'
import { applyReplacements, placeHunks, type Replacement } from './place-hunks.ts'

/** A place where the later change stands in the way. */
export interface Overlap {
  /** The record that cannot be carried over. */
  readonly file: FileChange
  /** The file as it is now, and its lines that are in the way. */
  readonly path: string
  readonly lines: readonly LineRange[]
  /** Completes a sentence that starts with the path. */
  readonly reason: string
}

const SAME_LINES = 'has changed since, in the same lines'

export function mapFilesOver(
  changes: FileChanges,
  later: FileChanges,
): { files: FileChange[]; conflicts: Overlap[] } {
  const conflicts: Overlap[] = []
  /** The results, by the record that each comes from. */
  const results = new Map<FileChange, FileChange>()
  const replacements: Replacement[] = []

  const carryOver = (file: FileChange): Omit<Overlap, 'file'> | FileChange | undefined => {
    const { from, to } = file
    if (!from) {
      const standing = later.endingAt(to!.path)?.to
      const isThere = standing?.content.equals(to!.content) && !changes.startingAt(to!.path)
      return isThere ? undefined : { to, lines: [] }
    }
    const since = later.startingAt(from.path) ?? inferChange(from, from)
    const now = since.to
    if (!now) return to && { path: from.path, reason: 'has been deleted or moved since', lines: [] }
    if (!to) {
      if (isUntouched(since) || isOnlyReformatted(since)) return { from: now, lines: [] }
      return {
        path: now.path,
        reason: 'has changed since it was created, and taking it back would lose that',
        lines: [wholeOf(now)],
      }
    }
    const path = to.path === from.path ? now.path : to.path
    const target = { ...to, path, mode: to.mode === from.mode ? now.mode : to.mode }
    if (isUntouched(since)) return { from: now, to: target, lines: file.lines }
    const unchanged = {
      from: now,
      to: { ...target, content: now.content },
      lines: identityMap(now.content.lineCount),
    }
    // Someone has made the same change already, with git perhaps.
    if (now.kind === to.kind && now.content.equals(to.content)) return unchanged
    if (![from, to, now].every((version) => version.kind === 'file'))
      return { path: now.path, reason: 'has been replaced since', lines: [] }
    const placed = placeHunks(file, since, later)
    if (placed.overlaps.length > 0)
      return { path: now.path, reason: SAME_LINES, lines: placed.overlaps }
    for (const replacement of placed.replacements) replacements.push(replacement)
    return unchanged
  }

  for (const file of changes.files) {
    const result = carryOver(file)
    if (result && 'reason' in result) conflicts.push({ file, ...result })
    else if (result) results.set(file, result)
  }

  const ownerOf = new Map(Array.from(results, ([file, result]) => [result.from?.path, file]))
  for (const [path, own] of Map.groupBy(replacements, (replacement) => replacement.path)) {
    const now = later.endingAt(path)!.to!
    const revision = applyReplacements(now.content, own)
    // Lines may have moved to a file that the change itself never touched.
    const owner = ownerOf.get(path) ?? later.endingAt(path)!
    const to = results.get(owner)?.to ?? now
    if (revision)
      results.set(owner, {
        from: now,
        to: { ...to, content: revision.content },
        lines: revision.lineMap,
      })
    else
      for (const { file, ranges } of own)
        conflicts.push({ file, path, reason: SAME_LINES, lines: ranges })
  }

  for (const { file } of conflicts) results.delete(file)
  conflicts.push(...dropBlocked(results, later))
  return { files: [...results.values()], conflicts }
}

/** Removes the results whose new path holds a file that stays. Each one that goes may block another. */
function dropBlocked(results: Map<FileChange, FileChange>, later: FileChanges): Overlap[] {
  const vacated = new Set(Array.from(results.values(), ({ from }) => from?.path))
  const taken = new Set<string>()
  for (const [file, { to }] of results) {
    if (!to) continue
    const standing = later.endingAt(to.path)?.to
    if (taken.has(to.path) || (standing && !vacated.has(to.path))) {
      results.delete(file)
      return [
        { file, path: to.path, reason: 'exists again', lines: standing ? [wholeOf(standing)] : [] },
        ...dropBlocked(results, later),
      ]
    }
    taken.add(to.path)
  }
  return []
}

const wholeOf = ({ content }: FileVersion): LineRange => ({ from: 0, to: content.lineCount })

/** Equal bytes are not enough for text: each line must still be itself. */
function isUntouched({ from, to, lines }: FileChange): boolean {
  if (from!.kind !== to!.kind || !from!.content.equals(to!.content)) return false
  return !isText(from) || from!.content.lineCount === 0 || findIntact(lines, wholeOf(from!)) === 0
}

function isOnlyReformatted(file: FileChange): boolean {
  const { from, to } = file
  if (
    from!.kind !== 'file' ||
    to!.kind !== 'file' ||
    !isText(to) ||
    from!.content.equals(to!.content)
  )
    return false
  return isOnlyFormatted(file, {
    before: wholeOf(from!),
    after: wholeOf(to!),
  })
}
