/** The journal as people read it: entries with their files. Read-only; the caller holds the store's lock. */
import { sep } from 'node:path'
import type { Store } from '../system/store/store.ts'
import {
  changesOf,
  findEntries,
  reverterOf,
  type Entry,
  type RecordedChange,
  type RecordedState,
} from './entries.ts'

/** What an entry did to one file. A rename is one of these, at the new path. */
export interface PastFile extends RecordedChange {
  readonly action: 'edited' | 'created' | 'deleted' | 'renamed'
  /** The old file, which for a rename stood at `renamedFrom`. */
  readonly source: RecordedState | undefined
}

export interface PastEntry extends Pick<
  Entry,
  'id' | 'time' | 'session' | 'turn' | 'tool' | 'kind' | 'reverts' | 'state'
> {
  readonly files: readonly PastFile[]
}

export interface HistoryFilter {
  /** Only the entries of these sessions. */
  readonly sessions?: readonly string[] | undefined
  /** Only entries that touched this real path, or a file under it. */
  readonly path?: string | undefined
  /** Only entries that stand and that an undo, or a redo, would take back. An undo meets interrupted ones too: see interrupted.ts. */
  readonly openTo?: 'undo' | 'redo' | undefined
  /** Only entries older than this one: the last id of a page gives the next page. */
  readonly beforeId?: number | undefined
  readonly limit?: number | undefined
}

/** Newest first. Entries that failed changed nothing, and are left out. */
export function listHistory(
  store: Store,
  { sessions, path, openTo, beforeId = Number.MAX_SAFE_INTEGER, limit = -1 }: HistoryFilter = {},
): PastEntry[] {
  const states = {
    undo: "kind != 'undo' AND (state = 'done' OR finished IS NULL)",
    redo: "kind = 'undo' AND state = 'done'",
  }
  const clauses = [openTo ? states[openTo] : "state != 'failed'", 'id < ?']
  const values: (string | number)[] = [beforeId]
  if (sessions) {
    clauses.push('session IN (SELECT value FROM json_each(?))')
    values.push(JSON.stringify(sessions))
  }
  if (path !== undefined) {
    clauses.push(
      'EXISTS (SELECT 1 FROM changes WHERE entry = id AND (path = ? OR instr(path, ?) = 1))',
    )
    values.push(path, path.endsWith(sep) ? path : path + sep)
  }
  return findEntries(
    store,
    `${clauses.join(' AND ')} ORDER BY id DESC LIMIT ?`,
    ...values,
    limit,
  ).map((entry) => withFiles(store, entry))
}

export function pastEntry(store: Store, id: number): PastEntry | undefined {
  const [entry] = findEntries(store, 'id = ?', id)
  return entry && withFiles(store, entry)
}

/** The entry, then each that reverted the one before. Only the last can be reverted, and the entry is in effect if their number is odd. */
export function chainFrom(store: Store, { id, state }: Pick<Entry, 'id' | 'state'>): number[] {
  const chain = [id]
  for (let link = { id, state }; link.state === 'reverted'; chain.push(link.id))
    link = reverterOf(store, link)
  return chain
}

/** The changes that an undo or redo is about, through any undos and redos between. For a change, itself. */
export function originalIds(store: Store, id: number): number[] {
  const sql = `WITH RECURSIVE chain (link) AS (VALUES (?) UNION SELECT value FROM chain JOIN entries ON entries.id = link, json_each(reverts))
    SELECT id FROM chain JOIN entries ON id = link WHERE kind = 'change' ORDER BY id`
  return store.all<{ id: number }>(sql, id).map((row) => row.id)
}

function withFiles(
  store: Store,
  { id, time, session, turn, tool, kind, reverts, state }: Entry,
): PastEntry {
  const changes = changesOf(store, id)
  const before = new Map(changes.map((change) => [change.path, change.before]))
  const vacated = new Set(changes.map((change) => change.renamedFrom))
  const files = changes
    .filter((change) => change.after || !vacated.has(change.path))
    .map((change): PastFile => {
      const source = before.get(change.renamedFrom ?? change.path)
      // A new file may take the name that a renamed one has just left.
      const isNew = !change.renamedFrom && (!source || vacated.has(change.path))
      const action = !change.after
        ? 'deleted'
        : change.renamedFrom
          ? 'renamed'
          : isNew
            ? 'created'
            : 'edited'
      return Object.assign(change, { action, source: isNew ? undefined : source } as const)
    })
  return { id, time, session, turn, tool, kind, reverts, state, files }
}
