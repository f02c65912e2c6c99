import { LineworkError } from '../errors.ts'
import type { Content } from '../text/content.ts'
import { clip } from '../text/words.ts'

/** All but tab, LF and CR. A form feed on a line of its own is a page break. */
// oxlint-disable-next-line no-control-regex
const CONTROL = /[\0-\x08\v\x0e-\x1f\x7f]|(?<=[^\n])\f|\f(?=[^\r\n])/g
const QUOTED_LENGTH = 20

/**
 * Refuses a raw control character, unless the file has that one already. It is nearly always an escape that JSON has
 * decoded: `"\u0000"` in code, or the `\f` of `\frac`. `remedy` says how to ask for it on purpose.
 */
export function requireNoControlCharacters(
  text: string,
  existing?: Content,
  remedy = 'If the raw character is meant, pass exact: true.',
): void {
  const allowed = new Set<string>()
  for (const { 0: character, index } of text.matchAll(CONTROL)) {
    if (allowed.has(character)) continue
    if (!existing?.rawText(0, existing.lineCount).includes(character)) {
      const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')
      const start = Math.max(0, index - QUOTED_LENGTH)
      const quote = clip(text.slice(start).toWellFormed(), 2 * QUOTED_LENGTH)
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `The new text holds the raw control character U+${code}, in ${JSON.stringify(quote)}. For an escape, double its backslash. ${remedy}`,
      )
    }
    allowed.add(character)
  }
}
