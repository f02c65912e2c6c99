/** An undo never touches a `.git`. So the files of a nested repository that a command has moved stay with it, where it now is. */
import { basename, dirname, join } from 'node:path'
import { ChangeSet } from '../../change/change-set.ts'
import type { FileChange } from '../../change/file-change.ts'
import { ancestorsOf, wayFrom } from '../../system/files/paths.ts'
import type { Missed } from '../missed.ts'
import type { Look } from './look.ts'

/** `changes` without those moves. What changed in such a file stays recorded, under its new path. */
export function withoutMovedRepositories(
  { differences, scan }: Look,
  changes: ChangeSet,
): { changes: ChangeSet; missed: Missed[] } {
  const [left, arrived] = [new Set<string>(), new Set<string>()]
  for (const [name, { before, after }] of differences) {
    if (basename(name) !== '.git' || (before && after)) continue
    ;(before ? left : arrived).add(dirname(scan.pathOf(name)))
  }
  if (left.size === 0 || arrived.size === 0) return { changes, missed: [] }

  const newTops = new Set<string>()
  const follow = (file: FileChange): FileChange => {
    const { from, to } = file
    if (!from || !to || changes.startingAt(to.path)) return file
    const oldTop = ancestorsOf(from.path).find((folder) => left.has(folder))
    const newTop = ancestorsOf(to.path).find((folder) => arrived.has(folder))
    if (!oldTop || !newTop || join(newTop, wayFrom(oldTop, from.path)) !== to.path) return file
    newTops.add(newTop)
    return { ...file, from: { ...from, path: to.path } }
  }
  return {
    changes: new ChangeSet(changes.files.map(follow)).withoutNoOps(),
    missed: Array.from(newTops, (path) => ({ path, reason: 'repository-moved' })),
  }
}
