import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Command } from 'commander'
import { forget } from '../../../backstory/prompts/forget.ts'
import { NOTES_REF } from '../../../backstory/share/note.ts'
import { expireAbandoned } from '../../../history/abandoned.ts'
import { DAY_MS } from '../../../history/expiry.ts'
import { notesInclude } from '../../../system/git/notes.ts'
import { findRepository } from '../../../system/git/repository.ts'
import { allStoreFolders } from '../../../system/store/location.ts'
import { Store } from '../../../system/store/store.ts'
import { count } from '../../../text/words.ts'
import { defaultStateDirectory } from '../../library/state-folder.ts'
import { locateProject } from '../../library/project.ts'
import { historyRoot } from '../journal.ts'
import { addHistoryOptions, type CommonOptions } from '../options.ts'
import { EXIT, oneLine, print, printJson, UsageError, withProgress } from '../terminal.ts'

const UNITS: Readonly<Record<string, number>> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS }

export function define(command: Command): void {
  command
    .description(
      "Erase stored prompts, commands and explanations. They go from the store's bytes too, and cannot be brought back.",
    )
    .option('--all', 'All of them.')
    .option('--session <id>', 'Those of that session and its subagents.')
    .option('--older-than <age>', 'Those older than, say, 12h, 30d or 8w.')
    .option('--origins', 'Also which turn wrote which line.')
    .option(
      '--everywhere',
      'In the stores of all projects. With --all, also the undo copies of projects that are gone.',
    )
  addHistoryOptions(command)
}

export async function run(
  _args: string[],
  values: CommonOptions & {
    olderThan?: string
    all?: boolean
    origins?: boolean
    everywhere?: boolean
  },
): Promise<number> {
  const age = values.olderThan
  const isSelective = values.session !== undefined || age !== undefined
  if (Boolean(values.all) === isSelective)
    throw new UsageError('Say what to forget: --session ID, --older-than AGE, or else --all.')
  const root = historyRoot(values.root)
  const forgetting = {
    sessions: values.session === undefined ? undefined : [values.session],
    before: age === undefined ? undefined : Date.now() - parseAge(age),
    origins: values.origins,
  }

  const folders = values.everywhere
    ? allStoreFolders(defaultStateDirectory())
    : [locateProject(root, defaultStateDirectory()).store.folder]
  const total = { prompts: 0, explanations: 0, origins: 0 }
  const damaged: string[] = []
  for (const folder of folders.filter((candidate) => existsSync(join(candidate, 'store.db')))) {
    const store = new Store({ folder })
    const erase = () =>
      store.exclusive(
        async () => forget(store, forgetting),
        () => undefined,
      )
    const forgotten = await withProgress('Rewriting the store', erase).finally(() => store.close())
    for (const kind of ['prompts', 'explanations', 'origins'] as const)
      total[kind] += forgotten[kind]
    damaged.push(
      ...readdirSync(folder)
        .filter((name) => name.startsWith('damaged-'))
        .map((name) => join(folder, name)),
    )
  }

  const isEverything = values.all && values.everywhere
  const abandoned = isEverything ? await expireAbandoned(folders, { atOnce: true }) : []

  if (values.json) printJson({ ok: true, ...total, damaged, abandoned })
  else {
    const origins = values.origins ? `, and the authors of ${count(total.origins, 'change')}` : ''
    const where = values.everywhere ? '' : ` for ${oneLine(root)}`
    print(
      process.stdout,
      `Forgot ${count(total.prompts, 'prompt')} and ${count(total.explanations, 'explanation')}${origins}${where}.`,
    )
    for (const top of abandoned)
      print(process.stdout, `Erased the undo copies of ${oneLine(top)}, which is gone.`)
    if (values.session !== undefined && total.prompts + total.explanations + total.origins === 0) {
      print(
        process.stderr,
        `Nothing matched: no such session has stored words. \`linework log\` shows the ids of sessions${values.everywhere ? '' : ', and --everywhere looks in other projects too'}.`,
      )
    }
    for (const path of damaged)
      print(
        process.stderr,
        `${oneLine(path)} is from a damaged store, and may still hold prompts. Delete it to be rid of them.`,
      )
    const repository = findRepository(root)
    if (repository && (await notesInclude(repository, NOTES_REF, '"prompt":')))
      print(
        process.stderr,
        `The notes in ${NOTES_REF} still hold prompts, yours or other people's, and \`linework share --push\` sends them. See "Withdrawing a note" in docs/sharing.md.`,
      )
  }
  return EXIT.done
}

function parseAge(age: string): number {
  const [, amount, unit] = /^(\d{1,6})([hdw]?)$/.exec(age) ?? []
  if (amount === undefined)
    throw new UsageError(`--older-than takes an age such as 12h, 30d or 8w, not "${age}".`)
  return Number(amount) * UNITS[unit || 'd']!
}
