/** `read` with `outline`: one row for each declaration, under its line range. The folded lines are not shown, so they do not count as seen. */
import * as v from 'valibot'
import { renderRows, type Excerpt, type RowStyle } from '../../anchors/rows.ts'
import type { Budget, OpenFile } from '../../anchors/show.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { RaceError } from '../../errors.ts'
import { listDeclarations } from '../../syntax/declarations.ts'
import { languageOf, MAX_PARSED_BYTES } from '../../syntax/languages.ts'
import { outlineOf } from '../../syntax/outline.ts'
import type { Document } from '../../text/document.ts'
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

/** Parsing is slow, so it is done before the store's lock is taken. */
export async function parseOutline(document: Document, signal: AbortSignal | undefined) {
  return { content: document.content, declarations: await listDeclarations(document, signal) }
}

/** The declarations that are named within `range`. Undefined, with a note, where a plain read has to do. */
export function showOutline(
  openFiles: OpenFiles,
  file: OpenFile,
  { content, declarations }: Awaited<ReturnType<typeof parseOutline>>,
  range: LineRange,
  budget: Budget,
): (Excerpt & { outline: Outline }) | undefined {
  const { document } = file
  if (!content.equals(document.content))
    throw new RaceError(`${document.name} keeps changing. Ask again once it is still.`)
  const entries = outlineOf(document, declarations ?? []).filter(
    ({ line }) => line >= range.from && line < range.to,
  )
  if (entries.length === 0) {
    const reason = declarations
      ? 'no declarations here'
      : languageOf(document.name)
        ? `the file is over ${MAX_PARSED_BYTES >> 20} MiB`
        : 'no grammar for this kind of file'
    openFiles.note(`No outline: ${reason}. These are its plain rows.`)
    return undefined
  }
  const rows: Excerpt[] = []
  for (const { line } of entries) {
    if (budget.isSpent) break
    rows.push(...openFiles.show(file, [{ from: line, to: line + 1 }], budget))
    budget.bytes -= RANGE_BYTES
  }
  const shown = entries.slice(0, rows.length)
  const next = entries[rows.length]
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
  outline: Outline,
  style: RowStyle,
): string {
  const rows = outline.numbers.map((offset, index) => {
    const row = renderRows({ offset, anchors: [anchors[index]!], lines: [lines[index]!] }, style)
    return `:${lineLabel(outline.firstLines[index]! - 1, outline.lastLines[index]!)}\n${row}`
  })
  return [
    `${path}: outline of ${totalLines} lines`,
    ...rows,
    ...(outline.next ? [`(More: offset ${outline.next})`] : []),
  ].join('\n')
}
