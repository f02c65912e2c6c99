/** Opening and closing a store costs more than a small patch, so the library's patch functions keep one open for a moment after use. */
import type { Store } from '../../system/store/store.ts'

const IDLE_MS = 1000
const MAX_IDLE = 4

const idle = new Map<string, { store: Store; timer: NodeJS.Timeout }>()

/** Runs `work` with the open store for the folder of `fresh`, or else with `fresh`. An idle store holds no lock, and keeps no process alive. */
export async function withStore<Result>(
  fresh: Store,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = take(keyOf(fresh)) ?? fresh
  try {
    return await work(store)
  } finally {
    const displaced =
      take(keyOf(store)) ?? (idle.size >= MAX_IDLE ? take(idle.keys().next().value!) : undefined)
    idle.set(keyOf(store), {
      store,
      timer: setTimeout(() => close(take(keyOf(store))), IDLE_MS).unref(),
    })
    await close(displaced)
  }
}

const keyOf = ({ folder, top }: Store) => `${folder}\0${top}`

function take(folder: string): Store | undefined {
  const entry = idle.get(folder)
  idle.delete(folder)
  clearTimeout(entry?.timer)
  return entry?.store
}

/** All that it recorded is in its log already, so a failure to close loses nothing. */
async function close(store: Store | undefined): Promise<void> {
  await store?.close().catch(() => undefined)
}
