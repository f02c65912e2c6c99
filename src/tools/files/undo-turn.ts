/** Takes back a whole turn as one transaction, shows what that would do, and brings it back. These are a person's actions, so no model has them as tools. */
import { ChangeSet } from '../../change/change-set.ts'
import type { Call, CallContext } from '../../engine/call.ts'
import { execute } from '../../engine/execute.ts'
import { withLock } from '../../engine/lock.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { renderChangeReport, type ChangeReport } from '../../engine/report.ts'
import { refuse, type ToolResult } from '../../engine/run-tool.ts'
import type { Action } from '../../engine/tool.ts'
import { limitsOfUndo, previewUndo, type UndoPreview } from '../../engine/undo-preview.ts'
import { planUndo, type UndoChoice, type UndoPlan, type UndoRequest } from '../../engine/undo.ts'
import { LineworkError } from '../../errors.ts'
import { History } from '../../history/history.ts'
import { requireNoOverlap } from '../../history/revert.ts'
import { chooseTurn, chooseUndoneTurn, type ChosenTurn } from '../../history/turns.ts'
import type { Settings } from '../../settings.ts'
import { truncateList, withNotes } from '../../text/words.ts'

export interface TurnRequest extends UndoChoice {
  /** By default the last one that changed anything or, for a redo, the one taken back last. */
  readonly turn?: number | undefined
  /** The default of an undo is no later turn than this. */
  readonly latest?: number | undefined
}

/** With no `id`, the turn had nothing that can be taken back. Paths are names as results show them. */
export interface UndoneTurn extends ChangeReport, Pick<UndoPreview, 'missed' | 'movedHead'> {
  readonly turn: number
  readonly isRedo: boolean
  /** The files that were left out. */
  readonly kept: readonly string[]
  /** What Linework 0.1 saw the turn's shell commands change. It is left as it is. */
  readonly shellFiles: readonly string[]
}

export interface TurnPreview extends UndoPreview {
  readonly turn: number
  /** What would be written, without the files that conflict. */
  readonly plan: Pick<UndoPlan, 'changes' | 'withheld'>
}

/** `choose` runs under the store's lock. */
async function planChosen(
  call: Call,
  { turn: wanted, keep, skipConflicts }: TurnRequest,
  choose: (history: History) => ChosenTurn,
  onPurpose?: UndoRequest['onPurpose'],
) {
  if (wanted !== undefined && !(Number.isInteger(wanted) && wanted >= 0))
    throw new LineworkError('BAD_ARGUMENTS', "Give a turn's number, or nothing for the last turn.")
  let chosen: ChosenTurn
  const planStep = await planUndo(call, {
    select: (history) => (chosen = choose(history)).entries,
    restOf: (id) => chosen.rests.get(id),
    onPurpose,
    keep,
    skipConflicts,
  })
  return async (openFiles: OpenFiles) => ({ plan: await planStep(openFiles), turn: chosen.turn })
}

async function planTurn(call: Call, request: TurnRequest) {
  const planStep = await planChosen(
    call,
    request,
    (history) => chooseTurn(history, call.session.id, request.turn, request.latest),
    request.turn
      ? undefined
      : (entry) => `To take it back all the same, use /undo ${entry.leadTurn}.`,
  )
  return async (openFiles: OpenFiles) => {
    const { plan, turn } = await planStep(openFiles)
    const lead = { session: call.session.id, turn }
    const history = new History(call.store)
    return {
      plan,
      turn,
      preview: previewUndo(openFiles, plan, history.missedIn(lead)),
      shellFiles: history.shellPaths(lead).map(openFiles.nameOf),
    }
  }
}

/** It writes nothing, and reports conflicts where the undo would refuse. */
export const previewTurnAction: Action<TurnRequest, TurnPreview> = {
  name: '/undo',
  async query(request, call) {
    const planStep = await planTurn(call, request)
    const { plan, turn, preview } = await withLock(call, planStep, { recovers: true })
    return { ...preview, turn, plan }
  },
}

