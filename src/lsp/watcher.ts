/** Notices changes to a project's files, by anyone. Several servers never look at the disk again unless they are told to. */
import { watch, type FSWatcher } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { setImmediate, setTimeout } from 'node:timers/promises'
import { isInside, statIfPresent } from '../system/files/paths.ts'

export type DiskChange = 'created' | 'changed' | 'deleted'

const MAX_FOLDERS = 5000
const UNWATCHED = /^(?:\..*|node_modules|__pycache__|site-packages|target)$/
/** Elsewhere the system watches a whole tree. On Linux, Node would imitate that with a watch on every file, node_modules included. */
const WATCHES_EACH_FOLDER = process.platform === 'linux'
/** macOS collects events for 50 ms before it delivers them. */
const LATENCY_MS = process.platform === 'darwin' ? 60 : 0

export class Watcher {
  /** Set when some folders could not be watched. */
  isPartial = false
  readonly #matters: (path: string) => boolean
  readonly #folders = new Map<string, FSWatcher | undefined>()
  readonly #files = new Set<string>()
  readonly #touched = new Set<string>()
  readonly #started: Promise<unknown>
  #isClosed = false

  constructor(root: string, matters: (path: string) => boolean) {
    this.#matters = matters
    this.#started = this.#explore(root, new Map())
  }

  /** For files that are known to have changed, whether or not their folders are watched. */
  touch(paths: Iterable<string>): void {
    for (const path of paths) this.#touched.add(path)
  }

  /** What has happened since the last time. News of the `held` files is kept for later. */
  async takeChanges(held: ReadonlySet<string>): Promise<Map<string, DiskChange>> {
    await this.#started
    if (LATENCY_MS > 0) await setTimeout(LATENCY_MS)
    // Two turns of the event loop hold one whole poll, which delivers what the system has queued.
    await setImmediate()
    await setImmediate()
    const changes = new Map<string, DiskChange>()
    for (const path of this.#touched) {
      if (held.has(path)) continue
      this.#touched.delete(path)
      const isFolder = this.#isFolder(path)
      if (this.#folders.has(path) && (WATCHES_EACH_FOLDER || !isFolder)) this.#forget(path, changes)
      if (isFolder) {
        if (!this.#folders.has(path) && !UNWATCHED.test(basename(path)))
          await this.#explore(path, changes)
      } else if (isFolder === undefined) {
        if (this.#files.delete(path)) changes.set(path, 'deleted')
      } else this.#found(path, changes)
    }
    return changes
  }

  close(): void {
    this.#isClosed = true
    for (const watcher of this.#folders.values()) watcher?.close()
  }

  async #explore(top: string, changes: Map<string, DiskChange>): Promise<void> {
    const queue = [top]
    for (const folder of queue) {
      if (this.#isClosed) return
      if (this.#folders.size >= MAX_FOLDERS) return this.#markPartial()
      this.#folders.set(
        folder,
        WATCHES_EACH_FOLDER || this.#folders.size === 0 ? this.#watch(folder) : undefined,
      )
      for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
        if (!entry.isDirectory()) this.#found(join(folder, entry.name), changes)
        else if (!UNWATCHED.test(entry.name)) queue.push(join(folder, entry.name))
      }
    }
  }

  #watch(folder: string): FSWatcher | undefined {
    const notice = (event: string, name: string | null) => {
      const path = join(folder, name ?? '')
      // Only a rename can bring or take a folder.
      if (this.#folders.has(join(path, '..')) && (event === 'rename' || this.#matters(path)))
        this.#touched.add(path)
    }
    try {
      return watch(folder, { persistent: false, recursive: !WATCHES_EACH_FOLDER }, notice).on(
        'error',
        () => this.#markPartial(),
      )
    } catch {
      this.#markPartial()
      return undefined
    }
  }

  #markPartial(): void {
    this.isPartial = true
  }

  #found(path: string, changes: Map<string, DiskChange>): void {
    if (!this.#matters(path)) return
    changes.set(path, this.#files.has(path) ? 'changed' : 'created')
    this.#files.add(path)
  }

  /** A folder that was moved away takes its files along without a word about them. */
  #forget(top: string, changes: Map<string, DiskChange>): void {
    for (const [folder, watcher] of this.#folders)
      if (isInside(top, folder) && this.#folders.delete(folder)) watcher?.close()
    for (const path of this.#files)
      if (isInside(top, path) && this.#files.delete(path)) changes.set(path, 'deleted')
  }

  /** Undefined for what is gone, or out of our reach. */
  #isFolder(path: string): boolean | undefined {
    try {
      return statIfPresent(path)?.isDirectory()
    } catch {
      return undefined
    }
  }
}
