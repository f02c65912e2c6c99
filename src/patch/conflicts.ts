/** Why a patch was not applied. */
import { nearestLines } from '../edit/nearest.ts'
import { LineworkError, type ErrorCode, type Place } from '../errors.ts'
import { widen, type LineRange } from '../text/line-map.ts'
import { clip, count, lineLabel } from '../text/words.ts'
import { toText } from './model.ts'
import { normalize, type LineIndex } from './place/line-index.ts'
import { linesOf, sideOf } from './place/locate.ts'
import type { Placement } from './place/place.ts'

const MAX_ROWS = 30
const MAX_ROW_LENGTH = 300
const MAX_PLACES = 4
/** A model is shown the rows of this many, and one line for each of the rest. */
const MAX_DETAILED = 12
const MAX_LISTED = 200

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

/** `searches` is false once so many hunks have failed that looking for the likeliest place of each would take long. */
export function hunkConflict(
  path: string,
  lineIndex: LineIndex,
  { hunk, number, verdict }: Placement,
  searches: boolean,
): Conflict {
  const side = sideOf(hunk.rows, '-')
  const expected = linesOf(side)
  const stated = {
    from: hunk.oldStart ?? 0,
    to: (hunk.oldStart ?? 0) + Math.max(1, expected.length),
  }
  const found = 'places' in verdict ? verdict.places.slice(0, MAX_PLACES) : []
  const likeliest = () =>
    (searches &&
      !isInPlace(lineIndex, stated, expected) &&
      nearestLines(lineIndex.loose, expected.join('\n'))) ||
    stated
  const places: LineRange[] =
    found.length > 0 ? found.map((place) => widen(place, 3)) : [likeliest()]
  const looksEqual = expected.every(
    (line, index) => lineIndex.loose[places[0]!.from + index] === normalize(line),
  )
  const at = found.map((place) => lineLabel(place.from, place.to)).join(', ')
  const hint = clip(toText(hunk.hint ?? '').replaceAll('\n', ' > '), 80)
  const [code, problem]: [ErrorCode, string] =
    verdict.kind === 'ambiguous'
      ? [
          'AMBIGUOUS_MATCH',
          `fits in more than one way, at lines ${at}. Add context that tells them apart`,
        ]
      : verdict.kind === 'overlap'
        ? ['OVERLAP', `changes lines ${at}, as another hunk does. Join the two`]
        : verdict.kind === 'outside'
          ? [
              'PATCH_CONFLICT',
              `fits only at line ${at}, past the block of "${hint}". If that place is meant, add context`,
            ]
          : 'hint' in verdict
            ? [
                'PATCH_CONFLICT',
                `is to go under "${hint}", which is not in the file. Quote a line that is`,
              ]
            : lineIndex.lineCount === 1 && /\r./.test(lineIndex.line(0)!)
              ? [
                  'PATCH_CONFLICT',
                  "does not match: the file's lines end in a lone CR. Convert it to LF or CRLF",
                ]
              : expected.length === 0
                ? ['PATCH_CONFLICT', 'has no place in the file. Add context lines']
                : looksEqual
                  ? [
                      'PATCH_CONFLICT',
                      'differs from the file in blanks or look-alike characters. Quote its lines exactly',
                    ]
                  : ['PATCH_CONFLICT', 'does not match. Make it again from the current lines']
  const shown = (lines: readonly string[]) =>
    lines.map((line) => clip(toText(line.slice(0, 4 * MAX_ROW_LENGTH)), MAX_ROW_LENGTH))
  return {
    code,
    message: `${path}: hunk ${number} (patch line ${hunk.patchLine}) ${problem}.`,
    path,
    hunk: number,
    patchLine: hunk.patchLine,
    expected: shown(expected.slice(0, MAX_ROWS)),
    actual: places.map((place) => {
      const from = Math.max(0, Math.min(place.from, lineIndex.lineCount - 1))
      const length = Math.min(Math.max(1, place.to - from), MAX_ROWS, lineIndex.lineCount - from)
      return {
        line: from + 1,
        lines: shown(Array.from({ length }, (_, index) => lineIndex.line(from + index)!)),
      }
    }),
  }
}

/** Whether most of the expected lines stand where the hunk says. */
function isInPlace(
  lineIndex: LineIndex,
  { from }: LineRange,
  expected: readonly string[],
): boolean {
  return (
    expected.filter((line, index) => lineIndex.line(from + index) === line).length * 2 >=
    expected.length
  )
}
