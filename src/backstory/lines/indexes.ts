/**
 * Two indexes that lead from a file's text to the few versions worth comparing it with, however many there are. They only
 * suggest: the comparison decides. Marks find the version in which a line was written; signatures find a file's former names.
 */
import type { Store } from '../../system/store/store.ts'
import { firstIndex, type LineRange } from '../../text/line-map.ts'
import { hasDistinctiveWords, type CurrentHashes } from './line-hashes.ts'
import { hashOf, lengthOf } from './normalized-hash.ts'
import type { Version } from './versions.ts'

const MIN_MARKED_LENGTH = 3
/** Of a longer run of new lines, only one line in this many is marked. */
const SAMPLING = 8
const MAX_MARKS = 256
const VERSIONS_PER_MARK = 2
/** The line itself, and its seams with both neighbours. */
const PROBES_PER_LINE = 3
/** A file's signature is the few lowest hashes of its lines. Most of them outlast an edit. */
const SIGNATURE_SIZE = 4
const SIGNATURE_PROBES = 32
const MAX_RELATIVES = 64

type EssenceOf = (line: number) => number

/** Two neighbours make a mark even of lines that are common on their own. */
const seamAbove = (normalizedHashOf: EssenceOf, line: number) =>
  (Math.imul(line > 0 ? hashOf(normalizedHashOf(line - 1)) : 1, 31) +
    hashOf(normalizedHashOf(line))) >>>
  0

export function indexVersion(
  store: Store,
  { id, file }: Version,
  written: readonly LineRange[],
  lineCount: number,
  normalizedHashOf: EssenceOf,
): void {
  const hashes = new Set<number>()
  for (const { from, to } of written) {
    hashes.add(seamAbove(normalizedHashOf, from))
    if (to < lineCount) hashes.add(seamAbove(normalizedHashOf, to))
    for (let line = from; line < to && hashes.size < MAX_MARKS; line++) {
      const normalizedHash = normalizedHashOf(line)
      if (
        lengthOf(normalizedHash) >= MIN_MARKED_LENGTH &&
        (line - from < SAMPLING || hashOf(normalizedHash) % SAMPLING === 0)
      )
        hashes.add(hashOf(normalizedHash))
    }
    if (hashes.size >= MAX_MARKS) break
  }
  if (hashes.size > 0)
    store.run(
      'INSERT OR IGNORE INTO marks SELECT ?, value, ? FROM json_each(?)',
      file,
      id,
      JSON.stringify([...hashes]),
    )
}

/** The versions of a file in which any of `lines` may have been written, each with those lines. First come the newest that a line of the file's own words leads to. */
export function findVersions(
  store: Store,
  file: number,
  { normalizedHash, content }: CurrentHashes,
  lines: readonly number[],
): [version: number, lines: number[]][] {
  const normalizedHashOf = (line: number) => normalizedHash[line]!
  const probes = lines.flatMap((line) => [
    hashOf(normalizedHash[line]!),
    seamAbove(normalizedHashOf, line),
    line + 1 < normalizedHash.length ? seamAbove(normalizedHashOf, line + 1) : -1,
  ])
  const hits = store.all<{ probe: number; version: number }>(
    `SELECT probe.key AS probe, version FROM json_each(?2) AS probe CROSS JOIN marks ON file = ?1 AND hash = probe.value
       AND version IN (SELECT version FROM marks WHERE file = ?1 AND hash = probe.value ORDER BY version DESC LIMIT ${VERSIONS_PER_MARK})`,
    file,
    JSON.stringify(probes),
  )
  const found = Array.from(
    Map.groupBy(hits, (hit) => hit.version),
    ([version, its]) => {
      const marked = its.map((hit) => lines[Math.floor(hit.probe / PROBES_PER_LINE)]!)
      return {
        version,
        marked,
        weight: Number(marked.some((line) => hasDistinctiveWords(content, line))),
      }
    },
  )
  return found
    .toSorted((left, right) => right.weight - left.weight || right.version - left.version)
    .map(({ version, marked }) => [version, marked])
}

export function indexSimilarity(
  store: Store,
  file: number,
  normalizedHashes: Float64Array,
  isWholeFile: boolean,
): void {
  store.run(
    'INSERT OR IGNORE INTO signatures SELECT value, ? FROM json_each(?)',
    file,
    lowestHashes(normalizedHashes, isWholeFile ? SIGNATURE_SIZE : 1),
  )
}

/** The files that have had lines in common with these, the last changed first. */
export function findSimilar(
  store: Store,
  normalizedHashes: Float64Array,
): { id: number; name: string }[] {
  const sql = `SELECT id, name FROM files
    WHERE id IN (SELECT file FROM signatures WHERE hash IN (SELECT value FROM json_each(?)) ORDER BY file DESC LIMIT ${MAX_RELATIVES}) ORDER BY head DESC`
  const rows = store.all<{ id: number; name: string }>(
    sql,
    lowestHashes(normalizedHashes, SIGNATURE_PROBES),
  )
  return rows.map(({ id, name }) => ({ id, name: store.fromStored(name) }))
}

/** As JSON. */
function lowestHashes(normalizedHashes: Float64Array, most: number): string {
  const lowest: number[] = []
  let bound = Infinity
  for (let line = 0; line < normalizedHashes.length; line++) {
    const hash = hashOf(normalizedHashes[line]!)
    if (hash >= bound || lengthOf(normalizedHashes[line]!) < MIN_MARKED_LENGTH) continue
    const place = firstIndex(lowest.length, (index) => lowest[index]! >= hash)
    if (lowest[place] !== hash) lowest.splice(place, 0, hash)
    if (lowest.length > most) lowest.pop()
    if (lowest.length === most) bound = lowest[most - 1]!
  }
  return JSON.stringify(lowest)
}
