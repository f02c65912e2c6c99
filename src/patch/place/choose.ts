/** Decides, among the places that fit a hunk, whether it is to be applied, is already there, or is in doubt. */
import { sizeOf, type LineRange } from '../../text/line-map.ts'
import type { PatchHunk } from '../model.ts'
import { normalize, type LineIndex } from './line-index.ts'
import {
  findFits,
  fitAt,
  hasWordCharacter,
  linesOf,
  sideOf,
  type HunkMatch,
  type Side,
} from './locate.ts'

/** Line numbers tell two places apart only if one is several times farther from where the hunk should be: more so, the farther both are. */
const CLEARLY_FARTHER = { least: 3, most: 10 }
/** In lines of context that differ. Only whole ones count against the fuzz. */
const COST = { loose: 0.001, awayFromEdge: 0.5, otherFunction: 1.25 }

export type PlacementResult =
  | { readonly kind: 'apply' | 'already'; readonly fit: HunkMatch }
  | { readonly kind: 'ambiguous'; readonly places: readonly LineRange[] }
  | { readonly kind: 'missing'; readonly hint?: string }
  | { readonly kind: 'outside'; readonly places: readonly LineRange[] }

export interface Search {
  readonly lineIndex: LineIndex
  readonly fuzz: number
  /** The lines between the hunks before and after this one. A place outside counts only if it fits better than any inside. */
  readonly window: LineRange
  /** How far the neighbouring hunks lie from their line numbers. */
  readonly shifts: readonly number[]
}

type Sides = Readonly<Record<'old' | 'new', Side>>

interface Candidate extends HunkMatch {
  readonly cost: number
  /** Lines from where it should be; 0 for a hunk with no numbers. */
  readonly distance: number
}

export function choosePlace(hunk: PatchHunk, search: Search): PlacementResult {
  const { lineIndex } = search
  const sides = { old: sideOf(hunk.rows, '-'), new: sideOf(hunk.rows, '+') }
  const hintLines = hunk.hint === undefined ? undefined : findHint(search, hunk.hint)
  if (hintLines?.length === 0) return { kind: 'missing', hint: hunk.hint! }
  const isNumbered = hunk.oldStart !== undefined
  const expected = isNumbered
    ? search.shifts.map((shift) => hunk.oldStart! + sides.old.above.length + shift)
    : undefined
  const plain = expected?.length === 1 ? plainVerdict(lineIndex, sides, expected[0]!) : undefined
  if (plain) return plain
  // With no context, only the header can say where a hunk belongs.
  const hasContext = sides.old.above.length + sides.old.below.length > 0
  const stated = hasContext
    ? undefined
    : (expected ?? (sides.old.core.length > 0 ? undefined : hintLines?.map((line) => line + 1)))

  const candidatesFor = (side: Side, isResult: boolean): Candidate[] => {
    const starts = hunk.atEnd
      ? [lineIndex.lineCount - side.below.length - side.core.length]
      : isResult || side.core.length === 0
        ? stated
        : undefined
    const fuzz = isResult && !isNumbered ? Math.min(1, search.fuzz) : search.fuzz
    const fits = starts
      ? [...new Set(starts)].flatMap((from) => fitAt(lineIndex, side, from, fuzz) ?? [])
      : findFits(lineIndex, side, fuzz)
    // A removed line that reads otherwise now must not pass for one that is gone.
    const proven = isResult
      ? fits.filter((fit) => fit.adjacentContextMatches && linesOf(side).length > 0)
      : fits
    const rated = proven.map((fit) => ({
      ...fit,
      cost: costOf(hunk, side, fit, lineIndex),
      distance: expected ? Math.min(...expected.map((line) => Math.abs(line - fit.from))) : 0,
    }))
    return hintLines ? firstUnder(hintLines, rated) : rated
  }
  const isInWindow = (fit: HunkMatch) =>
    fit.from >= search.window.from && fit.to <= search.window.to
  const sameLines =
    linesOf(sides.old).join('\n') === linesOf(sides.new).join('\n') &&
    sides.old.core.length === sides.new.core.length
  let old = candidatesFor(sides.old, false)
  let result = sameLines ? [] : candidatesFor(sides.new, true)
  if (lineIndex.lineCount === 0 && linesOf(sides.old).length === 0)
    return { kind: 'apply', fit: fitAt(lineIndex, sides.old, 0, 0)! }
  const inside = bestOf([...old, ...result].filter(isInWindow))[0]
  const counts = (fit: Candidate) =>
    !inside || isInWindow(fit) || (fit.misses < inside.misses && fit.distance <= inside.distance)
  ;[old, result] = [old.filter(counts), result.filter(counts)]
  if (hunk.heading && old.length + result.length > 1)
    [old, result] = [
      old.map(byHeading(hunk, sides.old, lineIndex)),
      result.map(byHeading(hunk, sides.new, lineIndex)),
    ]
  const verdict = weigh(bestOf(old), bestOf(result), sides, hunk)
  if (
    verdict.kind !== 'apply' ||
    !hintLines ||
    hunk.atEnd ||
    [...sides.old.above, ...sides.old.below].some(hasWordCharacter)
  )
    return verdict
  // With only the hint to go by, a twin in the next class or function must not stand in for a line that is gone.
  const opener = hintLines.findLast((line) => line < verdict.fit.to)!
  return leavesBlock(lineIndex, opener, verdict.fit.from)
    ? { kind: 'outside', places: [verdict.fit] }
    : verdict
}

