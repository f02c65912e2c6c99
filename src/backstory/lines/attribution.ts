/**
 * Decides which pairs are evidence. Equal text never is on its own: a line of the file's own words must stand in order among
 * other known lines, and a common one (`}`, a blank, `return null`) must be held in place by its neighbours.
 */
import type { LineRange } from '../../text/line-map.ts'
import { keyOf, lengthOf, looseBrackets } from './normalized-hash.ts'
import { pairedOldLines, type Pairing } from './pairing.ts'
import {
  hasOwnWords,
  originOf,
  soleTest,
  type PresentPrints,
  type TracedPrints,
} from './line-hashes.ts'

/** Context counts up to this many lines on each side. No later claim outweighs one of this strength. */
export const DECISIVE = 4
/** A shorter line that the file now has twice is no longer distinctive. */
const LONG_LINE = 40

/** What one version says of each present line: its birth, and how firmly. A strength of 0 is no claim. */
export interface Claims {
  readonly births: Float64Array
  readonly strengths: Uint8Array
}

/** A stretch is present lines that follow one another as they did in the old version. A piece is the part of one that lay in one block: old neighbours of one origin. */
interface Piece extends LineRange {
  readonly stretch: number
  readonly block: number
}

/** Only the version that is `closest` to the file may vouch for common lines at the edge of a change. */
export function claimLines(
  old: TracedPrints,
  now: PresentPrints,
  pairing: Pairing,
  closest: boolean,
): Claims {
  const { first, last } = pairing
  const blockOf = blocksOf(old.births)
  const { stretches, pieces } = divide(pairing, blockOf)
  const isPaired = pairedOldLines(pairing, old.births.length)
  const brokenBlocks = new Set(blockOf.filter((_, line) => !isPaired[line]))
  const isDistinctive = distinctiveTest(old, now, pairing)
  const hasDistinctive = ({ from, to }: LineRange) =>
    first.subarray(from, to).some((_, offset) => isDistinctive(from + offset))
  const selfEvident = new Set(
    pieces.filter((piece) => old.births[first[piece.from]!] === 0 || hasDistinctive(piece)),
  )
  const livingBlocks = new Set(Array.from(selfEvident, (piece) => piece.block))
  const opensFile = ({ from }: LineRange) => from === 0 && first[0] === 0
  const endsFile = ({ to }: LineRange) =>
    to === first.length && last[to - 1] === old.births.length - 1

  // A block that has lost lines, where new text stands in its midst, has been replaced. What is left of it matches by chance.
  const isCutOff = ({ from, to, block }: Piece) =>
    (blockOf[first[from]! - 1] === block && first[from - 1] === -1) ||
    (blockOf[last[to - 1]! + 1] === block && first[to] === -1)
  const replacedBlocks = new Set(
    pieces
      .filter((piece) => brokenBlocks.has(piece.block) && isCutOff(piece))
      .map((piece) => piece.block),
  )

  /** Whether the new text between two stretches closes (side 0) or opens (side 1) a bracket that the old did not, and so parts a block. */
  const parts = (above: LineRange | undefined, below: LineRange | undefined, side: 0 | 1) => {
    if (!above || !below) return false
    const oldGap = old.essence.subarray(last[above.to - 1]! + 1, first[below.from]!)
    return (
      looseBrackets(now.essence.subarray(above.to, below.from))[side] > looseBrackets(oldGap)[side]
    )
  }

  /** For a piece of common lines only. */
  const isHeldInPlace = ({ from, to, block, stretch: index }: Piece): boolean => {
    const stretch = stretches[index]!
    const [isFirst, isLast] = [
      from === stretch.from && !opensFile(stretch),
      to === stretch.to && !endsFile(stretch),
    ]
    if (
      (isFirst && parts(stretches[index - 1], stretch, 0)) ||
      (isLast && parts(stretch, stretches[index + 1], 1))
    )
      return false
    if (livingBlocks.has(block)) return true
    if (!closest) return !isFirst && !isLast && hasDistinctive(stretch)
    return !replacedBlocks.has(block)
  }

  const births = new Float64Array(first.length)
  const strengths = new Uint8Array(first.length)
  for (const piece of pieces) {
    if (!selfEvident.has(piece) && !isHeldInPlace(piece)) continue
    const stretch = stretches[piece.stretch]!
    const [top, bottom] = [
      opensFile(stretch) ? -DECISIVE : stretch.from,
      endsFile(stretch) ? Infinity : stretch.to,
    ]
    // Common lines that hang on a distinctive one of their own block are as sure as it is.
    const isSure = selfEvident.has(piece) && old.births[first[piece.from]!] !== 0
    for (let line = piece.from; line < piece.to; line++) {
      births[line] = old.births[first[line]!]!
      const depth = Math.min(line - top + 1, bottom - line)
      strengths[line] = isSure || depth >= DECISIVE || isDistinctive(line) ? DECISIVE : depth
    }
  }
  return { births, strengths }
}

function divide(
  { first, last }: Pairing,
  blockOf: Int32Array,
): { stretches: LineRange[]; pieces: Piece[] } {
  const stretches: { from: number; to: number }[] = []
  const pieces: (Piece & { to: number })[] = []
  for (let line = 0; line < first.length; line++) {
    const source = first[line]!
    if (source < 0) continue
    const continues =
      line > 0 &&
      first[line - 1]! >= 0 &&
      (source === first[line - 1] || source === last[line - 1]! + 1)
    if (continues) stretches[stretches.length - 1]!.to++
    else stretches.push({ from: line, to: line + 1 })
    if (continues && pieces[pieces.length - 1]!.block === blockOf[source])
      pieces[pieces.length - 1]!.to++
    else
      pieces.push({
        from: line,
        to: line + 1,
        stretch: stretches.length - 1,
        block: blockOf[source]!,
      })
  }
  return { stretches, pieces }
}

function blocksOf(births: Float64Array): Int32Array {
  const blocks = new Int32Array(births.length)
  for (let line = 1; line < births.length; line++)
    blocks[line] =
      blocks[line - 1]! + Number(originOf(births[line]!) !== originOf(births[line - 1]!))
  return blocks
}

/** A test for paired lines that have words of their own, and no twin. */
function distinctiveTest(
  old: TracedPrints,
  now: PresentPrints,
  { first }: Pairing,
): (line: number) => boolean {
  const [wasSole, isSole] = [soleTest(old.essence, keyOf), soleTest(now.essence, keyOf)]
  return (line) => {
    const essence = old.essence[first[line]!]!
    return (
      lengthOf(essence) > 0 &&
      hasOwnWords(now.content, line) &&
      wasSole(essence) &&
      (lengthOf(essence) >= LONG_LINE || isSole(essence))
    )
  }
}
