// A process that makes a call and takes it back, over and over, until it is killed: `ROOT STATE CALL_FILE`.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'

const [root, stateDir, callFile] = process.argv.slice(2)
const { tool, callArguments } = JSON.parse(readFileSync(callFile, 'utf8'))
const session = (
  await openWorkspace({ root, stateDir, settings: { syntax_check: false } })
).session('agent')
process.send('starting')
// The first call also recovers from the last kill, and so is killed in recovery at times.
await session.call('undo_last_edit')
for (;;) {
  for (const result of [
    await session.call(tool, callArguments),
    await session.call('undo_last_edit'),
  ])
    assert.ok(result.ok, result.text)
  process.send('round')
}
