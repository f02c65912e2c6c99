/** Infers the line mapping between two versions when nobody recorded it. Lines are given as fingerprints. */
import { addRun, hunksOf, type MatchedRun } from './line-map.ts'
import { findUnambiguousMatches } from './unambiguous-matches.ts'

const FIRST_MARGIN = 64
const MAX_PLAIN_LINES = 64
/** Between two changes, a shorter run of common lines (`}`, blanks) may well be a fresh copy. */
const CONVINCING_RUN = 8

export interface Alignment {
  /** Pairs that can be acted on: all shortest diffs agree on them, and they are no chance match inside a rewrite. */
  readonly certain: MatchedRun[]
  /** One tidy diff: the certain pairs, and the other equal lines that adjoin agreed ones, marked `retyped`. */
  readonly likely: MatchedRun[]
}

export function align(before: Float64Array, after: Float64Array): Alignment {
  const agreed = findAgreed(before, after)
  return {
    certain: agreed.filter((run) => !run.retyped),
    likely: extendRuns(agreed, before, after, 'down'),
  }
}

/** The lines that both begin and end with: the cheapest mapping there is, and no evidence of which line is which. */
export function sharedEnds(before: Float64Array, after: Float64Array): MatchedRun[] {
  return extendRuns([], before, after, 'down')
}

/** Grows runs over the equal lines that adjoin them. Where a change could slide, it slides in the given direction. */
export function extendRuns(
  runs: readonly MatchedRun[],
  before: Float64Array,
  after: Float64Array,
  slide: 'up' | 'down',
): MatchedRun[] {
  const extended = [...runs]
  for (const hunk of hunksOf(runs, before.length, after.length)) {
    const oldLines = before.subarray(hunk.before.from, hunk.before.to)
    const newLines = after.subarray(hunk.after.from, hunk.after.to)
    const room = Math.min(oldLines.length, newLines.length)
    let head = commonHead(oldLines, newLines)
    let tail = commonTail(oldLines, newLines)
    if (slide === 'down') tail = Math.min(tail, room - head)
    else head = Math.min(head, room - tail)
    if (head > 0)
      extended.push({
        before: hunk.before.from,
        after: hunk.after.from,
        count: head,
        retyped: true,
      })
    if (tail > 0)
      extended.push({
        before: hunk.before.to - tail,
        after: hunk.after.to - tail,
        count: tail,
        retyped: true,
      })
  }
  return extended.toSorted((left, right) => left.after - right.after)
}

/** Searches only around what differs. Once the window's outer lines are agreed, no line beyond them can be in doubt. */
function findAgreed(before: Float64Array, after: Float64Array): MatchedRun[] {
  const shorter = Math.min(before.length, after.length)
  const head = commonHead(before, after)
  if (head === before.length && head === after.length)
    return head > 0 ? [{ before: 0, after: 0, count: head }] : []
  const tail = Math.min(commonTail(before, after), shorter - head)
  if (isPlainChange(before, after, head, tail)) {
    const ends = [
      { before: 0, after: 0, count: head },
      { before: before.length - tail, after: after.length - tail, count: tail },
    ]
    return ends.filter((run) => run.count > 0)
  }
  for (let margin = FIRST_MARGIN; ; margin *= 16) {
    const start = Math.max(0, head - margin)
    const skipped = Math.max(0, tail - margin)
    const beforeEnd = before.length - skipped
    const afterEnd = after.length - skipped
    const runs: MatchedRun[] = []
    addRun(runs, { before: 0, after: 0, count: start })
    const unique = pairWindow(
      before.subarray(start, beforeEnd),
      after.subarray(start, afterEnd),
      start,
      runs,
    )
    addRun(runs, { before: beforeEnd, after: afterEnd, count: skipped })
    if ((start > 0 && runs[0]!.count === start) || (skipped > 0 && runs.at(-1)!.count === skipped))
      continue
    return runs.map((run) => {
      const atTop = run.before === 0 && run.after === 0
      const atBottom =
        run.before + run.count === before.length && run.after + run.count === after.length
      const convincing =
        atTop ||
        atBottom ||
        run.count >= CONVINCING_RUN ||
        before.subarray(run.before, run.before + run.count).some(unique)
      return convincing ? run : { ...run, retyped: true }
    })
  }
}

