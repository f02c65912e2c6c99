/** What the commands that look at history share: finding it, and describing an entry. */
import { existsSync } from 'node:fs'
import { requestOfEntry, type Asker, type Request } from '../../backstory/prompts/origins.ts'
import { LineworkError } from '../../errors.ts'
import { displayPath } from '../../system/files/paths.ts'
import { findRepository } from '../../system/git/repository.ts'
import { chainFrom, originalIds, type PastEntry, type PastFile } from '../../history/history.ts'
import { clip } from '../../text/words.ts'
import { defaultStateDirectory } from '../library/home.ts'
import { locateProject, terminalSession } from '../library/project.ts'
import { openSite } from '../library/context.ts'
import { oneLine, paint, print, UsageError, withProgress, type Text } from './terminal.ts'

export const JOURNAL_OPTIONS = { root: { type: 'string' }, json: { type: 'boolean' } } as const

/** As with git, history is that of the whole work tree from any subfolder, unless the subfolder has a store of its own. */
export function historyRoot(given: string | undefined): string {
  const locate = (root: string) => locateProject(root, defaultStateDirectory())
  const { root, storeFolder } = locate(given ?? '.')
  const top = given === undefined ? findRepository(root)?.top : undefined
  return top !== undefined && locate(top).storeFolder === storeFolder ? top : root
}

/** Runs `work` under the store's lock. Looking must not create a store, so where there is none the answer is undefined. */
export async function inStore<Result>(
  root: string,
  work: (asker: Asker) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const site = openSite({ root, frontEnd: 'cli' })
  const { store } = site
  if (!existsSync(store.folder)) return undefined
  const notes: string[] = []
  try {
    return await withProgress('Reading the store', () =>
      store.exclusive(
        async () => work(site),
        (note) => notes.push(note),
      ),
    )
  } finally {
    for (const note of notes) print(process.stderr, note)
    await store.close()
  }
}

/** The one optional word of `show`, `undo` and `redo`: a change's number, as `log` prints it or bare. */
export function changeId([word, ...extra]: readonly string[]): number | undefined {
  if (word === undefined) return undefined
  if (extra.length > 0 || !/^#?[1-9]\d{0,14}$/.test(word))
    throw new UsageError('ID is the number of one change. `linework log` lists them.')
  return Number(word.replace('#', ''))
}

export function noSuchChange(root: string, id: number | undefined): LineworkError {
  return new LineworkError(
    'NOT_FOUND',
    id === undefined
      ? `No change is recorded for ${root}.`
      : `There is no change #${id} for ${root}. \`linework log\` lists them.`,
  )
}

export interface FileSummary {
  readonly path: string
  readonly action: PastFile['action']
  readonly from?: string
}

/** An entry as `--json` prints it. */
export interface Summary extends Pick<PastEntry, 'id' | 'session' | 'tool' | 'kind'>, Request {
  readonly time: string
  readonly turn?: number
  /** For an undo or a redo, the changes that it is about. */
  readonly of?: readonly number[]
  readonly state: 'in effect' | 'undone' | 'interrupted'
  readonly files: readonly FileSummary[]
}

export function summarize(asker: Asker, root: string, entry: PastEntry): Summary {
  const { store } = asker
  const { id, session, turn, tool, kind } = entry
  return {
    id,
    time: new Date(entry.time).toISOString(),
    session,
    turn: turn ?? undefined,
    ...requestOfEntry(asker, id),
    tool,
    kind,
    of: kind === 'change' ? undefined : originalIds(store, id),
    state:
      entry.state === 'pending'
        ? 'interrupted'
        : entry.state !== 'failed' && chainFrom(store, entry).length % 2 === 1
          ? 'in effect'
          : 'undone',
    files: entry.files.map(({ path, action, renamedFrom }) => ({
      path: displayPath(root, path),
      action,
      from: renamedFrom && displayPath(root, renamedFrom),
    })),
  }
}

/** The session that the terminal or an MCP client has by default is named without its root. */
function authorOf({ session, turn }: Summary, root: string): string {
  const name =
    session === terminalSession(root)
      ? 'cli'
      : session.endsWith(`:${root}`)
        ? session.slice(0, -root.length - 1)
        : session
  return oneLine(name) + (turn === undefined ? '' : ` turn ${turn}`)
}

/** The ids that `--session` may mean, since a session can be named as the log prints it. */
export function sessionsNamed(name: string | undefined, root: string): string[] | undefined {
  return name === undefined
    ? undefined
    : [name, `${name}:${root}`, ...(name === 'cli' ? [terminalSession(root)] : [])]
}

function localTime(time: string): string {
  const date = new Date(time)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace('T', ' ')
}

export const numbers = (ids: readonly number[]): string => ids.map((id) => `#${id}`).join(', ')

const LONGEST_PROMPT = 140
const MOST_FILES_LISTED = 10

export function headingOf(summary: Summary, root: string): Text {
  const { id, kind, of, state } = summary
  const what = of ? `${kind} of ${numbers(of)}` : summary.tool
  const remark =
    state === 'interrupted'
      ? paint('red', '  (interrupted)')
      : state === 'undone' && kind === 'change'
        ? paint('dim', '  (undone)')
        : ''
  return [
    paint('yellow', `#${id}`),
    '  ',
    localTime(summary.time),
    '  ',
    paint('bold', what),
    '  ',
    paint('cyan', authorOf(summary, root)),
    remark,
  ]
}

export function fileLabel({ path, action, from }: FileSummary): string {
  return oneLine(`${action} ${from === undefined ? '' : `${from} to `}${path}`)
}

/** The words behind an entry, each with the label that it is shown under. */
export function wordsOf({ earlier, prompt, brief }: Request): [label: string, text: string][] {
  const labelled = [
    ['earlier: ', earlier],
    ['', prompt],
    ['brief: ', brief],
  ] as const
  return labelled.flatMap(([label, text]) => (text ? [[label, text.trim()]] : []))
}

/** The rows of one entry in the log. */
export function rowsOf(summary: Summary, root: string): Text[] {
  const { files } = summary
  const unlisted = files.length - MOST_FILES_LISTED
  return [
    headingOf(summary, root),
    ...wordsOf(summary).map(
      ([label, text]) =>
        `    > ${label}${oneLine(clip(text.replace(/\s+/g, ' '), LONGEST_PROMPT))}`,
    ),
    ...files.slice(0, MOST_FILES_LISTED).map((file) => `    ${fileLabel(file)}`),
    ...(unlisted > 0 ? [paint('dim', `    and ${unlisted} more`)] : []),
  ]
}
