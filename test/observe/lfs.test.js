// A real Git LFS checkout: on disk are the files, and in git only pointers to them.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { existsSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { lacksPrograms } from '../support/programs.js'
import { numberedLines } from '../support/scratch.js'
import { LARGE_FILES, listed, project } from './support.js'

const skip = lacksPrograms('git-lfs')

/** On the branch `topic`, `model.bin` and `table.txt` differ, `new.bin` is added and `old.bin` is deleted. */
async function checkout(context, extra) {
  const bytes = Object.fromEntries(
    ['model', 'same', 'old', 'new', 'topic', 'mine'].map((name) => [name, randomBytes(70_000)]),
  )
  const files = { ...extra, 'table.txt': numberedLines(20) }
  for (const name of ['model', 'same', 'old']) files[`${name}.bin`] = bytes[name]
  const own = await project(context, files, { git: false })
  await own.sh(`git init -q -b main; git lfs install --local; git lfs track '*.bin' table.txt
    git config filter.lfs.process 'touch ../ran; git-lfs filter-process'
    git add -A; git commit -qm Main; git switch -qc topic`)
  own.put('model.bin', bytes.topic)
  own.put('new.bin', bytes.new)
  await own.sh(
    'sed -i "s/line 1$/topic/" table.txt; rm old.bin; git add -A; git commit -qm Topic; git switch -q main',
  )
  assert.match(own.git('cat-file', 'blob', 'HEAD:model.bin'), /^version https:\/\/git-lfs/)
  assert.deepEqual(own.bytes('model.bin'), bytes.model)

  // Git's own runs of the filter are wiped, so that any of Linework's shows.
  const forgetFilter = () => rmSync(own.path('../ran'), { force: true })
  forgetFilter()
  const requireNoFilter = () => assert.ok(!existsSync(own.path('../ran')), 'a filter ran')
  const run = async (command) => {
    const value = await own.run(command, async () => {
      requireNoFilter()
      await own.sh(command)
      forgetFilter()
    })
    requireNoFilter()
    return value
  }
  const undoTurn = () => own.undoTurn().then(requireNoFilter)
  return { own, bytes, run, undoTurn }
}

for (const [kind, extra] of [
  ['small', {}],
  ['large', LARGE_FILES],
]) {
  test(`LFS in a ${kind} tree: the bytes on disk come back`, { skip }, async (context) => {
    const { own, bytes, run, undoTurn } = await checkout(context, extra)
    assert.equal((await run('touch *.bin; git status; git checkout -- .')).id, undefined)
    own.put('same.bin', bytes.mine)
    const before = own.workTree()
    own.turn()
    const value = await run('git reset -q --hard; rm model.bin table.txt; rm -r .git/lfs/objects')
    assert.deepEqual(
      [listed(value), value.missed, value.destroyed],
      [['deleted model.bin', 'deleted table.txt', 'edited same.bin'], [], ['same.bin']],
    )
    await undoTurn()
    assert.deepEqual(own.workTree(), before)
  })

  test(`LFS in a ${kind} tree: a moved HEAD is no change`, { skip }, async (context) => {
    const { own, bytes, run, undoTurn } = await checkout(context, extra)
    own.turn()
    for (const branch of ['topic', 'main']) {
      const { id, missed } = await run(`git switch -q ${branch}`)
      assert.deepEqual([id, missed], [undefined, []])
    }
    for (const name of ['same.bin', 'model.bin']) own.put(name, bytes.mine)
    const table = numberedLines(20).replace('line 20', 'mine')
    own.put('table.txt', table)
    const value = await run('git checkout -qf topic')
    const wiped = ['model.bin', 'same.bin', 'table.txt']
    assert.deepEqual(
      [listed(value), value.missed, value.destroyed],
      [wiped.map((name) => `edited ${name}`), [], wiped],
    )
    await undoTurn()
    assert.deepEqual(['same.bin', 'model.bin', 'new.bin'].map(own.bytes), [
      bytes.mine,
      bytes.mine,
      bytes.new,
    ])
    // Git has no old text to merge with, so the whole file comes back.
    assert.deepEqual([own.text('table.txt'), existsSync(own.path('old.bin'))], [table, false])
  })
}
