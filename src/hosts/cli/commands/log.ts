import { resolve } from 'node:path'
import type { Command } from 'commander'
import { realPath } from '../../../system/files/paths.ts'
import { historyRoot, inStore, rowsOf, sessionsNamed, summarizeEntry } from '../journal.ts'
import { addHistoryOptions, parseChangeId, parseCount, type CommonOptions } from '../options.ts'
import { EXIT, lines, oneLine, paint, print, printJson, UsageError } from '../terminal.ts'

const PAGE = 20

export function define(command: Command): void {
  command
    .description(
      'List recorded changes: when, who, the prompt and the files. The newest comes first.',
    )
    .argument('[path]', 'Only the changes of that file or folder.')
    .option('-n, --limit <n>', 'How many.', parseCount, PAGE)
    .option('--before <id>', 'Start below that change.', parseChangeId)
    .option('--session <id>', "Only that session's changes.")
  addHistoryOptions(command)
}

export async function run(
  [given]: string[],
  { limit, before: beforeId, ...values }: CommonOptions & { limit: number; before?: number },
): Promise<number> {
  if (limit === 0) throw new UsageError('--limit must be 1 or more.')
  const root = historyRoot(values.root)
  const path = given === undefined ? root : realPath(resolve(values.root ?? '.', given))
  const sessions = sessionsNamed(values.session)

  const filter = { path, sessions, beforeId, limit: limit + 1 }
  const found =
    (await inStore(root, (history, context) =>
      history.list(filter).map((entry) => summarizeEntry(history, context, entry)),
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
        ...entries.flatMap(rowsOf),
        ...(next ? [paint('dim', `(More: --before ${next})`)] : []),
      ]),
    )
  return EXIT.done
}
