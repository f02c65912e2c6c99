import { align } from '../text/align.ts'
import type { Content } from '../text/content.ts'
import {
  firstIndex,
  hunksOf,
  mapValues,
  mergeRanges,
  positionAfter,
  sizeOf,
  widen,
  type LineMap,
  type LineRange,
} from '../text/line-map.ts'
import { expandSignature, makeSignature } from '../text/signature.ts'
import { formerLine, retire, type RetiredRun } from './retired.ts'

/** A line's mark is one of these, or the position of its anchor. */
const UNSEEN = -1
/** Written by the session, and not shown. */
const WRITTEN = -2
/** Written by someone else since the session first looked, or no longer told apart from such a line, and not shown. */
const FOREIGN = -3

const AUTHOR_MARKS = { session: WRITTEN, others: FOREIGN, unknown: UNSEEN }

const SIGNATURE_MARGIN = 16

/** `count` lines from `line` on. Anchor positions rise by one a line; any other mark repeats. */
type MarkRun = readonly [line: number, count: number, mark: number]

interface AnchorState {
  readonly lineCount: number
  readonly marks: readonly MarkRun[]
  readonly retired: readonly RetiredRun[]
  readonly seams: readonly number[]
  readonly wasRead: boolean
  readonly encoding?: string | undefined
  readonly inode?: string | undefined
  readonly idle?: FileAnchors['idle']
  /** What was known before the call `by` showed more, for calls that the model sent without that result. */
  readonly unreceived?:
    | { readonly by: string; readonly marks: readonly MarkRun[]; readonly seams: readonly number[] }
    | undefined
}

export interface StoredAnchors {
  readonly digest: string
  readonly state: string
  readonly signature: Uint8Array
}

/** What one session knows of one file: a mark for each line of `content`. */
export class FileAnchors {
  content: Content
  /** Read or written as a file, not merely searched. */
  wasRead = false
  /** The encoding that the session named. */
  encoding: string | undefined
  /** The file's device and inode when last seen, by which a rename is told from another file with the same bytes. */
  inode: string | undefined
  /** The last call that changed nothing, and how often in a row it came. */
  idle: { readonly call: string; readonly times: number } | undefined
  #marks: Int32Array
  #retired: readonly RetiredRun[] = []
  /** Lines above which someone else has deleted lines, where the session has not looked since. */
  #seams: readonly number[] = []
  /** For lines whose rows the model has yet to receive, the marks that they had before. `WRITTEN` for all others. */
  #unreceived: Int32Array | undefined
  #unreceivedSeams: readonly number[] = []

  constructor(content: Content, lineCount = content.lineCount) {
    this.content = content
    this.#marks = new Int32Array(lineCount).fill(UNSEEN)
  }

  /** Revives a stored view, and carries it over whatever has happened to the file since. */
  static restore(
    stored: StoredAnchors,
    content: Content,
    unreceivedCalls?: ReadonlySet<string>,
  ): FileAnchors {
    const state = JSON.parse(stored.state) as AnchorState
    const view = new FileAnchors(content, state.lineCount)
    fillMarks(view.#marks, state.marks)
    if (state.unreceived && unreceivedCalls?.has(state.unreceived.by)) {
      view.#unreceived = fillMarks(
        new Int32Array(state.lineCount).fill(WRITTEN),
        state.unreceived.marks,
      )
      view.#unreceivedSeams = state.unreceived.seams
    }
    view.#retired = state.retired
    view.#seams = state.seams
    view.wasRead = state.wasRead
    view.encoding = state.encoding
    view.inode = state.inode
    view.idle = state.idle
    if (stored.digest !== content.digest) {
      const oldLines = expandSignature(
        new Float64Array(new Uint8Array(stored.signature).buffer),
        state.lineCount,
        content.fingerprints,
      )
      view.followOthers(align(oldLines, content.fingerprints).certain, content, oldLines)
    }
    return view
  }

