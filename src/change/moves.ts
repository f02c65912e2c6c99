/** Finds the blocks that a change removes in one place and adds, unchanged, in another. It reads only the text, so it works for any tool. */
import type { Content } from '../text/content.ts'
import { sizeOf } from '../text/line-map.ts'
import { changedHunks, contentsOf, isText, type FileChange } from './file-change.ts'
import type { Move } from './moved-lines.ts'

/** Fewer equal lines with text are often chance. */
const MIN_MOVED_LINES = 3
const MAX_CHANGED_LINES = 20_000
const MAX_CANDIDATES = 8

interface ChangedLine {
  readonly file: number
  readonly hunk: object
  readonly index: number
  readonly content: Content
  isMoved?: true
}

/** The moves of each file. `names` are the files' paths as they are shown. */
export function findMoves(files: readonly FileChange[], names: readonly string[]): Move[][] {
  const moves = files.map((): Move[] => [])
  const [removed, added] = changedLines(files)
  if (Math.min(removed.length, added.length) < MIN_MOVED_LINES) return moves
  const candidates = Map.groupBy(removed.keys(), (at) => fingerprintOf(removed[at]!))
  const matchLength = (from: number, to: number) => {
    if (removed[from]!.hunk === added[to]!.hunk) return 0
    let count = 0
    const continues = (lines: ChangedLine[], start: number) =>
      lines[start + count]?.hunk === lines[start]!.hunk && !lines[start + count]!.isMoved
    while (
      continues(removed, from) &&
      continues(added, to) &&
      fingerprintOf(removed[from + count]!) === fingerprintOf(added[to + count]!)
    )
      count++
    return count
  }
  const note = (sign: Move['sign'], here: ChangedLine, other: ChangedLine, count: number) =>
    moves[here.file]!.push({
      sign,
      line: here.index + 1,
      count,
      otherLine: other.index + 1,
      ...(other.file !== here.file && { otherPath: names[other.file]! }),
    })

  for (let to = 0; to < added.length; to++) {
    const [best] = (candidates.get(fingerprintOf(added[to]!)) ?? [])
      .slice(0, MAX_CANDIDATES)
      .map((from) => ({ from, count: matchLength(from, to) }))
      .toSorted((left, right) => right.count - left.count)
    if (!best || best.count === 0) continue
    const block = removed.slice(best.from, best.from + best.count)
    if (block.filter(hasText).length >= MIN_MOVED_LINES) {
      for (const line of block) line.isMoved = true
      note('-', block[0]!, added[to]!, best.count)
      note('+', added[to]!, block[0]!, best.count)
    }
    to += best.count - 1
  }
  return moves
}

/** None where there are too many to search. */
function changedLines(files: readonly FileChange[]): [ChangedLine[], ChangedLine[]] {
  const sides: [ChangedLine[], ChangedLine[]] = [[], []]
  for (const [file, change] of files.entries()) {
    if (!isText(change.from) || !isText(change.to)) continue
    const contents = contentsOf(change)
    for (const hunk of changedHunks(change)) {
      for (const [side, range] of [hunk.before, hunk.after].entries()) {
        if (sides[side]!.length + sizeOf(range) > MAX_CHANGED_LINES) return [[], []]
        for (let index = range.from; index < range.to; index++)
          sides[side]!.push({ file, hunk, index, content: contents[side]! })
      }
    }
  }
  return sides
}

const fingerprintOf = ({ content, index }: ChangedLine) => content.fingerprints[index]!

const hasText = ({ content, index }: ChangedLine) => /\S/.test(content.rawText(index, index + 1))
