/** The stored versions of files. A version is its lines' prints and births: whole, or the new lines over a parent. Nothing here grows with the journal. */
import type { Store } from '../store/store.ts'
import type { LineRange, Run } from '../text/mapping.ts'
import type { TracedPrints } from './prints.ts'

/** Loading a version copies it once for each delta under it. */
const DEEPEST_DELTA = 64
/** A stored line is its exact print, its essence and its birth. */
const WIDTH = 3

export interface Version {
  readonly id: number
  readonly file: number
  readonly digest: string
  readonly depth: number
  readonly parent: number | null
}

const COLUMNS = 'versions.id, file, digest, depth, parent'
/** A change that was rolled back never was. */
const STANDING = "(entry IS NULL OR (SELECT state FROM entries WHERE id = entry) != 'failed')"

export function versionById(store: Store, id: number): Version | undefined {
  return store.get<Version>(`SELECT ${COLUMNS} FROM versions WHERE id = ? AND ${STANDING}`, id)
}

/** The version in which the file was last seen. */
export function headOf(store: Store, file: number): Version | undefined {
  return (
    store.get<Version>(`SELECT ${COLUMNS} FROM versions WHERE id = (SELECT head FROM files WHERE id = ?) AND ${STANDING}`, file) ??
    store.get<Version>(`SELECT ${COLUMNS} FROM versions WHERE file = ? AND ${STANDING} ORDER BY id DESC LIMIT 1`, file)
  )
}

export function setHead(store: Store, { id, file }: Version): void {
  store.run('UPDATE files SET head = ?1 WHERE id = ?2 AND head IS NOT ?1', id, file)
}

export function versionWith(store: Store, file: number, digest: string): Version | undefined {
  const head = headOf(store, file)
  if (!head || head.digest === digest) return head
  return store.get<Version>(`SELECT ${COLUMNS} FROM versions WHERE file = ? AND digest = ? AND ${STANDING} ORDER BY id DESC LIMIT 1`, file, digest)
}

/** What a journal entry made of each of its files, and from what. */
export function versionsOfEntry(store: Store, entry: number): (Version & { kept: Run[] })[] {
  return store
    .all<Version & { kept: string }>(`SELECT ${COLUMNS}, kept FROM versions WHERE entry = ?`, entry)
    .map((row) => Object.assign(row, { kept: JSON.parse(row.kept) as Run[] }) as Version & { kept: Run[] })
}

/** The ranges of a version that no run covers. */
export function freshRanges(kept: readonly Run[], lineCount: number): LineRange[] {
  const ranges: LineRange[] = []
  let next = 0
  for (const run of [...kept, { after: lineCount, count: 0 }]) {
    if (run.after > next) ranges.push({ from: next, to: run.after })
    next = run.after + run.count
  }
  return ranges
}

export interface NewVersion {
  readonly file: number
  readonly digest: string
  readonly lineCount: number
  readonly entry: number | undefined
  readonly parent: Version | undefined
  /** The lines that are as in the parent, birth and all. */
  readonly kept: readonly Run[]
  /** Asked only about the other lines. */
  readonly exact: Float64Array
  readonly essenceOf: (line: number) => number
  readonly birthOf: (line: number) => number
}

/** Stores the version, and makes it the file's head. */
export function saveVersion(store: Store, { file, digest, lineCount, entry, parent, kept, exact, essenceOf, birthOf }: NewVersion): Version {
  const fresh = freshRanges(kept, lineCount)
  let lines: Float64Array = new Float64Array(WIDTH * fresh.reduce((total, { from, to }) => total + to - from, 0))
  let at = 0
  for (const { from, to } of fresh) {
    for (let line = from; line < to; line++) {
      lines[at++] = exact[line]!
      lines[at++] = essenceOf(line)
      lines[at++] = birthOf(line)
    }
  }
  let depth = parent && kept.length > 0 ? parent.depth + 1 : 0
  if (depth > DEEPEST_DELTA) {
    lines = applyDelta(loadLines(store, parent!), kept, lines, new Float64Array(lineCount * WIDTH))
    depth = 0
  }
  const id = store.run(
    "INSERT INTO versions (file, digest, entry, parent, depth, line_count, kept, lines) VALUES (?, ?, ?, ?, ?, ?, ?, coalesce(?, x''))",
    file, digest, entry ?? null, parent?.id ?? null, depth, lineCount, JSON.stringify(kept), new Uint8Array(lines.buffer),
  )
  const version = { id, file, digest, depth, parent: parent?.id ?? null }
  setHead(store, version)
  return version
}

export function loadPrints(store: Store, version: Version): TracedPrints {
  const lines = loadLines(store, version)
  const column = (offset: number) => {
    const values = new Float64Array(lines.length / WIDTH)
    for (let line = 0; line < values.length; line++) values[line] = lines[line * WIDTH + offset]!
    return values
  }
  return { exact: column(0), essence: column(1), births: column(2) }
}

function loadLines(store: Store, { id }: Version): Float64Array {
  const chain = store.all<{ line_count: number; kept: string; lines: Uint8Array }>(
    `WITH RECURSIVE chain (id, parent, depth) AS (
       SELECT id, parent, depth FROM versions WHERE id = ?
       UNION ALL SELECT versions.id, versions.parent, versions.depth FROM versions, chain WHERE chain.depth > 0 AND versions.id = chain.parent
     ) SELECT line_count, kept, lines FROM versions WHERE id IN (SELECT id FROM chain) ORDER BY id`,
    id,
  )
  const numbersOf = (blob: Uint8Array) => new Float64Array(blob.buffer, blob.byteOffset, blob.length / Float64Array.BYTES_PER_ELEMENT)
  const room = chain.length > 1 ? WIDTH * Math.max(...chain.map((row) => row.line_count)) : 0
  const buffers = [new Float64Array(room), new Float64Array(room)]
  let lines: Float64Array = numbersOf(chain[0]!.lines)
  for (const [index, row] of chain.slice(1).entries()) {
    lines = applyDelta(lines, JSON.parse(row.kept) as Run[], numbersOf(row.lines), buffers[index % 2]!.subarray(0, row.line_count * WIDTH))
  }
  return lines
}

function applyDelta(base: Float64Array, kept: readonly Run[], fresh: Float64Array, target: Float64Array): Float64Array {
  for (const { before, after, count } of kept) target.set(base.subarray(before * WIDTH, (before + count) * WIDTH), after * WIDTH)
  let at = 0
  for (const { from, to } of freshRanges(kept, target.length / WIDTH)) target.set(fresh.subarray(at, (at += (to - from) * WIDTH)), from * WIDTH)
  return target
}
