import { setTimeout } from 'node:timers/promises'

/** Only a guard against a hang. */
const MAX_WAIT_MS = 120_000

export async function until(condition) {
  const signal = AbortSignal.timeout(MAX_WAIT_MS)
  while (!(await condition())) await setTimeout(5, undefined, { signal })
}
