import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { realPath } from '../../../system/files/paths.ts'
import { listHistory } from '../../../history/history.ts'
import {
  historyRoot,
  inStore,
  JOURNAL_OPTIONS,
  rowsOf,
  sessionsNamed,
  summarize,
} from '../journal.ts'
import {
  EXIT,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  UsageError,
  wholeNumber,
} from '../terminal.ts'

const PAGE = 20

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: {
      ...JOURNAL_OPTIONS,
      limit: { type: 'string', short: 'n' },
      before: { type: 'string' },
      session: { type: 'string' },
    },
  })
  const [given, ...extra] = positionals
  if (extra.length > 0) throw new UsageError('Name at most one file or folder.')
  const limit = wholeNumber('--limit', values.limit) ?? PAGE
  if (limit === 0) throw new UsageError('--limit must be 1 or more.')
  const beforeId = wholeNumber('--before', values.before?.replace(/^#/, ''))
  const root = historyRoot(values.root)
  const path = given === undefined ? root : realPath(resolve(values.root ?? '.', given))
  const sessions = sessionsNamed(values.session, root)

  const filter = { path, sessions, beforeId, limit: limit + 1 }
  const found =
    (await inStore(root, (asker) =>
      listHistory(asker.store, filter).map((entry) => summarize(asker, root, entry)),
    )) ?? []
  const entries = found.slice(0, limit)
  const next = found.length > limit ? entries.at(-1)?.id : undefined
  if (values.json) printJson({ ok: true, entries, next })
  else if (entries.length === 0)
    print(
      process.stdout,
      `No ${sessions || beforeId ? 'such ' : ''}change is recorded for ${oneLine(path)}.`,
    )
  else
    print(
      process.stdout,
      lines([
        ...entries.flatMap((entry) => rowsOf(entry, root)),
        ...(next ? [paint('dim', `(More: --before ${next})`)] : []),
      ]),
    )
  return EXIT.done
}