/** Spares the search where one side is exactly where it should be, with context at both ends, and the other is not there too. */
function plainVerdict(
  lineIndex: LineIndex,
  sides: Sides,
  from: number,
): PlacementResult | undefined {
  if (sides.old.above.length === 0 || sides.old.above.length !== sides.old.below.length)
    return undefined
  for (const [kind, side, other] of [
    ['apply', sides.old, sides.new],
    ['already', sides.new, sides.old],
  ] as const) {
    const fit = fitAt(lineIndex, side, from, 0)
    if (fit)
      return fitAt(lineIndex, other, from, 0) ||
        fitAt(lineIndex, other, fit.to - other.core.length, 0)
        ? undefined
        : { kind, fit }
  }
  return undefined
}

/** Of the best places for each side. */
function weigh(
  old: readonly Candidate[],
  result: readonly Candidate[],
  sides: Sides,
  hunk: PatchHunk,
): PlacementResult {
  const [toApply, done] = [old[0], result[0]]
  const apply: PlacementResult = !toApply
    ? { kind: 'missing' }
    : old.length > 1
      ? { kind: 'ambiguous', places: old }
      : { kind: 'apply', fit: toApply }
  if (!done) return apply
  const already: PlacementResult = { kind: 'already', fit: done }
  if (!toApply) return already
  const reach = Math.max(sides.old.above.length, sides.old.below.length)
  const areSameLines =
    toApply.from <= done.to + reach && done.from <= toApply.to + reach && old.length === 1
  const winner = (areSameLines ? chooseReading : chooseBetweenPlaces)(toApply, done, hunk, sides)
  return winner === toApply
    ? apply
    : winner === done
      ? already
      : { kind: 'ambiguous', places: [toApply, done] }
}

/** The same lines can be read as before the hunk or as after it. The reading that accounts for more of them is the likelier. */
function chooseReading(
  toApply: Candidate,
  done: Candidate,
  hunk: PatchHunk,
  sides: Sides,
): Candidate | undefined {
  if (toApply.misses > 0 && done.misses > 0) return undefined
  const advantage = done.cost - toApply.cost
  const lead = sizeOf(toApply) - sizeOf(done) + advantage
  const likelier = lead > 0 ? toApply : lead < 0 ? done : undefined
  if (Math.abs(advantage) >= COST.awayFromEdge) {
    const leavesRemovedLines =
      likelier === done &&
      sizeOf(toApply) > 0 &&
      sizeOf(done) > 0 &&
      (toApply.to <= done.from || done.to <= toApply.from)
    return advantage * lead > 0 && !leavesRemovedLines ? likelier : undefined
  }
  // One more blank or bracket is no evidence that a hunk is there.
  const changed = new Set(
    (likelier === toApply ? sides.old : sides.new).core
      .map((line) => line.text)
      .filter(hasWordCharacter),
  )
  const numbersHelp =
    hunk.oldStart !== undefined &&
    sides.old.above.length > 0 &&
    sides.old.below.length > 0 &&
    toApply.distance !== done.distance
  if (!numbersHelp) return likelier === done && changed.size === 0 ? undefined : likelier
  const inPlace = [toApply, done].find((candidate) => candidate.distance === 0)
  if (changed.size > 1) return likelier === toApply && inPlace === done ? undefined : likelier
  return inPlace
}

