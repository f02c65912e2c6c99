/** The words of a line that a change touched. */
import { diffArrays } from 'diff'

/** UTF-16 offsets, the end excluded. A line's marks are sorted and do not overlap. */
export type Mark = readonly [from: number, to: number]

const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}_])+|[^\S\n]+|[^]/gu
const MAX_WORD_EDITS = 300
/** Where less than this share of the shorter side survives, the lines were rewritten and marks would be noise. */
const MIN_SHARED = 0.4
/** So that `naïve` against a look-alike is marked, though no word is shared. */
const MAX_ALWAYS_MARKED_WORDS = 3

/** The marks of each removed line, then of each line that replaced them. */
export function changedWords(removed: readonly string[], added: readonly string[]): Mark[][] {
  const together = compare(removed, added)
  if (together) return together
  // Many small changes, such as a blank gone from each of 400 lines, are found line by line.
  const marks: Mark[][] = []
  const partners = new Map(added.map((line, index) => [lettersOf(line), index]))
  for (const [index, line] of removed.entries()) {
    const partner = removed.length === added.length ? index : partners.get(lettersOf(line))
    const pair = partner === undefined ? undefined : compare([line], [added[partner]!])
    if (!pair) continue
    marks[index] = pair[0]!
    marks[removed.length + partner!] = pair[1]!
  }
  return marks
}

const lettersOf = (line: string) => line.replace(/[\s\p{C}]/gu, '')

/** Undefined where the two sides have too little in common. */
function compare(removed: readonly string[], added: readonly string[]): Mark[][] | undefined {
  const wordsOf = (lines: readonly string[]): string[] => lines.join('\n').match(WORD) ?? []
  const [before, after] = [wordsOf(removed), wordsOf(added)]
  const parts =
    removed.length > 0 &&
    added.length > 0 &&
    diffArrays(before, after, { maxEditLength: MAX_WORD_EDITS })
  if (!parts) return undefined
  const shared = parts.flatMap((part) => (part.added || part.removed ? [] : part.value))
  const [sharedLength, ...lengths] = [shared, before, after].map(
    (words) => lettersOf(words.join('')).length,
  )
  const isShort = Math.max(before.length, after.length) <= MAX_ALWAYS_MARKED_WORDS
  if (!isShort && sharedLength! < MIN_SHARED * Math.min(...lengths)) return undefined

  const marksOf = (side: typeof parts) => {
    const lines: Mark[][] = [[]]
    let column = 0
    for (const part of side) {
      part.value
        .join('')
        .split('\n')
        .forEach((text, index) => {
          if (index > 0) {
            column = 0
            lines.push([])
          }
          if ((part.added || part.removed) && text)
            lines.at(-1)!.push([column, column + text.length])
          column += text.length
        })
    }
    return lines
  }
  return [
    ...marksOf(parts.filter((part) => !part.added)),
    ...marksOf(parts.filter((part) => !part.removed)),
  ]
}
