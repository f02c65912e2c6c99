/** Declarations from syntax trees, where there is no server. They are matched by name alone. */
import { listDeclarations } from '../syntax/declarations.ts'
import { languageOf } from '../syntax/languages.ts'
import type { ReadDocument } from './documents.ts'
import type { Location } from './queries.ts'
import { ServerText } from './text.ts'

export const MAX_FILES_PARSED = 200
const NOT_CODE = /^(?:json|yaml|html|css)$/

export function hasGrammar(path: string): boolean {
  return languageOf(path) !== undefined
}

export function isCode(path: string): boolean {
  return hasGrammar(path) && !NOT_CODE.test(languageOf(path)!)
}

export async function findDeclarations(
  paths: readonly string[],
  read: ReadDocument,
  signal: AbortSignal | undefined,
): Promise<Location[]> {
  const locations: Location[] = []
  for (const path of paths.slice(0, MAX_FILES_PARSED)) {
    const document = (await read(path))?.document
    if (!document) continue
    const text = new ServerText(document)
    for (const declaration of (await listDeclarations(document, signal)) ?? [])
      locations.push({ path, start: text.toProtocol(declaration), label: declaration.name })
  }
  return locations
}
