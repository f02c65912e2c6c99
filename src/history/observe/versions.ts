/** Turns what a look found into each file's two versions, or says why there are none. */
import type { FileVersion } from '../../change/file-change.ts'
import { sameState } from '../../system/files/port.ts'
import { Content } from '../../text/content.ts'
import type { Missed, MissedReason } from '../missed.ts'
import type { KnownFile } from './baseline.ts'
import { readObjects } from './git-state.ts'
import { MAX_LOADED_BYTES } from './limits.ts'
import type { Look } from './look.ts'
import type { Difference } from './take-in.ts'

/** One path, before and after. No version means that no file was there. */
export interface PathChange extends Difference {
  /** From the top of the tree. */
  readonly name: string
  readonly path: string
  readonly from: FileVersion | undefined
  readonly to: FileVersion | undefined
  /** See `Observed.misfits`. */
  readonly isMisfit?: boolean
}

/** What is known to have changed, and what may have. Each step from a look to an entry takes one and gives one. */
export interface Found {
  readonly changes: readonly PathChange[]
  readonly missed: readonly Missed[]
}

export const hasChanged = ({ from, to }: PathChange): boolean => !sameState(from, to)

/** A new one of these holds nothing that was there before, and nobody expects it to be recorded. */
const EXPECTED: ReadonlySet<unknown> = new Set<MissedReason>(['ignored-folder', 'repository'])

export async function loadVersions(look: Look): Promise<Found> {
  const wanted = new Set<string>()
  let room = MAX_LOADED_BYTES
  for (const { before, after } of look.differences.values()) {
    for (const file of [before, after]) {
      if (!file?.blob || file.size! > room) continue
      wanted.add(file.blob)
      room -= file.size!
    }
  }
  const blobs = await readObjects(look.top, wanted)
  const whyUnknown = (file: KnownFile | undefined) => {
    if (!file?.blob || blobs.has(file.blob)) return file?.reason
    return wanted.has(file.blob) ? 'lost-in-git' : 'no-room'
  }

  const changes: PathChange[] = []
  const missed: Missed[] = []
  for (const [name, difference] of look.differences) {
    const { before, after } = difference
    const path = look.scan.pathOf(name)
    const reason = whyUnknown(before) ?? whyUnknown(after)
    const versionOf = (file: KnownFile | undefined): FileVersion | undefined =>
      file && {
        path,
        kind: file.mode === null ? 'symlink' : 'file',
        mode: file.mode ?? 0,
        content: new Content(file.bytes ?? blobs.get(file.blob!)!),
      }
    if (!reason)
      changes.push({ ...difference, name, path, from: versionOf(before), to: versionOf(after) })
    else if (before || !EXPECTED.has(reason)) missed.push({ path, reason })
  }
  return { changes: changes.toSorted((left, right) => (left.name < right.name ? -1 : 1)), missed }
}
