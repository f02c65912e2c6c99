/** Reads the hunks of a unified diff. The body decides where a hunk ends, and the header's counts are checked against it. */
import { malformed, unpadded, type PatchHunk } from '../model.ts'
import type { Reader } from './reader.ts'

const NUMBERED_HEADER = /^@@ ?-(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? ?@@ ?(.*)/s
/** A list item or a rule: the prose that looks most like a removed line. */
const DASHED_PROSE = /^(?:- (?!\*(?:[ /]|$))\S|---+$|-{8})/
/** Editors and mail programs drop its space. */
const MAIL_SIGNATURE = /^-- ?$/
export const ROW = /^[-+ ]/
export const WRAPPER_END = /^(?:```|~~~|EOF$|-- ?$|\*\*\* End |<\/(?:patch|diff)>)/
const NEXT_PART = /^(?:@@|diff |--- |Index: |Binary files? |Only in |(?:From|commit) [0-9a-f]{7})/
export const NO_SIGN = 'has no sign. Start every line of a hunk with a space, - or +.'
export const NO_ROWS = 'the hunk has no rows. Start each of its lines with a space, - or +.'

export interface HunkRules {
  readonly recount: boolean
  /** The files of this patch start with `diff --git`, so a `---` line alone does not start one. */
  readonly isGit: boolean
}

interface Counts {
  old: number
  new: number
}

/** Whether a line that stands outside any hunk may be a change that has lost its place. */
export const isStrayChange = (line: string): boolean =>
  /^[+-]/.test(line) && !DASHED_PROSE.test(line)

/** A new file has no context, so an empty row is an added line that lost its sign. */
export function asNewFile(hunk: PatchHunk): PatchHunk {
  const context = hunk.rows.findIndex((row) => row[0] === ' ' && unpadded(row) !== '')
  const line = hunk.patchLine + 1 + context
  if (context !== -1) throw malformed(line, 'a new file has no context. Start each line with +.')
  return { ...hunk, rows: hunk.rows.map((row) => (row[0] === ' ' ? `+${row.slice(1)}` : row)) }
}

export function readHunks(reader: Reader, rules: HunkRules): PatchHunk[] {
  const hunks: PatchHunk[] = []
  while (reader.peek(reader.blanksAhead()).startsWith('@@')) {
    reader.skipBlanks()
    const numbers = NUMBERED_HEADER.exec(reader.peek())
    hunks.push(numbers ? readNumberedHunk(reader, rules, numbers) : readBareHunk(reader, rules))
  }
  return hunks
}

function readBareHunk(reader: Reader, rules: HunkRules): PatchHunk {
  if (/^@@(?:@| ?-\d)/.test(reader.peek()))
    throw reader.error('is not "@@ -START,COUNT +START,COUNT @@". Fix it, or write a bare "@@".')
  const patchLine = reader.lineNumber
  const hint = unpadded(reader.take().replace(/^@@(?:.*?@@)?/s, ''))
  const { rows } = readBody(reader, rules, undefined)
  checkEnd(reader, rows)
  return { patchLine, hint: hint === '' || hint === '...' ? undefined : hint, rows }
}

function readNumberedHunk(reader: Reader, rules: HunkRules, numbers: string[]): PatchHunk {
  const patchLine = reader.lineNumber
  reader.at++
  const stated = { old: Number(numbers[2] ?? 1), new: Number(numbers[4] ?? 1) }
  const { rows, found, unsigned } = readBody(reader, rules, stated)
  if (found.old !== stated.old || found.new !== stated.new) {
    // Only the counts can show that a line without a sign is context, and not an added line.
    if (unsigned) throw unsigned
    checkEnd(reader, rows)
    const mismatch = `the header counts ${stated.old} old and ${stated.new} new lines, but the body has ${found.old} and ${found.new}`
    const refuse = (remedy: string) => malformed(patchLine, `${mismatch}. ${remedy}`)
    const isShort = found.old < stated.old || found.new < stated.new
    if (isShort && rows.at(-1)![0] !== ' ' && !hasMoreChanges(reader))
      throw refuse('The patch may have been cut short. Send all of it, with the right counts.')
    if (!rules.recount) throw refuse('Fix the header, or ask for a recount.')
    reader.notes.push(`Recounted the hunk at patch line ${patchLine}: ${mismatch}.`)
  }
  // An empty side names the line before it.
  const indexOf = (start: string | undefined, side: keyof Counts) =>
    Math.max(0, Number(start) - (stated[side] === 0 || found[side] === 0 ? 0 : 1))
  const [oldStart, newStart] = [indexOf(numbers[1], 'old'), indexOf(numbers[3], 'new')]
  return { patchLine, oldStart, newStart, heading: numbers[5] || undefined, rows }
}

/** Where no count proves a hunk's end, the text after it may be rows that lost their signs. */
function checkEnd(reader: Reader, rows: readonly string[]): void {
  const blanks = reader.blanksAhead()
  const next = reader.peek(blanks)
  if (rows.at(-1)!.startsWith('+++ ') && next.startsWith('@@'))
    throw malformed(reader.at, 'this "+++" line has no "--- a/PATH" above it. Add one.')
  if (next === '' || NEXT_PART.test(next) || WRAPPER_END.test(next)) return
  if (blanks === 0) throw reader.error(NO_SIGN)
  if (next[0] !== '-') reader.note('was taken as prose.', blanks)
}

function readBody(reader: Reader, rules: HunkRules, stated: Counts | undefined) {
  const patchLine = reader.at
  const rows: string[] = []
  const found = { old: 0, new: 0 }
  /** The sides whose last line has been marked "No newline". */
  const closed = { old: false, new: false }
  let unsigned: Error | undefined
  /** Whether the header's counts call for just so many more lines. */
  const lacks = (old: number, added: number) =>
    stated !== undefined && stated.old - found.old === old && stated.new - found.new === added
  const oldLinesLeft = () => (stated ? stated.old - found.old : 0)

  /** How many of the empty lines here are context. */
  const blankContext = () => {
    const blanks = reader.blanksAhead()
    const next = reader.peek(blanks)
    const isRowNext = /^[-+ \t\\]/.test(next) && !reader.isFileHeader(blanks)
    const isRowWanted = stated ? !lacks(0, 0) : next[0] === ' '
    if (changeFollows(reader, blanks) || (isRowNext && isRowWanted)) return blanks
    const left = oldLinesLeft()
    return left > 0 && left <= blanks && lacks(left, left) ? left : 0
  }
  /** Whether a line that starts with `-` opens a mail's signature or the next file. */
  const endsAtDashes = () => {
    const next = reader.peek(1)
    if (MAIL_SIGNATURE.test(reader.peek()))
      return lacks(0, 0) ? !/^(?:[-+@]| +\S)/.test(next) : !lacks(1, 0) && /^\d/.test(next)
    if (!reader.isFileHeader()) return false
    // Removing `-- a` and adding `++ b` as a hunk's last rows looks just like a header.
    const areLastRows = lacks(1, 1) && (rules.isGit || rows.every((row) => row[0] !== ' '))
    return lacks(0, 0) || (reader.peek(2).startsWith('@@') && !areLastRows)
  }
  const takeRow = () => {
    const sign = reader.peek()[0]
    if ((sign !== '+' && closed.old) || (sign !== '-' && closed.new))
      throw reader.error('follows the "No newline" marker that ends its file. Remove one of them.')
    if (sign !== '+') found.old++
    if (sign !== '-') found.new++
    rows.push(reader.row())
  }
  /** The marker's words depend on the locale; its first two characters do not. */
  const takeNoNewline = () => {
    const last = rows.pop()
    if (!last?.endsWith('\n') || reader.peek()[1] !== ' ') throw reader.error(NO_SIGN)
    rows.push(last.slice(0, -1))
    closed.old ||= last[0] !== '+'
    closed.new ||= last[0] !== '-'
    reader.at++
  }

  while (!reader.isDone && !(lacks(0, 0) && reader.unindentHeader())) {
    const line = reader.peek()
    if (line === '') {
      const context = blankContext()
      if (context === 0) break
      for (let taken = 0; taken < context; taken++) takeRow()
    } else if (line[0] === '\\') takeNoNewline()
    else if (lacks(0, 0) && unpadded(line) === '' && !isRowAt(reader, 1)) reader.at++
    else if (line[0] === '\t' && oldLinesLeft() > 0) {
      unsigned ??= reader.error(NO_SIGN)
      takeRow()
    } else if (line[0] === ' ' || line[0] === '+' || (line[0] === '-' && !endsAtDashes())) takeRow()
    else break
  }
  if (rows.length === 0) throw malformed(patchLine, NO_ROWS)
  return { rows, found, unsigned }
}

function isRowAt(reader: Reader, ahead: number): boolean {
  const line = reader.peek(ahead)
  const isSignature = MAIL_SIGNATURE.test(line) && !ROW.test(reader.peek(ahead + 1))
  return ROW.test(line) && !reader.isFileHeader(ahead) && !isSignature
}

/** Whether the rows after some empty lines hold a change, and so cannot be passed over as prose. */
function changeFollows(reader: Reader, blanks: number): boolean {
  for (let ahead = blanks; isRowAt(reader, ahead); ahead++) {
    const line = reader.peek(ahead)
    if (isStrayChange(line) || line[0] !== reader.peek(blanks)[0]) return true
  }
  return false
}

function hasMoreChanges(reader: Reader): boolean {
  for (let ahead = 0; reader.has(ahead); ahead++)
    if (/^(?:@@|diff )/.test(reader.peek(ahead))) return true
  return false
}
