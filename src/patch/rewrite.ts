/** Builds a file from its placed hunks. Context and everything else keep the file's own bytes. */
import { addRun, type Run } from '../text/line-map.ts'
import { endingOf, withoutEnding } from './model.ts'
import type { Fit } from './place/locate.ts'
import type { Sheet } from './place/line-index.ts'

export interface Rewritten {
  readonly text: string
  readonly kept: Run[]
}

/** The hunks are in the file's order, and do not overlap. */
export function rewrite(
  sheet: Sheet,
  placed: readonly { rows: readonly string[]; fit: Fit }[],
  isOriginal: () => boolean,
): Rewritten {
  const pieces: string[] = []
  const kept: Run[] = []
  let next = 0
  let lineCount = 0
  let finalNewline = sheet.text === '' || sheet.text.endsWith('\n')
  const endingNear = (line: number) => {
    const nearest = Math.max(0, Math.min(line, sheet.lineCount - 1))
    return endingOf(sheet.slice(nearest)) || (nearest > 0 ? endingOf(sheet.slice(nearest - 1)) : '')
  }
  const push = (text: string, lines: number, ending: () => string) => {
    if (pieces.length > 0 && !pieces.at(-1)!.endsWith('\n')) pieces.push(ending() || '\n')
    pieces.push(text)
    lineCount += lines
  }
  const keep = (to: number) => {
    if (to <= next) return
    addRun(kept, { before: next, after: lineCount, count: to - next })
    push(sheet.slice(next, to), to - next, () => endingNear(next))
    next = to
  }

  for (const { rows, fit } of placed) {
    const first = rows.findIndex((row) => row[0] !== ' ')
    const keepsOwnEndings = ownsEndings(sheet, rows, fit.from - first, isOriginal)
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
    if (next === sheet.lineCount && oldEnds !== newEnds) finalNewline = newEnds!
  }
  keep(sheet.lineCount)
  const text = pieces.join('')
  if (text === '' || text.endsWith('\n') === finalNewline) return { text, kept }
  if (finalNewline) return { text: text + (endingNear(next) || '\n'), kept }
  // A blank last line is nothing but its ending.
  return { text: /(?:^|\n)\r?\n$/.test(text.slice(-3)) ? text : withoutEnding(text), kept }
}

/** Added rows keep the patch's endings if the patch has the file's endings right, or changes endings on purpose. */
function ownsEndings(
  sheet: Sheet,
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
      start + index >= sheet.lineCount ||
      [endingOf(sheet.slice(start + index)), ''].includes(endingOf(row)),
  )
}
