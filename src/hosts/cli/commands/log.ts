import type { Command } from 'commander'
import { historyRoot, inStore, rowsOf, summarizeEntry } from '../journal.ts'
import { addHistoryOptions, parseChangeId, parseCount } from '../options.ts'
import { addSelectionOptions, filterOf, realPathsOf, type SelectionOptions } from '../selection.ts'
import { EXIT, lines, oneLine, paint, print, printJson, UsageError } from '../terminal.ts'

const PAGE = 20

export function define(command: Command): void {
  command
    .description(
      'List recorded changes: when, who, the prompt and the files. The newest comes first.',
    )
    .argument('[paths...]', 'Only the changes of these files or folders.')
    .option('-n, --limit <n>', 'How many.', parseCount, PAGE)
    .option('--before <id>', 'Start below that change.', parseChangeId)
  addHistoryOptions(addSelectionOptions(command))
}

export async function run(
  names: string[],
  { limit, before: beforeId, ...values }: SelectionOptions & { limit: number; before?: number },
): Promise<number> {
  if (limit === 0) throw new UsageError('--limit must be 1 or more.')
  const root = historyRoot(values.root)
  const paths = realPathsOf(names, values)
  const isNarrowed = [values.session, values.turn, values.since, beforeId].some(
    (value) => value !== undefined,
  )

  const filter = { ...filterOf(root, paths, values), beforeId, limit: limit + 1 }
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
      `No ${isNarrowed ? 'such ' : ''}change is recorded for ${oneLine(paths.join(', ') || root)}.`,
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
