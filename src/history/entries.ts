/** Reads and writes the journal's rows. */
import { stateOf, type FileState, type Publication } from '../system/files/port.ts'
import { pace } from '../event-loop.ts'
import type { Store } from '../system/store/store.ts'
import { sharedEnds } from '../text/align.ts'
import type { Content } from '../text/content.ts'
import type { Run } from '../text/line-map.ts'
import { loadBody, saveBody } from './blobs.ts'
import { sourcesOf, type Plan } from './plan.ts'

/** A turn of the session that the user talks to. */
export interface LeadTurn {
  readonly session: string
  readonly turn: number
}

/** Who asked for a change. */
export interface Origin {
  readonly session: string
  readonly turn: number | undefined
  /** The turn that a subagent works for. */
  readonly lead?: LeadTurn | undefined
  readonly tool: string
}

export interface Entry
  extends Pick<Publication, 'tag' | 'makeFolders' | 'pruneFolders'>, Pick<Plan, 'companion'> {
  readonly id: number
  readonly time: number
  readonly finished: number | null
  readonly session: string
  readonly turn: number | null
  readonly tool: string
  readonly kind: 'change' | 'undo' | 'redo'
  /** The entries that it takes back: none for a change, several for the undo of a whole turn. */
  readonly reverts: readonly number[]
  readonly revertsTurn: number | null
  readonly state: 'pending' | 'done' | 'reverted' | 'failed'
}

/** A file's state without its bytes, which are a body under `digest`. */
export interface RecordedState extends Omit<FileState, 'content'> {
  readonly digest: string
}

export interface RecordedChange {
  readonly path: string
  readonly renamedFrom: string | undefined
  readonly before: RecordedState | undefined
  readonly after: RecordedState | undefined
  readonly kept: readonly Run[]
}

/** Records a pending entry with all that is needed to go either way. */
export function beginEntry(
  store: Store,
  origin: Origin,
  plan: Plan,
  { tag, makeFolders, pruneFolders }: Publication,
  signal?: AbortSignal,
): Promise<number> {
  const now = Date.now()
  const lead = origin.lead ?? origin
  const sourceOf = sourcesOf(plan)
  const columns = (state: FileState | undefined) => [
    state?.content.digest ?? null,
    state?.kind === 'file' ? state.mode : null,
  ]
  return store.longTransaction(async () => {
    const id = store.run(
      "INSERT INTO entries (time, session, turn, lead_session, lead_turn, tool, kind, reverts, reverts_turn, state, tag, folders) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'pending', ?, ?)",
      now,
      origin.session,
      origin.turn ?? null,
      lead.session,
      lead.turn ?? null,
      origin.tool,
      plan.reverts?.as ?? 'change',
      JSON.stringify(plan.reverts?.ids ?? []),
      plan.reverts?.turn ?? null,
      tag,
      JSON.stringify({ makeFolders, pruneFolders, companion: plan.companion }),
    )
    for (const { before } of plan.changes) {
      await pace(signal)
      if (!('content' in before)) continue
      const { content, earlier } = before
      saveBody(
        store,
        now,
        content,
        earlier && {
          content: earlier,
          kept: sharedEnds(earlier.fingerprints, content.fingerprints),
        },
      )
    }
    for (const change of plan.changes) {
      await pace(signal)
      const source = sourceOf(change)
      if (change.after)
        saveBody(
          store,
          now,
          change.after.content,
          source && { content: source.content, kept: change.kept },
        )
      store.run(
        'INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
        id,
        change.path,
        change.renamedFrom ?? null,
        ...columns(stateOf(change.before)),
        ...columns(change.after),
        JSON.stringify(change.kept),
      )
    }
    await pace(signal)
    return id
  })
}

export function finishEntry(
  store: Store,
  id: number,
  state: 'done' | 'failed',
  finished: number | null = Date.now(),
): void {
  store.transaction(() => {
    store.run('UPDATE entries SET state = ?, finished = ? WHERE id = ?', state, finished, id)
    if (state === 'done')
      store.run(
        "UPDATE entries SET state = 'reverted' WHERE id IN (SELECT value FROM json_each((SELECT reverts FROM entries WHERE id = ?)))",
        id,
      )
  })
}

/** Newest first: those that are pending, and those that recovery rolled back and no undo has met. */
export function unfinishedEntries(store: Store): Entry[] {
  return findEntries(store, 'finished IS NULL ORDER BY id DESC')
}

export function pendingEntries(store: Store): Entry[] {
  return findEntries(store, "finished IS NULL AND state = 'pending' ORDER BY id DESC")
}

/** `clause` is the SQL after WHERE, with a `?` for each value. */
export function findEntries(store: Store, clause: string, ...values: (string | number)[]): Entry[] {
  return store
    .all<
      Omit<Entry, 'makeFolders' | 'pruneFolders' | 'reverts'> & { folders: string; reverts: string }
    >(`SELECT *, reverts_turn AS revertsTurn FROM entries WHERE ${clause}`, ...values)
    .map(({ folders, reverts, ...row }) =>
      Object.assign(
        row,
        { reverts: JSON.parse(reverts) as number[] },
        JSON.parse(folders) as Pick<Entry, 'makeFolders' | 'pruneFolders'>,
      ),
    )
}

/** The entry that took a reverted one back. */
export function reverterOf(store: Store, entry: Pick<Entry, 'id'>): Entry {
  return revertersOf(store, entry, 1)[0]!
}

/** There is more than one only where the undo of a turn went back past that of another: see turns.ts. */
export function revertersOf(store: Store, { id }: Pick<Entry, 'id'>, limit = -1): Entry[] {
  return findEntries(
    store,
    "id > ? AND kind != 'change' AND state IN ('done', 'reverted') AND ? IN (SELECT value FROM json_each(reverts)) ORDER BY id LIMIT ?",
    id,
    id,
    limit,
  )
}

interface ChangeRow {
  path: string
  renamed_from: string | null
  before_digest: string | null
  before_mode: number | null
  after_digest: string | null
  after_mode: number | null
  kept: string
}

export function changesOf(store: Store, entryId: number): RecordedChange[] {
  const state = (digest: string | null, mode: number | null): RecordedState | undefined =>
    digest === null
      ? undefined
      : { digest, kind: mode === null ? 'symlink' : 'file', mode: mode ?? 0 }
  return store.all<ChangeRow>('SELECT * FROM changes WHERE entry = ?', entryId).map((row) => ({
    path: row.path,
    renamedFrom: row.renamed_from ?? undefined,
    before: state(row.before_digest, row.before_mode),
    after: state(row.after_digest, row.after_mode),
    kept: JSON.parse(row.kept) as Run[],
  }))
}

/** Undefined once the body has expired. */
export function loadState(
  store: Store,
  { kind, mode, digest }: RecordedState,
  relative?: Content,
): FileState | undefined {
  const content = loadBody(store, digest, relative)
  return content && { kind, mode, content }
}

/** Modes are left out where the contents tell the two sides apart, since not every file system keeps the mode that it is given. */
export function isInState(
  current: FileState | undefined,
  state: RecordedState | undefined,
  otherSide: RecordedState | undefined,
): boolean {
  if (!current || !state) return current === state
  return (
    current.kind === state.kind &&
    current.content.digest === state.digest &&
    (state.digest !== otherSide?.digest || current.mode === state.mode)
  )
}
