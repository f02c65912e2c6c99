import { align } from '../text/align.ts'
import type { Content } from '../text/content.ts'
import {
  carry,
  hunksOf,
  mergeRanges,
  positionAfter,
  sizeOf,
  widen,
  type LineRange,
  type Run,
} from '../text/line-map.ts'
import { expandSketch, makeSketch } from '../text/signature.ts'
import { formerLine, retire, type RetiredRun } from './retired.ts'

/** A line's mark is one of these, or the position of its anchor. */
const UNSEEN = -1
/** Written by the session, and not shown. */
const WRITTEN = -2
/** Written by someone else since the session first looked, or no longer told apart from such a line, and not shown. */
const FOREIGN = -3

const SKETCH_MARGIN = 16

/** `count` lines from `line` on. Anchor positions rise by one a line; any other mark repeats. */
type MarkRun = readonly [line: number, count: number, mark: number]

interface ViewState {
  readonly lineCount: number
  readonly marks: readonly MarkRun[]
  readonly retired: readonly RetiredRun[]
  readonly seams: readonly number[]
  readonly wasRead: boolean
  readonly encoding?: string | undefined
  readonly inode?: string | undefined
  readonly idle?: View['idle']
}

export interface StoredView {
  readonly digest: string
  readonly state: string
  readonly sketch: Uint8Array
}

/** What one session knows of one file: a mark for each line of `content`. */
export class View {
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

  constructor(content: Content, lineCount = content.lineCount) {
    this.content = content
    this.#marks = new Int32Array(lineCount).fill(UNSEEN)
  }

  /** Revives a stored view, and carries it over whatever has happened to the file since. */
  static restore(stored: StoredView, content: Content): View {
    const state = JSON.parse(stored.state) as ViewState
    const view = new View(content, state.lineCount)
    for (const [line, count, mark] of state.marks)
      for (let offset = 0; offset < count; offset++)
        view.#marks[line + offset] = mark < 0 ? mark : mark + offset
    view.#retired = state.retired
    view.#seams = state.seams
    view.wasRead = state.wasRead
    view.encoding = state.encoding
    view.inode = state.inode
    view.idle = state.idle
    if (stored.digest !== content.digest) {
      view.#followOutside(
        expandSketch(
          new Float64Array(new Uint8Array(stored.sketch).buffer),
          state.lineCount,
          content.fingerprints,
        ),
        content,
      )
    }
    return view
  }

  /** The state alone; `sketch` goes with it. */
  serialize(): string {
    const { wasRead, encoding, inode, idle } = this
    return JSON.stringify({
      lineCount: this.#marks.length,
      marks: this.#markRuns(),
      retired: this.#retired,
      seams: this.#seams,
      wasRead,
      encoding,
      inode,
      idle,
    } satisfies ViewState)
  }

  sketch(): Uint8Array {
    const known = this.#markRuns().flatMap(([from, count, mark]) =>
      mark === FOREIGN ? [] : [widen({ from, to: from + count }, SKETCH_MARGIN)],
    )
    const sketch = makeSketch(this.content.fingerprints, mergeRanges(known, this.#marks.length))
    return new Uint8Array(sketch.buffer, sketch.byteOffset, sketch.byteLength)
  }

  /** Carries the view through a change that the session made itself. */
  follow(kept: readonly Run[], content: Content): void {
    this.#carry(kept, content, UNSEEN)
    for (const run of kept) {
      if (!run.retyped) continue
      for (let line = run.after; line < run.after + run.count; line++)
        if (this.#marks[line]! >= 0) this.#marks[line] = WRITTEN
    }
  }

  /** Says that these lines are shown together. Returns each one's anchor position, minting those that it lacks. */
  show(
    range: LineRange,
    mint: () => number,
    isCut: (line: number) => boolean,
  ): (number | undefined)[] {
    const positions: (number | undefined)[] = []
    for (let line = range.from; line < range.to; line++) {
      if (isCut(line)) positions.push(undefined)
      else
        positions.push(this.#marks[line]! >= 0 ? this.#marks[line] : (this.#marks[line] = mint()))
    }
    const from = range.from === 0 ? -1 : range.from
    const to = range.to === this.#marks.length ? Infinity : range.to
    this.#seams = this.#seams.filter((seam) => seam <= from || seam >= to)
    return positions
  }

  /** Says who wrote the lines of `range` that have no anchor. */
  credit(range: LineRange, author: 'session' | 'others'): void {
    const to = Math.min(range.to, this.#marks.length)
    for (let line = range.from; line < to; line++)
      if (this.#marks[line]! < 0) this.#marks[line] = author === 'session' ? WRITTEN : FOREIGN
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
  seamsWithin(range: LineRange): LineRange[] {
    return this.#seams
      .filter((seam) => seam > range.from && seam < range.to)
      .map((seam) => ({ from: seam - 1, to: seam + 1 }))
  }

  get isBlank(): boolean {
    return (
      !this.wasRead && this.#retired.length === 0 && this.#marks.every((mark) => mark === UNSEEN)
    )
  }

  #followOutside(oldLines: Float64Array, content: Content): void {
    const { certain } = align(oldLines, content.fingerprints)
    const deletions = hunksOf(certain, oldLines.length, content.lineCount).filter(
      (hunk) => sizeOf(hunk.after) === 0,
    )
    this.#carry(certain, content, FOREIGN, oldLines)
    this.#seams = [...new Set([...this.#seams, ...deletions.map((hunk) => hunk.after.from)])]
  }

  #carry(kept: readonly Run[], content: Content, fresh: number, oldLines?: Float64Array): void {
    const hunks = hunksOf(kept, this.#marks.length, content.lineCount)
    const carried = carry(this.#marks, kept, content.lineCount, fresh)
    for (const run of kept)
      if (!run.retyped) this.#marks.fill(UNSEEN, run.before, run.before + run.count)
    const lost = this.#markRuns().flatMap(([line, count, mark]) =>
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
    this.#marks = carried
    this.content = content
    this.idle = undefined
  }

  #markRuns(): MarkRun[] {
    const marks = this.#marks
    const runs: MarkRun[] = []
    for (let from = 0, to = 1; from < marks.length; from = to++) {
      const mark = marks[from]!
      if (mark < 0) while (to < marks.length && marks[to] === mark) to++
      else while (to < marks.length && marks[to] === mark + to - from) to++
      if (mark !== UNSEEN) runs.push([from, to - from, mark])
    }
    return runs
  }

  #rangesWhere(range: LineRange, test: (mark: number) => boolean): LineRange[] {
    const ranges: LineRange[] = []
    for (let from = range.from; from < range.to; from++) {
      let to = from
      while (to < range.to && test(this.#marks[to]!)) to++
      if (to > from) ranges.push({ from, to })
      from = to
    }
    return ranges
  }
}

/** Whether a stored view holds the anchor at `position`, without reading its file. */
export function holdsAnchor(state: string, position: number): boolean {
  return (JSON.parse(state) as ViewState).marks.some(
    ([, count, mark]) => mark >= 0 && position >= mark && position < mark + count,
  )
}
