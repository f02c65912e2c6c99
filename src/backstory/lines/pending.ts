/**
 * A change is answered before its lines are recorded, which for a large file takes longer than the change itself.
 * The store names the one entry that is still pending, and the journal holds all that recording it needs. So whoever takes the
 * lock next can finish the job, in any process and after a kill. Code that reads or writes versions calls `recordPending` first.
 */
import type { ChangeSet } from '../../change/change-set.ts'
import { messageOf } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import { History } from '../../history/history.ts'
import { isDamage } from '../../system/store/sqlite.ts'
import type { Store } from '../../system/store/store.ts'
import type { Content } from '../../text/content.ts'
import { recordLines, type RecordedEntry, type Recorder } from './record.ts'

const PENDING = 'pendingLines'
/** Work in the background gives the event loop no turn, so it is kept to what takes a fraction of a second. */
const MAX_BACKGROUND_FILES = 32
const MAX_BACKGROUND_BYTES = 16 * 1024 * 1024

/** The pending entry's contents by digest, which spares this process loading them from the journal. */
const knownContents = new WeakMap<Store, Map<string, Content>>()

/** Call it in the transaction that journals the entry. */
export function markPending(store: Store, entry: RecordedEntry, changes: ChangeSet): void {
  store.setMetadata(PENDING, JSON.stringify(entry))
  knownContents.set(store, new Map(contentsOf(changes).map((content) => [content.digest, content])))
}

/** Under the store's lock. A failure costs the entry its lines and nothing more, and goes to `note`. */
export async function recordPending(
  recorder: Recorder,
  note: (text: string) => void,
): Promise<void> {
  const { store, signal } = recorder
  try {
    await record(recorder, () => yieldIfBusy(signal))
  } catch (error) {
    if (isDamage(error)) throw error
    if (signal?.aborted) return
    note(`The backstory of the last change was not fully recorded: ${messageOf(error)}`)
    store.transaction(() => store.deleteMetadata(PENDING))
  }
}

/** Whether the lines of `changes` can wait until the call has been answered. */
export function canWait(changes: ChangeSet): boolean {
  const bytes = contentsOf(changes).reduce((total, content) => total + content.bytes.length, 0)
  return changes.files.length <= MAX_BACKGROUND_FILES && bytes <= MAX_BACKGROUND_BYTES
}

/** It takes no pause with the lock held: the program might use that pause to wait for a child process that needs the lock. */
export function recordInBackground(recorder: Recorder): void {
  const { store } = recorder
  if (!knownContents.has(store)) return
  store.whenIdle(async () => {
    if (knownContents.has(store)) await record(recorder, () => undefined)
  })
}

async function record(recorder: Recorder, pause: () => Promise<void> | undefined): Promise<void> {
  const { store } = recorder
  const contents = knownContents.get(store)
  knownContents.delete(store)
  const stored = store.metadata<string>(PENDING)
  if (stored === undefined) return
  const entry = JSON.parse(stored) as RecordedEntry
  await store.longTransaction(async () => {
    await recordLines(recorder, entry, new History(store, contents).changesOf(entry), pause)
    store.deleteMetadata(PENDING)
  })
}

const contentsOf = ({ files }: ChangeSet): Content[] =>
  files.flatMap(({ from, to }) => [from?.content ?? [], to?.content ?? []].flat())
