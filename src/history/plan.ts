import type { ChangeSet } from '../change/change-set.ts'
import type { Folder } from '../system/files/port.ts'
import type { EntryPart } from './parts.ts'

/** What a writing tool hands to `execute`. Making one writes nothing, and a dry run is a plan that is only checked. */
export interface Plan {
  readonly changes: ChangeSet
  /** Folders to remove if the deletes leave them empty. */
  readonly pruneFolders?: readonly string[]
  /** Modes for the folders that the plan turns out to need. The empty ones among them are made too. */
  readonly folderModes?: readonly Folder[]
  /** A file among `changes` that only describes the rest. Recovery does not wait for a caller that may write it. */
  readonly undoFile?: string
  readonly reverts?: Reverts
  /** The files whose text no result or card may show: see engine/withheld.ts. */
  readonly withheld?: ReadonlySet<string> | undefined
}

/** The entries that a plan takes back. */
export interface Reverts {
  readonly ids: readonly number[]
  /** `change` takes back only a part of them, so they stay in effect. */
  readonly as: 'undo' | 'redo' | 'change'
  /** Set if they are all that stands of this turn. */
  readonly turn?: number | undefined
  /** The real paths that were left as they are. */
  readonly kept?: readonly string[] | undefined
  /** For a revert of hunks, what they hold of the entries. */
  readonly parts?: readonly EntryPart[] | undefined
}
