/** After the machine has restarted, the store's last commits and the last files written may never have reached the disk. */
import { uptime } from 'node:os'
import type { Store } from './store.ts'

/** File times and the computed boot time are only this exact. */
export const CLOCK_SLACK_MS = 2000

export const bootTime = (): number => Date.now() - uptime() * 1000

/** Whether the machine has restarted since the time that the store has as `fact`. */
export function hasRestartedSince(store: Store, fact: string): boolean {
  return (store.metadata(fact) ?? 0) < bootTime() - CLOCK_SLACK_MS
}
