/** The journal's rows, as values. Only `History` uses the functions here. */
import type { FileChange, FileVersion, MovedLines } from '../change/file-change.ts'
import type { Metadata } from '../system/files/metadata.ts'
import type { WriteBatch } from '../system/files/port.ts'
import type { Head } from '../system/git/head.ts'
import { convertingPaths } from '../system/store/schema.ts'
import type { Store } from '../system/store/store.ts'
import { sharedEnds } from '../text/align.ts'
import type { Revision } from '../text/builder.ts'
import { Content } from '../text/content.ts'
import type { LineMap } from '../text/line-map.ts'
import { hasBlob, loadBlob, saveBlob, storedContent } from './blobs.ts'
import type { Missed } from './missed.ts'
import type { Plan, Reverts } from './plan.ts'

/** A turn of the session that the user talks to. */
export interface LeadTurn {
  readonly session: string
  readonly turn: number
}

/** Who asked for a change. */
export interface EntryAuthor {
  readonly session: string
  readonly turn: number | undefined
  /** The turn that a subagent works for. */
  readonly lead?: LeadTurn | undefined
  readonly tool: string
}

/** What an entry holds as JSON. Fields may be added freely. One named `path` or `undoFile` is stored as a relative path. */
export interface EntryDetails
  extends
    Pick<WriteBatch, 'makeFolders' | 'pruneFolders'>,
    Pick<Plan, 'undoFile'>,
    Pick<Reverts, 'parts'> {
  /** Where git stood when the change was made. */
  readonly head?: Head | undefined
  /** Set if Linework did not make the change, but saw it happen while a command ran. */
  readonly observed?: Observed | undefined
  /** For an undo or a redo, the files that it left as they were. */
  readonly kept?: readonly { readonly path: string }[] | undefined
}

export interface Observed {
  /** When the command began. */
  readonly began: number
  /** The files for which nothing shows that the command changed them. A person may have saved them meanwhile. */
  readonly unsure: readonly { readonly path: string }[]
  readonly missed: readonly Missed[]
  /** Where HEAD was before, if the command moved it. The entry then holds only the uncommitted work that went. */
  readonly movedFrom?: Head | undefined
  /** The files in which that work overlaps what the new commit changed, so that bringing it back replaces committed lines. */
  readonly misfits?: readonly { readonly path: string }[] | undefined
}

export interface Entry extends EntryDetails {
  readonly id: number
  readonly time: number
  readonly finished: number | null
  readonly session: string
  readonly turn: number | null
  readonly leadSession: string
  readonly leadTurn: number | null
  readonly tool: string
  readonly kind: 'change' | 'undo' | 'redo'
  /** The entries that it takes back: several for a whole turn. A `change` has some if it takes back a part of them. */
  readonly reverts: readonly number[]
  readonly revertsTurn: number | null
  /** No file changes while it is `staging`. A `failed` one has been rolled back. */
  readonly state: 'staging' | 'publishing' | 'done' | 'reverted' | 'failed'
  /** Names its staging files. */
  readonly tag: string
}

/** The user's turn that the author works for, if there is one. */
export const leadTurnOf = ({ lead, session, turn }: EntryAuthor): LeadTurn | undefined =>
  lead ?? (turn === undefined ? undefined : { session, turn })

export const isPending = ({ state }: Entry): boolean =>
  state === 'staging' || state === 'publishing'

export function insertEntry(
  store: Store,
  author: EntryAuthor,
  { reverts }: Plan,
  tag: string,
  details: EntryDetails,
): number {
  const lead = author.lead ?? author
  const who = [author.session, author.turn ?? null, lead.session, lead.turn ?? null, author.tool]
  const what = [reverts?.as ?? 'change', JSON.stringify(reverts?.ids ?? []), reverts?.turn ?? null]
  const sql = `INSERT INTO entries (time, session, turn, lead_session, lead_turn, tool, kind, reverts, reverts_turn, state, tag, details)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'staging', ?, ?)`
  return store.run(
    sql,
    Date.now(),
    ...who,
    ...what,
    tag,
    JSON.stringify(details, convertingPaths(store.toStored)),
  )
}

