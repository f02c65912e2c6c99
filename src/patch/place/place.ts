/** Places all the hunks of one file. */
import type { LineRange } from '../../text/line-map.ts'
import type { PatchHunk } from '../model.ts'
import { choosePlace, type PlacementResult, type Search } from './choose.ts'
import type { LineIndex } from './line-index.ts'
import { fitAt, sideOf, type HunkMatch } from './locate.ts'

export interface Placement {
  /** The hunk, or a part of it. */
  readonly hunk: PatchHunk
  /** Its one-based number in its file. */
  readonly number: number
  readonly verdict:
    PlacementResult | { readonly kind: 'overlap'; readonly places: readonly LineRange[] }
}

export interface PlaceOptions {
  readonly fuzz: number
  /** Whether the file is the very one that the patch was made from. It costs a hash, so it is asked only in doubt. */
  isOriginal(): boolean
}

const contextAbove = (hunk: PatchHunk) => hunk.rows.findIndex((row) => row[0] !== ' ')
const fitOf = ({ verdict }: Pick<Placement, 'verdict'>): HunkMatch | undefined =>
  'fit' in verdict ? verdict.fit : undefined

/** How far the end of a placed hunk lies from its line numbers. */
export function shiftOf(
  { hunk, verdict }: Omit<Placement, 'number'>,
  end: 'from' | 'to' = 'from',
): number | undefined {
  if (!('fit' in verdict) || hunk.oldStart === undefined) return undefined
  return (
    verdict.fit[end] -
    hunk.oldStart -
    contextAbove(hunk) -
    (end === 'to' ? sideOf(hunk.rows, '-').core.length : 0)
  )
}

/** Hunks that hold only context are left out. */
export function placeHunks(
  lineIndex: LineIndex,
  hunks: readonly PatchHunk[],
  options: PlaceOptions,
): Placement[] {
  const stated = placeAsStated(lineIndex, hunks, options)
  if (stated) return markOverlaps(stated)

  const whole: Search = {
    lineIndex,
    fuzz: options.fuzz,
    window: { from: 0, to: lineIndex.lineCount },
    shifts: [0],
  }
  let search = whole
  const placements = hunks.flatMap((hunk, index) => {
    // Models write a hunk of bare context to say where the next one goes.
    const verdict = contextAbove(hunk) === -1 ? undefined : choosePlace(hunk, search)
    if (verdict) search = following(search, { hunk, verdict })
    else search = pastContext(search, hunk)
    return verdict ? [{ hunk, number: index + 1, verdict }] : []
  })
  // A hunk that was in doubt, or not where the one before it led, is weighed again now that the one after it has its place.
  const nextPlaced: (Placement | undefined)[] = []
  for (let index = placements.length - 2; index >= 0; index--)
    nextPlaced[index] = fitOf(placements[index + 1]!)
      ? placements[index + 1]
      : nextPlaced[index + 1]
  search = whole
  const settled = placements.flatMap((placement, index): Placement[] => {
    const next = nextPlaced[index]
    const between = next
      ? {
          ...search,
          window: { from: search.window.from, to: fitOf(next)!.from },
          shifts: [...search.shifts, shiftOf(next) ?? 0],
        }
      : search
    const isUnsure =
      placement.verdict.kind === 'ambiguous' ||
      !search.shifts.includes(shiftOf(placement) ?? search.shifts[0]!)
    const retried =
      isUnsure && next ? { ...placement, verdict: choosePlace(placement.hunk, between) } : placement
    const parts = options.fuzz > 0 ? reconsiderInParts(retried, between) : [retried]
    search = following(search, parts.at(-1)!)
    return parts
  })
  return markOverlaps(settled)
}

