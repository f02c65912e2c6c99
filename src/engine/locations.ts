/** Between the session's files and a server: reading a file for it, and showing the places that it names as anchored rows. */
import { isAbsolute } from 'node:path'
import { Budget } from '../anchors/show.ts'
import { explainError, LineworkError } from '../errors.ts'
import { displayPath, realPath } from '../system/files/paths.ts'
import { MOST_DOCUMENT_BYTES, type Reader } from '../lsp/documents.ts'
import type { Spot } from '../lsp/queries.ts'
import { ServerText } from '../lsp/text.ts'
import { atDesk } from './lock.ts'
import type { Call } from './call.ts'
import type { Desk } from './open-files.ts'
import { configuredEncoding } from './encodings.ts'
import type { Content } from '../text/content.ts'
import { Document } from '../text/document.ts'
import { mergeRanges } from '../text/line-map.ts'
import type { Places } from '../tools/lsp/lsp.ts'

const LONGEST_ROW = 500

/** Reads without the store's lock, which is only needed for an encoding that the session has named. */
export function readerFor(call: Call): Reader {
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
  if (content.bytes.length > MOST_DOCUMENT_BYTES) return undefined
  const name = displayPath(call.root, path)
  const open = (encoding: string | undefined) => Document.open(name, content, encoding)
  return open(undefined)
    .catch(async () =>
      open(
        (await atDesk(call, async (desk) => desk.memory.namedEncodings())).get(path) ??
          (await configuredEncoding(call.settings, name)),
      ),
    )
    .catch(() => undefined)
}

export interface Showing {
  readonly most: number
  /** Rows to show below each place. */
  readonly below?: number
}

/** Files are in the order of their first spots. The rows are our own reading, whatever the server has. */
export async function showSpots(
  call: Call,
  spots: readonly Spot[],
  { most, below = 0 }: Showing,
): Promise<{ places: Places[]; total: number }> {
  const distinct = [
    ...new Map(
      spots.map((spot) => [
        `${spot.path}\0${spot.start.line}\0${spot.start.character}\0${spot.label}`,
        spot,
      ]),
    ).values(),
  ]
  if (distinct.length === 0) return { places: [], total: 0 }
  const places = await atDesk(call, async (desk) => {
    const budget = new Budget({
      rows: most * (1 + below),
      longestRow: LONGEST_ROW,
      rowOverhead: 10,
    })
    const shown: Places[] = []
    let left = most
    for (const [given, own] of Map.groupBy(distinct, (spot) => spot.path)) {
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
          : await showFile(desk, path, chosen, below, budget)
      if (found.hits.length > 0) shown.push(found)
      left -= found.hits.length
    }
    return shown
  })
  return { places, total: distinct.length }
}

async function showFile(
  desk: Desk,
  path: string,
  spots: readonly Spot[],
  below: number,
  budget: Budget,
): Promise<Places> {
  const name = desk.nameOf(path)
  try {
    const file = await desk.openReal(path)
    if (file.document.lineCount === 0) return withoutRows(name, spots, 'empty')
    const text = new ServerText(file.document)
    const lines = spots.map((spot) => text.lineOf(spot.start))
    const excerpts = desk.show(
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
    return { path: name, hits, ...labelsOf(spots.slice(0, hits.length)), excerpts }
  } catch (error) {
    if (!(error instanceof LineworkError)) throw error
    return withoutRows(name, spots, error.message.replace(`${name} `, ''))
  }
}

function withoutRows(path: string, spots: readonly Spot[], problem: string): Places {
  return {
    path,
    hits: spots.map(({ start }) => start.line + 1),
    ...labelsOf(spots),
    excerpts: [],
    problem,
  }
}

function labelsOf(spots: readonly Spot[]): Pick<Places, 'labels'> {
  return spots[0]?.label === undefined ? {} : { labels: spots.map(({ label = '' }) => label) }
}
