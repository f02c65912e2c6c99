/** What `grep`, `ast_grep` and `lsp` share: the place to search, and hits as anchored rows. */
import * as v from 'valibot'
import { excerptSchema, renderExcerpts, type Excerpt, type RowStyle } from '../anchors/rows.ts'
import { Budget, type OpenFile } from '../anchors/show.ts'
import { LineworkError } from '../errors.ts'
import { displayPath, statIfPresent } from '../system/files/paths.ts'
import type { Document } from '../text/document.ts'
import { mergeRanges, type LineRange } from '../text/line-map.ts'
import type { Span } from '../text/spans.ts'
import { clip, count } from '../text/words.ts'
import type { Call } from './call.ts'
import type { OpenFiles } from './open-files.ts'
import { readablePath } from './paths.ts'

export const MAX_HITS = 250
const MAX_ROWS = 600
const MAX_HIT_LENGTH = 500
/** Of a long row, how much is shown before its hit. */
const LEAD_LENGTH = 100
/** A longer match shows its first rows and its last. */
const MAX_UNFOLDED_ROWS = 12
const FOLDED_ROWS = 4

export const fileSchema = v.object({
  path: v.string(),
  /** The one-based lines that match, of those shown. */
  hits: v.array(v.number()),
  /** How many hits the file has, shown or not. */
  total: v.optional(v.number()),
  /** What matched, as `line, start, end, line, start, end, ...`: one-based lines, and UTF-16 offsets into the rows of `excerpts`. */
  ranges: v.optional(v.array(v.number())),
  excerpts: v.array(excerptSchema),
  /** Why no rows can be shown. */
  problem: v.optional(v.string()),
})

export const hitsSchema = v.object({
  total: v.number(),
  totalFiles: v.number(),
  files: v.array(fileSchema),
})

export const placesSchema = v.object({
  ...fileSchema.entries,
  /** For each hit, the symbol's name or the diagnostic. */
  labels: v.optional(v.array(v.string())),
})

export type Places = v.InferOutput<typeof placesSchema>

export interface Hit {
  /** Zero-based. */
  readonly line: number
  /** The rows to show for it. */
  readonly rows: readonly LineRange[]
  /** What matched. */
  readonly spans?: readonly Omit<Span, 'text'>[]
  readonly label?: string | undefined
}

/** A file's first hits in the order of their lines, and the number of all. */
export interface FileHits {
  readonly hits: readonly Hit[]
  readonly total: number
}

/** The hit for matches that start in one line, with `context` rows around it. */
export function hitOf(spans: readonly Omit<Span, 'text'>[], context = 0): Hit {
  const line = spans[0]!.start.line
  const { end } = spans.at(-1)!
  // A match that ends with a line break does not reach into the next line.
  const to = end.column === 0 && end.line > line ? end.line : end.line + 1
  const rows =
    to - line <= MAX_UNFOLDED_ROWS
      ? [{ from: line - context, to: to + context }]
      : [
          { from: line - context, to: line + FOLDED_ROWS },
          { from: to - 1, to: to + context },
        ]
  return { line, rows, spans }
}

/** The real path of the local file or folder that a search starts at. */
export async function searchScope(
  call: Call,
  path: string | undefined,
): Promise<{ scope: string; isFolder: boolean }> {
  const scope = await readablePath(call, path || '.')
  const status = statIfPresent(scope)
  if (!status)
    throw new LineworkError(
      'NOT_FOUND',
      `${displayPath(call.root, scope)} does not exist. Check \`path\`, or leave it out.`,
    )
  if (!status.isFile() && !status.isDirectory())
    throw new LineworkError(
      'NOT_A_FILE',
      `${scope} is neither a file nor a folder. Name another path.`,
    )
  return { scope, isFolder: status.isDirectory() }
}

/** Shows the files in the order of `paths`, and opens only those whose rows fit. `hitsIn` gets no document for one that cannot be opened. */
export async function showHits(
  openFiles: OpenFiles,
  paths: Iterable<string>,
  hitsIn: (path: string, document: Document | undefined) => FileHits | Promise<FileHits>,
  { maxHits = MAX_HITS, maxRows = MAX_ROWS } = {},
): Promise<Places[]> {
  const budget = new Budget({ rows: maxRows, maxRowLength: MAX_HIT_LENGTH, rowOverhead: 10 })
  const files: Places[] = []
  let hitsLeft = maxHits
  for (const path of paths) {
    if (hitsLeft <= 0 || budget.isSpent) break
    const name = openFiles.nameOf(path)
    const opened = await openOrExplain(openFiles, path)
    const found = await hitsIn(path, typeof opened === 'string' ? undefined : opened.document)
    const wanted = found.hits.slice(0, hitsLeft)
    if (wanted.length === 0) continue
    budget.bytes -= wanted.reduce((sum, { label = '' }) => sum + label.length, name.length)
    if (typeof opened === 'string') budget.bytes -= opened.length + wanted.length * 6
    const { hits, ...rows } =
      typeof opened === 'string'
        ? { hits: wanted, excerpts: [], problem: opened }
        : showRowsOf(openFiles, opened, wanted, budget)
    if (hits.length === 0) continue
    files.push({
      path: name,
      hits: hits.map((hit) => hit.line + 1),
      total: found.total,
      ...(hits[0]!.label !== undefined && { labels: hits.map(({ label = '' }) => label) }),
      ...rows,
    })
    hitsLeft -= hits.length
  }
  return files
}

