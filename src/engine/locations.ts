/** Between the session's files and a server: reading a file for it, and showing the places that it names as anchored rows. */
import { isAbsolute } from 'node:path'
import { explainError } from '../errors.ts'
import { MAX_DOCUMENT_BYTES, type ReadDocument } from '../lsp/documents.ts'
import type { Location } from '../lsp/queries.ts'
import { ServerText } from '../lsp/text.ts'
import { realPath } from '../system/files/paths.ts'
import type { Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import type { Call } from './call.ts'
import { showHits, type FileHits, type Hit, type Places } from './hits.ts'
import { withLock } from './lock.ts'
import { decodeText } from './read-text.ts'

const MAX_URIS = 10

/** Reads without the store's lock. */
export function readerFor(call: Call): ReadDocument {
  return async (path) => {
    try {
      const snapshot = call.access.readDenial?.(path) ? undefined : await call.files.read(path)
      if (snapshot?.kind !== 'file') return undefined
      const document = await decodeFor(call, path, snapshot.content)
      return (
        document && { document, settledVersion: snapshot.recent ? undefined : snapshot.version }
      )
    } catch (error) {
      if (explainError(error).code === 'INTERNAL') throw error
      return undefined
    }
  }
}

export async function decodeFor(
  call: Call,
  path: string,
  content: Content,
): Promise<Document | undefined> {
  if (content.bytes.length > MAX_DOCUMENT_BYTES) return undefined
  return decodeText(call, path, content)
}

export interface Showing {
  readonly most: number
  /** Rows to show below each place. */
  readonly below?: number
}

/** Files are in the order of their first locations. The rows are our own reading, whatever the server has. */
export async function showLocations(
  call: Call,
  locations: readonly Location[],
  { most, below = 0 }: Showing,
): Promise<{ places: Places[]; total: number }> {
  const distinct = [
    ...new Map(
      locations.map((location) => [
        `${location.path}\0${location.start.line}\0${location.start.character}\0${location.label}`,
        location,
      ]),
    ).values(),
  ]
  if (distinct.length === 0) return { places: [], total: 0 }
  const byPath = Map.groupBy(distinct, ({ path }) => (isAbsolute(path) ? realPath(path) : path))
  const hitsIn = (path: string, document?: Document): FileHits => {
    const text = document && new ServerText(document)
    const hits = byPath.get(path)!.map(({ start, end, label }): Hit => {
      const line = text?.lineOf(start) ?? start.line
      const spans =
        text && end ? [{ start: text.fromProtocol(start), end: text.fromProtocol(end) }] : []
      return { line, rows: [{ from: line, to: line + 1 + below }], spans, label }
    })
    return { hits: hits.toSorted((left, right) => left.line - right.line), total: hits.length }
  }
  const files = [...byPath.keys()].filter(
    (path) => isAbsolute(path) && !call.access.readDenial?.(path),
  )
  const places = await withLock(call, (openFiles) =>
    showHits(openFiles, files, hitsIn, { maxHits: most, maxRows: most * (1 + below) }),
  )
  // Such as a class inside a JAR, which a server names by a URI of its own.
  const others = [...byPath.keys()].filter((path) => !isAbsolute(path)).slice(0, MAX_URIS)
  for (const path of others) {
    const hits = hitsIn(path).hits.slice(0, most)
    const labels = hits.flatMap(({ label }) => label ?? [])
    places.push({
      path,
      hits: hits.map(({ line }) => line + 1),
      ...(labels.length > 0 && { labels }),
      excerpts: [],
      problem: 'not a file',
    })
  }
  return { places, total: distinct.length }
}
