/** The stored versions of files. A version is its lines' hashes and ids: all of them, or only the new lines over a parent. Loading one takes no longer as the journal grows. */
import type { Store } from '../../system/store/store.ts'
import { freshRanges, type MatchedRun } from '../../text/line-map.ts'
import { PieceTable } from '../../text/piece-table.ts'
import type { TracedHashes } from './line-hashes.ts'

/** Loading a version reads every delta under it. */
const MAX_DELTA_DEPTH = 64
/** A stored line is its fingerprint, its normalized hash and its id. */
const NUMBERS_PER_LINE = 3
const LINE_BYTES = NUMBERS_PER_LINE * Float64Array.BYTES_PER_ELEMENT

export interface Version {
  readonly id: number
  readonly file: number
  readonly digest: string
  readonly depth: number
  readonly parent: number | null
}

const COLUMNS = 'versions.id, file, digest, depth, parent'
/** The versions of a change that was rolled back do not count. */
const NOT_ROLLED_BACK =
  "(entry IS NULL OR (SELECT state FROM entries WHERE id = entry) != 'failed')"

export function versionById(store: Store, id: number): Version | undefined {
  return store.get<Version>(
    `SELECT ${COLUMNS} FROM versions WHERE id = ? AND ${NOT_ROLLED_BACK}`,
    id,
  )
}

/** The version in which the file was last seen. */
export function headOf(store: Store, file: number): Version | undefined {
  return (
    store.get<Version>(
      `SELECT ${COLUMNS} FROM versions WHERE id = (SELECT head FROM files WHERE id = ?) AND ${NOT_ROLLED_BACK}`,
      file,
    ) ??
    store.get<Version>(
      `SELECT ${COLUMNS} FROM versions WHERE file = ? AND ${NOT_ROLLED_BACK} ORDER BY id DESC LIMIT 1`,
      file,
    )
  )
}

export function setHead(store: Store, { id, file }: Version): void {
  store.run('UPDATE files SET head = ?1 WHERE id = ?2 AND head IS NOT ?1', id, file)
}

export function versionWith(store: Store, file: number, digest: string): Version | undefined {
  const head = headOf(store, file)
  if (!head || head.digest === digest) return head
  return store.get<Version>(
    `SELECT ${COLUMNS} FROM versions WHERE file = ? AND digest = ? AND ${NOT_ROLLED_BACK} ORDER BY id DESC LIMIT 1`,
    file,
    digest,
  )
}

/** What a journal entry made of each of its files, and from what. */
export function versionsOfEntry(store: Store, entry: number): (Version & { kept: MatchedRun[] })[] {
  return store
    .all<Version & { kept: string }>(`SELECT ${COLUMNS}, kept FROM versions WHERE entry = ?`, entry)
    .map(({ id, file, digest, depth, parent, kept }) => ({
      id,
      file,
      digest,
      depth,
      parent,
      kept: JSON.parse(kept),
    }))
}

export interface NewVersion {
  readonly file: number
  readonly digest: string
  readonly lineCount: number
  readonly entry: number | undefined
  readonly parent: Version | undefined
  /** The lines that are as in the parent, with the same id. */
  readonly kept: readonly MatchedRun[]
  /** Asked only about the other lines. */
  readonly exact: Float64Array
  readonly normalizedHashOf: (line: number) => number
  readonly lineIdOf: (line: number) => number
}

/** Stores the version, and makes it the file's head. */
export function saveVersion(
  store: Store,
  { file, digest, lineCount, entry, parent, kept, exact, normalizedHashOf, lineIdOf }: NewVersion,
): Version {
  const fresh = freshRanges(kept, lineCount)
  const lines = new Float64Array(
    NUMBERS_PER_LINE * fresh.reduce((total, { from, to }) => total + to - from, 0),
  )
  let at = 0
  for (const { from, to } of fresh) {
    for (let line = from; line < to; line++) {
      lines[at++] = exact[line]!
      lines[at++] = normalizedHashOf(line)
      lines[at++] = lineIdOf(line)
    }
  }
  let depth = parent && kept.length > 0 ? parent.depth + 1 : 0
  let bytes: Uint8Array = new Uint8Array(lines.buffer)
  if (depth > MAX_DELTA_DEPTH) {
    bytes = applyDelta(loadLines(store, parent!), kept, bytes).join()
    depth = 0
  }
  const id = store.run(
    "INSERT INTO versions (file, digest, entry, parent, depth, line_count, kept, lines) VALUES (?, ?, ?, ?, ?, ?, ?, coalesce(?, x''))",
    file,
    digest,
    entry ?? null,
    parent?.id ?? null,
    depth,
    lineCount,
    JSON.stringify(kept),
    bytes,
  )
  const version = { id, file, digest, depth, parent: parent?.id ?? null }
  setHead(store, version)
  return version
}

export function loadHashes(store: Store, version: Version): TracedHashes {
  const bytes = loadLines(store, version).join()
  const lines = new Float64Array(
    bytes.buffer,
    bytes.byteOffset,
    bytes.length / Float64Array.BYTES_PER_ELEMENT,
  )
  const count = lines.length / NUMBERS_PER_LINE
  const [exact, normalizedHash, lineIds] = [
    new Float64Array(count),
    new Float64Array(count),
    new Float64Array(count),
  ]
  for (let line = 0, at = 0; line < count; line++) {
    exact[line] = lines[at++]!
    normalizedHash[line] = lines[at++]!
    lineIds[line] = lines[at++]!
  }
  return { exact, normalizedHash, lineIds }
}

function loadLines(store: Store, { id }: Version): PieceTable {
  const [whole, ...deltas] = store
    .all<{ kept: string; lines: Uint8Array }>(
      `WITH RECURSIVE chain (parent, depth, kept, lines) AS (
       SELECT parent, depth, kept, lines FROM versions WHERE id = ?
       UNION ALL SELECT versions.parent, versions.depth, versions.kept, versions.lines FROM versions, chain WHERE chain.depth > 0 AND versions.id = chain.parent
     ) SELECT kept, lines FROM chain`,
      id,
    )
    .toReversed()
  return deltas.reduce(
    (base, { kept, lines }) => applyDelta(base, JSON.parse(kept) as MatchedRun[], lines),
    PieceTable.of(whole!.lines),
  )
}

/** The `fresh` lines fill the gaps between the runs. */
function applyDelta(base: PieceTable, kept: readonly MatchedRun[], fresh: Uint8Array): PieceTable {
  const result = new PieceTable()
  let line = 0
  let at = 0
  for (const { before, after, count } of kept) {
    const end = at + (after - line) * LINE_BYTES
    result
      .add(fresh.subarray(at, end))
      .copy(base, before * LINE_BYTES, (before + count) * LINE_BYTES)
    at = end
    line = after + count
  }
  return result.add(fresh.subarray(at))
}
