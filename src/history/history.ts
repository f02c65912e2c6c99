/**
 * The one owner of the journal. History only grows: an undo is an entry like any other, which "reverts" earlier ones, and a
 * redo reverts an undo. So a change, its undo and its redo form a chain, and only the last link of a chain can be reverted.
 */
import { ChangeSet, describeFile, type FileStat } from '../change/change-set.ts'
import { explainError } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import type { Snapshot } from '../system/files/port.ts'
import { OF_IGNORE_FILE } from '../system/store/schema.ts'
import type { Store } from '../system/store/store.ts'
import type { Content } from '../text/content.ts'
import {
  insertEntry,
  insertFile,
  selectEntries,
  selectFiles,
  type Entry,
  type EntryAuthor,
  type EntryDetails,
  type LeadTurn,
} from './entries.ts'
import type { Missed } from './missed.ts'
import { withoutParts } from './parts.ts'
import type { Plan } from './plan.ts'
import {
  netChange,
  pathsInvolvedIn,
  revertSteps,
  type JournalStep,
  type Revert,
  type RevertOptions,
} from './revert.ts'

export type Direction = 'undo' | 'redo'

/** One file of the entry with that number. */
type FileRecord = ReturnType<typeof selectFiles>[number]

export interface HistoryFilter {
  /** Only the sessions that these names stand for: see `namesSession`. */
  readonly sessions?: readonly string[] | undefined
  /** Only exactly this session. */
  readonly session?: string | undefined
  /** Only what this session did, or its subagents did for it. */
  readonly family?: string | undefined
  /** Only what served this turn of the user's, subagents included. */
  readonly turn?: LeadTurn | undefined
  /** Only entries that touched one of these real paths, or a file under it. */
  readonly path?: string | readonly string[] | undefined
  /** Only turns of this number, in any session. */
  readonly turnNumber?: number | undefined
  /** Only what Linework's tools wrote, or only what commands did. */
  readonly by?: 'tools' | 'commands' | undefined
  /** Only entries that an undo, or a redo, would take back. An undo also meets interrupted ones. */
  readonly openTo?: Direction | undefined
  /** Only entries older than this one: the last id of a page gives the next page. */
  readonly beforeId?: number | undefined
  /** Only this entry and later ones. */
  readonly sinceId?: number | undefined
  /** Only entries made at this time or later. */
  readonly sinceTime?: number | undefined
  readonly limit?: number | undefined
}

/** SQL for whether the name in `value` stands for a session. `cli` is all of the terminal's, `claude` all of that agent's, and `mcp:NAME` all of that client's. */
export const namesSession = (column: string): string =>
  `(${column} = value OR ((value IN ('cli', 'claude', 'codex', 'gemini') OR value LIKE 'mcp:%') AND instr(${column}, value || ':') = 1))`

/** SQL for whether a stored path is at or under the one in `value`. Under the top of the project, `.`, lies every relative path. */
const isUnder = (column: string) =>
  `iif(value = '.', NOT (${column} LIKE '/%' OR ${column} LIKE '_:/%'), instr(${column} || '/', value || '/') = 1)`

const STANDS = "state IN ('done', 'reverted')"
const ENTRY_STANDS = `(SELECT ${STANDS} FROM entries WHERE id = entry)`
const IN_LIST = 'IN (SELECT value FROM json_each(?))'
const OPEN_TO = {
  undo: "kind != 'undo' AND (state = 'done' OR finished IS NULL)",
  redo: "kind = 'undo' AND state = 'done'",
}

/** Make one for each use, under the store's lock: it holds on to the copies that it has loaded. */
export class History {
  readonly #store: Store
  readonly #contents: Map<string, Content>

  /** `contents` are copies that the caller has already, by digest. */
  constructor(store: Store, contents = new Map<string, Content>()) {
    this.#store = store
    this.#contents = contents
  }

