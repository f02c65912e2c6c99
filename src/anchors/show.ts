import { versionAtPath, type FileChange } from '../change/file-change.ts'
import type { FileSnapshot } from '../system/files/port.ts'
import type { Revision } from '../text/builder.ts'
import type { Document } from '../text/document.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { clip } from '../text/words.ts'
import type { AnchorStore } from './anchor-store.ts'
import type { FileAnchors } from './file-anchors.ts'
import { anchorAt } from './names.ts'
import type { ResultLimit } from './result-limit.ts'
import type { Excerpt } from './rows.ts'

/** A text file as it is now. */
export interface TextFile {
  /** The real path. */
  readonly path: string
  readonly snapshot: FileSnapshot
  readonly document: Document
}

/** A text file with what the session knows of it. */
export interface OpenFile extends TextFile {
  readonly view: FileAnchors
}

/** The change that gives an open file new text. */
export function toFileChange(
  { path, snapshot, document }: TextFile,
  { content, lineMap }: Revision,
): FileChange {
  const from = versionAtPath(path, snapshot)!
  return { from, to: { ...from, content, encoding: document.encoding }, lines: lineMap }
}

export const MAX_ROW_LENGTH = 2000
/** A run always has its first row, cut to this length if the result is full. */
const MIN_ROW_LENGTH = 100
const HEADING_LENGTH = 16

/** What one result may still show. The defaults stay under the size at which dsh would cut a result itself. */
export class Budget {
  rows: number
  bytes: number
  readonly maxRowLength: number
  /** What an anchor and a separator are taken to cost. */
  readonly rowOverhead: number

  constructor({ rows = 300, bytes = 30_000, maxRowLength = MAX_ROW_LENGTH, rowOverhead = 6 } = {}) {
    this.rows = rows
    this.bytes = bytes
    this.maxRowLength = maxRowLength
    this.rowOverhead = rowOverhead
  }

  get isSpent(): boolean {
    return this.rows <= 0 || this.bytes <= 0
  }
}

/** As many rows of `range` as the budget and the limit allow. This is where anchors are minted and rows come to count as seen. */
export function showRows(
  anchorStore: AnchorStore,
  { document, view }: OpenFile,
  range: LineRange,
  budget: Budget,
  limit?: ResultLimit,
): Excerpt {
  const { starts } = document.content
  if (limit) limit.room -= HEADING_LENGTH + (sizeOf(range) > 1 ? document.name.length : 0)
  const room = limit?.room ?? Infinity
  const maxRowLength = Math.min(budget.maxRowLength, Math.max(room, MIN_ROW_LENGTH))
  const last = Math.min(range.to, document.lineCount)
  let to = range.from
  for (; to < last && !budget.isSpent; to++, budget.rows--) {
    // A character takes at most three bytes for each of its UTF-16 units.
    budget.bytes -= Math.min(starts[to + 1]! - starts[to]!, maxRowLength * 3) + budget.rowOverhead
    if (limit) {
      limit.room -= Math.min(document.line(to).length, maxRowLength) + limit.rowOverhead
      if (limit.room < 0) budget.bytes = -1
    }
    if (budget.bytes < 0 && to > range.from) break
  }
  const lines = document.lines(range.from, to)
  const positions = view.show(
    { from: range.from, to },
    anchorStore.mint,
    (line) => lines[line - range.from]!.length > maxRowLength,
  )
  const anchors = positions.map((position) => (position === undefined ? '' : anchorAt(position)))
  for (const anchor of anchors) if (anchor) limit?.anchors.add(anchor)
  return { offset: range.from + 1, anchors, lines: lines.map((line) => clip(line, maxRowLength)) }
}
