import type { Content } from '../../text/content.ts'
import type { MatchedRun } from '../../text/line-map.ts'
import { hasDistinctiveWords, uniquenessTest } from './line-hashes.ts'

/** One equal line in another place may have been typed again; two of a file's own lines in a row have moved. */
const CONVINCING_LINES = 2

/** Blocks that left one place and stand in another, among the lines that are still free on each side. */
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
  if (gone.size < CONVINCING_LINES) return []
  const seeds = [...freeLines(now, isNewFree)].filter(
    ([text, line]) => line >= 0 && (gone.get(text) ?? -1) >= 0,
  )
  if (seeds.length < CONVINCING_LINES) return []

  const isSole = uniquenessTest(now)
  const isOwn = (line: number) => hasDistinctiveWords(content, line) && isSole(now[line]!)
  const used = new Uint8Array(old.length)
  const moves: MatchedRun[] = []
  let done = 0
  for (const [text, seed] of seeds) {
    if (seed < done) continue
    const distance = gone.get(text)! - seed
    const fits = (line: number) =>
      line < now.length &&
      old[line + distance] === now[line] &&
      isNewFree(line) &&
      isOldFree(line + distance) &&
      !used[line + distance]
    if (!fits(seed + 1) && !fits(seed - 1)) continue
    // Upwards it stops at the first line of the file's own: a `}` above a block closes another.
    let from = seed
    while (from > done && fits(from - 1) && hasDistinctiveWords(content, from - 1)) from--
    let to = seed
    let own = 0
    for (; fits(to); to++) if (own < CONVINCING_LINES && isOwn(to)) own++
    if (own < CONVINCING_LINES) continue
    moves.push({ before: from + distance, after: from, count: to - from, moved: true })
    used.fill(1, from + distance, to + distance)
    done = to
  }
  return moves
}
