/** What a change answers: what went out, the new rows with their anchors, and a little context. */
import * as v from 'valibot'
import { excerptSchema, renderExcerpts, type Excerpt, type RowStyle } from '../anchors/rows.ts'
import type { Budget, OpenFile } from '../anchors/show.ts'
import type { ChangeSet } from '../change/change-set.ts'
import { modeLabel } from '../change/file-change.ts'
import type { Document } from '../text/document.ts'
import { mergeRanges, sizeOf, widen, type Hunk, type LineRange } from '../text/line-map.ts'
import { clip, count, truncateList } from '../text/words.ts'
import type { OpenFiles } from './open-files.ts'
import { problemsSchema } from './problems.ts'

const fileReportSchema = v.object({
  path: v.string(),
  action: v.picklist(['edited', 'created', 'deleted', 'renamed']),
  /** The old path of a renamed file. */
  from: v.optional(v.string()),
  added: v.number(),
  removed: v.number(),
  /** In octal, if it was altered. */
  mode: v.optional(v.object({ before: v.string(), after: v.string() })),
  excerpts: v.array(excerptSchema),
  /** What became of items whose rows are not shown, such as "10-40: moved @parse from a.ts". */
  summaries: v.optional(v.array(v.string())),
  /** Changed places for which no rows are shown. */
  unshown: v.optional(v.number()),
})

/** The value of every tool that writes. With no files, nothing changed. */
export const changeReportSchema = v.object({
  /** The journal entry. */
  id: v.optional(v.number()),
  files: v.array(fileReportSchema),
  ...problemsSchema.entries,
})

export type FileReport = v.InferOutput<typeof fileReportSchema>
export type ChangeReport = v.InferOutput<typeof changeReportSchema>

/** A longer run of new rows shows only its two ends. */
const MAX_UNFOLDED_LENGTH = 16
const FOLDED_END_ROWS = 4
const MAX_REMOVED_TEXT_LENGTH = 120
const MAX_FILES_LISTED = 60
const MAX_SUMMARIES_LISTED = 100
const MAX_RUNS_WITH_PATH = 4

/** What a change does to each file, without rows. */
export function summarize(changes: ChangeSet, nameOf: (path: string) => string): FileReport[] {
  return changes.stat(nameOf).map((file) => Object.assign(file, { excerpts: [] }))
}

/** With `isBrief`, only the two end rows of each run of new lines. */
export function showHunks(
  openFiles: OpenFiles,
  file: OpenFile,
  before: Document | undefined,
  hunks: readonly Hunk[],
  budget: Budget,
  isBrief = false,
): Pick<FileReport, 'excerpts' | 'unshown'> {
  const context = isBrief ? 0 : openFiles.settings.context_lines
  const wanted = hunks.slice(0, Math.max(0, budget.rows)).flatMap(({ after }): LineRange[] => {
    if (isBrief && sizeOf(after) > 0)
      return [after.from, after.to - 1].map((from) => ({ from, to: from + 1 }))
    if (sizeOf(after) <= MAX_UNFOLDED_LENGTH)
      return [widen(after, Math.max(sizeOf(after) === 0 ? 1 : 0, context))]
    return [
      { from: after.from - context, to: after.from + FOLDED_END_ROWS },
      { from: after.to - FOLDED_END_ROWS, to: after.to + context },
    ]
  })
  const excerpts = openFiles.show(file, mergeRanges(wanted, file.document.lineCount), budget)
  let unshown = 0
  let next = 0
  for (const hunk of hunks) {
    const line = hunk.after.from + 1
    while (next < excerpts.length && excerpts[next]!.offset + excerpts[next]!.lines.length < line)
      next++
    const excerpt: Excerpt | undefined = excerpts[next]
    if (!excerpt) unshown += Number(file.document.lineCount > 0)
    else if (before && !isBrief && sizeOf(hunk.before) > 0) {
      const textOf = (index: number) => clip(before.line(index), MAX_REMOVED_TEXT_LENGTH)
      excerpt.removed ??= []
      excerpt.removed.push({
        line,
        count: sizeOf(hunk.before),
        first: textOf(hunk.before.from),
        last: textOf(hunk.before.to - 1),
      })
    }
  }
  return { excerpts, ...(unshown > 0 && { unshown }) }
}

export function renderChangeReport({ files }: ChangeReport, style: RowStyle): string {
  if (files.length === 0) return 'Nothing changed: the file already reads that way.'
  const sections = files.slice(0, MAX_FILES_LISTED).flatMap((file) => {
    const verb = file.action[0]!.toUpperCase() + file.action.slice(1)
    const counts = `${file.added ? ` +${file.added}` : ''}${file.removed ? ` -${file.removed}` : ''}`
    let heading = `${verb} ${file.from ? `${file.from} to ` : ''}${file.path}${counts}${modeLabel(file)}`
    const summaries = file.summaries?.map((summary) => `  ${summary}`) ?? []
    if (summaries.length > 0) heading += `\n${truncateList(summaries, MAX_SUMMARIES_LISTED, '\n')}`
    if (file.excerpts.length === 0) return [heading]
    const isSparse = file.excerpts.length > MAX_RUNS_WITH_PATH
    return [
      heading,
      renderExcerpts(file.path, file.excerpts, style, isSparse),
      ...(file.unshown ? [`(${count(file.unshown, 'more change')} not shown)`] : []),
    ]
  })
  if (files.length > MAX_FILES_LISTED)
    sections.push(`(and ${count(files.length - MAX_FILES_LISTED, 'more file')})`)
  return sections.join('\n')
}
