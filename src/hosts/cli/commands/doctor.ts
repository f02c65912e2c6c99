import type { Command } from 'commander'
import { explainError } from '../../../errors.ts'
import { historyRoot } from '../journal.ts'
import { addHistoryOptions, type CommonOptions } from '../options.ts'
import { EXIT, lines, oneLine, paint, print, printJson, withProgress } from '../terminal.ts'
import { CHECKS, type Finding } from './checks.ts'

const STATUS_STYLES = { ok: 'green', warn: 'yellow', fail: 'red' } as const

export function define(command: Command): void {
  addHistoryOptions(
    command.description(
      'Check Node, git, ripgrep, grammars, language servers, the store and other agents. It exits with 1 if something is broken.',
    ),
  )
}

export async function run(_args: string[], values: CommonOptions): Promise<number> {
  const root = historyRoot(values.root)
  const checks: (Finding & { name: string })[] = []
  await withProgress('Checking', async (relabel) => {
    for (const [name, check] of Object.entries(CHECKS)) {
      relabel(`Checking ${name}`)
      checks.push({
        name,
        ...(await check(root).catch((error: unknown): Finding => ({
          status: 'fail',
          detail: explainError(error).message,
        }))),
      })
    }
  })

  const ok = checks.every((check) => check.status !== 'fail')
  const width = Math.max(...checks.map((check) => check.name.length))
  const rows = checks.map(({ name, status, detail }) => [
    paint(STATUS_STYLES[status], status.padEnd(4)),
    `  ${name.padEnd(width)}  `,
    oneLine(detail),
  ])
  if (values.json) printJson({ ok, root, checks })
  else print(process.stdout, lines(rows))
  return ok ? EXIT.done : EXIT.refused
}
