// Windows and macOS watch a whole tree with one handle, and macOS delivers its events late.
import assert from 'node:assert/strict'
import { renameSync } from 'node:fs'
import { test } from 'node:test'
import { Watcher } from '../../src/lsp/watcher.ts'
import { displayPath } from '../../src/system/files/paths.ts'
import { scratchFolder } from '../support/scratch.js'

test('a language server hears of a file that has only just changed', async (context) => {
  const folder = scratchFolder({ 'a.ts': 'a\n', 'src/b.ts': 'b\n' })
  const watcher = new Watcher(folder.root, (path) => path.endsWith('.ts'))
  context.after(() => watcher.close())
  const take = async () =>
    Array.from(
      await watcher.takeChanges(new Set()),
      ([path, change]) => `${change} ${displayPath(folder.root, path)}`,
    ).toSorted()
  await take()
  folder.put('src/b.ts', 'other\n')
  folder.put('new/c.ts', 'c\n')
  assert.deepEqual(await take(), ['changed src/b.ts', 'created new/c.ts'])
  renameSync(folder.path('src'), folder.path('lib'))
  assert.deepEqual(await take(), ['created lib/b.ts', 'deleted src/b.ts'])
})
