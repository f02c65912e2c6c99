/** Decides, among the places that fit a hunk, whether it is to be applied, is already there, or is in doubt. */
import { sizeOf, type LineRange } from '../../text/line-map.ts'
import type { PatchHunk } from '../model.ts'
import { normalize, type LineIndex } from './line-index.ts'
import { findFits, fitAt, hasWordCharacter, linesOf, sideOf } from './locate.ts'
import type { HunkMatch, Side } from './locate.ts'

/** Line numbers tell two places apart only if one is several times farther from where the hunk should be: more so, the farther both are. */
const CLEARLY_FARTHER = { min: 3, max: 10 }
/** In lines of context that differ. Only whole ones count against the fuzz. */
const COST = { loose: 0.001, awayFromEdge: 0.5, otherFunction: 1.25 }

export type PlacementResult =
  | { readonly kind: 'apply' | 'already'; readonly fit: HunkMatch }
  | { readonly kind: 'missing' | 'no-hint' }
  | {
      readonly kind: 'ambiguous' | 'outside' | 'overlap' | 'indented'
      readonly places: readonly LineRange[]
    }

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
  if (hintLines?.length === 0) return { kind: 'no-hint' }
  const result = chooseBySides(hunk, sides, search, hintLines)
  if (!('fit' in result)) return result
  const { fit } = result
  if (result.kind === 'already')
    return provesRemoval(hunk.rows, fit, lineIndex) ? result : { kind: 'missing' }
  if (addsAtWrongDepth(hunk.rows, fit, lineIndex)) return { kind: 'indented', places: [fit] }
  if (!hintLines || hunk.atEnd || [...sides.old.above, ...sides.old.below].some(hasWordCharacter))
    return result
  // With only the hint to go by, a twin in the next class or function must not stand in for a line that is gone.
  const opener = hintLines.findLast((line) => line < fit.to)!
  return leavesBlock(lineIndex, opener, fit.from) ? { kind: 'outside', places: [fit] } : result
}

/** Lines that a hunk removes at its very end are shown to be gone only if the file ends there. Else they may just read otherwise. */
function provesRemoval(rows: readonly string[], fit: HunkMatch, lineIndex: LineIndex): boolean {
  const signs = rows.map((row) => row[0]).join('')
  const shrinks = (block: string) => block.replaceAll('+', '').length * 2 > block.length
  const blocks = signs.split(' ')
  if (shrinks(blocks[0]!) && fit.from > 0) return false
  return !shrinks(blocks.at(-1)!) || fit.to === lineIndex.lineCount
}

/** Added lines take their depth from the lines beside them. A removed line matches exactly, but context may be indented otherwise. */
function addsAtWrongDepth(rows: readonly string[], fit: HunkMatch, lineIndex: LineIndex): boolean {
  const indentOf = (text: string) => /^[ \t]*/.exec(text)![0]
  let line = fit.from - rows.findIndex((row) => row[0] !== ' ')
  // The rows' signs, without blank rows. Context is `!` if the file indents it otherwise, and `=` if it proves the depth.
  const signs = rows.map((row) => {
    const text = row.slice(1)
    const at = line
    if (row[0] !== '+') line++
    if (normalize(text) === '') return ''
    if (row[0] !== ' ' || lineIndex.loose[at] !== normalize(text)) return row[0]
    if (indentOf(text) !== indentOf(lineIndex.line(at)!)) return '!'
    return indentOf(text) === '' ? ' ' : '='
  })
  return /!\++(?![-+=])|(?<![-+=])\++!/.test(signs.join(''))
}

