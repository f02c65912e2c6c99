import assert from 'node:assert/strict'
import { renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { DAY_MS } from '../../src/history/expiry.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { linework } from '../support/cli.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { holds } from '../support/store.js'

/** Enough small and large copies that SQLite moves some between pages. */
async function used(context) {
  const project = await scratch(context)
  project.workspace().session('agent').beginTurn({ turn: 4, prompt: 'Write it' })
  for (let number = 0; number < 20; number++)
    await project.ok('write', {
      file_path: `${number}.txt`,
      content: `Baltic ${number}\n`.repeat(1 + 3 * number ** 2),
    })
  assert.ok(holds(project.stateDir, 'Baltic'))
  return project
}

test("what gc drops is gone from the store's bytes, while the store is open elsewhere", async (context) => {
  const project = await used(context)
  assert.equal((await linework(project, ['gc', '--days', '0'])).status, 0)
  assert.ok(!holds(project.stateDir, 'Baltic'))
})

test("what expires is gone from the store's bytes", async (context) => {
  const project = await used(context)
  project.put('other.txt', 'other\n')
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() })
  for (let day = 0; day < 31; day++) {
    context.mock.timers.tick(DAY_MS)
    await project.ok('read', { file_path: 'other.txt' })
  }
  assert.ok(!holds(project.stateDir, 'Baltic'))
})

test('a project that is gone loses its copies after 30 days, and has its origins when it turns up', async (context) => {
  const project = await used(context)
  await project.workspace().close()
  const now = Date.now()
  context.mock.timers.enable({ apis: ['Date'], now })
  /** Someone works on another project. */
  const holdsOn = async (day) => {
    context.mock.timers.setTime(now + day * DAY_MS)
    const other = scratchFolder({ a: 'a\n' })
    const workspace = await openWorkspace({ root: other.root, stateDir: project.stateDir })
    assert.doesNotMatch(
      (await workspace.session('s').call('read', { file_path: 'a' })).text,
      /Note/,
    )
    await workspace.close()
    return holds(project.stateDir, 'Baltic')
  }
  assert.ok(await holdsOn(400))
  const root = join(project.base, 'moved')
  renameSync(project.root, root)
  assert.deepEqual([await holdsOn(29), await holdsOn(31)], [true, false])

  const workspace = await openWorkspace({ root, stateDir: project.stateDir })
  const { value } = await workspace.session('agent').call('backstory', { path: '0.txt' })
  await workspace.close()
  assert.equal(value.lines[0].origin.prompt, 'Write it')
})

test('forget --all --everywhere erases the copies of a project that is gone, and of no other', async (context) => {
  const project = await used(context)
  await project.workspace().close()
  const forget = () => linework(project, ['forget', '--all', '--everywhere'], { cwd: project.base })
  await forget()
  assert.ok(holds(project.stateDir, 'Baltic'))
  rmSync(project.root, { recursive: true })
  assert.match((await forget()).stdout, /Erased the undo copies of .*project, which is gone/)
  assert.ok(!holds(project.stateDir, 'Baltic'))
})

test('gc also erases the copies that are kept for shell commands, but not while one runs', async (context) => {
  const project = await scratch(context, { a: 'Baltic\n' })
  const session = project.workspace().session('agent')
  const gc = () => linework(project, ['gc', '--days', '0'])
  const { value } = await session.observe({ command: 'one' }, async () => {
    project.put('a', 'Lisbon\n')
    await gc()
    await linework(project, ['forget', '--all'])
  })
  assert.equal(value.files.length, 1)
  project.put('a', 'three\n')
  await gc()
  assert.deepEqual(
    [holds(project.stateDir, 'Baltic'), holds(project.stateDir, 'Lisbon')],
    [false, false],
  )
  await session.observe({ command: 'rm a' }, async () => rmSync(project.path('a')))
  await project.ok('undo_last_edit', { id: 2 })
  assert.equal(project.text('a'), 'three\n')
})
