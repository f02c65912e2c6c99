/** Keeps a whole result within a length at which a client would cut it, since rows that it cut would count as seen. */
import { clip, count } from '../text/words.ts'
import { rowPrefix, type RowStyle } from './rows.ts'

/** Left for headings, messages and notes. */
const RESERVED_LENGTH = 2500
const ANCHOR_LENGTH = 4
const LINE_NUMBER_LENGTH = 8
const MAX_KEPT_LINE_LENGTH = 1000

export class ResultLimit {
  /** The characters that rows may still take. */
  room: number
  /** What a row costs beyond its text. */
  readonly rowOverhead: number
  /** The anchors of the rows that count as seen through this result. */
  readonly anchors = new Set<string>()
  readonly #maxLength: number
  readonly #separator: string

  constructor(maxLength: number, { separator, line_numbers }: RowStyle) {
    this.#maxLength = maxLength
    this.#separator = separator
    this.room = maxLength - RESERVED_LENGTH
    this.rowOverhead = ANCHOR_LENGTH + separator.length + (line_numbers ? LINE_NUMBER_LENGTH : 0)
  }

  /** Shortens a text that is still too long. Its rows stay, and so do the first and the last of its other lines. */
  fit(text: string): string {
    if (text.length <= this.#maxLength) return text
    const prefix = rowPrefix(this.#separator)
    const isRow = (line: string) => this.anchors.has(prefix.exec(line)?.[1] ?? '')
    const lines = text
      .split('\n')
      .map((line) => (isRow(line) ? line : clip(line, MAX_KEPT_LINE_LENGTH)))
    const notice = (left: number) => `(Too long: ${count(left, 'line')} left out. Ask for less.)`
    const others = [...lines.keys()].filter((index) => !isRow(lines[index]!))
    let excess = lines.join('\n').length + notice(lines.length).length + 1 - this.#maxLength
    const dropped = new Set<number>()
    // Notes and the way to continue stand at the end, so the last few lines go last.
    for (const index of [...others.slice(0, -3).toReversed(), ...others.slice(-3)]) {
      if (excess <= 0) break
      excess -= lines[index]!.length + 1
      dropped.add(index)
    }
    const kept = lines.filter((_, index) => !dropped.has(index))
    if (dropped.size > 0) kept.push(notice(dropped.size))
    return clip(kept.join('\n'), this.#maxLength - 1)
  }
}
