/** `undo` and `redo`. The entry is chosen as a reader of the log would choose it, and then named to the tool by its number. */
import type { Command } from 'commander'
import type { Call } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { withStoreLock } from '../../../engine/lock.ts'
import { requireUncommitted } from '../../../engine/undo.ts'
import { LineworkError } from '../../../errors.ts'
import { History, type Direction } from '../../../history/history.ts'
import { selectByNumber, selectNewest, type Spelling } from '../../../history/select.ts'
import { closeContext, terminalContext } from '../../library/context.ts'
import { TERMINAL_SESSION } from '../../library/project.ts'
import {
  historyRoot,
  noSuchChange,
  numbers,
  rowsOf,
  sessionsNamed,
  summarizeEntry,
  type Summary,
} from '../journal.ts'
import { addHistoryOptions, parseChangeId, type CommonOptions } from '../options.ts'
import { confirm, lines, oneLine, print, withProgress } from '../terminal.ts'
import { callAndPrint, exitCodeOf } from '../tool-call.ts'

export function define(command: Command): void {
  const isRedo = command.name() === 'redo'
  command
    .description(
      isRedo
        ? 'Bring back a change that was undone. Without ID, the one undone last; if an agent undid it, only after asking.'
        : "Take back a change, keeping later work. Without ID, the newest one in effect; if that is an agent's, only after asking.",
    )
    .argument('[id]', "The change's number.", parseChangeId)
    .option(
      '--session <id>',
      `Act as that session: without ID, take back its last ${isRedo ? 'undo' : 'change'}.`,
    )
  addHistoryOptions(command)
}

export async function run([given]: string[], values: CommonOptions, name: string): Promise<number> {
  const direction = name as Direction
  const id = given === undefined ? undefined : parseChangeId(given)
  const root = historyRoot(values.root)
  const sessions = sessionsNamed(values.session)
  const nothing = () =>
    new LineworkError(
      'NOTHING_TO_UNDO',
      `There is nothing to ${direction} in ${root}${sessions ? ' for that session' : ''}.`,
    )
  const select = (history: History) => {
    if (id !== undefined && !history.get(id)) throw noSuchChange(root, id)
    const entry =
      id === undefined
        ? selectNewest(history, direction, { path: root, sessions })
        : selectByNumber(history, id, direction, spell)
    if (!entry) throw nothing()
    return [entry]
  }
  const query = async (_: undefined, call: Call) => {
    if (!(await call.store.hasHistory()))
      throw id === undefined ? nothing() : noSuchChange(root, id)
    const history = new History(call.store)
    const isBareUndo = id === undefined && direction === 'undo'
    const [entry] = isBareUndo
      ? await requireUncommitted(
          call,
          select,
          (found) => `${spell('undo', found.id)} takes it back all the same.`,
        )
      : await withStoreLock(call, { recovers: true }, async () => select(history))
    return summarizeEntry(history, call, entry!)
  }
  const context = terminalContext({ root, frontEnd: 'cli' })
  const { value: target, notes } = await withProgress('Reading the store', () =>
    executeForPerson(context, { name, query }, undefined),
  )
    .catch((error: LineworkError) =>
      Promise.reject(error.code === 'NOTHING_TO_UNDO' ? refusal(error.message) : error),
    )
    .finally(() => closeContext(context))
  for (const note of notes) print(process.stderr, note)

  if (id === undefined && !sessions && !target.session.startsWith(TERMINAL_SESSION))
    await requireConsent(target, direction, values.json)
  const session =
    sessions && `${target.session}:`.startsWith(`${values.session}:`)
      ? target.session
      : values.session
  return exitCodeOf(
    await callAndPrint(
      'undo_last_edit',
      { id: target.id, redo: direction === 'redo' },
      { root, session, json: values.json },
    ),
  )
}

const spell: Spelling = (direction, id) => `\`linework ${direction} ${id}\``
const refusal = (reason: string) =>
  new LineworkError('NOTHING_TO_UNDO', `Nothing was written. ${reason}`)

/** Another session may be at work, and its newest change may not be the one that was last seen in the log. */
async function requireConsent(
  target: Summary,
  direction: Direction,
  json: boolean | undefined,
): Promise<void> {
  if (json || !process.stdin.isTTY || !process.stderr.isTTY) {
    const cause = `The newest ${direction === 'undo' ? 'change' : 'undo'}, #${target.id}, is another session's (${oneLine(target.session)}).`
    throw refusal(
      `${cause} If you mean that one, run \`linework ${direction} ${target.id}\`. \`linework log\` lists the others.`,
    )
  }
  print(process.stderr, lines(rowsOf(target)))
  const question = `This is another session's. ${direction === 'undo' ? 'Undo' : 'Redo'} ${numbers(target.of ?? [target.id])}?`
  if (!(await confirm(question))) throw new LineworkError('CANCELLED', 'Nothing was written.')
}
