/**
 * Finds the pairs of lines on which all shortest diffs agree.
 * A diff library returns one shortest diff and hides the rest, and the rest is what says whether a pairing is a guess.
 */
import { firstIndex } from './line-map.ts'

type Pair = (before: number, after: number) => void

/** Caps the search's memory, which grows with the square of the edit distance. */
const MAX_EDITS = 1500
/** Caps its time, with `STEPS_PER_LINE`. What is left over stays unpaired. */
const BASE_STEPS = 8_000_000
const STEPS_PER_LINE = 40

/** Reports the pairs in order. Lines are small integers; `isUnique` says that one occurs once on each side. */
export function findUnambiguousMatches(
  before: Int32Array,
  after: Int32Array,
  isUnique: (line: number) => boolean,
  pair: Pair,
): void {
  const newBudget = () => ({ steps: BASE_STEPS + STEPS_PER_LINE * (before.length + after.length) })
  if (pairAgreed(before, after, newBudget(), pair)) return
  // Too many edits for one search: cut at unique lines and search between them.
  const budget = newBudget()
  let beforeFrom = 0
  let afterFrom = 0
  const pairOffset: Pair = (left, right) => pair(beforeFrom + left, afterFrom + right)
  for (const [beforeTo, afterTo] of [
    ...uniqueLineMatches(before, after, isUnique),
    [before.length, after.length] as const,
  ]) {
    if (beforeTo > beforeFrom && afterTo > afterFrom)
      pairAgreed(
        before.subarray(beforeFrom, beforeTo),
        after.subarray(afterFrom, afterTo),
        budget,
        pairOffset,
      )
    if (beforeTo < before.length) pair(beforeTo, afterTo)
    beforeFrom = beforeTo + 1
    afterFrom = afterTo + 1
  }
}

/** Every shortest path through the edit graph lies between the two outermost ones, so what those two share, all share. */
function pairAgreed(
  before: Int32Array,
  after: Int32Array,
  budget: { steps: number },
  pair: Pair,
): boolean {
  const reach = furthestReach(before, after, budget)
  if (!reach) return false
  const upper = traceBack(before, after, reach, true)
  const lower = traceBack(before, after, reach, false)
  for (let index = 0; index < before.length; index++)
    if (upper[index]! >= 0 && upper[index] === lower[index]) pair(index, upper[index]!)
  return true
}

/** Myers' table: `reach[edits][slot]` is how far into `before` that many edits get on diagonal `2 * slot - edits`. */
function furthestReach(
  before: Int32Array,
  after: Int32Array,
  budget: { steps: number },
): Int32Array[] | undefined {
  const reach: Int32Array[] = []
  for (let edits = 0; edits <= MAX_EDITS && budget.steps > 0; edits++) {
    const previous = reach[edits - 1]
    const row = new Int32Array(edits + 1)
    reach.push(row)
    for (let slot = 0; slot <= edits; slot++) {
      const diagonal = 2 * slot - edits
      const start = previous
        ? Math.max(slot > 0 ? previous[slot - 1]! + 1 : 0, slot < edits ? previous[slot]! : 0)
        : 0
      let index = start
      while (
        index < before.length &&
        index - diagonal < after.length &&
        before[index] === after[index - diagonal]
      )
        index++
      row[slot] = index
      budget.steps -= 1 + index - start
      if (diagonal === before.length - after.length && index >= before.length) return reach
    }
  }
  return undefined
}

/** Walks one outermost shortest path backwards, and gives each old line's partner or -1. */
function traceBack(
  before: Int32Array,
  after: Int32Array,
  reach: readonly Int32Array[],
  prefersDeleting: boolean,
): Int32Array {
  const partners = new Int32Array(before.length).fill(-1)
  let edits = reach.length - 1
  const isOneEditCloser = (left: number, right: number) =>
    Math.abs(left - right) < edits && reach[edits - 1]![(left - right + edits - 1) / 2]! >= left
  for (let left = before.length, right = after.length; left > 0 && right > 0;) {
    const preferredFits = prefersDeleting
      ? isOneEditCloser(left - 1, right)
      : isOneEditCloser(left, right - 1)
    if (!preferredFits && before[left - 1] === after[right - 1]) {
      partners[--left] = --right
      continue
    }
    if (preferredFits === prefersDeleting) left--
    else right--
    edits--
  }
  return partners
}

/** The unique lines that are in every longest chain of unique lines in the same order on both sides. */
function uniqueLineMatches(
  before: Int32Array,
  after: Int32Array,
  isUnique: (line: number) => boolean,
): (readonly [number, number])[] {
  const afterIndexes = new Map<number, number>()
  after.forEach((line, index) => isUnique(line) && afterIndexes.set(line, index))
  const pairs: (readonly [number, number])[] = []
  before.forEach((line, index) => isUnique(line) && pairs.push([index, afterIndexes.get(line)!]))
  const ending = chainLengths(pairs.map(([, index]) => index))
  const starting = chainLengths(pairs.map(([, index]) => -index).toReversed()).toReversed()
  const longest = ending.reduce((most, length) => Math.max(most, length), 0)
  const isOnLongest = (index: number) => ending[index]! + starting[index]! - 1 === longest
  const rivals = new Int32Array(longest + 1)
  for (let index = 0; index < pairs.length; index++)
    if (isOnLongest(index)) rivals[ending[index]!]!++
  return pairs.filter((_, index) => isOnLongest(index) && rivals[ending[index]!] === 1)
}

/** The length of the longest rising chain that ends at each value. */
function chainLengths(values: readonly number[]): number[] {
  const tails: number[] = []
  return values.map((value) => {
    const length = firstIndex(tails.length, (index) => tails[index]! > value)
    tails[length] = value
    return length + 1
  })
}
