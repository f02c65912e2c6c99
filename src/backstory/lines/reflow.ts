/** Finds old lines in text that a formatter has wrapped or joined. */
import { sizeOf, type Hunk } from '../../text/line-map.ts'
import type { CurrentHashes, LineHashes } from './line-hashes.ts'
import { closesBracket, lengthOf, NormalizedText } from './normalized-hash.ts'

/** How far down an old line is sought. It bounds the work on a rewrite, where none is found. */
const LOOKAHEAD = 24
/** Bounds it among equal lines, where every start matches and none is a wrap. */
const STEPS_PER_LINE = 4
/** A shorter normalized text, such as `}else{`, can come out of unrelated lines. */
const MIN_WRAPPED_LENGTH = 8

/** The parts of `gap` whose two sides are the same text in another layout. */
export function findReflows(old: LineHashes, now: CurrentHashes, gap: Hunk): Hunk[] {
  const stream = new NormalizedText(now.content, gap.after.from, gap.after.to)
  const startOf = (line: number) => stream.starts[line - gap.after.from]!

  /** The fewest lines from these two on that have the same normalized text. */
  const groupAt = (before: number, after: number): Hunk | undefined => {
    let offset = startOf(after)
    let afterEnd = after
    for (
      let line = before;
      line < gap.before.to && stream.holds(offset, old.normalizedHash[line]!);
      line++
    ) {
      offset += lengthOf(old.normalizedHash[line]!)
      while (startOf(afterEnd) < offset) afterEnd++
      if (startOf(afterEnd) === offset)
        return { before: { from: before, to: line + 1 }, after: { from: after, to: afterEnd } }
    }
    return undefined
  }
  const isEmpty = (hashes: LineHashes, line: number, end: number) =>
    line < end && lengthOf(hashes.normalizedHash[line]!) === 0
  const isCloser = (hashes: LineHashes, line: number, end: number) =>
    isEmpty(hashes, line, end) && closesBracket(hashes.normalizedHash[line]!)

  /** The groups that follow one another from here. A lone `)` goes with the group above it, and blank lines pair off. */
  const chainAt = (before: number, after: number): Hunk[] => {
    const chain: Hunk[] = []
    for (;;) {
      const [oldIsEmpty, newIsEmpty] = [
        isEmpty(old, before, gap.before.to),
        isEmpty(now, after, gap.after.to),
      ]
      if (oldIsEmpty && newIsEmpty) {
        chain.push({
          before: { from: before, to: before + 1 },
          after: { from: after, to: after + 1 },
        })
        before++
        after++
      } else if (oldIsEmpty) before++
      else if (newIsEmpty) after++
      else {
        const group =
          before < gap.before.to && after < gap.after.to ? groupAt(before, after) : undefined
        if (!group) return chain
        for (before = group.before.to; isCloser(old, before, gap.before.to);) before++
        for (after = group.after.to; isCloser(now, after, gap.after.to);) after++
        chain.push({
          before: { from: group.before.from, to: before },
          after: { from: group.after.from, to: after },
        })
      }
    }
  }
  const lengthIn = ({ after }: Hunk) => startOf(after.to) - startOf(after.from)
  const isWrap = (group: Hunk) => sizeOf(group.before) + sizeOf(group.after) > 2
  const coversGap = (chain: Hunk[]) =>
    chain[0]?.after.from === gap.after.from &&
    chain.at(-1)!.after.to === gap.after.to &&
    chain.at(-1)!.before.to === gap.before.to

  const found: Hunk[] = []
  let after = gap.after.from
  let steps = STEPS_PER_LINE * (sizeOf(gap.before) + sizeOf(gap.after))
  for (let before = gap.before.from; before < gap.before.to && steps > 0; before++) {
    const isAtStart = before === gap.before.from
    for (
      let candidate = after;
      candidate < Math.min(gap.after.to, after + LOOKAHEAD) && steps > 0;
      candidate++
    ) {
      if (
        !(isAtStart && candidate === after) &&
        (isEmpty(old, before, gap.before.to) || isEmpty(now, candidate, gap.after.to))
      )
        continue
      const chain = chainAt(before, candidate)
      steps -= chain.length
      if (
        !chain.some(
          (group) =>
            isWrap(group) &&
            (lengthIn(group) >= MIN_WRAPPED_LENGTH || (isAtStart && coversGap(chain))),
        )
      )
        continue
      for (const group of chain) found.push(group)
      before = chain.at(-1)!.before.to - 1
      after = chain.at(-1)!.after.to
      break
    }
  }
  return found
}
