/**
 * A parsed patch, and the way that it takes through this folder:
 *
 *     --- a/app.ini         parse/       A `FilePatch` for app.ini, with one `PatchHunk`: `oldStart` 3, and four rows.
 *     +++ b/app.ini         plan.ts      Finds the file. It also handles new files, deletes, renames and modes.
 *     @@ -4,3 +4,3 @@       place/       Line 5 is not `port = 80` any more, so it looks for that line. It is on lines 9
 *      [web]                             and 30, and only line 9 has `[web]` above it: "applied at line 9 (offset +4)".
 *     -port = 80            content.ts   Keeps lines 1-8, adds `port = 443` with the file's own ending, and keeps the rest.
 *     +port = 443           plan.ts      Gives a `ChangeSet` for all files, or else lists every conflict (conflicts.ts).
 *      tls = on
 *
 * reverse.ts, format.ts and undo-file.ts are the ways back. A patch's text is held as byte strings, one character a byte
 * (Latin-1), so that any encoding passes through unchanged. Paths are ordinary strings.
 */
import { LineworkError } from '../errors.ts'

export interface PatchHunk {
  /** The one-based line of the patch at which it starts. */
  readonly patchLine: number
  /** Zero-based indexes of its first old and first new line. A bare `@@` has neither. */
  readonly oldStart?: number | undefined
  readonly newStart?: number | undefined
  /** What follows a numbered header: the diff program's guess at the enclosing function. */
  readonly heading?: string | undefined
  /** What follows a bare `@@`: a line that the hunk lies under. Stacked `@@` lines give one line each, the outermost first. */
  readonly hint?: string | undefined
  /** It must reach the end of the file. */
  readonly atEnd?: boolean | undefined
  /** It was cut out of a longer hunk, so uneven context does not mean that the file ends. */
  readonly isPart?: boolean | undefined
  /** Each is a sign (space, `-` or `+`), the text, and its ending. One that was marked "No newline" has none. */
  readonly rows: readonly string[]
}

export interface BinaryHunk {
  readonly method: 'literal' | 'delta'
  readonly size: number
  readonly deflated: Buffer
}

/** `uncopy` is the inverse of `copy`: it removes `oldPath` if the hunks turn it back into `newPath`. */
export type PatchAction = 'edit' | 'create' | 'delete' | 'rename' | 'copy' | 'uncopy'

export interface FilePatch {
  readonly patchLine: number
  /** The files of one commit all read the tree as it was before that commit. */
  readonly commit: number
  readonly action: PatchAction
  /** In an edit the two may differ, as after `diff -u f.orig f`; then the one that exists is meant. */
  readonly oldPath: string
  readonly newPath: string
  /** Git's modes, such as "100755". */
  readonly oldMode?: string | undefined
  readonly newMode?: string | undefined
  /** Blob ids from the `index` line, often shortened. */
  readonly oldId?: string | undefined
  readonly newId?: string | undefined
  readonly hunks: readonly PatchHunk[]
  /** With no `forward`, the patch only says that the file differs. */
  readonly binary?:
    | { readonly forward?: BinaryHunk | undefined; readonly backward?: BinaryHunk | undefined }
    | undefined
  /** A delete that does not say what the file holds. */
  readonly withoutContent?: boolean | undefined
  /** No prefix was seen in its names, but their first folder may still be one. */
  readonly mayHavePrefix?: boolean
  /** The patch ends in this file, with no newline. */
  readonly mayBeCut?: boolean
}

export interface Patch {
  readonly format: 'unified' | 'begin-patch'
  readonly files: readonly FilePatch[]
  /** Repairs that were made, and what was passed over. */
  readonly notes: readonly string[]
}

export const toBytes = (byteString: string): Buffer => Buffer.from(byteString, 'latin1')
export const toText = (byteString: string): string => toBytes(byteString).toString()

export function endingOf(line: string): string {
  return line.endsWith('\n') ? (line.endsWith('\r\n') ? '\r\n' : '\n') : ''
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length)
}

/** Not `trim`, which would take a byte of a UTF-8 character for a no-break space. */
export function unpadded(line = ''): string {
  let from = 0
  let to = line.length
  while (from < to && line.charCodeAt(from) <= 0x20) from++
  while (to > from && line.charCodeAt(to - 1) <= 0x20) to--
  return line.slice(from, to)
}

export function malformed(patchLine: number, problem: string): LineworkError {
  return new LineworkError('PATCH_MALFORMED', `Patch line ${patchLine}: ${problem}`)
}

export function unsupported(patchLine: number, what: string, remedy: string): LineworkError {
  const message = `Patch line ${patchLine}: this is ${what}, which cannot be applied. ${remedy}.`
  return new LineworkError('UNSUPPORTED', message)
}

/** A plain diff can show a new file as lines added to an empty one. */
export function fillsEmptyFile({ action, hunks, oldId }: FilePatch): boolean {
  const isOneHunk = action === 'edit' && oldId === undefined && hunks.length === 1
  return isOneHunk && hunks[0]!.oldStart === 0 && hunks[0]!.rows.every((row) => row[0] === '+')
}

/** The path by which results name a file. */
export function pathOf(file: FilePatch): string {
  return file.action === 'delete' || file.action === 'uncopy' ? file.oldPath : file.newPath
}

/** The bytes of a file's rows that have one of the `signs`. */
export function rowBytes(file: FilePatch, signs: string): Buffer {
  return toBytes(
    file.hunks.flatMap(({ rows }) => rows.filter((row) => signs.includes(row[0]!))).join(''),
  )
}
