/**
 * Decides which pairs are evidence. Equal text never is on its own: a line of the file's own words must stand in order among
 * other known lines, and a common one (`}`, a blank, `return null`) must be held in place by its neighbours.
 */
import { keyOf, lengthOf, looseBrackets } from './essence.ts'
import { pairedOldLines, type Pairing } from './pairing.ts'
import { hasOwnWords, originOf, soleIndexes, type PresentPrints, type TracedPrints } from './prints.ts'

/** Context counts up to this many lines on each side. */
const DEEPEST = 4
const LONG_LINE = 40
export const DECISIVE = DEEPEST + 1

/** What one version says of each present line: its birth, and how firmly. A strength of 0 is no claim. */
export interface Claims {
  readonly births: Float64Array
  readonly strengths: Uint8Array
}

/** Present lines that follow one another as they did in the old version. */
interface Stretch {
  readonly from: number
  readonly to: number
}

/** Only the version that is `closest` to the file may vouch for common lines at the edge of a change. */
export function claimLines(old: TracedPrints, now: PresentPrints, { first, last }: Pairing, closest: boolean): Claims {
  const births = new Float64Array(first.length)
  const strengths = new Uint8Array(first.length)
  const stretches = stretchesOf({ first, last })
  const isDistinctive = distinctiveLines(old, now, { first, last })
  const hasDistinctive = (from: number, to: number) => first.subarray(from, to).some((_, offset) => isDistinctive(from + offset))
  const blockOf = blocksOf(old.births)
  const living = new Set<number>()
  first.forEach((line, index) => line >= 0 && old.births[line] !== 0 && !living.has(blockOf[line]!) && isDistinctive(index) && living.add(blockOf[line]!))
  const isPaired = pairedOldLines({ first, last }, old.births.length)
  /** Whether lines of the same block stood next to `line`, and new text has taken their place. */
  const isCutOff = (line: number, oldNeighbour: number, newNeighbour: number) =>
    blockOf[oldNeighbour] === blockOf[line] && !isPaired[oldNeighbour] && first[newNeighbour] === -1

  /** Whether the new text between two stretches closes (side 0) or opens (side 1) a bracket that the old did not, and so parts a block. */
  const parts = (above: Stretch | undefined, below: Stretch | undefined, side: 0 | 1) => {
    if (!above || !below) return false
    const [oldFrom, oldTo] = [last[above.to - 1]! + 1, first[below.from]!]
    return looseBrackets(now.essence.subarray(above.to, below.from))[side] > looseBrackets(old.essence.subarray(oldFrom, Math.max(oldFrom, oldTo)))[side]
  }

  for (const [index, stretch] of stretches.entries()) {
    const { from, to } = stretch
    const atTop = from === 0 && first[0] === 0
    const atBottom = to === first.length && last[to - 1] === old.births.length - 1
    let isAnchored: boolean | undefined
    for (let start = from, end = from; start < to; start = end) {
      const block = blockOf[first[start]!]!
      while (end < to && blockOf[first[end]!] === block) end++
      const isUnknown = old.births[first[start]!] === 0
      const isEnclosed = (start > from || atTop) && (end < to || atBottom)
      const isOrphan = (start === from && isCutOff(first[start]!, first[start]! - 1, start - 1)) || (end === to && isCutOff(last[end - 1]!, last[end - 1]! + 1, end))
      const isParted = (start === from && parts(stretches[index - 1], stretch, 0)) || (end === to && parts(stretch, stretches[index + 1], 1))
      const isVouchedFor = () => living.has(block) || (closest ? !isOrphan : isEnclosed && (isAnchored ??= hasDistinctive(from, to)))
      const holds = isUnknown || hasDistinctive(start, end) || (!isParted && isVouchedFor())
      if (!holds) continue
      for (let line = start; line < end; line++) {
        births[line] = old.births[first[line]!]!
        const depth = Math.min(DEEPEST, atTop ? DEEPEST : line - from + 1, atBottom ? DEEPEST : to - line)
        strengths[line] = (depth < DEEPEST || !isUnknown) && isDistinctive(line) ? DECISIVE : depth
      }
    }
  }
  return { births, strengths }
}

function stretchesOf({ first, last }: Pairing): Stretch[] {
  const stretches: { from: number; to: number }[] = []
  first.forEach((line, index) => {
    if (line < 0) return
    const open = stretches.at(-1)
    if (open?.to === index && (line === first[index - 1] || line === last[index - 1]! + 1)) open.to++
    else stretches.push({ from: index, to: index + 1 })
  })
  return stretches
}

/** Numbers the runs of neighbouring lines with one origin. */
function blocksOf(births: Float64Array): Int32Array {
  const blocks = new Int32Array(births.length)
  for (let line = 1; line < births.length; line++) blocks[line] = blocks[line - 1]! + Number(originOf(births[line]!) !== originOf(births[line - 1]!))
  return blocks
}

/** A test for paired lines that have words of their own, and no twin in the old version. A short one needs to have none now either. */
function distinctiveLines(old: TracedPrints, now: PresentPrints, { first }: Pairing): (line: number) => boolean {
  const sole = soleIndexes(old.essence.map(keyOf))
  let soleNow: Map<number, number> | undefined
  return (line) => {
    const essence = old.essence[first[line]!]!
    if (lengthOf(essence) === 0 || sole.get(keyOf(essence)) === -1 || !hasOwnWords(now.content, line)) return false
    return lengthOf(essence) >= LONG_LINE || (soleNow ??= soleIndexes(now.essence.map(keyOf))).get(keyOf(essence)) !== -1
  }
}
