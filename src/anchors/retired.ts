/** Where the lines of recently retired anchors have probably gone. It only chooses the rows that a refusal shows. */
import { firstIndex, positionAfter, sizeOf, type Hunk } from '../text/line-map.ts'

/** `count` anchors from position `first` on. The first one's line is near `line`, and each next one `step` lines further. */
export type RetiredRun = readonly [first: number, count: number, line: number, step: number]

const MAX_RUNS = 200

export function formerLine(runs: readonly RetiredRun[], position: number): number | undefined {
  const run = runs.find(([first, count]) => position >= first && position < first + count)
  return run && run[2] + run[3] * (position - run[0])
}

/**
 * Adds the anchors that a change retires, given as `[position, old line]` in line order, and carries the older ones through it.
 * `lines` are both versions' fingerprints, by which a line is found again if it has only moved or become unclear.
 */
export function retire(
  older: readonly RetiredRun[],
  anchors: readonly (readonly [number, number])[],
  hunks: readonly Hunk[],
  lines?: { readonly before: Float64Array; readonly after: Float64Array },
): RetiredRun[] {
  const copies = new Map<number, number[]>(
    lines && anchors.map(([, line]) => [lines.before[line]!, []]),
  )
  if (lines && copies.size > 0)
    for (const { after } of hunks)
      for (let line = after.from; line < after.to; line++)
        copies.get(lines.after[line]!)?.push(line)

  const runs: RetiredRun[] = []
  for (const [position, oldLine] of anchors) {
    const estimate = estimateLine(hunks, oldLine)
    const line = nearest((lines && copies.get(lines.before[oldLine]!)) ?? [], estimate) ?? estimate
    const [first, count, start, step] = runs.at(-1) ?? [NaN, 0, 0, 0]
    const nextStep = count === 1 ? Number(line > start) : step
    if (position === first + count && Math.abs(start + nextStep * count - line) <= 1)
      runs[runs.length - 1] = [first, count + 1, start, nextStep]
    else runs.push([position, 1, line, 0])
  }
  return [
    ...runs,
    ...older.map(([first, count, line, step]): RetiredRun => [
      first,
      count,
      positionAfter(hunks, line),
      step,
    ]),
  ].slice(0, MAX_RUNS)
}

/** As far into what replaced its hunk as it was into the hunk. */
function estimateLine(hunks: readonly Hunk[], line: number): number {
  const hunk = hunks[firstIndex(hunks.length, (index) => hunks[index]!.before.to > line)]
  if (!hunk || line < hunk.before.from) return positionAfter(hunks, line)
  return (
    hunk.after.from +
    Math.floor(((line - hunk.before.from) * sizeOf(hunk.after)) / sizeOf(hunk.before))
  )
}

function nearest(rising: readonly number[], line: number): number | undefined {
  const index = firstIndex(rising.length, (candidate) => rising[candidate]! >= line)
  const [below, above] = [rising[index - 1], rising[index]]
  return below !== undefined && (above === undefined || line - below <= above - line)
    ? below
    : above
}
