/** A move is two hunks. Each must say so, since to revert only the second leaves the lines in neither place. */
import type { Move } from '../../change/moved-lines.ts'
import { findMoves } from '../../change/moves.ts'
import type { ReviewFile } from './review.ts'

/** Only within one turn, where the files are by turn. A file whose text is not shown has none. */
export function movesAmong(files: readonly ReviewFile[]): Map<ReviewFile, Move[]> {
  const shown = files.filter((file) => !file.isWithheld)
  return new Map(
    [...Map.groupBy(shown, (file) => file.turn).values()].flatMap((group) =>
      findMoves(
        group.map((file) => file.change),
        group.map((file) => file.path),
      ).flatMap((moves, index) => (moves.length > 0 ? [[group[index]!, moves] as const] : [])),
    ),
  )
}