/** Whether a few lines gave way to others, and the other side has none of them nearby. No search could then pair them. */
function isPlainChange(
  before: Float64Array,
  after: Float64Array,
  head: number,
  tail: number,
): boolean {
  const isNew = (lines: Float64Array, other: Float64Array) => {
    const end = other.length - tail + FIRST_MARGIN
    for (let line = head; line < lines.length - tail; line++)
      for (let at = Math.max(0, head - FIRST_MARGIN); at < end && at < other.length; at++)
        if (other[at] === lines[line]) return false
    return true
  }
  const changed = before.length + after.length - 2 * (head + tail)
  return changed <= MAX_PLAIN_LINES && isNew(before, after) && isNew(after, before)
}

/** Adds the window's agreed pairs to `runs`, and returns a test for lines that occur once on each side of it. */
function pairWindow(
  before: Float64Array,
  after: Float64Array,
  start: number,
  runs: MatchedRun[],
): (fingerprint: number) => boolean {
  const numbers = new Map<number, number>()
  const beforeCounts = new Int32Array(before.length + 1)
  const afterCounts = new Int32Array(before.length + 1)
  const oldLines = new Int32Array(before.length)
  const newLines = new Int32Array(after.length)
  for (let index = 0; index < before.length; index++) {
    let number = numbers.get(before[index]!)
    if (number === undefined) numbers.set(before[index]!, (number = numbers.size + 1))
    beforeCounts[(oldLines[index] = number)]!++
  }
  for (let index = 0; index < after.length; index++)
    afterCounts[(newLines[index] = numbers.get(after[index]!) ?? 0)]!++
  const isUnique = (line: number) => beforeCounts[line] === 1 && afterCounts[line] === 1

  // A line that the other side lacks is in no pair, and leaving it out makes a rewrite cheap.
  const oldShared = indexesWhere(oldLines, afterCounts)
  const newShared = indexesWhere(newLines, beforeCounts)
  // One object for each run, since one for each line would cost more than the search.
  let run = { before: start, after: start, count: 0 }
  findUnambiguousMatches(
    oldShared.map((index) => oldLines[index]!),
    newShared.map((index) => newLines[index]!),
    isUnique,
    (left, right) => {
      const oldLine = start + oldShared[left]!
      const newLine = start + newShared[right]!
      if (oldLine !== run.before + run.count || newLine !== run.after + run.count) {
        addRun(runs, run)
        run = { before: oldLine, after: newLine, count: 0 }
      }
      run.count++
    },
  )
  addRun(runs, run)
  return (fingerprint) => isUnique(numbers.get(fingerprint) ?? 0)
}

function indexesWhere(lines: Int32Array, otherCounts: Int32Array): Int32Array {
  const indexes = new Int32Array(lines.length)
  let found = 0
  for (let index = 0; index < lines.length; index++)
    if (otherCounts[lines[index]!]! > 0) indexes[found++] = index
  return indexes.subarray(0, found)
}

/** How many leading items are equal. */
export function commonHead<Item>(left: ArrayLike<Item>, right: ArrayLike<Item>): number {
  const most = Math.min(left.length, right.length)
  let length = 0
  while (length < most && left[length] === right[length]) length++
  return length
}

/** How many trailing items are equal. */
export function commonTail<Item>(left: ArrayLike<Item>, right: ArrayLike<Item>): number {
  const most = Math.min(left.length, right.length)
  let length = 0
  while (length < most && left[left.length - 1 - length] === right[right.length - 1 - length])
    length++
  return length
}
