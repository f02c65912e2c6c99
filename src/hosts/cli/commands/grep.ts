import type { Command } from 'commander'
import { grep } from '../../../tools/search/grep.ts'
import { addToolOptions, parseCount, type CommonOptions } from '../options.ts'
import { EXIT } from '../terminal.ts'
import { callAndPrint, exitCodeOf } from '../tool-call.ts'

export function define(command: Command): void {
  command
    .description(
      'Search files with a ripgrep regex. It exits with 1 if nothing matches. Put -- before a pattern that starts with a dash.',
    )
    .argument('<pattern>')
    .argument('[path]', 'A file or a folder.')
    .option('-i, --ignore-case', 'Match upper and lower case alike.')
    .option('-F, --literal', 'The pattern is plain text.')
    .option('-U, --multiline', 'A match may span lines.')
    .option('-l, --files-only', 'List only the files that match.')
    .option('-C, --context <n>', 'Lines around each hit.', parseCount)
    .option(
      '-g, --include <glob>',
      'Only files that match, such as "*.ts".',
      (glob, earlier?: string) => (earlier ? `${earlier},${glob}` : glob),
    )
  addToolOptions(command)
}

export async function run(
  [pattern, path]: string[],
  {
    root,
    session,
    json,
    ignoreCase,
    filesOnly,
    ...args
  }: CommonOptions & { ignoreCase?: boolean; filesOnly?: boolean },
): Promise<number> {
  const result = await callAndPrint(
    grep,
    { pattern, path, ignore_case: ignoreCase, files_only: filesOnly, ...args },
    { root, session, json },
  )
  return result.ok && result.value.total === 0 ? EXIT.refused : exitCodeOf(result)
}
