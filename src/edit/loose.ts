/** Matches a quote that differs from the file only where the edit changes nothing: tabs for spaces, trailing blanks, look-alike marks. */
import { commonHead, commonTail } from '../text/align.ts'
import { LOOK_ALIKES } from '../text/look-alikes.ts'
import { occurs } from '../text/occurrences.ts'
import { escapeRegExp } from '../text/words.ts'

export interface TextMatch {
  readonly from: number
  readonly to: number
  readonly text: string
}

const MAX_QUOTE_LENGTH = 4000
const LOOSE_CHARACTERS = new RegExp(`[\\t${LOOK_ALIKES.join('').replace('-', '\\-')}]+`, 'g')

/** Replaces only the part in which `oldText` and `newText` differ. That part must match exactly, in exactly one place. */
export function matchLoosely(
  haystack: string,
  oldText: string,
  newText: string,
): TextMatch | undefined {
  if (oldText.length > MAX_QUOTE_LENGTH) return undefined
  // The pattern below is slow where it nearly matches everywhere, so first look for what it holds exactly.
  const exactPart = oldText.replace(LOOSE_CHARACTERS, '')
  if (exactPart !== '' && !occurs(haystack.replace(LOOSE_CHARACTERS, ''), exactPart))
    return undefined
  const head = commonHead(oldText, newText)
  const tail = commonTail(oldText.slice(head), newText.slice(head))
  const [before, after] = [oldText.slice(0, head), oldText.slice(oldText.length - tail)]
  const pattern = new RegExp(
    `(${normalize(before, true)})(${escapeRegExp(oldText.slice(head, oldText.length - tail))})${normalize(after, false)}`,
    'gm',
  )
  const match = pattern.exec(haystack)
  if (!match) return undefined
  pattern.lastIndex = match.index + 1
  if (pattern.test(haystack)) return undefined

  const text = newText.slice(head, newText.length - tail)
  // New indentation in the quote's style would be mixed into the file's.
  const bringsIndentation =
    /\n[ \t]/.test(text + after.slice(0, 1)) ||
    (/(?:^|\n)[ \t]*$/.test(before) && /^[ \t]/.test(text + match[2]))
  if (bringsIndentation && match[0].includes('\t') !== oldText.includes('\t')) return undefined
  const from = match.index + match[1]!.length
  return { from, to: from + match[2]!.length, text }
}

function normalize(quote: string, startsQuote: boolean): string {
  return quote.replace(/(?<=^|\n)[ \t]+|[ \t]*\n|[^]/g, (part, offset: number) => {
    if (part.endsWith('\n')) return '[ \\t]{0,80}\\n'
    const isIndentation =
      /^[ \t]/.test(part) && (offset === 0 ? startsQuote : quote[offset - 1] === '\n')
    if (isIndentation) return `(?:${part}|^${part.includes('\t') ? ' ' : '\\t'}{1,80})`
    const alikes = LOOK_ALIKES.find((group) => part.length === 1 && group.includes(part))
    return alikes ? `[${alikes}]` : escapeRegExp(part)
  })
}
