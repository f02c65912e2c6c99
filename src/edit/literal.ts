/** `old_string` edits. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { findOccurrences, occurs } from '../text/occurrences.ts'
import { positionFinder, type Span } from '../text/spans.ts'
import { lineLabel } from '../text/words.ts'
import { matchLoosely, type TextMatch } from './loose.ts'
import { nearestLines } from './nearest.ts'
import { stripPastedAnchors } from './pasted.ts'
import { MAX_LINES } from './size-limit.ts'

export interface Literal {
  readonly oldText: string
  readonly newText: string
  readonly all: boolean
  /** Do not look for pasted anchors. */
  readonly exact: boolean
}

const MAX_RIVALS_SHOWN = 10
const MAX_RIVALS_COUNTED = 1000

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
    return toSpans(
      haystack,
      text === newText ? matches : matches.map(({ from, to }) => ({ from, to, text })),
    )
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
  const hint = differsInAccents
    ? ' The file encodes its accents another way: edit by anchor.'
    : nearest
      ? ' The nearest rows follow.'
      : ''
  throw refusal('NO_MATCH', `old_string is not in ${subject}.${hint}`, file, [
    { from: within.from + shown.from, to: within.from + shown.to },
  ])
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
