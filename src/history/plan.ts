/** The one value that every change becomes. Making a plan writes nothing; a dry run is a plan that is not committed. */
import {
  sameState,
  stateOf,
  type FileSnapshot,
  type Folder,
  type Step,
} from '../system/files/port.ts'
import type { Run } from '../text/line-map.ts'

/**
 * What happens to one path; a plan names each path once. A rename is a delete of the old path and, at the new one, a change
 * with `renamedFrom`. A swap is two changes renamed from each other.
 */
export interface FileChange extends Step {
  /** The path, also in the plan, whose file moves here with its anchors and its history. */
  readonly renamedFrom?: string
  /** Which lines of the old file (at `renamedFrom`, else at `path`) live on. */
  readonly kept: readonly Run[]
  /** The encoding in which new text was written, if any was. */
  readonly encoding?: string
}

export interface Plan {
  readonly changes: readonly FileChange[]
  /** Folders to remove if the deletes leave them empty. */
  readonly pruneFolders?: readonly string[]
  /** A file that only describes the change, and is the last to be written. Recovery does not wait for a caller that may write it. */
  readonly companion?: string
  /** Modes for the folders that the plan turns out to need. */
  readonly folderModes?: readonly Folder[]
  /** The entries that this plan takes back and, if they are all that stands of a turn, its number. */
  readonly reverts?: {
    readonly ids: readonly number[]
    readonly as: 'undo' | 'redo'
    readonly turn?: number
  }
}

/** Gives, for each change of the plan, the file that its `kept` lines come from. */
export function sourcesOf(plan: Plan): (change: FileChange) => FileSnapshot | undefined {
  const before = new Map(plan.changes.map((change) => [change.path, stateOf(change.before)]))
  return (change) => before.get(change.renamedFrom ?? change.path)
}

/** Leaves out the files that would stay as they are, and where they are. */
export function withoutIdle(changes: readonly FileChange[]): FileChange[] {
  const renameSources = new Set(changes.map((change) => change.renamedFrom))
  return changes.filter(
    (change) =>
      change.renamedFrom ||
      renameSources.has(change.path) ||
      !sameState(stateOf(change.before), change.after),
  )
}
