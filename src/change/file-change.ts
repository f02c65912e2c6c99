/** What a change does to one file. */
import { sameState, type FileState } from '../system/files/port.ts'
import { align, extendRuns } from '../text/align.ts'
import { EMPTY_CONTENT, type Content } from '../text/content.ts'
import { verbatimRuns } from '../text/delta.ts'
import { isBinary } from '../text/document.ts'
import { differsOnlyInLayout, keepsNesting } from '../text/formatting.ts'
import { hunksOf, identityMap, sizeOf, type Hunk, type LineMap } from '../text/line-map.ts'

/** A file at one moment. `path` is absolute and real. */
export interface FileVersion extends FileState {
  readonly path: string
  /** The encoding in which new text was written, if any was. */
  readonly encoding?: string | undefined
}

/** Lines that come from the old version at `path`. They may have been re-indented on the way. */
export interface MovedLines {
  readonly path: string
  readonly lines: LineMap
}

/** A new file has no `from`, and a deleted one no `to`. A rename is one record with two paths. */
export interface FileChange {
  readonly from?: FileVersion | undefined
  readonly to?: FileVersion | undefined
  /** The lines of `from` that live on in `to`. */
  readonly lines: LineMap
  /** Where the map was inferred, a change among equal lines can lie lower or higher. `lines` has it low, and this high. */
  readonly otherReading?: LineMap | undefined
  readonly moves?: readonly MovedLines[] | undefined
}

export type FileAction = 'edited' | 'created' | 'deleted' | 'renamed'

export function actionOf({ from, to }: FileChange): FileAction {
  if (!from) return 'created'
  if (!to) return 'deleted'
  return from.path === to.path ? 'edited' : 'renamed'
}

/** The path by which results name the file. */
export function pathOfChange({ from, to }: FileChange): string {
  return (to ?? from)!.path
}

/** Its old path and its new one, each once. */
export function pathsOfChange({ from, to }: FileChange): string[] {
  return from && to && from.path !== to.path ? [from.path, to.path] : [(to ?? from)!.path]
}

/** In octal. */
export interface ModeChange {
  readonly before: string
  readonly after: string
}

/** " (mode 644 to 755)", to follow a file's name. Empty if the mode stays. */
export function modeLabel({ mode }: { readonly mode?: ModeChange | undefined }): string {
  return mode ? ` (mode ${mode.before} to ${mode.after})` : ''
}

export function isNoOp({ from, to }: FileChange): boolean {
  return from?.path === to?.path && sameState(from, to)
}

export function versionAtPath(path: string, state: FileState | undefined): FileVersion | undefined {
  return state && { path, kind: state.kind, mode: state.mode, content: state.content }
}

/** The change between two versions where nobody recorded which lines live on. */
export function inferChange(
  from: FileVersion | undefined,
  to: FileVersion | undefined,
): FileChange {
  if (!from || !to) return { from, to, lines: [] }
  if (from.content.equals(to.content)) return { from, to, lines: identityMap(to.content.lineCount) }
  if (!isText(from) || !isText(to)) return { from, to, lines: [] }
  const [before, after] = [from.content.fingerprints, to.content.fingerprints]
  const { certain } = align(before, after)
  return {
    from,
    to,
    lines: extendRuns(certain, before, after, 'down'),
    otherReading: extendRuns(certain, before, after, 'up'),
  }
}

/** Whether the file has lines to count and show. A link has one: its target. */
export function isText(version: FileVersion | undefined): boolean {
  return !version || !isBinary(version.content)
}

export function contentsOf({ from, to }: FileChange): [before: Content, after: Content] {
  return [from?.content ?? EMPTY_CONTENT, to?.content ?? EMPTY_CONTENT]
}

/** The places where bytes differ. A line lives on when only its ending changes, but it counts as changed here, as in git. */
export function changedHunks(change: FileChange): Hunk[] {
  const [before, after] = contentsOf(change)
  return hunksOf(verbatimRuns(before, after, change.lines), before.lineCount, after.lineCount)
}

const INDENTATION_IS_SYNTAX = /\.(?:py[iw]?|ya?ml|nim|hs|fsx?|coffee|sass|pug|haml|gd)$/i

/** Whether this part of the change moves a statement into or out of a block by its indentation alone. */
export function changesNesting(change: FileChange, hunk: Hunk): boolean {
  return (
    INDENTATION_IS_SYNTAX.test(pathOfChange(change)) && !keepsNesting(...contentsOf(change), hunk)
  )
}

/** Whether this part of the change is no more than a formatter would do. */
export function isOnlyFormatted(change: FileChange, hunk: Hunk): boolean {
  return differsOnlyInLayout(...contentsOf(change), hunk) && !changesNesting(change, hunk)
}

export interface LineCounts {
  readonly added: number
  readonly removed: number
}

export function countLines(change: FileChange): LineCounts {
  const hunks = isText(change.from) && isText(change.to) ? changedHunks(change) : []
  return {
    added: hunks.reduce((total, hunk) => total + sizeOf(hunk.after), 0),
    removed: hunks.reduce((total, hunk) => total + sizeOf(hunk.before), 0),
  }
}
