/** Keeps a store within its bounds. Anchors and undo bodies expire; the journal's entries and the allocators stay. */
import type { Store } from '../system/store/store.ts'

export const DAY_MS = 24 * 60 * 60 * 1000

export interface Bounds {
  readonly ageMs: number
  readonly bodyBytes: number
  readonly viewBytes: number
}

export const BOUNDS: Bounds = {
  ageMs: 30 * DAY_MS,
  bodyBytes: 1024 * 1024 * 1024,
  viewBytes: 128 * 1024 * 1024,
}
const GROWTH_BETWEEN_SWEEPS = 32 * 1024 * 1024

/** Sweeps once a day, and whenever the store has grown by 32 MiB. */
export function expireIfDue(store: Store, now: number): void {
  const sweptAt = store.fact('sweptAt') ?? 0
  if (
    now - sweptAt > DAY_MS ||
    sizeOf(store) - (store.fact('sweptSize') ?? 0) > GROWTH_BETWEEN_SWEEPS
  )
    expire(store, now)
}

/** Drops what was used longest ago. The bodies of an unfinished transaction are what recovery needs, so they stay. */
export function expire(store: Store, now: number, bounds = BOUNDS): void {
  const overBound = (table: string, bytes: string) =>
    `SELECT id FROM (SELECT rowid AS id, used, sum(${bytes}) OVER (ORDER BY used DESC, rowid DESC) AS total FROM ${table}) WHERE used < ? OR total > ?`
  const oldest = now - bounds.ageMs
  store.transaction(() => {
    store.run(
      `DELETE FROM views WHERE rowid IN (${overBound('views', 'length(sketch) + length(state)')})`,
      oldest,
      bounds.viewBytes,
    )
    const pending = `SELECT family FROM entries JOIN changes ON entry = entries.id JOIN bodies ON digest IN (before_digest, after_digest) WHERE finished IS NULL AND state = 'pending'`
    for (const table of ['bodies WHERE family', 'families WHERE id']) {
      store.run(
        `DELETE FROM ${table} IN (${overBound('families', 'bytes')} EXCEPT ${pending})`,
        oldest,
        bounds.bodyBytes,
      )
    }
  })
  store.exec('PRAGMA incremental_vacuum')
  store.setFact('sweptAt', now)
  store.setFact('sweptSize', sizeOf(store))
}

/** In bytes. */
export function sizeOf(store: Store): number {
  return (
    store.get<{ page_count: number }>('PRAGMA page_count')!.page_count *
    store.get<{ page_size: number }>('PRAGMA page_size')!.page_size
  )
}
