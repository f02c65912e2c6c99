/** `old_string` edits. */
import type { SeenFile } from '../anchors/show.ts'
import { refusal, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import type { LineRange } from '../text/mapping.ts'
import { positionFinder, type Span } from '../text/spans.ts'
import { lineLabel } from '../text/words.ts'
import { matchLoosely, type TextMatch } from './loose.ts'
import { nearestLines } from './nearest.ts'
import { stripPastedAnchors } from './pasted.ts'

export interface Literal {
  readonly oldText: string
  readonly newText: string
  readonly all: boolean
  /** Do not look for pasted anchors. */
  readonly exact: boolean
}

const MOST_RIVALS_SHOWN = 10
const MOST_REPLACEMENTS = 1_000_000

/** Line breaks match whatever the file's endings are. */
export function findSpans(context: AnchorContext, file: SeenFile, within: LineRange, literal: Literal): Span[] {
  const { document } = file
  const haystack = document.text(within.from, within.to)
  const toSpans = (matches: readonly TextMatch[]): Span[] => {
    const positionAt = positionFinder(haystack, within.from)
    return matches.map(({ from, to, text }) => ({ start: positionAt(from), end: positionAt(to), text }))
  }
  const linesOf = (matches: readonly TextMatch[]): LineRange[] => {
    const positionAt = positionFinder(haystack, within.from)
    return matches.map(({ from, to }) => {
      const { line } = positionAt(from)
      return { from: line, to: line + haystack.slice(from, to - 1).split('\n').length }
    })
  }
  const subject = within.to - within.from === document.lineCount ? document.name : `lines ${lineLabel(within.from, within.to)} of ${document.name}`

  let oldText = literal.oldText.replaceAll('\r\n', '\n')
  let newText = literal.newText.replaceAll('\r\n', '\n')
  if (!literal.exact && !haystack.includes(oldText)) oldText = stripPastedAnchors(context, file, oldText, within)
  // Without replace_all, matches that overlap each other compete as well.
  const offsets = findAll(haystack, oldText, literal.all ? oldText.length : 1, literal.all ? MOST_REPLACEMENTS + 1 : 1000)
  const matchesAt = (some: readonly number[]) => some.map((from) => ({ from, to: from + oldText.length, text: newText }))

  if (offsets.length > MOST_REPLACEMENTS) throw new LineworkError('TOO_LARGE', `old_string occurs over ${MOST_REPLACEMENTS} times in ${subject}. Narrow it with \`in\`.`)
  if (offsets.length > 1 && !literal.all) {
    const times = offsets.length === 1000 ? '1000 or more' : offsets.length
    const rivals = linesOf(matchesAt(offsets.slice(0, MOST_RIVALS_SHOWN))).map(({ from, to }) => ({ from, to: Math.min(to, from + 3) }))
    throw refusal('AMBIGUOUS_MATCH', `old_string occurs ${times} times in ${subject}. Pick one with \`in\` and its anchor, quote more, or set replace_all.`, file, rivals)
  }
  if (offsets.length > 0) {
    if (!literal.exact) newText = stripPastedAnchors(context, file, newText, linesOf(matchesAt(offsets.slice(0, 1)))[0])
    return toSpans(matchesAt(offsets))
  }

  const loose = literal.exact ? undefined : matchLoosely(haystack, oldText, stripPastedAnchors(context, file, newText))
  if (loose) {
    context.note("old_string matched only loosely (blanks or look-alike marks differ). Outside the part that you changed, the file's own characters were kept.")
    return toSpans([loose])
  }
  const nearest = nearestLines(document.lines(within.from, within.to), oldText)
  const shown = nearest ?? { from: 0, to: Math.min(within.to - within.from, 10) }
  throw refusal('NO_MATCH', `old_string is not in ${subject}.${nearest ? ' The nearest rows follow.' : ''}`, file, [{ from: within.from + shown.from, to: within.from + shown.to }])
}

function findAll(haystack: string, needle: string, stride: number, most: number): number[] {
  const offsets: number[] = []
  if (needle === '') return offsets
  for (let at = haystack.indexOf(needle); at !== -1 && offsets.length < most; at = haystack.indexOf(needle, at + stride)) offsets.push(at)
  return offsets
}
