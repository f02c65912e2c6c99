import type { Command } from 'commander'
import { selectStanding } from '../../../history/select.ts'
import { count } from '../../../text/words.ts'
import {
  addDiffOptions,
  fileDiffs,
  labelOfFile,
  rowsOfFile,
  type DiffOptions,
  type FileDiff,
} from '../file-diffs.ts'
import { historyRoot, inStore } from '../journal.ts'
import { addHistoryOptions } from '../options.ts'
import { addSelectionOptions, filterOf, realPathsOf, type SelectionOptions } from '../selection.ts'
import { EXIT, lines, print, printJson } from '../terminal.ts'

export function define(command: Command): void {
  command
    .description(
      'Show what the recorded changes did together. What was undone is left out, and so is what people did between them.',
    )
    .argument(
      '[paths...]',
      'Only these files or folders. An ignored or secret file is shown only if it is named.',
    )
  addHistoryOptions(addDiffOptions(addSelectionOptions(command)))
}

export async function run(
  names: string[],
  options: SelectionOptions & DiffOptions,
): Promise<number> {
  const root = historyRoot(options.root)
  const paths = realPathsOf(names, options)
  const { ids, files } = (await inStore(root, async (history, call) => {
    const entries = selectStanding(
      history,
      history.list(filterOf(root, paths, options)),
      options.turn,
    )
    return {
      ids: entries.map((entry) => entry.id).toSorted((left, right) => left - right),
      files: await fileDiffs(call, history.net(entries), paths, options),
    }
  })) ?? { ids: [], files: [] }

  if (options.json) printJson({ ok: true, ids, files })
  else if (files.length === 0)
    print(process.stderr, ids.length > 0 ? 'No net change.' : 'No such change is in effect.')
  else
    print(
      process.stdout,
      lines(
        options.stat
          ? [...files.map(labelOfFile), totalOf(files)]
          : files.flatMap(rowsOfFile).slice(1),
      ),
    )
  return EXIT.done
}

function totalOf(files: readonly FileDiff[]): string {
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0)
  return `${count(files.length, 'file')}, +${sum('added')} -${sum('removed')}`
}
