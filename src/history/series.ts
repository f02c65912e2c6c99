import { stateOf, type FileState, type Snapshot } from '../system/files/port.ts'
import { composeRuns, type Run } from '../text/line-map.ts'
import type { FileChange } from './plan.ts'

/** What would stand at a path. `origin` is the real file that it descends from, whose lines `kept` maps. */
interface Outcome {
  readonly after: FileState | undefined
  readonly origin: string | undefined
  readonly kept: readonly Run[]
}

/** Several plans, each made over the result of the last, folded into one over the files as they are. Nothing is written. */
export class ChangeSeries {
  readonly #readReal: (path: string) => Promise<Snapshot>
  readonly #real = new Map<string, Snapshot>()
  readonly #outcomes = new Map<string, Outcome>()

  constructor(read: (path: string) => Promise<Snapshot>) {
    this.#readReal = read
  }

  /** A path as the plans so far would leave it. Each plan must read all of its paths through this. */
  readonly read = async (path: string): Promise<Snapshot> => {
    if (!this.#real.has(path)) this.#real.set(path, await this.#readReal(path))
    const outcome = this.#outcomes.get(path)
    if (!outcome) return this.#real.get(path)!
    return outcome.after
      ? { version: '', modifiedMs: 0, hardLinked: false, recent: false, ...outcome.after }
      : { kind: 'absent' }
  }

  add(changes: readonly FileChange[]): void {
    const vacated = new Set(changes.map((change) => change.renamedFrom))
    // All are worked out before any is stored, since two files may swap names.
    const outcomes = changes.map(({ path, after, renamedFrom, kept }): [string, Outcome] => {
      const source = renamedFrom ?? path
      const earlier = this.#outcomes.get(source)
      if (!after || (!renamedFrom && vacated.has(path)))
        return [path, { after, origin: undefined, kept: [] }]
      if (earlier)
        return [path, { after, origin: earlier.origin, kept: composeRuns(earlier.kept, kept) }]
      return [path, { after, origin: stateOf(this.#real.get(source)!) && source, kept }]
    })
    for (const [path, outcome] of outcomes) this.#outcomes.set(path, outcome)
  }

  changes(): FileChange[] {
    return Array.from(this.#outcomes, ([path, { after, origin = path, kept }]) => ({
      path,
      before: this.#real.get(path)!,
      after,
      kept,
      ...(origin !== path && { renamedFrom: origin }),
    }))
  }
}
