/** Reads the `*** Begin Patch` format. Its operations run in order, so each counts as a commit of its own. */
import { malformed, toText, unpadded, type FilePatch, type PatchHunk } from '../model.ts'
import { asNewFile, isFileHeader, unsigned } from './hunks.ts'
import { decodeName } from './names.ts'
import type { Reader } from './reader.ts'

const BEGIN = '*** Begin Patch'
const END = '*** End Patch'
const END_OF_FILE = '*** End of File'
const OPERATION = /^\*\*\* (Add|Delete|Update) File: *(.*)/s
const MOVE = /^\*\*\* Move to: *(.*)/s

/** Whether an envelope opens before any unified diff does, which could hold its marker as a row. */
export function isEnvelope(reader: Reader): boolean {
  for (
    let ahead = 0, line;
    (line = reader.peek(ahead)) !== undefined &&
    !/^(?:diff --git |@@|From [0-9a-f]{40}|commit [0-9a-f]{40})/.test(line);
    ahead++
  ) {
    if (opens(line) || OPERATION.test(line)) return true
  }
  return false
}

/** Models pad a marker, or close it with stars. */
const markerOf = (line: string | undefined) => unpadded(line).replace(/ \*\*\*$/, '')
const opens = (line: string) => line.includes(BEGIN) && markerOf(line) === BEGIN

function nameIn(written: string, patchLine: number): string {
  const name = decodeName(written.replace(/^`(.+)`$/s, '$1'), patchLine)
  if (name.startsWith('~/'))
    throw malformed(
      patchLine,
      'a patch does not expand "~". Write the path in full, or "./~/" for a folder of that name.',
    )
  return name
}

export function readEnvelopes(reader: Reader): FilePatch[] {
  const files: FilePatch[] = []
  while (!reader.isDone) {
    const line = reader.peek()!
    if (OPERATION.test(line) || /^(?:@@|diff --git )/.test(line)) {
      throw malformed(
        reader.lineNumber,
        `${reader.quote()} stands outside "${BEGIN}" and "${END}". Move it between them.`,
      )
    }
    reader.adoptEnding()
    reader.at++
    if (!opens(line)) continue
    for (
      reader.at += reader.blanksAhead();
      markerOf(reader.peek()) !== END;
      reader.at += reader.blanksAhead()
    ) {
      if (reader.isDone)
        throw malformed(
          reader.at,
          `"${END}" is missing, so the patch may have been cut short. Send all of it.`,
        )
      files.push(readOperation(reader, files.length))
    }
  }
  return files
}

function readOperation(reader: Reader, commit: number): FilePatch {
  const patchLine = reader.lineNumber
  const [, verb, name] = OPERATION.exec(markerOf(reader.peek())) ?? []
  if (name === undefined) {
    throw malformed(
      patchLine,
      `expected "*** Add File:", "*** Update File:" or "*** Delete File:", or a row with its sign, but found ${reader.quote()}.`,
    )
  }
  reader.at++
  const path = nameIn(name, patchLine)
  const file = { patchLine, commit, oldPath: path, newPath: path }
  if (verb === 'Delete') return { ...file, action: 'delete', hunks: [], withoutContent: true }
  if (verb === 'Add') {
    skipUnifiedHeader(reader, path)
    if (reader.peek()?.startsWith('@@')) reader.at++
    const rows = readRows(reader, /^\+/)
    takeEndOfFile(reader)
    return {
      ...file,
      action: 'create',
      hunks: rows.length > 0 ? [asNewFile({ patchLine, oldStart: 0, newStart: 0, rows })] : [],
    }
  }
  const target = MOVE.exec(markerOf(reader.peek()))?.[1]
  const newPath = target === undefined ? path : nameIn(target, ++reader.at)
  skipUnifiedHeader(reader, newPath)
  const hunks: PatchHunk[] = []
  while (/^(?:@@|[-+ ])/.test(reader.peek(reader.blanksAhead()) ?? '')) {
    if (reader.peek(reader.blanksAhead())!.startsWith('@@')) reader.at += reader.blanksAhead()
    else if (hunks.length > 0) break
    hunks.push(readHunk(reader))
  }
  if (hunks.length === 0 && newPath === path)
    throw malformed(patchLine, 'the update has no hunks. Follow it with "@@" and the rows.')
  return { ...file, action: newPath === path ? 'edit' : 'rename', newPath, hunks }
}

/** Models mix the two formats, and name the file a second time. */
function skipUnifiedHeader(reader: Reader, path: string): void {
  if (
    isFileHeader(reader) &&
    toText(unpadded(reader.peek(1))).endsWith(path) &&
    reader.peek(2)?.startsWith('@@')
  )
    reader.at += 2
}

function readHunk(reader: Reader): PatchHunk {
  const patchLine = reader.lineNumber
  const hints: string[] = []
  // Models also write a unified header here. Its numbers are guesses, and the format has none.
  while (reader.peek()?.startsWith('@@'))
    hints.push(unpadded(reader.take().replace(/^@@(?: *(?:-\d[-+\d, ]*|\.\.\. *)?@@)?| @@$/g, '')))
  const hint = hints.filter(Boolean).join('\n')
  const rows = readRows(reader, /^[-+ ]/)
  if (rows.length === 0) {
    throw /^[^*]/.test(reader.peek() ?? '')
      ? unsigned(reader)
      : malformed(patchLine, 'the hunk has no rows. Start each of its lines with a space, - or +.')
  }
  // With nothing to say where they go, added lines go to the end.
  return {
    patchLine,
    hint: hint || undefined,
    atEnd: takeEndOfFile(reader) || (hint === '' && rows.every((row) => row[0] === '+')),
    rows,
  }
}

/** Empty lines are rows only where another row follows them. */
function readRows(reader: Reader, sign: RegExp): string[] {
  const rows: string[] = []
  for (
    let blanks = reader.blanksAhead();
    sign.test(reader.peek(blanks) ?? '');
    blanks = reader.blanksAhead()
  ) {
    for (let taken = 0; taken <= blanks; taken++) rows.push(reader.row())
  }
  return rows
}

function takeEndOfFile(reader: Reader): boolean {
  const isFlagged = markerOf(reader.peek(reader.blanksAhead())) === END_OF_FILE
  if (isFlagged) reader.at += reader.blanksAhead() + 1
  return isFlagged
}
