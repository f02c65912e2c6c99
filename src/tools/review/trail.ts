/** One file, followed through the journal: its lines, and what happened to it as a whole. */
import {
  changedHunks,
  contentsOf,
  inferChange,
  isText,
  type FileChange,
  type FileVersion,
} from '../../change/file-change.ts'
import type { Entry } from '../../history/entries.ts'
import { sameState } from '../../system/files/port.ts'
import type { Content } from '../../text/content.ts'
import { hunksOf, type Hunk } from '../../text/line-map.ts'
import {
  followLines,
  marksOf,
  noteRedone,
  UNTOUCHED,
  type Line,
  type Mark,
  type Step,
} from './lines.ts'

/** A change to what no line holds: whether the file exists, its path, its mode, its BOM, or that it is text. */
export interface FileEvent extends Pick<FileChange, 'from' | 'to'> {
  readonly mark: Mark | undefined
  /** If it replaced the whole file, the session's last entry before it. Older lines do not fit into the new file. */
  readonly replacesUntil: number
}

export const FILE_FACTS = {
  path: (version?: FileVersion) => version?.path,
  mode: (version?: FileVersion) => version?.mode,
  bom: (version?: FileVersion) => version && (version.content.bom ?? ''),
}

const hasSameFacts = (left: FileVersion | undefined, right: FileVersion | undefined) =>
  Object.values(FILE_FACTS).every((fact) => fact(left) === fact(right))

/** Whether the two versions' lines can be mixed. */
const haveLikeLines = ({ from, to }: FileChange): boolean =>
  [from, to].every((version) => version?.kind === 'file' && isText(version)) &&
  from!.content.sharesUnitsWith(to!.content)

/** Whether its hunks are all of the change to the text. A BOM is in none of them. */
export const hasHunks = (change: FileChange): boolean =>
  haveLikeLines(change) && change.from!.content.bom === change.to!.content.bom

/** As `changedHunks`, but a line whose ending alone has changed is in none. */
function hunksBesideEndings(change: FileChange): Hunk[] {
  const [before, after] = contentsOf(change)
  return hunksOf(change.lines, before.lineCount, after.lineCount)
}

/** The ending that the change gives to all lines, if they all had the other one. */
function convertedEnding(change: FileChange): Conversion['ending'] | undefined {
  const [before, after] = contentsOf(change)
  if (!haveLikeLines(change) || before.endingNear(0) === after.endingNear(0)) return undefined
  return before.onlyEnding && after.onlyEnding
}

/** Someone else has converted the line endings, after the session's entries up to `afterEntry`. */
interface Conversion {
  readonly ending: '\n' | '\r\n'
  readonly afterEntry: number
}

export class Trail {
  lines: Line[]
  events: FileEvent[] = []
  now: FileVersion | undefined
  /** The last committed text, if one was committed since the trail began. */
  committed: Content | undefined
  conversion: Conversion | undefined
  #lastOwnEntry = 0
  /** The session has converted the endings itself. Each line is then its change, and stays so only with its bytes. */
  #hasConverted = false
  readonly #first: FileVersion | undefined
  /** The events that were taken back, by the entry that did so. */
  readonly #formerEvents = new Map<number, FileEvent[]>()

  constructor(first: FileVersion | undefined) {
    this.#first = first
    this.now = first
    this.lines = Array.from({ length: first?.content.lineCount ?? 0 }, () => UNTOUCHED)
  }

  /** The marks that are in force. */
  get marks(): Mark[] {
    const ofLines = this.lines.flatMap((line) => (line === UNTOUCHED ? [] : marksOf(line)))
    return [...ofLines, ...this.events.flatMap(({ mark }) => mark ?? [])]
  }

  /** Crosses a gap that nobody recorded. If it ends at the first version or the committed one, nothing is left to review. */
  arriveAt(version: FileVersion | undefined): void {
    if (sameState(this.now, version)) return
    const gap = inferChange(this.now, version)
    this.follow(gap, {})
    // New line endings alone take nothing back.
    if (hunksBesideEndings(gap).length === 0) return
    if (
      [this.#first?.content, this.committed].some(
        (known) => known && version?.content.equals(known),
      )
    )
      for (const mark of this.marks) if (mark.side !== 'file') mark.isSettled = true
  }

  follow(change: FileChange, step: Step): void {
    // A BOM or line endings that someone else has changed leave each line itself.
    const isByLine =
      (step.mark ? hasHunks : haveLikeLines)(change) || sameState(change.from, change.to)
    const ending = convertedEnding(change)
    if (ending && step.mark) this.#hasConverted = true
    const isConverted = ending && !this.#hasConverted
    if (isConverted) this.conversion = { ending, afterEntry: this.#lastOwnEntry }
    const hunks = isConverted
      ? hunksBesideEndings(change)
      : changedHunks(isByLine ? change : { ...change, lines: [] })
    this.lines = followLines(this.lines, change, hunks, step)
    if (!isByLine || !hasSameFacts(change.from, change.to))
      this.#addEvent(change, step, isByLine ? 0 : this.#lastOwnEntry)
    if (step.mark) this.#lastOwnEntry = step.entry!.id
    this.now = change.to
  }

  #addEvent(change: FileChange, step: Step, replacesUntil: number): void {
    const { entry, mark } = step
    if (entry && !mark && entry.reverts.length > 0 && this.#revertEvents(change, entry, step))
      return
    this.events.push({ from: change.from, to: change.to, mark: mark?.('file', 0), replacesUntil })
  }

  /** Puts back the events that `entry` redoes, or takes out those that it undoes. False if none fit. */
  #revertEvents({ from, to }: FileChange, { id, reverts }: Entry, step: Step): boolean {
    // Other events may lie between, such as a new mode between a rename and its undo.
    const isTarget = (version: FileVersion | undefined) =>
      Object.values(FILE_FACTS).every(
        (fact) => fact(from) === fact(to) || fact(version) === fact(to),
      )
    const former = reverts.flatMap((other) => this.#formerEvents.get(other) ?? [])
    if (former.length > 0 && isTarget(former.at(-1)!.to)) {
      for (const event of former) noteRedone(event.mark, step, 'file', 0)
      this.events.push(...former)
      return true
    }
    const start = this.events.findLastIndex((event) => hasSameFacts(event.from, to))
    const undone =
      start === -1
        ? this.events.filter(({ mark }) => mark && reverts.includes(mark.entry.id))
        : this.events.slice(start)
    if (undone.length === 0 || !isTarget(undone[0]!.from)) return false
    this.#formerEvents.set(id, undone)
    this.events = this.events.filter((event) => !undone.includes(event))
    return true
  }
}
