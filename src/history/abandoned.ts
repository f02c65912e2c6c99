/**
 * Lets the undo copies of a project that is gone expire, since no call will come to its store to do that. Its log and its
 * origins stay: it may only have moved. A disk that is unplugged looks the same, so the copies stay for 30 days too.
 */
import { existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { LineworkError } from '../errors.ts'
import { ancestorsOf } from '../system/files/paths.ts'
import { findRepository } from '../system/git/repository.ts'
import { allStoreFolders, locateStore, storeFolder } from '../system/store/location.ts'
import { identifyProject, isSameProject, readProjectRecord } from '../system/store/project-id.ts'
import { Store } from '../system/store/store.ts'
import { DAY_MS, expire, rewriteStore, treesFolder } from './expiry.ts'

const KEPT_MS = 30 * DAY_MS
/** A file in the store's folder with the time before which there is nothing to do, so that a sweep need not open it. */
const NEXT_SWEEP = 'next-sweep'

const MAX_DAILY_SWEEP_MS = 500

/** The daily sweep of the stores beside `store`. A call waits for it, so what takes too long is left for another day. */
export async function expireNeighbours({ folder }: Store): Promise<void> {
  const others = allStoreFolders(dirname(dirname(folder))).filter((other) => other !== folder)
  const signal = AbortSignal.timeout(MAX_DAILY_SWEEP_MS)
  const deadline = performance.now() + MAX_DAILY_SWEEP_MS
  for (const other of others) {
    if (performance.now() > deadline) return
    await expireAbandoned([other], { signal }).catch((error: unknown) => {
      // A store that is busy, or of a newer Linework, is no concern of this call.
      if (!signal.aborted && !(error instanceof LineworkError)) throw error
    })
  }
}

interface Sweep {
  /** Erase all copies, however new. */
  readonly atOnce?: boolean
  readonly signal?: AbortSignal | undefined
}

/** Returns the projects that lost copies. It takes the locks of these stores, so the caller holds none. */
export async function expireAbandoned(
  folders: readonly string[],
  { atOnce = false, signal }: Sweep = {},
): Promise<string[]> {
  const swept: string[] = []
  for (const folder of folders) {
    if (isInPlace(folder) || !(atOnce || isDue(folder))) continue
    const database = join(folder, 'store.db')
    const { atime, mtime } = statSync(database)
    const store = new Store({ folder })
    const top = await store
      .exclusive(
        async () => sweep(store, atOnce),
        () => undefined,
        signal,
      )
      .finally(() => store.close())
    // A new clone takes over the store that was used last, and this was no use of it.
    utimesSync(database, atime, mtime)
    if (top !== undefined) swept.push(top)
  }
  return swept
}

function isInPlace(folder: string): boolean {
  const record = readProjectRecord(folder)
  if (!record || !existsSync(record.top)) return false
  const repository = findRepository(record.top)
  // A bare repository is its own top, and one further up is another project.
  const isBare = record.gitId === record.folderId
  const own = repository?.top === record.top ? repository : undefined
  return isBare || isSameProject(record, identifyProject(record.top, own))
}

function isDue(folder: string): boolean {
  const marker = join(folder, NEXT_SWEEP)
  const markedAt = statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const usedAt = statSync(join(folder, 'store.db')).mtimeMs
  if (markedAt > usedAt) return Date.now() >= Number(readFileSync(marker, 'utf8'))
  // To open a store of format 1 is to migrate it, and an older Linework may still be using it.
  return readProjectRecord(folder) !== undefined || usedAt < Date.now() - KEPT_MS
}

/** The project's path, if it has lost copies. */
function sweep(store: Store, atOnce: boolean): string | undefined {
  const copies = () =>
    store.get<{ count: number; oldest: number | null }>(
      'SELECT count(*) AS count, min(used) AS oldest FROM families',
    )!
  const markNextSweep = (time: number) =>
    writeFileSync(join(store.folder, NEXT_SWEEP), String(time), { mode: 0o600 })
  const top = abandonedTop(store)
  if (top === undefined) return void markNextSweep(Date.now() + KEPT_MS)

  const before = copies().count
  const usedBefore = atOnce ? Number.MAX_SAFE_INTEGER : Date.now() - KEPT_MS
  expire(store, { usedBefore })
  const { count, oldest } = copies()
  if (count < before) rewriteStore(store)
  if (count === 0 || atOnce) rmSync(treesFolder(store), { recursive: true, force: true })
  markNextSweep((oldest ?? Infinity) + KEPT_MS)
  return count < before ? top : undefined
}

/** Asked under the lock, since a project that has moved may have claimed its store meanwhile. */
function abandonedTop(store: Store): string | undefined {
  const { folder } = store
  const record = readProjectRecord(folder)
  if (record) return isInPlace(folder) ? undefined : record.top
  // Format 1 kept no record, but its paths are absolute, and its folder is named after the project's.
  const sql =
    'SELECT coalesce(to_path, from_path) AS path FROM changes ORDER BY entry DESC LIMIT 100'
  const top = store
    .all<{ path: string }>(sql)
    .flatMap(({ path }) => [...ancestorsOf(path)])
    .find((path) => storeFolder(dirname(dirname(folder)), path) === folder)
  if (top === undefined || !existsSync(top)) return top
  // Another project may have come to that path.
  return locateStore(dirname(dirname(folder)), top, findRepository(top)).folder === folder
    ? undefined
    : top
}
