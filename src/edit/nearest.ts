import type { LineRange } from '../text/line-map.ts'

const MAX_QUOTE_LINES = 40
const MAX_WORDS = 400
/** A word in more lines of the quote than this says little about where it starts. */
const MAX_PLACES_PER_WORD = 4

/** The lines that most resemble a quote that did not match. Each shared word votes for where the quote would start; rare words count more. */
export function nearestLines(lines: readonly string[], quote: string): LineRange | undefined {
  const quoted = quote.split('\n').slice(0, MAX_QUOTE_LINES)
  const words = new Map<string, { offsets: number[]; lines: number[] }>()
  for (const [offset, line] of quoted.entries()) {
    for (const word of wordsOf(line)) {
      if (!words.has(word) && words.size < MAX_WORDS) words.set(word, { offsets: [], lines: [] })
      words.get(word)?.offsets.push(offset)
    }
  }
  for (const [index, line] of lines.entries())
    for (const word of wordsOf(line)) words.get(word)?.lines.push(index)

  const votes = new Float64Array(lines.length)
  for (const word of words.values()) {
    for (const offset of word.offsets.slice(0, MAX_PLACES_PER_WORD))
      for (const line of word.lines)
        votes[Math.max(0, line - offset)]! += 1 / Math.sqrt(word.lines.length)
  }
  const from = votes.reduce((best, vote, line) => (vote > votes[best]! ? line : best), 0)
  return votes[from] ? { from, to: from + quoted.length } : undefined
}

function wordsOf(line: string): Set<string> {
  return new Set(line.match(/\p{sc=Han}|[\p{L}\p{N}_]+/gu) ?? line.match(/\S+/g))
}
