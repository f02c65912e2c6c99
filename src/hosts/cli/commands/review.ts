/** `linework review`: asks about one hunk at a time. Each answer takes effect at once. */
import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import type { Command } from 'commander'
import { changedHunks } from '../../../change/file-change.ts'
import type { Move } from '../../../change/moved-lines.ts'
import type { Call, CallContext } from '../../../engine/call.ts'
import { execute, executeForPerson } from '../../../engine/execute.ts'
import { withLock } from '../../../engine/lock.ts'
import { LineworkError } from '../../../errors.ts'
import { labelOfSession } from '../../../history/session-names.ts'
import { isInside } from '../../../system/files/paths.ts'
import { count, truncateList } from '../../../text/words.ts'
import { movesAmong } from '../../../tools/review/moves.ts'
import { isAgents } from '../../../tools/review/replay.ts'
import {
  inverseOf,
  keepChoices,
  listReview,
  revertChoices,
  type Choice,
  type Reason,
  type ReviewFile,
} from '../../../tools/review/review.ts'
import { closeContext, terminalContext } from '../../library/context.ts'
import { fileDiffs, labelOfFile, rowsOfFile } from '../file-diffs.ts'
import { historyRoot, inStore } from '../journal.ts'
import { addHistoryOptions, parseCount, type CommonOptions } from '../options.ts'
import { realPathsOf } from '../selection.ts'
import {
  EXIT,
  interruptible,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  withProgress,
  type Text,
} from '../terminal.ts'

interface ReviewOptions extends CommonOptions {
  readonly turn?: number
  readonly list?: boolean
}

const HELP = `y  keep this hunk        Y  keep the rest of the file      a  keep all that is left
r  revert this hunk      R  revert the rest of the file    x  revert all that is left
s  decide later          S  go on to the next file         q  quit`
const MAX_NAMED_FILES = 10

export function define(command: Command): void {
  command
    .description(
      "Keep or revert a session's changes, hunk by hunk. Each is shown with the prompt behind it.",
    )
    .argument(
      '[paths...]',
      'Only these files or folders. An ignored or secret file is shown only if it is named.',
    )
    .option('--session <id>', 'Default: the session that made the newest change.')
    .option('--turn <n>', "Only that turn's changes.", parseCount)
    .option('--list', 'Only list the files that are left to review.')
    .addHelpText('after', `\nAnswers:\n${HELP}`)
  addHistoryOptions(command)
}

export async function run(names: string[], options: ReviewOptions): Promise<number> {
  const root = historyRoot(options.root)
  const paths = realPathsOf(names, options)
  const sessions = options.session === undefined ? undefined : [options.session]
  const newest = await inStore(root, (history) =>
    history
      .list({ sessions, turnNumber: options.turn, path: paths.length > 0 ? paths : root })
      .find((entry) => entry.kind === 'change' && isAgents(entry)),
  )
  if (!newest && (sessions || paths.length > 0 || options.turn !== undefined))
    throw new LineworkError(
      'NOT_FOUND',
      'No such change is recorded. `linework log` lists the sessions, turns and files.',
    )
  const context = terminalContext({ root, frontEnd: 'cli' })
  try {
    const reviewer = newest && new Reviewer(context, newest.leadSession, options.turn, paths)
    const files = (await withProgress('Reading the store', async () => reviewer?.list())) ?? []
    if (options.json)
      printJson({
        ok: true,
        session: newest?.leadSession,
        files: files.map((file) => ({ ...file, change: undefined })),
      })
    else if (files.length === 0) print(process.stderr, 'Nothing is left to review.')
    else if (options.list) print(process.stdout, lines(files.flatMap(rowsInList)))
    else return await reviewer!.walk(files)
    return EXIT.done
  } finally {
    await closeContext(context)
  }
}

const labelOf = (file: ReviewFile) => labelOfFile({ ...file, hunks: [] })
const rowsInList = (file: ReviewFile) => [
  labelOf(file),
  ...file.reasons.filter(saysSomething).map((reason) => ['    ', rowOfReason(reason)]),
]

const saysSomething = (reason: Reason) => Object.values(reason).some(Boolean)

