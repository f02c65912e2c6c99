import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { parseArgs } from 'node:util'
import { realPath } from '../../../system/files/paths.ts'
import { serve } from '../../mcp/server.ts'
import { EXIT, interruptible, oneLine, print, UsageError } from '../terminal.ts'

export async function run(words: string[]): Promise<number> {
  const { values } = parseArgs({
    args: words,
    options: { root: { type: 'string' }, session: { type: 'string' } },
  })
  const here = realPath(process.cwd())
  // Desktop clients start their servers in such a folder, where the root would confine next to nothing.
  if (values.root === undefined && (here === dirname(here) || here === realPath(homedir()))) {
    throw new UsageError(
      `The server was started in ${here}, which would open all of it to the client. Name the project with --root.`,
    )
  }
  if (values.root === '' || values.session === '')
    throw new UsageError('--root and --session must not be empty.')
  if (process.stdin.isTTY)
    print(process.stderr, 'Waiting for an MCP client on standard input. Ctrl-C ends this.')
  const report = (problem: string) => print(process.stderr, `linework mcp: ${oneLine(problem)}`)
  await interruptible((signal) =>
    serve({ root: values.root ?? here, session: values.session, signal, report }),
  )
  return EXIT.done
}
