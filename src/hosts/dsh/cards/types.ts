/** What the browser draws its cards from. It is kept in session logs: add to it freely, but change nothing without a new `linework` number. */
import type { Move } from '../../../change/moved-lines.ts'
import type { Commit, Origin, Story } from '../../../backstory/story.ts'
import type { ErrorCode } from '../../../errors.ts'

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
  /** All of the file's hits, shown or not. */
  readonly total?: number | undefined
  /** The matches, as triples: a one-based line, then a start and an end in its row's text. */
  readonly ranges?: readonly number[] | undefined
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

export interface ShownHunk {
  readonly beforeLine: number
  readonly afterLine: number
  /**
   * The rows of a unified diff, joined by line feeds. A row such as `~+120` stands for 120 lines of that sign that are left out.
   * In a long line, `…` stands for text that is the same on both sides.
   */
  readonly text: string
}

export type { Move }

export interface FileDiff extends ChangedFile {
  /** They may stop short of the counts. */
  readonly hunks: readonly ShownHunk[]
  readonly moves?: readonly Move[]
  readonly isBinary?: true
  /** The text of an ignored or secret file is shown only to someone who names it. */
  readonly isWithheld?: true
  /** The stored copies have expired. */
  readonly isExpired?: true
  /** Some changed text of a long line is left out. */
  readonly hasCutLines?: true
  /** The lines do not all end alike, so a row that ends in CRLF keeps its CR. */
  readonly showsEndings?: true
  /** Each of these is the old and the new value, and is there only if they differ. Modes are in octal. */
  readonly modes?: readonly string[]
  readonly kinds?: readonly ('file' | 'symlink')[]
  readonly endings?: readonly ('LF' | 'CRLF' | 'mixed')[]
  /** Such as `UTF-8` and `UTF-8 BOM`. */
  readonly encodings?: readonly string[]
}

/** An error or a warning that a change brought. Its file need not be among the changed ones. */
export interface Problem {
  readonly path: string
  readonly line: number
  readonly severity: 'error' | 'warning'
  readonly message: string
  /** The line's text. */
  readonly text: string
  readonly source: 'syntax' | 'server'
}

export interface DiffCard {
  readonly card: 'diff'
  readonly totalFiles: number
  readonly added: number
  readonly removed: number
  /** How many of the added lines, and as many of the removed ones, have only moved. */
  readonly moved?: number
  readonly files: readonly FileDiff[]
  /** False for a dry run. */
  readonly isWritten: boolean
  /** The journal entry. */
  readonly id?: number | undefined
  readonly problems?: readonly Problem[] | undefined
  readonly totalProblems?: number | undefined
  /** Changed source files whose types no server checked. */
  readonly unchecked?: readonly string[] | undefined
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

export interface BackstoryCard extends Pick<
  Story,
  'path' | 'totalLines' | 'commits' | 'explanations' | 'missing' | 'rest'
> {
  readonly card: 'backstory'
  /** The lines of all the passages, joined by line feeds. */
  readonly text: string
  /** Neighbouring lines with one commit and one origin, which is a key of `origins`. */
  readonly passages: readonly {
    readonly offset: number
    readonly count: number
    readonly sha?: string
    /** Git could not say, so the lines may well be committed. */
    readonly commitUnknown?: true
    readonly origin?: string
    /** The command that was running when these lines of unknown origin changed. */
    readonly during?: NonNullable<Story['lines'][number]['during']>
  }[]
  readonly origins: Readonly<Record<string, Origin>>
  readonly history: readonly Commit[]
  readonly logged: readonly Origin[]
}

/** Why a command did nothing, in a form that the browser can put in the user's language. */
export interface Refusal {
  readonly reason:
    | 'usage'
    | 'running'
    | 'waiting'
    | 'waited-too-long'
    | 'prompted'
    | 'permission'
    | 'nothing-to-undo'
    | 'nothing-to-redo'
  readonly turn?: number | undefined
}

export interface RefusalCard extends Partial<Refusal> {
  readonly card: 'refusal'
  readonly code: ErrorCode
}

export type Card =
  RefusalCard | ReadCard | SearchCard | DiffCard | StatCard | PatchCard | BackstoryCard

/** A file of a patch that was passed over. */
export interface Skipped {
  readonly path: string
  readonly reason: string
}

/** The commands' own cards are in commands/cards.ts. */
export type Meta<Kind = Card> = Kind & {
  readonly linework: 1
  readonly notes?: readonly string[]
  readonly skipped?: readonly Skipped[]
  readonly totalSkipped?: number
}

/** A command can answer with text alone, so its card rides on the last line, between these. */
export type CardOpening = '\n<!-- linework '
export type CardClosing = ' -->'