/** The usual case, which needs no search: every hunk is exactly where it says, and none could be taken for applied. */
function placeAsStated(
  lineIndex: LineIndex,
  hunks: readonly PatchHunk[],
  { isOriginal }: PlaceOptions,
): Placement[] | undefined {
  const placements: Placement[] = []
  let isInDoubt = false
  for (const [index, hunk] of hunks.entries()) {
    if (hunk.oldStart === undefined || contextAbove(hunk) === -1) return undefined
    const side = sideOf(hunk.rows, '-')
    const fit = fitAt(lineIndex, side, hunk.oldStart + side.above.length, 0)
    if (!fit) return undefined
    const result = sideOf(hunk.rows, '+')
    isInDoubt ||=
      result.core.length > side.core.length && fitAt(lineIndex, result, fit.from, 0) !== undefined
    isInDoubt ||=
      side.below.length <
        Math.max(side.above.length, Number(side.core.some((line) => line.isContext))) &&
      fit.to + side.below.length < lineIndex.lineCount
    placements.push({ hunk, number: index + 1, verdict: { kind: 'apply', fit } })
  }
  return !isInDoubt || isOriginal() ? placements : undefined
}

function following(search: Search, placement: Omit<Placement, 'number'>): Search {
  const fit = fitOf(placement)
  return fit
    ? {
        ...search,
        window: { from: fit.to, to: search.lineIndex.lineCount },
        shifts: [shiftOf(placement, 'to') ?? 0],
      }
    : search
}

function pastContext(search: Search, hunk: PatchHunk): Search {
  const verdict = choosePlace(
    { ...hunk, rows: hunk.rows.flatMap((row) => [`-${row.slice(1)}`, `+${row.slice(1)}`]) },
    search,
  )
  return verdict.kind === 'apply'
    ? { ...search, window: { ...search.window, from: verdict.fit.from } }
    : search
}

/** For a hunk that does not fit whole, and for one whose context differs or is lacking, since a part of that may be there already. */
function reconsiderInParts(placement: Placement, search: Search): Placement[] {
  const {
    hunk: { rows },
    verdict,
  } = placement
  const isFuzzy =
    verdict.kind === 'apply' &&
    (verdict.fit.misses > 0 || rows[0]![0] !== ' ' || rows.at(-1)![0] !== ' ')
  if (!isFuzzy && verdict.kind !== 'missing') return [placement]
  const { parts, isComplete } = placeInParts(placement, search)
  if (verdict.kind === 'missing') return isComplete ? parts : [placement]
  const done = parts.find((part) => part.verdict.kind === 'already')
  if (!done) return [placement]
  return isComplete
    ? parts
    : [{ ...placement, verdict: { kind: 'ambiguous', places: [fitOf(placement)!, fitOf(done)!] } }]
}

/**
 * A diff joins changes that lie close together into one hunk. Where the lines between them have changed, each is placed as
 * a hunk of its own, with those lines as the context at its ends. The lines right beside each change must then match.
 */
function placeInParts(
  { hunk, number }: Placement,
  outer: Search,
): { parts: Placement[]; isComplete: boolean } {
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
    const part = {
      patchLine: hunk.patchLine,
      oldStart: hunk.oldStart + block.oldIndex - (block.from - from),
      isPart: true,
      rows: rows.slice(from, to),
    }
    const verdict = choosePlace(part, search)
    if (
      !('fit' in verdict) ||
      !verdict.fit.adjacentContextMatches ||
      verdict.fit.from < search.window.from ||
      verdict.fit.to > outer.window.to
    )
      continue
    parts.push({ hunk: part, number, verdict })
    search = {
      ...following(search, parts.at(-1)!),
      window: { from: verdict.fit.to, to: outer.window.to },
    }
  }
  return { parts, isComplete: parts.length === blocks.length }
}

/** Also puts them in the file's order, which a model does not always keep. */
function markOverlaps(placements: readonly Placement[]): Placement[] {
  const sorted = placements.toSorted(
    (left, right) => (fitOf(left)?.from ?? -1) - (fitOf(right)?.from ?? -1),
  )
  let last: HunkMatch | undefined
  return sorted.map((placement) => {
    if (placement.verdict.kind !== 'apply') return placement
    const { fit } = placement.verdict
    if (last && (fit.from < last.to || fit.to === last.from))
      return { ...placement, verdict: { kind: 'overlap', places: [fit] } }
    last = fit
    return placement
  })
}
