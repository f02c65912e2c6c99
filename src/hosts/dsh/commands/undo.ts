/** `/undo`: takes back a whole turn, as one transaction. */
import type { CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { renderChangeReport } from '../../../engine/report.ts'
import { LineworkError } from '../../../errors.ts'
import { undoTurnAction } from '../../../tools/files/undo-turn.ts'
import { diffCard } from '../cards/diff.ts'
import { withCard } from '../cards/meta.ts'

export async function undoTurn(call: CallContext, input: string): Promise<string> {
  const given = /^(?:(?:turn\s*)?([1-9]\d{0,8}))?$/i.exec(input)
  if (!given)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      "Give /undo a turn's number, or nothing for the last turn. /changes lists them.",
    )
  const { value, plan, notes } = await executeForPerson(
    call,
    undoTurnAction,
    given[1] ? Number(given[1]) : undefined,
  )
  const { id, turn, files, shellFiles } = value
  const lines = [
    id
      ? `Took back turn ${turn}, as change #${id}.`
      : `Turn ${turn} has nothing to take back. For an earlier turn, give its number; /changes lists them.`,
    ...(files.length > 0 ? [renderChangeReport(value, call.settings)] : []),
    ...(shellFiles.length > 0
      ? [`What the shell changed is left as it is: ${shellFiles.join(', ')}`]
      : []),
  ]
  return withCard(
    lines.join('\n'),
    { card: 'undo', turn, id, diff: await diffCard(call, plan!.changes, true), shellFiles },
    notes,
  )
}
