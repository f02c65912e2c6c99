import * as v from 'valibot'
import type { Call } from '../../engine/call.ts'
import { readablePath } from '../../engine/paths.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { planUndo } from '../../engine/undo.ts'
import { LineworkError } from '../../errors.ts'
import type { Entry } from '../../history/entries.ts'
import { History, type Direction } from '../../history/history.ts'
import { requireNoOverlap } from '../../history/revert.ts'
import { selectByNumber, selectNewest, type Spelling } from '../../history/select.ts'
import { displayPath } from '../../system/files/paths.ts'

export const undoLastEdit = defineTool({
  name: 'undo_last_edit',
  group: 'undo',
  writes: true,
  describe: () =>
    'Take back your last file-changing call, whole. Repeat to go further back. Later changes to other lines are kept.',
  parameters: v.object({
    file_path: v.optional(described(v.string(), 'The last call that touched this file')),
    redo: v.optional(v.boolean()),
    id: v.optional(described(wholeNumber(0), 'A change by its number')),
  }),
  value: v.object({
    ...changeReportSchema.entries,
    reverted: v.optional(v.object({ id: v.number(), tool: v.string(), redo: v.boolean() })),
  }),

  async plan({ file_path, redo = false, id }, call) {
    const direction = redo ? 'redo' : 'undo'
    const path = file_path ? await readablePath(call, file_path) : undefined
    const select = (history: History) => [
      id
        ? selectByNumber(history, id, direction, spell)
        : ownNewest(history, call, direction, path),
    ]
    const planStep = await planUndo(call, {
      select,
      onPurpose:
        id || redo
          ? undefined
          : (entry) => `Pass id: ${entry.id} only if the user wants that undone.`,
    })
    return async (openFiles) => {
      const { entries, ...plan } = await planStep(openFiles)
      const originals = new History(call.store).originalsOf(entries[0]!)
      const original =
        originals.length === 1 ? originals[0]! : { id: entries[0]!.id, tool: 'the turn of undo' }
      if (plan.conflicts.length > 0 && !id && !redo)
        call.notes.add(
          `That was change #${original.id}. \`file_path\` or \`id\` reaches earlier ones.`,
        )
      return {
        ...requireNoOverlap(plan, openFiles.nameOf),
        value: { reverted: { id: original.id, tool: original.tool, redo } },
      }
    }
  },

  render({ reverted, ...report }, settings) {
    const heading = reverted
      ? [`${reverted.redo ? 'Redid' : 'Undid'} ${reverted.tool} #${reverted.id}.`]
      : []
    return [...heading, renderChangeReport(report, settings)].join('\n')
  },
})

const spell: Spelling = (direction, id) =>
  `\`id: ${id}${direction === 'redo' ? ', redo: true' : ''}\``

function ownNewest(
  history: History,
  { root, session }: Call,
  direction: Direction,
  path: string | undefined,
): Entry {
  const entry = selectNewest(history, direction, { session: session.id, path })
  if (entry) return entry
  const where = path === undefined ? '' : ` in ${displayPath(root, path)}`
  const [others] =
    direction === 'undo' && path !== undefined
      ? history.list({ path, openTo: direction, limit: 1 })
      : []
  const hint = others
    ? ` Its last change, #${others.id}, is another session's: pass that as \`id\` only if the user wants it undone.`
    : ''
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    `This session has nothing to ${direction}${where}.${hint}`,
  )
}
