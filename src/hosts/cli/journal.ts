/** What the commands that look at history share: finding it, and describing an entry. */
import { requestOfEntry, type Request } from '../../backstory/prompts/origins.ts'
import { commandOfEntry } from '../../backstory/shell/commands.ts'
import { describeFile, type FileStat } from '../../change/change-set.ts'
import { modeLabel, type LineCounts } from '../../change/file-change.ts'
import type { CallContext } from '../../engine/call.ts'
import { recordCutOffCommands } from '../../engine/observe/cut-off.ts'
import { limitsOfUndo } from '../../engine/undo-preview.ts'
import { LineworkError } from '../../errors.ts'
import { isPending, type Entry } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import { nameMissed, type Missed } from '../../history/missed.ts'
import { changeNumbers } from '../../history/select.ts'
import { labelOfSession } from '../../history/session-names.ts'
import { displayPath } from '../../system/files/paths.ts'
import { findRepository } from '../../system/git/repository.ts'
import { clipLine } from '../../text/words.ts'
import { terminalContext } from '../library/context.ts'
import { defaultStateDirectory } from '../library/state-folder.ts'
import { locateProject } from '../library/project.ts'
import { oneLine, paint, print, withProgress, type Text } from './terminal.ts'

/** As with git, history is that of the whole work tree from any subfolder, unless the subfolder has a store of its own. */
export function historyRoot(given: string | undefined): string {
  const locate = (root: string) => locateProject(root, defaultStateDirectory())
  const { root, store } = locate(given ?? '.')
  const top = given === undefined ? findRepository(root)?.top : undefined
  return top !== undefined && locate(top).store.folder === store.folder ? top : root
}

/** Runs `work` under the store's lock. Looking must not create a store, so where there is none the answer is undefined. */
export async function inStore<Result>(
  root: string,
  work: (history: History, context: CallContext) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const context = terminalContext({ root, frontEnd: 'cli' })
  const { store } = context
  if (!(await store.hasHistory())) return undefined
  const notes = new Set<string>()
  try {
    await recordCutOffCommands({ ...context, notes })
    return await withProgress('Reading the store', () =>
      store.exclusive(
        async () => work(new History(store), context),
        (note) => notes.add(note),
      ),
    )
  } finally {
    for (const note of notes) print(process.stderr, note)
    await store.close()
  }
}

export function noSuchChange(root: string, id: number | undefined): LineworkError {
  return new LineworkError(
    'NOT_FOUND',
    id === undefined
      ? `No change is recorded for ${root}.`
      : `There is no change #${id} for ${root}. \`linework log\` lists them.`,
  )
}

export type FileSummary = Omit<FileStat, keyof LineCounts>

/** An entry as `--json` prints it. */
export interface Summary extends Pick<Entry, 'id' | 'session' | 'tool' | 'kind'>, Request {
  readonly time: string
  readonly turn?: number
  /** For an undo or a redo, the changes that it is about. */
  readonly of?: readonly number[]
  readonly state: 'in effect' | 'undone' | 'interrupted'
  readonly files: readonly FileSummary[]
  /** The rest is set only for what a command was seen to change. */
  readonly command?: string | undefined
  readonly missed?: readonly Missed[]
  readonly movedHead?: boolean
}

export function summarizeEntry(history: History, context: CallContext, entry: Entry): Summary {
  const { id, session, turn, tool, kind, observed } = entry
  const nameOf = (path: string) => displayPath(context.root, path)
  const standing = history.isInEffect(entry) ? 'in effect' : 'undone'
  return {
    id,
    time: new Date(entry.time).toISOString(),
    session,
    turn: turn ?? undefined,
    ...requestOfEntry(context, id),
    tool,
    kind,
    of: kind === 'change' ? undefined : history.originalsOf(entry).map((original) => original.id),
    state: isPending(entry) ? 'interrupted' : standing,
    files: history.changesOf(entry).files.map((file) => describeFile(file, nameOf)),
    ...(observed && {
      command: commandOfEntry(context, id),
      missed: nameMissed(observed.missed, nameOf),
      movedHead: observed.movedFrom !== undefined,
    }),
  }
}

function authorOf({ session, turn }: Summary): string {
  return oneLine(labelOfSession(session)) + (turn === undefined ? '' : ` turn ${turn}`)
}

function localTime(time: string): string {
  const date = new Date(time)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace('T', ' ')
}

const MAX_PROMPT_LENGTH = 140
const MAX_FILES_LISTED = 10

export function headingOf(summary: Summary): Text {
  const { id, kind, of, state } = summary
  const what = of ? `${kind} of ${changeNumbers(of.map((other) => ({ id: other })))}` : summary.tool
  const undone = state === 'undone' && kind === 'change' ? paint('dim', '  (undone)') : ''
  const remark = state === 'interrupted' ? paint('red', '  (interrupted)') : undone
  return [
    paint('yellow', `#${id}`),
    '  ',
    localTime(summary.time),
    '  ',
    paint('bold', what),
    '  ',
    paint('cyan', authorOf(summary)),
    remark,
  ]
}

export function fileLabel(file: FileSummary): string {
  const { path, action, from } = file
  return oneLine(`${action} ${from === undefined ? '' : `${from} to `}${path}${modeLabel(file)}`)
}

/** The words behind an entry, each with the label that it is shown under. */
export function wordsOf({
  earlier,
  prompt,
  brief,
  why,
  command,
}: Summary): [label: string, text: string][] {
  const labelled = [
    ['earlier: ', earlier],
    ['', prompt],
    ['brief: ', brief],
    ["the model's reason: ", why],
    ['$ ', command],
  ] as const
  return labelled.flatMap(([label, text]) => (text ? [[label, text.trim()]] : []))
}

/** What an undo of the entry would not take back. */
export function remarksOf({ missed = [], movedHead = false }: Summary): Text[] {
  return limitsOfUndo({ missed, movedHead }).map((limit) =>
    paint('yellow', `    ${oneLine(limit)}`),
  )
}

/** The rows of one entry in the log. */
export function rowsOf(summary: Summary): Text[] {
  const { files } = summary
  const unlisted = files.length - MAX_FILES_LISTED
  return [
    headingOf(summary),
    ...wordsOf(summary).map(
      ([label, text]) => `    > ${label}${oneLine(clipLine(text, MAX_PROMPT_LENGTH))}`,
    ),
    ...files.slice(0, MAX_FILES_LISTED).map((file) => `    ${fileLabel(file)}`),
    ...(unlisted > 0 ? [paint('dim', `    and ${unlisted} more`)] : []),
    ...remarksOf(summary),
  ]
}
