/** The commands that have begun and not ended. They are in the store, so that another process can end them. The caller holds its lock. */
import { systemCode } from '../../errors.ts'
import type { Store } from '../../system/store/store.ts'
import type { EntryAuthor } from '../entries.ts'

export interface OpenCommand<Words = unknown> {
  readonly id: string
  readonly time: number
  readonly author: EntryAuthor
  /** The process that waits for it, if one does. */
  readonly pid?: number | undefined
  /** When that process started. In a container, the next one has the same id. */
  readonly processStart?: number | undefined
  /** Until when it is taken to have run, should its end never come. */
  readonly until: number
  /** The only real paths that it changes, if that is known. */
  readonly paths?: readonly string[] | undefined
  /** What it has changed so far. There are some only if another command began or ended while it ran. */
  readonly entries: readonly number[]
  /** Another command has been open beside it. */
  readonly hasOverlapped?: boolean | undefined
  /** Its redacted text and prompt. */
  readonly words?: Words | undefined
}

/** A process may be too busy to give a sign of life. After this long, its id is taken to belong to another. */
const MAX_SILENCE_MS = 60 * 60_000

/** Oldest first. */
export function listOpenCommands<Words>(store: Store, top: string): OpenCommand<Words>[] {
  return store
    .all<{ details: string }>(
      'SELECT details FROM open_commands WHERE tree = ? ORDER BY time',
      store.toStored(top),
    )
    .map((row) => JSON.parse(row.details) as OpenCommand<Words>)
}

export function saveOpenCommand(store: Store, top: string, command: OpenCommand): void {
  const { id, time, author } = command
  const sessions = [author.session, (author.lead ?? author).session]
  const sql = 'INSERT OR REPLACE INTO open_commands VALUES (?, ?, ?, ?, ?, ?)'
  store.run(sql, id, store.toStored(top), time, ...sessions, JSON.stringify(command))
}

export function renewOpenCommand(store: Store, id: string, until: number, words: unknown): void {
  const sql =
    "UPDATE open_commands SET details = json_set(details, '$.until', ?, '$.words', json(?)) WHERE id = ?"
  store.run(sql, until, JSON.stringify(words), id)
}

export function hasAbandonedCommands(store: Store): boolean {
  return store
    .all<{ details: string }>('SELECT details FROM open_commands')
    .some((row) => isAbandoned(JSON.parse(row.details) as OpenCommand, Date.now()))
}

export function closeOpenCommand(store: Store, id: string): void {
  store.run('DELETE FROM open_commands WHERE id = ?', id)
}

/** Whether its end will never come. */
export function isAbandoned({ pid, processStart, until }: OpenCommand, now: number): boolean {
  if (pid === undefined) return now > until
  if (pid === process.pid && processStart !== performance.timeOrigin) return now > until
  try {
    process.kill(pid, 0)
  } catch (error) {
    if (systemCode(error) === 'ESRCH') return true
  }
  return now > until + MAX_SILENCE_MS
}
