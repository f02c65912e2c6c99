/**
 * Tells a look which names to visit, so that its cost follows what changed. Whenever it cannot be sure, it says "all".
 *
 * Only Linux has what that takes: inotify queues an event before the write returns, and keeps one order for all watches.
 * So once the event of a file that we make has come, all earlier ones have. Node's own `fs.watch` is used, since the
 * libraries around it delay and merge events, and offer no such barrier.
 */
import { randomUUID } from 'node:crypto'
import {
  mkdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  watch,
  writeFileSync,
  type FSWatcher,
  type Stats,
} from 'node:fs'
import { basename, join } from 'node:path'
import { joinName, splitName } from './baseline.ts'
import { isGone } from './scan.ts'

/** From statfs(2): ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. On others, such as NFS or FUSE, a write may come with no event. */
const LOCAL_FILE_SYSTEMS: ReadonlySet<number> = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
])
const MAX_BARRIER_MS = 1000
/** Taken now, since a program's tests may swap in fake timers that never fire. */
const startTimer = setTimeout

const inotifyLimit = (name: string) => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'))

export class Watcher {
  readonly #top: string
  readonly #barrierFolder: string
  readonly #watches = new Map<string, FSWatcher>()
  readonly #localDevices = new Set<number>()
  #barrierWatch: FSWatcher | undefined
  #onBarrier: ((name: string | null) => void) | undefined
  #touched = new Set<string>()
  #events = 0
  /** Node drops the event that reports an overflow, so many events count as one. Other watchers in this process share the queue. */
  #maxEvents = 0
  /** The user's editor needs watches too. */
  #maxWatches = 0
  #isUsable = process.platform === 'linux'
  #hasLostEvents = true

  constructor(top: string, barrierFolder: string) {
    this.#top = top
    this.#barrierFolder = barrierFolder
    this.#attempt(() => {
      this.#maxEvents = inotifyLimit('max_queued_events') / 16
      this.#maxWatches = inotifyLimit('max_user_watches') / 2
    })
  }

  /** Call it before the folder is read, so that no change falls in between. */
  readonly add = (folder: string, { dev }: Stats): void => {
    if (this.#watches.has(folder)) return
    const path = join(this.#top, folder)
    const onEvent = (_: string, own: string | null) => {
      // An event about the watched folder itself carries that folder's name.
      const isAboutTop = folder === '' && own === basename(path)
      if (++this.#events > this.#maxEvents || own === null || isAboutTop) this.#hasLostEvents = true
      else this.#touched.add(joinName(folder, own))
    }
    this.#attempt(() => {
      const isLocal = this.#localDevices.has(dev) || LOCAL_FILE_SYSTEMS.has(statfsSync(path).type)
      if (!isLocal || this.#watches.size >= this.#maxWatches) return this.close()
      this.#localDevices.add(dev)
      this.#watches.set(folder, this.#watch(path, onEvent))
    })
  }

  /** The names that were touched since the last time. Undefined if the whole tree has to be visited. */
  async takeTouched(): Promise<Set<string> | undefined> {
    const isComplete = this.#isUsable && !this.#hasLostEvents && (await this.#passBarrier())
    const touched = isComplete && this.#isUsable && !this.#hasLostEvents ? this.#touched : undefined
    this.#touched = new Set()
    this.#events = 0
    this.#hasLostEvents = false
    // A watch stays with its folder, so where one may have been moved or replaced, the visit sets new ones.
    if (!touched) this.#remove(() => true)
    else if (touched.values().some((name) => this.#watches.has(name)))
      this.#remove((folder) => isAtOrUnder(touched, folder))
    return touched
  }

  /** Once false, it stays so. */
  get isUsable(): boolean {
    return this.#isUsable
  }

  /** For when the names that were taken have not been visited. */
  distrust(): void {
    this.#hasLostEvents = true
  }

  close(): void {
    this.#isUsable = false
    this.#remove(() => true)
  }

  async #passBarrier(): Promise<boolean> {
    const name = randomUUID()
    const { promise, resolve } = Promise.withResolvers<boolean>()
    const timer = startTimer(resolve, MAX_BARRIER_MS, false)
    this.#onBarrier = (seen) => seen === name && resolve(true)
    this.#attempt(() => {
      if (!this.#barrierWatch) mkdirSync(this.#barrierFolder, { recursive: true })
      this.#barrierWatch ??= this.#watch(this.#barrierFolder, (_, seen) => this.#onBarrier?.(seen))
      writeFileSync(join(this.#barrierFolder, name), '')
      rmSync(join(this.#barrierFolder, name))
    })
    return promise.finally(() => clearTimeout(timer))
  }

  #watch(path: string, onEvent: (type: string, name: string | null) => void): FSWatcher {
    return watch(path, { persistent: false }, onEvent).on('error', () => this.close())
  }

  #remove(isStale: (folder: string) => boolean): void {
    for (const [folder, watcher] of this.#watches) {
      if (!isStale(folder)) continue
      watcher.close()
      this.#watches.delete(folder)
    }
    if (this.#watches.size > 0) return
    this.#barrierWatch?.close()
    this.#barrierWatch = undefined
  }

  /** After any failure, such as the system's limit of watches, every look visits the whole tree. */
  #attempt(work: () => void): void {
    try {
      if (this.#isUsable) work()
    } catch (error) {
      if (isGone(error)) this.distrust()
      else this.close()
    }
  }
}

export function isAtOrUnder(names: ReadonlySet<string>, name: string): boolean {
  return names.has(name) || (name !== '' && isAtOrUnder(names, splitName(name)[0]))
}
