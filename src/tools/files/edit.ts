import * as v from 'valibot'
import { itemSchema } from '../../edit/items.ts'
import { planEdit } from '../../edit/plan-edit.ts'
import { countNoOp } from '../../engine/no-op-guard.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'

const MAX_ITEMS = 10_000
const ITEM_FIELDS = Object.keys(itemSchema.entries).filter((field) => field !== 'file_path')

export const edit = defineTool({
  name: 'edit',
  group: 'files',
  writes: true,
  describe: ({ require_line_content, separator }) =>
    [
      'Edit files, all or nothing. Give old_string and new_string, or `edits`, whose items all refer to the files before the call.',
      require_line_content
        ? `A is a whole row as shown, "ab${separator}its text"; R is one, or a pair [first, last].`
        : 'A is an anchor, "ab"; R is one, or an inclusive range, "ab-Qx".',
      '{replace:R,text} {after|before:A,text} (after:"$" appends) {delete:R} {move|copy:R,after|before:A,from_path?,indent?} {indent:±levels,in:R} {old_string,new_string,in?:R,replace_all?}',
      'An item may have its own file_path. text is whole lines, without anchors.',
    ].join('\n'),
  guide: () =>
    'Change files with edit. An anchor stays valid until its own line changes, and results show the new ones, so do not read again between edits or after a refusal. Put related changes in one call.',
  parameters: v.object({
    file_path: v.optional(v.string()),
    edits: v.optional(v.pipe(v.array(itemSchema), v.maxLength(MAX_ITEMS))),
    old_string: v.optional(described(v.string(), 'Literal text that occurs once')),
    new_string: v.optional(v.string()),
    replace_all: v.optional(v.boolean()),
    exact: v.optional(described(v.boolean(), 'Keep text that looks like anchors')),
  }),
  value: changeReportSchema,

  /** The fields of a lone item, the built-in's `old_string` among them, may stand at the top. */
  reshape(given) {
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

  plan: (parameters) => async (openFiles) => {
    const { changes, files } = await planEdit(openFiles, {
      filePath: parameters.file_path,
      items: parameters.edits ?? [],
      exact: parameters.exact ?? false,
    })
    if (changes.isEmpty && files[0]) countNoOp(files[0], parameters)
    return { changes }
  },

  render: renderChangeReport,
})