  get(id: number): Entry | undefined {
    return selectEntries(this.#store, 'id = ?', id)[0]
  }

  /** Newest first. Entries that failed changed nothing, and are left out. */
  list({
    sessions,
    session,
    turn,
    path,
    openTo,
    family,
    turnNumber,
    by,
    beforeId,
    sinceId,
    sinceTime,
    limit = -1,
  }: HistoryFilter = {}): Entry[] {
    const clauses = [openTo ? OPEN_TO[openTo] : "state != 'failed'"]
    const values: (string | number)[] = []
    const where = (clause: string, ...own: (string | number)[]) => {
      clauses.push(clause)
      values.push(...own)
    }
    if (beforeId !== undefined) where('id < ?', beforeId)
    if (sinceId !== undefined) where('id >= ?', sinceId)
    if (sinceTime !== undefined) where('time >= ?', sinceTime)
    if (family !== undefined) where('? IN (session, lead_session)', family)
    if (session !== undefined) where('session = ?', session)
    if (sessions)
      where(
        `EXISTS (SELECT 1 FROM json_each(?) WHERE ${namesSession('session')} OR lead_session = value)`,
        JSON.stringify(sessions),
      )
    if (turn) where('lead_session = ? AND lead_turn = ?', turn.session, turn.turn)
    if (turnNumber !== undefined) where('lead_turn = ?', turnNumber)
    if (by) where(`details -> 'observed' IS ${by === 'tools' ? '' : 'NOT'} NULL`)
    if (path !== undefined)
      where(
        `EXISTS (SELECT 1 FROM changes, json_each(?) WHERE entry = entries.id AND (${isUnder('from_path')} OR ${isUnder('to_path')}))`,
        this.#listOf([path].flat()),
      )
    return selectEntries(
      this.#store,
      `${clauses.join(' AND ')} ORDER BY id DESC LIMIT ?`,
      ...values,
      limit,
    )
  }

  /** Newest first: those whose call has not ended, and those that recovery rolled back and no undo has met. */
  unfinished(): Entry[] {
    return selectEntries(this.#store, 'finished IS NULL ORDER BY id DESC')
  }

  pending(): Entry[] {
    return selectEntries(this.#store, "finished IS NULL AND state != 'failed' ORDER BY id DESC")
  }

  /** The entries of the last `span` ms before the last one that was made before `time`, and all later ones. Newest first. */
  lastBefore(time: number, span: number): Entry[] {
    const [last] = selectEntries(this.#store, 'time < ? ORDER BY id DESC LIMIT 1', time)
    return last
      ? selectEntries(this.#store, `${STANDS} AND time > ? ORDER BY id DESC`, last.time - span)
      : []
  }

  /** The commands among the last `limit` entries that wrote this real path. Newest first. */
  commandsThatWrote(path: string, limit: number): Entry[] {
    const clause = `id IN (SELECT entry FROM changes WHERE to_path = ? ORDER BY entry DESC LIMIT ?) AND details -> 'observed' NOT NULL ORDER BY id DESC`
    return selectEntries(this.#store, clause, this.#store.toStored(path), limit)
  }

  /** What commands have written to these real paths, and the renames to them by any tool. Oldest first. */
  writesOfCommands(paths: readonly string[]): FileRecord[] {
    const clause = `to_path ${IN_LIST} AND (from_path != to_path OR entry IN (SELECT id FROM entries WHERE id IN (SELECT entry FROM changes WHERE to_path ${IN_LIST}) AND details -> 'observed' NOT NULL))`
    const list = this.#listOf(paths)
    return selectFiles(this.#store, this.#contents, clause, list, list)
  }

  /** The deletions of these real paths by commands. Oldest first. */
  deletionsByCommands(paths: readonly string[]): FileRecord[] {
    const clause = `to_path IS NULL AND from_path ${IN_LIST} AND (SELECT details -> 'observed' NOT NULL FROM entries WHERE id = entry)`
    return selectFiles(this.#store, this.#contents, clause, this.#listOf(paths))
  }

  /** What this entry and later ones did to these real paths. Oldest first. */
  changesSince(id: number, paths: readonly string[]): FileRecord[] {
    const clause = `entry >= ? AND ${ENTRY_STANDS} AND (from_path ${IN_LIST} OR to_path ${IN_LIST})`
    const list = this.#listOf(paths)
    return selectFiles(this.#store, this.#contents, clause, id, list, list)
  }

  /** What entries did to `.gitignore` files. Oldest first. */
  changesOfIgnoreFiles(): FileRecord[] {
    const clause = `${OF_IGNORE_FILE} AND ${ENTRY_STANDS}`
    return selectFiles(this.#store, this.#contents, clause)
  }

  /** The real paths at which the journal's first record is a new file, each with that entry's number. */
  firstCreations(): Map<string, number> {
    const sql = `SELECT path, min(entry) AS first FROM (SELECT from_path AS path, entry, 1 AS existed FROM changes UNION ALL SELECT to_path, entry, 0 FROM changes)
      WHERE path NOT NULL GROUP BY path HAVING min(entry) IS NOT min(entry) FILTER (WHERE existed)`
    const rows = this.#store.all<{ path: string; first: number }>(sql)
    return new Map(rows.map(({ path, first }) => [this.#store.fromStored(path), first]))
  }

  /** The real paths whose files this entry or a later one has changed or removed. */
  pathsChangedSince(id: number): string[] {
    const sql = 'SELECT DISTINCT from_path AS path FROM changes WHERE entry >= ? AND path NOT NULL'
    return this.#store
      .all<{ path: string }>(sql, id)
      .map(({ path }) => this.#store.fromStored(path))
  }

  /** What people have taken back or brought back after that entry. Oldest first. */
  revertsOutsideTurns(afterId: number): Entry[] {
    const clause = `id > ? AND turn IS NULL AND reverts != '[]' AND ${STANDS} ORDER BY id`
    return selectEntries(this.#store, clause, afterId)
  }

  count(): number {
    return this.#store.get<{ total: number }>(
      `SELECT count(*) AS total FROM entries WHERE ${STANDS}`,
    )!.total
  }

  /** The turns of a session that changed files, or may have. Newest first. */
  turns(session: string): number[] {
    const sql = `SELECT lead_turn AS turn FROM entries WHERE lead_session = ?1 AND lead_turn IS NOT NULL AND ${STANDS}
      UNION SELECT turn FROM missed WHERE session = ?1 UNION SELECT turn FROM shell_changes WHERE session = ?1 ORDER BY turn DESC`
    return this.#store.all<{ turn: number }>(sql, session).map((row) => row.turn)
  }

  /** The undos of whole turns of a session, also those that were taken back. Newest first. */
  undosOfTurns(session: string): Entry[] {
    const clause = `lead_session = ? AND kind = 'undo' AND reverts_turn NOT NULL AND ${STANDS} ORDER BY id DESC`
    return selectEntries(this.#store, clause, session)
  }

  /** The files that Linework 0.1 saw the turn's shell commands change. It kept no copies of them. */
  shellPaths({ session, turn }: LeadTurn): string[] {
    const rows = this.#store.all<{ path: string }>(
      'SELECT path FROM shell_changes WHERE session = ? AND turn = ? ORDER BY path',
      session,
      turn,
    )
    return rows.map((row) => this.#store.fromStored(row.path))
  }

  /** What the turn may have changed without a record. With any, the turn is incomplete. */
  missedIn({ session, turn }: LeadTurn): Missed[] {
    const sql = 'SELECT path, reason FROM missed WHERE session = ? AND turn = ? ORDER BY path'
    return this.#store
      .all<Required<Missed>>(sql, session, turn)
      .map(({ path, reason }) =>
        path ? { path: this.#store.fromStored(path), reason } : { reason },
      )
  }

  addMissed({ session, turn }: LeadTurn, missed: readonly Missed[]): void {
    const sql = 'INSERT OR IGNORE INTO missed VALUES (?, ?, ?, ?)'
    for (const { path, reason } of missed)
      this.#store.run(sql, session, turn, path ? this.#store.toStored(path) : '', reason)
  }

  /** The real paths of the files that git ignored when a command changed them. */
  ignoredPaths(): Set<string> {
    const rows = this.#store.all<{ path: string }>('SELECT path FROM ignored_files')
    return new Set(rows.map(({ path }) => this.#store.fromStored(path)))
  }

  markIgnored(path: string): void {
    this.#store.run('INSERT OR IGNORE INTO ignored_files VALUES (?)', this.#store.toStored(path))
  }

  /** The number of the newest entry, or 0. */
  lastId(): number {
    return this.#store.get<{ id: number | null }>('SELECT max(id) AS id FROM entries')!.id ?? 0
  }

  changesOf({ id }: Pick<Entry, 'id'>): ChangeSet {
    return new ChangeSet(
      selectFiles(this.#store, this.#contents, 'entry = ?', id).map((row) => row.file),
    )
  }

  /** The entry whose change wrote exactly this undo file. */
  writerOf(undoFile: string, content: Content): Entry | undefined {
    const clause = `kind = 'change' AND ${STANDS} AND id IN (SELECT entry FROM changes WHERE to_path = ? AND to_digest = ?) ORDER BY id DESC LIMIT 1`
    return selectEntries(this.#store, clause, this.#store.toStored(undoFile), content.digest)[0]
  }

  /**
   * The entries that took this one back, oldest first.
   * There are several where the undo of one turn went back past that of another. One that found nothing to write yields to a later one.
   */
  revertersOf({ id, state }: Entry): Entry[] {
    const clause = `id > ? AND kind != 'change' AND ${STANDS} AND ? IN (SELECT value FROM json_each(reverts)) ORDER BY id`
    const reverters = state === 'reverted' ? selectEntries(this.#store, clause, id, id) : []
    return reverters.filter((entry) => entry === reverters.at(-1) || this.hasFiles(entry))
  }

  /** The changes in effect that took back a part of this entry. Those among `reverted` are about to be cancelled. */
  partialRevertsOf(id: number, reverted: readonly Entry[]): Entry[] {
    const clause = `id > ?1 AND kind = 'change' AND reverts != '[]' AND ${STANDS}
      AND ?1 IN (SELECT value FROM json_each(reverts) UNION SELECT value ->> 'entry' FROM json_each(details, '$.parts'))`
    const isCancelled = (part: Entry) =>
      reverted.some((other) => this.originalsOf(other).some((original) => original.id === part.id))
    return selectEntries(this.#store, clause, id).filter(
      (part) => this.isInEffect(part) && !isCancelled(part),
    )
  }

  hasFiles({ id }: Entry): boolean {
    return !!this.#store.get('SELECT 1 FROM changes WHERE entry = ?', id)
  }

  /** The entry, then each that reverted the one before. */
  chainFrom(entry: Entry): Entry[] {
    const [reverter] = this.revertersOf(entry)
    return reverter ? [entry, ...this.chainFrom(reverter)] : [entry]
  }

  /** The one rule for every front end: an entry is in effect unless one that reverted it is. */
  isInEffect(entry: Entry): boolean {
    return (
      entry.state === 'done' ||
      (entry.state === 'reverted' &&
        this.revertersOf(entry).every((reverter) => !this.isInEffect(reverter)))
    )
  }

  /** The changes that an undo or redo is about, through any undos and redos between. For a change, itself. */
  originalsOf(entry: Entry): Entry[] {
    if (entry.kind === 'change') return [entry]
    const originals = entry.reverts.flatMap((id) => this.originalsOf(this.get(id)!))
    return [...new Map(originals.map((original) => [original.id, original])).values()].toSorted(
      (left, right) => left.id - right.id,
    )
  }

  /** What the entries did together, without what others did between them where the two can be told apart. */
  net(entries: readonly Entry[]): ChangeSet {
    const oldestFirst = entries.toSorted((left, right) => left.id - right.id)
    return netChange(oldestFirst.map((entry) => this.changesOf(entry)))
  }

  /** The first `max` files of the entries' net change, with their counts. Once the copies have expired, only their names are left. */
  summarize(
    entries: readonly Entry[],
    nameOf: (path: string) => string,
    max: number,
  ): { totalFiles: number; files: FileStat[] } {
    try {
      const { files } = this.net(entries)
      return { totalFiles: files.length, files: new ChangeSet(files.slice(0, max)).stat(nameOf) }
    } catch (error) {
      if (explainError(error).code !== 'UNDO_EXPIRED') throw error
      const all = entries.flatMap((entry) =>
        this.changesOf(entry).files.map((file) =>
          Object.assign(describeFile(file, nameOf), { added: 0, removed: 0 }),
        ),
      )
      const files = [...new Map(all.map((file) => [file.path, file])).values()]
      return { totalFiles: files.length, files: files.slice(0, max) }
    }
  }

  /** The plan that takes back `entries` from the files as `read` gives them. Undo, redo and reverting a part are all this. */
  async planRevert(
    entries: readonly Entry[],
    read: (path: string) => Promise<Snapshot>,
    options: RevertOptions = {},
  ): Promise<Revert> {
    const newestFirst = entries.toSorted((left, right) => right.id - left.id)
    const inverses = newestFirst.map((entry) => {
      const reverted = this.partialRevertsOf(entry.id, entries).flatMap(({ parts = [] }) => parts)
      const rest = withoutParts(
        this.changesOf(entry).invert(),
        reverted.filter((part) => part.entry === entry.id),
      )
      return { entry, changes: options.part?.(rest, entry.id) ?? rest }
    })
    const paths = inverses.flatMap(({ changes }) => changes.paths)
    const { changes, conflicts } = await revertSteps(
      inverses,
      paths.length > 0 ? this.#stepsAfter(newestFirst.at(-1)!, paths) : [],
      read,
      options,
    )
    const direction = entries.every((entry) => entry.kind === 'undo') ? 'redo' : 'undo'
    return {
      changes,
      conflicts,
      pruneFolders: newestFirst.flatMap((entry) => entry.makeFolders.map((folder) => folder.path)),
      folderModes: newestFirst.flatMap((entry) => entry.pruneFolders),
      reverts: {
        ids: newestFirst.map((entry) => entry.id),
        as: options.isPartial ? 'change' : direction,
      },
    }
  }

  /** Records an entry with all that is needed to go either way. It is pending until `finish`. */
  begin(
    author: EntryAuthor,
    plan: Plan,
    tag: string,
    details: EntryDetails,
    signal?: AbortSignal,
  ): Promise<number> {
    return this.#store.longTransaction(() => this.#insert(author, plan, tag, details, signal))
  }

  /** Records a change that has happened already. The caller has begun a transaction. */
  async addObserved(
    author: EntryAuthor,
    changes: ChangeSet,
    details: EntryDetails,
  ): Promise<number> {
    const id = await this.#insert(author, { changes }, '', details)
    this.finish(id, 'done')
    return id
  }

  /** Says that files are about to change. This is the call's one fsync. */
  markPublishing(id: number): void {
    this.#store.durableTransaction(() =>
      this.#store.run("UPDATE entries SET state = 'publishing' WHERE id = ?", id),
    )
  }

  /** `isUntold` is for one that recovery rolled back: its caller never heard of that, so the next undo will stop at it. */
  finish(id: number, state: 'done' | 'failed', isUntold = false): void {
    const store = this.#store
    store.transaction(() => {
      store.run(
        'UPDATE entries SET state = ?, finished = ? WHERE id = ?',
        state,
        isUntold ? null : Date.now(),
        id,
      )
      const reverted =
        "SELECT value FROM json_each((SELECT reverts FROM entries WHERE id = ? AND kind != 'change'))"
      if (state === 'done')
        store.run(`UPDATE entries SET state = 'reverted' WHERE id IN (${reverted})`, id)
    })
  }

  async #insert(
    author: EntryAuthor,
    plan: Plan,
    tag: string,
    details: EntryDetails,
    signal?: AbortSignal,
  ): Promise<number> {
    const now = Date.now()
    const id = insertEntry(this.#store, author, plan, tag, details)
    for (const [position, file] of plan.changes.files.entries()) {
      await yieldIfBusy(signal)
      insertFile(this.#store, id, position, file, now)
    }
    return id
  }

  /** Real paths, as the value for `IN_LIST`. */
  #listOf(paths: Iterable<string>): string {
    return JSON.stringify(Array.from(paths, (path) => this.#store.toStored(path)))
  }

  /** What later entries did to these paths, and to every path that their files or lines went to. Oldest first. */
  #stepsAfter({ id }: Entry, startPaths: readonly string[]): JournalStep[] {
    const paths = new Set(startPaths)
    const clause = `entry > ? AND ${ENTRY_STANDS} AND (from_path ${IN_LIST} OR to_path ${IN_LIST} OR moves IS NOT NULL)`
    for (;;) {
      const known = paths.size
      const list = this.#listOf(paths)
      const rows = selectFiles(this.#store, this.#contents, clause, id, list, list).filter(
        ({ file }) => {
          const own = pathsInvolvedIn(file)
          const isRelated = own.some((path) => paths.has(path))
          if (isRelated) for (const path of own) paths.add(path)
          return isRelated
        },
      )
      if (paths.size > known) continue
      return Array.from(
        Map.groupBy(rows, (row) => row.entry),
        ([entry, own]) => ({
          entry: this.get(entry)!,
          changes: new ChangeSet(own.map((row) => row.file)),
        }),
      )
    }
  }
}
