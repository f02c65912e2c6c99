import { messageOf } from '../errors.ts'
import type { Document } from '../text/document.ts'
import { clip } from '../text/words.ts'

const JSON_FILE = /\.(?:json|ipynb)$/i
const MOST_CHECKED_BYTES = 8 * 1024 * 1024

export interface SyntaxProblem {
  readonly message: string
  /** Zero-based, where it is known. */
  readonly line: number | undefined
}

/** The syntax error that a change introduced. A file that was already broken gets no report. */
export async function findNewSyntaxProblem(before: Document | undefined, after: Document): Promise<SyntaxProblem | undefined> {
  if (!JSON_FILE.test(after.name) || after.content.bytes.length > MOST_CHECKED_BYTES) return undefined
  const problem = jsonProblem(after)
  return problem && before && !jsonProblem(before) ? problem : undefined
}

function jsonProblem(document: Document): SyntaxProblem | undefined {
  try {
    JSON.parse(document.text())
    return undefined
  } catch (error) {
    const line = /\(line (\d+)/.exec(messageOf(error))?.[1]
    return { message: `${document.name} is no longer valid JSON: ${clip(messageOf(error).replaceAll('\n', ' '), 160)}`, line: line ? Number(line) - 1 : undefined }
  }
}
