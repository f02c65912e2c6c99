/** JSON has a parser of its own here: the grammar takes much that no JSON reader does. */
import { yieldIfBusy } from '../event-loop.ts'
import { positionFinder } from '../text/spans.ts'
import type { ParseError } from './engine/parse-errors.ts'

/** Files whose readers refuse comments. Many other `.json` files have them. */
const STRICT_FILE = /(?:^|[\\/])(?:package|package-lock|composer)\.json$|\.ipynb$/i
/** Files whose readers take a comma after the last item. */
const LENIENT_FILE =
  /(?:^|[\\/])(?:[jt]sconfig[^\\/]*|\.?devcontainer|deno|\.vscode[\\/][^\\/]*)\.json$|\.jsonc$/i
const COMMENT_LINE = /^[ \t]*\/[/*]/m

export const MAX_JSON_ERRORS = 1000

/** The first errors. A text that is not JSON at all has one at nearly every word. */
export async function findJsonErrors(name: string, text: string): Promise<ParseError[]> {
  if (isJson(text)) return []
  const { visit, printParseErrorCode } = await import('jsonc-parser')
  await yieldIfBusy()
  const isStrict = STRICT_FILE.test(name)
  const positionOf = positionFinder(text)
  const errors: ParseError[] = []
  const onError = (code: number, offset: number) => {
    const { line } = positionOf(offset)
    const what = printParseErrorCode(code)
      .replace(/(?<=[a-z])[A-Z]/g, ' $&')
      .toLowerCase()
    errors.push({ from: line, to: line + 1, what })
    // The library has no other way to stop.
    if (errors.length === MAX_JSON_ERRORS) throw new RangeError('too many errors')
  }
  try {
    visit(
      text,
      { onError },
      {
        disallowComments: isStrict,
        allowTrailingComma: !isStrict && (LENIENT_FILE.test(name) || COMMENT_LINE.test(text)),
        allowEmptyContent: !isStrict,
      },
    )
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    if (errors.length === 0) return [{ from: 0, to: 1, what: 'too deeply nested to say where' }]
  }
  return errors
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