  /** The state alone; `signature` goes with it. */
  serialize(callId?: string): string {
    const isPending = callId !== undefined && this.#unreceived
    const unreceived = isPending
      ? { by: callId, marks: markRuns(this.#unreceived!, WRITTEN), seams: this.#unreceivedSeams }
      : undefined
    const { wasRead, encoding, inode, idle } = this
    return JSON.stringify({
      lineCount: this.#marks.length,
      marks: markRuns(this.#marks, UNSEEN),
      retired: this.#retired,
      seams: this.#seams,
      wasRead,
      encoding,
      inode,
      idle,
      unreceived,
    } satisfies AnchorState)
  }

  signature(): Uint8Array {
    const known = markRuns(this.#marks, UNSEEN).flatMap(([from, count, mark]) =>
      mark === FOREIGN ? [] : [widen({ from, to: from + count }, SIGNATURE_MARGIN)],
    )
    const signature = makeSignature(
      this.content.fingerprints,
      mergeRanges(known, this.#marks.length),
    )
    return new Uint8Array(signature.buffer, signature.byteOffset, signature.byteLength)
  }

  /** Carries the view through a change that the session made itself. */
  follow(lineMap: LineMap, content: Content): void {
    this.#mapValues(lineMap, content, UNSEEN)
    for (const run of lineMap) {
      if (!run.retyped) continue
      for (let line = run.after; line < run.after + run.count; line++)
        if (this.#marks[line]! >= 0) this.#marks[line] = WRITTEN
    }
  }

  /** Carries the view through a change that someone else made. */
  followOthers(lineMap: LineMap, content: Content, oldLines?: Float64Array): void {
    const deletions = hunksOf(lineMap, this.#marks.length, content.lineCount).filter(
      (hunk) => sizeOf(hunk.after) === 0,
    )
    this.#mapValues(lineMap, content, FOREIGN, oldLines)
    this.#seams = [...new Set([...this.#seams, ...deletions.map((hunk) => hunk.after.from)])]
  }

  /** Says that these lines are shown together. Returns each one's anchor position, minting those that it lacks. */
  show(
    range: LineRange,
    mint: () => number,
    isCut: (line: number) => boolean,
  ): (number | undefined)[] {
    const positions: (number | undefined)[] = []
    for (let line = range.from; line < range.to; line++) {
      const mark = this.#marks[line]!
      if (mark < 0 && !isCut(line)) {
        this.#marks[line] = mint()
        if (mark !== WRITTEN) this.#pendingMarks()[line] = mark
      }
      positions.push(isCut(line) ? undefined : this.#marks[line])
    }
    const from = range.from === 0 ? -1 : range.from
    const to = range.to === this.#marks.length ? Infinity : range.to
    const { shown = [], hidden = [] } = Object.groupBy(this.#seams, (seam) =>
      seam > from && seam < to ? 'shown' : 'hidden',
    )
    if (shown.length > 0) this.#pendingMarks()
    this.#seams = hidden
    this.#unreceivedSeams = [...this.#unreceivedSeams, ...shown]
    return positions
  }

  /** Says who wrote the lines of `range` that have no anchor. */
  markAuthor(range: LineRange, author: keyof typeof AUTHOR_MARKS): void {
    const to = Math.min(range.to, this.#marks.length)
    if (author === 'session') this.#unreceived?.fill(WRITTEN, range.from, to)
    for (let line = range.from; line < to; line++)
      if (this.#marks[line]! < 0) this.#marks[line] = AUTHOR_MARKS[author]
  }

  /** The line of a live anchor. */
  lineOf(position: number): number | undefined {
    const line = this.#marks.indexOf(position)
    return line === -1 ? undefined : line
  }

  /** Roughly where a recently retired anchor's line is now. */
  formerLineOf(position: number): number | undefined {
    return formerLine(this.#retired, position)
  }

  /** The line of each live anchor, for many look-ups. */
  linesByPosition(): Map<number, number> {
    const lines = new Map<number, number>()
    this.#marks.forEach((mark, line) => mark >= 0 && lines.set(mark, line))
    return lines
  }

  /** The parts of `range` that the session has neither been shown nor written. */
  unseen(range: LineRange): LineRange[] {
    return this.#rangesWhere(range, (mark) => mark === UNSEEN || mark === FOREIGN)
  }

  /** The parts of `range` that someone else has written, and the session has not been shown. */
  foreign(range: LineRange): LineRange[] {
    return this.#rangesWhere(range, (mark) => mark === FOREIGN)
  }

  /** The places strictly inside `range` where someone else has deleted lines unnoticed, as the lines on both sides. */
  unseenDeletions(range: LineRange): LineRange[] {
    return [...this.#seams, ...this.#unreceivedSeams]
      .filter((seam) => seam > range.from && seam < range.to)
      .map((seam) => ({ from: seam - 1, to: seam + 1 }))
  }

  get isBlank(): boolean {
    return (
      !this.wasRead && this.#retired.length === 0 && this.#marks.every((mark) => mark === UNSEEN)
    )
  }

  #mapValues(lineMap: LineMap, content: Content, fresh: number, oldLines?: Float64Array): void {
    const hunks = hunksOf(lineMap, this.#marks.length, content.lineCount)
    const carried = mapValues(this.#marks, lineMap, content.lineCount, fresh)
    for (const run of lineMap)
      if (!run.retyped) this.#marks.fill(UNSEEN, run.before, run.before + run.count)
    const lost = markRuns(this.#marks, UNSEEN).flatMap(([line, count, mark]) =>
      mark < 0
        ? []
        : Array.from({ length: count }, (_, offset) => [mark + offset, line + offset] as const),
    )
    this.#retired = retire(
      this.#retired,
      lost,
      hunks,
      oldLines && { before: oldLines, after: content.fingerprints },
    )
    this.#seams = this.#seams.map((seam) => positionAfter(hunks, seam))
    this.#unreceivedSeams = this.#unreceivedSeams.map((seam) => positionAfter(hunks, seam))
    this.#unreceived &&= mapValues(this.#unreceived, lineMap, content.lineCount, WRITTEN)
    this.#marks = carried
    this.content = content
    this.idle = undefined
  }

  #pendingMarks(): Int32Array {
    this.#unreceived ??= new Int32Array(this.#marks.length).fill(WRITTEN)
    return this.#unreceived
  }

  #rangesWhere(range: LineRange, test: (mark: number) => boolean): LineRange[] {
    const passes = (line: number) =>
      test(this.#marks[line]!) || test(this.#unreceived?.[line] ?? WRITTEN)
    const ranges: LineRange[] = []
    for (let from = range.from; from < range.to; from++) {
      let to = from
      while (to < range.to && passes(to)) to++
      if (to > from) ranges.push({ from, to })
      from = to
    }
    return ranges
  }
}

/** The marks as runs, without those that are `usual`. */
function markRuns(marks: Int32Array, usual: number): MarkRun[] {
  const runs: MarkRun[] = []
  for (let from = 0; from < marks.length;) {
    const mark = marks[from]!
    const step = mark < 0 ? 0 : 1
    let to = from + 1
    while (to < marks.length && marks[to] === mark + step * (to - from)) to++
    if (mark !== usual) runs.push([from, to - from, mark])
    from = to
  }
  return runs
}

function fillMarks(marks: Int32Array, runs: readonly MarkRun[]): Int32Array {
  for (const [line, count, mark] of runs) {
    for (let offset = 0; offset < count; offset++)
      marks[line + offset] = mark < 0 ? mark : mark + offset
  }
  return marks
}

/** Whether a stored view holds an anchor at one of the sorted `positions`, without reading its file. */
export function holdsAnchor(state: string, positions: readonly number[]): boolean {
  return (JSON.parse(state) as AnchorState).marks.some(([, count, mark]) => {
    const next = positions[firstIndex(positions.length, (at) => positions[at]! >= mark)]
    return mark >= 0 && next !== undefined && next < mark + count
  })
}
