/** Takes back a whole turn, as one transaction. It is a person's action, so no model has it as a tool. */
import { ChangeSet } from '../../change/change-set.ts'
import type { ChangeReport } from '../../engine/report.ts'
import type { Action } from '../../engine/tool.ts'
import { planUndo } from '../../engine/undo.ts'
import { LineworkError, RaceError } from '../../errors.ts'
import type { Entry } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import { requireNoOverlap } from '../../history/revert.ts'
import { refuseUnfinished, selectTurn } from '../../history/select.ts'

export interface UndoneTurn extends ChangeReport {
  readonly turn: number
  /** What the turn's shell commands changed, which is left as it is. */
  readonly shellFiles: string[]
}

/** Its argument is the turn's number, or undefined for the last turn that has a change in effect. */
export const undoTurnAction: Action<number | undefined, UndoneTurn> = {
  name: '/undo',

  async plan(wanted, call) {
    const select = (history: History) => chooseTurn(history, call.session.id, wanted).entries
    const planStep = await planUndo(call, {
      select,
      onPurpose: wanted
        ? undefined
        : (entry) => `To take it back all the same, use /undo ${entry.leadTurn}.`,
    })
    return async (openFiles) => {
      const history = new History(call.store)
      const { turn, entries } = chooseTurn(history, call.session.id, wanted)
      const shellFiles = history
        .shellPaths({ session: call.session.id, turn })
        .map(openFiles.nameOf)
      if (entries.length === 0) return { changes: ChangeSet.EMPTY, value: { turn, shellFiles } }
      try {
        const plan = requireNoOverlap(await planStep(openFiles), openFiles.nameOf)
        return { ...plan, reverts: { ...plan.reverts, turn }, value: { turn, shellFiles } }
      } catch (error) {
        if (!(error instanceof LineworkError) || error instanceof RaceError) throw error
        const shell =
          shellFiles.length > 0 ? `\nIn that turn the shell changed ${shellFiles.join(', ')}.` : ''
        throw new LineworkError(
          error.code,
          `Turn ${turn} cannot be taken back.\n${error.message}${shell}`,
          { cause: error },
        )
      }
    }
  },
}

/** Passes over turns that are undone already, but not over one whose only changes were the shell's: that one is what the user means. */
function chooseTurn(
  history: History,
  session: string,
  wanted: number | undefined,
): { turn: number; entries: Entry[] } {
  for (const turn of history
    .turns(session)
    .filter((candidate) => candidate === (wanted ?? candidate))) {
    const entries = selectTurn(history, { session, turn })
    if (entries.length === 0 && history.list({ turn: { session, turn }, limit: 1 }).length > 0)
      continue
    const isCutOff = (entry: Entry) =>
      entry.kind !== 'undo' && entry.leadSession === session && (entry.leadTurn ?? 0) > turn
    const cutOff = wanted ? undefined : history.unfinished().find(isCutOff)
    if (cutOff)
      throw refuseUnfinished(history, cutOff, ' Undo again to take back the change before it.')
    return { turn, entries }
  }
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    wanted
      ? `Turn ${wanted} has no change in effect. /changes lists the turns.`
      : 'No turn of this session has a change in effect.',
  )
}
