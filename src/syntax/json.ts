/** JSON has a parser of its own here: the grammar takes much that no JSON reader does. */
import type { ParseError as JsonError } from 'jsonc-parser'
import { positionFinder } from '../text/spans.ts'
import type { ParseError } from './engine/parse-errors.ts'

/** Files whose readers refuse comments. Many other `.json` files have them. */
const STRICT_FILE = /(?:^|[\\/])(?:package|package-lock|composer)\.json$|\.ipynb$/i
/** Files whose readers take a comma after the last item. */
const LENIENT_FILE =
  /(?:^|[\\/])(?:[jt]sconfig[^\\/]*|\.?devcontainer|deno|\.vscode[\\/][^\\/]*)\.json$|\.jsonc$/i
const COMMENT_LINE = /^\s*\/[/*]/m

export async function findJsonErrors(name: string, text: string): Promise<ParseError[]> {
  try {
    JSON.parse(text)
    return []
  } catch {
    const { parse, printParseErrorCode } = await import('jsonc-parser')
    const errors: JsonError[] = []
    const isStrict = STRICT_FILE.test(name)
    try {
      parse(text, errors, {
        disallowComments: isStrict,
        allowTrailingComma: !isStrict && (LENIENT_FILE.test(name) || COMMENT_LINE.test(text)),
        allowEmptyContent: !isStrict,
      })
    } catch (error) {
      if (!(error instanceof RangeError)) throw error
      return [{ from: 0, to: 1, what: 'too deeply nested to say where' }]
    }
    const positionOf = positionFinder(text)
    return errors.map(({ error, offset }) => {
      const { line } = positionOf(offset)
      return {
        from: line,
        to: line + 1,
        what: printParseErrorCode(error)
          .replace(/(?<=[a-z])[A-Z]/g, ' $&')
          .toLowerCase(),
      }
    })
  }
}
