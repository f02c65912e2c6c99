import { LineworkError } from '../errors.ts'

const MAX_CHARACTERS = 64 * 1024 * 1024
/** A replacement counts as a line at least. Each takes most of a kilobyte while the edit is planned. */
export const MAX_LINES = 250_000

/** `replace_all`, `copy` and `indent` make much from a small call, so what they will make is counted before it is built. */
export class SizeLimit {
  #characters = 0
  #lines = 0

  spend(characters: number, lines: number): void {
    this.#characters += characters
    this.#lines += lines
    if (this.#characters <= MAX_CHARACTERS && this.#lines <= MAX_LINES) return
    throw new LineworkError(
      'TOO_LARGE',
      `One edit replaces, copies and indents at most ${MAX_LINES} lines and ${MAX_CHARACTERS >> 20} MiB. Make several smaller ones.`,
    )
  }
}
