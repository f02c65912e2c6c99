import { setImmediate } from 'node:timers/promises'

const LONGEST_STRETCH_MS = 25

/** Await the result between the steps of a long synchronous job, so that the host's event loop keeps turning. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now()
  return () => {
    if (performance.now() - since < LONGEST_STRETCH_MS) return undefined
    return setImmediate().then(() => void (since = performance.now()))
  }
}
