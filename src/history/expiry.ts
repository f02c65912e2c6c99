/** Keeps a store within its bounds. Anchors and undo copies expire; the journal's entries and the allocators stay. */
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { Lock } from '../system/store/lock.ts'
import type { Store } from '../system/store/store.ts'

export const DAY_MS = 24 * 60 * 60 * 1000

export interface Bounds {
  /** What was last used before this time goes. By default, the first of the last 30 days on which the store was used. */
  readonly usedBefore?: number | undefined
  readonly blobBytes?: number
  readonly anchorBytes?: number
}

const KEPT_DAYS_OF_USE = 30
const MAX_BLOB_BYTES = 1024 * 1024 * 1024
const MAX_ANCHOR_BYTES = 128 * 1024 * 1024
const GROWTH_BETWEEN_SWEEPS = 32 * 1024 * 1024

/** Age is counted in these, so neither a holiday nor a wrong clock makes everything old at once. */
function daysOfUse(store: Store): number[] {
  return JSON.parse(store.metadata<string>('daysOfUse') ?? '[]') as number[]
}

/** Sweeps on each new day of use, and whenever the store has grown by 32 MiB. Returns whether the day is new. */
export function expireIfDue(store: Store, now: number): boolean {
  const days = daysOfUse(store)
  const today = Math.floor(now / DAY_MS)
  const isNewDay = !days.includes(today)
  if (isNewDay)
    store.setMetadata('daysOfUse', JSON.stringify([...days, today].slice(-KEPT_DAYS_OF_USE)))
  if (isNewDay || storeSize(store) - (store.metadata('sweptSize') ?? 0) > GROWTH_BETWEEN_SWEEPS)
    expire(store)
  return isNewDay
}

/** Drops what was used longest ago. The copies of an unfinished transaction are what recovery needs, so they stay. */
export function expire(
  store: Store,
  { usedBefore, blobBytes = MAX_BLOB_BYTES, anchorBytes = MAX_ANCHOR_BYTES }: Bounds = {},
): void {
  const days = daysOfUse(store)
  const oldest = usedBefore ?? (days.length < KEPT_DAYS_OF_USE ? 0 : Math.min(...days) * DAY_MS)
  const oldAnchors = `SELECT id FROM (SELECT rowid AS id, used, sum(length(sketch) + length(state)) OVER (ORDER BY used DESC, rowid DESC) AS total FROM views)
    WHERE used < ? OR total > ?`
  // The copies that one change used have the same time of use. However large, it counts as three quarters of the bound at most, so that it cannot push out all the others.
  const oldCopies = `SELECT id FROM families WHERE used IN (
      SELECT used FROM (SELECT used, sum(min(sum(bytes), ?2 * 3 / 4)) OVER (ORDER BY used DESC) AS total FROM families GROUP BY used) WHERE used < ?1 OR total > ?2
    ) EXCEPT SELECT family FROM entries JOIN changes ON entry = entries.id JOIN bodies ON digest IN (from_digest, to_digest)
    WHERE finished IS NULL AND state != 'failed'`
  // What is dropped must go from the file's bytes too: it is written over, and the log that still has it is emptied.
  store.exec('PRAGMA secure_delete = ON')
  const hasDropped = store.transaction(() => {
    store.run(`DELETE FROM views WHERE rowid IN (${oldAnchors})`, oldest, anchorBytes)
    for (const table of ['bodies WHERE family', 'families WHERE id']) {
      store.run(`DELETE FROM ${table} IN (${oldCopies})`, oldest, blobBytes)
    }
    return store.get<{ count: number }>('SELECT changes() AS count')!.count > 0
  })
  store.exec('PRAGMA incremental_vacuum')
  if (hasDropped) store.exec('PRAGMA wal_checkpoint(TRUNCATE)')
  store.setMetadata('sweptSize', storeSize(store))
}

/** Rewrites the store, so that nothing deleted is left in its bytes. False if another program keeps its log from being emptied. */
export function rewriteStore(store: Store): boolean {
  store.exec('VACUUM')
  return !store.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')!.busy
}

/** Holds the work trees as they were last seen, for watching shell commands: observe/baseline.ts. */
export const treesFolder = (store: Store): string => join(store.folder, 'trees')

/**
 * Deletes those, unless a command is running. The next command makes them again. Returns the bytes freed.
 * The caller holds no lock: a tree's is taken before the store's.
 */
export async function dropTreeCopies(
  store: Store,
  notify: (note: string) => void,
): Promise<number> {
  const folder = treesFolder(store)
  let freed = 0
  const drop = async (stem: string) => {
    if (store.get('SELECT 1 FROM open_commands')) return
    for (const path of ['.db-wal', '.db-shm', '.db'].map((ending) => stem + ending)) {
      freed += statSync(path, { throwIfNoEntry: false })?.size ?? 0
      rmSync(path, { force: true })
    }
  }
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (!name.endsWith('.db')) continue
    const stem = join(folder, basename(name, '.db'))
    const lock = new Lock(`${stem}.lock`)
    await lock.hold(() => store.exclusive(() => drop(stem), notify)).finally(() => lock.close())
  }
  return freed
}

/** In bytes. */
export function storeSize(store: Store): number {
  return (
    store.get<{ page_count: number }>('PRAGMA page_count')!.page_count *
    store.get<{ page_size: number }>('PRAGMA page_size')!.page_size
  )
}
