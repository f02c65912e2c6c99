import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratchFolder } from '../support/scratch.js'

test('a build without its tools says how to get them', () => {
  const { root, path } = scratchFolder()
  cpSync(join(import.meta.dirname, '../../scripts'), path('scripts'), { recursive: true })
  const { status, stderr } = spawnSync(process.execPath, ['scripts/prepare.mjs'], {
    cwd: root,
    encoding: 'utf8',
  })
  assert.equal(status, 1)
  assert.match(stderr, /^Linework cannot be built[^]*`npm install` first[^]*`npm pack URL`/)
})
