import { clip } from '../../text/words.ts'
import { toText } from '../model.ts'

/** A cursor over the lines of a patch. Only `row` shows a line's ending. */
export class Reader {
  readonly notes: string[] = []
  /** The index of the current line. */
  at = 0
  readonly #lines: readonly string[]
  /** The whole patch was saved with CRLF, so one CR on each line is not the files' own. */
  #isCrlf = false

  constructor(byteString: string) {
    const lines = byteString.split('\n')
    if (lines.at(-1) === '') lines.pop()
    this.#lines = lines
  }

  get isDone(): boolean {
    return this.at >= this.#lines.length
  }

  get lineNumber(): number {
    return this.at + 1
  }

  /** Undefined past the end. */
  peek(ahead = 0): string | undefined {
    const line = this.#lines[this.at + ahead]
    return line?.endsWith('\r') ? line.slice(0, -1) : line
  }

  take(): string {
    const line = this.peek() ?? ''
    this.at++
    return line
  }

  /** Call at a header line, whose ending cannot have come from a file. */
  adoptEnding(): void {
    this.#isCrlf = this.#lines[this.at]!.endsWith('\r')
  }

  /** Takes the current line as a hunk's row. An empty line is blank context that lost its space. */
  row(): string {
    const line = this.#isCrlf ? this.take() : this.#lines[this.at++]!
    return line === '' || line === '\r' ? ` ${line}\n` : `${line}\n`
  }

  /** How many empty lines come next. */
  blanksAhead(): number {
    let blanks = 0
    while (this.peek(blanks) === '') blanks++
    return blanks
  }

  /** A line, for a message. */
  quote(ahead = 0): string {
    return JSON.stringify(clip(toText(this.peek(ahead)?.slice(0, 400) ?? ''), 60))
  }
}
