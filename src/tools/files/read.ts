import * as v from 'valibot'
import { rangeOf, renderRows } from '../../anchors/rows.ts'
import { Budget, MAX_ROW_LENGTH } from '../../anchors/show.ts'
import { withLock } from '../../engine/lock.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { readablePath } from '../../engine/paths.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'
import { count } from '../../text/words.ts'
import { outlineSchema, parseOutline, renderOutline, showOutline } from './outline.ts'

/** The same window as dsh's own `read`. */
const MAX_ROWS = 2000
const MAX_BYTES = 50 * 1024
/** A line that is read on its own is shown whole up to this length, so that it can be given an anchor. */
const MAX_LONE_ROW_LENGTH = 40_000

export const read = defineTool({
  name: 'read',
  group: 'files',
  writes: false,
  describe: ({ separator }) =>
    `Read a text file as rows \`anchor${separator}text\`. A row \`:N\` marks line N.`,
  guide: () => 'Read files with read, not cat.',
  parameters: v.object({
    file_path: v.string(),
    offset: v.optional(described(wholeNumber(0), 'First line, from 1')),
    limit: v.optional(described(wholeNumber(1), `Lines, at most ${MAX_ROWS}`)),
    encoding: v.optional(described(v.string(), 'If not UTF-8, e.g. gbk')),
    outline: v.optional(described(v.boolean(), 'Only declarations, with line ranges')),
  }),
  value: v.object({
    path: v.string(),
    offset: v.number(),
    totalLines: v.number(),
    anchors: v.array(v.string()),
    lines: v.array(v.string()),
    /** Present if the rows are an outline, and so are not neighbours. */
    outline: v.optional(outlineSchema),
  }),

  async query({ file_path, offset, limit, encoding, outline }, call) {
    const path = await readablePath(call, file_path)
    const open = (openFiles: OpenFiles) => openFiles.openReal(path, encoding || undefined)
    const parsed = outline
      ? await parseOutline((await withLock(call, open)).document, call.signal)
      : undefined
    return withLock(call, async (openFiles) => {
      const file = await open(openFiles)
      const { name, lineCount } = file.document
      const from = (offset || 1) - 1
      if (from > 0 && from >= lineCount)
        throw new LineworkError(
          'BAD_ARGUMENTS',
          `${name} has ${count(lineCount, 'line')}, so offset ${offset} is past its end.`,
        )
      const budget = new Budget({
        rows: MAX_ROWS,
        bytes: MAX_BYTES,
        rowOverhead: 0,
        maxRowLength: limit === 1 ? MAX_LONE_ROW_LENGTH : MAX_ROW_LENGTH,
      })
      const folded =
        parsed &&
        showOutline(openFiles, file, parsed, { from, to: from + (limit ?? lineCount) }, budget)
      const excerpt =
        folded ?? openFiles.show(file, [{ from, to: from + (limit ?? MAX_ROWS) }], budget)[0]!
      if (excerpt.anchors.includes('')) {
        openFiles.note(
          `A cut row has no anchor. Edit it with old_string${limit === 1 ? '' : ', or read it alone with limit 1'}.`,
        )
      }
      if (lineCount === 1 && excerpt.lines[0]?.includes('\r'))
        openFiles.note(
          'Its lines end in a lone CR, which is no line break here, so it is one row. Edit it with old_string.',
        )
      file.view.wasRead ||= !folded
      call.access.observe?.(file.path, file.snapshot.version)
      return {
        path: name,
        offset: excerpt.offset,
        totalLines: lineCount,
        anchors: excerpt.anchors,
        lines: excerpt.lines,
        ...(folded && { outline: folded.outline }),
      }
    })
  },

  render(value, settings) {
    if (value.totalLines === 0) return `${value.path} is empty.`
    if (value.outline) return renderOutline(value, value.outline, settings)
    const next = value.offset + value.lines.length
    const rest = next <= value.totalLines ? `\n(More: offset ${next})` : ''
    return `${value.path}:${rangeOf(value)} of ${value.totalLines}\n${renderRows(value, settings)}${rest}`
  },
})
