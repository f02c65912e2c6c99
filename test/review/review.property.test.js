// Whatever the agent does and the person decides, the list runs from what was kept to what is on disk.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { changedHunks } from '../../src/change/file-change.ts'
import { seeded, seeds } from '../support/random.js'
import { reviewed } from './support.js'

const textOf = (lines) => lines.map((line) => `${line}\n`).join('')

for (const seed of seeds(8))
  test(`reverting all gives back what was kept (seed ${seed})`, async (context) => {
    const { below, chance, pick } = seeded(seed)
    let serial = 0
    const someLines = (count) =>
      Array.from({ length: count }, () => (chance(0.4) ? pick(['}', '', 'x']) : `line ${serial++}`))
    let kept = textOf(someLines(10))
    const project = await reviewed(context, { a: kept })
    let turn = 0
    for (let step = 0; step < 20; step++) {
      const [file] = await project.list()
      assert.equal(
        file?.change.from.content.bytes.toString() ?? project.text('a'),
        kept,
        `step ${step}`,
      )
      assert.ok(
        !file?.hunks.some((hunk) => hunk.isBlocked || hunk.reasons.length === 0),
        `step ${step}`,
      )
      const action = file
        ? pick(['edit', 'edit', 'edit', 'keep', 'revert', 'revert and undo'])
        : 'edit'
      const index = below(file?.hunks.length)
      if (action === 'edit') {
        const lines = project.text('a').split('\n').slice(0, -1)
        lines.splice(below(lines.length + 1), below(3), ...someLines(below(4)))
        project.turn(++turn, 'Edit')
        await project.ok('read', { file_path: 'a' })
        await project.call('write', { file_path: 'a', content: textOf(lines) })
        if (chance(0.15)) await project.call('undo_last_edit', {})
      } else if (action === 'keep') {
        const { from, to } = file.change
        const { before, after } = changedHunks(file.change)[index]
        kept = `${from.content.slice(0, before.from)}${to.content.slice(after.from, after.to)}${from.content.slice(before.to, from.content.lineCount)}`
        await project.keep(file, [index])
      } else {
        const { id } = await project.revert(file, [index])
        if (action === 'revert and undo') await project.undoRevert(id)
      }
    }
    const files = await project.list()
    if (files.length > 0) await project.revert(files)
    assert.deepEqual([project.text('a'), await project.list()], [kept, []])
  })
