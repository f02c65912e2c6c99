import { Content } from './content.ts'
import { addRun, type LineMap, type MatchedRun } from './line-map.ts'

/** New content, and which old lines live on in it. */
export interface Revision {
  readonly content: Content
  readonly lineMap: LineMap
}

type RunMarks = Pick<MatchedRun, 'retyped' | 'moved'>

/** Builds the next version of a file from old lines and new bytes. Old lines are copied as bytes, never re-encoded. */
export class RevisionBuilder {
  readonly #base: Content
  readonly #pieces: Buffer[] = []
  readonly #lineMap: MatchedRun[] = []
  #lineCount = 0
  /** Bytes in the ending of the last line so far. */
  #endingLength = 0
  #lastIsKeptBlank = false
  #isOpen = false

  constructor(base: Content) {
    this.#base = base
  }

  get lineCount(): number {
    return this.#lineCount
  }

  /** Copies the base's lines `from` up to `to`. */
  keep(from: number, to: number, marks: RunMarks = {}): void {
    if (to <= from) return
    const after = this.#lineCount
    this.copy(this.#base, from, to)
    addRun(this.#lineMap, { before: from, after, count: to - from, ...marks })
    this.#lastIsKeptBlank = this.#base.textEnd(to - 1) === this.#base.starts[to - 1]
  }

  /** Adds lines of other content in the same encoding, as new lines: with their own endings, or all with `ending`. */
  copy(source: Content, from: number, to: number, ending?: '\n' | '\r\n'): void {
    if (ending) {
      const bytes = this.#base.rawBytes(ending)
      for (let line = from; line < to; line++)
        this.add(
          Buffer.concat([source.bytes.subarray(source.starts[line], source.textEnd(line)), bytes]),
          1,
          bytes.length,
        )
    } else if (to > from)
      this.add(source.slice(from, to), to - from, source.starts[to]! - source.textEnd(to - 1))
  }

  /** Adds `lineCount` new lines, of which the last has an ending of `endingLength` bytes. */
  add(bytes: Buffer, lineCount: number, endingLength: number): void {
    this.#closeLine()
    this.#pieces.push(bytes)
    this.#lineCount += lineCount
    this.#endingLength = endingLength
    this.#isOpen = endingLength === 0
    this.#lastIsKeptBlank = false
  }

  /** By default a missing final newline stays missing. An old blank line keeps its ending, which is all there is of it. */
  finish(finalNewline = !this.#base.lacksFinalNewline): Revision {
    if (finalNewline) this.#closeLine()
    else if (this.#endingLength > 0 && !this.#lastIsKeptBlank)
      this.#pieces.push(this.#pieces.pop()!.subarray(0, -this.#endingLength))
    const content = new Content(
      Buffer.concat([this.#base.bytes.subarray(0, this.#base.bomLength), ...this.#pieces]),
    )
    return { content, lineMap: this.#lineMap }
  }

  #closeLine(): void {
    if (!this.#isOpen) return
    const base = this.#base
    // After a lone CR, a bare LF would turn that CR from text into an ending.
    const endsInReturn = base.bomLength !== 2 && this.#pieces.at(-1)!.at(-1) === 0x0d
    this.#pieces.push(base.rawBytes(endsInReturn ? '\r\n' : base.endingNear(base.lineCount)))
    this.#isOpen = false
  }
}
