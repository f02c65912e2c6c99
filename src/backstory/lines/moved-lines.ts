/** Finds the lines of a file that a recorded change brought from another file, by a move or a rename. It needs no undo copies, which expire. */
import type { MovedLines } from '../../change/file-change.ts'
import type { Store } from '../../system/store/store.ts'
import { align } from '../../text/align.ts'
import type { Content } from '../../text/content.ts'
import type { LineMap, LineRange } from '../../text/line-map.ts'
import { hashLines, type LineHashes } from './line-hashes.ts'
import { findFile } from './names.ts'
import { pairLines } from './pairing.ts'
import { loadHashes, versionById } from './versions.ts'

const MAX_MOVES = 32

/** For each line that is asked about, its line in another version. Both are zero-based. */
export type LineSources = ReadonlyMap<number, number>

export interface Move {
  /** The files' names. */
  readonly from: string
  readonly to: string
  /** The id and the normalized hashes of the version that the lines were taken from. */
  readonly version: number
  readonly hashes: Float64Array
  readonly lines: LineSources
}

interface MoveRow {
  entry: number
  version: number
  from_path: string | null
  to_path: string
  lines: string
  moves: string | null
}

const MOVES_INTO = `SELECT changes.entry, versions.id AS version, from_path, to_path, changes.lines, moves
  FROM changes CROSS JOIN versions ON versions.entry = changes.entry AND digest = to_digest
  WHERE (moves NOT NULL OR from_path != to_path) AND changes.entry < ? AND file = ? ORDER BY changes.entry DESC LIMIT ${MAX_MOVES}`

const OLD_VERSION = `SELECT old.id, name FROM changes JOIN versions AS new USING (entry)
  JOIN versions AS old ON old.id = new.parent AND old.digest = from_digest JOIN files ON files.id = old.file
  WHERE changes.entry = ? AND from_path = ? ORDER BY name = from_path DESC`

/** A line that has moved more than once is in several, the latest first. `names` are those that the file has had. */
export function findMovedLines(
  store: Store,
  names: readonly string[],
  content: Content,
  range: LineRange,
): Move[] {
  const found: Move[] = []
  let rowsLeft = MAX_MOVES
  const search = (to: string, before: number, locate: (version: LineHashes) => LineSources) => {
    for (const row of store.all<MoveRow>(MOVES_INTO, before, findFile(store, to) ?? null)) {
      const result = versionById(store, row.version)
      if (!result || rowsLeft-- <= 0) continue
      const arrived = locate(loadHashes(store, result))
      for (const { path, lines: map } of sourcesOf(row)) {
        const lines = mapBack(arrived, map)
        const old = store.get<{ id: number; name: string }>(OLD_VERSION, row.entry, path)
        const version = lines.size > 0 && old && versionById(store, old.id)
        if (!version) continue
        const hashes = loadHashes(store, version).normalizedHash
        const move = { from: store.fromStored(old.name), to, version: old.id, hashes, lines }
        found.push(move)
        search(move.from, row.entry, (earlier) => linesIn(earlier, move))
      }
    }
  }
  let now: ReturnType<typeof hashLines> | undefined
  for (const name of names) {
    search(name, Number.MAX_SAFE_INTEGER, (version) => {
      const { first } = pairLines(version, (now ??= hashLines(content)))
      const lines = new Map<number, number>()
      for (let line = 0; line < range.to; line++) {
        // As in `linesIn`, a closing bracket goes with the line above it.
        const next = first[line - 1]! >= 0 ? first[line - 1]! + 1 : -1
        if (first[line] === -1 && version.exact[next] === now.exact[line]) first[line] = next
        if (line >= range.from && first[line]! >= 0) lines.set(line, first[line]!)
      }
      return lines
    })
  }
  return found
}

/** Where the moved lines are in an earlier version of the file that they were taken from. */
export function linesIn(earlier: LineHashes, { hashes, lines }: Move): LineSources {
  const found = mapBack(lines, align(earlier.normalizedHash, hashes).certain)
  // A diff cannot tell a block's last `}` from that of the next block, but it has moved with the line above it.
  for (const [line, at] of lines) {
    const next = (found.get(line - 1) ?? NaN) + 1
    const follows = lines.get(line - 1) === at - 1 && earlier.normalizedHash[next] === hashes[at]
    if (follows && !found.has(line)) found.set(line, next)
  }
  return found
}

function sourcesOf({ from_path: from, to_path: to, lines, moves }: MoveRow): MovedLines[] {
  const renamed = from === null || from === to ? [] : [{ path: from, lines: JSON.parse(lines) }]
  return [...renamed, ...(JSON.parse(moves ?? '[]') as MovedLines[])]
}

function mapBack(lines: LineSources, map: LineMap): Map<number, number> {
  const sources = new Map<number, number>()
  for (const [line, at] of lines) {
    const run = map.find(({ after, count }) => after <= at && at < after + count)
    if (run) sources.set(line, run.before + at - run.after)
  }
  return sources
}
