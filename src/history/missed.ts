/** What a command may have changed without a record. An undo never touches it, and says so. */
import { truncateList } from '../text/words.ts'

/** The cards use these words too. Session logs hold the keys, so none may go. */
export const MISSED_REASONS = {
  'too-large': 'too large to copy',
  'no-room': 'past the limit for copies',
  'too-many': 'past the limit of files',
  generated: 'large, and written anew again and again',
  unreadable: 'could not be read',
  'ignored-folder': 'an ignored folder',
  outside: 'outside the project',
  repository: "a repository's own data",
  'repository-moved': 'a repository was moved here: move it back by hand',
  'lost-in-git': 'git no longer has its old version',
  'moved-in': 'moved here from a place that is not recorded',
  'head-moved': 'written while HEAD moved',
  overlap: 'edited in the same lines meanwhile',
  'after-kill': 'changed after the command was cut off',
  failed: 'the files could not be looked at',
  job: 'a background job was running',
  concurrent: 'another command was running',
  unrecorded: 'a tool ran that was not recorded',
}

export type MissedReason = keyof typeof MISSED_REASONS

export interface Missed {
  /** Absent where it is not known which files. */
  readonly path?: string | undefined
  readonly reason: MissedReason
}

const MAX_LISTED = 5

/** "big.bin (too large to copy), a background job was running". The paths are names as results show them. */
export function describeMissed(missed: readonly Missed[]): string {
  const items = missed.map(({ path, reason }) =>
    path === undefined ? MISSED_REASONS[reason] : `${path} (${MISSED_REASONS[reason]})`,
  )
  return truncateList(items, MAX_LISTED)
}

export function nameMissed(missed: readonly Missed[], nameOf: (path: string) => string): Missed[] {
  return missed.map(({ path, reason }) => ({ ...(path && { path: nameOf(path) }), reason }))
}
