/** Every wait for a server ends with one signal: the caller's cancellation, or the time limit. */

/** The signal's reason when the time is up. */
export class TimeoutError extends Error {}

/** The timer also keeps the process alive during `work`, which a server never does. */
export async function withDeadline<Result>(
  milliseconds: number,
  cancel: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = new AbortController()
  const timer = setTimeout(
    () => limit.abort(new TimeoutError(`${milliseconds / 1000} s`)),
    milliseconds,
  )
  try {
    return await work(cancel ? AbortSignal.any([cancel, limit.signal]) : limit.signal)
  } finally {
    clearTimeout(timer)
  }
}

/** For work that nobody waits for: it does not keep the process alive. */
export function timeoutSignal(milliseconds: number): AbortSignal {
  const limit = new AbortController()
  setTimeout(() => limit.abort(new TimeoutError(`${milliseconds / 1000} s`)), milliseconds).unref()
  return limit.signal
}
