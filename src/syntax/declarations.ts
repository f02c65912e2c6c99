import type { Document } from '../text/document.ts'
import type { Declaration } from './engine/declarations.ts'
import { languageOf, languageOfText, MAX_PARSED_BYTES } from './languages.ts'
import { runJob } from './pool.ts'

export type { Declaration }

const MAX_PARSE_MS = 15_000

/**
 * What a document declares, in the order of its text, without the locals of its functions.
 * Undefined if its name has no grammar, or it is over `MAX_PARSED_BYTES`.
 */
export async function listDeclarations(
  document: Document,
  signal?: AbortSignal,
): Promise<Declaration[] | undefined> {
  if (!languageOf(document.name) || document.content.bytes.length > MAX_PARSED_BYTES)
    return undefined
  const text = document.text()
  return runJob(
    'findDeclarations',
    { language: languageOfText(document.name, text)!, text },
    { timeoutMs: MAX_PARSE_MS, signal },
  )
}
