/** What `grep` and `ast_grep` share: the place to search, and hits as anchored rows. */
import * as v from 'valibot'
import { excerptSchema, renderExcerpts, type RowStyle } from '../anchors/rows.ts'
import { Budget } from '../anchors/show.ts'
import { LineworkError } from '../errors.ts'
import { displayPath, statIfPresent } from '../system/files/paths.ts'
import { mergeRanges, type LineRange } from '../text/line-map.ts'
import { count } from '../text/words.ts'
import type { Call } from './call.ts'
import type { OpenFiles } from './open-files.ts'
import { readablePath } from './paths.ts'

export const MAX_HITS = 250
const MAX_ROWS = 600
const MAX_HIT_LENGTH = 500

export const fileSchema = v.object({
  path: v.string(),
  /** The one-based lines that match, of those shown. */
  hits: v.array(v.number()),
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

/** A zero-based line, and the rows to show for it. */
export interface Hit {
  readonly line: number
  readonly rows: readonly LineRange[]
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

/** Opens only the files whose rows fit in the result. */
export async function showHits(
  openFiles: OpenFiles,
  paths: Iterable<string>,
  hitsIn: (path: string) => Hit[] | Promise<Hit[]>,
): Promise<v.InferOutput<typeof fileSchema>[]> {
  const budget = new Budget({ rows: MAX_ROWS, maxRowLength: MAX_HIT_LENGTH, rowOverhead: 10 })
  const files: v.InferOutput<typeof fileSchema>[] = []
  let hitsLeft = MAX_HITS
  for (const path of [...paths].toSorted()) {
    if (hitsLeft <= 0 || budget.isSpent) break
    const name = openFiles.nameOf(path)
    const hits = (await hitsIn(path)).slice(0, hitsLeft)
    if (hits.length === 0) continue
    let lines = hits.map((hit) => hit.line)
    budget.bytes -= name.length
    try {
      const file = await openFiles.openReal(path)
      const excerpts = openFiles.show(
        file,
        mergeRanges(
          hits.flatMap((hit) => hit.rows),
          file.document.lineCount,
        ),
        budget,
      )
      const last = excerpts.at(-1)
      lines = lines.filter((line) => last && line < last.offset - 1 + last.lines.length)
      if (last) files.push({ path: name, hits: lines.map((line) => line + 1), excerpts })
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      const problem = error.message.replace(`${name} `, '')
      budget.bytes -= problem.length + lines.length * 6
      files.push({ path: name, hits: lines.map((line) => line + 1), excerpts: [], problem })
    }
    hitsLeft -= lines.length
  }
  return files
}

export function renderFileHits(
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
