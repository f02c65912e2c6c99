/** A file's diff as rows to draw. */
import type { FileDiff, Move } from '../../src/hosts/dsh/cards/types.ts'
import { FOLD_MARGIN, runsOf } from '../cards/parts.tsx'
import { changedWords, type Mark } from '../code/marks.ts'

const UNFOLDED_ROWS = 20

export interface Row {
  /** Which `@@` section it is in. */
  readonly section: number
  /** A space, `-` or `+`. */
  readonly sign: string
  /** One-based. On the side that lacks the line, where it would stand. */
  readonly before: number
  readonly after: number
  text: string
  /** The row stands for this many lines that are not shown. */
  readonly gap?: number | undefined
  readonly move?: Move | undefined
  marks?: Mark[] | undefined
  /** Known where it matters: the file's endings differ, or the line has none. */
  ending?: 'LF' | 'CRLF' | 'none' | undefined
}

/** Neighbouring rows that are all context, or all one hunk: removed lines and those that replace them. */
export type Block = readonly Row[]

export function blocksOf({ hunks, moves = [], showsEndings }: FileDiff): Block[] {
  const rows: Row[] = []
  for (const [section, { beforeLine, afterLine, text }] of hunks.entries()) {
    const next = { before: beforeLine, after: afterLine }
    for (const line of text.split('\n')) {
      const last = rows.at(-1)
      if (line.startsWith('\\')) {
        if (last!.ending === 'CRLF') last!.text += '\r'
        last!.ending = 'none'
        continue
      }
      const gap = line.startsWith('~') ? Number(line.slice(2)) : undefined
      const sign = line[gap ? 1 : 0]!
      const number = sign === '-' ? next.before : next.after
      const move = moves.find(
        (other) => other.sign === sign && number >= other.line && number < other.line + other.count,
      )
      const row: Row = { section, sign, ...next, text: gap ? '' : line.slice(1), gap, move }
      if (showsEndings && !gap) {
        row.ending = row.text.endsWith('\r') ? 'CRLF' : 'LF'
        row.text = row.text.replace(/\r$/, '')
      }
      rows.push(row)
      if (sign !== '+') next.before += gap ?? 1
      if (sign !== '-') next.after += gap ?? 1
    }
  }
  const blocks = runsOf(
    rows,
    (row, previous) => row.section !== previous.section || isContext(row) !== isContext(previous),
  )
  for (const block of blocks) markWords(block)
  return blocks
}

export const isContext = (row: Row) => row.sign === ' '

/** The lines that these rows hold or stand for. */
export const countLines = (rows: readonly Row[]) =>
  rows.reduce((sum, row) => sum + (row.gap ?? 1), 0)

function markWords(block: Block): void {
  const rows = block.filter((row) => !isContext(row) && !row.gap && !row.move)
  const textsOf = (sign: string) => rows.filter((row) => row.sign === sign).map((row) => row.text)
  const marks = changedWords(textsOf('-'), textsOf('+'))
  for (const [index, row] of rows.entries()) row.marks = marks[index]
}

/** The start of the diff, and in it the start of both sides of each hunk. Undefined if that would hide only a little. */
export function foldBlocks(blocks: readonly Block[]): Block[] | undefined {
  if (blocks.flat().length <= UNFOLDED_ROWS * FOLD_MARGIN) return undefined
  const folded: Block[] = []
  for (const block of blocks) {
    if (folded.flat().length >= UNFOLDED_ROWS) break
    const sides = runsOf(block, (row, previous) => row.sign !== previous.sign)
    folded.push(sides.flatMap((side) => foldSide(side, UNFOLDED_ROWS / sides.length)))
  }
  // The button says as much as a gap at the very end would.
  const last = folded.pop()!
  return [...folded, last.at(-1)!.gap ? last.slice(0, -1) : last]
}

function foldSide(rows: readonly Row[], limit: number): readonly Row[] {
  if (rows.length <= limit * FOLD_MARGIN) return rows
  const gap = countLines(rows.slice(limit))
  return [...rows.slice(0, limit), { ...rows[limit]!, text: '', gap, marks: undefined }]
}
