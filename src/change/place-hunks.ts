/** Finds where the hunks of a change lie after a later change, and applies them there. */
import { isUtf8 } from 'node:buffer'
import { RevisionBuilder, type Revision } from '../text/builder.ts'
import { Content } from '../text/content.ts'
import { differsOnlyInLayout, findReformatted } from '../text/formatting.ts'
import {
  findIntact,
  firstIndex,
  hunksOf,
  positionAfter,
  shift,
  sizeOf,
  widen,
  type Hunk,
  type LineMap,
  type LineRange,
} from '../text/line-map.ts'
import type { FileChanges } from './compose.ts'
import {
  changedHunks,
  changesNesting,
  contentsOf,
  isOnlyFormatted,
  type FileChange,
  type FileVersion,
} from './file-change.ts'

/** One hunk, placed in a file as it is now. */
export interface Replacement {
  readonly file: FileChange
  readonly hunk: Hunk
  readonly path: string
  /** The lines to replace, under each of the later change's two readings. */
  readonly ranges: readonly [LineRange, LineRange]
  /** Whether those lines have been formatted or indented, so that the new ones must follow. */
  readonly isReformatted?: boolean
}

/** `since` is what `later` did to the file. `overlaps` are lines of the file as it is now. */
export function placeHunks(
  file: FileChange,
  since: FileChange,
  later: FileChanges,
): { replacements: Replacement[]; overlaps: LineRange[] } {
  const [base, result] = contentsOf(file)
  const now = since.to!
  if (result.bom !== base.bom || !now.content.sharesUnitsWith(base))
    return { replacements: [], overlaps: [{ from: 0, to: 1 }] }

  const readingOf = (lines: LineMap) => hunksOf(lines, base.lineCount, now.content.lineCount)
  const readings = [readingOf(since.lines), readingOf(since.otherReading ?? since.lines)] as const
  const replacements: Replacement[] = []
  const overlaps: LineRange[] = []
  for (const hunk of changedHunks(file)) {
    if (readings.every((reading) => hasSameHunk(reading, now.content, hunk, result))) continue
    const range = hunk.before
    const place =
      findInPlace(range, now, readings) ??
      findMoved(range, since, later) ??
      findReformattedRange(hunk, since, readings[0])
    if (place) replacements.push({ file, hunk, ...place })
    else
      overlaps.push({
        from: positionAfter(readings[0], Math.max(0, range.from - 1)),
        to: positionAfter(readings[0], range.to) + 1,
      })
  }
  return { replacements, overlaps }
}

/** The hunks that touch `range`. */
function hunksAt(hunks: readonly Hunk[], range: LineRange): Hunk[] {
  const first = firstIndex(hunks.length, (index) => hunks[index]!.before.to >= range.from)
  const end = firstIndex(hunks.length, (index) => hunks[index]!.before.from > range.to)
  return hunks.slice(first, end)
}

/** Whether the later change has made this very hunk already. */
function hasSameHunk(reading: readonly Hunk[], now: Content, hunk: Hunk, result: Content): boolean {
  const same = hunksAt(reading, hunk.before).find(
    ({ before }) => before.from === hunk.before.from && before.to === hunk.before.to,
  )
  return (
    same !== undefined &&
    now.slice(same.after.from, same.after.to).equals(result.slice(hunk.after.from, hunk.after.to))
  )
}

type HunkPlace = Pick<Replacement, 'path' | 'ranges' | 'isReformatted'>

function findInPlace(
  range: LineRange,
  now: FileVersion,
  readings: readonly (readonly Hunk[])[],
): HunkPlace | undefined {
  const starts = readings.map((reading) => locate(range, reading))
  const found = starts
    .filter((start) => typeof start === 'number')
    .map((start) => shift(range, start - range.from))
  if (found.length === 0 || starts.includes('changed')) return undefined
  return { path: now.path, ranges: [found[0]!, found.at(-1)!] }
}

/** Where `range` starts after the `later` hunks, unless they changed its lines or put others between them. */
function locate(range: LineRange, later: readonly Hunk[]): number | 'changed' | 'split' {
  const above =
    later[firstIndex(later.length, (index) => later[index]!.before.to >= range.from) - 1]
  let offset = above ? above.after.to - above.before.to : 0
  let isSplit = false
  for (const { before, after } of hunksAt(later, range)) {
    if (sizeOf(before) > 0 && before.from < range.to && before.to > range.from) return 'changed'
    const isInside = sizeOf(range) === 0 || (before.from > range.from && before.from < range.to)
    if (sizeOf(before) === 0 && isInside) isSplit = true
    else if (before.to === range.from) offset = after.to - before.to
  }
  return isSplit ? 'split' : range.from + offset
}

