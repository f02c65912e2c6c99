import { LineworkError } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import type { Content } from '../../text/content.ts'
import { LOOK_ALIKES } from '../../text/look-alikes.ts'
import { unpadded } from '../model.ts'

/** By their UTF-8 byte strings. */
const ASCII_FORMS = new Map(
  LOOK_ALIKES.flatMap(([ascii, ...others]) =>
    others.map((other) => [Buffer.from(other).toString('latin1'), ascii!]),
  ),
)
const LOOK_ALIKE = new RegExp([...ASCII_FORMS.keys()].join('|'), 'g')
/** Line comparisons allowed for each line of the file, and for any file. Only a file of near-identical lines needs more. */
const EFFORT_PER_LINE = 200
const MIN_EFFORT = 20_000_000
const LINES_PER_STEP = 10_000

/** The form in which context still matches: without its indentation, its trailing blanks and its typography. */
export function normalize(text: string): string {
  return unpadded(text.replace(LOOK_ALIKE, (bytes) => ASCII_FORMS.get(bytes)!))
}

/** A file's lines as byte strings, for comparing with a patch's. `loose` and `find` work once it is built. */
export class LineIndex {
  readonly content: Content
  readonly lineCount: number
  /** Every line, normalized. */
  readonly loose: string[] = []
  readonly #places = new Map<string, number[]>()
  #text: string | undefined
  #effort = 0

  constructor(content: Content) {
    this.content = content
    this.lineCount = content.lineCount
  }

  /** Notes where each of the `wanted` lines stands. This is needed only if a hunk is not where it says. */
  async build(wanted: readonly string[], signal: AbortSignal | undefined): Promise<void> {
    this.#text = this.content.bytes.toString('latin1')
    for (const [index, text] of wanted.entries()) {
      this.#places.set(normalize(text), [])
      if (index % LINES_PER_STEP === 0) await yieldIfBusy(signal)
    }
    for (let line = 0; line < this.lineCount; line++) {
      this.loose.push(normalize(this.line(line)!))
      this.#places.get(this.loose[line]!)?.push(line)
      if (line % LINES_PER_STEP === 0) await yieldIfBusy(signal)
    }
  }

  /** A line without its ending; undefined outside the file. */
  line(index: number): string | undefined {
    if (index < 0 || index >= this.lineCount) return undefined
    const [start, end] = [this.content.starts[index], this.content.textEnd(index)]
    return this.#text?.slice(start, end) ?? this.content.bytes.toString('latin1', start, end)
  }

  /** The lines that read as a wanted one does, loosely, in order. */
  find(text: string): readonly number[] {
    return this.#places.get(normalize(text))!
  }

  /** Counts line comparisons, and gives up rather than hang. */
  spend(effort: number): void {
    this.#effort += effort
    if (this.#effort <= MIN_EFFORT + EFFORT_PER_LINE * this.lineCount) return
    throw new LineworkError(
      'TOO_LARGE',
      'Its lines are too much alike to search for so many displaced hunks. Make the patch again from this version of the file.',
    )
  }
}
