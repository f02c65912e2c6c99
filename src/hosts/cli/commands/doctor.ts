import { parseArgs } from 'node:util'
import { explainError } from '../../../errors.ts'
import { historyRoot, JOURNAL_OPTIONS } from '../journal.ts'
import { EXIT, lines, oneLine, paint, print, printJson, withProgress } from '../terminal.ts'
import { CHECKS, type Finding } from './checks.ts'

const STATUS_STYLES = { ok: 'green', warn: 'yellow', fail: 'red' } as const

export async function run(words: string[]): Promise<number> {
  const { values } = parseArgs({ args: words, options: JOURNAL_OPTIONS })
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
