/** Places all the hunks of one file. */
import { yieldIfBusy } from '../../event-loop.ts'
import type { PatchHunk } from '../model.ts'
import { choosePlace, type PlacementResult, type Search } from './choose.ts'
import type { LineIndex } from './line-index.ts'
import { fitAt, sideOf, type HunkMatch } from './locate.ts'

export interface Placement {
  /** The hunk, or a part of it. */
  readonly hunk: PatchHunk
  /** Its one-based number in its file. */
  readonly number: number
  readonly result: PlacementResult
}

export interface PlaceOptions {
  readonly fuzz: number
  readonly signal?: AbortSignal | undefined
  /** Whether the file is the very one that the patch was made from. It costs a hash, so it is asked only in doubt. */
  isOriginal(): boolean
}

const contextAbove = (hunk: PatchHunk) => hunk.rows.findIndex((row) => row[0] !== ' ')
const fitOf = ({ result }: Placement) => ('fit' in result ? result.fit : undefined)

/** How far one end of a placed hunk lies from its line numbers. */
export function shiftOf(placement: Placement, end: 'from' | 'to' = 'from'): number | undefined {
  const { hunk } = placement
  const fit = fitOf(placement)
  if (!fit || hunk.oldStart === undefined) return undefined
  const length = end === 'to' ? sideOf(hunk.rows, '-').core.length : 0
  return fit[end] - (hunk.oldStart + contextAbove(hunk) + length)
}

/** Hunks that hold only context are left out. */
export async function placeHunks(
  lineIndex: LineIndex,
  hunks: readonly PatchHunk[],
  { fuzz, signal, isOriginal }: PlaceOptions,
): Promise<Placement[]> {
  const stated = placeAsStated(lineIndex, hunks, isOriginal)
  if (stated) return markOverlaps(stated)
  const linesOf = ({ rows, hint }: PatchHunk) =>
    rows.map((row) => row.slice(1)).concat(hint?.split('\n') ?? [])
  await lineIndex.build(hunks.flatMap(linesOf), signal)

  const whole = { lineIndex, fuzz, window: { from: 0, to: lineIndex.lineCount }, shifts: [0] }
  const placements: Placement[] = []
  let search: Search = whole
  for (const [index, hunk] of hunks.entries()) {
    await yieldIfBusy(signal)
    if (contextAbove(hunk) === -1) search = pastContext(search, hunk)
    else {
      placements.push({ hunk, number: index + 1, result: choosePlace(hunk, search) })
      search = following(search, placements.at(-1)!)
    }
  }

  // A hunk that was in doubt, or not where the one before it led, is weighed again now that the one after it has its place.
  const placed = placements.filter(fitOf).toReversed()
  const settled: Placement[][] = []
  search = whole
  for (const placement of placements) {
    await yieldIfBusy(signal)
    if (placed.at(-1) === placement) placed.pop()
    const next = placed.at(-1)
    const shift = shiftOf(placement) ?? search.shifts[0]!
    const isUnsure = placement.result.kind === 'ambiguous' || !search.shifts.includes(shift)
    const between = next ? preceding(search, next) : search
    const result = isUnsure && next ? choosePlace(placement.hunk, between) : placement.result
    settled.push(reconsiderInParts({ ...placement, result }, between))
    search = following(search, settled.at(-1)!.at(-1)!)
  }
  return markOverlaps(settled.flat())
}

/** The usual case, which needs no search: every hunk is exactly where it says, and none could be taken for applied. */
function placeAsStated(
  lineIndex: LineIndex,
  hunks: readonly PatchHunk[],
  isOriginal: () => boolean,
): Placement[] | undefined {
  const placements: Placement[] = []
  let isInDoubt = false
  for (const [index, hunk] of hunks.entries()) {
    if (hunk.oldStart === undefined || contextAbove(hunk) === -1) return undefined
    const side = sideOf(hunk.rows, '-')
    const fit = fitAt(lineIndex, side, hunk.oldStart + side.above.length, 0)
    if (!fit) return undefined
    const done = sideOf(hunk.rows, '+')
    const mayBeDone = done.core.length > side.core.length && fitAt(lineIndex, done, fit.from, 0)
    // A diff gives less context below only where the file ends.
    const usualContext = Math.max(side.above.length, Number(side.core.some((row) => row.isContext)))
    const endsFile = fit.to + side.below.length === lineIndex.lineCount
    if (mayBeDone || (side.below.length < usualContext && !endsFile)) isInDoubt = true
    placements.push({ hunk, number: index + 1, result: { kind: 'apply', fit } })
  }
  return !isInDoubt || isOriginal() ? placements : undefined
}

