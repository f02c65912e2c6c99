/** `read` with `outline`: a row for each declaration, under its line range. The folded lines are not shown, so they do not count as seen. */
import * as v from 'valibot'
import { renderRows, type Excerpt, type RowStyle } from '../../anchors/rows.ts'
import type { Budget, OpenFile } from '../../anchors/show.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import type { OutlineEntry } from '../../syntax/outline.ts'
import type { LineRange } from '../../text/line-map.ts'
import { lineLabel } from '../../text/words.ts'

/** One-based and inclusive. The arrays run parallel to the rows. */
export const outlineSchema = v.object({
  numbers: v.array(v.number()),
  firstLines: v.array(v.number()),
  lastLines: v.array(v.number()),
  /** The offset to go on from, if the outline was cut. */
  next: v.optional(v.number()),
})

type Outline = v.InferOutput<typeof outlineSchema>

/** What a line range costs beside its row. */
const RANGE_BYTES = 14

/** The rows of `entries` that lie within `range`. Undefined if there are none. */
export function showOutline(
  openFiles: OpenFiles,
  file: OpenFile,
  entries: readonly OutlineEntry[],
  range: LineRange,
  budget: Budget,
): (Excerpt & { outline: Outline }) | undefined {
  const wanted = entries
    .flatMap(({ from, to, rows }) => rows.map((line) => ({ from, to, line })))
    .filter(({ line }) => line >= range.from && line < range.to)
  if (wanted.length === 0) return undefined
  const rows: Excerpt[] = []
  for (const { line } of wanted) {
    const [row] = openFiles.show(file, [{ from: line, to: line + 1 }], budget)
    if (!row?.lines.length) break
    rows.push(row)
    budget.bytes -= RANGE_BYTES
  }
  const shown = wanted.slice(0, rows.length)
  const next = wanted[rows.length]
  return {
    offset: range.from + 1,
    anchors: rows.flatMap((row) => row.anchors),
    lines: rows.flatMap((row) => row.lines),
    outline: {
      numbers: rows.map((row) => row.offset),
      firstLines: shown.map(({ from }) => from + 1),
      lastLines: shown.map(({ to }) => to),
      ...(next && { next: next.line + 1 }),
    },
  }
}

export function renderOutline(
  { path, totalLines, anchors, lines }: Excerpt & { path: string; totalLines: number },
  { numbers, firstLines, lastLines, next }: Outline,
  style: RowStyle,
): string {
  const labels = firstLines.map((first, index) => lineLabel(first - 1, lastLines[index]!))
  const rows = numbers.map((offset, index) => {
    const row = renderRows({ offset, anchors: [anchors[index]!], lines: [lines[index]!] }, style)
    return labels[index] === labels[index - 1] ? row : `:${labels[index]}\n${row}`
  })
  const rest = next ? [`(More: offset ${next})`] : []
  return [`${path}: outline of ${totalLines} lines`, ...rows, ...rest].join('\n')
}
