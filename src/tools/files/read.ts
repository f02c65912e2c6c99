import * as v from 'valibot'
import { rangeOf, renderRows } from '../../anchors/rows.ts'
import { Budget, MAX_ROW_LENGTH } from '../../anchors/show.ts'
import { cellsPathOf, isNotebook } from '../../edit/notebook/paths.ts'
import type { Call } from '../../engine/call.ts'
import { withLock } from '../../engine/lock.ts'
import { notebookOf } from '../../engine/notebooks.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { readablePath } from '../../engine/paths.ts'
import { prepareForEdit } from '../../engine/warm-up.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { LineworkError, RaceError } from '../../errors.ts'
import { parseFile, whyUnparsed } from '../../syntax/declarations.ts'
import { findName } from '../../syntax/names.ts'
import { outlineOf } from '../../syntax/outline.ts'
import { statIfPresent } from '../../system/files/paths.ts'
import type { LineRange } from '../../text/line-map.ts'
import { count } from '../../text/words.ts'
import { mapSchema, readFolder, renderMap } from './folder.ts'
import { notebookSchema, outlineOfCells, renderCells, showCells } from './notebook.ts'
import { outlineSchema, renderOutline, showOutline } from './outline.ts'

/** The same window as dsh's own `read`. */
const MAX_ROWS = 2000
const MAX_BYTES = 50 * 1024
/** A line that is read on its own is shown whole up to this length, so that it can be given an anchor. */
const MAX_LONE_ROW_LENGTH = 40_000
const HOW_TO_ADD_A_CELL =
  'A `# %% [code]` line starts a cell: add, move or delete it with its rows.'

const parameters = v.object({
  file_path: v.string(),
  offset: v.optional(described(wholeNumber(0), 'First line, from 1')),
  limit: v.optional(described(wholeNumber(1), `Lines, at most ${MAX_ROWS}`)),
  encoding: v.optional(described(v.string(), 'If not UTF-8, e.g. gbk')),
  outline: v.optional(described(v.boolean(), 'Only declarations, with line ranges')),
  symbol: v.optional(described(v.string(), 'Only this one, e.g. Reader.next')),
  raw: v.optional(described(v.boolean(), "A notebook's JSON")),
})

const value = v.object({
  path: v.string(),
  offset: v.number(),
  totalLines: v.number(),
  anchors: v.array(v.string()),
  lines: v.array(v.string()),
  /** Present if the rows are an outline, and so are not neighbours. */
  outline: v.optional(outlineSchema),
  /** The qualified name and the last line of the declaration that was asked for. */
  symbol: v.optional(v.object({ name: v.string(), lastLine: v.number() })),
  /** Present if the rows are the cells of a notebook. */
  notebook: v.optional(notebookSchema),
  /** Present for a folder, which has no rows. */
  map: v.optional(mapSchema),
})

type Request = v.InferOutput<typeof parameters>

export const read = defineTool({
  name: 'read',
  group: 'files',
  writes: false,
  describe: ({ separator }) =>
    `Read a text file as rows \`anchor${separator}text\`. A row \`:N\` marks line N. A folder gives a map.`,
  guide: () => 'Read files with read, not cat.',
  parameters,
  aliases: { name: 'symbol' },
  value,

  async query(request, call) {
    const path = await readablePath(call, request.file_path)
    const isFolder = call.files.isLocal && statIfPresent(path)?.isDirectory()
    return isFolder ? readFolder(call, path, request.symbol) : readFile(call, path, request)
  },

  render(result, settings) {
    const { path, offset, lines, totalLines, symbol, notebook } = result
    if (result.map) return renderMap(path, result.map)
    if (totalLines === 0)
      return notebook ? `${path} has no cells. ${HOW_TO_ADD_A_CELL}` : `${path} is empty.`
    if (result.outline) return renderOutline(result, result.outline, settings)
    if (symbol && lines.length === 0) return `The body of ${symbol.name} in ${path} is empty.`
    const next = offset + lines.length
    const rest = next <= (symbol?.lastLine ?? totalLines) ? `\n(More: offset ${next})` : ''
    const heading = `${path}:${rangeOf(result)} of ${totalLines}`
    if (!notebook) return `${heading}\n${renderRows(result, settings)}${rest}`
    const legend = `${count(notebook.cells, 'cell')}; > marks output. ${HOW_TO_ADD_A_CELL}`
    return `${heading} (${legend})\n${renderCells(result, notebook, settings)}${rest}`
  },
})

