/**
 * The top-level statements that a rewrite changes, each with one more on either side. If those parse after the rewrite, the
 * rest of the file cannot differ, and need not be parsed again.
 */
import { firstIndex, mergeRanges } from '../../text/line-map.ts'
import { isComment } from './extent.ts'
import type { Node } from './grammars.ts'
import type { Replacement } from './grouping.ts'

export interface Neighbourhood {
  readonly statements: readonly Node[]
  /** Their text, joined. */
  readonly text: string
  /** The same replacement, with offsets into `text`. */
  moveIn(replacement: Replacement): Replacement
}

/** `offsets` are where the matches start, rising. */
export function neighbourhoodOf(
  root: Node,
  text: string,
  offsets: readonly number[],
): Neighbourhood {
  const all = root.children()
  const startOf = (index: number) => all[index]?.range().start.index ?? text.length
  const nextStatement = (index: number, step: 1 | -1) => {
    let next = index + step
    while (all[next] && (isComment(all[next]!) || !all[next]!.isNamed())) next += step
    return next
  }
  const wanted = []
  let reached = -1
  for (const offset of offsets) {
    if (offset < reached) continue
    const index = firstIndex(all.length, (at) => startOf(at) > offset) - 1
    wanted.push({ from: nextStatement(index, -1), to: nextStatement(index, 1) + 1 })
    reached = startOf(index + 1)
  }
  const ranges = mergeRanges(wanted, all.length)
  const parts: { start: number; shift: number }[] = []
  let joined = ''
  for (const { from, to } of ranges) {
    const start = from === 0 ? 0 : startOf(from)
    parts.push({ start, shift: start - joined.length })
    joined += `${text.slice(start, startOf(to))}${to < all.length ? '\n' : ''}`
  }
  return {
    statements: ranges.flatMap(({ from, to }) => all.slice(from, to)),
    text: joined,
    moveIn(replacement) {
      const { start, end } = replacement
      const { shift } = parts[firstIndex(parts.length, (at) => parts[at]!.start > start) - 1]!
      return { ...replacement, start: start - shift, end: end - shift }
    },
  }
}
