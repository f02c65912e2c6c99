/** Shortens long lines of a diff without hiding what changed in them: `…same old same…same old` */
import { diffChars } from 'diff'
import { mergeRanges, sizeOf, widen, type LineRange as Range } from '../../../text/line-map.ts'

export const MAX_LINE_LENGTH = 500
export const MAX_CHANGED_LENGTH = 2000
const CONTEXT_LENGTH = 38
/** Past these, all between the first and the last difference counts as changed. Comparing takes their product in time. */
const MAX_COMPARED_LENGTH = 20_000
const MAX_EDITS = 300

export interface ShortLine {
  readonly text: string
  /** Changed text is left out too. */
  readonly isCut: boolean
}

/** The lines of one hunk. Its long lines are paired in order, and each pair is shown around its differences. */
export function shortenLines(removed: readonly string[], added: readonly string[]): ShortLine[][] {
  const sides = [removed, added]
  const [longRemoved, longAdded] = sides.map((lines) => lines.filter(isLong))
  const differences = longRemoved!
    .slice(0, longAdded!.length)
    .map((line, index) => differingRanges(line, longAdded![index]!))
  return sides.map((lines, side) => {
    let longCount = 0
    return lines.map((text) => {
      if (!isLong(text)) return { text, isCut: false }
      return excerpt(text, differences[longCount++]?.[side] ?? [{ from: 0, to: text.length }])
    })
  })
}

const isLong = (line: string) => line.length > MAX_LINE_LENGTH

/** Each difference has a range on both sides, which may be empty on one. */
function differingRanges(before: string, after: string): Range[][] {
  const shortest = Math.min(before.length, after.length)
  let start = 0
  while (start < shortest && before[start] === after[start]) start++
  let end = 0
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++
  const [old, now] = [before, after].map((line) => line.slice(start, line.length - end))
  const parts =
    Math.max(old!.length, now!.length) <= MAX_COMPARED_LENGTH &&
    diffChars(old!, now!, { maxEditLength: MAX_EDITS })
  if (!parts || old === now)
    return [before, after].map((line) => [{ from: start, to: line.length - end }])

  return (['added', 'removed'] as const).map((otherSide) => {
    let to = start
    return parts.flatMap((part) => {
      const from = to
      if (!part[otherSide]) to += part.value.length
      return part.added || part.removed ? [{ from, to }] : []
    })
  })
}

function excerpt(line: string, changed: readonly Range[]): ShortLine {
  const ranges = mergeRanges(
    changed.map((range) => widen(range, CONTEXT_LENGTH)),
    line.length,
  )
  const pieces = ranges.map(({ from, to }) => (from > 0 ? '…' : '') + slice(line, from, to))
  const text = pieces.join('') + (ranges.at(-1)!.to < line.length ? '…' : '')
  if (ranges.reduce((sum, range) => sum + sizeOf(range), 0) <= MAX_CHANGED_LENGTH)
    return { text, isCut: false }
  const half = MAX_CHANGED_LENGTH / 2
  return { text: `${slice(text, 0, half)}…${slice(text, -half)}`, isCut: true }
}

/** Drops the half of a surrogate pair at either end. */
function slice(text: string, from: number, to?: number): string {
  return text.slice(from, to).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, '')
}
