import { parseArgs } from 'node:util'
import { UsageError, wholeNumber } from '../terminal.ts'
import { callAndPrint, exitCodeOf, TOOL_OPTIONS } from '../tool-call.ts'

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: {
      ...TOOL_OPTIONS,
      offset: { type: 'string' },
      limit: { type: 'string' },
      encoding: { type: 'string' },
      outline: { type: 'boolean' },
    },
  })
  if (positionals.length !== 1) throw new UsageError('Name one file.')
  const window = {
    offset: wholeNumber('--offset', values.offset),
    limit: wholeNumber('--limit', values.limit),
  }
  return exitCodeOf(
    await callAndPrint(
      'read',
      { file_path: positionals[0], ...window, encoding: values.encoding, outline: values.outline },
      values,
    ),
  )
}
