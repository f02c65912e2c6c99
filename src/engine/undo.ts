/** The planning that every kind of undo shares. They differ only in which entries they select. */
import { LineworkError, RaceError } from '../errors.ts'
import { whyNeedsNumber } from '../history/committed.ts'
import type { Entry } from '../history/entries.ts'
import { History } from '../history/history.ts'
import type { Revert, RevertOptions } from '../history/revert.ts'
import { changeNumbers } from '../history/select.ts'
import type { Call } from './call.ts'
import { withStoreLock } from './lock.ts'
import type { OpenFiles } from './open-files.ts'

export interface UndoRequest extends RevertOptions {
  /** Runs under the store's lock, and throws if there is nothing to take back. */
  readonly select: (history: History) => Entry[]
  /** Given where the caller named no change: how to ask for one on purpose. The undo then stops at committed work, and at another branch's. */
  readonly onPurpose?: ((entry: Entry) => string) | undefined
}

/** The caller decides what to do about the plan's `conflicts`. */
export async function planUndo(
  call: Call,
  { select, onPurpose, ...options }: UndoRequest,
): Promise<(openFiles: OpenFiles) => Promise<Revert & { entries: Entry[] }>> {
  const checked = onPurpose && (await requireUncommitted(call, select, onPurpose))
  return async (openFiles) => {
    const history = new History(call.store)
    const entries = select(history)
    if (checked && changeNumbers(entries) !== changeNumbers(checked))
      throw new RaceError('The history keeps changing. Try again once the other writer is done.')
    return {
      ...(await history.planRevert(entries, openFiles.read, { ...options, signal: call.signal })),
      entries,
    }
  }
}

export async function requireUncommitted(
  call: Call,
  select: UndoRequest['select'],
  onPurpose: (entry: Entry) => string,
): Promise<Entry[]> {
  const history = new History(call.store)
  const entries = await withStoreLock(call, { recovers: true }, async () => select(history))
  for (const entry of call.files.isLocal ? entries : []) {
    const reason = await whyNeedsNumber(entry, history.changesOf(entry), call.signal)
    if (reason)
      throw new LineworkError(
        'NOTHING_TO_UNDO',
        `Change #${entry.id} ${reason}. ${onPurpose(entry)}`,
      )
  }
  return entries
}
