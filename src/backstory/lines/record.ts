/** Records who wrote which lines. Whatever goes wrong here, the change itself goes on. */
import { pathOfChange, type FileChange, type FileVersion } from '../../change/file-change.ts'
import { messageOf } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import { History } from '../../history/history.ts'
import type { Plan } from '../../history/plan.ts'
import type { FilePort } from '../../system/files/port.ts'
import { isDamage } from '../../system/store/sqlite.ts'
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
import { redactTurn, saveOrigin, type Asker, type Author } from '../prompts/origins.ts'
import { indexSimilarity, indexVersion } from './indexes.ts'
import { isTrackable, lineIdOf } from './line-hashes.ts'
import { findMoves } from './moves.ts'
import { fileId, fileNamer } from './names.ts'
import { normalizedHashOf } from './normalized-hash.ts'
import { restoreOrigins, undoneSteps } from './restore-origins.ts'
import { observe } from './trace.ts'
import { loadHashes, saveVersion, type Version } from './versions.ts'

export interface Recorder extends Asker {
  readonly files: FilePort
  readonly signal?: AbortSignal | undefined
}

type RecordedPlan = Plan & { readonly isFormatting?: boolean }

/** Records the lines of a journal entry, in a transaction of its own. */
export async function recordChange(
  recorder: Recorder,
  author: Author,
  plan: RecordedPlan,
  entry: number,
  note: (text: string) => void,
): Promise<void> {
  const report = (error: unknown) =>
    note(`The change's backstory was not fully recorded: ${messageOf(error)}`)
  const turn =
    author.turn &&
    (await redactTurn(recorder, author.turn).catch((error: unknown) => {
      report(error)
      return { turn: author.turn!.turn }
    }))
  try {
    await recorder.store.longTransaction(() =>
      recordPlan(recorder, plan, entry, saveOrigin(recorder, { ...author, turn }, entry)),
    )
  } catch (error) {
    if (isDamage(error)) throw error
    if (!recorder.signal?.aborted) report(error)
  }
}

async function recordPlan(
  { store, files, signal }: Recorder,
  plan: RecordedPlan,
  entry: number,
  origin: number,
): Promise<void> {
  const nameOf = fileNamer(files)
  const textOf = (version: FileVersion | undefined) =>
    version?.kind === 'file' && isTrackable(version.content) ? version.content : undefined
  const undone = plan.reverts && undoneSteps(store, plan.reverts.ids)
  // A command's entry has no versions to restore origins from. Its lines find theirs again when the file is next traced.
  const history = new History(store)
  const originals = plan.reverts?.ids.flatMap((id) => history.originalsOf(history.get(id)!))
  if (originals?.some((original) => original.observed)) return
  // All old versions are taken before any result is stored, since two files may have swapped names.
  const parents = new Map<string, Version>()
  for (const { from } of plan.changes.files) {
    await yieldIfBusy(signal)
    if (textOf(from)) parents.set(from!.path, observe(store, nameOf(from!.path), from!.content))
  }
  const oldIds = new Map<string, Float64Array>()
  const oldIdAt = (path: string, line: number) => {
    if (!oldIds.has(path) && parents.has(path))
      oldIds.set(path, loadHashes(store, parents.get(path)!).lineIds)
    return oldIds.get(path)?.[line] ?? 0
  }

  for (const change of plan.changes.files) {
    await yieldIfBusy(signal)
    const parent = change.from && parents.get(change.from.path)
    const path = pathOfChange(change)
    // A deleted file gets an empty version, unless another file takes its name.
    const isGone = parent && !change.to && !plan.changes.endingAt(path)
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
      return plan.isFormatting ? 0 : lineIdOf(origin, line)
    }
    await yieldIfBusy(signal)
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