/** One place looks as before the hunk, and another as after it. The context and the line numbers must not disagree about them. */
function chooseBetweenPlaces(
  toApply: Candidate,
  done: Candidate,
  hunk: PatchHunk,
): Candidate | undefined {
  const advantage = done.cost - toApply.cost
  if (hunk.oldStart === undefined)
    return advantage > 0 ||
      (advantage === 0 && (hunk.hint === undefined || toApply.from < done.from))
      ? toApply
      : undefined
  if (isClearlyNearer(toApply, done)) return advantage >= 0 ? toApply : undefined
  if (isClearlyNearer(done, toApply)) return advantage <= 0 ? done : undefined
  return advantage > 0 ? toApply : advantage < 0 ? done : undefined
}

const isClearlyNearer = (near: Candidate, far: Candidate) =>
  near.distance *
    Math.min(CLEARLY_FARTHER.most, Math.max(CLEARLY_FARTHER.least, near.distance / 2)) <
  far.distance

/** The best place, and any that neither context nor line numbers tell from it. */
function bestOf(candidates: readonly Candidate[]): Candidate[] {
  const sorted = candidates.toSorted(
    (left, right) => left.cost - right.cost || left.distance - right.distance,
  )
  const best = sorted[0]!
  // One more line of context is too little to outweigh the line numbers, where no place is exact.
  return sorted.filter((candidate) =>
    candidate.cost === best.cost
      ? !isClearlyNearer(best, candidate)
      : best.misses > 0 && candidate.distance < best.distance,
  )
}

/** A diff program gives less context at one end only where the file ends. */
function costOf(
  { oldStart, isPart }: PatchHunk,
  { above, below }: Side,
  fit: HunkMatch,
  lineIndex: LineIndex,
): number {
  const missesTop = oldStart === 0 && above.length < below.length && fit.from > above.length
  const missesBottom =
    oldStart !== undefined &&
    below.length < above.length &&
    fit.to + below.length < lineIndex.lineCount
  return (
    fit.misses +
    fit.loose * COST.loose +
    (!isPart && (missesTop || missesBottom) ? COST.awayFromEdge : 0)
  )
}

/** Git's default rule: the heading is the start of the nearest line above the hunk that begins with a letter, `_` or `$`. */
function byHeading(
  { heading }: PatchHunk,
  side: Side,
  lineIndex: LineIndex,
): (candidate: Candidate) => Candidate {
  return (candidate) => {
    for (let line = candidate.from - side.above.length - 1; line >= 0; line--) {
      if (lineIndex.loose[line]!.startsWith(heading!.trimEnd())) return candidate
      if (/^[A-Za-z_$]/.test(lineIndex.line(line)!)) break
    }
    return { ...candidate, cost: candidate.cost + COST.otherFunction }
  }
}

/** The lines that read as the hint does or, failing that, hold it. Of stacked hints, each is the first one under the one before. */
function findHint({ lineIndex, window }: Search, hint: string): readonly number[] {
  const levels = hint
    .split('\n')
    .map(normalize)
    .map((loose) => {
      const equal = lineIndex.find(loose)
      lineIndex.spend(equal.length || lineIndex.lineCount)
      return equal.length > 0
        ? equal
        : lineIndex.loose.flatMap((text, line) => (text.includes(loose) ? [line] : []))
    })
  const lines = levels.reduce((outer, inner) => {
    let next = 0
    return inner.filter((line, index) => {
      while (next < outer.length && outer[next]! < line) next++
      return (
        next > 0 &&
        outer[next - 1]! >= (inner[index - 1] ?? 0) &&
        !leavesBlock(lineIndex, outer[next - 1]!, line)
      )
    })
  })
  const ahead = lines.filter((line) => line >= window.from)
  return ahead.length > 0 ? ahead : lines
}

/** Whether `opener` starts an indented block, and a word that is not indented under it comes before the line `end`. */
function leavesBlock(lineIndex: LineIndex, opener: number, end: number): boolean {
  const depthOf = (line: number) => lineIndex.line(line)!.search(/[^ \t]/)
  let isOpen = false
  for (let line = opener + 1; line < end; line++) {
    lineIndex.spend(1)
    if (depthOf(line) > depthOf(opener)) isOpen = true
    else if (/^[ \t]*\w/.test(lineIndex.line(line)!)) return isOpen
  }
  return false
}

/** For each line of the hint, the first of the best places that follow it. */
function firstUnder(hintLines: readonly number[], candidates: readonly Candidate[]): Candidate[] {
  const chosen: Candidate[] = []
  let next = candidates.length - 1
  let best: Candidate | undefined
  for (const line of hintLines.toReversed()) {
    for (; next >= 0 && candidates[next]!.to > line; next--)
      if (!best || candidates[next]!.cost <= best.cost) best = candidates[next]
    if (best && best !== chosen.at(-1)) chosen.push(best)
  }
  return chosen.toReversed()
}
