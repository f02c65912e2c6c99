/** What is known of one command once it has ended, as a value and as text. */
import type { ChangeSet, FileStat } from '../../change/change-set.ts'
import { History } from '../../history/history.ts'
import { describeMissed, nameMissed, type Missed } from '../../history/missed.ts'
import type { Site } from '../../history/site.ts'
import { displayPath } from '../../system/files/paths.ts'
import { count, truncateList } from '../../text/words.ts'

export interface ObservedFile extends FileStat {
  /** Nothing shows that the command changed it. A person may have saved it meanwhile. */
  readonly isUnsure?: true
}

/** Paths are names as results show them. */
export interface Observation {
  /** The journal entry, if anything was recorded. */
  readonly id?: number
  readonly files: readonly ObservedFile[]
  readonly missed: readonly Missed[]
  /** The files in which it destroyed uncommitted work that the agent did not write. */
  readonly destroyed?: readonly string[]
  /** It moved HEAD, so `files` hold only the uncommitted work that went. */
  readonly movedHead?: true
  /** Why it could not be recorded. */
  readonly failure?: string
}

/** `last` are the changes of its last entry, where they are at hand. Paths are real. The caller holds the store's lock. */
export function describeCommand(
  { store, root }: Site,
  ids: readonly number[],
  last: ChangeSet | undefined,
  missed: readonly Missed[],
  destroyed: readonly string[],
): Observation {
  const history = new History(store)
  const nameOf = (path: string) => displayPath(root, path)
  const entries = ids.map((id) => history.get(id)!)
  const unsure = new Set(
    entries.flatMap((entry) => entry.observed!.unsure.map(({ path }) => nameOf(path))),
  )
  const changes = entries.length === 1 && last && !last.isEmpty ? last : history.net(entries)
  return {
    ...(ids.length > 0 && { id: ids.at(-1)! }),
    files: changes
      .stat(nameOf)
      .map((file) => (unsure.has(file.path) ? { ...file, isUnsure: true } : file)),
    missed: nameMissed(missed, nameOf),
    ...(destroyed.length > 0 && { destroyed: destroyed.map(nameOf) }),
    ...(entries.some((entry) => entry.observed!.movedFrom) && { movedHead: true }),
  }
}

const MAX_NAMED_FILES = 5
const namesOf = (paths: readonly string[]) => truncateList(paths, MAX_NAMED_FILES)

/** How a model asks for the undo. It takes back a file that is unsure only if that is named. */
function undoCall({ id, files, destroyed = [] }: Observation): string {
  const unsure = files.filter((file) => file.isUnsure && destroyed.includes(file.from ?? file.path))
  const path = unsure.length > 1 ? '.' : unsure[0]?.path
  return `undo_last_edit with \`id: ${id}${path ? `, file_path: ${JSON.stringify(path)}` : ''}\``
}

/** The lines that must reach whoever ran the command. Usually there are none. */
export function warningsOf(observation: Observation, undo = undoCall(observation)): string[] {
  const { id, destroyed, missed, failure } = observation
  const unrecorded = missed.filter(({ path, reason }) => path !== undefined || reason === 'failed')
  const loss = `#${id} This command removed uncommitted work that you did not write, in ${namesOf(destroyed ?? [])}. If that was not wanted, ${undo} brings it back.`
  return [
    ...(destroyed ? [loss] : []),
    ...(unrecorded.length > 0
      ? [
          `Not recorded, so it cannot be undone: ${describeMissed(unrecorded)}.${failure ? ` ${failure}` : ''}`,
        ]
      : []),
  ]
}

export function renderObservation(observation: Observation, undo?: string): string {
  const { id, files, movedHead } = observation
  const what = movedHead ? 'HEAD moved, and uncommitted work went from' : 'Changed'
  const names = namesOf(files.map((file) => file.path))
  const heading = id
    ? `#${id} ${what} ${count(files.length, 'file')}: ${names}`
    : 'No change was recorded.'
  return [heading, ...warningsOf(observation, undo)].join('\n')
}
