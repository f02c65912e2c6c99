/** Records who wrote which lines. */
import type { ChangeSet } from '../../change/change-set.ts'
import { pathOfChange, type FileChange, type FileVersion } from '../../change/file-change.ts'
import { History } from '../../history/history.ts'
import type { FilePort } from '../../system/files/port.ts'
import type { Store } from '../../system/store/store.ts'
import { EMPTY_CONTENT, type Content } from '../../text/content.ts'
import { findReformatted } from '../../text/formatting.ts'
import {
  asHunk,
  freshRanges,
  hunksOf,
  invertMap,
  sizeOf,
  type Hunk,
  type LineMap,
  type LineRange,
  type MatchedRun,
} from '../../text/line-map.ts'
import { indexSimilarity, indexVersion } from './indexes.ts'
import { isTrackable, lineIdOf } from './line-hashes.ts'
import { findMoves } from './moves.ts'
import { fileId, fileNamer, type NamedFile } from './names.ts'
import { normalizedHashOf } from './normalized-hash.ts'
import { restoreOrigins, undoneSteps } from './restore-origins.ts'
import { observe } from './trace.ts'
import { loadHashes, saveVersion, type Version } from './versions.ts'

export interface Recorder {
  readonly store: Store
  readonly files: Pick<FilePort, 'isLocal'>
  readonly signal?: AbortSignal | undefined
}

export interface RecordedEntry {
  readonly id: number
  readonly origin: number
  /** For an undo or a redo, the entries that it takes back. */
  readonly reverts: readonly number[] | undefined
  readonly isFormatting: boolean | undefined
}

/** Stores a version of each file of a journal entry. The caller has begun a transaction, and `pause` is awaited between steps. */
export async function recordLines(
  { store, files }: Recorder,
  { id: entry, origin, reverts, isFormatting }: RecordedEntry,
  changes: ChangeSet,
  pause: () => Promise<void> | undefined,
): Promise<void> {
  const nameOf = namerBefore(changes, files)
  const textOf = (version: FileVersion | undefined) =>
    version?.kind === 'file' && isTrackable(version.content) ? version.content : undefined
  const undone = reverts && undoneSteps(store, reverts)
  // A command's entry has no versions to restore origins from. Its lines find theirs again when the file is next traced.
  const history = new History(store)
  const originals = reverts?.flatMap((id) => history.originalsOf(history.get(id)!))
  if (originals?.some((original) => original.observed)) return
  // All old versions are taken before any result is stored, since two files may have swapped names.
  const parents = new Map<string, Version>()
  for (const { from } of changes.files) {
    await pause()
    if (textOf(from)) parents.set(from!.path, observe(store, nameOf(from!.path), from!.content))
  }
  const oldIds = new Map<string, Float64Array>()
  const oldIdAt = (path: string, line: number) => {
    if (!oldIds.has(path) && parents.has(path))
      oldIds.set(path, loadHashes(store, parents.get(path)!).lineIds)
    return oldIds.get(path)?.[line] ?? 0
  }

  for (const change of changes.files) {
    await pause()
    const parent = change.from && parents.get(change.from.path)
    const path = pathOfChange(change)
    // A deleted file gets an empty version, unless another file takes its name.
    const isGone = parent && !change.to && !changes.endingAt(path)
    const content = isGone ? EMPTY_CONTENT : textOf(change.to)
    if (!content) continue
    const kept = parent ? change.lines : []
    const file = fileId(store, nameOf(path).name)
    const { digest, lineCount } = content
    const fresh = freshRanges(kept, lineCount)
    const normalizedHashes = new Map<number, number>()
    const normalizedHashAt = (line: number) => {
      if (!normalizedHashes.has(line)) normalizedHashes.set(line, normalizedHashOf(content, line))
      return normalizedHashes.get(line)!
    }
    const inherited = undone ? undefined : inheritedLines(change, parent !== undefined)
    const idOfNewLine = (line: number) => {
      const source = inherited!.get(line)
      if (source) return oldIdAt(source.path, source.line)
      return isFormatting ? 0 : lineIdOf(origin, line)
    }
    await pause()
    const lineIds = undone ? restoreOrigins(store, undone.get(file), content, fresh) : idOfNewLine
    const version = saveVersion(store, {
      file,
      digest,
      lineCount,
      entry,
      parent,
      kept,
      exact: content.fingerprints,
      normalizedHashOf: normalizedHashAt,
      lineIdOf: lineIds,
    })
    indexVersion(store, version, fresh, lineCount, normalizedHashAt)
    const isNewName = parent?.file !== file
    if (isNewName) for (let line = 0; line < lineCount; line++) normalizedHashAt(line)
    indexSimilarity(store, file, Float64Array.from(normalizedHashes.values()), isNewName)
  }
}

/** Names files as they stood before the change, which may be on disk by now. */
function namerBefore(changes: ChangeSet, files: Recorder['files']): (path: string) => NamedFile {
  const nameOf = fileNamer(files)
  const wasGone = new Map(
    changes.paths.map((path) => [nameOf(path).name, !changes.startingAt(path)]),
  )
  return (path) => {
    const named = nameOf(path)
    return { ...named, isGone: (name) => wasGone.get(name) ?? named.isGone(name) }
  }
}

/** The new lines that are not new text, each with the old line that it comes from: moved, written again elsewhere, or only formatted. */
function inheritedLines(
  change: FileChange,
  hasOldText: boolean,
): Map<number, { path: string; line: number }> {
  const sources = new Map<number, { path: string; line: number }>()
  const add = (path: string, { before, after }: Hunk) => {
    for (let line = after.from; line < after.to && sizeOf(before) > 0; line++) {
      sources.set(line, { path, line: Math.min(before.from + line - after.from, before.to - 1) })
    }
  }
  const { from, to, lines, moves = [] } = change
  if (from && to && hasOldText) {
    const hunks = hunksOf(lines, from.content.lineCount, to.content.lineCount)
    const reformatted = hunks.flatMap((hunk) => findReformatted(from.content, to.content, hunk))
    for (const hunk of [
      ...reformatted,
      ...repeatedBlocks(from.content, to.content, lines).map(asHunk),
    ])
      add(from.path, hunk)
  }
  for (const { path, lines: moved } of moves) for (const run of moved) add(path, asHunk(run))
  return sources
}

function repeatedBlocks(before: Content, after: Content, lines: LineMap): MatchedRun[] {
  const [removed, fresh] = [
    freshRanges(invertMap(lines), before.lineCount),
    freshRanges(lines, after.lineCount),
  ]
  if (![removed, fresh].every((ranges) => ranges.some((range) => sizeOf(range) > 1))) return []
  const [isRemoved, isFresh] = [maskOf(removed, before.lineCount), maskOf(fresh, after.lineCount)]
  return findMoves(
    before.fingerprints,
    after,
    (line) => isRemoved[line] === 1,
    (line) => isFresh[line] === 1,
  )
}

function maskOf(ranges: readonly LineRange[], lineCount: number): Uint8Array {
  const mask = new Uint8Array(lineCount)
  for (const { from, to } of ranges) mask.fill(1, from, to)
  return mask
}