/** `clause` is the SQL after WHERE, with a `?` for each value. */
export function selectEntries(
  store: Store,
  clause: string,
  ...values: (string | number)[]
): Entry[] {
  const sql = `SELECT id, time, finished, session, turn, lead_session AS leadSession, lead_turn AS leadTurn, tool, kind, reverts,
    reverts_turn AS revertsTurn, state, tag, details FROM entries WHERE ${clause}`
  return store
    .all<Entry & { details: string; reverts: string }>(sql, ...values)
    .map(({ details, ...row }) => {
      const parsed = JSON.parse(details, convertingPaths(store.fromStored)) as EntryDetails
      return Object.assign(row, parsed, { reverts: JSON.parse(row.reverts) as number[] })
    })
}

/** Stores the file's record, and both of its versions. */
export function insertFile(
  store: Store,
  entry: number,
  position: number,
  { from, to, lines, moves }: FileChange,
  now: number,
): void {
  const row = from && saveBlob(store, now, from.content, lastStored(store, from))
  if (to) saveBlob(store, now, to.content, from && { content: from.content, lineMap: lines, row })
  const columns = (version: FileVersion | undefined) =>
    version
      ? [
          store.toStored(version.path),
          version.content.digest,
          version.kind === 'file' ? version.mode : null,
        ]
      : [null, null, null]
  const storedMoves = moves?.length ? JSON.stringify(moves, convertingPaths(store.toStored)) : null
  store.run(
    'INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    entry,
    position,
    ...columns(from),
    ...columns(to),
    JSON.stringify(lines),
    storedMoves,
    !to && from!.metadata ? JSON.stringify(from!.metadata) : null,
  )
}

/** A smaller file is stored whole after an outside change: finding a base for a delta would cost more than it saves. */
const MIN_REBASED_BYTES = 1024 * 1024
const MAX_SEARCHED_ENTRIES = 100

/** A recent stored version of a file that someone else has changed since, so that only the difference has to be stored. */
function lastStored(store: Store, { path, content }: FileVersion): Revision | undefined {
  if (content.bytes.length < MIN_REBASED_BYTES || hasBlob(store, content)) return undefined
  const sql = `SELECT to_digest AS digest FROM changes WHERE entry > (SELECT max(id) FROM entries) - ${MAX_SEARCHED_ENTRIES} AND to_path = ? ORDER BY entry DESC LIMIT 1`
  const digest = store.get<{ digest: string }>(sql, store.toStored(path))?.digest
  const bytes = digest === undefined ? undefined : loadBlob(store, digest)
  const earlier = bytes && new Content(bytes, digest)
  return (
    earlier && { content: earlier, lineMap: sharedEnds(earlier.fingerprints, content.fingerprints) }
  )
}

type Side = 'from' | 'to'
type FileRow = Record<`${Side}_${'path' | 'digest'}`, string | null> &
  Record<`${Side}_mode`, number | null> &
  Record<'moves' | 'metadata', string | null> & { entry: number; lines: string }

/** File records with their entries, oldest first. Equal versions share one `Content`, so that each is loaded at most once. */
export function selectFiles(
  store: Store,
  contents: Map<string, Content>,
  clause: string,
  ...values: (string | number)[]
): { entry: number; file: FileChange }[] {
  const versionOn = (row: FileRow, side: Side): FileVersion | undefined => {
    const [path, digest, mode] = [row[`${side}_path`], row[`${side}_digest`], row[`${side}_mode`]]
    if (path === null || digest === null) return undefined
    const content = contents.get(digest) ?? storedContent(store, digest, row.entry)
    contents.set(digest, content)
    return {
      path: store.fromStored(path),
      kind: mode === null ? 'symlink' : 'file',
      mode: mode ?? 0,
      content,
      ...(row.metadata !== null && { metadata: JSON.parse(row.metadata) as Metadata }),
    }
  }
  return store
    .all<FileRow>(`SELECT * FROM changes WHERE ${clause} ORDER BY entry, position`, ...values)
    .map((row) => ({
      entry: row.entry,
      file: {
        from: versionOn(row, 'from'),
        to: versionOn(row, 'to'),
        lines: JSON.parse(row.lines) as LineMap,
        moves: JSON.parse(row.moves ?? '[]', convertingPaths(store.fromStored)) as MovedLines[],
      },
    }))
}
