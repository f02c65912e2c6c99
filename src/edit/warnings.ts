/** New text is written as given. These point out what looks like a slip in it. */
import type { Document } from '../text/document.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { clip, count } from '../text/words.ts'

const COMMENT_START = /^\s*(?:\/\/|#|\/\*|\{\/\*|<!--|--|;|\.\.\.|\u2026)/
const STANDS_FOR_CODE =
  /\b(?:rest|remainder|remaining|existing|unchanged|omitted|as before|as above|same as|previous)\b|(?:\.\.\.|\u2026)\W*$/i
const FEWEST_ELIDED_LINES = 5

/** `range` is what `lines` replaced in `document`, and `placed` where they stand in `revised`. */
export function findWarnings(
  document: Document,
  range: LineRange,
  lines: readonly string[],
  revised: Document,
  placed: LineRange,
): string[] {
  const warnings: string[] = []
  const doubles = (newLine: string | undefined, neighbour: number, oldLine: number) =>
    neighbour >= 0 &&
    neighbour < revised.lineCount &&
    newLine?.trim() &&
    newLine === revised.line(neighbour) &&
    !(sizeOf(range) > 0 && document.line(oldLine) === newLine) &&
    // A second `}` is honest when the new text opens a block for it.
    (/\w/.test(newLine) ||
      bracketBalance(lines) !== bracketBalance(document.lines(range.from, range.to)))
  const report = (first: number, text: string) =>
    warnings.push(
      `Lines ${first + 1} and ${first + 2} of ${document.name} now both read ${JSON.stringify(clip(text, 60))}. Did you retype a neighbouring line?`,
    )
  if (doubles(lines[0], placed.from - 1, range.from)) report(placed.from - 1, lines[0]!)
  if (doubles(lines.at(-1), placed.to, range.to - 1)) report(placed.to - 1, lines.at(-1)!)

  const lost = sizeOf(range) - lines.length
  const placeholder =
    lost >= FEWEST_ELIDED_LINES
      ? lines.find((line) => COMMENT_START.test(line) && STANDS_FOR_CODE.test(clip(line, 200)))
      : undefined
  if (placeholder !== undefined && !document.lines(range.from, range.to).includes(placeholder)) {
    warnings.push(
      `${JSON.stringify(clip(placeholder.trim(), 60))} was written as is, in place of ${count(sizeOf(range), 'line')}. If it stood for them, undo.`,
    )
  }
  return warnings
}

function bracketBalance(lines: readonly string[]): number {
  const text = lines.join('')
  return (text.match(/[([{]/g)?.length ?? 0) - (text.match(/[)\]}]/g)?.length ?? 0)
}
