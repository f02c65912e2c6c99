/** The files as a patch leaves them, held in memory over the files as they were read. */
import { ChangeSet } from '../change/change-set.ts'
import { versionAtPath, type FileChange } from '../change/file-change.ts'
import { stateOf, type FileState, type Snapshot } from '../system/files/port.ts'
import { identityMap, type LineMap } from '../text/line-map.ts'
import type { PatchPaths } from './paths.ts'

export interface TreeFile extends FileState {
  /** The path on disk that it comes from, and the lines of that file that live on. No runs means that it is untouched. */
  readonly origin?: { readonly path: string; readonly lineMap?: LineMap } | undefined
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

  changes(): ChangeSet {
    const versionOnDisk = (path: string) => versionAtPath(path, stateOf(this.#snapshots.get(path)!))
    const continued = new Set(Array.from(this.#changed.values(), (file) => file?.origin?.path))
    const files = [...this.#changed].flatMap(([path, file]): FileChange[] => {
      const deleted = continued.has(path) ? [] : [{ from: versionOnDisk(path), lines: [] }]
      if (!file) return deleted
      const { origin, ...state } = file
      const lines = origin ? (origin.lineMap ?? identityMap(state.content.lineCount)) : []
      return [
        ...deleted,
        { from: origin && versionOnDisk(origin.path), to: { ...state, path }, lines },
      ]
    })
    return new ChangeSet(files).withoutNoOps()
  }
}
