/** New text is written as given. These point out what looks like a mistake in it. */
import type { Document } from '../text/document.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { clip, count, lineLabel, truncateList } from '../text/words.ts'

const COMMENT_START = /^\s*(?:\/\/|#|\/\*|\{\/\*|<!--|--|;|\.\.\.|\u2026)/
const STANDS_FOR_CODE =
  /\b(?:rest|remainder|remaining|existing|unchanged|omitted|as before|as above|same as|previous)\b|(?:\.\.\.|\u2026)\W*$/i
const CONFLICT_MARKER = /^(?:={7}$|(?:<{7}|>{7}|\|{7})(?: |$))/
const MIN_ELIDED_LINES = 5
const MAX_REPEATED_LINES = 40

/** `range` is what `lines` replaced in `document`, and `placed` where they stand in `revised`. */
export function findWarnings(
  document: Document,
  range: LineRange,
  lines: readonly string[],
  revised: Document,
  placed: LineRange,
): string[] {
  const warnings: string[] = []
  const old = document.lines(range.from, range.to)
  const most = Math.min(lines.length, MAX_REPEATED_LINES)
  const above = revised.lines(Math.max(0, placed.from - most), placed.from)
  const below = revised.lines(placed.to, Math.min(revised.lineCount, placed.to + most))
  /** `was` are the old lines at that end: what was doubled before is no mistake. */
  const isRetyped = (typed: readonly string[], neighbours: string[], was: string[]) =>
    sameLines(typed, neighbours) &&
    !sameLines(typed, was) &&
    typed.some((line) => line.trim()) &&
    // A second `}` is honest when the new text opens a block for it.
    (typed.some((line) => /\w/.test(line)) || bracketBalance(lines) !== bracketBalance(old))
  const sizes = Array.from({ length: most }, (_, index) => most - index)
  const atTop = sizes.find((size) =>
    isRetyped(lines.slice(0, size), above.slice(-size), old.slice(0, size)),
  )
  const atEnd = sizes.find((size) =>
    isRetyped(lines.slice(-size), below.slice(0, size), old.slice(-size)),
  )
  const report = (middle: number, size: number) => {
    const both = `Lines ${lineLabel(middle - size, middle)} and ${lineLabel(middle, middle + size)} of ${document.name} now both read`
    const quote = JSON.stringify(clip(revised.lines(middle, middle + size).join('\n'), 60))
    warnings.push(
      `${both} ${quote}. Did you retype ${size === 1 ? 'a neighbouring line' : 'neighbouring lines'}?`,
    )
  }
  if (atTop) report(placed.from, atTop)
  if (atEnd) report(placed.to, atEnd)

  const lost = sizeOf(range) - lines.length
  const placeholder =
    lost >= MIN_ELIDED_LINES
      ? lines.find((line) => COMMENT_START.test(line) && STANDS_FOR_CODE.test(clip(line, 200)))
      : undefined
  if (placeholder !== undefined && !old.includes(placeholder)) {
    warnings.push(
      `${JSON.stringify(clip(placeholder.trim(), 60))} was written as is, in place of ${count(sizeOf(range), 'line')}. If it stood for them, undo.`,
    )
  }
  return warnings
}

/** A change that takes out some of a merge conflict's markers, and leaves others. */
export function findLeftMarkers(before: Document, after: Document): string | undefined {
  if (before.narrow({ from: 0, to: before.lineCount }, '<<<<<<<').to === 0) return undefined
  const [was, left] = [strayMarkers(before), strayMarkers(after)]
  if (left.length <= was.length) return undefined
  const numbers = left.map((line) => String(line + 1))
  return `${after.name} still has part of a merge conflict's markers, at line ${truncateList(numbers, 5)}.`
}

/** The marker lines that are not part of a whole conflict. */
function strayMarkers(document: Document): number[] {
  const markers = document
    .lines()
    .flatMap((text, line) => (CONFLICT_MARKER.test(text) ? [{ line, kind: text[0]! }] : []))
  const kinds = markers
    .map(({ kind }) => kind)
    .join('')
    .replace(/<\|?=>/g, (whole) => ' '.repeat(whole.length))
  return markers.filter((_, index) => kinds[index] !== ' ').map(({ line }) => line)
}

function sameLines(left: readonly string[], right: readonly string[]): boolean {
  return left.length === right.length && left.every((line, index) => line === right[index])
}

export function bracketBalance(lines: readonly string[]): number {
  const text = lines.join('')
  return (text.match(/[([{]/g)?.length ?? 0) - (text.match(/[)\]}]/g)?.length ?? 0)
}