function following(search: Search, placement: Placement, to = search.lineIndex.lineCount): Search {
  const fit = fitOf(placement)
  if (!fit) return search
  return { ...search, window: { from: fit.to, to }, shifts: [shiftOf(placement, 'to') ?? 0] }
}

function preceding(search: Search, next: Placement): Search {
  const window = { from: search.window.from, to: fitOf(next)!.from }
  return { ...search, window, shifts: [...search.shifts, shiftOf(next) ?? 0] }
}

/** Models write a hunk of bare context to say where the next one goes. */
function pastContext(search: Search, hunk: PatchHunk): Search {
  const rows = hunk.rows.flatMap((row) => [`-${row.slice(1)}`, `+${row.slice(1)}`])
  const result = choosePlace({ ...hunk, rows }, search)
  if (result.kind !== 'apply') return search
  return { ...search, window: { ...search.window, from: result.fit.from } }
}

/** For a hunk that does not fit whole, and for one whose context differs or is lacking, since a part of that may be there already. */
function reconsiderInParts(placement: Placement, search: Search): Placement[] {
  const { hunk, result } = placement
  const lacksContext = hunk.rows[0]![0] !== ' ' || hunk.rows.at(-1)![0] !== ' '
  const isFuzzy = result.kind === 'apply' && (result.fit.misses > 0 || lacksContext)
  if (search.fuzz === 0 || (!isFuzzy && result.kind !== 'missing')) return [placement]
  const { parts, isComplete } = placeInParts(placement, search)
  if (result.kind === 'missing') return isComplete ? parts : [placement]
  const done = parts.find((part) => part.result.kind === 'already')
  if (!done) return [placement]
  if (isComplete) return parts
  return [
    { ...placement, result: { kind: 'ambiguous', places: [fitOf(placement)!, fitOf(done)!] } },
  ]
}

/**
 * A diff joins changes that lie close together into one hunk. Where the lines between them have changed, each is placed as
 * a hunk of its own, with those lines as the context at its ends. The lines right beside each change must then match.
 */
function placeInParts({ hunk, number }: Placement, outer: Search) {
  const { rows } = hunk
  const blocks: { from: number; to: number; oldIndex: number }[] = []
  let oldIndex = 0
  for (const [index, row] of rows.entries()) {
    if (row[0] !== ' ' && blocks.at(-1)?.to === index) blocks.at(-1)!.to++
    else if (row[0] !== ' ') blocks.push({ from: index, to: index + 1, oldIndex })
    if (row[0] !== '+') oldIndex++
  }
  if (blocks.length < 2 || hunk.oldStart === undefined) return { parts: [], isComplete: false }

  const reach = Math.max(blocks[0]!.from, rows.length - blocks.at(-1)!.to)
  const parts: Placement[] = []
  let search = outer
  for (const [index, block] of blocks.entries()) {
    const from = Math.max(block.from - reach, blocks[index - 1]?.to ?? 0)
    const to = Math.min(block.to + reach, blocks[index + 1]?.from ?? rows.length)
    const oldStart = hunk.oldStart + block.oldIndex - (block.from - from)
    const part = { patchLine: hunk.patchLine, oldStart, isPart: true, rows: rows.slice(from, to) }
    const result = choosePlace(part, search)
    if (!('fit' in result) || !result.fit.adjacentContextMatches) continue
    if (result.fit.from < search.window.from || result.fit.to > outer.window.to) continue
    parts.push({ hunk: part, number, result })
    search = following(search, parts.at(-1)!, outer.window.to)
  }
  return { parts, isComplete: parts.length === blocks.length }
}

/** Also puts them in the file's order, which a model does not always keep. */
function markOverlaps(placements: readonly Placement[]): Placement[] {
  const startOf = (placement: Placement) => fitOf(placement)?.from ?? 0
  const sorted = placements.toSorted((left, right) => startOf(left) - startOf(right))
  let last: HunkMatch | undefined
  return sorted.map((placement) => {
    if (placement.result.kind !== 'apply') return placement
    const { fit } = placement.result
    if (last && (fit.from < last.to || fit.to === last.from))
      return { ...placement, result: { kind: 'overlap', places: [fit] } }
    last = fit
    return placement
  })
}
