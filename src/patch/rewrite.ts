/** Builds a file from its placed hunks. Context and everything else keep the file's own bytes. */
import { addRun, type MatchedRun } from '../text/line-map.ts'
import { endingOf, withoutEnding } from './model.ts'
import type { LineIndex } from './place/line-index.ts'
import type { HunkMatch } from './place/locate.ts'

export interface Rewritten {
  readonly text: string
  readonly lineMap: MatchedRun[]
}

/** The hunks are in the file's order, and do not overlap. */
export function rewrite(
  lineIndex: LineIndex,
  placed: readonly { rows: readonly string[]; fit: HunkMatch }[],
  isOriginal: () => boolean,
): Rewritten {
  const pieces: string[] = []
  const lineMap: MatchedRun[] = []
  let next = 0
  let lineCount = 0
  let finalNewline = lineIndex.text === '' || lineIndex.text.endsWith('\n')
  const endingNear = (line: number) => {
    const nearest = Math.max(0, Math.min(line, lineIndex.lineCount - 1))
    return (
      endingOf(lineIndex.slice(nearest)) ||
      (nearest > 0 ? endingOf(lineIndex.slice(nearest - 1)) : '')
    )
  }
  const push = (text: string, lines: number, ending: () => string) => {
    if (pieces.length > 0 && !pieces.at(-1)!.endsWith('\n')) pieces.push(ending() || '\n')
    pieces.push(text)
    lineCount += lines
  }
  const keep = (to: number) => {
    if (to <= next) return
    addRun(lineMap, { before: next, after: lineCount, count: to - next })
    push(lineIndex.slice(next, to), to - next, () => endingNear(next))
    next = to
  }

  for (const { rows, fit } of placed) {
    const first = rows.findIndex((row) => row[0] !== ' ')
    const keepsOwnEndings = ownsEndings(lineIndex, rows, fit.from - first, isOriginal)
    keep(fit.from)
    for (const row of rows.slice(
      first,
      rows.findLastIndex((candidate) => candidate[0] !== ' ') + 1,
    )) {
      if (row[0] === ' ') keep(next + 1)
      else if (row[0] === '-') next++
      else {
        const ending = endingNear(next - 1)
        push(
          keepsOwnEndings || !ending || !row.endsWith('\n')
            ? row.slice(1)
            : withoutEnding(row.slice(1)) + ending,
          1,
          () => ending || endingOf(row),
        )
      }
    }
    const [oldEnds, newEnds] = ['+', '-'].map(
      (otherSign) => rows.findLast((row) => row[0] !== otherSign)?.endsWith('\n') ?? true,
    )
    if (next === lineIndex.lineCount && oldEnds !== newEnds) finalNewline = newEnds!
  }
  keep(lineIndex.lineCount)
  const text = pieces.join('')
  if (text === '' || text.endsWith('\n') === finalNewline) return { text, lineMap }
  if (finalNewline) return { text: text + (endingNear(next) || '\n'), lineMap }
  // A blank last line is nothing but its ending.
  return { text: /(?:^|\n)\r?\n$/.test(text.slice(-3)) ? text : withoutEnding(text), lineMap }
}

/** Added rows keep the patch's endings if the patch has the file's endings right, or changes endings on purpose. */
function ownsEndings(
  lineIndex: LineIndex,
  rows: readonly string[],
  start: number,
  isOriginal: () => boolean,
): boolean {
  const endingsOf = (signs: string) =>
    new Set(
      rows
        .filter((row) => signs.includes(row[0]!))
        .map(endingOf)
        .filter(Boolean),
    )
  const quoted = rows.filter((row) => row[0] !== '+')
  const [old, removed, added] = [endingsOf(' -'), endingsOf('-'), endingsOf('+')]
  if (old.size === 0) return added.has('\r\n') || isOriginal()
  if ([...added].some((ending) => !(removed.size > 0 ? removed : old).has(ending))) return true
  return quoted.every(
    (row, index) =>
      start + index < 0 ||
      start + index >= lineIndex.lineCount ||
      [endingOf(lineIndex.slice(start + index)), ''].includes(endingOf(row)),
  )
}
