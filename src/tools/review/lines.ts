/**
 * A file's lines through many changes. A removed line stays in the list, so that every line says who added and who removed it:
 *
 *     port = 80       removed by #1
 *     port = 8080     added by #1, removed by #2
 *     port = 443      added by #2
 *     debug = true    a person's, or there from the start
 *
 * What is still to review is then a matter of which marks count: see pending.ts.
 */
import { contentsOf, type FileChange } from '../../change/file-change.ts'
import type { Entry } from '../../history/entries.ts'
import type { EntryPart } from '../../history/parts.ts'
import { align } from '../../text/align.ts'
import type { Content } from '../../text/content.ts'
import { findReformatted } from '../../text/formatting.ts'
import { shift, sizeOf, type Hunk } from '../../text/line-map.ts'

/** Names one thing that an entry did: it added or removed a line, or changed the file as a whole. */
export interface MarkId extends Pick<EntryPart, 'position' | 'side'> {
  readonly entry: Entry
  /** Zero-based, in that side's version of the file. */
  readonly line: number
}

/** Only what the reviewed session did has marks. */
export interface Mark extends MarkId {
  /** Shared by the marks of one hunk of the entry. */
  readonly hunk: Hunk | undefined
  /** Kept, or committed. */
  isSettled: boolean
  /** The same thing as the last redo did it again. An undo now takes back that entry. */
  redone?: MarkId
  /** For a line that was added and removed again, the steps that took back both. While one is in effect, no turn has that line. */
  cancelledBy?: Entry[]
}

export interface Removal {
  /** Absent for a gap. */
  readonly entryId: number | undefined
  readonly mark: Mark | undefined
  /** An undo or a revert took the line out again, or a formatter wrote it anew. */
  readonly isTakenBack: boolean
  readonly content: Content
  readonly line: number
  /** The lines that were removed earlier from just above it, if the text on both sides of them was rewritten. Their place is lost. */
  readonly displaced?: { readonly lines: readonly Line[]; readonly above: Mark | undefined }
}

export interface Line {
  readonly added?: Mark | undefined
  /** Someone else has changed its layout since. */
  readonly isReformatted?: boolean | undefined
  readonly removed?: Removal | undefined
  /** The removals that were taken back, by the entry that did so. Undoing that entry puts them in force again. */
  readonly former?: ReadonlyMap<number | undefined, Removal> | undefined
}

/** Who made a change. All of it is absent for a gap. */
export interface Step {
  readonly entry?: Entry
  readonly position?: number
  /** Given for the reviewed session's own changes. */
  readonly mark?: ((side: Mark['side'], line: number, hunk?: Hunk) => Mark) | undefined
}

export const UNTOUCHED: Line = {}

export function marksOf({ added, removed }: Line): Mark[] {
  return removed?.isTakenBack ? [] : [added, removed?.mark].filter((mark) => mark !== undefined)
}

interface Reverting extends Step {
  /** The entries that the step takes back. */
  readonly reverted: ReadonlySet<number | undefined>
}

/** One hunk of a step. `old` are its old lines, with those that were removed there earlier. */
interface Place extends Reverting {
  readonly change: FileChange
  readonly hunk: Hunk
  readonly old: readonly Line[]
}

/** `hunks` are where `change` replaces lines. */
export function followLines(
  before: readonly Line[],
  change: FileChange,
  hunks: readonly Hunk[],
  step: Step,
): Line[] {
  const reverted = new Set(step.entry?.reverts)
  const lines: Line[] = []
  /** The lines that a revert wrote and that have no twin, each with its fingerprint. */
  const strays = new Map<Line, number>()
  let index = 0
  let passed = 0
  /** Takes the lines up to the old version's line `end`, with the removed ones just above that. */
  const takeUntil = (end: number) => {
    const start = index
    for (; index < before.length && (before[index]!.removed || passed < end); index++)
      if (!before[index]!.removed) passed++
    return before.slice(start, index)
  }
  for (const hunk of hunks) {
    const above = takeUntil(hunk.before.from)
    const earlier = above.splice(above.findLastIndex((line) => !line.removed) + 1)
    const old = [...earlier, ...takeUntil(hunk.before.to)]
    for (const line of [
      ...above,
      ...replaceLines({ ...step, change, hunk, old, reverted }, strays),
    ])
      lines.push(line)
  }
  const all = lines.concat(takeUntil(Infinity))
  return strays.size > 0 ? adoptStrays(all, strays, { ...step, reverted }) : all
}

/**
 * Where an undo or a person brings a removed line back, it is that line again. Where the session types it again, the new line goes
 * just below the old one, so that the two cancel out. Other new lines follow those that they replace.
 */
function replaceLines(place: Place, strays: Map<Line, number>): Line[] {
  const { old, hunk, change, mark, reverted } = place
  for (const { added, removed } of old)
    if (
      added &&
      removed?.mark &&
      [added, removed.mark].every(({ entry }) => reverted.has(entry.id))
    )
      (added.cancelledBy ??= []).push(place.entry!)
  const twins = findTwins(place)
  const reformatted = findReformattedLines(place)
  const livesOn = new Set(reformatted.values())
  const lines: Line[] = []
  let nextOld = hunk.before.from
  let next = hunk.after.from
  const addUntil = (end: number) => {
    for (; next < end; next++) {
      const added = mark?.('added', next, hunk) ?? reformatted.get(next)?.added
      const line = { added, isReformatted: reformatted.has(next) }
      if (reverted.size > 0) strays.set(line, change.to!.content.fingerprints[next]!)
      lines.push(line)
    }
  }
  const end = old.findLastIndex((line) => !line.removed || twins.has(line)) + 1
  const isRewrite = sizeOf(hunk.after) > 0 && reverted.size === 0
  let last: { index: number; removed: Removal } | undefined
  for (const [index, line] of old.slice(0, end).entries()) {
    if (!line.removed) {
      const displaced = isRewrite &&
        last &&
        index > last.index + 1 && {
          lines: old.slice(last.index + 1, index),
          above: last.removed.mark,
        }
      const removed = removalOf(line, nextOld++, place, livesOn.has(line))
      lines.push({ ...line, removed: displaced ? { ...removed, displaced } : removed })
      last = { index, removed }
      continue
    }
    const twin = twins.get(line)
    if (twin === undefined) {
      lines.push(line)
      continue
    }
    addUntil(twin)
    const isSame = !mark || comesBack(line, place)
    lines.push(isSame ? bringBack(line, place) : line)
    if (isSame) noteRedone(line.added, place, 'added', next++)
    else addUntil(twin + 1)
  }
  addUntil(hunk.after.to)
  return lines.concat(old.slice(end))
}

