/** The journal as people read it: entries with their files. Read-only; the caller holds the store's lock. */
import { sep } from 'node:path'
import type { Store } from '../store/store.ts'
import { changesOf, findEntries, type Entry, type RecordedChange, type RecordedState } from './entries.ts'

/** What an entry did to one file. A rename is one of these, at the new path. */
export interface PastFile extends RecordedChange {
  readonly action: 'edited' | 'created' | 'deleted' | 'renamed'
  /** The old file, which for a rename stood at `renamedFrom`. */
  readonly source: RecordedState | undefined
}

export interface PastEntry extends Pick<Entry, 'id' | 'time' | 'session' | 'turn' | 'tool' | 'kind' | 'reverts' | 'state'> {
  readonly files: readonly PastFile[]
}

export interface HistoryFilter {
  /** Only the entries of these sessions. */
  readonly sessions?: readonly string[] | undefined
  /** Only entries that touched this real path, or a file under it. */
  readonly path?: string | undefined
  /** Only entries older than this one: the last id of a page gives the next page. */
  readonly beforeId?: number | undefined
  readonly limit?: number | undefined
}

/** Newest first. Entries that failed changed nothing, and are left out. */
export function listHistory(store: Store, { sessions, path, beforeId = Number.MAX_SAFE_INTEGER, limit = -1 }: HistoryFilter = {}): PastEntry[] {
  const clauses = ["state != 'failed'", 'id < ?']
  const values: (string | number)[] = [beforeId]
  if (sessions) {
    clauses.push('session IN (SELECT value FROM json_each(?))')
    values.push(JSON.stringify(sessions))
  }
  if (path !== undefined) {
    clauses.push('EXISTS (SELECT 1 FROM changes WHERE entry = id AND (path = ? OR instr(path, ?) = 1))')
    values.push(path, path.endsWith(sep) ? path : path + sep)
  }
  return findEntries(store, `${clauses.join(' AND ')} ORDER BY id DESC LIMIT ?`, ...values, limit).map((entry) => withFiles(store, entry))
}

export function pastEntry(store: Store, id: number): PastEntry | undefined {
  const [entry] = findEntries(store, "id = ? AND state != 'failed'", id)
  return entry && withFiles(store, entry)
}

function withFiles(store: Store, { id, time, session, turn, tool, kind, reverts, state }: Entry): PastEntry {
  const changes = changesOf(store, id)
  const before = new Map(changes.map((change) => [change.path, change.before]))
  const vacated = new Set(changes.map((change) => change.renamedFrom))
  const files = changes
    .filter((change) => change.after || !vacated.has(change.path))
    .map((change): PastFile => {
      const source = before.get(change.renamedFrom ?? change.path)
      // A new file may take the name that a renamed one has just left.
      const isNew = !change.renamedFrom && (!source || vacated.has(change.path))
      const action = !change.after ? 'deleted' : change.renamedFrom ? 'renamed' : isNew ? 'created' : 'edited'
      return Object.assign(change, { action, source: isNew ? undefined : source } as const)
    })
  return { id, time, session, turn, tool, kind, reverts, state, files }
}
