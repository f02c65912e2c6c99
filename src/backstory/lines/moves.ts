import type { Content } from '../../text/content.ts'
import type { MatchedRun } from '../../text/line-map.ts'
import { hasDistinctiveWords, uniquenessTest } from './line-hashes.ts'

/** One equal line in another place may have been typed again; two distinctive lines in a row have moved. */
const MIN_MOVED_LINES = 2

/** Blocks that left one place and stand in another. Only lines that are not paired yet, on either side, are looked at. */
export function findMoves(
  old: Float64Array,
  content: Content,
  isOldFree: (line: number) => boolean,
  isNewFree: (line: number) => boolean,
): MatchedRun[] {
  const now = content.fingerprints
  const freeLines = (lines: Float64Array, isFree: (line: number) => boolean) => {
    const free = new Map<number, number>()
    for (let line = 0; line < lines.length; line++)
      if (isFree(line)) free.set(lines[line]!, free.has(lines[line]!) ? -1 : line)
    return free
  }
  const gone = freeLines(old, isOldFree)
  if (gone.size < MIN_MOVED_LINES) return []
  const candidates = [...freeLines(now, isNewFree)].filter(
    ([text, line]) => line >= 0 && (gone.get(text) ?? -1) >= 0,
  )
  if (candidates.length < MIN_MOVED_LINES) return []

  const isUnique = uniquenessTest(now)
  const isDistinctive = (line: number) => hasDistinctiveWords(content, line) && isUnique(now[line]!)
  const used = new Uint8Array(old.length)
  const moves: MatchedRun[] = []
  let done = 0
  for (const [text, start] of candidates) {
    if (start < done) continue
    const distance = gone.get(text)! - start
    const fits = (line: number) =>
      line < now.length &&
      old[line + distance] === now[line] &&
      isNewFree(line) &&
      isOldFree(line + distance) &&
      !used[line + distance]
    if (!fits(start + 1) && !fits(start - 1)) continue
    // Upwards it stops at the first common line: a `}` above a block closes another.
    let from = start
    while (from > done && fits(from - 1) && hasDistinctiveWords(content, from - 1)) from--
    let to = start
    let distinctive = 0
    for (; fits(to); to++) if (distinctive < MIN_MOVED_LINES && isDistinctive(to)) distinctive++
    if (distinctive < MIN_MOVED_LINES) continue
    moves.push({ before: from + distance, after: from, count: to - from, moved: true })
    used.fill(1, from + distance, to + distance)
    done = to
  }
  return moves
}
