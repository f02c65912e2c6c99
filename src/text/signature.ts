/**
 * A signature is what a session remembers of a file so that it can align it with a later version: no text, a fingerprint for
 * each line near those that matter, and one for each block of about 64 lines elsewhere. Blocks end where their content
 * says so, which lets a later version give back the lines of every block that it still holds.
 * A block is stored as its negated length and its fingerprint; a line as its fingerprint, which is never negative.
 */
import { dataViewOf, fingerprint } from './fingerprint.ts'
import type { LineRange } from './line-map.ts'

const BOUNDARY_MASK = 63
const MAX_BLOCK_LENGTH = 256
const FINGERPRINT_BYTES = Float64Array.BYTES_PER_ELEMENT

/** `detailed` is sorted and does not overlap. */
export function makeSignature(lines: Float64Array, detailed: readonly LineRange[]): Float64Array {
  const signature = new Float64Array(lines.length)
  const bytes = dataViewOf(lines)
  let length = 0
  let next = 0
  forEachBlock(lines, (from, to) => {
    while (next < detailed.length && detailed[next]!.to <= from) next++
    if (to - from <= 2 || (next < detailed.length && detailed[next]!.from < to)) {
      signature.set(lines.subarray(from, to), length)
      length += to - from
    } else {
      signature[length++] = from - to
      signature[length++] = fingerprint(bytes, from * FINGERPRINT_BYTES, to * FINGERPRINT_BYTES)
    }
  })
  return signature.subarray(0, length)
}

/** The old version's fingerprints. The lines of a block that `current` no longer holds match nothing. */
export function expandSignature(
  signature: Float64Array,
  lineCount: number,
  current: Float64Array,
): Float64Array {
  const bytes = dataViewOf(current)
  const blockStarts = new Map<number, number>()
  forEachBlock(current, (from, to) =>
    blockStarts.set(fingerprint(bytes, from * FINGERPRINT_BYTES, to * FINGERPRINT_BYTES), from),
  )
  const lines = new Float64Array(lineCount).fill(-1)
  for (let at = 0, line = 0; at < signature.length; at++) {
    const value = signature[at]!
    if (value >= 0) {
      lines[line++] = value
      continue
    }
    const start = blockStarts.get(signature[++at]!)
    if (start !== undefined) lines.set(current.subarray(start, start - value), line)
    line -= value
  }
  return lines
}

function forEachBlock(lines: Float64Array, visit: (from: number, to: number) => void): void {
  const words = new Uint32Array(lines.buffer, lines.byteOffset, lines.length * 2)
  let from = 0
  for (let to = 1; to <= lines.length; to++) {
    // Pairs of lines decide, so that text made of few distinct lines still has boundaries.
    const isBoundary =
      to > 1 && ((words[2 * to - 2]! ^ (words[2 * to - 4]! >>> 8)) & BOUNDARY_MASK) === 0
    if (isBoundary || to - from === MAX_BLOCK_LENGTH || to === lines.length) {
      visit(from, to)
      from = to
    }
  }
}
