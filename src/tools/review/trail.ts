/**
 * One file, followed through the journal. A removed line stays in the list, so that every line says who added and who removed it:
 *
 *     port = 80       removed by #1
 *     port = 8080     added by #1, removed by #2
 *     port = 443      added by #2
 *     debug = true    a person's, or there from the start
 *
 * What is still to review is then a matter of which marks count: see pending.ts.
 */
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
import { align } from '../../text/align.ts'
import type { Content } from '../../text/content.ts'
import { sizeOf, type Hunk } from '../../text/line-map.ts'

/** Names one thing that an entry did: it added or removed a line, or changed the file as a whole. */
export interface MarkId {
  readonly entry: Entry
  /** The file's place in the entry. */
  readonly position: number
  readonly side: 'added' | 'removed' | 'file'
  /** Zero-based, in that side's version of the file. */
  readonly line: number
}

/** Only what the reviewed session did has marks. */
export interface Mark extends MarkId {
  /** Shared by the marks of one hunk of the entry. */
  readonly hunk: Hunk | undefined
  /** Kept, or committed. */
  isSettled: boolean
}

export interface Removal {
  /** Absent for a gap. */
  readonly entryId: number | undefined
  readonly mark: Mark | undefined
  /** An undo or a revert took the line out again. */
  readonly isTakenBack: boolean
  readonly content: Content
  readonly line: number
}

export interface Line {
  readonly added?: Mark | undefined
  readonly removed?: Removal | undefined
  /** The removals that were taken back, by the entry that did so. Undoing that entry puts them in force again. */
  readonly former?: ReadonlyMap<number | undefined, Removal> | undefined
}

/** A change to what no line holds: whether the file exists, its path, its mode, its BOM, or that it is text. */
export interface FileEvent extends Pick<FileChange, 'from' | 'to'> {
  readonly mark: Mark | undefined
  /** If it replaced the whole file, the session's last entry before it. Older lines do not fit into the new file. */
  readonly replacesUntil: number
}

/** Who made a change. All of it is absent for a gap. */
export interface Step {
  readonly entry?: Entry
  /** Given for the reviewed session's own changes. */
  readonly mark?: ((side: Mark['side'], line: number, hunk?: Hunk) => Mark) | undefined
}

export const FILE_FACTS = {
  path: (version?: FileVersion) => version?.path,
  mode: (version?: FileVersion) => version?.mode,
  bom: (version?: FileVersion) => version && (version.content.bom ?? ''),
}

const hasSameFacts = (left: FileVersion | undefined, right: FileVersion | undefined) =>
  Object.values(FILE_FACTS).every((fact) => fact(left) === fact(right))

/** Whether the two versions' lines can be mixed. */
export const hasHunks = ({ from, to }: Pick<FileChange, 'from' | 'to'>): boolean =>
  [from, to].every((version) => version?.kind === 'file' && isText(version)) &&
  from!.content.bom === to!.content.bom

const UNTOUCHED: Line = {}

export class Trail {
  lines: Line[]
  events: FileEvent[] = []
  now: FileVersion | undefined
  /** The last committed text, if one was committed since the trail began. */
  committed: Content | undefined
  #lastOwnEntry = 0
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
    this.follow(inferChange(this.now, version), {})
    if (
      [this.#first?.content, this.committed].some(
        (known) => known && version?.content.equals(known),
      )
    )
      for (const mark of this.marks) if (mark.side !== 'file') mark.isSettled = true
  }

  follow(change: FileChange, step: Step): void {
    const isByLine = hasHunks(change) || sameState(change.from, change.to)
    const lines: Line[] = []
    let index = 0
    let passed = 0
    /** Takes the lines up to the old version's line `end`, with the removed ones just above that. */
    const takeUntil = (end: number) => {
      const start = index
      for (; index < this.lines.length && (this.lines[index]!.removed || passed < end); index++)
        if (!this.lines[index]!.removed) passed++
      return this.lines.slice(start, index)
    }
    for (const hunk of changedHunks(isByLine ? change : { ...change, lines: [] })) {
      const above = takeUntil(hunk.before.from)
      const earlier = above.splice(above.findLastIndex((line) => !line.removed) + 1)
      const old = removeLines([...earlier, ...takeUntil(hunk.before.to)], change, hunk, step)
      for (const line of [...above, ...addLines(old, change, hunk, step)]) lines.push(line)
    }
    this.lines = lines.concat(takeUntil(Infinity))
    if (!isByLine || !hasSameFacts(change.from, change.to))
      this.#addEvent(change, step, isByLine ? 0 : this.#lastOwnEntry)
    if (step.mark) this.#lastOwnEntry = step.entry!.id
    this.now = change.to
  }

  #addEvent({ from, to }: FileChange, { entry, mark }: Step, replacesUntil: number): void {
    if (entry && !mark && entry.reverts.length > 0) {
      const former = entry.reverts.flatMap((id) => this.#formerEvents.get(id) ?? [])
      if (former.length > 0 && hasSameFacts(former.at(-1)!.to, to)) {
        this.events.push(...former)
        return
      }
      const start = this.events.findLastIndex((event) => hasSameFacts(event.from, to))
      if (start !== -1) {
        this.#formerEvents.set(entry.id, this.events.splice(start))
        return
      }
    }
    this.events.push({ from, to, mark: mark?.('file', 0), replacesUntil })
  }
}

