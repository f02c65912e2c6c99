/**
 * Leaves out what Linework's own tools wrote while a command ran, since the journal has that already.
 *
 *     baseline --command--> . --edit #5--> . --command--> disk      becomes      baseline + #5 --command--> disk
 */
import { ChangeSet } from '../../change/change-set.ts'
import { inferChange, type FileVersion } from '../../change/file-change.ts'
import { sameState } from '../../system/files/port.ts'
import type { Missed } from '../missed.ts'
import { hasChanged, type Found } from './versions.ts'

/** `steps` are the journal's changes since the baseline, oldest first. Their copies are loaded, so the caller holds the store's lock. */
export function withoutOwnChanges({ changes, missed }: Found, steps: readonly ChangeSet[]): Found {
  const starts = new Map(changes.map(({ path, from }) => [path, from]))
  const overlaps: Missed[] = []
  for (const step of steps) {
    for (const path of step.paths.filter((own) => starts.has(own))) {
      const [from, to] = [step.startingAt(path)?.from, step.endingAt(path)?.to]
      const result = applyOver(from, to, starts.get(path))
      if (result === 'overlap') overlaps.push({ path, reason: 'overlap' })
      starts.set(path, result === 'overlap' ? to : result)
    }
  }
  const loaded = (version: FileVersion | undefined) =>
    version?.content.bytes ? version : undefined
  return {
    changes: changes
      .map((change) => ({ ...change, from: loaded(starts.get(change.path)) }))
      .filter(hasChanged),
    missed: [
      ...missed.filter(
        ({ path }) => !steps.some((step) => step.endingAt(path!) ?? step.startingAt(path!)),
      ),
      ...overlaps,
    ],
  }
}

/** What the change of one path from `from` to `to` makes of `other`, which stands there in place of `from`. */
export function applyOver(
  from: FileVersion | undefined,
  to: FileVersion | undefined,
  other: FileVersion | undefined,
): FileVersion | 'overlap' | undefined {
  if (sameState(from, other) || sameState(to, other)) return to
  if (!from || !to || !other) return 'overlap'
  const { changes, conflicts } = new ChangeSet([inferChange(from, to)]).mapOver(
    new ChangeSet([inferChange(from, other)]),
  )
  return conflicts.length > 0 ? 'overlap' : (changes.files[0]?.to ?? other)
}
