import { setImmediate } from 'node:timers/promises'

const MAX_STRETCH_MS = 25
/** Taken now, since a program's tests may swap in fake timers that never fire. */
const nextTurn = setImmediate

/** When the event loop was first found held in its current turn. There is one loop, so all calls share this. */
let heldSince: number | undefined

/**
 * Await the result between the steps of a long synchronous job, so that the host's event loop keeps turning.
 * Nothing can abort `signal` while the loop is held, so this is also where the job is cancelled.
 */
export function yieldIfBusy(signal?: AbortSignal): Promise<void> | undefined {
  const hold = () => {
    heldSince = performance.now()
    void nextTurn().then(() => (heldSince = undefined))
  }
  signal?.throwIfAborted()
  if (heldSince === undefined) hold()
  if (performance.now() - heldSince! < MAX_STRETCH_MS) return undefined
  // Each call that has waited gets a whole stretch, so that a long one cannot starve the others.
  return nextTurn()
    .then(hold)
    .then(() => signal?.throwIfAborted())
}

/** Stops waiting for `promise`, which itself goes on. */
export function unlessAborted<Result>(
  promise: Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort)
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}