/** Looks for the file as it is before the hunk, and as it is after. */
function chooseBySides(
  hunk: PatchHunk,
  sides: Sides,
  search: Search,
  hintLines: readonly number[] | undefined,
): PlacementResult {
  const { lineIndex, window } = search
  const { above, below, core } = sides.old
  const isNumbered = hunk.oldStart !== undefined
  const expected = isNumbered ? search.shifts.map((by) => hunk.oldStart! + above.length + by) : []
  const plain = expected.length === 1 ? plainResult(lineIndex, sides, expected[0]!) : undefined
  if (plain) return plain
  if (lineIndex.lineCount === 0 && linesOf(sides.old).length === 0)
    return { kind: 'apply', fit: fitAt(lineIndex, sides.old, 0, 0)! }

  /** The only lines at which a side may start. With no context, only the header can say where a hunk belongs. */
  const startsOf = (side: Side) => {
    if (hunk.atEnd) return [lineIndex.lineCount - side.below.length - side.core.length]
    if (above.length + below.length > 0 || (side === sides.old && core.length > 0)) return undefined
    if (isNumbered) return [...new Set(expected)]
    return core.length > 0 ? undefined : hintLines?.map((line) => line + 1)
  }
  const candidatesFor = (side: Side): Candidate[] => {
    const fuzz = side === sides.new && !isNumbered ? Math.min(1, search.fuzz) : search.fuzz
    const fits =
      startsOf(side)?.flatMap((from) => fitAt(lineIndex, side, from, fuzz) ?? []) ??
      findFits(lineIndex, side, fuzz)
    // A removed line that reads otherwise now must not pass for one that is gone.
    const isProven = (fit: HunkMatch) =>
      side === sides.old || (fit.adjacentContextMatches && linesOf(side).length > 0)
    const rated = fits.filter(isProven).map((fit) => ({
      ...fit,
      cost: costOf(hunk, side, fit, lineIndex),
      distance: isNumbered ? Math.min(...expected.map((line) => Math.abs(line - fit.from))) : 0,
    }))
    return hintLines ? firstUnder(hintLines, rated) : rated
  }
  const hasSameLines =
    core.length === sides.new.core.length &&
    core.every((line, index) => line.text === sides.new.core[index]!.text)
  const all = { old: candidatesFor(sides.old), new: hasSameLines ? [] : candidatesFor(sides.new) }

  const isInWindow = (fit: HunkMatch) => fit.from >= window.from && fit.to <= window.to
  const [inside] = bestOf([...all.old, ...all.new].filter(isInWindow))
  const counts = (fit: Candidate) =>
    !inside || isInWindow(fit) || (fit.misses < inside.misses && fit.distance <= inside.distance)
  const [old, done] = [all.old.filter(counts), all.new.filter(counts)]
  const usesHeading = hunk.heading !== undefined && old.length + done.length > 1
  const best = (candidates: Candidate[], side: Side) =>
    bestOf(usesHeading ? candidates.map(byHeading(hunk.heading, side, lineIndex)) : candidates)
  return weigh(best(old, sides.old), best(done, sides.new)[0], sides, hunk)
}

/** Spares the search where one side is exactly where it should be, with context at both ends, and the other is not there too. */
function plainResult(
  lineIndex: LineIndex,
  sides: Sides,
  from: number,
): PlacementResult | undefined {
  const { above, below } = sides.old
  if (above.length === 0 || above.length !== below.length) return undefined
  const old = fitAt(lineIndex, sides.old, from, 0)
  const fit = old ?? fitAt(lineIndex, sides.new, from, 0)
  const other = old ? sides.new : sides.old
  const otherFitsAt = (start: number) => fitAt(lineIndex, other, start, 0)
  if (!fit || otherFitsAt(from) || otherFitsAt(fit.to - other.core.length)) return undefined
  return { kind: old ? 'apply' : 'already', fit }
}

/** Chooses between the best places to apply a hunk, and the best place where it seems to be done. */
function weigh(
  old: readonly Candidate[],
  done: Candidate | undefined,
  sides: Sides,
  hunk: PatchHunk,
): PlacementResult {
  const [toApply] = old
  if (!toApply) return done ? { kind: 'already', fit: done } : { kind: 'missing' }
  if (done) {
    const reach = Math.max(sides.old.above.length, sides.old.below.length)
    const areSameLines =
      toApply.from <= done.to + reach && done.from <= toApply.to + reach && old.length === 1
    const winner = areSameLines
      ? chooseReading(toApply, done, sides)
      : chooseBetweenPlaces(toApply, done, hunk)
    if (!winner) return { kind: 'ambiguous', places: [toApply, done] }
    if (winner === done) return { kind: 'already', fit: done }
  }
  return old.length > 1 ? { kind: 'ambiguous', places: old } : { kind: 'apply', fit: toApply }
}

