/** Finds the places at which one side of a hunk fits a file, and says how well. */
import type { LineRange } from '../../text/line-map.ts'
import { withoutEnding } from '../model.ts'
import { normalize, type LineIndex } from './line-index.ts'

/** One side of a hunk: the file as the hunk expects to find it, or as it leaves it. Lines have no endings. */
export interface Side {
  /** Context, nearest to the change first. */
  readonly above: readonly string[]
  readonly below: readonly string[]
  /** From the first changed row to the last. Each of these must be found. */
  readonly core: readonly { readonly text: string; readonly isContext: boolean }[]
}

/** A place for a side's core. */
export interface HunkMatch extends LineRange {
  /** Context lines that differ, at both ends together. */
  readonly misses: number
  /** Context lines that match only loosely. */
  readonly loose: number
  /** The lines next to the core both match. */
  readonly adjacentContextMatches: boolean
}

export function sideOf(rows: readonly string[], sign: '-' | '+'): Side {
  const first = rows.findIndex((row) => row[0] !== ' ')
  const end = rows.findLastIndex((row) => row[0] !== ' ') + 1
  const textOf = (row: string) => withoutEnding(row.slice(1))
  return {
    above: rows.slice(0, first).map(textOf).toReversed(),
    below: rows.slice(end).map(textOf),
    core: rows
      .slice(first, end)
      .filter((row) => row[0] === ' ' || row[0] === sign)
      .map((row) => ({ text: textOf(row), isContext: row[0] === ' ' })),
  }
}

export const linesOf = ({ above, core, below }: Side): string[] => [
  ...above.toReversed(),
  ...core.map((line) => line.text),
  ...below,
]

/** Blanks and brackets are everywhere, so they alone prove no place. */
export const hasWordCharacter = (text: string) => /[\w\x80-\xff]/.test(text)

/** Every place that fits, in order. A side without any line has none. */
export function findFits(lineIndex: LineIndex, side: Side, fuzz: number): HunkMatch[] {
  const lead = (text: string, offset: number) => ({ lines: lineIndex.find(text), offset })
  // Any one line of the core leads to every place. Without a core, any one of the nearest context lines may be all that matches.
  const leads = side.core
    .map((line, index) => lead(line.text, -index))
    .toSorted((left, right) => left.lines.length - right.lines.length)
    .slice(0, 1)
  if (leads.length === 0) {
    leads.push(...side.above.slice(0, 2).map((text, index) => lead(text, index + 1)))
    leads.push(...side.below.slice(0, 2).map((text, index) => lead(text, -index)))
  }
  const starts = new Set(leads.flatMap(({ lines, offset }) => lines.map((line) => line + offset)))
  lineIndex.spend(starts.size * 4)
  return [...starts]
    .toSorted((left, right) => left - right)
    .flatMap((from) => fitAt(lineIndex, side, from, fuzz) ?? [])
}

export function fitAt(
  lineIndex: LineIndex,
  side: Side,
  from: number,
  fuzz: number,
): HunkMatch | undefined {
  const to = from + side.core.length
  if (from < 0 || to > lineIndex.lineCount) return undefined
  let loose = 0
  for (const [index, { text, isContext }] of side.core.entries()) {
    lineIndex.spend(1)
    if (lineIndex.line(from + index) === text) continue
    if (!isContext || fuzz === 0 || lineIndex.loose[from + index] !== normalize(text))
      return undefined
    loose++
  }
  const above = compareContext(lineIndex, side.above, from - 1, -1, fuzz)
  const below = above && compareContext(lineIndex, side.below, to, 1, fuzz)
  if (!above || !below) return undefined
  const misses = above.misses + below.misses
  const coreHasWord = side.core.some((line) => hasWordCharacter(line.text))
  if (!coreHasWord && misses > 0 && !above.hasWord && !below.hasWord) return undefined
  // An insertion, or the removal of a blank, has only its neighbours to go by. One may have been reworded, but they must still be neighbours.
  if (!coreHasWord && (above.isSplit || below.isSplit)) return undefined
  const adjacentContextMatches = above.isAdjacent && below.isAdjacent
  return { from, to, misses, loose: loose + above.loose + below.loose, adjacentContextMatches }
}

interface Comparison {
  readonly misses: number
  readonly loose: number
  /** One of the lines that match has a word. */
  readonly hasWord: boolean
  /** The nearest line matches. */
  readonly isAdjacent: boolean
  /** The nearest line does not match, and no line beyond it holds its place. */
  readonly isSplit: boolean
}

/** Walks away from the change. Past the first line that differs, the rest may have shifted, at a miss for each line of the shift. */
function compareContext(
  lineIndex: LineIndex,
  context: readonly string[],
  start: number,
  step: 1 | -1,
  fuzz: number,
): Comparison | undefined {
  const matches = (index: number, shift: number) => {
    lineIndex.spend(1)
    return lineIndex.loose[start + (index + shift) * step] === normalize(context[index]!)
  }
  let near = 0
  let loose = 0
  for (; near < context.length; near++) {
    lineIndex.spend(1)
    if (lineIndex.line(start + near * step) === context[near]) continue
    if (fuzz === 0) return undefined
    if (!matches(near, 0)) break
    loose++
  }
  let best = { misses: context.length - near, far: [] as string[], isInPlace: false }
  for (let shift = -Math.min(fuzz, best.misses); shift <= fuzz && near < context.length; shift++) {
    const far: string[] = []
    let misses = Math.abs(shift)
    const first = near + Math.max(0, -shift)
    for (let index = first; index < context.length && misses <= fuzz; index++) {
      if (matches(index, shift)) far.push(context[index]!)
      else misses++
    }
    if (misses < best.misses || (misses === best.misses && shift === 0 && far.length > 0))
      best = { misses, far, isInPlace: shift === 0 }
  }
  if (best.misses > fuzz) return undefined
  const isAdjacent = near > 0 || context.length === 0
  const hasWord = [...context.slice(0, near), ...best.far].some(hasWordCharacter)
  return {
    misses: best.misses,
    loose,
    hasWord,
    isAdjacent,
    isSplit: !isAdjacent && !best.isInPlace,
  }
}
