/** Which parts of a line to mark: a search's matches, and the words that a change touched. */
import { diffArrays } from 'diff'
import { RE2JS } from 're2js'

/** UTF-16 offsets, the end excluded. A line's marks are sorted and do not overlap. */
export type Mark = readonly [from: number, to: number]

/**
 * RE2 reads nearly all of ripgrep's syntax and, like it, takes linear time, where the browser's own engine could freeze the page.
 * A pattern that it cannot read marks nothing.
 */
export function matchFinder(
  pattern: string,
  { literal, ignoreCase }: { literal: boolean; ignoreCase: boolean },
): (line: string) => Mark[] {
  let expression: RE2JS
  try {
    expression = RE2JS.compile(
      literal ? RE2JS.quote(pattern) : pattern,
      ignoreCase ? RE2JS.CASE_INSENSITIVE : 0,
    )
  } catch {
    return () => []
  }
  return (line) => {
    const marks: Mark[] = []
    for (const matcher = expression.matcher(line); matcher.find();)
      if (matcher.end() > matcher.start()) marks.push([matcher.start(), matcher.end()])
    return marks
  }
}

const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}_])+|[^\S\n]+|[^]/gu
const MAX_WORD_EDITS = 300
/** Where less than this share of the shorter side survives, the lines were rewritten and marks would be noise. */
const MIN_SHARED = 0.4

/** The marks of each removed line, then of each line that replaced them. */
export function changedWords(removed: readonly string[], added: readonly string[]): Mark[][] {
  const wordsOf = (lines: readonly string[]): string[] => lines.join('\n').match(WORD) ?? []
  const [before, after] = [wordsOf(removed), wordsOf(added)]
  const parts =
    before.length > 0 && after.length > 0
      ? diffArrays(before, after, { maxEditLength: MAX_WORD_EDITS })
      : undefined
  const ink = (words: readonly string[]) => words.join('').replace(/\s/g, '').length
  if (
    !parts ||
    ink(parts.flatMap((part) => (part.added || part.removed ? [] : part.value))) <
      MIN_SHARED * Math.min(ink(before), ink(after))
  )
    return []

  const marksOf = (side: typeof parts) => {
    const lines: Mark[][] = [[]]
    let column = 0
    for (const part of side) {
      part.value
        .join('')
        .split('\n')
        .forEach((text, index) => {
          if (index > 0) column = 0
          if (index > 0) lines.push([])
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
