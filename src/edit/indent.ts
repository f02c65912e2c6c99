import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'
import type { LineRange } from '../text/line-map.ts'

const SAMPLE_LINES = 1000
const DEFAULT_UNIT = '    '
const AT_MARGIN = /^(?:#|\/\/)/

/** One level of the file's own indentation, judged around line `near`: a tab, or the commonest step in spaces. */
export function indentUnit(document: Document, near: number): string {
  const steps = new Map<string, number>()
  let previous = ''
  for (const line of document.lines(
    Math.max(0, near - SAMPLE_LINES),
    Math.min(document.lineCount, near + SAMPLE_LINES),
  )) {
    const [, indentation = '', first] = /^([ \t]*)(.)?/s.exec(line)!
    // The body of a block comment is aligned, not indented.
    if (first === undefined || first === '*') continue
    if (indentation.length > previous.length && indentation.startsWith(previous)) {
      const step = indentation[previous.length] === '\t' ? '\t' : indentation.slice(previous.length)
      steps.set(step, (steps.get(step) ?? 0) + 1)
    }
    previous = indentation
  }
  return (
    [...steps].toSorted(
      ([left, leftCount], [right, rightCount]) =>
        rightCount - leftCount || left.length - right.length,
    )[0]?.[0] ?? DEFAULT_UNIT
  )
}

export function indentationOf(line: string): string {
  return /^[ \t]*/.exec(line)![0]
}

export function isBlank(line: string): boolean {
  return line.trim() === ''
}

/** What to take from the start of each line, and what to put there. */
export interface Shift {
  readonly remove: string
  readonly add: string
}

export function shiftBy(levels: number, unit: string): Shift {
  const indentation = unit.repeat(Math.abs(levels))
  return levels < 0 ? { remove: indentation, add: '' } : { remove: '', add: indentation }
}

/** The lines of `range`, shifted. Blank lines stay as they are, and so do `strings`: the lines that start inside a string. */
export function shiftLines(
  document: Document,
  range: LineRange,
  { remove, add }: Shift,
  strings: readonly LineRange[] = [],
): string[] {
  const inside = strings.filter(({ from, to }) => to > range.from && from < range.to)
  return document.lines(range.from, range.to).map((text, offset) => {
    const line = range.from + offset
    if (isBlank(text) || inside.some(({ from, to }) => line >= from && line < to)) return text
    if (text.startsWith(remove)) return add + text.slice(remove.length)
    // A preprocessor line or a comment at the margin belongs there.
    if (AT_MARGIN.test(text)) return text
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `Line ${line + 1} of ${document.name} cannot move left by ${JSON.stringify(remove)}. Use a narrower range, or another \`indent\`.`,
    )
  })
}
