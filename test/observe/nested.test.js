// A HEAD that moves in a nested repository or a submodule.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { listed, project } from './support.js'

const MAKE_LIBRARY = `git init -q -b main lib; cd lib; echo main > a; echo same > same; git add -A; git commit -qm Main
  git switch -qc topic; echo topic > a; echo t > only; git add -A; git commit -qm Topic; git switch -q main`

for (const git of [true, false]) {
  test(`a branch switch in a repository ${git ? 'in another' : 'under a plain folder'} is not undone`, async (context) => {
    const own = await project(context, { top: 'top\n' }, { git })
    await own.sh(MAKE_LIBRARY)
    await setTimeout(30)
    own.turn()
    const clean = await own.run('git -C lib switch -q topic')
    assert.deepEqual([clean.id, clean.missed], [undefined, []])
    assert.deepEqual(listed(await own.roundTrip('rm lib/a lib/only')), [
      'deleted lib/a',
      'deleted lib/only',
    ])

    await own.sh('git -C lib switch -q main; echo mine >> lib/same')
    own.turn()
    const value = await own.run('git -C lib checkout -qf topic; echo more >> top')
    assert.deepEqual(
      [listed(value), value.movedHead, value.destroyed],
      [['edited lib/same', 'edited top'], true, ['lib/same']],
    )
    await own.undoTurn()
    assert.deepEqual(['lib/a', 'lib/only', 'lib/same', 'top'].map(own.text), [
      'topic\n',
      't\n',
      'same\nmine\n',
      'top\n',
    ])
    const committed = await own.run('echo work >> lib/a; git -C lib commit -qam Work')
    assert.deepEqual([listed(committed), committed.movedHead], [['edited lib/a'], undefined])
  })
}

test("a new clone's files are the command's work, and a submodule's update is not", async (context) => {
  const own = await project(context, { top: 'top\n' })
  await own.sh(`cd ..; ${MAKE_LIBRARY}`)
  assert.deepEqual(listed(await own.run('git clone -q ../lib copy; git -C copy switch -q topic')), [
    'created copy/a',
    'created copy/only',
    'created copy/same',
  ])
  await own.sh(`git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm Add
    git -C lib switch -q topic`)
  await setTimeout(30)
  const { id, missed } = await own.run('git submodule update -q')
  assert.deepEqual([id, missed, own.text('lib/a')], [undefined, [], 'main\n'])
})

test('the files of a repository that a command has moved stay with its .git', async (context) => {
  const own = await project(context, { top: 'top\n' })
  await own.sh(MAKE_LIBRARY)
  await setTimeout(30)
  own.turn()
  const value = await own.run('mv lib moved; echo more >> moved/a; mv top renamed')
  assert.deepEqual(listed(value), ['edited moved/a', 'renamed top renamed'])
  assert.match(value.text, /moved \(a repository was moved here/)
  await own.undoTurn()
  assert.deepEqual(['top', 'moved/a', 'moved/same'].map(own.text), ['top\n', 'main\n', 'same\n'])
  assert.equal(own.git('-C', 'moved', 'status', '--short').trim(), '')
})
