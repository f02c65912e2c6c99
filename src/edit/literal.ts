/** `old_string` edits. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { findOccurrences, occurs } from '../text/occurrences.ts'
import { positionFinder, type Span } from '../text/spans.ts'
import { lineLabel } from '../text/words.ts'
import { indentationOf, isBlank } from './indent.ts'
import { matchLoosely, type TextMatch } from './loose.ts'
import { nearestLines } from './nearest.ts'
import { stripPastedAnchors } from './pasted.ts'
import { MAX_LINES } from './size-limit.ts'

export interface Literal {
  readonly oldText: string
  readonly newText: string
  readonly all: boolean
  /** Take both texts as they are. */
  readonly exact: boolean
}

const MAX_RIVALS_SHOWN = 10
const MAX_RIVALS_COUNTED = 1000
const MAX_INDENTATION_LENGTH = 200
const OPENS_BLOCK = /[:{([]\s*$/
const CLOSES_BLOCK = /^\s*(?:[)\]}#]|<\/|(?:else|elif|except|finally|end|fi|done|case)\b)/

/** The text of some lines, with LF for every ending, so that line breaks match whatever the file's endings are. */
interface Haystack {
  readonly text: string
  readonly firstLine: number
}

export function findSpans(
  context: AnchorContext,
  file: OpenFile,
  within: LineRange,
  literal: Literal,
): Span[] {
  const { document } = file
  const clean = (text: string, replaced?: LineRange) =>
    literal.exact ? text : stripPastedAnchors(context, file, text, replaced)
  const haystackOf = ({ from, to }: LineRange): Haystack => ({
    text: document.text(from, to),
    firstLine: from,
  })
  const subject =
    sizeOf(within) === document.lineCount
      ? document.name
      : `lines ${lineLabel(within.from, within.to)} of ${document.name}`
  const newText = literal.newText.replaceAll('\r\n', '\n')
  let oldText = literal.oldText.replaceAll('\r\n', '\n')
  if (oldText === newText && literal.oldText !== literal.newText)
    context.note("edit keeps each line's ending. To convert endings, use write with raw: true.")
  let haystack = haystackOf(document.narrow(within, oldText))
  if (!occurs(haystack.text, oldText)) {
    haystack = haystackOf(within)
    oldText = clean(oldText, within)
  }

  // Without replace_all, matches that overlap each other compete as well.
  const offsets = findOccurrences(
    haystack.text,
    oldText,
    literal.all ? { most: MAX_LINES + 1 } : { most: MAX_RIVALS_COUNTED, overlapping: true },
  )
  if (offsets.length > MAX_LINES)
    throw new LineworkError(
      'TOO_LARGE',
      `old_string occurs over ${MAX_LINES} times in ${subject}. Narrow it with \`in\`.`,
    )
  const matches = offsets.map((from) => ({ from, to: from + oldText.length, text: newText }))
  const [first, ...rivals] = toSpans(haystack, matches.slice(0, MAX_RIVALS_SHOWN)).map(linesOf)
  if (first && (literal.all || rivals.length === 0)) {
    const text = clean(newText, first)
    const spans = toSpans(
      haystack,
      text === newText ? matches : matches.map(({ from, to }) => ({ from, to, text })),
    )
    if (!literal.exact) requireWholeIndentation(file, spans, oldText)
    return spans
  }
  if (first) {
    const times = `${offsets.length}${offsets.length === MAX_RIVALS_COUNTED ? ' or more' : ''}`
    const starts = [first, ...rivals].map(({ from, to }) => ({ from, to: Math.min(to, from + 3) }))
    throw refusal(
      'AMBIGUOUS_MATCH',
      `old_string occurs ${times} times in ${subject}. Pick one with \`in\` and its anchor, quote more, or set replace_all.`,
      file,
      starts,
    )
  }

  const loose = literal.exact ? undefined : matchLoosely(haystack.text, oldText, clean(newText))
  if (loose) {
    context.note(
      "old_string matched only loosely (blanks or look-alike marks differ). Outside the part that you changed, the file's own characters were kept.",
    )
    return toSpans(haystack, [loose])
  }
  const nearest = nearestLines(haystack.text.split('\n'), oldText)
  const shown = nearest ?? { from: 0, to: Math.min(sizeOf(within), 10) }
  const differsInAccents =
    /\P{ASCII}/u.test(oldText) && occurs(haystack.text.normalize(), oldText.normalize())
  let hint = nearest ? ' The nearest rows follow.' : ''
  if (differsInAccents) hint = ' The file encodes its accents another way: edit by anchor.'
  throw refusal('NO_MATCH', `old_string is not in ${subject}.${hint}`, file, [
    { from: within.from + shown.from, to: within.from + shown.to },
  ])
}

/** A quote of one line that lacks some of its indentation still matches, but the lines that it adds lack that too. */
function requireWholeIndentation(file: OpenFile, spans: readonly Span[], oldText: string): void {
  const [first = '', ...added] = spans[0]!.text.split('\n')
  if (oldText.trimEnd().includes('\n') || isBlank(oldText) || added.every(isBlank)) return
  const next = added[0]!
  const looksShort = (missing: string) => {
    if (indentationOf(oldText) !== '') return true
    // A quote with no indentation at all is usual, so there only the added lines can tell.
    if (added.includes(oldText.trimEnd())) return true
    if (isBlank(next) || CLOSES_BLOCK.test(next)) return false
    return indentationOf(next).length <= (OPENS_BLOCK.test(first) ? missing.length : 0)
  }
  const short = spans.find(({ start }) => {
    if (start.column === 0 || start.column > MAX_INDENTATION_LENGTH) return false
    const missing = file.document.line(start.line).slice(0, start.column)
    return isBlank(missing) && looksShort(missing)
  })
  if (short)
    throw refusal(
      'BAD_ARGUMENTS',
      `old_string leaves out indentation of line ${short.start.line + 1}, so the added lines could land at the wrong depth. Give both strings with their whole indentation.`,
      file,
      [linesOf(short)],
    )
}

function toSpans({ text, firstLine }: Haystack, matches: readonly TextMatch[]): Span[] {
  // Two finders, because competing matches may overlap and each finder only goes forward.
  const [startAt, endAt] = [positionFinder(text, firstLine), positionFinder(text, firstLine)]
  return matches.map((match) => ({
    start: startAt(match.from),
    end: endAt(match.to),
    text: match.text,
  }))
}

export function linesOf({ start, end }: Span): LineRange {
  return { from: start.line, to: Math.max(start.line + 1, end.line + Math.sign(end.column)) }
}
