/** What `findMoves` finds. It imports nothing, since the browser shares it. */

/** `count` removed or added lines, from the one-based `line` on, that stand on the other side at `otherLine`. */
export interface Move {
  readonly sign: '-' | '+'
  readonly line: number
  readonly count: number
  readonly otherLine: number
  /** Where that is in another file. */
  readonly otherPath?: string
}
