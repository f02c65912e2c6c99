/** Replacements of parts of lines, and how they become splices of whole lines. */
import type { Document } from './document.ts'
import type { Splice } from './splice.ts'

/** Zero-based. Columns count UTF-16 units; just past a line's ending is column 0 of the next line. */
export interface Position {
  readonly line: number
  readonly column: number
}

export interface Span {
  readonly start: Position
  readonly end: Position
  /** With LF for every line break. */
  readonly text: string
}

export function comparePositions(left: Position, right: Position): number {
  return left.line - right.line || left.column - right.column
}

/** Gives the position of each of a rising series of offsets into `text`, which starts at line `firstLine`. */
export function positionFinder(text: string, firstLine = 0): (offset: number) => Position {
  let line = firstLine
  let lineStart = 0
  let lineEnd = text.indexOf('\n')
  return (offset) => {
    for (; lineEnd !== -1 && lineEnd < offset; lineEnd = text.indexOf('\n', lineStart)) {
      line++
      lineStart = lineEnd + 1
    }
    return { line, column: offset - lineStart }
  }
}

/** `spans` are ordered and do not overlap. Those that share a line become one splice. */
export function spansToSplices(document: Document, spans: readonly Span[]): Splice[] {
  const splices: Splice[] = []
  let cached = { line: -1, text: '' }
  const textOf = (line: number) => {
    if (cached.line !== line)
      cached = { line, text: line < document.lineCount ? document.text(line, line + 1) : '' }
    return cached.text
  }

  for (let index = 0; index < spans.length;) {
    const from = spans[index]!.start.line
    let cursor: Position = { line: from, column: 0 }
    let text = ''
    let endsWithLine: boolean
    do {
      const span = spans[index++]!
      text += textOf(cursor.line).slice(cursor.column, span.start.column) + span.text
      cursor = span.end
      endsWithLine =
        cursor.column === 0 && cursor.line > from && (text === '' || text.endsWith('\n'))
    } while (!endsWithLine && spans[index]?.start.line === cursor.line)

    if (!endsWithLine) text += textOf(cursor.line).slice(cursor.column)
    const to = Math.min(endsWithLine ? cursor.line : cursor.line + 1, document.lineCount)
    const lines = text.split('\n')
    const finalNewline = lines.at(-1) === ''
    if (finalNewline) lines.pop()
    splices.push({ from, to, lines, ...(to === document.lineCount && { finalNewline }) })
  }
  return splices
}
