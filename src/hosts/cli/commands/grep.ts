import { parseArgs } from 'node:util'
import { EXIT, UsageError, wholeNumber } from '../terminal.ts'
import { callAndPrint, exitCodeOf, TOOL_OPTIONS } from '../tool-call.ts'

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: {
      ...TOOL_OPTIONS,
      'ignore-case': { type: 'boolean', short: 'i' },
      literal: { type: 'boolean', short: 'F' },
      context: { type: 'string', short: 'C' },
      include: { type: 'string', short: 'g', multiple: true },
    },
  })
  const [pattern, path, ...extra] = positionals
  if (pattern === undefined || extra.length > 0)
    throw new UsageError(
      'Give a pattern, and at most one file or folder. Quote a pattern that has spaces.',
    )
  const [include, ...moreGlobs] = values.include ?? []
  if (moreGlobs.length > 0)
    throw new UsageError(
      "Give -g once. One glob can name several kinds of file, as in '*.{py,rst}'.",
    )
  const { literal, 'ignore-case': ignore_case } = values
  const result = await callAndPrint(
    'grep',
    {
      pattern,
      path,
      include,
      literal,
      ignore_case,
      context: wholeNumber('--context', values.context),
    },
    values,
  )
  return result.ok && result.value.total === 0 ? EXIT.refused : exitCodeOf(result)
}