async function readFile(
  call: Call,
  path: string,
  { offset, limit, encoding, outline, symbol, raw }: Request,
): Promise<v.InferOutput<typeof value>> {
  const open = (openFiles: OpenFiles) => openFiles.openReal(path, encoding || undefined)
  // Parsing is slow, so the lock is let go meanwhile.
  const early = outline || symbol ? (await withLock(call, open)).document : undefined
  const unparsed = early && whyUnparsed(early)
  const names = symbol && !outline ? [symbol] : undefined
  const parsed =
    early && (symbol || !unparsed) ? await parseFile(early, call.signal, names) : undefined
  const named = symbol ? findName(parsed!, path, symbol) : undefined

  return withLock(call, async (openFiles) => {
    const stored = await open(openFiles)
    const notebook = raw ? undefined : await notebookOf(stored.document)
    if (!raw && !notebook && isNotebook(path))
      openFiles.note('It is not a valid notebook of format 4, so these are its plain rows.')
    const file = notebook ? await openFiles.openReal(cellsPathOf(path)) : stored
    const { name, lineCount, content } = file.document
    if (parsed && !parsed.document.content.equals(content))
      throw new RaceError(`${name} keeps changing. Ask again once it is still.`)
    const whole = named?.range ?? { from: 0, to: lineCount }
    const range = windowOf(named ? symbol! : name, whole, offset, limit)
    const budget = new Budget({
      rows: MAX_ROWS,
      bytes: MAX_BYTES,
      rowOverhead: 0,
      maxRowLength: limit === 1 ? MAX_LONE_ROW_LENGTH : MAX_ROW_LENGTH,
    })

    const entries = notebook ? outlineOfCells(notebook) : parsed && outlineOf(parsed)
    const folded = outline && showOutline(openFiles, file, entries ?? [], range, budget)
    if (outline && !folded)
      openFiles.note(`No outline: ${unparsed ?? 'no declarations here'}. These are its plain rows.`)
    const excerpt =
      folded ||
      (notebook
        ? showCells(openFiles, file, notebook, range, budget)
        : openFiles.show(file, [range], budget)[0]!)
    if (excerpt.anchors.includes(''))
      openFiles.note(
        `A cut row has no anchor. Edit it with old_string${limit === 1 ? '' : ', or read it alone with limit 1'}.`,
      )
    if (lineCount === 1 && excerpt.lines[0]?.includes('\r'))
      openFiles.note(
        'Its lines end in a lone CR, which is no line break here, so it is one row. Edit it with old_string.',
      )
    file.view.wasRead ||= !folded
    call.access.observe?.(path, file.snapshot.version)
    prepareForEdit(call, path)
    return {
      path: name,
      totalLines: lineCount,
      ...excerpt,
      ...(named && { symbol: { name: named.declaration.path.join('.'), lastLine: whole.to } }),
    }
  })
}

/** The part of `whole` that `offset` and `limit` ask for. */
function windowOf(subject: string, whole: LineRange, offset = 0, limit = Infinity): LineRange {
  const from = Math.max(whole.from, offset - 1)
  if (from > whole.from && from >= whole.to) {
    const extent = whole.from > 0 ? `ends at line ${whole.to}` : `has ${count(whole.to, 'line')}`
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${subject} ${extent}, so offset ${offset} is past its end.`,
    )
  }
  return { from, to: Math.min(whole.to, from + limit) }
}
