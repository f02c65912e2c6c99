/**
 * Decides which pairs are evidence. Equal text never is on its own: a distinctive line must stand in order among
 * other known lines, and a common one (`}`, a blank, `return null`) must be held in place by its neighbours.
 */
import type { LineRange } from '../../text/line-map.ts'
import {
  hasDistinctiveWords,
  originOf,
  uniquenessTest,
  type CurrentHashes,
  type TracedHashes,
} from './line-hashes.ts'
import { keyOf, lengthOf, looseBrackets } from './normalized-hash.ts'
import { pairedOldLines, type Pairing } from './pairing.ts'

/** Context counts up to this many lines on each side. No later claim outweighs one of this strength. */
export const DECISIVE = 4
/** A shorter line that the file now has twice is no longer distinctive. */
const LONG_LINE = 40

/** What one version says of each present line: its id, and how firmly. A strength of 0 is no claim. */
export interface Attribution {
  readonly lineIds: Float64Array
  readonly strengths: Uint8Array
}

/**
 * A run is present lines that follow one another as they did in the old version. A block is old neighbours of one origin.
 * A segment is the part of a run that lay in one block.
 */
interface Segment extends LineRange {
  readonly run: number
  readonly block: number
}

/** Only the version that is `closest` to the file may claim common lines at the edge of a change. */
export function attributeLines(
  old: TracedHashes,
  now: CurrentHashes,
  pairing: Pairing,
  closest: boolean,
): Attribution {
  const { first, last } = pairing
  const blockOf = blocksOf(old.lineIds)
  const { runs, segments } = findSegments(pairing, blockOf)
  const isPaired = pairedOldLines(pairing, old.lineIds.length)
  const brokenBlocks = new Set(blockOf.filter((_, line) => !isPaired[line]))
  const isDistinctive = distinctiveTest(old, now, pairing)
  const hasDistinctive = ({ from, to }: LineRange) =>
    first.subarray(from, to).some((_, offset) => isDistinctive(from + offset))
  const certain = new Set(
    segments.filter(
      (segment) => old.lineIds[first[segment.from]!] === 0 || hasDistinctive(segment),
    ),
  )
  const survivingBlocks = new Set(Array.from(certain, (segment) => segment.block))
  const opensFile = ({ from }: LineRange) => from === 0 && first[0] === 0
  const endsFile = ({ to }: LineRange) =>
    to === first.length && last[to - 1] === old.lineIds.length - 1

  // A block that has lost lines, where new text stands in its midst, has been replaced. What is left of it matches by chance.
  const isCutOff = ({ from, to, block }: Segment) =>
    (blockOf[first[from]! - 1] === block && first[from - 1] === -1) ||
    (blockOf[last[to - 1]! + 1] === block && first[to] === -1)
  const replacedBlocks = new Set(
    segments
      .filter((segment) => brokenBlocks.has(segment.block) && isCutOff(segment))
      .map((segment) => segment.block),
  )

  /** Whether the new text between two runs closes (side 0) or opens (side 1) a bracket that the old did not, and so splits a block. */
  const splitsBlock = (above: LineRange | undefined, below: LineRange | undefined, side: 0 | 1) => {
    if (!above || !below) return false
    const oldGap = old.normalizedHash.subarray(last[above.to - 1]! + 1, first[below.from]!)
    return (
      looseBrackets(now.normalizedHash.subarray(above.to, below.from))[side] >
      looseBrackets(oldGap)[side]
    )
  }

  /** For a segment of common lines only. */
  const isHeldInPlace = ({ from, to, block, run: index }: Segment): boolean => {
    const run = runs[index]!
    const [isFirst, isLast] = [
      from === run.from && !opensFile(run),
      to === run.to && !endsFile(run),
    ]
    if (
      (isFirst && splitsBlock(runs[index - 1], run, 0)) ||
      (isLast && splitsBlock(run, runs[index + 1], 1))
    )
      return false
    if (survivingBlocks.has(block)) return true
    if (!closest) return !isFirst && !isLast && hasDistinctive(run)
    return !replacedBlocks.has(block)
  }

  const lineIds = new Float64Array(first.length)
  const strengths = new Uint8Array(first.length)
  for (const segment of segments) {
    if (!certain.has(segment) && !isHeldInPlace(segment)) continue
    const run = runs[segment.run]!
    const [top, bottom] = [opensFile(run) ? -DECISIVE : run.from, endsFile(run) ? Infinity : run.to]
    // A common line is certain if its segment also has a distinctive line.
    const isSure = certain.has(segment) && old.lineIds[first[segment.from]!] !== 0
    for (let line = segment.from; line < segment.to; line++) {
      lineIds[line] = old.lineIds[first[line]!]!
      const depth = Math.min(line - top + 1, bottom - line)
      strengths[line] = isSure || depth >= DECISIVE || isDistinctive(line) ? DECISIVE : depth
    }
  }
  return { lineIds, strengths }
}

function findSegments(
  { first, last }: Pairing,
  blockOf: Int32Array,
): { runs: LineRange[]; segments: Segment[] } {
  const runs: { from: number; to: number }[] = []
  const segments: (Segment & { to: number })[] = []
  for (let line = 0; line < first.length; line++) {
    const source = first[line]!
    if (source < 0) continue
    const continues =
      line > 0 &&
      first[line - 1]! >= 0 &&
      (source === first[line - 1] || source === last[line - 1]! + 1)
    if (continues) runs[runs.length - 1]!.to++
    else runs.push({ from: line, to: line + 1 })
    if (continues && segments[segments.length - 1]!.block === blockOf[source])
      segments[segments.length - 1]!.to++
    else segments.push({ from: line, to: line + 1, run: runs.length - 1, block: blockOf[source]! })
  }
  return { runs, segments }
}

function blocksOf(lineIds: Float64Array): Int32Array {
  const blocks = new Int32Array(lineIds.length)
  for (let line = 1; line < lineIds.length; line++)
    blocks[line] =
      blocks[line - 1]! + Number(originOf(lineIds[line]!) !== originOf(lineIds[line - 1]!))
  return blocks
}

/** A test for paired lines that have distinctive words, and no equal line in the file. */
function distinctiveTest(
  old: TracedHashes,
  now: CurrentHashes,
  { first }: Pairing,
): (line: number) => boolean {
  const [wasUnique, isUnique] = [
    uniquenessTest(old.normalizedHash, keyOf),
    uniquenessTest(now.normalizedHash, keyOf),
  ]
  return (line) => {
    const normalizedHash = old.normalizedHash[first[line]!]!
    return (
      lengthOf(normalizedHash) > 0 &&
      hasDistinctiveWords(now.content, line) &&
      wasUnique(normalizedHash) &&
      (lengthOf(normalizedHash) >= LONG_LINE || isUnique(normalizedHash))
    )
  }
}