export const undoTurnAction: Action<TurnRequest, UndoneTurn> = {
  name: '/undo',
  async plan(request, call) {
    const planStep = await planTurn(call, request)
    return async (openFiles) => {
      const { plan, turn, preview, shellFiles } = await planStep(openFiles)
      const { missed, movedHead } = preview
      const value = {
        turn,
        isRedo: false,
        kept: plan.kept.map(openFiles.nameOf),
        missed,
        movedHead,
        shellFiles,
      }
      const isNothing =
        plan.entries.length === 0 || (plan.changes.isEmpty && plan.reverts.as === 'change')
      if (isNothing && plan.conflicts.length === 0) return { changes: ChangeSet.EMPTY, value }
      const shell =
        shellFiles.length > 0 ? `\nIn that turn the shell changed ${shellFiles.join(', ')}.` : ''
      requireWhole(plan, openFiles, `Turn ${turn} cannot be taken back.`, shell)
      const isWhole = plan.reverts.as !== 'change'
      return {
        ...plan,
        reverts: isWhole ? { ...plan.reverts, as: 'undo', turn } : plan.reverts,
        value,
      }
    }
  },
}

export const redoTurnAction: Action<TurnRequest, UndoneTurn> = {
  name: '/redo',
  async plan(request, call) {
    const planStep = await planChosen(call, request, (history) =>
      chooseUndoneTurn(history, call.session.id, request.turn),
    )
    return async (openFiles) => {
      const { plan, turn } = await planStep(openFiles)
      requireWhole(plan, openFiles, `Turn ${turn} cannot be brought back.`)
      const kept = plan.kept.map(openFiles.nameOf)
      return {
        ...plan,
        value: { turn, isRedo: true, kept, missed: [], movedHead: false, shellFiles: [] },
      }
    }
  },
}

function requireWhole(plan: UndoPlan, { nameOf }: OpenFiles, heading: string, ending = ''): void {
  try {
    requireNoOverlap(plan, nameOf)
  } catch (error) {
    const { code, message } = error as LineworkError
    throw new LineworkError(code, `${heading}\n${message}${ending}`, { cause: error })
  }
}

const MAX_NAMED_FILES = 20
const namesOf = (names: readonly string[]) => truncateList(names, MAX_NAMED_FILES)

export function renderUndoneTurn(value: UndoneTurn, settings: Settings): string {
  const { id, turn, isRedo, files, kept, shellFiles } = value
  return [
    id
      ? `#${id} ${isRedo ? 'Brought' : 'Took'} back turn ${turn}.`
      : `Turn ${turn} has nothing to take back. For an earlier turn, give its number; /changes lists them.`,
    ...(files.length > 0 ? [renderChangeReport({ files }, settings)] : []),
    ...(kept.length > 0
      ? [`Left out: ${namesOf(kept)}. \`/${isRedo ? 'redo' : 'undo'} ${turn}\` reaches that later.`]
      : []),
    ...(shellFiles.length > 0
      ? [`What the shell changed is left as it is: ${namesOf(shellFiles)}`]
      : []),
    ...limitsOfUndo(value),
  ].join('\n')
}

/** Runs an undo or a redo for a program. It never throws. */
export async function runTurnAction(
  context: CallContext,
  action: typeof undoTurnAction,
  request: TurnRequest,
): Promise<ToolResult<UndoneTurn>> {
  const execution = await execute(context, action, request, { reader: 'person' })
  const { notes } = execution
  if (!execution.ok) {
    const { code, message } = execution.error
    const verdict = code === 'INTERRUPTED' ? '' : 'Nothing was written. '
    return refuse(undefined, { code, message: verdict + message }, notes)
  }
  const text = withNotes(renderUndoneTurn(execution.value, context.settings), notes)
  return { ok: true, text, value: { ...execution.value, ...(notes.length > 0 && { notes }) } }
}
