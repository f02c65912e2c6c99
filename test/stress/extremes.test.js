// The extreme inputs at a tenth of their size. The clock is scripted, so that a call finds the event loop overdue at every chance.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { scratch } from '../support/scratch.js'
import { extremeInputs } from './extreme-inputs.js'

let seconds = 0
performance.now = () => 1000 * (seconds += 0.03)

/** Makes the call, and cancels it at the `last` turn of the event loop. Returns its result, and the turns that it gave. */
async function callFor(project, [tool, callArguments], last = Infinity) {
  const controller = new AbortController()
  let turns = 0
  const count = () =>
    ++turns === last ? controller.abort('Enough.') : (next = setImmediate(count))
  let next = setImmediate(count)
  const result = await project
    .workspace()
    .session('agent')
    .call(tool, callArguments, { signal: controller.signal })
  clearImmediate(next)
  return { result, turns }
}

for (const [name, { files, outside, calls, code }] of Object.entries(extremeInputs(0.1))) {
  test(`${name}: it ends as it should or, cancelled at any turn, wholly before`, async (context) => {
    const prepare = async () => {
      const project = await scratch(context, files())
      const list = calls(await project.anchors('a'))
      if (outside) project.put('a', outside(files().a))
      for (const call of list.slice(0, -1)) await project.ok(...call)
      return { project, call: list.at(-1) }
    }
    const whole = await prepare()
    const { result, turns } = await callFor(whole.project, whole.call)
    assert.equal(result.code, code, result.text)
    assert.ok(turns > 1)
    for (const seed of seeds(3)) {
      const { project, call } = await prepare()
      const before = project.tree()
      const cut = (await callFor(project, call, seed === 1 ? 1 : 1 + seeded(seed).below(turns)))
        .result
      assert.ok(
        cut.code === 'CANCELLED' || (seed > 1 && cut.code === code),
        `seed ${seed}: ${cut.text}`,
      )
      assert.deepEqual(project.tree(), cut.ok ? whole.project.tree() : before, `seed ${seed}`)
    }
  })
}
