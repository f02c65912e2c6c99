import type { Command } from 'commander'
import { addDiffOptions, fileDiffs, rowsOfFile, type DiffOptions } from '../file-diffs.ts'
import {
  headingOf,
  historyRoot,
  inStore,
  noSuchChange,
  remarksOf,
  summarizeEntry,
  wordsOf,
} from '../journal.ts'
import { addHistoryOptions, parseChangeId, type CommonOptions } from '../options.ts'
import { realPathsOf } from '../selection.ts'
import { escapeControls, EXIT, lines, print, printJson } from '../terminal.ts'

export function define(command: Command): void {
  command
    .description("Show a change's diff.")
    .argument('[id]', 'Its number. Default: the newest.', parseChangeId)
    .argument(
      '[paths...]',
      'Only these files or folders. An ignored or secret file is shown only if it is named.',
    )
  addHistoryOptions(addDiffOptions(command))
}

export async function run(
  [given, ...names]: string[],
  options: CommonOptions & DiffOptions,
): Promise<number> {
  const id = given === undefined ? undefined : parseChangeId(given)
  const root = historyRoot(options.root)

  const change = await inStore(root, async (history, call) => {
    const entry = id === undefined ? history.list({ path: root, limit: 1 })[0] : history.get(id)
    if (!entry) return undefined
    const files = await fileDiffs(
      call,
      history.changesOf(entry),
      realPathsOf(names, options),
      options,
    )
    return { ...summarizeEntry(history, call, entry), files }
  })
  if (!change) throw noSuchChange(root, id)

  if (options.json) printJson({ ok: true, ...change })
  else {
    const words = wordsOf(change).flatMap(([label, text]) =>
      (label + text).split(/\r?\n/).map((row) => `    > ${escapeControls(row)}`),
    )
    print(
      process.stdout,
      lines([
        headingOf(change),
        ...words,
        ...remarksOf(change),
        ...change.files.flatMap(rowsOfFile),
      ]),
    )
  }
  return EXIT.done
}
