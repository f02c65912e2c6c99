// A change is answered before its lines are recorded. Nobody may be able to tell.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { environmentFor, LINEWORK } from '../support/cli.js'
import { inStore } from '../support/store.js'
import { until } from '../support/wait.js'
import { project, text } from './repository.js'

const START = text('const price = 1', 'const count = 2')
const ADDED = text('const tax = rateOf(price)', 'const total = add(price, tax)')

async function justEdited(context) {
  const repository = await project(context, { 'cart.js': START })
  repository.turn(3, 'Add tax')
  await repository.insert('cart.js', 2, ADDED)
  return repository
}

/** Blocks this process, so its own background work cannot run meanwhile. */
const inAnotherProcess = (repository, ...words) =>
  execFileSync(process.execPath, [LINEWORK, ...words], {
    cwd: repository.root,
    env: environmentFor(repository),
    encoding: 'utf8',
    stdio: 'pipe',
  })

const countVersions = (repository) =>
  inStore(repository, (store) => store.get('SELECT count(*) AS total FROM versions').total)

test('another process that asks at once finds the origins', async (context) => {
  for (const subject of ['cart.js', 'HEAD~..HEAD']) {
    const repository = await justEdited(context)
    repository.commit('Tax')
    assert.match(inAnotherProcess(repository, 'backstory', subject), /Add tax/)
    assert.deepEqual(await repository.turns('cart.js'), [0, 0, 3, 3])
  }
})

test('they are recorded before gc erases the copies', async (context) => {
  const repository = await justEdited(context)
  inAnotherProcess(repository, 'gc', '--days', '0')
  assert.match(inAnotherProcess(repository, 'backstory', 'cart.js'), /Add tax/)
})

test('a command that runs at once does not take them', async (context) => {
  const repository = await justEdited(context)
  const append = "fs.appendFileSync('cart.js', 'print(total)\\n')"
  inAnotherProcess(repository, 'run', '--', process.execPath, '-e', append)
  const { lines } = await repository.story('cart.js')
  assert.deepEqual(
    lines.map(({ origin }) => origin?.tool),
    [undefined, undefined, 'edit', 'edit', 'run'],
  )
})

test('with no later call, they are recorded in the background or at closing', async (context) => {
  const [idle, closed] = [await justEdited(context), await justEdited(context)]
  await closed.restart()
  assert.equal(await countVersions(closed), 2)
  await until(async () => (await countVersions(idle)) >= 2)
})

test("a change that fills a renamed file's old name keeps that file's origins", async (context) => {
  const repository = await justEdited(context)
  await repository.anchors('cart.js')
  renameSync(join(repository.root, 'cart.js'), join(repository.root, 'basket.js'))
  repository.turn(4)
  await repository.edit(
    'basket.js',
    { old_string: 'price = 1', new_string: 'price = find()' },
    { create: 'cart.js', text: 'export * from "./basket.js"' },
  )
  assert.deepEqual(await repository.turns('basket.js'), [4, 0, 3, 3])
})
