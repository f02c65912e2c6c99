// Both errors of redaction on the held-out prompts. `npm run bench -- redaction [FILE]` also counts the lines of FILE, which holds no secrets, that lose text.
import { readFileSync } from 'node:fs'
import { redact } from '../../src/backstory/prompts/redact.ts'
import { HELD_OUT, judge, labelled } from '../../test/backstory/labelled-prompts.js'
import { printTable } from '../measure.js'

export async function run([file]) {
  const results = []
  for (const item of labelled(HELD_OUT))
    results.push({
      ...judge(item, await redact(item.text, [])),
      hasSecret: item.secrets.length > 0,
    })
  const share = (items, error) => `${items.filter((item) => item[error]).length} of ${items.length}`
  const { true: secret, false: plain } = Object.groupBy(results, (result) => result.hasSecret)
  const rows = [
    ['with a secret', share(secret, 'leaks'), share(secret, 'takesTooMuch')],
    ['without', '', share(plain, 'takesTooMuch')],
  ]
  if (file) {
    const lines = []
    for (const line of readFileSync(file, 'utf8').split('\n').filter(Boolean))
      lines.push({ takesTooMuch: (await redact(line, [])).includes('[redacted]') })
    rows.push([file, '', share(lines, 'takesTooMuch')])
  }
  printTable('Redaction', ['texts', 'leak', 'lose other words'], rows)
}
