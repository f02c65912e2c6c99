/**
 * Two indexes that lead from a file's text to the few versions worth comparing it with, however many there are. They only
 * suggest: the comparison decides.
 *
 * - The version index (the table "marks") maps the hash of a new line to the version in which it was written.
 * - The similarity index (the table "signatures") maps a file's lowest line hashes to the file, and so finds its former names.
 */
import type { Store } from '../../system/store/store.ts'
import { firstIndex, type LineRange } from '../../text/line-map.ts'
import { hasDistinctiveWords, type CurrentHashes } from './line-hashes.ts'
import { hashOf, lengthOf } from './normalized-hash.ts'
import type { Version } from './versions.ts'

const MIN_INDEXED_LENGTH = 3
/** Of a longer run of new lines, only one line in this many is indexed. */
const SAMPLING = 8
const MAX_HASHES_PER_VERSION = 256
const VERSIONS_PER_HASH = 2
/** The line itself, and the line together with each neighbour. */
const PROBES_PER_LINE = 3
/** A file is indexed by the few lowest hashes of its lines. Most of them outlast an edit. */
const HASHES_PER_FILE = 4
const HASHES_LOOKED_UP = 32
const MAX_SIMILAR_FILES = 64

type HashOfLine = (line: number) => number

/** Two lines together can be rare even if each is common. */
const hashWithLineAbove = (normalizedHashOf: HashOfLine, line: number) =>
  (Math.imul(line > 0 ? hashOf(normalizedHashOf(line - 1)) : 1, 31) +
    hashOf(normalizedHashOf(line))) >>>
  0

export function indexVersion(
  store: Store,
  { id, file }: Version,
  written: readonly LineRange[],
  lineCount: number,
  normalizedHashOf: HashOfLine,
): void {
  const hashes = new Set<number>()
  for (const { from, to } of written) {
    hashes.add(hashWithLineAbove(normalizedHashOf, from))
    if (to < lineCount) hashes.add(hashWithLineAbove(normalizedHashOf, to))
    for (let line = from; line < to && hashes.size < MAX_HASHES_PER_VERSION; line++) {
      const normalizedHash = normalizedHashOf(line)
      if (
        lengthOf(normalizedHash) >= MIN_INDEXED_LENGTH &&
        (line - from < SAMPLING || hashOf(normalizedHash) % SAMPLING === 0)
      )
        hashes.add(hashOf(normalizedHash))
    }
    if (hashes.size >= MAX_HASHES_PER_VERSION) break
  }
  if (hashes.size > 0)
    store.run(
      'INSERT OR IGNORE INTO marks SELECT ?, value, ? FROM json_each(?)',
      file,
      id,
      JSON.stringify([...hashes]),
    )
}

/** The versions of a file in which any of `lines` may have been written, each with those lines. First come the newest that a distinctive line leads to. */
export function findVersions(
  store: Store,
  file: number,
  { normalizedHash, content }: CurrentHashes,
  lines: readonly number[],
): [version: number, lines: number[]][] {
  const normalizedHashOf = (line: number) => normalizedHash[line]!
  const probes = lines.flatMap((line) => [
    hashOf(normalizedHash[line]!),
    hashWithLineAbove(normalizedHashOf, line),
    line + 1 < normalizedHash.length ? hashWithLineAbove(normalizedHashOf, line + 1) : -1,
  ])
  const hits = store.all<{ probe: number; version: number }>(
    `SELECT probe.key AS probe, version FROM json_each(?2) AS probe CROSS JOIN marks ON file = ?1 AND hash = probe.value
       AND version IN (SELECT version FROM marks WHERE file = ?1 AND hash = probe.value ORDER BY version DESC LIMIT ${VERSIONS_PER_HASH})`,
    file,
    JSON.stringify(probes),
  )
  const versions = Array.from(
    Map.groupBy(hits, (hit) => hit.version),
    ([version, own]) => {
      const found = own.map((hit) => lines[Math.floor(hit.probe / PROBES_PER_LINE)]!)
      return {
        version,
        found,
        weight: Number(found.some((line) => hasDistinctiveWords(content, line))),
      }
    },
  )
  return versions
    .toSorted((left, right) => right.weight - left.weight || right.version - left.version)
    .map(({ version, found }) => [version, found])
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
    lowestHashes(normalizedHashes, isWholeFile ? HASHES_PER_FILE : 1),
  )
}

/** The files that have had lines in common with these, the last changed first. */
export function findSimilar(
  store: Store,
  normalizedHashes: Float64Array,
): { id: number; name: string }[] {
  const sql = `SELECT id, name FROM files
    WHERE id IN (SELECT file FROM signatures WHERE hash IN (SELECT value FROM json_each(?)) ORDER BY file DESC LIMIT ${MAX_SIMILAR_FILES}) ORDER BY head DESC`
  const rows = store.all<{ id: number; name: string }>(
    sql,
    lowestHashes(normalizedHashes, HASHES_LOOKED_UP),
  )
  return rows.map(({ id, name }) => ({ id, name: store.fromStored(name) }))
}

/** As JSON. */
function lowestHashes(normalizedHashes: Float64Array, most: number): string {
  const lowest: number[] = []
  let bound = Infinity
  for (let line = 0; line < normalizedHashes.length; line++) {
    const hash = hashOf(normalizedHashes[line]!)
    if (hash >= bound || lengthOf(normalizedHashes[line]!) < MIN_INDEXED_LENGTH) continue
    const place = firstIndex(lowest.length, (index) => lowest[index]! >= hash)
    if (lowest[place] !== hash) lowest.splice(place, 0, hash)
    if (lowest.length > most) lowest.pop()
    if (lowest.length === most) bound = lowest[most - 1]!
  }
  return JSON.stringify(lowest)
}