export function marksOf({ added, removed }: Line): Mark[] {
  return removed?.isTakenBack ? [] : [added, removed?.mark].filter((mark) => mark !== undefined)
}

/** The entries that someone else's step takes back. The session's own undo is a change to review like any other. */
const revertedBy = ({ entry, mark }: Step) => (entry && !mark ? entry.reverts : [])

function removeLines(old: readonly Line[], change: FileChange, hunk: Hunk, step: Step): Line[] {
  const [content] = contentsOf(change)
  const reverted = revertedBy(step)
  let next = hunk.before.from
  return old.map((line) => {
    if (line.removed) return line
    const index = next++
    const former = line.former && reverted.map((id) => line.former!.get(id)).find(Boolean)
    const removed: Removal = {
      entryId: step.entry?.id,
      mark: former ? former.mark : step.mark?.('removed', index, hunk),
      isTakenBack: former ? former.isTakenBack : reverted.length > 0,
      content,
      line: index,
    }
    return { ...line, removed }
  })
}

/**
 * Puts the hunk's new lines among the `old` ones, which are all removed. Where someone else brings a removed line back, it is
 * that line again. Where the session does, the new line goes just below the old one, so that the two cancel out.
 */
function addLines(old: readonly Line[], change: FileChange, hunk: Hunk, step: Step): Line[] {
  const twins = findTwins(old, change, hunk, step)
  const lines: Line[] = []
  let next = hunk.after.from
  const addUntil = (end: number) => {
    for (; next < end; next++)
      lines.push(step.mark ? { added: step.mark('added', next, hunk) } : UNTOUCHED)
  }
  for (const line of old) {
    const twin = twins.get(line)
    if (twin === undefined) {
      lines.push(line)
      continue
    }
    addUntil(twin)
    if (step.mark) {
      lines.push(line)
      addUntil(twin + 1)
      continue
    }
    lines.push({
      added: line.added,
      former: new Map(line.former).set(step.entry?.id, line.removed!),
    })
    next++
  }
  addUntil(hunk.after.to)
  return lines
}

/** The lines that an earlier step removed and this one writes again, each with its new place. */
function findTwins(
  old: readonly Line[],
  change: FileChange,
  { after }: Hunk,
  step: Step,
): Map<Line, number> {
  const reverted = new Set(revertedBy(step))
  const isReverted = (mark: Mark | undefined) =>
    mark?.isSettled === false && reverted.has(mark.entry.id)
  const candidates = old.filter(({ added, removed }) => {
    const { entryId, mark } = removed!
    if (reverted.size === 0) return mark?.isSettled === false && entryId !== step.entry?.id
    const isMeant = reverted.has(entryId ?? 0) || isReverted(mark)
    return isMeant && !isReverted(added)
  })
  if (candidates.length === 0 || sizeOf(after) === 0) return new Map()
  const removed = Float64Array.from(
    candidates,
    (line) => line.removed!.content.fingerprints[line.removed!.line]!,
  )
  const added = change.to!.content.fingerprints.subarray(after.from, after.to)
  const pairs = align(removed, added)
    .likely.filter((run) => !run.moved)
    .flatMap((run) =>
      Array.from(
        { length: run.count },
        (_, at) => [candidates[run.before + at]!, after.from + run.after + at] as const,
      ),
    )
  // A brace in a person's own new text is not the old one.
  const isByChance = !step.mark && reverted.size === 0 && pairs.length < sizeOf(after)
  return new Map(isByChance ? [] : pairs)
}
