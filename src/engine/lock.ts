/** Work under the store's lock. Every other call on the project waits meanwhile, so do slow things before or after. */
import { recordPending } from '../backstory/lines/pending.ts'
import { explainError } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import { expireNeighbours } from '../history/abandoned.ts'
import { expireIfDue } from '../history/expiry.ts'
import { recover } from '../history/recovery.ts'
import type { Call } from './call.ts'
import { OpenFiles } from './open-files.ts'

/** Takes the lock, and first finishes what an earlier call left. A call that only looks recovers nothing, and reports it. */
export async function withStoreLock<Result>(
  call: Call,
  { recovers }: { recovers: boolean },
  work: () => Promise<Result>,
): Promise<Result> {
  const notify = (note: string) => void call.notes.add(note)
  const report = (error: unknown) =>
    notify(`Old history could not be cleared out. ${explainError(error).message}`)
  let isNewDay = false
  const recoverAndWork = async () => {
    for (const note of await recover(call, recovers)) notify(note)
    await recordPending(call, notify)
    await yieldIfBusy(call.signal)
    const result = await work()
    try {
      isNewDay = expireIfDue(call.store, Date.now())
    } catch (error) {
      report(error)
    }
    return result
  }
  const result = await call.store.exclusive(recoverAndWork, notify, call.signal)
  if (isNewDay) await expireNeighbours(call.store).catch(report)
  return result
}

/** For work that opens files or shows rows, and changes none. What the session has been shown is saved afterwards. */
export function withLock<Result>(
  call: Call,
  work: (openFiles: OpenFiles) => Promise<Result>,
  { recovers = call.reader === 'model' } = {},
): Promise<Result> {
  return withStoreLock(call, { recovers }, async () => {
    const openFiles = new OpenFiles(call)
    const result = await work(openFiles)
    openFiles.save()
    return result
  })
}
