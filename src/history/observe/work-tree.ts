/** A work tree that one process looks at again and again: its baseline and, if the process lives long, its watcher. */
import { hash } from 'node:crypto'
import { dirname, join } from 'node:path'
import { isInside } from '../../system/files/paths.ts'
import type { Store } from '../../system/store/store.ts'
import { Baseline, joinName } from './baseline.ts'
import { Look } from './look.ts'
import { OWN_CHILDREN } from './scan.ts'
import { findChangedFolders } from './sweep.ts'
import { isAtOrUnder, Watcher } from './watcher.ts'

/** A tree with no more names is scanned about as fast as the watcher can be asked. */
const MAX_SCANNED_NAMES = 200

export interface LookRequest {
  /** Look only at these real paths. */
  readonly paths?: readonly string[] | undefined
  /** Scan the whole tree, whatever the watcher says. */
  readonly isThorough?: boolean | undefined
  readonly signal?: AbortSignal | undefined
}

export class WorkTree {
  readonly top: string
  /** Whether a look has relied on the watcher since the last whole scan. */
  isUnverified = false
  readonly #baseline: Baseline
  readonly #watcher: Watcher | undefined
  readonly #excluded: ReadonlySet<string>

  /** `excluded` are real paths of further folders that are no part of the project. */
  constructor(store: Store, top: string, isWatched: boolean, excluded: readonly string[]) {
    const folder = join(store.folder, 'trees')
    const stores = dirname(store.folder)
    this.top = top
    this.#baseline = new Baseline(join(folder, hash('sha256', store.toStored(top)).slice(0, 16)))
    this.#watcher = isWatched ? new Watcher(top, join(folder, 'barrier')) : undefined
    this.#excluded = new Set(
      [stores, dirname(stores), ...excluded].filter((path) => isInside(top, path)),
    )
  }

  /**
   * The baseline moves on only if `use` succeeds. `wasReported` tells whether the watcher knew of a name: it hears
   * nothing of a write through a memory map, or through a hard link from elsewhere.
   */
  look<Result>(
    { paths, isThorough, signal }: LookRequest,
    use: (look: Look, wasReported: (name: string) => boolean) => Promise<Result>,
  ): Promise<Result> {
    const baseline = this.#baseline
    const watcher = this.#watcher
    const place = {
      top: this.top,
      baseline,
      excluded: this.#excluded,
      onFolder: watcher?.add,
      signal,
    }
    const work = async () => {
      if (baseline.isForeign) watcher?.distrust()
      if (paths && baseline.folder('')) {
        const look = new Look(place)
        await look.atNames(look.namesOf(paths))
        return use(look, () => true)
      }
      const touched = await watcher?.takeTouched()
      const isWhole = !touched || isThorough || baseline.state.names <= MAX_SCANNED_NAMES
      const look = new Look(place)
      await look.atTree(isWhole ? await this.#namesOfWholeTree(signal) : touched)
      this.isUnverified = !isWhole
      return use(look, (name) => !touched || isAtOrUnder(touched, name))
    }
    return baseline.hold(work, signal)
  }

  /** What a look has to visit, where anything may have changed. */
  async #namesOfWholeTree(signal: AbortSignal | undefined): Promise<string[]> {
    // A watcher sets its watches as the scan goes. On Windows, a folder's stamp does not vouch for the names in it.
    if (this.#watcher?.isUsable || process.platform === 'win32') return ['']
    const folders = await findChangedFolders(this.top, this.#baseline, signal)
    return folders.map((folder) => joinName(folder, OWN_CHILDREN))
  }

  close(): Promise<void> {
    this.#watcher?.close()
    return this.#baseline.close()
  }
}
