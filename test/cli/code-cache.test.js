// The compiled code that a command keeps for its next run.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { environmentFor, LINEWORK } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'

test('cached code is kept in the state folder, and never outlives its bundle', () => {
  const folder = scratchFolder()
  const [bin, bundle] = ['linework.cjs', 'cli.cjs'].map((name) => folder.path(name))
  cpSync(LINEWORK, bin)
  cpSync(join(dirname(LINEWORK), 'cli.cjs'), bundle)
  const version = () =>
    execFileSync(process.execPath, [bin, '--version'], { env: environmentFor(folder) }).toString()
  const cache = join(folder.stateDir, 'stores', 'code', 'other')

  const real = version()
  assert.ok(!existsSync(join(folder.stateDir, 'stores')))
  folder.put('../state/stores/some', '')
  assert.deepEqual([version(), existsSync(cache), version()], [real, true, real])

  // V8 itself would take a source of the same length for the same.
  const next = real.replace(/\d/g, '9')
  writeFileSync(
    bundle,
    readFileSync(bundle, 'utf8').replaceAll(`"${real.trim()}"`, `"${next.trim()}"`),
  )
  assert.equal(version(), next)
  writeFileSync(cache, readFileSync(cache).subarray(0, 1000))
  assert.equal(version(), next)
})
