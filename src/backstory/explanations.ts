/** A model's explanations of ranges, kept under a hash of those lines. One holds wherever they stand in the file, and only while they are unchanged. */
import { hash } from 'node:crypto'
import type { Store } from '../system/store/store.ts'
import type { LineRange } from '../text/line-map.ts'
import { agentOf, mayShowWordsFrom, type Asker } from './prompts/origins.ts'
import { redactStored } from './prompts/redact.ts'

/** A file keeps its newest. */
const MAX_PER_FILE = 500

export interface Explanation extends LineRange {
  readonly text: string
}

interface ExplanationRow {
  hash: string
  count: number
  first_line: number
  /** The fingerprints of the lines above and below. */
  above: number
  below: number
  had_twin: number
  /** The agent that wrote it. */
  front_end: string
  text: string
}

const hashOfLines = (lines: Float64Array, from: number, count: number) =>
  hash('sha256', new Uint8Array(lines.buffer, lines.byteOffset + from * 8, count * 8), 'base64url')
const neighboursOf = (lines: Float64Array, from: number, count: number) =>
  [lines[from - 1] ?? -1, lines[from + count] ?? -1] as const

function placesOf(lines: Float64Array, first: number, count: number, wanted: string): number[] {
  const places: number[] = []
  // Bounds the work in a file of equal lines.
  let budget = 2_000_000
  for (
    let from = lines.indexOf(first);
    from !== -1 && from + count <= lines.length && budget > 0;
    from = lines.indexOf(first, from + 1)
  ) {
    budget -= count + 100
    if (hashOfLines(lines, from, count) === wanted) places.push(from)
  }
  return places
}

/** `lines` are the file's fingerprints, and `text` is already redacted. It replaces an earlier explanation of the same lines. */
export function saveExplanation(
  asker: Asker,
  file: number,
  session: string,
  lines: Float64Array,
  { from, to, text }: Explanation,
): void {
  const { store } = asker
  const count = to - from
  const key = hashOfLines(lines, from, count)
  const hasDuplicate = Number(placesOf(lines, lines[from]!, count, key).length > 1)
  const neighbours = neighboursOf(lines, from, count)
  store.run(
    'DELETE FROM explanations WHERE file = ? AND hash = ? AND (NOT ? OR (above = ? AND below = ?))',
    file,
    key,
    hasDuplicate,
    ...neighbours,
  )
  store.run(
    'INSERT INTO explanations (file, hash, count, first_line, above, below, had_twin, time, session, front_end, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    file,
    key,
    count,
    lines[from]!,
    ...neighbours,
    hasDuplicate,
    Date.now(),
    session,
    agentOf(asker),
    text,
  )
  store.run(
    `DELETE FROM explanations WHERE id IN (SELECT id FROM explanations WHERE file = ? ORDER BY id DESC LIMIT -1 OFFSET ${MAX_PER_FILE})`,
    file,
  )
}

/** Those that touch `range`, oldest first. They may quote a prompt, so they are withheld where it would be. */
export function findExplanations(
  asker: Asker,
  file: number,
  lines: Float64Array,
  range: LineRange,
): Explanation[] {
  return rowsOf(asker.store, file).flatMap((row) => {
    const from = mayShowWordsFrom(asker, row.front_end) ? locate(row, lines) : undefined
    if (from === undefined || from >= range.to || from + row.count <= range.from) return []
    return [
      { from, to: from + row.count, text: redactStored(row.text, asker.settings.backstory.redact) },
    ]
  })
}

function rowsOf(store: Store, file: number): ExplanationRow[] {
  return store.all('SELECT * FROM explanations WHERE file = ? ORDER BY id', file)
}

/** Among equal ranges, the neighbours say which one was meant. */
function locate(row: ExplanationRow, lines: Float64Array): number | undefined {
  const places = placesOf(lines, row.first_line, row.count, row.hash)
  if (places.length === 1 && !row.had_twin) return places[0]
  const fitOf = (from: number) => {
    const [above, below] = neighboursOf(lines, from, row.count)
    return Number(above === row.above) + Number(below === row.below)
  }
  const best = places.reduce((most, from) => Math.max(most, fitOf(from)), 1)
  const fitting = places.filter((from) => fitOf(from) === best)
  return fitting.length === 1 && (best === 2 || places.length > 1) ? fitting[0] : undefined
}
