/** Takes a change back out of a file that may have changed since. */
import { align, extendRuns } from './align.ts'
import { RevisionBuilder, type Revision } from './builder.ts'
import type { Content } from './content.ts'
import { verbatimRuns } from './delta.ts'
import {
  firstIndex,
  hunksOf,
  invertRuns,
  keptWhole,
  positionAfter,
  sizeOf,
  type Hunk,
  type LineRange,
  type Run,
} from './line-map.ts'

/** The lines of the current file where later changes overlap the one being taken back. */
export interface RevertConflict {
  readonly conflicts: readonly LineRange[]
}

/** `kept` maps `before` to `after`; the result maps `current` to the reverted content. */
export function revert(
  before: Content,
  after: Content,
  kept: readonly Run[],
  current: Content,
): Revision | RevertConflict {
  if (current.equals(after)) return { content: before, kept: invertRuns(kept) }
  // Someone has taken it back already, with git perhaps.
  if (current.equals(before)) return { content: current, kept: keptWhole(current.lineCount) }
  if (
    before.bom !== after.bom ||
    (current.bom !== after.bom && (current.bomLength === 2 || after.bomLength === 2))
  )
    return { conflicts: [{ from: 0, to: 1 }] }

  const hunks = hunksOf(verbatimRuns(before, after, kept), before.lineCount, after.lineCount)
  const { certain } = align(after.fingerprints, current.fingerprints)
  const readLater = (slide: 'up' | 'down') =>
    hunksOf(
      extendRuns(certain, after.fingerprints, current.fingerprints, slide),
      after.lineCount,
      current.lineCount,
    )
  // A later change among equal lines can be read as lying higher or lower. The result must not depend on which.
  const readings = [readLater('down'), readLater('up')] as const
  const conflicts: LineRange[] = []
  const starts = hunks.map((hunk) => {
    const places = readings.map((later) => locate(hunk.after, later))
    const found = places.filter((place) => typeof place === 'number')
    if (found.length === 0 || places.includes('changed'))
      conflicts.push(currentPlace(hunk, readings[0]))
    return [found[0] ?? 0, found.at(-1) ?? 0] as const
  })
  if (conflicts.length > 0) return { conflicts }

  const finalNewline = !(current.lacksFinalNewline === after.lacksFinalNewline ? before : current)
    .lacksFinalNewline
  const isUniform = hasOneEnding(current)
  const build = (side: 0 | 1): Revision | undefined => {
    const builder = new RevisionBuilder(current)
    let next = 0
    for (const [index, hunk] of hunks.entries()) {
      const start = starts[index]![side]
      if (start < next) return undefined
      builder.keep(next, start)
      // If someone has converted the endings since, the lines that come back join in.
      const ending = current.endingNear(start)
      builder.copy(
        before,
        hunk.before.from,
        hunk.before.to,
        isUniform && ending !== after.endingNear(hunk.after.from) ? ending : undefined,
      )
      next = start + sizeOf(hunk.after)
    }
    builder.keep(next, current.lineCount)
    return builder.finish(finalNewline)
  }
  const unclear = hunks.filter((_, index) => starts[index]![0] !== starts[index]![1])
  const revision = build(0)
  if (revision && (unclear.length === 0 || build(1)?.content.equals(revision.content)))
    return revision
  return {
    conflicts: (unclear.length > 0 ? unclear : hunks).map((hunk) =>
      currentPlace(hunk, readings[0]),
    ),
  }
}

/** Where `range` starts after the `later` hunks, unless they changed its lines or put others in its midst. */
function locate(range: LineRange, later: readonly Hunk[]): number | 'changed' | 'parted' {
  let index = firstIndex(later.length, (candidate) => later[candidate]!.before.to >= range.from)
  let shift = index > 0 ? later[index - 1]!.after.to - later[index - 1]!.before.to : 0
  let parted = false
  for (; index < later.length && later[index]!.before.from <= range.to; index++) {
    const { before, after } = later[index]!
    if (sizeOf(before) > 0 && before.from < range.to && before.to > range.from) return 'changed'
    if (
      sizeOf(before) === 0 &&
      (sizeOf(range) === 0 || (before.from > range.from && before.from < range.to))
    )
      parted = true
    else if (before.to === range.from) shift = after.to - before.to
  }
  return parted ? 'parted' : range.from + shift
}

function currentPlace(hunk: Hunk, later: readonly Hunk[]): LineRange {
  return {
    from: positionAfter(later, Math.max(0, hunk.after.from - 1)),
    to: positionAfter(later, hunk.after.to) + 1,
  }
}

function hasOneEnding(content: Content): boolean {
  const first = content.lineCount > 0 ? content.ending(0) : ''
  for (let line = 1; line < content.lineCount; line++)
    if ((content.ending(line) || first) !== first) return false
  return first !== ''
}
