import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'

const SAMPLE_LINES = 1000
const DEFAULT_UNIT = '    '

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

/** Blank lines stay as they are. `firstLine` is for the message. */
export function shiftLines(
  lines: readonly string[],
  levels: number,
  unit: string,
  firstLine: number,
): string[] {
  const indentation = unit.repeat(Math.abs(levels))
  return lines.map((line, offset) => {
    if (line.trim() === '') return line
    if (levels >= 0) return indentation + line
    if (line.startsWith(indentation)) return line.slice(indentation.length)
    const level = unit === '\t' ? 'a tab' : `${unit.length} spaces`
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `Line ${firstLine + offset + 1} cannot move left by ${-levels} (a level is ${level}). Use a narrower range or fewer levels.`,
    )
  })
}
