import type { Command } from 'commander'
import { LineworkError } from '../../../errors.ts'
import { Content } from '../../../text/content.ts'
import { addToolOptions, type CommonOptions } from '../options.ts'
import { callAndPrint, exitCodeOf } from '../tool-call.ts'

export function define(command: Command): void {
  command
    .description('Run any tool.')
    .argument('<tool>')
    .argument('[json]', 'Its arguments as one JSON word, or - to read them from standard input.')
  addToolOptions(command)
}

export async function run([tool, json = '{}']: string[], values: CommonOptions): Promise<number> {
  const callArguments = json === '-' ? await readInput() : json
  // The caller stands in for a model, to which a refusal is an answer like any other.
  return exitCodeOf(
    await callAndPrint(tool!, callArguments, { ...values, refusals: process.stdout }),
  )
}

/** Strictly: a byte that was decoded as U+FFFD would be written as that. */
async function readInput(): Promise<string> {
  const bytes = Buffer.concat(await process.stdin.toArray())
  const encoding = new Content(bytes).bom ?? 'utf-8'
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes)
  } catch (cause) {
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `Nothing was written. Standard input is not valid ${encoding.toUpperCase()}. Convert the JSON to UTF-8.`,
      { cause },
    )
  }
}
