/** What the browser draws for `/undo`, `/redo` and `/changes`. It is kept in session logs, so only add optional fields. */
import type { Missed } from '../../../history/missed.ts'
import type { ChangedFile, DiffCard } from '../cards/types.ts'

/** What an undo of the turn does not take back. */
interface Limits {
  /** With any, the turn is incomplete. */
  readonly missed?: readonly Missed[]
  /** A command moved HEAD. That stays, and only the uncommitted work that went comes back. */
  readonly movedHead?: boolean
}

export interface UndoCard extends Limits {
  readonly card: 'undo'
  readonly turn: number
  /** The journal entry, if there is anything to redo. */
  readonly id?: number | undefined
  readonly diff: DiffCard
  /** What Linework 0.1 saw the shell change. It is left as it is. */
  readonly shellFiles: readonly string[]
  readonly isRedo?: boolean
  /** The files that the person left out. */
  readonly kept?: readonly string[]
}

/** What the undo would do to one file. See `PreviewedFile` in engine/undo-preview.ts. */
interface PreviewedFile extends ChangedFile {
  readonly byCommand: boolean
  readonly isUnsure: boolean
  readonly conflict?: string
}

/** Nothing has been written yet. */
export interface UndoPreviewCard extends Limits {
  readonly card: 'undo-preview'
  readonly turn: number
  /** Without the files that conflict. */
  readonly diff: DiffCard
  readonly totalFiles: number
  readonly files: readonly PreviewedFile[]
  readonly commands: readonly string[]
  /** The line to type. ` --keep ` and a path as a JSON string leaves that file out. */
  readonly confirm: string
}

export interface TurnChanges extends Limits {
  readonly turn: number
  readonly prompt?: string
  readonly isUndone: boolean
  readonly totalFiles: number
  readonly files: readonly ChangedFile[]
  readonly shellFiles: readonly string[]
  /** Those that changed files, oldest first. */
  readonly commands?: readonly string[]
}

export interface ChangesCard {
  readonly card: 'changes'
  readonly totalTurns: number
  readonly turns: readonly TurnChanges[]
}
