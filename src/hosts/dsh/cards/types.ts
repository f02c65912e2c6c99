/** What the browser draws its cards from. It is kept in session logs: add to it freely, but change nothing without a new `linework` number. */
import type { Commit, Origin, Story } from '../../../backstory/story.ts'

/** Neighbouring rows. One string costs the host's tool runtime a fraction of what an array does. */
export interface Rows {
  /** The one-based number of the first line. */
  readonly offset: number
  /** Joined by spaces. A row that was cut has an empty one. */
  readonly anchors: string
  /** Joined by line feeds. */
  readonly text: string
}

export interface ReadCard {
  readonly card: 'read'
  readonly path: string
  readonly totalLines: number
  readonly runs: readonly Rows[]
  readonly isOutline?: true
}

export interface SearchCard {
  readonly card: 'search'
  readonly total: number
  readonly files: readonly SearchedFile[]
}

export interface SearchedFile {
  readonly path: string
  readonly hits: readonly number[]
  /** For each hit, its diagnostic. */
  readonly labels?: readonly string[]
  readonly runs: readonly Rows[]
  readonly problem?: string
}

export interface ChangedFile {
  readonly path: string
  readonly action: 'edited' | 'created' | 'deleted' | 'renamed'
  readonly from?: string
  readonly added: number
  readonly removed: number
}

export interface FileDiff extends ChangedFile {
  /** `text` is the lines of a unified diff, joined by line feeds. They may stop short of the counts. */
  readonly hunks: readonly {
    readonly beforeLine: number
    readonly afterLine: number
    readonly text: string
  }[]
  readonly isBinary?: true
  /** The old and the new mode, in octal. */
  readonly modes?: readonly string[]
}

export interface DiffCard {
  readonly card: 'diff'
  readonly totalFiles: number
  readonly added: number
  readonly removed: number
  readonly files: readonly FileDiff[]
  /** False for a dry run. */
  readonly isWritten: boolean
}

export interface StatedFile extends Omit<ChangedFile, 'action'> {
  readonly action: ChangedFile['action'] | 'copied'
}

/** What a patch would do, from its text alone. */
export interface StatCard extends Pick<DiffCard, 'totalFiles' | 'added' | 'removed'> {
  readonly card: 'stat'
  readonly files: readonly StatedFile[]
}

export interface PatchCard {
  readonly card: 'patch'
  readonly text: string
}

export interface UndoCard {
  readonly card: 'undo'
  readonly turn: number
  /** The journal entry, if anything was taken back. */
  readonly id?: number | undefined
  readonly diff: DiffCard
  readonly shellFiles: readonly string[]
}

export interface TurnChanges {
  readonly turn: number
  readonly prompt?: string
  readonly isUndone: boolean
  readonly totalFiles: number
  readonly files: readonly ChangedFile[]
  readonly shellFiles: readonly string[]
}

export interface ChangesCard {
  readonly card: 'changes'
  readonly totalTurns: number
  readonly turns: readonly TurnChanges[]
}

export interface BackstoryCard extends Pick<
  Story,
  'path' | 'totalLines' | 'commits' | 'explanations' | 'missing'
> {
  readonly card: 'backstory'
  /** The lines of all the passages, joined by line feeds. */
  readonly text: string
  /** Neighbouring lines with one commit and one origin, which is a key of `origins`. */
  readonly passages: readonly {
    readonly offset: number
    readonly count: number
    readonly sha?: string
    readonly origin?: string
  }[]
  readonly origins: Readonly<Record<string, Origin>>
  readonly history: readonly Commit[]
  readonly logged: readonly Origin[]
}

export type Card =
  ReadCard | SearchCard | DiffCard | StatCard | PatchCard | BackstoryCard | UndoCard | ChangesCard

/** A file of a patch that was passed over. */
export interface Skipped {
  readonly path: string
  readonly reason: string
}

export type Meta = Card & {
  readonly linework: 1
  readonly notes?: readonly string[]
  readonly skipped?: readonly Skipped[]
}

/** A command can answer with text alone, so its card rides on the last line, between these. */
export type CardOpening = '\n<!-- linework '
export type CardClosing = ' -->'