/** Follows lines that have moved together, in the file or to another. An empty range follows the lines on both sides of it. */
function findMoved(range: LineRange, since: FileChange, later: FileChanges): HunkPlace | undefined {
  const base = since.from!
  const sought = sizeOf(range) === 0 ? widen(range, 1) : range
  if (sought.from < 0) return undefined
  const destinations = later.files.flatMap(({ to, moves = [] }) =>
    moves.filter(({ path }) => path === base.path).map(({ lines }) => ({ to, lines })),
  )
  for (const { to, lines } of [since, ...destinations]) {
    const start = findIntact(lines, sought)
    if (
      start === undefined ||
      !differsOnlyInLayout(base.content, to!.content, {
        before: sought,
        after: shift(sought, start - sought.from),
      })
    )
      continue
    // Another file's encoding is not known here, so it must look like this one's.
    if (
      to !== since.to &&
      (to!.content.bom !== base.content.bom ||
        isUtf8(to!.content.bytes) !== isUtf8(base.content.bytes))
    )
      continue
    const moved = shift(range, start - sought.from)
    return { path: to!.path, ranges: [moved, moved], isReformatted: true }
  }
  return undefined
}

function findReformattedRange(
  { before: range, after: replacement }: Hunk,
  since: FileChange,
  reading: readonly Hunk[],
): HunkPlace | undefined {
  const [base, now] = contentsOf(since)
  const groups = hunksAt(reading, range).flatMap((hunk) => findReformatted(base, now, hunk))
  const edgeAt = (line: number, side: 'from' | 'to') => {
    const group = groups.find(({ before }) => sizeOf(before) > 0 && before[side] === line)
    const inner = side === 'from' ? line : line - 1
    const start = findIntact(since.lines, { from: inner, to: inner + 1 })
    return group?.after[side] ?? (start === undefined ? undefined : start + line - inner)
  }
  const [from, to] = [edgeAt(range.from, 'from'), edgeAt(range.to, 'to')]
  if (from === undefined || to === undefined || from > to || groups.length === 0) return undefined
  const after = { from, to }
  // The same bytes, where the map says that the lines went, were typed again by someone else.
  const isRetyped =
    sizeOf(range) > 0 && base.slice(range.from, range.to).equals(now.slice(from, to))
  if (isRetyped || !isOnlyFormatted(since, { before: range, after })) return undefined
  // Lines that take their place are shifted alike. With none, a new depth beside the line above would be lost.
  const withLineAbove = {
    before: { ...range, from: range.from - 1 },
    after: { from: from - 1, to },
  }
  const hasLineAbove = range.from > 0 && from > 0
  if (sizeOf(replacement) === 0 && hasLineAbove && changesNesting(since, withLineAbove))
    return undefined
  return { path: since.to!.path, ranges: [after, after], isReformatted: true }
}

/** Undefined where the replacements run into each other, or the result depends on the reading. */
export function applyReplacements(
  now: Content,
  replacements: readonly Replacement[],
): Revision | undefined {
  const isUniform = now.onlyEnding !== undefined
  const build = (reading: 0 | 1): Revision | undefined => {
    const builder = new RevisionBuilder(now)
    let next = 0
    let finalNewline = !now.lacksFinalNewline
    for (const { file, hunk, ranges, isReformatted } of replacements.toSorted(
      (left, right) => left.ranges[reading].from - right.ranges[reading].from,
    )) {
      const range = ranges[reading]
      const [base, result] = contentsOf(file)
      const added = isReformatted
        ? reindent(
            result,
            hunk.after,
            indentationAt(base, hunk.before.from),
            indentationAt(now, range.from),
          )
        : { content: result, range: hunk.after }
      if (range.from < next || !added) return undefined
      builder.keep(next, range.from)
      // If someone has converted the endings since, the lines that come back join in.
      const ending = now.endingNear(range.from)
      const isConverted = isUniform && ending !== base.endingNear(hunk.before.from)
      builder.copy(
        added.content,
        added.range.from,
        added.range.to,
        isConverted ? ending : undefined,
      )
      if (range.to === now.lineCount && now.lacksFinalNewline === base.lacksFinalNewline)
        finalNewline = !result.lacksFinalNewline
      next = range.to
    }
    builder.keep(next, now.lineCount)
    return builder.finish(finalNewline)
  }
  const revision = build(0)
  const isClear = replacements.every(({ ranges: [low, high] }) => low.from === high.from)
  return revision && (isClear || build(1)?.content.equals(revision.content)) ? revision : undefined
}

function indentationAt(content: Content, line: number): string {
  const text = content.rawText(line, Math.min(content.lineCount, line + 8))
  return /^[ \t]*(?=\S)/m.exec(text)?.[0] ?? ''
}

/** The lines, shifted as a line with indentation `from` was to `to`. Undefined if one cannot be shifted alike. */
function reindent(
  content: Content,
  range: LineRange,
  from: string,
  to: string,
): { content: Content; range: LineRange } | undefined {
  if (from === to) return { content, range }
  const [old, fresh] = to.startsWith(from) ? ['', to.slice(from.length)] : [from, to]
  const lines = content.rawText(range.from, range.to).split(/(?<=\n)/)
  if (lines.some((line) => line.trim() !== '' && !line.startsWith(old))) return undefined
  const text = lines
    .map((line) => (line.trim() === '' ? line : fresh + line.slice(old.length)))
    .join('')
  const bom = content.bytes.subarray(0, content.bomLength)
  return {
    content: new Content(Buffer.concat([bom, content.rawBytes(text)])),
    range: shift(range, -range.from),
  }
}
