/** An undo that follows a kill most likely means the change that was cut off, so it must not pass on to an earlier one unasked. */
import { LineworkError } from '../errors.ts'
import type { Store } from '../system/store/store.ts'
import { changesOf, finishEntry, unfinishedEntries, type Entry } from './entries.ts'

/** Refuses if the newest change that the undo may mean was interrupted. `meant` says which those are, among the ones after `last`. */
export function stopAtInterrupted(
  store: Store,
  last: Pick<Entry, 'id'> | undefined,
  meant: (entry: Entry, paths: string[]) => boolean,
): void {
  const candidates = unfinishedEntries(store).filter(
    ({ id, kind }) => kind !== 'undo' && id > (last?.id ?? 0),
  )
  const entry = candidates.find((candidate) =>
    meant(
      candidate,
      changesOf(store, candidate.id).map((change) => change.path),
    ),
  )
  if (entry) throw refuseUnfinished(store, entry, ' Undo again to take back the change before it.')
}

/** For an entry that is pending or has failed. A failed one stops no further undo. */
export function refuseUnfinished(store: Store, { id, state }: Entry, next = ''): LineworkError {
  if (state === 'pending')
    return new LineworkError(
      'INTERRUPTED',
      `Change #${id} was interrupted. Make any call with access to all of its files to recover it.`,
    )
  finishEntry(store, id, 'failed')
  return new LineworkError(
    'NOTHING_TO_UNDO',
    `Change #${id} never finished, and is rolled back in every file that nobody had changed since.${next}`,
  )
}
