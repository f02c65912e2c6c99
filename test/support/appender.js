// A process that adds numbered lines under its own heading in two files, one call for both: `ROOT STATE NAME COUNT`.
import assert from 'node:assert/strict'
import { openWorkspace } from '../../src/workspace/workspace.ts'
import { anchorOf } from './rows.js'

const [root, stateDir, name, count] = process.argv.slice(2)
const workspace = await openWorkspace({ root, stateDir })
const session = workspace.session(name)
const headings = []
for (const file_path of ['a', 'b']) headings.push({ file_path, after: anchorOf(await session.call('read', { file_path }), name) })
for (let number = Number(count); number > 0; number--) {
  const result = await session.call('edit', { edits: headings.map((heading) => ({ ...heading, text: `${name} ${number}` })) })
  assert.ok(result.ok, result.text)
}
await workspace.close()
