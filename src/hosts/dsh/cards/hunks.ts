/** A file's hunks as a card holds them, within a budget that is shared out fairly: a long side never crowds out the other. */
import { NO_NEWLINE, type UnifiedHunk } from '../../../change/unified.ts'
import type { Document } from '../../../text/document.ts'
import { sizeOf } from '../../../text/line-map.ts'
import { clip } from '../../../text/words.ts'
import { MAX_CHANGED_LENGTH, MAX_LINE_LENGTH, shortenLines } from './long-lines.ts'
import type { FileDiff, ShownHunk } from './types.ts'

type Run = UnifiedHunk['rows'][number]

/** Where there are too many runs for each to get this much, the later ones are left out. */
const MIN_RUN_CHARACTERS = 400
/** A short row costs the browser as much as a longer one. */
const MIN_ROW_CHARACTERS = 20

export interface DiffSource {
  readonly documents: readonly Document[]
  readonly hunks: readonly UnifiedHunk[]
  readonly showsEndings: boolean
}

/** The most that any one may have, so that all of `wants` together fit in `room`. */
export function fairShare(wants: readonly number[], room: number): number {
  let left = room
  for (const [index, want] of wants.toSorted((one, other) => one - other).entries()) {
    const share = left / (wants.length - index)
    if (want > share) return share
    left -= want
  }
  return Infinity
}

/** About how many characters each run would take in full. */
export function runSizes({ documents, hunks }: DiffSource): number[] {
  return hunks.flatMap(({ rows }) => rows.map((run) => fitRun(documents, run, Infinity).size))
}

export function showHunks(
  source: DiffSource,
  room: number,
): Pick<FileDiff, 'hunks' | 'hasCutLines'> {
  const { documents } = source
  const share = Math.max(MIN_RUN_CHARACTERS, fairShare(runSizes(source), room))
  const hunks: ShownHunk[] = []
  let hasCutLines = false
  let used = 0
  const read = (run: Run) => {
    const { to, size } = fitRun(documents, run, run.sign === ' ' ? Infinity : share)
    used += size
    return documentOf(documents, run).lines(run.lines.from, to)
  }
  const showGroup = (runs: readonly Run[]) => {
    const [first] = runs
    if (first!.sign === ' ') {
      const lines = read(first!).map((line) => clip(line, MAX_LINE_LENGTH))
      return rowsOf(source, first!, lines)
    }
    const sides = ['-', '+'].map((sign) => runs.find((run) => run.sign === sign))
    const [removed, added] = sides.map((run) => (run ? read(run) : []))
    return shortenLines(removed!, added!).flatMap((lines, side) => {
      hasCutLines ||= lines.some((line) => line.isCut)
      const texts = lines.map((line) => line.text)
      return sides[side] ? rowsOf(source, sides[side], texts) : []
    })
  }

  for (const { before, after, rows } of source.hunks) {
    if (used > room) break
    const shown: string[] = []
    let hasChange = false
    for (const group of groupSides(rows)) {
      if (used > room && hasChange) break
      shown.push(showGroup(group).join('\n'))
      hasChange ||= group[0]!.sign !== ' '
    }
    hunks.push({ beforeLine: before.from + 1, afterLine: after.from + 1, text: shown.join('\n') })
  }
  return hasCutLines ? { hunks, hasCutLines } : { hunks }
}

/** Puts removed lines with the added ones that follow them. */
function groupSides(runs: readonly Run[]): Run[][] {
  const groups: Run[][] = []
  for (const [index, run] of runs.entries()) {
    if (run.sign === '+' && runs[index - 1]?.sign === '-') groups.at(-1)!.push(run)
    else groups.push([run])
  }
  return groups
}

const documentOf = (documents: readonly Document[], { sign }: Run) =>
  documents[sign === '+' ? 1 : 0]!

/** Where the run's lines stop fitting in `room`, and their size up to there. The first always fits. */
function fitRun(documents: readonly Document[], run: Run, room: number) {
  const { starts } = documentOf(documents, run).content
  const maxLength = run.sign === ' ' ? MAX_LINE_LENGTH : MAX_CHANGED_LENGTH
  let size = 0
  let to = run.lines.from
  for (; to < run.lines.to; to++) {
    const length = Math.min(maxLength, Math.max(MIN_ROW_CHARACTERS, starts[to + 1]! - starts[to]!))
    if (size > 0 && size + length > room) break
    size += length
  }
  return { to, size }
}

function rowsOf(
  { documents, showsEndings }: DiffSource,
  run: Run,
  texts: readonly string[],
): string[] {
  const { content } = documentOf(documents, run)
  const rows = texts.map((text, index) => {
    const keepsReturn = showsEndings && content.ending(run.lines.from + index) === '\r\n'
    return run.sign + text + (keepsReturn ? '\r' : '')
  })
  const leftOut = sizeOf(run.lines) - texts.length
  if (leftOut > 0) rows.push(`~${run.sign}${leftOut}`)
  else if (run.lines.to === content.lineCount && content.lacksFinalNewline) rows.push(NO_NEWLINE)
  return rows
}
