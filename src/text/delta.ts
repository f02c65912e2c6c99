/** Byte-exact differences between two contents, found with the help of their line mapping. */
import type { Content } from './content.ts'
import { addRun, type MatchedRun } from './line-map.ts'
import { PieceTable } from './piece-table.ts'

/** The runs that stayed in place with the same bytes: a line whose ending changed is left out. */
export function verbatimRuns(
  before: Content,
  after: Content,
  lineMap: readonly MatchedRun[],
): MatchedRun[] {
  const runs: MatchedRun[] = []
  const check = (run: MatchedRun): void => {
    const inBounds =
      run.before + run.count <= before.lineCount && run.after + run.count <= after.lineCount
    if (
      inBounds &&
      before
        .slice(run.before, run.before + run.count)
        .equals(after.slice(run.after, run.after + run.count))
    )
      return addRun(runs, run)
    const half = run.count >>> 1
    if (half === 0) return
    check({ before: run.before, after: run.after, count: half })
    check({ before: run.before + half, after: run.after + half, count: run.count - half })
  }
  for (const run of lineMap)
    if (!run.moved) check({ before: run.before, after: run.after, count: run.count })
  return runs
}

const STEP_HEADER_BYTES = 12

/** A delta is a series of steps: literal length, copy offset and copy length (32-bit little-endian), then the literal bytes. */
export function encodeDelta(
  before: Content,
  after: Content,
  lineMap: readonly MatchedRun[],
): Buffer {
  const pieces: Buffer[] = []
  let written = 0
  const addStep = (literalEnd: number, copyFrom: number, copyLength: number) => {
    const header = Buffer.allocUnsafe(STEP_HEADER_BYTES)
    header.writeUInt32LE(literalEnd - written, 0)
    header.writeUInt32LE(copyFrom, 4)
    header.writeUInt32LE(copyLength, 8)
    pieces.push(header, after.bytes.subarray(written, literalEnd))
    written = literalEnd + copyLength
  }
  for (const run of verbatimRuns(before, after, lineMap)) {
    const copyFrom = before.starts[run.before]!
    addStep(after.starts[run.after]!, copyFrom, before.starts[run.before + run.count]! - copyFrom)
  }
  addStep(after.bytes.length, 0, 0)
  return Buffer.concat(pieces)
}

/** Each delta is over the result of the one before it. */
export function applyDeltas(whole: Buffer, deltas: readonly Buffer[]): Buffer {
  return deltas.length === 0 ? whole : deltas.reduce(applyDelta, PieceTable.of(whole)).join()
}

function applyDelta(base: PieceTable, delta: Buffer): PieceTable {
  const result = new PieceTable()
  for (let at = 0; at < delta.length;) {
    const literalEnd = at + STEP_HEADER_BYTES + delta.readUInt32LE(at)
    const copyFrom = delta.readUInt32LE(at + 4)
    result
      .add(delta.subarray(at + STEP_HEADER_BYTES, literalEnd))
      .copy(base, copyFrom, copyFrom + delta.readUInt32LE(at + 8))
    at = literalEnd
  }
  return result
}
