import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openWorkspace } from '../../src/workspace/workspace.ts'
import { scratchFolder } from '../support/scratch.js'

test('reads and searches stay inside the root, through links too', async (context) => {
  const folder = scratchFolder({ 'a.txt': 'inside\n', '../beside/far.txt': 'faraway\n' })
  symlinkSync(join(folder.base, 'beside'), folder.path('out'))
  const workspace = await openWorkspace({ root: folder.root, stateDir: folder.stateDir, confineReads: true })
  context.after(() => workspace.close())
  const { call } = workspace.session('agent')
  for (const path of ['../beside/far.txt', 'out/far.txt', 'out/missing.txt']) {
    assert.equal((await call('read', { path })).code, 'OUTSIDE_ROOT')
    assert.equal((await call('grep', { pattern: 'far', path })).code, 'OUTSIDE_ROOT')
  }
  assert.equal((await call('grep', { pattern: 'far' })).text, 'No matches.')
  assert.match((await call('read', { path: 'a.txt' })).text, /\|inside/)
})
