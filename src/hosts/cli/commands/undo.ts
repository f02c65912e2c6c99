/** `undo` and `redo`. The changes are chosen as a reader of the log would choose them. */
import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { Call, CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { findRenames } from '../../../engine/find-renames.ts'
import { withLock, withStoreLock } from '../../../engine/lock.ts'
import { renderChangeReport, type ChangeReport } from '../../../engine/report.ts'
import {
  limitsOfUndo,
  previewUndo,
  renderPreview,
  type UndoPreview,
} from '../../../engine/undo-preview.ts'
import { recordCutOffCommands } from '../../../engine/observe/cut-off.ts'
import { planUndo, requireUncommitted, type UndoRequest } from '../../../engine/undo.ts'
import { LineworkError } from '../../../errors.ts'
import type { Entry } from '../../../history/entries.ts'
import { History, type Direction } from '../../../history/history.ts'
import { onlyUnder, requireNoOverlap } from '../../../history/revert.ts'
import {
  changeNumbers,
  findLeftOut,
  selectByNumber,
  selectNewest,
  selectStanding,
  type Spelling,
} from '../../../history/select.ts'
import { TERMINAL_SESSION } from '../../../history/session-names.ts'
import { displayPath } from '../../../system/files/paths.ts'
import { truncateList, withNotes } from '../../../text/words.ts'
import { closeContext, terminalContext } from '../../library/context.ts'
import { historyRoot, noSuchChange, rowsOf, summarizeEntry, type Summary } from '../journal.ts'
import { addHistoryOptions, parseChangeId } from '../options.ts'
import { addSelectionOptions, filterOf, realPathsOf, type SelectionOptions } from '../selection.ts'
import {
  confirm,
  EXIT,
  interruptible,
  lines,
  oneLine,
  print,
  printJson,
  quoted,
  UsageError,
  withProgress,
} from '../terminal.ts'
import { callAndPrint, exitCodeOf } from '../tool-call.ts'

interface UndoOptions extends SelectionOptions {
  readonly keep?: string[]
  readonly rest?: boolean
  readonly yes?: boolean
  readonly dryRun?: boolean
}

/** What the command line asks for. */
interface Wish extends UndoOptions {
  readonly direction: Direction
  readonly root: string
  /** Where relative paths start. */
  readonly base: string
  readonly id: number | undefined
  /** Real paths. */
  readonly paths: readonly string[]
  /** The paths and options that narrow it, as they were typed. */
  readonly narrowing: readonly string[]
  /** It names its changes, by a number or a time, and not just as "the newest". */
  readonly isExplicit: boolean
}

interface Chosen {
  readonly entries: Entry[]
  readonly summaries: Summary[]
  /** It is about files that an earlier undo or redo of the change left out. */
  readonly isLeftOver: boolean
  /** The newest entry at the time of the choice. */
  readonly lastId: number
}

const MAX_NAMED = 10
const REST_HINT = '--rest leaves those files, and takes back the others.'

export function define(command: Command): void {
  const isRedo = command.name() === 'redo'
  command
    .description(
      isRedo
        ? 'Bring back a change that was undone. Without ID, the one undone last; if an agent undid it, only after asking.'
        : "Take back changes, keeping later work. Without ID, --turn or --since, the newest one in effect; if that is an agent's or a command's, only after asking.",
    )
    .argument('[id]', "The change's number.")
    .argument('[paths...]', 'Only these files or folders.')
  const sessionHelp = `Act as that session: without ID, take back its last ${isRedo ? 'undo' : 'change'}.`
  if (isRedo) command.option('--session <id>', sessionHelp)
  else addSelectionOptions(command, sessionHelp)
  command
    .option(
      '--keep <path>',
      'Leave that file or folder as it is. Repeatable.',
      (path, all: string[] = []) => [...all, path],
    )
    .option('--rest', 'Leave the files in which a later change overlaps, and go on with the rest.')
    .option('--dry-run', 'List the files, and write nothing.')
    .option('-y, --yes', 'Ask nothing.')
  addHistoryOptions(command)
}

export async function run(words: string[], options: UndoOptions, name: string): Promise<number> {
  const hasId = /^#?\d+$/.test(words[0] ?? '')
  const id = hasId ? parseChangeId(words[0]!) : undefined
  const isRange = options.turn !== undefined || options.since !== undefined
  if (hasId && isRange) throw new UsageError('Give an ID, or --turn and --since, not both.')
  const given = words.slice(Number(hasId))
  const paths = realPathsOf(given, options)
  const root = historyRoot(options.root)
  const wish = {
    ...options,
    direction: name as Direction,
    root,
    base: options.root ?? '.',
    id,
    paths,
    narrowing: narrowingOf(given, options),
    isExplicit: hasId || isRange,
  }

  const context = terminalContext({ root, frontEnd: 'cli' })
  try {
    const { value: chosen, notes } = await withProgress('Reading the store', () =>
      executeForPerson(context, { name, query: (_, call) => choose(call, wish) }, undefined),
    )
    for (const note of notes) print(process.stderr, note)
    const { entries, summaries } = chosen
    const [target] = summaries as [Summary]
    const isOwn = wish.session !== undefined && `${target.session}:`.startsWith(`${wish.session}:`)
    const session = isOwn ? target.session : wish.session
    const isWholeCall = !isRange && paths.length === 0 && !entries[0]!.observed
    if (!isWholeCall || wish.keep || wish.rest || wish.dryRun)
      return await takeBack(terminalContext({ root, frontEnd: 'cli' }, session), wish, chosen)
    await requireConsent(wish, summaries, undefined)
    const call = { id: target.id, redo: wish.direction === 'redo' }
    return exitCodeOf(
      await callAndPrint('undo_last_edit', call, { root, session, json: wish.json }),
    )
  } catch (error) {
    const isRefusal = error instanceof LineworkError && error.code !== 'INTERRUPTED'
    throw isRefusal ? new LineworkError(error.code, `Nothing was written. ${error.message}`) : error
  } finally {
    await closeContext(context)
  }
}

function narrowingOf(paths: readonly string[], { root, keep = [], rest }: UndoOptions): string[] {
  return [
    ...(root === undefined ? [] : ['--root', root]),
    ...keep.flatMap((path) => ['--keep', path]),
    ...(rest ? ['--rest'] : []),
    ...(paths.some((path) => path.startsWith('-')) ? ['--'] : []),
    ...paths,
  ]
}

/** A command that is advised in place of the one that was typed must not reach more files than that. */
const spelling =
  ({ direction: typed, narrowing }: Wish): Spelling =>
  (direction, id) => {
    const words = direction === typed ? narrowing.map(quoted) : []
    return `\`${oneLine(['linework', direction, id, ...words].join(' '))}\``
  }

async function choose(call: Call, wish: Wish): Promise<Chosen> {
  if (!(await call.store.hasHistory())) throw nothingFor(wish)
  await recordCutOffCommands(call)
  const history = new History(call.store)
  let isLeftOver = false
  let lastId = 0
  const select = () => {
    lastId = history.lastId()
    const leftOver = selectLeftOver(history, wish)
    isLeftOver = leftOver !== undefined
    return leftOver ? [leftOver] : selectEntries(history, wish)
  }
  const entries =
    wish.isExplicit || wish.direction === 'redo'
      ? await withStoreLock(call, { recovers: true }, async () => select())
      : await requireUncommitted(
          call,
          select,
          ({ id }) => `${spelling(wish)('undo', id)} takes it back all the same.`,
        )
  const summaries = entries.map((entry) => summarizeEntry(history, call, entry))
  return { entries, summaries, isLeftOver, lastId }
}

/** `--keep` and `--rest` close a change as a whole. The files that they left are reached by its number and their names. */
function selectLeftOver(history: History, { id, direction, root, paths }: Wish): Entry | undefined {
  const named = id === undefined ? undefined : history.get(id)
  const left = named && findLeftOut(history, named, direction, paths)
  if (!left) return undefined
  const wanted = onlyUnder(history.changesOf(left.entry), paths).paths
  if (paths.length > 0 && wanted.length === left.paths.length) return left.entry
  if (history.isInEffect(left.entry)) return undefined
  const names = left.paths.map((path) => displayPath(root, path))
  throw new LineworkError(
    'NOTHING_TO_UNDO',
    `Change #${id} is ${direction}ne, but for ${oneLine(truncateList(names, MAX_NAMED))}. To ${direction} that too, name it: \`linework ${direction} ${id} PATH\`.`,
  )
}

function selectEntries(history: History, wish: Wish): Entry[] {
  const { id, direction, root, paths, turn } = wish
  if (id !== undefined && !history.get(id)) throw nothingFor(wish)
  if (id !== undefined && paths.length > 0 && onlyUnder(history.changesOf({ id }), paths).isEmpty)
    throw new LineworkError(
      'NOTHING_TO_UNDO',
      `Change #${id} did not touch ${oneLine(truncateList(paths, MAX_NAMED))}. \`linework show ${id} --stat\` lists its files.`,
    )
  if (id !== undefined) return [selectByNumber(history, id, direction, spelling(wish))]
  const filter = filterOf(root, paths, wish)
  const entries = wish.isExplicit
    ? selectStanding(history, history.list(filter), turn)
    : [selectNewest(history, direction, filter) ?? []].flat()
  if (entries.length === 0) throw nothingFor(wish)
  if (turn === undefined) return entries
  const sessions = [...new Set(history.list(filter).map((entry) => entry.leadSession))]
  if (sessions.length === 1) return entries
  throw new LineworkError(
    'BAD_ARGUMENTS',
    `Several sessions have a turn ${turn}: ${oneLine(truncateList(sessions, MAX_NAMED))}. Name one with --session.`,
  )
}

function nothingFor({ id, direction, root, paths, session, isExplicit }: Wish): LineworkError {
  if (id !== undefined) return noSuchChange(root, id)
  const where = oneLine(truncateList(paths.length > 0 ? paths : [root], MAX_NAMED))
  const whose = session === undefined ? '' : ' for that session'
  return new LineworkError(
    'NOTHING_TO_UNDO',
    `There is nothing to ${direction} in ${where}${isExplicit ? ' in that range' : whose}.`,
  )
}

/** For commands, for several changes and for parts of one. The person is shown the files, where a model gets rows. */
async function takeBack(context: CallContext, wish: Wish, chosen: Chosen): Promise<number> {
  const { entries, summaries, isLeftOver, lastId } = chosen
  const name = wish.direction
  const request: UndoRequest = {
    select: (history) => entries.map((entry) => requireUnchanged(history, entry, lastId)),
    isPartial: isLeftOver,
    keep: wish.keep?.map((path) => resolve(wish.base, path)),
    skipConflicts: wish.rest,
    exclude: (_, changes) => {
      const wanted = new Set(onlyUnder(changes, wish.paths).paths)
      return changes.paths.filter((path) => !wanted.has(path))
    },
  }
  let renames: UndoRequest['renames']
  const look = async (_: undefined, call: Call) => {
    renames = await findRenames(call, request.select)
    const planStep = await planUndo(call, { ...request, renames })
    return withLock(call, async (openFiles) => previewUndo(openFiles, await planStep(openFiles)))
  }
  let isPart = false
  const plan = async (skipConflicts: boolean | undefined, call: Call) => {
    const planStep = await planUndo(call, { ...request, renames, skipConflicts })
    return async (openFiles: Parameters<typeof planStep>[0]) => {
      const planned = await planStep(openFiles)
      if (planned.conflicts.length > 0) call.notes.add(REST_HINT)
      requireNoOverlap(planned, openFiles.nameOf)
      if (planned.changes.isEmpty && (planned.reverts.as === 'change' || planned.kept.length > 0))
        throw new LineworkError(
          'NOTHING_TO_UNDO',
          `That leaves nothing of ${changeNumbers(entries)} to ${name}.`,
        )
      isPart = planned.reverts.as === 'change'
      if (planned.kept.length > 0)
        call.notes.add(`Left out: ${truncateList(planned.kept.map(openFiles.nameOf), MAX_NAMED)}`)
      return { ...planned, reverts: { ...planned.reverts, turn: wish.turn } }
    }
  }
  try {
    const { value: preview } = await executeForPerson(context, { name, query: look }, undefined)
    if (wish.dryRun) return printPreview(wish, preview)
    const wasAsked = await requireConsent(wish, summaries, preview)
    const { value, notes } = await interruptible((signal) =>
      executeForPerson<boolean | undefined, ChangeReport>(
        { ...context, signal },
        { name, plan },
        wish.rest || (wasAsked && preview.files.some((file) => file.conflict)),
      ),
    )
    const numbers = truncateList(
      entries.map((entry) => `#${entry.id}`),
      MAX_NAMED,
    )
    const heading = `#${value.id} ${name === 'undo' ? 'Undid' : 'Redid'} ${isPart ? 'part of ' : ''}${numbers}.`
    const report = [
      heading,
      renderChangeReport({ files: value.files }, context.settings),
      ...limitsOfUndo(preview),
    ]
    const text = withNotes(report.join('\n'), notes)
    if (wish.json) printJson({ ok: true, text, value: { ...value, missed: preview.missed } })
    else print(process.stdout, text)
    return EXIT.done
  } finally {
    await closeContext(context)
  }
}

/** A dry run exits as the undo would. */
function printPreview({ json }: Wish, preview: UndoPreview): number {
  const ok = !preview.files.some((file) => file.conflict)
  const rows = [...renderPreview(preview), ...(ok ? [] : [REST_HINT])]
  if (json)
    printJson({ ok, ...(!ok && { code: 'UNDO_CONFLICT' }), text: rows.join('\n'), value: preview })
  else print(process.stdout, lines(rows.map(oneLine)))
  return ok ? EXIT.done : EXIT.refused
}

/** A person may take a while to answer. */
function requireUnchanged(history: History, entry: Entry, lastId: number): Entry {
  if (history.revertersOf(history.get(entry.id)!).every(({ id }) => id <= lastId)) return entry
  throw new LineworkError('NOTHING_TO_UNDO', `Change #${entry.id} has been taken back meanwhile.`)
}

/**
 * Another session's newest change may not be the one that was last seen in the log, and a command's may hold a person's own
 * saves. A script that names its changes is asked nothing. Returns whether the person was asked, and agreed.
 */
async function requireConsent(
  wish: Wish,
  summaries: readonly Summary[],
  preview: UndoPreview | undefined,
): Promise<boolean> {
  const { direction, isExplicit, session, json } = wish
  const target = summaries[0]!
  const isForeign =
    !isExplicit && session === undefined && !target.session.startsWith(TERMINAL_SESSION)
  const hasCommands = preview?.files.some((file) => file.byCommand)
  const hasConflicts = preview?.files.some((file) => file.conflict)
  const isScript = json || !process.stdin.isTTY || !process.stderr.isTTY
  const mustAsk = isForeign || (isScript ? hasCommands && !isExplicit : hasCommands || hasConflicts)
  if (wish.yes || !mustAsk) return false
  const files = preview ? renderPreview(preview).map(oneLine) : []
  if (isScript) {
    const whose = isForeign ? `another session's (${oneLine(target.session)})` : "a command's"
    const cause = `The newest ${direction === 'undo' ? 'change' : 'undo'}, #${target.id}, is ${whose}.`
    const advice = `If you mean that one, run ${spelling(wish)(direction, target.id)}. \`linework log\` lists the others.`
    throw new LineworkError('NOTHING_TO_UNDO', [`${cause} ${advice}`, ...files].join('\n'))
  }
  print(
    process.stderr,
    lines(preview ? [...files, '(--keep PATH leaves a file as it is.)'] : rowsOf(target)),
  )
  const ids = summaries.flatMap((summary) => summary.of ?? [summary.id])
  const what = `${hasConflicts ? 'the rest of ' : ''}${truncateList(
    ids.map((id) => `#${id}`),
    MAX_NAMED,
  )}`
  const question = `${isForeign ? "This is another session's. " : ''}${direction === 'undo' ? 'Undo' : 'Redo'} ${what}?`
  if (!(await confirm(question))) throw new LineworkError('CANCELLED', 'The answer was no.')
  return true
}
