import { parseArgs } from 'node:util'
import { LineworkError } from '../../../errors.ts'
import { Content } from '../../../text/content.ts'
import { UsageError } from '../terminal.ts'
import { callAndPrint, exitCodeOf, TOOL_OPTIONS } from '../tool-call.ts'

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: TOOL_OPTIONS,
  })
  const [tool, json = '{}', ...extra] = positionals
  if (tool === undefined || extra.length > 0)
    throw new UsageError('Give a tool, and its arguments as one JSON word.')
  const callArguments = json === '-' ? await readInput() : json
  // The caller stands in for a model, to which a refusal is an answer like any other.
  return exitCodeOf(
    await callAndPrint(tool, callArguments, { ...values, refusals: process.stdout }),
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
