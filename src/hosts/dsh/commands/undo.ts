/** `/undo`: takes back a whole turn, as one transaction. */
import { explainError, LineworkError } from '../../../errors.ts'
import { stopAtInterrupted } from '../../../history/interrupted.ts'
import type { Plan } from '../../../history/plan.ts'
import { entriesOfTurn, standingEntries, turnOf } from '../../../history/turns.ts'
import { planUndo } from '../../../history/undo.ts'
import { atDesk } from '../../../engine/lock.ts'
import type { Call } from '../../../engine/call.ts'
import { commitPlan } from '../../../engine/commit.ts'
import type { Desk } from '../../../engine/open-files.ts'
import { renderChangeReport } from '../../../engine/report.ts'
import { diffCard } from '../cards/diff.ts'
import { withCard } from '../cards/meta.ts'
import { changedTurns, shellFilesOf } from './turns.ts'

export async function undoTurn(call: Call, input: string): Promise<string> {
  const given = /^(?:(?:turn\s*)?([1-9]\d{0,8}))?$/i.exec(input)
  if (!given)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      "Give /undo a turn's number, or nothing for the last turn. /changes lists them.",
    )
  const { turn, plan, shellFiles } = await atDesk(call, async (desk) => {
    const chosen = await planTurn(desk, given[1] ? Number(given[1]) : undefined)
    if (!given[1])
      stopAtInterrupted(
        call.store,
        undefined,
        (entry) => (turnOf(call.store, call.session.id, entry) ?? 0) > chosen.turn,
      )
    await commitPlan(desk, chosen.plan, { rows: 0, byUser: true })
    return chosen
  })
  const { written } = call
  const lines = [
    written
      ? `Took back turn ${turn}, as change #${written.id}.`
      : `Turn ${turn} has nothing to take back. For an earlier turn, give its number; /changes lists them.`,
    ...(written?.files.length ? [renderChangeReport(written, call.settings)] : []),
    ...(shellFiles.length > 0
      ? [`What the shell changed is left as it is: ${shellFiles.join(', ')}`]
      : []),
  ]
  return withCard(
    lines.join('\n'),
    { card: 'undo', turn, id: written?.id, diff: await diffCard(call, plan, true), shellFiles },
    call.notes,
  )
}

/** Passes over turns that are undone already, but not over one whose only changes were the shell's: that one is what the user means. */
async function planTurn(
  { call, nameOf }: Desk,
  wanted: number | undefined,
): Promise<{ turn: number; plan: Plan; shellFiles: string[] }> {
  const { store, session } = call
  for (const turn of changedTurns(call).filter(
    (candidate) => candidate === (wanted ?? candidate),
  )) {
    const lead = { session: session.id, turn }
    const shellFiles = shellFilesOf(call, turn)
    if (entriesOfTurn(store, lead).length === 0) return { turn, plan: { changes: [] }, shellFiles }
    const standing = standingEntries(store, lead)
    if (standing.length === 0) continue
    try {
      const plan = await planUndo(call, standing, nameOf)
      return { turn, plan: { ...plan, reverts: { ...plan.reverts!, turn } }, shellFiles }
    } catch (error) {
      // Without its places: rows served with a refusal would count as seen by the model.
      const { code, message } = explainError(error, call.signal)
      const shell =
        shellFiles.length > 0 ? `\nIn that turn the shell changed ${shellFiles.join(', ')}.` : ''
      throw error instanceof LineworkError
        ? new LineworkError(code, `Turn ${turn} cannot be taken back.\n${message}${shell}`, {
            cause: error,
          })
        : error
    }
  }
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    wanted
      ? `Turn ${wanted} has no change in effect. /changes lists the turns.`
      : 'No turn of this session has a change in effect.',
  )
}
