/** What the review tab and the plugin say to each other. None of it is stored. */
import type { Missed } from '../../../history/missed.ts'
import type { FileDiff, ChangedFile, Move, RefusalCard } from '../cards/types.ts'

/** Older hosts give a plugin a channel of its own, and newer ones a path under `/api`. */
export type Channel = '/linework'
export type ApiPath = '/api/linework/review'

/** With `turn`, only what that turn did to the file. */
export interface FileKey {
  readonly path: string
  readonly version: string
  readonly turn?: number | undefined
}

export interface ListedFile extends ChangedFile, FileKey {
  readonly totalHunks: number
  readonly blockedHunks: number
  /** Those to and from other listed files too, which the file's own diff cannot know. */
  readonly moves?: readonly Move[] | undefined
  readonly isUnsure: boolean
}

export interface ListedTurn {
  readonly turn: number
  readonly prompt?: string | undefined
  readonly canUndo: boolean
  readonly canRedo: boolean
  readonly isIncomplete: boolean
}

export interface Status {
  /** Changes with the journal and with each decision. */
  readonly stamp: string
  /** Why nothing can be reverted now. */
  readonly obstacle?: 'running' | 'permission' | undefined
}

export interface Listing extends Status {
  readonly files: readonly ListedFile[]
  /** Newest first, and only when the list is by turn. */
  readonly turns: readonly ListedTurn[]
  readonly unavailable: readonly string[]
}

export interface ShownReason {
  readonly turn?: number | undefined
  readonly prompt?: string | undefined
  readonly command?: string | undefined
}

export interface ShownFile extends FileKey {
  readonly diff: FileDiff
  readonly isWhole: boolean
  readonly reasons: readonly ShownReason[]
  readonly hunks: readonly {
    readonly reasons: readonly ShownReason[]
    readonly isBlocked: boolean
  }[]
}

/** A file that an undo or a revert is about to write. */
export interface AffectedFile extends ChangedFile {
  readonly isUnsure: boolean
  readonly hasConflict: boolean
}

export interface TurnPreview {
  readonly stamp: string
  readonly files: readonly AffectedFile[]
  readonly commands: readonly string[]
  readonly missed: readonly Missed[]
  readonly movedHead: boolean
}

export interface Written {
  readonly id?: number | undefined
  readonly paths: readonly string[]
  /** The files in which hunks stay, because they were changed since. */
  readonly blocked: readonly string[]
}

type Choices = {
  readonly choices: readonly (FileKey & { readonly hunks?: readonly number[] | undefined })[]
}

/** Each operation's arguments and value. */
export interface Operations {
  status: [object, Status]
  list: [{ readonly byTurn: boolean }, Listing]
  show: [
    { readonly files: readonly FileKey[]; readonly inFull?: boolean | undefined },
    readonly ShownFile[],
  ]
  keep: [Choices, object]
  revert: [Choices, Written]
  undoRevert: [{ readonly id: number }, Written]
  previewTurn: [{ readonly turn: number }, TurnPreview]
  undoTurn: [
    { readonly turn: number; readonly stamp: string; readonly keep: readonly string[] },
    Written,
  ]
  redoTurn: [{ readonly turn: number }, Written]
}

/** The host's error codes are a closed set, so a refusal travels as a value. */
export type Answer<Value> =
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly message: string; readonly refusal: RefusalCard }
