import * as v from 'valibot'
import type { Call } from '../../engine/call.ts'
import { readablePath } from '../../engine/paths.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { limitsOfUndo, previewUndo } from '../../engine/undo-preview.ts'
import { planUndo } from '../../engine/undo.ts'
import { LineworkError } from '../../errors.ts'
import type { Entry } from '../../history/entries.ts'
import { History, type Direction } from '../../history/history.ts'
import { requireNoOverlap } from '../../history/revert.ts'
import {
  changeNumbers,
  selectByNumber,
  selectNewest,
  selectStanding,
  type Spelling,
} from '../../history/select.ts'
import { displayPath, isInside } from '../../system/files/paths.ts'
import { truncateList } from '../../text/words.ts'

const MAX_NAMED_FILES = 10

export const undoLastEdit = defineTool({
  name: 'undo_last_edit',
  group: 'undo',
  writes: true,
  describe: () =>
    'Take back your last file-changing call, whole. Repeat to go further back. Later changes to other lines are kept.',
  parameters: v.object({
    file_path: v.optional(described(v.string(), 'The last call that touched this file')),
    redo: v.optional(v.boolean()),
    id: v.optional(described(wholeNumber(0), "A change by its number, a shell command's too")),
    since: v.optional(described(wholeNumber(0), 'That change and all your later ones')),
    dry_run: v.optional(v.boolean()),
  }),
  value: v.object({
    ...changeReportSchema.entries,
    /** `id` is the first of the changes. With `count`, there are that many. */
    reverted: v.optional(
      v.object({
        id: v.number(),
        tool: v.string(),
        redo: v.boolean(),
        count: v.optional(v.number()),
      }),
    ),
  }),
  isDryRun: ({ dry_run = false }) => dry_run,

  async plan({ file_path, redo = false, id, since }, call) {
    if (since && (id || redo))
      throw new LineworkError(
        'BAD_ARGUMENTS',
        '`since` goes with neither `id` nor `redo`. Give one of them.',
      )
    const direction = redo ? 'redo' : 'undo'
    const path = file_path ? await readablePath(call, file_path) : undefined
    const isBare = !id && !since && !redo
    const select = (history: History) => {
      if (since) return ownSince(history, call, since)
      return [
        id
          ? selectByNumber(history, id, direction, spell)
          : ownNewest(history, call, direction, path),
      ]
    }
    /** A person may have saved these while the command ran, so they go only if they are named. */
    const unsureIn = ({ observed }: Entry) =>
      (observed?.unsure ?? [])
        .map((file) => file.path)
        .filter((own) => !path || !isInside(path, own))
    const planStep = await planUndo(call, {
      select,
      exclude: unsureIn,
      named: path ? [path] : [],
      onPurpose: isBare
        ? (entry) => `Pass id: ${entry.id} only if the user wants that undone.`
        : undefined,
    })
    return async (openFiles) => {
      const plan = await planStep(openFiles)
      const { entries } = plan
      const history = new History(call.store)
      const originals = entries.flatMap((entry) => history.originalsOf(entry))
      const first = originals.reduce((oldest, entry) => (entry.id < oldest.id ? entry : oldest))
      if (isBare) noteLaterCommands(history, call, first.id)
      if (isBare && plan.conflicts.length > 0)
        call.notes.add(
          `That was change #${first.id}. \`file_path\` or \`id\` reaches earlier ones.`,
        )
      requireNoOverlap(plan, openFiles.nameOf)

      const unsure = [...new Set(entries.flatMap(unsureIn))].map(openFiles.nameOf)
      if (unsure.length > 0)
        call.notes.add(
          `Left as they are, since the user may have saved them while the command ran: ${truncateList(unsure, MAX_NAMED_FILES)}. To take one back too, also pass it or its folder as \`file_path\`.`,
        )
      if (plan.changes.isEmpty && plan.reverts.as === 'change')
        throw new LineworkError(
          'NOTHING_TO_UNDO',
          `There is nothing else to take back in ${changeNumbers(entries)}.`,
        )
      if (plan.changes.isEmpty && !redo)
        call.notes.add(
          `That change was no longer in its files. If it comes back, as from a stash, undo #${first.id} by its number.`,
        )
      if (entries.some((entry) => entry.observed))
        for (const limit of limitsOfUndo(previewUndo(openFiles, plan))) call.notes.add(limit)
      const count = originals.length > 1 ? { count: originals.length } : {}
      return { ...plan, value: { reverted: { id: first.id, tool: first.tool, redo, ...count } } }
    }
  },

  render({ id, reverted, files }, settings) {
    const report = renderChangeReport({ files }, settings)
    if (!reverted) return report
    const [did, would] = reverted.redo ? ['Redid', 'redo'] : ['Undid', 'undo']
    const what = reverted.count ? `${reverted.count} changes from` : reverted.tool
    return `${id ? `#${id} ${did}` : `Dry run: nothing was written. It would ${would}`} ${what} #${reverted.id}.\n${report}`
  },
})

const spell: Spelling = (direction, id) =>
  `\`id: ${id}${direction === 'redo' ? ', redo: true' : ''}\``

function ownNewest(
  history: History,
  call: Call,
  direction: Direction,
  path: string | undefined,
): Entry {
  const { root, session } = call
  const entry = selectNewest(history, direction, { session: session.id, path, by: 'tools' })
  if (entry) return entry
  if (direction === 'undo') noteLaterCommands(history, call, 0)
  const where = path === undefined ? '' : ` in ${displayPath(root, path)}`
  const [others] =
    direction === 'undo' && path !== undefined
      ? history.list({ path, openTo: direction, limit: 1 })
      : []
  const hint =
    others && others.session !== session.id
      ? ` Its last change, #${others.id}, is another session's: pass that as \`id\` only if the user wants it undone.`
      : ''
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    `This session has nothing to ${direction}${where}.${hint}`,
  )
}

function ownSince(history: History, { session }: Call, since: number): Entry[] {
  if (!history.get(since))
    throw new LineworkError('NOTHING_TO_UNDO', `There is no change #${since}.`)
  const entries = selectStanding(history, history.list({ family: session.id, sinceId: since }))
  if (entries.length > 0) return entries
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    `This session has no change in effect from #${since} on.`,
  )
}

/** A bare undo passes over commands, which a model may not expect. */
function noteLaterCommands(history: History, { session, notes }: Call, afterId: number): void {
  const filter = { session: session.id, sinceId: afterId + 1, limit: MAX_NAMED_FILES }
  const commands = history.list({ ...filter, by: 'commands', openTo: 'undo' })
  if (commands.length > 0)
    notes.add(
      `Shell commands have changed files since (${changeNumbers(commands.toReversed())}). Those changes stay; \`id\` or \`since\` takes them back.`,
    )
}
