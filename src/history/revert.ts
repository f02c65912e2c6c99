/**
 * Takes entries back by following what was recorded since. Texts are compared only across gaps that nobody recorded.
 *
 *     #1 adds a line    #2 changes it    #3 undoes #2    a person edits elsewhere    undo #1
 *
 * The line is lost at #2. But #3 reverts #2, so what it brings back is that same line, and #1 can still be undone.
 * Had #3 been an edit that typed the same text, it would be another line.
 */
import { ChangeSet } from '../change/change-set.ts'
import {
  inferChange,
  isText,
  pathOfChange,
  pathsOfChange,
  versionAtPath,
  type FileChange,
  type FileVersion,
} from '../change/file-change.ts'
import type { Overlap } from '../change/map-over.ts'
import { combineErrors, ignoreRefusal, LineworkError } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import { isInside } from '../system/files/paths.ts'
import { stateOf, type Snapshot } from '../system/files/port.ts'
import { extendRuns } from '../text/align.ts'
import {
  composeMaps,
  freshRanges,
  identityOn,
  invertMap,
  mergeMaps,
  type LineMap,
} from '../text/line-map.ts'
import type { Entry } from './entries.ts'
import type { Plan, Reverts } from './plan.ts'

export interface JournalStep {
  readonly entry: Pick<Entry, 'id' | 'reverts' | 'observed'>
  readonly changes: ChangeSet
}

export interface RevertOptions {
  /** Chooses files of what would take an entry back. By default, all of it. */
  readonly part?: (inverse: ChangeSet, id: number) => ChangeSet
  /** Whether what `part` leaves out matters, so that the entries stay in effect. */
  readonly isPartial?: boolean
  /** Where files have gone since their last record: the new real path by the old one. */
  readonly renames?: ReadonlyMap<string, string>
  readonly signal?: AbortSignal | undefined
}

/** Do not commit one that has conflicts: `requireNoOverlap` refuses it. */
export interface Revert extends Plan {
  readonly reverts: Reverts
  readonly conflicts: readonly Overlap[]
}

/** `inverses` take back the selected entries, newest first. `later` are all steps after the oldest of them that bear on their files, oldest first. */
export async function revertSteps(
  inverses: readonly JournalStep[],
  later: readonly JournalStep[],
  read: (path: string) => Promise<Snapshot>,
  { renames, signal }: RevertOptions,
): Promise<Pick<Revert, 'changes' | 'conflicts'>> {
  const onDisk = new Map<string, FileVersion | undefined>()
  for (const path of new Set([...inverses, ...later].flatMap((step) => step.changes.paths))) {
    await yieldIfBusy(signal)
    const now = renames?.get(path) ?? path
    onDisk.set(path, versionAtPath(now, stateOf(await read(now))))
  }
  /** The reverts so far. Each older entry is taken back from the files as they would leave them. */
  const planned: JournalStep[] = []
  const conflicts: Overlap[] = []
  for (const { entry, changes: inverse } of inverses) {
    await yieldIfBusy(signal)
    const tracker = new Tracker(inverse)
    for (const step of later) if (step.entry.id > entry.id) tracker.follow(step)
    tracker.arriveAt(onDisk, planned)
    for (const step of planned) tracker.follow(step)
    const mapped = inverse.mapOver(tracker.since)
    conflicts.push(...mapped.conflicts)
    planned.push({
      entry: { id: -entry.id, reverts: [entry.id] },
      changes: mapped.changes,
    })
  }
  return {
    changes: planned
      .reduce((net, step) => net.compose(step.changes), ChangeSet.EMPTY)
      .withoutNoOps(),
    conflicts,
  }
}

/** Works out what has happened to the files of a change since it was made, one later step at a time. */
class Tracker {
  since: ChangeSet
  /** The paths that matter: the change's own, and those that its files or lines have gone to. */
  readonly #paths: Set<string>
  /** `since` as it was before each step, by the step's id. */
  readonly #before = new Map<number, ChangeSet>()

  /** Each record that `since` has held, by the state in which it left its file. */
  readonly #byState = new Map<string, FileChange>()

  constructor(inverse: ChangeSet) {
    this.since = new ChangeSet(inverse.files.map(({ from }) => inferChange(from, from)))
    this.#paths = new Set(inverse.paths)
  }

