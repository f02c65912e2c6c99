/** In YAML, the line breaks at the end of a `|` or `>` text can be part of its value. An edit by name must not change them. */
import { LineworkError } from '../errors.ts'
import { formatOf } from '../syntax/languages.ts'
import type { Document } from '../text/document.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { isRemoval, type Claim } from './claim.ts'
import { indentationOf, isBlank } from './indent.ts'

/** `|+` keeps the empty lines after it. */
const KEEPS_EMPTY_LINES = /[:-] +(?:[&!]\S* +)*[|>]\d?\+\d?(?: +#.*| *)$/m
/** All but `|-` keep the ending of their last line. */
const KEEPS_LAST_ENDING = /(?:^ *|[:?-] +)(?:[&!]\S* +)*[|>]\d?\+?\d?(?: +#.*| *)$/m

/** Whether the last of so many lines lies under one that opens a `|+` text, or that fits another `opener`. */
export function endsInKeptText(
  count: number,
  textOf: (line: number) => string,
  opener = KEEPS_EMPTY_LINES,
): boolean {
  for (let line = count - 1, depth = Infinity; line >= 0 && depth > 0; line--) {
    const text = textOf(line)
    if (isBlank(text) || indentationOf(text).length >= depth) continue
    if (opener.test(text)) return true
    depth = indentationOf(text).length
  }
  return false
}

/** Refuses where a text ends the file with no newline. Anywhere else it would have one, and so another value. */
export function requireNoOpenText(document: Document): void {
  const { name, content, lineCount } = document
  if (formatOf(name) !== 'yaml' || !content.lacksFinalNewline) return
  if (!endsInKeptText(lineCount, (line) => document.line(line), KEEPS_LAST_ENDING)) return
  throw new LineworkError(
    'UNSUPPORTED',
    `${name} has no final newline, so a name would change the value of a \`|\` or \`>\` text that is or becomes its end. Add the newline first, or use anchors.`,
  )
}

/** Refuses claims by name after which a text starts or stops being the end of a file with no final newline. */
export function requireSameEndings(
  document: Document,
  revised: Document,
  claims: readonly Claim[],
  placed: readonly LineRange[],
): void {
  if (!document.content.lacksFinalNewline || !claims.some(({ layout }) => layout)) return
  const atEnd = claims.filter(({ to }) => to === document.lineCount)
  const isAppended = atEnd.some((claim) => sizeOf(claim) === 0)
  const isDropped = atEnd.some((claim) => sizeOf(claim) > 0 && (isRemoval(claim) || claim.isTyped))
  if (isAppended && !isDropped) requireNoOpenText(document)
  // Typed text has no old value to keep.
  const last = placed.findLastIndex((range) => sizeOf(range) > 0 && range.to === revised.lineCount)
  if ((isAppended || isDropped) && !claims[last]?.isTyped) requireNoOpenText(revised)
}
