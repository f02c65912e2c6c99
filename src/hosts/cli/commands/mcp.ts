import type { Command } from 'commander'
import { realPath } from '../../../system/files/paths.ts'
import { isTooWide } from '../../library/project.ts'
import { serve } from '../../mcp/server.ts'
import type { CommonOptions } from '../options.ts'
import { EXIT, interruptible, oneLine, print, UsageError } from '../terminal.ts'

export function define(command: Command): void {
  command
    .description(
      'Serve the tools to another agent over MCP. It uses standard input and output, and neither reads nor writes outside the root.',
    )
    .option('--root <dir>', 'The project. Default: the current folder.')
    .option('--session <id>', 'Use this session. Default: one for each conversation.')
}

export async function run(_args: string[], values: CommonOptions): Promise<number> {
  const here = realPath(process.cwd())
  // Desktop clients start their servers in such a folder, where the root would confine next to nothing.
  if (values.root === undefined && isTooWide(here)) {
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
