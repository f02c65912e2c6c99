import type { LineworkError } from '../../errors.ts'
import { clip } from '../../text/words.ts'
import { malformed, toText } from '../model.ts'

export const GIT_FIELD =
  /^(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)/s
const MAX_HEADER_LINES = 12

/** A cursor over the lines of a patch. Only `row` shows a line's ending. */
export class Reader {
  readonly notes: string[] = []
  /** The last line has no newline. */
  readonly endsMidLine: boolean
  /** The index of the current line. */
  at = 0
  readonly #lines: string[]
  /** The whole patch was saved with CRLF, so one CR on each line is not the files' own. */
  #isCrlf = false

  constructor(byteString: string) {
    this.#lines = withoutMargin(byteString).split('\n')
    this.endsMidLine = this.#lines.at(-1) !== ''
    if (!this.endsMidLine) this.#lines.pop()
  }

  get isDone(): boolean {
    return !this.has(0)
  }

  get lineNumber(): number {
    return this.at + 1
  }

  has(ahead: number): boolean {
    return this.at + ahead < this.#lines.length
  }

  /** Past the end, lines read as empty. */
  peek(ahead = 0): string {
    const line = this.#lines[this.at + ahead] ?? ''
    return line.endsWith('\r') ? line.slice(0, -1) : line
  }

  take(): string {
    this.at++
    return this.peek(-1)
  }

  /** Call at a header line, whose ending cannot have come from a file. */
  adoptEnding(): void {
    this.#isCrlf = this.#lines[this.at]!.endsWith('\r')
  }

  /** Takes the current line as a hunk's row. One that is empty, or starts with a tab, is context that lost its space. */
  row(): string {
    const line = this.#isCrlf ? this.take() : this.#lines[this.at++]!
    return line === '' || line === '\r' || line[0] === '\t' ? ` ${line}\n` : `${line}\n`
  }

  /** How many empty lines come next. */
  blanksAhead(): number {
    let blanks = 0
    while (this.has(blanks) && this.peek(blanks) === '') blanks++
    return blanks
  }

  skipBlanks(): void {
    this.at += this.blanksAhead()
  }

  isFileHeader(ahead = 0): boolean {
    return this.peek(ahead).startsWith('--- ') && this.peek(ahead + 1).startsWith('+++ ')
  }

  /** If a file's header starts here and was indented by hand, while its first `@@` was not, moves it to the margin. */
  unindentHeader(): boolean {
    const header: string[] = []
    while (header.length < MAX_HEADER_LINES && !header.at(-1)?.startsWith('+++ ')) {
      const line = this.#lines[this.at + header.length]?.trimStart() ?? ''
      if (!/^(?:diff|---|\+\+\+) /.test(line) && !GIT_FIELD.test(line)) return false
      header.push(line)
    }
    if (!header.at(-2)?.startsWith('--- ') || !this.peek(header.length).startsWith('@@'))
      return false
    for (const [ahead, line] of header.entries()) this.#lines[this.at + ahead] = line
    return true
  }

  /** `problem` follows a quote of the line. */
  error(problem: string): LineworkError {
    return malformed(this.lineNumber, `${this.#quote(0)} ${problem}`)
  }

  note(remark: string, ahead = 0): void {
    this.notes.push(`Patch line ${this.lineNumber + ahead}, ${this.#quote(ahead)}, ${remark}`)
  }

  #quote(ahead: number): string {
    return JSON.stringify(clip(toText(this.peek(ahead).slice(0, 400)), 60))
  }
}

/** Takes away the indentation of a patch that has it on every line, as in a Markdown list. */
function withoutMargin(text: string): string {
  const margin = /(?:^|\n)([ \t]{0,40})(?:@@|\*\*\* \w+ File:)/.exec(text)?.[1]
  if (!margin) return text
  const outside = new RegExp(`\\n(?!${margin})(?:[ \\t]*[-+@*]|diff |commit |From )`)
  return outside.test(`\n${text}`) ? text : `\n${text}`.replaceAll(`\n${margin}`, '\n').slice(1)
}
