/** `undo` and `redo`. The entry is chosen as a reader of the log would choose it, and then named to the tool by its number. */
import { parseArgs } from 'node:util'
import { LineworkError } from '../../../errors.ts'
import {
  chainFrom,
  listHistory,
  originalIds,
  pastEntry,
  type PastEntry,
} from '../../../history/history.ts'
import type { Store } from '../../../system/store/store.ts'
import { TERMINAL_SESSION } from '../../library/project.ts'
import {
  changeId,
  historyRoot,
  inStore,
  noSuchChange,
  numbers,
  rowsOf,
  sessionsNamed,
  summarize,
  type Summary,
} from '../journal.ts'
import { confirm, lines, oneLine, print } from '../terminal.ts'
import { callAndPrint, exitCodeOf, TOOL_OPTIONS } from '../tool-call.ts'

type Direction = 'undo' | 'redo'

export const commandFor = (direction: Direction) => ({
  run: (words: string[]) => run(direction, words),
})

async function run(direction: Direction, words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: TOOL_OPTIONS,
  })
  const id = changeId(positionals)
  const root = historyRoot(values.root)
  const sessions = sessionsNamed(values.session, root)
  const target = await inStore(root, (asker) => {
    const { store } = asker
    const entry =
      id === undefined
        ? listHistory(store, { path: root, sessions, openTo: direction, limit: 1 })[0]
        : entryToRevert(store, id, direction)
    return entry && { ...summarize(asker, root, entry), isRolledBack: entry.state === 'failed' }
  })
  if (!target)
    throw id === undefined
      ? refusal(
          `There is nothing to ${direction} in ${root}${sessions ? ' for that session' : ''}.`,
        )
      : noSuchChange(root, id)

  if (
    id === undefined &&
    !sessions &&
    !target.isRolledBack &&
    !target.session.startsWith(TERMINAL_SESSION)
  )
    await requireConsent(target, direction, root, values.json)
  const session = sessions?.includes(target.session) ? target.session : values.session
  return exitCodeOf(
    await callAndPrint(
      'undo_last_edit',
      { id: target.id, redo: direction === 'redo' },
      { root, session, json: values.json },
    ),
  )
}

const refusal = (reason: string) =>
  new LineworkError('NOTHING_TO_UNDO', `Nothing was written. ${reason}`)

/** The last link of the numbered entry's chain. Repeating a command never flips a change back, and one number never moves other changes. */
function entryToRevert(store: Store, id: number, direction: Direction): PastEntry | undefined {
  const named = pastEntry(store, id)
  if (!named || named.state === 'failed') return named
  const last = pastEntry(store, chainFrom(store, named).at(-1)!)!
  if (last.state === 'pending')
    throw refusal(`Change #${id} was interrupted. Any \`linework read\` from the root recovers it.`)
  const changes = originalIds(store, id)
  const subject = `${changes.length > 1 ? 'Changes' : 'Change'} ${numbers(changes)} ${changes.length > 1 ? 'are' : 'is'}`
  if (direction === 'undo' && last.kind === 'undo')
    throw refusal(`${subject} already undone. \`linework redo ${id}\` takes the undo back.`)
  if (direction === 'redo' && last.kind !== 'undo')
    throw refusal(`${subject} in effect, so there is nothing to redo.`)
  const others = originalIds(store, last.id).filter((other) => !changes.includes(other))
  if (others.length > 0)
    throw refusal(
      `${subject} tied to ${numbers(others)} by one ${last.kind}. \`linework ${direction} ${last.id}\` moves them all.`,
    )
  return last
}

/** Another session may be at work, and its newest change may not be the one that was last seen in the log. */
async function requireConsent(
  target: Summary,
  direction: Direction,
  root: string,
  json: boolean | undefined,
): Promise<void> {
  if (json || !process.stdin.isTTY || !process.stderr.isTTY) {
    const cause = `The newest ${direction === 'undo' ? 'change' : 'undo'}, #${target.id}, is another session's (${oneLine(target.session)}).`
    throw refusal(
      `${cause} If you mean that one, run \`linework ${direction} ${target.id}\`. \`linework log\` lists the others.`,
    )
  }
  print(process.stderr, lines(rowsOf(target, root)))
  const question = `This is another session's. ${direction === 'undo' ? 'Undo' : 'Redo'} ${numbers(target.of ?? [target.id])}?`
  if (!(await confirm(question))) throw new LineworkError('CANCELLED', 'Nothing was written.')
}