function removalOf(line: Line, index: number, place: Place, livesOn: boolean): Removal {
  const { entry, mark, hunk, change, reverted } = place
  const former = line.former?.entries().find(([id]) => reverted.has(id))?.[1]
  const { isTakenBack, mark: formerMark } = former ?? {
    isTakenBack: livesOn || reverted.has(line.added?.entry.id),
  }
  // The session's undo of what is kept, or of someone else's work, is a change to review like any other.
  const isNew = mark && !isOpen(isTakenBack ? line.added : formerMark)
  noteRedone(formerMark, place, 'removed', index)
  return {
    entryId: entry?.id,
    mark: isNew ? mark('removed', index, hunk) : formerMark,
    isTakenBack: isTakenBack && !isNew,
    content: change.from!.content,
    line: index,
  }
}

export function noteRedone(
  mark: Mark | undefined,
  { entry, position }: Step,
  side: Mark['side'],
  line: number,
): void {
  if (mark && entry?.kind === 'redo') mark.redone = { entry, position: position!, side, line }
}

function bringBack({ removed, ...line }: Line, { entry }: Step): Line {
  return { ...line, former: new Map(line.former).set(entry?.id, removed!) }
}

const isOpen = (mark: Mark | undefined): mark is Mark => mark?.isSettled === false
const fingerprintOf = ({ removed }: Line) => removed!.content.fingerprints[removed!.line]!

/** Whether the step brings the line back. It does not if it also takes back the entry that added it. */
function comesBack({ added, removed }: Line, { reverted, mark: isOwn }: Reverting): boolean {
  const isReverted = (mark: Mark | undefined) => isOpen(mark) && reverted.has(mark.entry.id)
  if (!removed || isReverted(added)) return false
  if (isOwn && !isOpen(removed.isTakenBack ? added : removed.mark)) return false
  return reverted.has(removed.entryId) || isReverted(removed.mark)
}

/** The lines that an earlier step removed and this one writes again, each with its new place. */
function findTwins(place: Place): Map<Line, number> {
  const {
    old,
    change,
    hunk: { after },
    mark,
    reverted,
  } = place
  const pair = (candidates: readonly Line[]) => {
    if (candidates.length === 0 || sizeOf(after) === 0) return new Map<Line, number>()
    const added = change.to!.content.fingerprints.subarray(after.from, after.to)
    const inOrder = new Map<Line, number>()
    for (const line of candidates)
      if (fingerprintOf(line) === added[inOrder.size]) inOrder.set(line, after.from + inOrder.size)
    if (inOrder.size === added.length) return inOrder
    const runs = align(Float64Array.from(candidates, fingerprintOf), added).likely.filter(
      (run) => !run.moved,
    )
    return new Map(
      runs.flatMap((run) =>
        candidates
          .slice(run.before, run.before + run.count)
          .map((line, at) => [line, after.from + run.after + at] as const),
      ),
    )
  }
  const meant = pair(old.filter((line) => comesBack(line, place)))
  if (meant.size === sizeOf(after)) return meant
  const any = pair(old.filter((line) => isOpen(line.removed?.mark) || comesBack(line, place)))
  // A brace in a person's own new text is not the old one.
  const isByChance = !mark && reverted.size === 0 && any.size < sizeOf(after)
  return isByChance || any.size <= meant.size ? meant : any
}

/** An undo may put a line back on the other side of a later one. It is still that line. */
function adoptStrays(
  lines: readonly Line[],
  strays: ReadonlyMap<Line, number>,
  step: Reverting,
): Line[] {
  const waiting = Map.groupBy(
    lines.filter((line) => comesBack(line, step)).toReversed(),
    fingerprintOf,
  )
  const sources = new Map(
    Array.from(strays, ([line, fingerprint]) => [line, waiting.get(fingerprint)?.pop()]),
  )
  const adopted = new Set(sources.values())
  return lines
    .filter((line) => !adopted.has(line))
    .map((line) => (sources.get(line) ? bringBack(sources.get(line)!, step) : line))
}

/** A formatter does not make the session's lines someone else's. Gives the old line that each such new one comes from. */
function findReformattedLines({ old, change, hunk, mark, reverted }: Place): Map<number, Line> {
  const sources = new Map<number, Line>()
  const present = old.filter((line) => !line.removed)
  if (mark || reverted.size > 0 || !present.some((line) => isOpen(line.added))) return sources
  for (const group of findReformatted(...contentsOf(change), hunk)) {
    const { from, to } = shift(group.before, -hunk.before.from)
    const own = present.slice(from, to)
    if (own.length === 0 || !own.every((line) => isOpen(line.added))) continue
    for (let at = 0; at < sizeOf(group.after); at++)
      sources.set(group.after.from + at, own[at] ?? own.at(-1)!)
  }
  return sources
}
