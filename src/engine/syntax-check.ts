import { LineworkError } from '../errors.ts'
import { findNewSyntaxProblem, MOST_CHECKED_BYTES } from '../syntax/check.ts'
import type { Document } from '../text/document.ts'
import { widen, type LineRange, type Run } from '../text/line-map.ts'
import { count } from '../text/words.ts'
import type { Desk } from './open-files.ts'

const MOST_PROBLEMS_TOLD = 10

/** Checks the files of one change that has been written. It only ever adds notes. */
export class SyntaxCheck {
  readonly #desk: Desk
  readonly #allowance = { bytes: MOST_CHECKED_BYTES, unchecked: 0 }
  #problemCount = 0

  constructor(desk: Desk) {
    this.#desk = desk
  }

  /** The lines to show for a new error. */
  async check(
    before: Document | undefined,
    after: Document,
    kept: readonly Run[],
  ): Promise<LineRange[]> {
    try {
      const problem = await findNewSyntaxProblem(before, after, kept, {
        allowance: this.#allowance,
      })
      if (!problem || ++this.#problemCount > MOST_PROBLEMS_TOLD) return []
      this.#desk.note(problem.message)
      return problem.lines.map((line) => widen({ from: line, to: line + 1 }, 1))
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      // A platform without a grammar would have it said after every edit. `linework doctor` says it once.
      if (error.code === 'UNSUPPORTED') return []
      this.#allowance.bytes = 0
      this.#desk.note(`The syntax of ${after.name} was not checked: the parser failed on it.`)
      return []
    }
  }

  finish(): void {
    const untold = this.#problemCount - MOST_PROBLEMS_TOLD
    if (untold > 0) this.#desk.note(`New syntax errors in ${count(untold, 'more file')}.`)
    if (this.#allowance.unchecked > 0)
      this.#desk.note(
        `The syntax of ${count(this.#allowance.unchecked, 'file')} was not checked: the change is too large.`,
      )
  }
}