/** The first candidate if `lead` is positive, the second if it is negative. */
function leader(lead: number, first: Candidate, second: Candidate): Candidate | undefined {
  if (lead === 0) return undefined
  return lead > 0 ? first : second
}

/** The same lines can be read as before the hunk or as after it. The reading that accounts for more of them is the likelier. */
function chooseReading(toApply: Candidate, done: Candidate, sides: Sides): Candidate | undefined {
  if (toApply.misses > 0 && done.misses > 0) return undefined
  const advantage = done.cost - toApply.cost
  const lead = sizeOf(toApply) - sizeOf(done) + advantage
  const likelier = leader(lead, toApply, done)
  if (Math.abs(advantage) >= COST.awayFromEdge) {
    const areApart = toApply.to <= done.from || done.to <= toApply.from
    const leavesRemovedLines = likelier === done && areApart && sizeOf(toApply) * sizeOf(done) > 0
    return advantage * lead > 0 && !leavesRemovedLines ? likelier : undefined
  }
  // One more blank or bracket is no evidence that a hunk is there.
  const { core, above, below } = likelier === toApply ? sides.old : sides.new
  const changed = new Set(core.map((line) => line.text).filter(hasWordCharacter))
  const hasContext = above.length > 0 && below.length > 0
  const numbersHelp = hasContext && toApply.distance !== done.distance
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
  if (hunk.oldStart === undefined) {
    const winsTie = hunk.hint === undefined || toApply.from < done.from
    return advantage > 0 || (advantage === 0 && winsTie) ? toApply : undefined
  }
  if (isClearlyNearer(toApply, done)) return advantage >= 0 ? toApply : undefined
  if (isClearlyNearer(done, toApply)) return advantage <= 0 ? done : undefined
  return leader(advantage, toApply, done)
}

function isClearlyNearer({ distance }: Candidate, far: Candidate): boolean {
  const factor = Math.min(CLEARLY_FARTHER.max, Math.max(CLEARLY_FARTHER.min, distance / 2))
  return distance * factor < far.distance
}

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
  const missesBottom = below.length < above.length && fit.to + below.length < lineIndex.lineCount
  const isAwayFromEdge = oldStart !== undefined && !isPart && (missesTop || missesBottom)
  return fit.misses + fit.loose * COST.loose + (isAwayFromEdge ? COST.awayFromEdge : 0)
}

/** Git's default rule: the heading is the start of the nearest line above the hunk that begins with a letter, `_` or `$`. */
function byHeading(heading: string, side: Side, lineIndex: LineIndex) {
  return (candidate: Candidate): Candidate => {
    for (let line = candidate.from - side.above.length - 1; line >= 0; line--) {
      lineIndex.spend(1)
      if (lineIndex.loose[line]!.startsWith(heading.trimEnd())) return candidate
      if (/^[A-Za-z_$]/.test(lineIndex.line(line)!)) break
    }
    return { ...candidate, cost: candidate.cost + COST.otherFunction }
  }
}

/** The lines that read as the hint does or, failing that, hold it. Of stacked hints, each is the first one under the one before. */
function findHint({ lineIndex, window }: Search, hint: string): readonly number[] {
  const levels = hint.split('\n').map((text) => {
    const equal = lineIndex.find(text)
    lineIndex.spend(equal.length || lineIndex.lineCount)
    if (equal.length > 0) return equal
    const part = normalize(text)
    return lineIndex.loose.flatMap((loose, line) => (loose.includes(part) ? [line] : []))
  })
  const lines = levels.reduce((outer, inner) => {
    let next = 0
    return inner.filter((line, index) => {
      while (next < outer.length && outer[next]! < line) next++
      const opener = outer[next - 1]
      const isFirst = opener !== undefined && opener >= (inner[index - 1] ?? 0)
      return isFirst && !leavesBlock(lineIndex, opener, line)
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
    lineIndex.spend(4)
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
