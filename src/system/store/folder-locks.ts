import { hash } from 'node:crypto'
import { join } from 'node:path'
import { ancestorsOf } from '../files/paths.ts'
import { Lock } from './lock.ts'

/**
 * Roots that overlap can have a store each, and must not replace one file at the same moment. So a writer locks its folder
 * alone, and shares the lock of each folder above it: `/a` and `/a/b` wait for each other, and `/a/b` and `/a/c` do not.
 */
export class FolderLocks {
  readonly #lockFolder: string
  readonly #locks = new Map<string, Lock>()

  constructor(lockFolder: string) {
    this.#lockFolder = lockFolder
  }

  hold<Result>(folder: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    // The outermost is taken first, so that two writers cannot wait for each other.
    let holdAll = () => this.#lockOf(folder).hold(work, signal)
    for (const above of ancestorsOf(folder)) {
      const holdInner = holdAll
      holdAll = () => this.#lockOf(above).hold(holdInner, signal, 'shared')
    }
    return holdAll()
  }

  async close(): Promise<void> {
    for (const lock of this.#locks.values()) await lock.close()
  }

  #lockOf(folder: string): Lock {
    const lock =
      this.#locks.get(folder) ??
      new Lock(join(this.#lockFolder, hash('sha256', folder).slice(0, 16)))
    this.#locks.set(folder, lock)
    return lock
  }
}
