/** Reads the hunks of a unified diff. The body decides where a hunk ends, and the header's counts are checked against it. */
import { malformed, unpadded, type PatchHunk } from '../model.ts'
import type { Reader } from './reader.ts'

const NUMBERED_HEADER = /^@@ ?-(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? ?@@ ?(.*)/s
/** A list item or a rule: the prose that looks most like a removed line. */
const DASHED_PROSE = /^(?:- (?!\*(?:[ /]|$))\S|---+$|-{8})/
const MAIL_SIGNATURE = '-- '
export const WRAPPER_END = /^(?:```|~~~|EOF$|-- $|\*\*\* End |<\/(?:patch|diff)>)/
const NEXT_PART = /^(?:@@|diff |--- |Index: |Binary files |Only in |(?:From|commit) [0-9a-f]{7})/

export interface HunkRules {
  readonly recount: boolean
  /** The files of this patch start with `diff --git`, so a `---` line alone does not start one. */
  readonly isGit: boolean
}

interface Counts {
  old: number
  new: number
}

export const isFileHeader = (reader: Reader, ahead = 0): boolean =>
  Boolean(reader.peek(ahead)?.startsWith('--- ') && reader.peek(ahead + 1)?.startsWith('+++ '))

/** Whether a line that stands outside any hunk may be a change that has lost its place. */
export const isStrayChange = (line: string): boolean =>
  /^[+-]/.test(line) && !DASHED_PROSE.test(line)

export const unsigned = (reader: Reader) =>
  malformed(
    reader.lineNumber,
    `${reader.quote()} has no sign. Start every line of a hunk with a space, - or +.`,
  )

/** A new file has no context, so an empty row is an added line that lost its sign. */
export function asNewFile(hunk: PatchHunk): PatchHunk {
  const context = hunk.rows.findIndex((row) => row[0] === ' ' && unpadded(row) !== '')
  if (context !== -1)
    throw malformed(
      hunk.patchLine + 1 + context,
      'a new file has no context. Start each of its lines with +.',
    )
  return { ...hunk, rows: hunk.rows.map((row) => (row[0] === ' ' ? `+${row.slice(1)}` : row)) }
}

export function readHunks(reader: Reader, rules: HunkRules): PatchHunk[] {
  const hunks: PatchHunk[] = []
  while (reader.peek(reader.blanksAhead())?.startsWith('@@')) {
    reader.at += reader.blanksAhead()
    hunks.push(readHunk(reader, rules))
  }
  return hunks
}

function readHunk(reader: Reader, rules: HunkRules): PatchHunk {
  const patchLine = reader.lineNumber
  const header = reader.take()
  const numbers = NUMBERED_HEADER.exec(header)
  if (!numbers) {
    if (/^@@(?:@| ?-\d)/.test(header))
      throw malformed(
        patchLine,
        'the hunk header is not "@@ -START,COUNT +START,COUNT @@". Fix it, or write a bare "@@".',
      )
    const hint = unpadded(header.replace(/^@@(?:.*?@@)?/s, ''))
    const { rows } = readBody(reader, rules, undefined)
    checkEnd(reader, rows)
    return { patchLine, hint: hint === '' || hint === '...' ? undefined : hint, rows }
  }
  const stated = { old: Number(numbers[2] ?? 1), new: Number(numbers[4] ?? 1) }
  const { rows, found } = readBody(reader, rules, stated)
  if (found.old !== stated.old || found.new !== stated.new) {
    checkEnd(reader, rows)
    const mismatch = `the header counts ${stated.old} old and ${stated.new} new lines, but the body has ${found.old} and ${found.new}`
    const isShort = found.old < stated.old || found.new < stated.new
    if (isShort && !rows.at(-1)?.startsWith(' ') && !hasMoreChanges(reader)) {
      throw malformed(
        patchLine,
        `${mismatch}. The patch may have been cut short. Send all of it, with the right counts.`,
      )
    }
    if (!rules.recount)
      throw malformed(patchLine, `${mismatch}. Fix the header, or ask for a recount.`)
    reader.notes.push(`Recounted the hunk at patch line ${patchLine}: ${mismatch}.`)
  }
  // An empty side names the line before it.
  const indexOf = (start: string, statedCount: number, foundCount: number) =>
    Math.max(0, Number(start) - (statedCount === 0 || foundCount === 0 ? 0 : 1))
  return {
    patchLine,
    oldStart: indexOf(numbers[1]!, stated.old, found.old),
    newStart: indexOf(numbers[3]!, stated.new, found.new),
    heading: numbers[5] || undefined,
    rows,
  }
}

/** Where no count vouches for a hunk's end, the text after it may be rows that lost their signs. */
function checkEnd(reader: Reader, rows: readonly string[]): void {
  const blanks = reader.blanksAhead()
  const next = reader.peek(blanks)
  if (rows.at(-1)!.startsWith('+++ ') && next?.startsWith('@@'))
    throw malformed(reader.at, 'this "+++" line has no "--- a/PATH" above it. Add one.')
  if (next === undefined || NEXT_PART.test(next) || WRAPPER_END.test(next)) return
  if (blanks === 0) throw unsigned(reader)
  if (next[0] !== '-')
    reader.notes.push(
      `Took patch line ${reader.lineNumber + blanks}, ${reader.quote(blanks)}, as prose.`,
    )
}

function readBody(
  reader: Reader,
  rules: HunkRules,
  stated: Counts | undefined,
): { rows: string[]; found: Counts } {
  const patchLine = reader.at
  const rows: string[] = []
  const found = { old: 0, new: 0 }
  const lacks = (old: number, added: number) =>
    stated !== undefined && stated.old - found.old === old && stated.new - found.new === added
  const closed = { old: false, new: false }
  /** Removing `-- a` and adding `++ b` as a hunk's last rows looks just like the next file's header. */
  const endsInLookAlikes = () => lacks(1, 1) && (rules.isGit || rows.every((row) => row[0] !== ' '))
  const takeRow = () => {
    const sign = reader.peek()![0]
    if ((sign !== '+' && closed.old) || (sign !== '-' && closed.new)) {
      throw malformed(
        reader.lineNumber,
        'a row follows the "No newline" marker that ends its file. Remove one of them.',
      )
    }
    if (sign !== '+') found.old++
    if (sign !== '-') found.new++
    rows.push(reader.row())
  }

  for (let line = reader.peek(); line !== undefined; line = reader.peek()) {
    if (line === '') {
      const blanks = reader.blanksAhead()
      const next = reader.peek(blanks) ?? ''
      const isRowNext = /^[-+ \\]/.test(next) && !isFileHeader(reader, blanks)
      const goesOn =
        changeFollows(reader, blanks) ||
        (isRowNext && !lacks(0, 0) && (stated !== undefined || next[0] === ' '))
      const wanted = stated ? stated.old - found.old : 0
      const context = goesOn
        ? blanks
        : wanted > 0 && wanted <= blanks && lacks(wanted, wanted)
          ? wanted
          : 0
      for (let taken = 0; taken < context; taken++) takeRow()
      if (context === 0) break
    } else if (line[0] === '\\') {
      // The marker's words depend on the locale; its first two characters do not.
      const last = rows.pop()
      if (!last?.endsWith('\n') || line[1] !== ' ') {
        throw malformed(
          reader.lineNumber,
          `${reader.quote()} is neither a row nor the "No newline" marker of one. Start it with a space, - or +.`,
        )
      }
      rows.push(last.slice(0, -1))
      closed.old ||= last[0] !== '+'
      closed.new ||= last[0] !== '-'
      reader.at++
    } else if (
      lacks(0, 0) &&
      unpadded(line) === '' &&
      !/^[-+ ]/.test(isFileHeader(reader, 1) ? '' : (reader.peek(1) ?? ''))
    )
      reader.at++
    else if (line[0] === ' ' || line[0] === '+') takeRow()
    else if (line[0] !== '-') break
    else if (
      line === MAIL_SIGNATURE &&
      !lacks(1, 0) &&
      (lacks(0, 0) ? !/^[-+@]/.test(reader.peek(1) ?? '') : /^\d/.test(reader.peek(1) ?? ''))
    )
      break
    else if (
      isFileHeader(reader) &&
      (lacks(0, 0) || (reader.peek(2)?.startsWith('@@') && !endsInLookAlikes()))
    )
      break
    else takeRow()
  }
  if (rows.length === 0)
    throw malformed(
      patchLine,
      'the hunk has no rows. Start each of its lines with a space, - or +.',
    )
  return { rows, found }
}

/** Whether the rows after some empty lines hold a change, and so cannot be passed over as prose. */
function changeFollows(reader: Reader, blanks: number): boolean {
  const signs = new Set<string>()
  for (
    let ahead = blanks;
    /^[-+ ]/.test(reader.peek(ahead) ?? '') &&
    !isFileHeader(reader, ahead) &&
    reader.peek(ahead) !== MAIL_SIGNATURE;
    ahead++
  ) {
    if (isStrayChange(reader.peek(ahead)!)) return true
    signs.add(reader.peek(ahead)![0]!)
  }
  return signs.size > 1
}

function hasMoreChanges(reader: Reader): boolean {
  for (let ahead = 0; reader.peek(ahead) !== undefined; ahead++)
    if (/^(?:@@|diff )/.test(reader.peek(ahead)!)) return true
  return false
}
