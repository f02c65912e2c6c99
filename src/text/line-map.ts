/** Zero-based lines `from` up to, but excluding, `to`. */
export interface LineRange {
  readonly from: number
  readonly to: number
}

/**
 * `count` lines that stood at index `before` stand at index `after`, with the same text.
 */
export interface MatchedRun {
  readonly before: number
  readonly after: number
  readonly count: number
  /** The lines were typed again unchanged: they keep their bytes and their origin, but not their anchors. */
  readonly retyped?: true
  /** The lines left their place, so this run is out of order on the `before` side. */
  readonly moved?: true
}

/** Which lines live on through a change, ordered by `after`. Anchors, undo, diffs and origins all follow it. */
export type LineMap = readonly MatchedRun[]

/** Old lines `before` gave way to new lines `after`. Either may be empty. */
export interface Hunk {
  readonly before: LineRange
  readonly after: LineRange
}

export function sizeOf(range: LineRange): number {
  return range.to - range.from
}

/** Appends a run, joining it to the last one where it continues it. */
export function addRun(runs: MatchedRun[], run: MatchedRun): void {
  if (run.count <= 0) return
  const last = runs.at(-1)
  const continues =
    last && last.before + last.count === run.before && last.after + last.count === run.after
  if (continues && last.retyped === run.retyped && last.moved === run.moved)
    runs[runs.length - 1] = { ...last, count: last.count + run.count }
  else runs.push(run)
}

/** The mapping of a file whose lines all stay where they are. */
export function identityMap(lineCount: number): MatchedRun[] {
  return lineCount > 0 ? [{ before: 0, after: 0, count: lineCount }] : []
}

export function invertMap(runs: LineMap): MatchedRun[] {
  return runs
    .map((run) => ({ ...run, before: run.after, after: run.before }))
    .toSorted((left, right) => left.after - right.after)
}

/** The mapping of one change followed by another. */
export function composeMaps(first: LineMap, second: LineMap): MatchedRun[] {
  const runs: MatchedRun[] = []
  for (const late of second) {
    const end = late.before + late.count
    for (
      let index = firstIndex(
        first.length,
        (at) => first[at]!.after + first[at]!.count > late.before,
      );
      index < first.length && first[index]!.after < end;
      index++
    ) {
      const early = first[index]!
      const from = Math.max(early.after, late.before)
      const count = Math.min(early.after + early.count, end) - from
      addRun(runs, {
        ...early,
        ...late,
        before: early.before + from - early.after,
        after: late.after + from - late.before,
        count,
      })
    }
  }
  return runs
}

/** What lies between the runs that stayed in place. A moved run counts as removed and added. */
export function hunksOf(runs: LineMap, beforeCount: number, afterCount: number): Hunk[] {
  const hunks: Hunk[] = []
  let before = 0
  let after = 0
  for (const run of [...runs, { before: beforeCount, after: afterCount, count: 0 }]) {
    if (run.moved) continue
    if (run.before > before || run.after > after)
      hunks.push({
        before: { from: before, to: run.before },
        after: { from: after, to: run.after },
      })
    before = run.before + run.count
    after = run.after + run.count
  }
  return hunks
}

/** Changes whose context would touch share a hunk of a diff. */
export function groupHunks(hunks: readonly Hunk[], context: number): Hunk[][] {
  const groups: Hunk[][] = []
  for (const hunk of hunks) {
    const group = groups.at(-1)
    if (group && hunk.before.from - group.at(-1)!.before.to <= 2 * context) group.push(hunk)
    else groups.push([hunk])
  }
  return groups
}

/** The new lines: those that no run covers, moved or not. */
export function freshRanges(lineMap: LineMap, lineCount: number): LineRange[] {
  const ranges: LineRange[] = []
  let next = 0
  for (const run of [...lineMap, { after: lineCount, count: 0 }]) {
    if (run.after > next) ranges.push({ from: next, to: run.after })
    next = run.after + run.count
  }
  return ranges
}

/** Carries one value a line through a change. New lines get `fresh`. */
export function mapValues(
  values: Int32Array,
  runs: LineMap,
  afterCount: number,
  fresh: number,
): Int32Array {
  const carried = new Int32Array(afterCount).fill(fresh)
  for (const run of runs)
    carried.set(values.subarray(run.before, run.before + run.count), run.after)
  return carried
}

/** Where an old line is now or, if it went, where its replacement begins. */
export function positionAfter(hunks: readonly Hunk[], line: number): number {
  const hunk = hunks[firstIndex(hunks.length, (index) => hunks[index]!.before.from > line) - 1]
  if (!hunk) return line
  return line < hunk.before.to ? hunk.after.from : hunk.after.to + line - hunk.before.to
}

/** The first index below `length` that passes a test which, once true, stays true; else `length`. */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0
  let high = length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (passes(middle)) high = middle
    else low = middle + 1
  }
  return low
}

/** Sorted, clamped to the file, and joined where they touch. */
export function mergeRanges(ranges: readonly LineRange[], lineCount: number): LineRange[] {
  const merged: { from: number; to: number }[] = []
  for (const range of ranges.toSorted((left, right) => left.from - right.from)) {
    const from = Math.max(0, range.from)
    const to = Math.min(lineCount, range.to)
    if (from >= to) continue
    const last = merged.at(-1)
    if (last && from <= last.to) last.to = Math.max(last.to, to)
    else merged.push({ from, to })
  }
  return merged
}

/** The ranges that single lines make up. */
export function rangesOfLines(lines: Iterable<number>): LineRange[] {
  return mergeRanges(
    Array.from(lines, (line) => ({ from: line, to: line + 1 })),
    Infinity,
  )
}

export function widen(range: LineRange, lines: number): LineRange {
  return { from: range.from - lines, to: range.to + lines }
}

/** The map that keeps these sorted ranges where they are, and nothing else. */
export function identityOn(ranges: readonly LineRange[]): MatchedRun[] {
  return ranges
    .filter((range) => sizeOf(range) > 0)
    .map((range) => ({ before: range.from, after: range.from, count: sizeOf(range) }))
}

/** Where a range of old lines starts now, if all of its lines are still there, in order and together. */
export function findIntact(map: LineMap, range: LineRange): number | undefined {
  const parts = composeMaps(identityOn([range]), map)
  const [first] = parts
  const total = parts.reduce((sum, part) => sum + part.count, 0)
  if (!first || total < sizeOf(range)) return undefined
  return parts.every((part) => part.after - part.before === first.after - first.before)
    ? first.after
    : undefined
}

/** One map from two that share no line. A run that is then out of order counts as moved. */
export function mergeMaps(left: LineMap, right: LineMap): MatchedRun[] {
  const merged: MatchedRun[] = []
  let next = 0
  for (const run of [...left, ...right].toSorted((one, other) => one.after - other.after)) {
    const isInPlace = !run.moved && run.before >= next
    if (isInPlace) next = run.before + run.count
    addRun(merged, isInPlace ? run : { ...run, moved: true })
  }
  return merged
}

export function shift(range: LineRange, lines: number): LineRange {
  return { from: range.from + lines, to: range.to + lines }
}

export function asHunk({ before, after, count }: MatchedRun): Hunk {
  return { before: { from: before, to: before + count }, after: { from: after, to: after + count } }
}
