/** Reads the `*** Begin Patch` format. Its operations run in order, so each counts as a commit of its own. */
import { malformed, unpadded, type FilePatch, type PatchHunk } from './model.ts'
import { decodeName } from './names.ts'
import type { Reader } from './reader.ts'

const BEGIN = '*** Begin Patch'
const END = '*** End Patch'
const END_OF_FILE = '*** End of File'
const OPERATION = /^\*\*\* (Add|Delete|Update) File: *(.*)/s
const MOVE = /^\*\*\* Move to: *(.*)/s

/** Whether an envelope opens before any unified diff does, which could hold its marker as a row. */
export function isEnvelope(reader: Reader): boolean {
  for (let ahead = 0, line; (line = reader.peek(ahead)) !== undefined && !/^(?:diff --git |@@|From [0-9a-f]{40}|commit [0-9a-f]{40})/.test(line); ahead++) {
    if (opens(line)) return true
  }
  return false
}

const opens = (line: string) => line.includes(BEGIN) && unpadded(line) === BEGIN

export function readEnvelopes(reader: Reader): FilePatch[] {
  const files: FilePatch[] = []
  while (!reader.isDone) {
    const line = reader.peek()!
    if (OPERATION.test(line) || /^(?:@@|diff --git )/.test(line)) {
      throw malformed(reader.lineNumber, `${reader.quote()} stands outside "${BEGIN}" and "${END}". Move it between them.`)
    }
    reader.adoptEnding()
    reader.at++
    if (!opens(line)) continue
    for (reader.at += reader.blanksAhead(); unpadded(reader.peek()) !== END; reader.at += reader.blanksAhead()) {
      if (reader.isDone) throw malformed(reader.at, `"${END}" is missing, so the patch may have been cut short. Send all of it.`)
      files.push(readOperation(reader, files.length))
    }
  }
  return files
}

function readOperation(reader: Reader, commit: number): FilePatch {
  const patchLine = reader.lineNumber
  const [, verb, name] = OPERATION.exec(unpadded(reader.peek())) ?? []
  if (name === undefined) {
    throw malformed(patchLine, `expected "*** Add File:", "*** Update File:" or "*** Delete File:", or a row with its sign, but found ${reader.quote()}.`)
  }
  reader.at++
  const path = decodeName(name, patchLine)
  const file = { patchLine, commit, oldPath: path, newPath: path }
  if (verb === 'Delete') return { ...file, action: 'delete', hunks: [], blind: true }
  if (verb === 'Add') {
    const rows: string[] = []
    while (reader.peek()?.startsWith('+')) rows.push(reader.row())
    return { ...file, action: 'create', hunks: rows.length > 0 ? [{ patchLine, oldStart: 0, newStart: 0, rows }] : [] }
  }
  const target = MOVE.exec(unpadded(reader.peek()))?.[1]
  const newPath = target === undefined ? path : decodeName(target, ++reader.at)
  const hunks: PatchHunk[] = []
  while (/^(?:@@|[-+ ])/.test(reader.peek(reader.blanksAhead()) ?? '')) {
    if (reader.peek(reader.blanksAhead())!.startsWith('@@')) reader.at += reader.blanksAhead()
    else if (hunks.length > 0) break
    hunks.push(readHunk(reader))
  }
  if (hunks.length === 0 && newPath === path) throw malformed(patchLine, 'the update has no hunks. Follow it with "@@" and the rows.')
  return { ...file, action: newPath === path ? 'edit' : 'rename', newPath, hunks }
}

function readHunk(reader: Reader): PatchHunk {
  const patchLine = reader.lineNumber
  // Models also write a unified header here. Its numbers are guesses, and the format has none.
  const hint = reader.peek()!.startsWith('@@') ? unpadded(reader.take().replace(/^@@(?: *(?:-\d[-+\d, ]*|\.\.\. *)?@@)?/, '')) : ''
  const rows: string[] = []
  for (let blanks = reader.blanksAhead(); /^[-+ ]/.test(reader.peek(blanks) ?? ''); blanks = reader.blanksAhead()) {
    for (let taken = 0; taken <= blanks; taken++) rows.push(reader.row())
  }
  if (rows.length === 0) throw malformed(patchLine, 'the hunk has no rows. Use one "@@" line, and start each line after it with a space, - or +.')
  const isFlagged = unpadded(reader.peek(reader.blanksAhead())) === END_OF_FILE
  if (isFlagged) reader.at += reader.blanksAhead() + 1
  // With nothing to say where they go, added lines go to the end.
  return { patchLine, hint: hint || undefined, atEnd: isFlagged || (hint === '' && rows.every((row) => row[0] === '+')), rows }
}