/** The file, or why it has no rows. */
async function openOrExplain(openFiles: OpenFiles, path: string): Promise<OpenFile | string> {
  try {
    const file = await openFiles.openReal(path)
    return file.document.lineCount > 0 ? file : 'empty'
  } catch (error) {
    if (!(error instanceof LineworkError)) throw error
    return error.message.replace(`${openFiles.nameOf(path)} `, '')
  }
}

/** Gives back the hits whose rows fit. */
function showRowsOf(
  openFiles: OpenFiles,
  file: OpenFile,
  wanted: readonly Hit[],
  budget: Budget,
): { hits: readonly Hit[]; excerpts: Excerpt[]; ranges: number[] } {
  const { document } = file
  const rows = mergeRanges(
    wanted.flatMap((hit) => hit.rows),
    document.lineCount,
  )
  const excerpts = openFiles.show(file, rows, budget)
  const last = excerpts.at(-1)
  const hits = wanted.filter(({ line }) => last && line < last.offset - 1 + last.lines.length)
  const spans = hits.flatMap((hit) => hit.spans ?? [])
  const ranges: number[] = []
  for (const { offset, lines } of excerpts) {
    for (const [index, row] of lines.entries()) {
      const line = offset - 1 + index
      const columns = spans
        .filter(({ start, end }) => start.line <= line && line <= end.line)
        .map(({ start, end }) => ({
          from: start.line === line ? start.column : 0,
          to: end.line === line ? end.column : Infinity,
        }))
      const cut =
        columns[0] && columns[0].to > MAX_HIT_LENGTH && row.length >= MAX_HIT_LENGTH
          ? cutAround(document.line(line), columns[0].from)
          : { text: row, shift: 0 }
      lines[index] = cut.text
      for (const { from, to } of columns) {
        const end = Math.min(to - cut.shift, cut.text.length)
        if (from >= cut.shift && from - cut.shift < end)
          ranges.push(line + 1, from - cut.shift, end)
      }
    }
  }
  return { hits, excerpts, ranges }
}

/** The part of a long line that holds `column`. A column of the line, less `shift`, is a column of `text`. */
function cutAround(line: string, column: number): { text: string; shift: number } {
  const start = column - LEAD_LENGTH
  if (start <= 0 || line.length <= MAX_HIT_LENGTH)
    return { text: clip(line, MAX_HIT_LENGTH), shift: 0 }
  const from = line.codePointAt(start - 1)! > 0xffff ? start - 1 : start
  return { text: `…${clip(line.slice(from), MAX_HIT_LENGTH - 1)}`, shift: from - 1 }
}

function renderFileHits(
  { path, hits, excerpts, problem }: v.InferOutput<typeof fileSchema>,
  style: RowStyle,
): string {
  return problem
    ? `${path}:${hits.join(',')} (${problem})`
    : renderExcerpts(path, excerpts, style, true)
}

/** `narrowers` names the arguments that would make the result smaller. */
export function renderHits(
  { total, totalFiles, files }: v.InferOutput<typeof hitsSchema>,
  style: RowStyle,
  narrowers: string,
): string {
  if (total === 0) return 'No matches.'
  const sections = files.map((file) => renderFileHits(file, style))
  const left = total - files.reduce((sum, file) => sum + file.hits.length, 0)
  const more =
    left > 0
      ? [
          `(${left} of ${count(total, 'hit')} in ${count(totalFiles, 'file')} left out. Narrow ${narrowers}.)`,
        ]
      : []
  return [...sections, ...more].join('\n')
}

export function renderPlaces(
  places: readonly Places[],
  total: number,
  style: RowStyle,
  withLabels: boolean,
): string {
  const sections = places.flatMap(({ labels = [], ...file }) => [
    renderFileHits(file, style),
    ...(withLabels ? labels.map((label, index) => `Line ${file.hits[index]}, ${label}`) : []),
  ])
  const left = total - places.reduce((sum, { hits }) => sum + hits.length, 0)
  return [
    ...sections,
    ...(left > 0 ? [`(${left} of ${count(total, 'result')} not shown)`] : []),
  ].join('\n')
}