function rowOfReason({ turn, prompt, command }: Reason): Text {
  const words = [prompt && `> ${prompt}`, command && `$ ${command}`].filter(Boolean).join('  ')
  return [paint('yellow', turn === undefined ? '' : `Turn ${turn} `), oneLine(words)]
}

function rowOfMove({ sign, count: size, otherPath }: Move): string {
  const other = oneLine(otherPath ?? 'another place in this file')
  return sign === '-'
    ? `${size} lines moved to ${other}.`
    : `${size} lines moved here from ${other}. If you revert this and not their removal, they are in neither place.`
}

const choiceOf = ({ path, version, turn }: ReviewFile, hunks?: number[]): Choice => ({
  path,
  version,
  turn,
  hunks,
})

class Reviewer {
  readonly #context: CallContext
  readonly #session: string
  readonly #turn: number | undefined
  readonly #paths: readonly string[]
  #answers!: AsyncIterator<string, undefined>
  #wasRefused = false

  constructor(
    context: CallContext,
    session: string,
    turn: number | undefined,
    paths: readonly string[],
  ) {
    this.#context = context
    this.#session = session
    this.#turn = turn
    this.#paths = paths
  }

  /** All the files that were asked for, or only that one. */
  async list(only?: ReviewFile): Promise<ReviewFile[]> {
    const { root } = this.#context
    const request = {
      session: this.#session,
      byTurn: this.#turn !== undefined,
      paths: only && [only.path],
      named: this.#paths,
    }
    const { value, notes } = await executeForPerson(this.#context, listReview, request)
    const unavailable =
      value.unavailable.length > 0
        ? [
            `Expired or unreadable, and so not listed in full: ${truncateList(value.unavailable, MAX_NAMED_FILES)}`,
          ]
        : []
    if (!only) for (const note of [...notes, ...unavailable]) print(process.stderr, note)
    const folders = this.#paths.length > 0 ? this.#paths : [root]
    const isWanted = ({ path, from = path, action }: ReviewFile) =>
      only
        ? path === only.path && (action === 'deleted') === (only.action === 'deleted')
        : [path, from].some((name) =>
            folders.some((folder) => isInside(folder, resolve(root, name))),
          )
    return value.files.filter((file) => file.turn === this.#turn && isWanted(file))
  }

  async walk(files: readonly ReviewFile[]): Promise<number> {
    const reader = createInterface({ input: process.stdin, terminal: false })
    this.#answers = reader[Symbol.asyncIterator]()
    print(process.stdout, [
      'Session ',
      paint('cyan', oneLine(labelOfSession(this.#session))),
      `: ${count(files.length, 'file')} to review.`,
    ])
    try {
      for (const index of files.keys()) if (!(await this.#askAbout(files, index))) break
    } finally {
      reader.close()
    }
    const { length } = await this.list()
    print(process.stdout, `\n${length === 0 ? 'Nothing' : count(length, 'file')} left to review.`)
    return this.#wasRefused ? EXIT.refused : EXIT.done
  }

  /** Goes through one file. False if the review ends here. */
  async #askAbout(files: readonly ReviewFile[], place: number): Promise<boolean> {
    let [file] = await this.list(files[place])
    let decided = 0
    // A hunk that is decided leaves the list, so the next one comes right after those that were passed over.
    for (let next = 0; file && (next === 0 || next < file.hunks.length);) {
      const hunk = file.isWhole || file.hunks.length === 0 ? undefined : next
      await this.#show(file, hunk, movesAmong(files.with(place, file)).get(file))
      const progress = `File ${place + 1}/${files.length}${hunk === undefined ? '' : `, hunk ${decided + hunk + 1}/${decided + file.hunks.length}`}`
      const answer = await this.#choose(progress)
      if (answer === 'q') return false
      if (answer === 'S' || (answer === 's' && hunk === undefined)) break
      if (answer === 's') {
        next++
        continue
      }
      const rest = choiceOf(file, next === 0 ? undefined : [...file.hunks.keys()].slice(next))
      if (answer === 'a' || answer === 'x') {
        const later = files.slice(place + 1)
        if (answer === 'x' && !(await this.#confirmRevert([file, ...later]))) continue
        await this.#decide(answer === 'a', [rest, ...later.map((other) => choiceOf(other))])
        return false
      }
      const isRest = hunk === undefined || answer === 'Y' || answer === 'R'
      const isDone = await this.#decide(answer.toLowerCase() === 'y', [
        isRest ? rest : choiceOf(file, [hunk]),
      ])
      if (isDone && isRest) break
      if (isDone) decided++
      ;[file] = await this.list(file)
    }
    return true
  }

  async #show(
    file: ReviewFile,
    index: number | undefined,
    moves: readonly Move[] = [],
  ): Promise<void> {
    const hunks = index === undefined ? undefined : [changedHunks(file.change)[index]!]
    const changes = inverseOf(file.change, hunks).invert()
    const named = file.isWithheld ? [] : changes.paths
    const query = (_: undefined, call: Call) =>
      withLock(call, () => fileDiffs(call, changes, named, {}))
    const { value: diffs } = await executeForPerson(
      this.#context,
      { name: 'review', query },
      undefined,
    )
    const concerned = index === undefined ? file.hunks : [file.hunks[index]!]
    const isShown = ({ sign, line }: Move) => {
      const range = hunks?.[0]![sign === '-' ? 'before' : 'after']
      return !range || (line > range.from && line <= range.to)
    }
    const facts = [
      ...moves.filter(isShown).map(rowOfMove),
      ...(hunks && (file.from || file.mode) ? [`The whole file: ${labelOf(file)}`] : []),
    ]
    const remarks = [
      file.isUnsure && 'Maybe your own save: nothing shows that the command did it.',
      concerned.some((hunk) => hunk.isBlocked) &&
        'Changed since in the same lines, so it cannot be reverted.',
    ]
    print(
      process.stdout,
      lines([
        ...diffs.flatMap(rowsOfFile),
        ...facts.map((fact) => paint('cyan', fact)),
        ...(index === undefined ? file : concerned[0]!).reasons
          .filter(saysSomething)
          .map(rowOfReason),
        ...remarks.flatMap((remark) => (remark ? paint('red', remark) : [])),
      ]),
    )
  }

  /** The end of the input is a `q`. */
  async #ask(question: string): Promise<string> {
    process.stdout.write(question)
    const { value = 'q' } = await this.#answers.next()
    if (!process.stdin.isTTY) process.stdout.write('\n')
    return value.trim()
  }

  async #choose(progress: string): Promise<string> {
    for (;;) {
      const answer = await this.#ask(`${progress}: y keep, r revert, s skip, q quit, ? more: `)
      if (/^[yrsYRSaxq]$/.test(answer)) return answer
      print(process.stdout, HELP)
    }
  }

  async #confirmRevert(files: readonly ReviewFile[]): Promise<boolean> {
    print(
      process.stdout,
      lines(
        files.map((file) => [
          '  ',
          labelOf(file),
          paint('red', file.isUnsure ? '  (maybe your own save)' : ''),
        ]),
      ),
    )
    return /^y(?:es)?$/i.test(await this.#ask(`Revert ${count(files.length, 'file')}? [y/N] `))
  }

  /** False if it was refused. */
  async #decide(keeps: boolean, choices: readonly Choice[]): Promise<boolean> {
    const decision = { session: this.#session, choices }
    const result = await interruptible((signal) =>
      execute(
        { ...this.#context, signal },
        keeps ? (keepChoices as typeof revertChoices) : revertChoices,
        decision,
        { reader: 'person' },
      ),
    )
    for (const note of result.notes) print(process.stderr, note)
    if (!result.ok) {
      if (['CANCELLED', 'INTERRUPTED'].includes(result.error.code)) throw result.error
      this.#wasRefused = true
      print(process.stderr, paint('red', `Nothing was written. ${result.error.message}`))
    } else if (!keeps) {
      const { id, blocked } = result.value
      print(process.stdout, `Reverted. \`linework undo ${id}\` brings it back.`)
      if (blocked.length > 0)
        print(
          process.stdout,
          `Hunks that were changed since stay in ${oneLine(truncateList(blocked, MAX_NAMED_FILES))}.`,
        )
    }
    return result.ok
  }
}
