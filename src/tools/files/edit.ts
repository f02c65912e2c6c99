import * as v from 'valibot'
import { excerptSchema, renderExcerpts } from '../../anchors/rows.ts'
import { Budget } from '../../anchors/show.ts'
import type { ChangeSet } from '../../change/change-set.ts'
import { changedHunks } from '../../change/file-change.ts'
import { itemSchema } from '../../edit/items.ts'
import { planEdit } from '../../edit/plan-edit.ts'
import { countNoOp } from '../../engine/no-op-guard.ts'
import { aimAtCells, toNotebookChanges } from '../../engine/notebooks.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'
import { joinInclude } from '../../search/include.ts'
import { mergeRanges } from '../../text/line-map.ts'
import { mayNeedParse, prepareEdit } from './edit-prepare.ts'

const MAX_ITEMS = 10_000
const MAX_PREVIEW_ROWS = 100
const MAX_PREVIEW_RUN = 3
const MAX_PREVIEW_ROW_LENGTH = 300
/** These also have a meaning for the whole call. */
const CALL_FIELDS = new Set(['file_path', 'lines'])
const ITEM_FIELDS = Object.keys(itemSchema.entries).filter((field) => !CALL_FIELDS.has(field))

const previewSchema = v.array(v.object({ path: v.string(), excerpts: v.array(excerptSchema) }))

export const edit = defineTool({
  name: 'edit',
  group: 'files',
  writes: true,
  describe: ({ require_line_content, separator }) =>
    [
      'Edit files, all or nothing. Give old_string and new_string, or `edits`, whose items all refer to the files before the call.',
      'R is best a name, which needs no read: "@parse", "@Reader.next", "@parse:body", "@parse#2", a heading or a key path. It includes its comments and decorators. Spacing and commas are handled.',
      require_line_content
        ? `Or R is a whole row as shown, "ab${separator}its text", or a pair [first, last].`
        : 'Or R is an anchor, "ab", or an inclusive range, "ab-Qx".',
      '{replace:R,text} {after|before:R,text} (after:"$" appends; before a :body is its top) {delete:R} {move|copy:R,after|before:R,to?:FILE,indent?} {indent:±levels,in:R} {old_string,new_string,in?:R,replace_all?} {create:PATH,text} {rename:PATH,to} (updates imports) {remove:PATH}',
      'delete, move and copy take lists: "@a,@b". `to` may be a new file, and gets them at its end, below the text of a create. An old_string applies in lines that move.',
      'An item may have its own file_path. text is whole, indented lines, without anchors. With replace_all, file_path may be a folder.',
    ].join('\n'),
  guide: () =>
    'Change files with edit. Address declarations by name, without reading them first. An anchor stays valid until its own line changes, so do not read again between edits or after a refusal. Put related changes in one call.',
  parameters: v.object({
    file_path: v.optional(v.string()),
    edits: v.optional(v.pipe(v.array(itemSchema), v.maxLength(MAX_ITEMS))),
    old_string: v.optional(described(v.string(), 'Literal text that occurs once')),
    new_string: v.optional(v.string()),
    replace_all: v.optional(v.boolean()),
    include: v.optional(described(v.string(), 'Glob')),
    dry_run: v.optional(v.boolean()),
    lines: v.optional(wholeNumber(0)),
    exact: v.optional(described(v.boolean(), 'Keep text that looks like anchors')),
  }),
  value: v.object({
    ...changeReportSchema.entries,
    /** Present only in a dry run: rows that would change, as they are now. */
    preview: v.optional(previewSchema),
  }),

  /** The fields of a lone item, the built-in's `old_string` among them, may stand at the top. */
  reshape(sent) {
    const given = joinInclude(sent)
    const fields = ITEM_FIELDS.filter((field) => field in given)
    const rest = Object.fromEntries(Object.entries(given).filter(([key]) => !fields.includes(key)))
    const hasEdits =
      'edits' in given &&
      given.edits !== '' &&
      !(Array.isArray(given.edits) && given.edits.length === 0)
    if (!hasEdits)
      return { ...rest, edits: [Object.fromEntries(fields.map((field) => [field, given[field]]))] }
    const stray = fields.find((field) => given[field])
    if (stray)
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `\`${stray}\` cannot stand beside \`edits\`. Put it in an item.`,
      )
    return rest
  },

  takesTurns: ({ edits = [] }) => edits.some(mayNeedParse),

  isDryRun: ({ dry_run }) => dry_run ?? false,

  async plan(parameters, call) {
    const prepared = await prepareEdit(call, parameters)
    const { renames, skipped } = prepared
    const noteSkipped = () => {
      for (const note of skipped.flatMap((files) => files.notes())) call.notes.add(note)
    }
    const noteOldPaths = async () =>
      (await import('../../engine/import-edits.ts')).noteOldPaths(call, renames)
    return async (openFiles) => {
      const request = await aimAtCells(openFiles, prepared)
      const { firstFile, ...planned } = await planEdit(openFiles, request).finally(noteSkipped)
      const plan = {
        ...planned,
        ...(await toNotebookChanges(openFiles, planned)),
        choosesNames: true,
      }
      if (parameters.dry_run) {
        // Only with a quote is it unknown which lines change.
        const quotes = parameters.edits?.some((item) => item.old_string)
        const preview = quotes ? await showPreview(openFiles, planned.changes) : []
        return { ...plan, value: { preview } }
      }
      if (plan.changes.isEmpty && firstFile) countNoOp(firstFile, parameters)
      return renames.length > 0 ? { ...plan, followUp: noteOldPaths } : plan
    }
  },

  render({ preview, ...report }, settings) {
    const text = renderChangeReport(report, settings)
    if (!preview || report.files.length === 0) return text
    const rows = preview.map(({ path, excerpts }) => renderExcerpts(path, excerpts, settings, true))
    const heading = rows.length > 0 ? ['The first rows that would change:'] : []
    return ['Dry run, nothing written. It would have:', text, ...heading, ...rows].join('\n')
  },
})

/** The first rows of each run of lines that would go. */
async function showPreview(
  openFiles: OpenFiles,
  changes: ChangeSet,
): Promise<v.InferOutput<typeof previewSchema>> {
  const budget = new Budget({ rows: MAX_PREVIEW_ROWS, maxRowLength: MAX_PREVIEW_ROW_LENGTH })
  const preview: v.InferOutput<typeof previewSchema> = []
  for (const change of changes.files) {
    const file =
      change.from && change.to && !budget.isSpent && (await openFiles.tryOpen(change.from.path))
    if (!file) continue
    const ranges = changedHunks(change).map(({ before: { from, to } }) => ({
      from,
      to: Math.min(to, from + MAX_PREVIEW_RUN),
    }))
    const excerpts = openFiles.show(file, mergeRanges(ranges, file.document.lineCount), budget)
    if (excerpts.length > 0) preview.push({ path: file.document.name, excerpts })
  }
  return preview
}
