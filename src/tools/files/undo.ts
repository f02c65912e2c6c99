import * as v from 'valibot'
import { LineworkError } from '../../errors.ts'
import { findEntries, reverterOf, type Entry } from '../../history/entries.ts'
import { refuseUnfinished, stopAtInterrupted } from '../../history/interrupted.ts'
import { lastEntry, planUndo } from '../../history/undo.ts'
import { atDesk } from '../../engine/lock.ts'
import { commitPlan } from '../../engine/commit.ts'
import type { Desk } from '../../engine/open-files.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'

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

  run: ({ file_path, redo = false, id }, call) =>
    atDesk(call, async (desk) => {
      const entry = id
        ? entryById(desk, id, redo)
        : ownLastEntry(
            desk,
            redo ? 'redo' : 'undo',
            file_path ? await desk.resolve(file_path) : undefined,
          )
      const original = originalOf(desk, entry)
      const plan = await planUndo(call, [entry], desk.nameOf).catch((error: unknown) => {
        if (!id && !redo)
          call.notes.add(
            `That was change #${original.id}. \`file_path\` or \`id\` reaches earlier ones.`,
          )
        throw error
      })
      const report = await commitPlan(desk, plan)
      const tool = original.reverts.length > 1 ? 'the turn of undo' : original.tool
      return { ...report, reverted: { id: original.id, tool, redo: entry.kind === 'undo' } }
    }),

  render({ reverted, ...report }, settings) {
    const heading = reverted
      ? [`${reverted.redo ? 'Redid' : 'Undid'} ${reverted.tool} #${reverted.id}.`]
      : []
    return [...heading, renderChangeReport(report, settings)].join('\n')
  },
})

function ownLastEntry(
  { call, nameOf }: Desk,
  direction: 'undo' | 'redo',
  path: string | undefined,
): Entry {
  const entry = lastEntry(call.store, call.session.id, direction, path)
  if (direction === 'undo')
    stopAtInterrupted(
      call.store,
      entry,
      ({ session }, paths) =>
        session === call.session.id && (path === undefined || paths.includes(path)),
    )
  if (entry) return entry
  const where = path === undefined ? '' : ` in ${nameOf(path)}`
  const others =
    direction === 'undo' && path !== undefined
      ? lastEntry(call.store, undefined, direction, path)
      : undefined
  const hint = others
    ? ` Its last change, #${others.id}, is another session's: pass that as \`id\` only if the user wants it undone.`
    : ''
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    `This session has nothing to ${direction}${where}.${hint}`,
  )
}

/** A change keeps its number through undos and redos: the entry to revert is the last of that chain. */
function entryById({ call }: Desk, id: number, redo: boolean): Entry {
  let entry = findEntries(call.store, 'id = ?', id)[0]
  if (!entry) throw new LineworkError('NOTHING_TO_UNDO', `There is no change #${id}.`)
  if (entry.state === 'pending' || entry.state === 'failed')
    throw refuseUnfinished(call.store, entry)
  while (entry.state === 'reverted') {
    entry = reverterOf(call.store, entry)
    if (entry.reverts.length > 1)
      throw new LineworkError(
        'NOTHING_TO_UNDO',
        `Change #${id} was taken back together with others, by #${entry.id}. Use that id for them all.`,
      )
  }
  if (
    entry.state === 'done' &&
    (entry.id === id ? !redo || entry.kind === 'undo' : redo === (entry.kind === 'undo'))
  )
    return entry
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    redo
      ? `Change #${id} is in effect, so there is nothing to redo.`
      : `Change #${id} is not in effect. To bring it back, add redo: true.`,
  )
}

/** The undo of several entries at once starts a chain of its own. */
function originalOf({ call }: Desk, entry: Entry): Entry {
  let original = entry
  while (original.reverts.length === 1)
    original = findEntries(call.store, 'id = ?', original.reverts[0]!)[0]!
  return original
}
