import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeds } from '../support/random.js'
import { simulate } from './simulation.js'

test("among people's edits, a formatter and git, no origin is wrong and 99% of the agent's lines are found", async (context) => {
  const runs = []
  for (const seed of seeds(5)) runs.push(await simulate(seed, 50))
  const [lines, found] = ['lines', 'found'].map((field) =>
    runs.reduce((total, run) => total + run[field], 0),
  )
  context.diagnostic(`${found} of ${lines} lines found`)
  assert.deepEqual(
    runs.flatMap((run) => run.wrong),
    [],
  )
  assert.ok(found >= 0.99 * lines, runs.flatMap((run) => run.missed).join('\n'))
  assert.deepEqual(
    runs[0].kinds.filter((kind) => !runs.some((run) => run.operations.has(kind))),
    [],
  )
})

test('from shared notes alone, no origin is wrong and 95% are found', async (context) => {
  for (const seed of seeds(1)) {
    const { lines, found, wrong, missed } = await simulate(seed, 50, { isShared: true })
    context.diagnostic(`${found} of ${lines} lines found`)
    assert.deepEqual(wrong, [])
    assert.ok(lines > 0 && found >= 0.95 * lines, missed.join('\n'))
  }
})
