/**
 * Where there is no watcher, this finds the folders that a look has to visit. It only compares stamps, each folder by
 * itself, so it is cheaper than a scan, and threads can share it.
 */
import { existsSync, lstatSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join, sep } from 'node:path'
import { yieldIfBusy } from '../../event-loop.ts'
import { versionAt } from '../../system/files/version.ts'
import { packageFile } from '../../system/package-files.ts'
import type { Baseline, FolderRow } from './baseline.ts'
import { FOLDER, SKIPPED, stampOf } from './stamp.ts'

/** A thread takes as long to start as checking half as many names. */
const NAMES_FOR_A_THREAD = 20_000
const MAX_THREADS = 3

/** What each thread is given. The arrays are shared. */
export interface Sweep {
  /** What makes a name a path. */
  readonly prefix: string
  readonly folders: readonly FolderRow[]
  /** The index of the next folder that no thread has taken. */
  readonly next: Int32Array
  /** 1 for each folder that has been found unchanged. So a thread that is slow, or fails, hides no change. */
  readonly unchanged: Uint8Array
}

/** The names of the folders in which something may have changed. */
export async function findChangedFolders(
  top: string,
  baseline: Baseline,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const folders = baseline.storedFolders()
  const sweep: Sweep = {
    prefix: prefixOf(top),
    folders,
    next: new Int32Array(new SharedArrayBuffer(4)),
    unchanged: new Uint8Array(new SharedArrayBuffer(folders.length)),
  }
  const useful = Math.floor(baseline.state.names / NAMES_FOR_A_THREAD)
  for (let left = Math.min(useful, MAX_THREADS, availableParallelism() - 1); left > 0; left--)
    await startThread(sweep)
  while (checkNextFolder(sweep)) {
    const pause = yieldIfBusy(signal)
    if (pause) await pause
  }
  return folders.flatMap(({ name }, index) => (Atomics.load(sweep.unchanged, index) ? [] : name))
}

/** The system walks each part of a path, so a relative one saves a tenth of the time. A command may have put another folder at `top`. */
function prefixOf(top: string): string {
  return existsSync('.') && versionAt('.') === versionAt(top) ? '' : join(top, sep)
}

/** Nobody waits for it. It ends by itself when no folder is left. */
async function startThread(workerData: Sweep): Promise<void> {
  const { Worker } = await import('node:worker_threads')
  const file = packageFile({
    built: 'dist/sweep-thread.cjs',
    source: 'src/history/observe/sweep-thread.ts',
  })
  new Worker(file, { workerData, execArgv: [], env: {} }).on('error', () => undefined).unref()
}

/** Returns false once no folder is left. */
export function checkNextFolder({ prefix, folders, next, unchanged }: Sweep): boolean {
  const index = Atomics.add(next, 0, 1)
  if (index >= folders.length) return false
  if (isUnchanged(prefix, folders[index]!)) Atomics.store(unchanged, index, 1)
  return true
}

/** The folder's own stamp vouches for the names in it. Each folder in it has a row of its own. */
function isUnchanged(prefix: string, { name, stamp, children, stamps }: FolderRow): boolean {
  try {
    if (stampOf(lstatSync(prefix + name || '.')) !== stamp) return false
    const folder = name ? prefix + name + sep : prefix
    const names = children.split('/')
    for (let index = 0; index < stamps.length; index++) {
      const old = stamps[index]
      if (old !== FOLDER && old !== SKIPPED && old !== stampOf(lstatSync(folder + names[index])))
        return false
    }
    return true
  } catch {
    // The scan finds out whether it is gone or unreadable.
    return false
  }
}
