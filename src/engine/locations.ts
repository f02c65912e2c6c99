/** Between the session's files and a server: reading a file for it, and showing the places that it names as anchored rows. */
import { isAbsolute } from 'node:path'
import { Budget } from '../anchors/show.ts'
import { explainError, LineworkError } from '../errors.ts'
import { MAX_DOCUMENT_BYTES, type ReadDocument } from '../lsp/documents.ts'
import type { Location } from '../lsp/queries.ts'
import { ServerText } from '../lsp/text.ts'
import { realPath } from '../system/files/paths.ts'
import type { Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import { mergeRanges } from '../text/line-map.ts'
import type { Call } from './call.ts'
import type { Places } from './hits.ts'
import { withLock } from './lock.ts'
import type { OpenFiles } from './open-files.ts'
import { decodeText } from './read-text.ts'

const MAX_ROW_LENGTH = 500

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
  const places = await withLock(call, async (openFiles) => {
    const budget = new Budget({
      rows: most * (1 + below),
      maxRowLength: MAX_ROW_LENGTH,
      rowOverhead: 10,
    })
    const shown: Places[] = []
    let left = most
    for (const [given, own] of Map.groupBy(distinct, (location) => location.path)) {
      if (left <= 0 || budget.isSpent) break
      const path = isAbsolute(given) ? realPath(given) : undefined
      if (path !== undefined && call.access.readDenial?.(path)) continue
      const chosen = own
        .toSorted((first, second) => first.start.line - second.start.line)
        .slice(0, left)
      budget.bytes -= chosen.reduce((sum, { label = '' }) => sum + label.length, given.length)
      const found =
        path === undefined
          ? withoutRows(given, chosen, 'not a file')
          : await showFile(openFiles, path, chosen, below, budget)
      if (found.hits.length > 0) shown.push(found)
      left -= found.hits.length
    }
    return shown
  })
  return { places, total: distinct.length }
}

async function showFile(
  openFiles: OpenFiles,
  path: string,
  locations: readonly Location[],
  below: number,
  budget: Budget,
): Promise<Places> {
  const name = openFiles.nameOf(path)
  try {
    const file = await openFiles.openReal(path)
    if (file.document.lineCount === 0) return withoutRows(name, locations, 'empty')
    const text = new ServerText(file.document)
    const lines = locations.map((location) => text.lineOf(location.start))
    const excerpts = openFiles.show(
      file,
      mergeRanges(
        lines.map((from) => ({ from, to: from + 1 + below })),
        file.document.lineCount,
      ),
      budget,
    )
    const last = excerpts.at(-1)
    const hits = lines
      .map((line) => line + 1)
      .filter((line) => last && line < last.offset + last.lines.length)
    return { path: name, hits, ...labelsOf(locations.slice(0, hits.length)), excerpts }
  } catch (error) {
    if (!(error instanceof LineworkError)) throw error
    return withoutRows(name, locations, error.message.replace(`${name} `, ''))
  }
}

function withoutRows(path: string, locations: readonly Location[], problem: string): Places {
  return {
    path,
    hits: locations.map(({ start }) => start.line + 1),
    ...labelsOf(locations),
    excerpts: [],
    problem,
  }
}

function labelsOf(locations: readonly Location[]): Pick<Places, 'labels'> {
  return locations[0]?.label === undefined
    ? {}
    : { labels: locations.map(({ label = '' }) => label) }
}
