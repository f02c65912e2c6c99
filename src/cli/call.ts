import { parseArgs } from 'node:util'
import { UsageError } from './terminal.ts'
import { callAndPrint, exitCodeOf, TOOL_OPTIONS } from './tool-call.ts'

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args: words, allowPositionals: true, options: TOOL_OPTIONS })
  const [tool, json = '{}', ...extra] = positionals
  if (tool === undefined || extra.length > 0) throw new UsageError('Give a tool, and its arguments as one JSON word.')
  const callArguments = json === '-' ? await (await import('node:stream/consumers')).text(process.stdin) : json
  // The caller stands in for a model, to which a refusal is an answer like any other.
  return exitCodeOf(await callAndPrint(tool, callArguments, { ...values, refusals: process.stdout }))
}
