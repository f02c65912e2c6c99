/** `read` of a notebook: the rows of its cells, each with a few lines of its outputs, which have no anchors. */
import * as v from 'valibot'
import { renderRows, type Excerpt, type RowStyle } from '../../anchors/rows.ts'
import type { Budget, OpenFile } from '../../anchors/show.ts'
import type { Notebook } from '../../edit/notebook/notebook.ts'
import { clipOutputs } from '../../edit/notebook/outputs.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import type { OutlineEntry } from '../../syntax/outline.ts'
import type { LineRange } from '../../text/line-map.ts'

export const notebookSchema = v.object({
  cells: v.number(),
  /** `line` is the one-based last line of the cell. */
  outputs: v.array(v.object({ line: v.number(), lines: v.array(v.string()) })),
})

type NotebookValue = v.InferOutput<typeof notebookSchema>

export function showCells(
  openFiles: OpenFiles,
  file: OpenFile,
  { cells }: Notebook,
  range: LineRange,
  budget: Budget,
): Excerpt & { notebook: NotebookValue } {
  const excerpts: Excerpt[] = []
  const outputs: NotebookValue['outputs'] = []
  for (const cell of cells) {
    const end = cell.line + cell.pieces.length + 1
    const part = { from: Math.max(cell.line, range.from), to: Math.min(end, range.to) }
    if (part.from >= part.to) continue
    const [excerpt] = openFiles.show(file, [part], budget)
    if (excerpt) excerpts.push(excerpt)
    if (!excerpt || part.from + excerpt.lines.length < end) break
    const lines = clipOutputs(cell.outputs)
    if (lines.length > 0) outputs.push({ line: end, lines })
    budget.bytes -= Buffer.byteLength(lines.join('\n> '))
  }
  // An empty notebook, too, now counts as seen.
  if (cells.length === 0) openFiles.show(file, [range], budget)
  return {
    offset: range.from + 1,
    anchors: excerpts.flatMap((excerpt) => excerpt.anchors),
    lines: excerpts.flatMap((excerpt) => excerpt.lines),
    notebook: { cells: cells.length, outputs },
  }
}

/** Each cell, by its marker and its first line. */
export function outlineOfCells({ cells }: Notebook): OutlineEntry[] {
  return cells.map(({ line, pieces }) => ({
    from: line,
    to: line + pieces.length + 1,
    rows: pieces.length > 0 ? [line, line + 1] : [line],
  }))
}

export function renderCells(
  { offset, anchors, lines }: Excerpt,
  { outputs }: NotebookValue,
  style: RowStyle,
): string {
  const sections: string[] = []
  let from = 0
  for (const output of [...outputs, { line: offset + lines.length - 1, lines: [] }]) {
    const to = output.line - offset + 1
    const rows = {
      offset: offset + from,
      anchors: anchors.slice(from, to),
      lines: lines.slice(from, to),
    }
    if (to > from) sections.push(renderRows(rows, style))
    sections.push(...output.lines.map((line) => `> ${line}`))
    from = to
  }
  return sections.join('\n')
}
