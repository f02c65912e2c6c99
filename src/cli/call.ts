import { text as readText } from 'node:stream/consumers'
import { parseArgs } from 'node:util'
import { openWorkspace } from '../workspace/workspace.ts'
import { EXIT, interruptible, print, UsageError } from './terminal.ts'

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: { root: { type: 'string', default: '.' }, session: { type: 'string' }, json: { type: 'boolean' } },
  })
  const [tool, json = '{}', ...extra] = positionals
  if (tool === undefined || extra.length > 0) throw new UsageError('Give a tool, and its arguments as one JSON word.')
  const callArguments = json === '-' ? await readText(process.stdin) : json

  const workspace = await openWorkspace({ root: values.root })
  try {
    const session = workspace.session(values.session ?? `cli:${workspace.root}`)
    const result = await interruptible((signal) => session.call(tool, callArguments, { signal }))
    print(process.stdout, values.json ? JSON.stringify(result) : result.text)
    return result.ok ? EXIT.done : result.code === 'UNKNOWN_TOOL' ? EXIT.usage : EXIT.refused
  } finally {
    await workspace.close()
  }
}
