/** `/changes`: what each turn of the session changed. */
import { promptOfTurn } from '../../../backstory/prompts/origins.ts'
import { commandOfEntry } from '../../../backstory/shell/commands.ts'
import type { Call, CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { withLock } from '../../../engine/lock.ts'
import { renderChangeReport } from '../../../engine/report.ts'
import { limitsOfUndo } from '../../../engine/undo-preview.ts'
import { recordCutOffCommands } from '../../../engine/observe/cut-off.ts'
import { isPending } from '../../../history/entries.ts'
import { History } from '../../../history/history.ts'
import { nameMissed } from '../../../history/missed.ts'
import { selectTurn } from '../../../history/select.ts'
import { displayPath } from '../../../system/files/paths.ts'
import { clipLine, count } from '../../../text/words.ts'
import { withCard } from '../cards/meta.ts'
import { CommandRefusal } from '../cards/refusal.ts'
import type { ChangesCard, TurnChanges } from './cards.ts'
import { TURN_NUMBER } from './undo.ts'

const MAX_TURNS = 30
const MAX_FILES = 50
const MAX_PROMPT_LENGTH = 200

const shortened = (text: string) => clipLine(text, MAX_PROMPT_LENGTH)

export async function listChanges(context: CallContext, input: string): Promise<string> {
  const given = TURN_NUMBER.exec(input)
  if (!given)
    throw new CommandRefusal(
      'BAD_ARGUMENTS',
      "Give /changes a turn's number, or nothing for all turns.",
      { reason: 'usage' },
    )
  const list = async (call: Call): Promise<ChangesCard> => {
    const numbers = new History(call.store)
      .turns(call.session.id)
      .filter((turn) => turn === Number(given[1] ?? turn))
    return {
      card: 'changes',
      totalTurns: numbers.length,
      turns: numbers.slice(0, MAX_TURNS).map((turn) => changesOfTurn(call, turn)),
    }
  }
  const { value: card, notes } = await executeForPerson(
    context,
    {
      name: '/changes',
      query: (_, call) => recordCutOffCommands(call).then(() => withLock(call, () => list(call))),
    },
    undefined,
  )
  const lines = card.turns.flatMap(
    ({
      turn,
      prompt,
      isUndone,
      files,
      totalFiles,
      shellFiles,
      commands = [],
      missed = [],
      movedHead = false,
    }) => [
      `Turn ${turn}${isUndone ? ' (undone)' : ''}${missed.length > 0 ? ' (incomplete)' : ''}${prompt ? `: ${prompt}` : ''}`,
      ...files.map(
        (file) =>
          `  ${renderChangeReport({ files: [{ ...file, excerpts: [] }] }, context.settings)}`,
      ),
      ...(totalFiles > files.length
        ? [`  (and ${count(totalFiles - files.length, 'more file')})`]
        : []),
      ...shellFiles.map((path) => `  Changed by the shell: ${path}`),
      ...commands.map((command) => `  $ ${command}`),
      ...limitsOfUndo({ missed, movedHead }).map((limit) => `  ${limit}`),
    ],
  )
  if (card.totalTurns > MAX_TURNS)
    lines.push(`(and ${count(card.totalTurns - MAX_TURNS, 'earlier turn')})`)
  return withCard(lines.join('\n') || 'No turn has changed a file.', card, notes)
}

function changesOfTurn(call: Call, turn: number): TurnChanges {
  const history = new History(call.store)
  const nameOf = (path: string) => displayPath(call.root, path)
  const lead = { session: call.session.id, turn }
  const entries = history.list({ turn: lead }).filter((entry) => !isPending(entry))
  const { totalFiles, files } = history.summarize(entries, nameOf, MAX_FILES)
  const prompt = promptOfTurn(call, lead)
  const commands = entries.toReversed().flatMap((entry) => commandOfEntry(call, entry.id) ?? [])
  return {
    turn,
    ...(prompt && { prompt: shortened(prompt) }),
    isUndone: entries.length > 0 && selectTurn(history, lead).length === 0,
    totalFiles,
    files,
    shellFiles: history.shellPaths(lead).map(nameOf),
    commands: commands.slice(0, MAX_FILES).map(shortened),
    missed: nameMissed(history.missedIn(lead).slice(0, MAX_FILES), nameOf),
    movedHead: entries.some((entry) => entry.observed?.movedFrom),
  }
}
