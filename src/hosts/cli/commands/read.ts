import type { Command } from 'commander'
import { read } from '../../../tools/files/read.ts'
import { addToolOptions, parseCount, type CommonOptions } from '../options.ts'
import { callAndPrint, exitCodeOf } from '../tool-call.ts'

export function define(command: Command): void {
  command
    .description('Show a file as anchored rows, or the map of a folder.')
    .argument('<file>')
    .option('--offset <n>', 'The first line, from 1.', parseCount)
    .option('--limit <n>', 'How many lines.', parseCount)
    .option('--outline', 'Only the declarations.')
    .option('--symbol <name>', 'Only this declaration, such as Reader.next.')
    .option('--raw', "A notebook's JSON, and not its cells.")
    .option('--encoding <name>', 'For a file that is not UTF-8, such as gbk.')
  addToolOptions(command)
}

export async function run(
  [file_path]: string[],
  { root, session, json, ...args }: CommonOptions,
): Promise<number> {
  return exitCodeOf(await callAndPrint(read, { file_path, ...args }, { root, session, json }))
}
