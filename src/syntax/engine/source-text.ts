import { firstIndex, type LineRange } from '../../text/line-map.ts'
import type { Position } from '../../text/spans.ts'
import type { Node } from './grammars.ts'

/** A text with LF endings, by offsets in UTF-16 units and by lines. */
export class SourceText {
  readonly text: string
  readonly lines: readonly string[]
  readonly #starts: number[] = []

  constructor(text: string) {
    this.text = text
    this.lines = text.split('\n')
    let start = 0
    for (const line of this.lines) {
      this.#starts.push(start)
      start += line.length + 1
    }
  }

  positionOf(offset: number): Position {
    const starts = this.#starts
    const line = firstIndex(starts.length, (index) => starts[index]! > offset) - 1
    return { line, column: offset - starts[line]! }
  }

  /** Without the line break or the blanks that some nodes end in. */
  offsetsOf(node: Node): { start: number; end: number } {
    const range = node.range()
    const start = this.#starts[range.start.line]! + range.start.column
    const end = this.#starts[range.end.line]! + range.end.column
    return { start, end: Math.max(start, this.skipSpaceBack(end)) }
  }

  linesOf(node: Node): LineRange {
    const { start, end } = this.offsetsOf(node)
    return { from: this.positionOf(start).line, to: this.positionOf(end).line + 1 }
  }

  /** `space` is a sticky pattern. */
  skipSpace(offset: number, space = /\s*/y): number {
    space.lastIndex = offset
    return offset + (space.exec(this.text)?.[0].length ?? 0)
  }

  skipSpaceBack(offset: number): number {
    let start = offset
    while (start > 0 && /\s/.test(this.text[start - 1]!)) start--
    return start
  }

  startsLine(offset: number): boolean {
    const { line, column } = this.positionOf(offset)
    return column <= this.indentOf(line)
  }

  endsLine(offset: number): boolean {
    return (this.text[this.skipSpace(offset, /[^\S\n]*/y)] ?? '\n') === '\n'
  }

  indentOf(line: number): number {
    return /^\s*/.exec(this.lines[line]!)![0].length
  }

  /** `range` without the empty lines at its ends. If it holds nothing else, the place where it starts. */
  trim(range: LineRange): LineRange {
    let { from, to } = range
    while (to > from && !this.lines[to - 1]!.trim()) to--
    while (from < to && !this.lines[from]!.trim()) from++
    return { from, to }
  }
}
