// A process that adds numbered lines under its own heading, to `a` and `b` in one call and to `c` in another: `FOLDER STATE NAME COUNT [ROOT]`.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { anchorOf } from './rows.js'

const [folder, stateDir, name, count, root = folder] = process.argv.slice(2)
const workspace = await openWorkspace({ root, stateDir })
const session = workspace.session(name)
const headings = {}
for (const file_path of ['a', 'b', 'c'])
  headings[file_path] = anchorOf(
    await session.call('read', { file_path: join(folder, file_path) }),
    name,
  )

async function add(text, ...files) {
  const result = await session.call('edit', {
    edits: files.map((file_path) => ({
      file_path: join(folder, file_path),
      after: headings[file_path],
      text,
    })),
  })
  // A file that keeps changing under a call makes it give up, with nothing written.
  if (result.code === 'FILE_CHANGED') return add(text, ...files)
  // A direct write on both sides of our rename: the line is there or it is not, and the message says to look.
  if (result.code === 'INTERRUPTED')
    return (
      readFileSync(join(folder, files[0]), 'utf8').includes(`\n${text}\n`) || add(text, ...files)
    )
  assert.ok(result.ok, result.text)
}

for (let number = Number(count); number > 0; number--) {
  await add(`${name} ${number}`, 'a', 'b')
  await add(`${name} ${number}`, 'c')
}
await workspace.close()
