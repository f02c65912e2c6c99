/** Gives the lines that an undo brings back the ids that they had. */
import type { Store } from '../../system/store/store.ts'
import type { Content } from '../../text/content.ts'
import { hunksOf, type LineRange, type MatchedRun } from '../../text/line-map.ts'
import { hashLines } from './line-hashes.ts'
import { pairLines } from './pairing.ts'
import { loadHashes, versionById, versionsOfEntry, type Version } from './versions.ts'

/** What the entries that are taken back did to a file, oldest first. */
export type UndoneSteps = {
  readonly before: Version
  readonly after: Version
  readonly kept: readonly MatchedRun[]
}[]

/** By the file as it was named before each step. */
export function undoneSteps(store: Store, entries: readonly number[]): Map<number, UndoneSteps> {
  const steps = entries
    .toSorted((left, right) => left - right)
    .flatMap((entry) => versionsOfEntry(store, entry))
    .flatMap((after) => {
      const before = after.parent === null ? undefined : versionById(store, after.parent)
      return before ? [{ before, after, kept: after.kept }] : []
    })
  return Map.groupBy(steps, (step) => step.before.file)
}

/** The id for each line of `content` that lies in `fresh`. */
export function restoreOrigins(
  store: Store,
  steps: UndoneSteps | undefined,
  content: Content,
  fresh: readonly LineRange[],
): (line: number) => number {
  const [oldest] = steps ?? []
  if (!oldest) return () => 0
  const old = loadHashes(store, oldest.before)
  if (oldest.before.digest === content.digest) return (line) => old.lineIds[line]!
  if (steps!.length > 1 || oldest.after.file !== oldest.before.file) {
    const { first } = pairLines(old, hashLines(content))
    return (line) => old.lineIds[first[line]!] ?? 0
  }
  // The lines that one step removed come back in their old order.
  const removed = hunksOf(oldest.kept, old.exact.length, 0).flatMap(({ before }) => linesOf(before))
  const queues = Map.groupBy(removed.toReversed(), (line) => old.exact[line]!)
  const lineIds = new Map(
    fresh
      .flatMap(linesOf)
      .map((line) => [
        line,
        old.lineIds[queues.get(content.fingerprints[line]!)?.pop() ?? -1] ?? 0,
      ]),
  )
  return (line) => lineIds.get(line)!
}

function linesOf({ from, to }: LineRange): number[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, offset) => from + offset)
}
