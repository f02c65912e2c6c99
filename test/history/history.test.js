import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { History } from '../../src/history/history.ts'
import { actionOf } from '../../src/change/file-change.ts'
import { readableDiff } from '../../src/change/readable-diff.ts'
import { expire } from '../../src/history/expiry.ts'
import { seeded, seeds } from '../support/random.js'
import { numberedLines, scratch, scratchFolder } from '../support/scratch.js'
import { inStore } from '../support/store.js'

const inHistory = (project, work) => inStore(project, (store) => work(new History(store)))

const lastDiff = (project, options) =>
  inHistory(project, (history) =>
    readableDiff(history.changesOf(history.list()[0]).files[0], options),
  )

test('lists entries newest first, by session, by path and in pages', async (context) => {
  const project = await scratch(context, {})
  await project.ok('write', { file_path: 'src/a.txt', content: 'a\n' })
  await project.as('other').ok('write', { file_path: 'src2/b.txt', content: 'b\n' })
  await project.ok('edit', { file_path: 'src/a.txt', old_string: 'a', new_string: 'A' })
  await project.ok('undo_last_edit', {})
  await inHistory(project, (history) => {
    const ids = (filter) => history.list(filter).map((entry) => entry.id)
    assert.deepEqual(ids(), [4, 3, 2, 1])
    assert.deepEqual(ids({ sessions: ['other'] }), [2])
    assert.deepEqual(ids({ path: project.path('src') }), [4, 3, 1])
    assert.deepEqual(ids({ path: project.path('src2/b.txt') }), [2])
    assert.deepEqual(ids({ beforeId: 4, limit: 2 }), [3, 2])
    const summaries = history
      .list()
      .map((entry) => `${entry.kind} ${entry.state} ${actionOf(history.changesOf(entry).files[0])}`)
    assert.deepEqual(summaries, [
      'undo done edited',
      'change reverted edited',
      'change done created',
      'change done created',
    ])
    assert.equal(history.get(5), undefined)
  })
})

test('gives hunks with context, and shows a line whose ending alone changed', async (context) => {
  const project = await scratch(context, { 'a.txt': `${numberedLines(9)}last` })
  const anchors = await project.anchors('a.txt')
  await project.edit('a.txt', { replace: anchors[1], text: 'two' }, { after: '$', text: 'new' })
  const marker = '\\ No newline at end of file'
  assert.deepEqual(await lastDiff(project, { context: 1 }), {
    added: 3,
    removed: 2,
    hunks: [
      {
        beforeLine: 1,
        beforeCount: 3,
        afterLine: 1,
        afterCount: 3,
        lines: [' line 1', '-line 2', '+two', ' line 3'],
      },
      {
        beforeLine: 9,
        beforeCount: 2,
        afterLine: 9,
        afterCount: 3,
        lines: [' line 9', '-last', marker, '+last', '+new', marker],
      },
    ],
  })
})

test('decodes a legacy file, and says when the bodies have expired', async (context) => {
  const project = await scratch(context, { 'a.txt': Buffer.from([0xd6, 0xd0, 0x0a]) })
  await project.edit('a.txt', {
    after: (await project.anchors('a.txt', { encoding: 'gbk' }))[0],
    text: '文',
  })
  assert.deepEqual((await lastDiff(project, { encoding: 'gbk' })).hunks[0].lines, [' 中', '+文'])
  assert.deepEqual((await lastDiff(project)).hunks[0].lines, [' ÖÐ', '+ÎÄ'])
  await inStore(project, (store) => expire(store, { usedBefore: Date.now() + 1 }))
  assert.equal((await lastDiff(project)).problem, 'expired')
})

test('git turns the old file into the new one with the hunks', async (context) => {
  for (const seed of seeds(12)) {
    const random = seeded(seed)
    const original = numberedLines(40).slice(0, random.pick([-1, undefined]))
    const project = await scratch(context, { 'a.txt': original })
    const anchors = await project.anchors('a.txt')
    const edits = [random.below(8), 10 + random.below(8), 25 + random.below(8), 39].map((line) =>
      random.pick([
        { delete: anchors[line] },
        { replace: anchors[line], text: 'x\ny' },
        { after: anchors[line], text: 'z' },
        { move: anchors[line], after: anchors[9] },
      ]),
    )
    await project.edit('a.txt', ...edits)
    const { hunks } = await lastDiff(project)
    const body = hunks.flatMap((hunk) => [
      `@@ -${hunk.beforeLine},${hunk.beforeCount} +${hunk.afterLine},${hunk.afterCount} @@`,
      ...hunk.lines,
    ])
    const copy = scratchFolder({ 'a.txt': original })
    execFileSync('git', ['apply'], {
      cwd: copy.root,
      input: ['--- a/a.txt', '+++ b/a.txt', ...body, ''].join('\n'),
    })
    assert.equal(copy.text('a.txt'), project.text('a.txt'), `seed ${seed}`)
  }
})
