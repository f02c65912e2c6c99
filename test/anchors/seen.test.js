// A row counts as seen by one conversation, once the model has received it.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { connectMcp } from '../support/mcp.js'
import { scratch, scratchFolder } from '../support/scratch.js'

test('a write that is sent beside the read that would show a new line is refused, and passes once that is received', async (context) => {
  for (const theirs of ['one\ntheirs\ntwo\n', 'two\n']) {
    const project = await scratch(context, { a: 'one\ntwo\n' })
    await project.anchors('a')
    project.put('a', theirs)
    const write = ['write', { file_path: 'a', content: 'one\ntwo\nthree\n' }]
    const [, refusal] = await Promise.all([project.anchors('a'), project.call(...write)])
    assert.deepEqual([refusal.code, project.text('a')], ['FILE_CHANGED', theirs])
    await project.ok(...write)
  }
})

test('two windows of one MCP client have a session each', async (context) => {
  const folder = scratchFolder({ shared: 'one\n' })
  const [first, second] = [await connectMcp(folder), await connectMcp(folder)]
  context.after(() => Promise.all([first.close(), second.close()]))
  await first.call('write', { file_path: 'first', content: '1\n' })
  await second.call('write', { file_path: 'second', content: '2\n' })
  await first.call('undo_last_edit', {})
  assert.deepEqual(Object.keys(folder.tree()), ['second', 'shared'])

  await first.call('read', { file_path: 'shared' })
  folder.put('shared', 'one\ntheirs\n')
  await second.call('read', { file_path: 'shared' })
  assert.equal(
    (await first.call('write', { file_path: 'shared', content: 'ONE\n' })).code,
    'FILE_CHANGED',
  )
})

test('lines that a replacement repeats keep their anchors', async (context) => {
  const project = await scratch(context, { a: 'top\none\n}\n\nfour\nend\n' })
  const before = await project.anchors('a')
  await project.edit('a', { replace: `${before[1]}-${before[4]}`, text: 'ONE\n}\n\nFOUR' })
  assert.deepEqual(
    (await project.anchors('a')).map((anchor, line) => anchor === before[line]),
    [true, false, true, true, false, true],
  )
})
