import assert from 'node:assert/strict'
import { test } from 'node:test'
import { linework } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'

test('grep lists files, matches across lines, and joins its globs', async () => {
  const folder = scratchFolder({
    'a.txt': 'x\ny\n',
    'b.txt': 'x\nz\n',
    'c.md': 'x\ny\n',
    'd.txt': 'x\ny\n',
  })
  const { stdout } = await linework(folder, [
    'grep',
    '-lU',
    '-g',
    '*.txt',
    '-g',
    '!d.txt',
    String.raw`x\ny`,
  ])
  assert.equal(stdout, 'a.txt\n')
})
