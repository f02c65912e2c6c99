/** Why a patch was not applied. */
import { nearestLines } from '../edit/nearest.ts'
import { LineworkError, type ErrorCode, type Place } from '../errors.ts'
import { widen, type LineRange } from '../text/line-map.ts'
import { clip, count, lineLabel } from '../text/words.ts'
import { toText, type PatchHunk } from './model.ts'
import { normalize, type LineIndex } from './place/line-index.ts'
import { linesOf, sideOf } from './place/locate.ts'
import type { Placement } from './place/place.ts'

const MAX_ROWS = 30
const MAX_ROW_LENGTH = 300
const MAX_PLACES = 4
/** A model is shown the rows of this many, and one line for each of the rest. */
const MAX_DETAILED = 12
const MAX_LISTED = 200
/** Each search for a failed hunk's likeliest place reads the whole file. */
const MAX_SEARCHED_LINES = 300_000
const CODES: Record<string, ErrorCode> = { ambiguous: 'AMBIGUOUS_MATCH', overlap: 'OVERLAP' }

export interface Conflict {
  readonly code: ErrorCode
  readonly message: string
  /** As the patch names it. Absent where the whole patch is at fault. */
  readonly path?: string
  /** The one-based number of the hunk in its file. */
  readonly hunk?: number
  readonly patchLine?: number
  /** The lines that the hunk expects. */
  readonly expected?: string[]
  /** What the file holds at the likeliest place, or at each place that fits. `line` is one-based. */
  readonly actual?: { readonly line: number; readonly lines: string[] }[]
}

/** A refusal that keeps its conflicts as values too. Its places bring the actual rows, with their anchors. */
export class PatchRefusal extends LineworkError {
  readonly conflicts: readonly Conflict[]

  constructor(conflicts: readonly Conflict[], places: readonly Place[] = []) {
    const listed = conflicts
      .slice(0, MAX_LISTED)
      .map((conflict, index) =>
        [conflict.message, ...(index < MAX_DETAILED ? expectedRows(conflict) : [])].join('\n'),
      )
    if (conflicts.length > MAX_LISTED)
      listed.push(`And ${count(conflicts.length - MAX_LISTED, 'more conflict')}.`)
    super(conflicts[0]!.code, listed.join('\n') + (places.length > 0 ? '\nFound:' : ''), { places })
    this.conflicts = conflicts
  }
}

export function expectedRows({ expected }: Conflict): string[] {
  return expected?.length ? ['Expected:', ...expected.map((line) => `  ${line}`)] : []
}

export function hunkConflicts(
  path: string,
  lineIndex: LineIndex,
  failures: readonly Placement[],
): Conflict[] {
  const searches = Math.min(MAX_DETAILED, Math.floor(MAX_SEARCHED_LINES / lineIndex.lineCount))
  const shown = (line = '') => clip(toText(line.slice(0, 4 * MAX_ROW_LENGTH)), MAX_ROW_LENGTH)
  const rowsAt = (place: LineRange) => {
    const from = Math.max(0, Math.min(place.from, lineIndex.lineCount - 1))
    const length = Math.min(Math.max(1, place.to - from), MAX_ROWS, lineIndex.lineCount - from)
    const lines = Array.from({ length }, (_, index) => shown(lineIndex.line(from + index)))
    return { line: from + 1, lines }
  }
  const inOrder = failures.toSorted((left, right) => left.number - right.number)
  return inOrder.map(({ hunk, number, result }, index) => {
    const expected = linesOf(sideOf(hunk.rows, '-'))
    const found = 'places' in result ? result.places.slice(0, MAX_PLACES) : []
    const places = found.map((place) => widen(place, 3))
    if (found.length === 0) places.push(likeliestPlace(lineIndex, hunk, expected, index < searches))
    const at = found.map((place) => lineLabel(place.from, place.to)).join(', ')
    const hint = clip(toText(hunk.hint ?? '').replaceAll('\n', ' > '), 80)
    const problems: Partial<Record<typeof result.kind, string>> = {
      ambiguous: `fits in more than one way, at lines ${at}. Add context that tells them apart`,
      overlap: `changes lines ${at}, as another hunk does. Join the two`,
      outside: `fits only at line ${at}, past the block of "${hint}". If that place is meant, add context`,
      'no-hint': `is to go under "${hint}", which is not in the file. Quote a line that is`,
      indented: `is not indented as the file is at line ${at}, so its new lines would be at the wrong depth. Indent all its lines as the file does`,
    }
    const problem = problems[result.kind] ?? whyMissing(lineIndex, expected, places[0]!.from)
    return {
      code: CODES[result.kind] ?? 'PATCH_CONFLICT',
      message: `${path}: hunk ${number} (patch line ${hunk.patchLine}) ${problem}.`,
      path,
      hunk: number,
      patchLine: hunk.patchLine,
      expected: expected.slice(0, MAX_ROWS).map(shown),
      actual: places.map(rowsAt),
    }
  })
}

function whyMissing(lineIndex: LineIndex, expected: readonly string[], from: number): string {
  if (lineIndex.lineCount === 1 && /\r./.test(lineIndex.line(0)!))
    return "does not match: the file's lines end in a lone CR. Convert it to LF or CRLF"
  if (expected.length === 0) return 'has no place in the file. Add context lines'
  if (expected.every((line, index) => lineIndex.loose[from + index] === normalize(line)))
    return 'differs from the file in blanks or look-alike characters. Quote its lines exactly'
  return 'does not match. Make it again from the current lines'
}

/** Where the hunk says, if most of its lines stand there. */
function likeliestPlace(
  lineIndex: LineIndex,
  { oldStart: from = 0 }: PatchHunk,
  expected: readonly string[],
  maySearch: boolean,
): LineRange {
  const stated = { from, to: from + Math.max(1, expected.length) }
  const inPlace = expected.filter((line, index) => lineIndex.line(from + index) === line)
  if (!maySearch || inPlace.length * 2 >= expected.length) return stated
  return nearestLines(lineIndex.loose, expected.join('\n')) ?? stated
}