  follow({ entry, changes }: JournalStep): void {
    const own = this.#relatedPart(changes)
    this.#before.set(entry.id, this.since)
    if (own.isEmpty) return
    for (const file of this.since.files)
      if (file.from && file.to) this.#byState.set(stateKeyOf(file), file)
    this.since = this.since.compose(own)
    if (entry.observed)
      this.since = new ChangeSet(this.since.files.map((file) => this.#asEarlier(file)))
    const earlier = this.#before.get(
      Math.min(...entry.reverts.filter((id) => this.#before.has(id))),
    )
    if (!earlier) return
    const files = restoreFiles(this.since, earlier, own)
    this.since = new ChangeSet(files.map((file) => restoreLines(file, earlier, own)))
  }

  /** Bridges the gap from the last recorded step to the files as they are. `planned` are the steps that will follow. */
  arriveAt(
    onDisk: ReadonlyMap<string, FileVersion | undefined>,
    planned: readonly JournalStep[],
  ): void {
    for (const path of this.#paths) this.#paths.add(onDisk.get(path)?.path ?? path)
    for (const { changes } of planned) this.#relatedPart(changes)
    const gap = Array.from(this.#paths, (path) =>
      inferChange(this.since.endingAt(path)?.to, onDisk.get(path)),
    )
    this.since = this.since.compose(new ChangeSet(gap))
  }

  /** A command that gives a file exactly the bytes that it had before, as `git stash pop` does, has brought the same lines back. */
  #asEarlier(file: FileChange): FileChange {
    const earlier = file.from && file.to && this.#byState.get(stateKeyOf(file))
    return earlier ? { ...earlier, to: file.to } : file
  }

  #relatedPart(changes: ChangeSet): ChangeSet {
    const own = changes.filterFiles((file) =>
      pathsInvolvedIn(file).some((path) => this.#paths.has(path)),
    )
    for (const path of own.files.flatMap(pathsInvolvedIn)) this.#paths.add(path)
    return own
  }
}

/** The file's own paths, and those from which lines have moved into it. */
export const pathsInvolvedIn = (file: FileChange): string[] => [
  ...pathsOfChange(file),
  ...(file.moves ?? []).map(({ path }) => path),
]

const stateKeyOf = ({ from, to }: FileChange) =>
  [from!.path, to!.path, to!.content.digest].join('\0')

/** A file that `revert` brought back is the one that stood at its path in `earlier`, whatever name that began with. */
function restoreFiles(since: ChangeSet, earlier: ChangeSet, revert: ChangeSet): FileChange[] {
  const byFirstPath = new Map<string | undefined, FileVersion>()
  for (const { from, to } of revert.files) {
    const first = from ? undefined : earlier.endingAt(to!.path)?.from
    if (first && since.startingAt(first.path)?.lines.length === 0) byFirstPath.set(first.path, to!)
  }
  const restored = new Set(Array.from(byFirstPath.values(), ({ path }) => path))
  return since.files.flatMap((file) => {
    const back = byFirstPath.get(file.from?.path)
    const other = file.to && restored.has(file.to.path) ? undefined : file.to
    if (!back && other === file.to) return [file]
    return [
      { from: file.from, to: back, lines: [] },
      { to: other, lines: [] },
    ]
  })
}

/** Gives the lines that `revert` brought back the identity that they had in `earlier`, before the step that it takes back. */
function restoreLines(file: FileChange, earlier: ChangeSet, revert: ChangeSet): FileChange {
  const { from, to } = file
  const then = from && earlier.startingAt(from.path)
  const step = to && revert.endingAt(to.path)
  if (!then?.to || !step) return file
  const candidates = composeMaps(then.lines, inferChange(then.to, to).lines)
  const broughtBack = composeMaps(candidates, identityOn(freshRanges(step.lines, Infinity)))
  const restore = (lines: LineMap) => {
    const lost = identityOn(freshRanges(invertMap(lines), Infinity))
    return mergeMaps(lines, composeMaps(lost, broughtBack))
  }
  return {
    ...file,
    lines: restore(file.lines),
    otherReading: file.otherReading && restore(file.otherReading),
  }
}

/** Refuses as a whole if a later change overlaps any part. */
export function requireNoOverlap<Planned extends Pick<Revert, 'conflicts' | 'withheld'>>(
  revert: Planned,
  nameOf: (path: string) => string,
): Planned {
  if (revert.conflicts.length === 0) return revert
  const errors = revert.conflicts.map(({ path, reason, lines }) => {
    const places = revert.withheld?.has(path) ? [] : lines.map((range) => ({ path, ...range }))
    return new LineworkError('UNDO_CONFLICT', `${nameOf(path)} ${reason}. Edit it instead.`, {
      places,
    })
  })
  throw combineErrors(errors)
}

/** Composes a series of changes. What others did between two of them is left out, unless it overlaps. */
export function netChange(series: readonly ChangeSet[]): ChangeSet {
  let net = ChangeSet.EMPTY
  const changedTwice = new Set<string>()
  for (const next of series) {
    for (const { from, to } of next.files)
      if (to && (net.endingAt(from?.path ?? to.path) ?? net.startingAt(to.path)))
        changedTwice.add(to.path)
    const rebased = net.files.map((file) => {
      const start = file.to && next.startingAt(file.to.path)?.from
      if (!file.from || !start || start.content.equals(file.to!.content)) return file
      const gap = new ChangeSet([inferChange(file.to, start)])
      return new ChangeSet([file]).invert().mapOver(gap).changes.invert().files[0] ?? file
    })
    net = new ChangeSet(rebased).compose(next)
  }
  return new ChangeSet(
    net
      .withoutNoOps()
      .files.map((file) => (changedTwice.has(pathOfChange(file)) ? withRetyped(file) : file)),
  )
}

/** A line that one change removed and another wrote again is no net change. */
function withRetyped(file: FileChange): FileChange {
  const { from, to, lines } = file
  try {
    if (!from || !to || !isText(from) || !isText(to)) return file
    const inPlace = lines.filter((run) => !run.moved)
    return {
      from,
      to,
      lines: extendRuns(inPlace, from.content.fingerprints, to.content.fingerprints, 'down'),
    }
  } catch (error) {
    // The copies have expired. Whoever shows the file says so.
    return ignoreRefusal(error) ?? file
  }
}

/** The files at or under one of `paths`, by their old name or their new one. With no paths, all. */
export function onlyUnder(changes: ChangeSet, paths: readonly string[]): ChangeSet {
  const isWanted = (own: string) => paths.some((path) => isInside(path, own))
  return paths.length === 0
    ? changes
    : changes.filterFiles((file) => pathsOfChange(file).some(isWanted))
}
