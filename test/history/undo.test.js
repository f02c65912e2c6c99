import assert from 'node:assert/strict'
import { chmodSync, rmSync, statSync } from 'node:fs'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { anchorOf } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'

const change = (file_path, old_string, new_string) => ({ file_path, old_string, new_string })

test('undo goes back any number of calls after a restart, and redo comes forward again', async (context) => {
  const project = await scratch(context, { a: 'count 0\r\nrest' })
  await project.anchors('a')
  const trees = [project.tree()]
  for (let step = 0; step < 150; step++) {
    await (step % 50 === 1
      ? project.ok('write', { file_path: `new/${step}/file`, content: 'x' })
      : project.ok('edit', change('a', 'count ', `count ${step}`)))
    trees.push(project.tree())
  }
  await project.restart()
  for (const tree of trees.toReversed().slice(1)) {
    await project.ok('undo_last_edit')
    assert.deepEqual(project.tree(), tree)
  }
  await project.refused('NOTHING_TO_UNDO', 'undo_last_edit')
  for (const tree of trees.slice(1)) {
    await project.ok('undo_last_edit', { redo: true })
    assert.deepEqual(project.tree(), tree)
  }
})

test('file_path selects a call, and the whole of that call is taken back', async (context) => {
  const project = await scratch(context, { a: '', b: '', c: '' })
  await project.ok('edit', {
    edits: ['a', 'b'].map((file_path) => ({ file_path, after: '$', text: 'x' })),
  })
  await project.edit('c', { after: '$', text: 'x' })
  await project.ok('undo_last_edit', { file_path: 'a' })
  assert.deepEqual(['a', 'b', 'c'].map(project.text), ['', '', 'x\n'])
})

test('later changes to other lines and to the mode are kept, even right beside the edit', async (context) => {
  const project = await scratch(context, { a: 'a\nb\nc\nd\ne\n' })
  const [, b, , d] = await project.anchors('a')
  await project.edit('a', { replace: b, text: 'B' }, { delete: d })
  project.put('a', 'top\nA\nB\nc\nE')
  chmodSync(project.path('a'), 0o700)
  const { mode } = statSync(project.path('a'))
  await project.ok('undo_last_edit')
  assert.equal(project.text('a'), 'top\nA\nb\nc\nd\nE')
  assert.equal(statSync(project.path('a')).mode, mode)
})

test('a block is taken out from beside a later block that ends the same way', async (context) => {
  const project = await scratch(context, { a: 'one {\n}\n' })
  await project.edit('a', { after: '$', text: '\ntwo {\n}' })
  project.put('a', `${project.text('a')}\nthree {\n}\n`)
  await project.ok('undo_last_edit')
  assert.equal(project.text('a'), 'one {\n}\n\nthree {\n}\n')
})

test('an overlap in one file refuses the whole undo, and shows the rows', async (context) => {
  const project = await scratch(context, { a: '', b: numberedLines(20) })
  const anchors = await project.anchors('b')
  await project.edit(
    'b',
    { replace: anchors[9], text: 'mine' },
    { file_path: 'a', after: '$', text: 'x' },
  )
  project.put('b', project.text('b').replace('mine', 'mine, improved'))
  anchorOf(await project.refused('UNDO_CONFLICT', 'undo_last_edit'), 'mine, improved')
})

test('undo does not guess which of two equal lines was its own', async (context) => {
  const project = await scratch(context, { a: 'top\nx\nbottom\n' })
  await project.edit('a', { after: (await project.anchors('a'))[1], text: 'x' })
  project.put('a', 'top\nx\nbottom\nmore\n')
  await project.refused('UNDO_CONFLICT', 'undo_last_edit')
})

test('a created file that has changed since, and an edited one that has gone, are refused', async (context) => {
  const project = await scratch(context, { old: '' })
  await project.ok('write', { file_path: 'new', content: 'mine\n' })
  project.put('new', 'mine\ntheirs\n')
  await project.refused('UNDO_CONFLICT', 'undo_last_edit')
  await project.edit('old', { after: '$', text: 'x' })
  rmSync(project.path('old'))
  await project.refused('UNDO_CONFLICT', 'undo_last_edit')
})

test("a folder that holds someone else's file survives the undo of its creation", async (context) => {
  const project = await scratch(context)
  await project.ok('write', { file_path: 'x/y/mine', content: '' })
  project.put('x/theirs', '')
  await project.ok('undo_last_edit')
  assert.deepEqual(Object.keys(project.tree()), ['x/', 'x/theirs'])
})

test("another session's change needs its id", async (context) => {
  const project = await scratch(context, { a: '' })
  const { id } = (await project.as('other').edit('a', { after: '$', text: 'x' })).value
  assert.match(
    (await project.refused('NOTHING_TO_UNDO', 'undo_last_edit', { file_path: 'a' })).text,
    new RegExp(`#${id}`),
  )
  await project.ok('undo_last_edit', { id })
  assert.equal(project.text('a'), '')
  await project.refused('NOTHING_TO_UNDO', 'undo_last_edit', { id })
  await project.ok('undo_last_edit', { id, redo: true })
  assert.equal(project.text('a'), 'x\n')
})

test('on distinct lines, undo keeps every later change to other lines', async (context) => {
  const project = await scratch(context)
  for (const seed of seeds(150)) {
    const random = seeded(seed)
    const name = `${seed}`
    const lines = numberedLines(12).split(/(?<=\n)/)
    const [mine, theirs] = [random.below(6), 7 + random.below(5)].sort(() => (seed % 2 ? 1 : -1))
    project.put(name, lines.join(''))
    const anchor = (await project.anchors(name))[mine]
    await project.edit(
      name,
      random.pick([
        { delete: anchor },
        { replace: anchor, text: 'x\ny' },
        { before: anchor, text: 'x' },
      ]),
    )
    const theirText = random.pick(['', 'theirs\n', `${lines[theirs]}theirs\n`])
    project.put(name, project.text(name).replace(lines[theirs], theirText))
    await project.ok('undo_last_edit')
    assert.equal(project.text(name), lines.with(theirs, theirText).join(''), `seed ${seed}`)
  }
})

test('restored lines join a conversion of the endings', async (context) => {
  const project = await scratch(context, { a: '1\n2\n3\n' })
  await project.edit('a', { replace: (await project.anchors('a'))[1], text: 'two' })
  project.put('a', project.text('a').replaceAll('\n', '\r\n'))
  await project.ok('undo_last_edit')
  assert.equal(project.text('a'), '1\r\n2\r\n3\r\n')
})

test('a change that someone has already taken back does not block the earlier ones', async (context) => {
  const project = await scratch(context, { a: 'a\n', b: 'b\n' })
  for (const name of ['a', 'b']) await project.edit(name, { after: '$', text: 'x' })
  project.put('b', 'b\n')
  assert.match((await project.ok('undo_last_edit')).text, /Nothing changed/)
  await project.ok('undo_last_edit')
  assert.deepEqual(['a', 'b'].map(project.text), ['a\n', 'b\n'])
})
