import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { linework } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'

test('compiled code is kept in the state folder, and never in the temporary one', async () => {
  const folder = scratchFolder({ a: 'a\n', '../tmp/.keep': '' })
  const env = { TMPDIR: join(folder.base, 'tmp'), NODE_COMPILE_CACHE: undefined }
  await linework(folder, ['log'], { env })
  assert.ok(!existsSync(join(folder.stateDir, 'stores')))
  for (let run = 0; run < 2; run++) await linework(folder, ['read', 'a'], { env })
  assert.equal(readdirSync(join(folder.stateDir, 'stores', 'code')).length, 1)
  assert.ok(!existsSync(join(env.TMPDIR, 'node-compile-cache')))
})
