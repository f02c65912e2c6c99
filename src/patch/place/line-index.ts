import { LineworkError } from '../../errors.ts'
import { LOOK_ALIKES } from '../../text/look-alikes.ts'
import { unpadded, withoutEnding } from '../model.ts'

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

/** The form in which context still matches: without its indentation, its trailing blanks and its typography. */
export function normalize(text: string): string {
  return unpadded(text.replace(LOOK_ALIKE, (bytes) => ASCII_FORMS.get(bytes)!))
}

/** A file as git sees it: a byte string cut at each LF. It is searched only if a hunk is not where it says. */
export class LineIndex {
  readonly text: string
  readonly lineCount: number
  readonly #starts: number[] = [0]
  #loose: string[] | undefined
  #index: Map<string, number[]> | undefined
  #effort = 0

  constructor(text: string) {
    this.text = text
    for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1))
      this.#starts.push(at + 1)
    if (this.#starts.at(-1) !== text.length) this.#starts.push(text.length)
    this.lineCount = this.#starts.length - 1
  }

  /** Lines `from` up to `to`, with their endings. */
  slice(from: number, to = from + 1): string {
    return this.text.slice(this.#starts[from], this.#starts[to])
  }

  /** A line without its ending; undefined outside the file. */
  line(index: number): string | undefined {
    this.spend(1)
    return index < 0 || index >= this.lineCount ? undefined : withoutEnding(this.slice(index))
  }

  get loose(): readonly string[] {
    return (this.#loose ??= Array.from({ length: this.lineCount }, (_, index) =>
      normalize(this.line(index)!),
    ))
  }

  /** The lines whose loose form is `loose`, in order. */
  find(loose: string): readonly number[] {
    if (!this.#index) {
      this.#index = new Map()
      for (const [line, text] of this.loose.entries())
        if (!this.#index.get(text)?.push(line)) this.#index.set(text, [line])
    }
    return this.#index.get(loose) ?? []
  }

  spend(effort: number): void {
    this.#effort += effort
    if (this.#effort <= MIN_EFFORT + EFFORT_PER_LINE * this.lineCount) return
    throw new LineworkError(
      'TOO_LARGE',
      'Its lines are too much alike to search for so many displaced hunks. Make the patch again from this version of the file.',
    )
  }
}
