/** Reads the `*** Begin Patch` format. Its operations run in order, so each counts as a commit of its own. */
import { malformed, toText, unpadded, type FilePatch, type PatchHunk } from '../model.ts'
import { asNewFile, NO_ROWS, NO_SIGN, ROW } from './hunks.ts'
import { decodeName } from './names.ts'
import type { Reader } from './reader.ts'

const BEGIN = '*** Begin Patch'
const END = '*** End Patch'
const END_OF_FILE = '*** End of File'
const OPERATION = /^\*\*\* (Add|Delete|Update) File: *(.*)/s
const MOVE = /^\*\*\* Move to: *(.*)/s
const UNIFIED_START = /^(?:diff --git |@@|(?:From|commit) [0-9a-f]{40})/

/** Whether an envelope opens before any unified diff does, which could hold its marker as a row. */
export function isEnvelope(reader: Reader): boolean {
  for (let ahead = 0; reader.has(ahead) && !UNIFIED_START.test(reader.peek(ahead)); ahead++)
    if (isMarker(reader.peek(ahead), BEGIN) || OPERATION.test(reader.peek(ahead))) return true
  return false
}

/** Models pad a marker, or close it with stars. */
const markerOf = (line: string) => unpadded(line).replace(/ \*\*\*$/, '')
const isMarker = (line: string, marker: string) =>
  line.includes(marker) && markerOf(line) === marker

function nameIn(written: string, patchLine: number): string {
  const name = decodeName(written.replace(/^`(.+)`$/s, '$1'), patchLine)
  if (!name.startsWith('~/')) return name
  throw malformed(patchLine, 'a patch does not expand "~". Write the path in full, or "./~/".')
}

export function readEnvelopes(reader: Reader): FilePatch[] {
  const files: FilePatch[] = []
  while (!reader.isDone) {
    if (OPERATION.test(reader.peek()) || /^(?:@@|diff --git )/.test(reader.peek()))
      throw reader.error(`stands outside "${BEGIN}" and "${END}". Move it between them.`)
    reader.adoptEnding()
    if (!isMarker(reader.take(), BEGIN)) continue
    for (reader.skipBlanks(); !isMarker(reader.peek(), END); reader.skipBlanks()) {
      if (reader.isDone)
        throw malformed(reader.at, `"${END}" is missing, so it may be cut short. Send all of it.`)
      files.push(readOperation(reader, files.length))
    }
  }
  return files
}

function readOperation(reader: Reader, commit: number): FilePatch {
  const patchLine = reader.lineNumber
  const [, verb, name] = OPERATION.exec(markerOf(reader.peek())) ?? []
  if (name === undefined)
    throw reader.error('is no row with its sign, and no "*** Add, Update or Delete File:" line.')
  reader.at++
  const path = nameIn(name, patchLine)
  const file = { patchLine, commit, oldPath: path, newPath: path }
  if (verb === 'Delete') return { ...file, action: 'delete', hunks: [], withoutContent: true }
  if (verb === 'Add') {
    skipUnifiedHeader(reader, path)
    if (reader.peek().startsWith('@@')) reader.at++
    const hunk = asNewFile({ patchLine, oldStart: 0, newStart: 0, rows: readRows(reader, /^\+/) })
    takeEndOfFile(reader)
    return { ...file, action: 'create', hunks: hunk.rows.length > 0 ? [hunk] : [] }
  }
  const target = MOVE.exec(markerOf(reader.peek()))?.[1]
  if (target !== undefined) reader.at++
  const newPath = target === undefined ? path : nameIn(target, reader.at)
  skipUnifiedHeader(reader, newPath)
  // The first hunk needs no `@@`.
  const hunks = isRowAt(reader, reader.blanksAhead(), ROW) ? [readHunk(reader)] : []
  while (reader.peek(reader.blanksAhead()).startsWith('@@')) {
    reader.skipBlanks()
    hunks.push(readHunk(reader))
  }
  if (hunks.length === 0 && newPath === path)
    throw malformed(patchLine, 'the update has no hunks. Follow it with "@@" and the rows.')
  return { ...file, action: newPath === path ? 'edit' : 'rename', newPath, hunks }
}

/** Models mix the two formats, and name the file a second time. */
function skipUnifiedHeader(reader: Reader, path: string): void {
  const namesFile = reader.isFileHeader() && toText(unpadded(reader.peek(1))).endsWith(path)
  if (namesFile && reader.peek(2).startsWith('@@')) reader.at += 2
}

function readHunk(reader: Reader): PatchHunk {
  const patchLine = reader.lineNumber
  const hints: string[] = []
  // Models also write a unified header here. Its numbers are guesses, and the format has none.
  while (reader.peek().startsWith('@@'))
    hints.push(unpadded(reader.take().replace(/^@@(?: *(?:-\d[-+\d, ]*|\.\.\. *)?@@)?| @@$/g, '')))
  const hint = hints.filter(Boolean).join('\n')
  const rows = readRows(reader, ROW)
  if (rows.length === 0)
    throw /^[^*]/.test(reader.peek()) ? reader.error(NO_SIGN) : malformed(patchLine, NO_ROWS)
  // With nothing to say where they go, added lines go to the end.
  const atEnd = takeEndOfFile(reader) || (hint === '' && rows.every((row) => row[0] === '+'))
  return { patchLine, hint: hint || undefined, atEnd, rows }
}

/** Empty lines are rows only where another row follows them. */
function readRows(reader: Reader, sign: RegExp): string[] {
  const rows: string[] = []
  while (isRowAt(reader, reader.blanksAhead(), sign))
    for (let left = reader.blanksAhead(); left >= 0; left--) rows.push(reader.row())
  return rows
}

/** An indented end marker reads as context, unless nothing of a patch comes after it. */
function isRowAt(reader: Reader, ahead: number, sign: RegExp): boolean {
  if (!sign.test(reader.peek(ahead))) return false
  if (!isMarker(reader.peek(ahead), END)) return true
  let next = ahead + 1
  while (reader.has(next) && unpadded(reader.peek(next)) === '') next++
  return /^(?:[-+ ]|@@|\*\*\* (?!Begin))/.test(reader.peek(next))
}

function takeEndOfFile(reader: Reader): boolean {
  const isFlagged = isMarker(reader.peek(reader.blanksAhead()), END_OF_FILE)
  if (isFlagged) reader.at += reader.blanksAhead() + 1
  return isFlagged
}
