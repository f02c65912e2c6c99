/**
 * Two indexes that lead from a file's text to the few versions worth comparing it with, however many there are. They only
 * suggest: the comparison decides. Marks find the version in which a line was written; signatures find a file's former names.
 */
import type { Store } from '../../system/store/store.ts'
import { firstIndex, type LineRange } from '../../text/line-map.ts'
import { hashOf, lengthOf } from './normalized-hash.ts'
import { hasOwnWords, type PresentPrints } from './line-hashes.ts'
import type { Version } from './versions.ts'

const SHORTEST_MARKED = 3
/** Of a longer run of new lines, only one line in this many is marked. */
const SAMPLING = 8
const MOST_MARKS = 256
const VERSIONS_PER_MARK = 2
/** The line itself, and its seams with both neighbours. */
const PROBES_PER_LINE = 3
/** A file's signature is the few lowest hashes of its lines. Most of them outlast an edit. */
const SIGNATURE_SIZE = 4
const SIGNATURE_PROBES = 32
const MOST_RELATIVES = 64

type EssenceOf = (line: number) => number

/** Two neighbours make a mark even of lines that are common on their own. */
const seamAbove = (essenceOf: EssenceOf, line: number) =>
  (Math.imul(line > 0 ? hashOf(essenceOf(line - 1)) : 1, 31) + hashOf(essenceOf(line))) >>> 0

export function saveMarks(
  store: Store,
  { id, file }: Version,
  written: readonly LineRange[],
  lineCount: number,
  essenceOf: EssenceOf,
): void {
  const hashes = new Set<number>()
  for (const { from, to } of written) {
    hashes.add(seamAbove(essenceOf, from))
    if (to < lineCount) hashes.add(seamAbove(essenceOf, to))
    for (let line = from; line < to && hashes.size < MOST_MARKS; line++) {
      const essence = essenceOf(line)
      if (
        lengthOf(essence) >= SHORTEST_MARKED &&
        (line - from < SAMPLING || hashOf(essence) % SAMPLING === 0)
      )
        hashes.add(hashOf(essence))
    }
    if (hashes.size >= MOST_MARKS) break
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
export function findMarked(
  store: Store,
  file: number,
  { essence, content }: PresentPrints,
  lines: readonly number[],
): [version: number, lines: number[]][] {
  const essenceOf = (line: number) => essence[line]!
  const probes = lines.flatMap((line) => [
    hashOf(essence[line]!),
    seamAbove(essenceOf, line),
    line + 1 < essence.length ? seamAbove(essenceOf, line + 1) : -1,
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
      return { version, marked, weight: Number(marked.some((line) => hasOwnWords(content, line))) }
    },
  )
  return found
    .toSorted((left, right) => right.weight - left.weight || right.version - left.version)
    .map(({ version, marked }) => [version, marked])
}

export function saveSignature(
  store: Store,
  file: number,
  essences: Float64Array,
  isWholeFile: boolean,
): void {
  store.run(
    'INSERT OR IGNORE INTO signatures SELECT value, ? FROM json_each(?)',
    file,
    lowestHashes(essences, isWholeFile ? SIGNATURE_SIZE : 1),
  )
}

/** The files that have had lines in common with these, the last changed first. */
export function findSimilar(store: Store, essences: Float64Array): { id: number; name: string }[] {
  const sql = `SELECT id, name FROM files
    WHERE id IN (SELECT file FROM signatures WHERE hash IN (SELECT value FROM json_each(?)) ORDER BY file DESC LIMIT ${MOST_RELATIVES}) ORDER BY head DESC`
  return store.all(sql, lowestHashes(essences, SIGNATURE_PROBES))
}

/** As JSON. */
function lowestHashes(essences: Float64Array, most: number): string {
  const lowest: number[] = []
  let bound = Infinity
  for (let line = 0; line < essences.length; line++) {
    const hash = hashOf(essences[line]!)
    if (hash >= bound || lengthOf(essences[line]!) < SHORTEST_MARKED) continue
    const place = firstIndex(lowest.length, (index) => lowest[index]! >= hash)
    if (lowest[place] !== hash) lowest.splice(place, 0, hash)
    if (lowest.length > most) lowest.pop()
    if (lowest.length === most) bound = lowest[most - 1]!
  }
  return JSON.stringify(lowest)
}
