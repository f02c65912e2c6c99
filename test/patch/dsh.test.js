// The patch tools inside the real dsh, with a scripted model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { scratchFolder } from '../support/scratch.js'
import { envelope } from './support.js'

test('a model can check, apply, reverse and undo a patch', async () => {
  const project = scratchFolder({ 'f.txt': 'a\n', 'gone.txt': 'x\n' })
  const before = project.tree()
  const input = envelope(
    '*** Update File: f.txt',
    '*** Move to: d/g.txt',
    '-a',
    '+b',
    '*** Delete File: gone.txt',
  )
  const steps = [
    ...['patch_stat', 'patch_dry_run', 'patch_apply', 'patch_reverse', 'patch_apply'].map(
      (tool) => ({ tool, args: { input } }),
    ),
    { tool: 'undo_last_edit', args: {} },
  ]
  const { results } = await runHeadless({
    home: await homeWithPlugin(),
    workspace: project.root,
    steps,
  })
  const expected = [
    /^2 files, \+1 -1/,
    /^Dry run/,
    /^#\d+ Patched 2 files\..*\|b/s,
    /rename from d\/g\.txt/,
    /^Error: Nothing was written.*already applied/,
    /^#2 Undid patch_apply #1/,
  ]
  for (const [index, pattern] of expected.entries()) assert.match(results[index].text, pattern)
  assert.deepEqual(project.tree(), before)
})
