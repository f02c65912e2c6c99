/** The files as a patch leaves them, held in memory over the files as they were read. */
import { stateOf, type FileState, type Snapshot } from '../system/files/port.ts'
import { withoutIdle, type FileChange } from '../history/plan.ts'
import { keptWhole, type Run } from '../text/line-map.ts'
import type { PatchPaths } from './paths.ts'

export interface TreeFile extends FileState {
  /** The path on disk that it comes from, and the lines of that file that live on. No runs means that it is untouched. */
  readonly origin?: { readonly path: string; readonly kept?: readonly Run[] } | undefined
  readonly encoding?: string | undefined
}

export class Tree {
  readonly #paths: PatchPaths
  readonly #snapshots = new Map<string, Snapshot>()
  readonly #changed = new Map<string, TreeFile | undefined>()

  constructor(paths: PatchPaths) {
    this.#paths = paths
  }

  async get(path: string): Promise<TreeFile | undefined> {
    if (!this.#snapshots.has(path)) this.#snapshots.set(path, await this.#paths.read(path))
    if (this.#changed.has(path)) return this.#changed.get(path)
    const state = stateOf(this.#snapshots.get(path)!)
    return state && { kind: state.kind, mode: state.mode, content: state.content, origin: { path } }
  }

  /** The path must have been read with `get`. */
  set(path: string, file: TreeFile | undefined): void {
    this.#changed.set(path, file)
  }

  readonly kindAfter = (path: string): FileState['kind'] | 'absent' | undefined =>
    this.#changed.has(path) ? (this.#changed.get(path)?.kind ?? 'absent') : undefined

  changes(): FileChange[] {
    const changes = [...this.#changed].map(([path, file]): FileChange => {
      const before = this.#snapshots.get(path)!
      if (!file) return { path, before, after: undefined, kept: [] }
      const { origin, encoding, ...after } = file
      const kept = origin ? (origin.kept ?? keptWhole(after.content.lineCount)) : []
      return {
        path,
        before,
        after,
        kept,
        encoding,
        ...(origin && origin.path !== path && { renamedFrom: origin.path }),
      }
    })
    return withoutIdle(changes)
  }
}
