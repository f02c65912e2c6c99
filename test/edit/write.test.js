import assert from 'node:assert/strict'
import { test } from 'node:test'
import { anchorOf } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'

test('a new file gets its folders and exactly its content, and can be edited at once', async (context) => {
  const project = await scratch(context)
  const result = await project.ok('write', { file_path: 'x/y/-a.txt', content: 'one\r\ntwo' })
  await project.edit('x/y/-a.txt', { replace: anchorOf(result, 'two'), text: '2' })
  assert.equal(project.text('x/y/-a.txt'), 'one\r\n2')
  await project.ok('write', { file_path: 'empty', content: '' })
  await project.ok('write', { file_path: 'empty', content: 'x' })
})

test('a file that was not read, or only searched, is not overwritten', async (context) => {
  const project = await scratch(context, { a: numberedLines(5) })
  await project.refused('NOT_READ', 'write', { file_path: 'a', content: 'x' })
  await project.ok('grep', { pattern: 'line 2' })
  await project.refused('NOT_READ', 'write', { file_path: 'a', content: 'x' })
})

test("a write from memory does not drop a person's line, even after an edit in between", async (context) => {
  const project = await scratch(context, { a: numberedLines(100) })
  const anchors = await project.anchors('a')
  project.put('a', numberedLines(100).replace('line 90', 'theirs'))
  await project.edit('a', { replace: anchors[2], text: 'mine' })
  const content = numberedLines(100).replace('line 3', 'mine again')
  anchorOf(await project.refused('FILE_CHANGED', 'write', { file_path: 'a', content }), 'theirs')
  await project.ok('write', { file_path: 'a', content })
})

for (const [name, theirs] of [
  ['a copy of a line', 'a\nb\nb\nc\n'],
  ['a deletion', 'a\nc\n'],
]) {
  test(`a write from memory does not undo ${name}`, async (context) => {
    const project = await scratch(context, { a: 'a\nb\nc\n' })
    await project.anchors('a')
    project.put('a', theirs)
    await project.refused('FILE_CHANGED', 'write', { file_path: 'a', content: 'a\nb\nc\nd\n' })
  })
}

test("a write that keeps a person's line goes through", async (context) => {
  const project = await scratch(context, { a: 'a\nb\n' })
  await project.anchors('a')
  project.put('a', 'a\nb\ntheirs\n')
  await project.ok('write', { file_path: 'a', content: 'A\nb\ntheirs\n' })
})

test('a write over lines never shown needs their count, and can be undone', async (context) => {
  const project = await scratch(context, { a: numberedLines(900) })
  await project.anchors('a', { limit: 200 })
  const call = { file_path: 'a', content: numberedLines(200) }
  const { text } = await project.refused('NOT_SEEN', 'write', call)
  assert.match(text, /lines: 700/)
  assert.doesNotMatch(text, /line 201/)
  await project.refused('NOT_SEEN', 'write', { ...call, lines: 699 })
  await project.ok('write', { ...call, lines: 700 })
  await project.ok('undo_last_edit')
  assert.equal(project.text('a'), numberedLines(900))
})

test('a write keeps the BOM, the endings and the anchors of repeated lines; raw writes the text alone', async (context) => {
  const project = await scratch(context, { a: '\ufeffone\r\ntwo\nthree\r\n' })
  const [one] = await project.anchors('a')
  await project.ok('write', { file_path: 'a', content: 'one\ntwo\n3\n4' })
  assert.equal(project.text('a'), '\ufeffone\r\ntwo\n3\r\n4')
  await project.edit('a', { replace: one, text: '1' })
  await project.ok('write', { file_path: 'a', content: `${one}|x\n`, exact: true })
  assert.equal(project.text('a'), `\ufeff${one}|x\r\n`)
  await project.ok('write', { file_path: 'a', content: '1\n2\n', raw: true })
  assert.equal(project.text('a'), '1\n2\n')
})

test('a write keeps UTF-16', async (context) => {
  const project = await scratch(context, { a: Buffer.from('\ufeffa\r\n', 'utf16le') })
  await project.anchors('a')
  await project.ok('write', { file_path: 'a', content: 'é\nb\n' })
  assert.deepEqual(project.bytes('a'), Buffer.from('\ufeffé\r\nb\r\n', 'utf16le'))
})

test('a whole result pasted back loses its heading and its line marks with its anchors, but not a cut row', async (context) => {
  const project = await scratch(context, { a: numberedLines(60), b: `top\n${'x'.repeat(3000)}\n` })
  const pasted = async (file_path) =>
    `${(await project.ok('read', { file_path })).text.replace('line 7\n', 'seven\n')}\n`
  await project.ok('write', { file_path: 'a', content: await pasted('a') })
  assert.equal(project.text('a'), numberedLines(60).replace('line 7\n', 'seven\n'))
  await project.refused('PASTED_ANCHORS', 'write', { file_path: 'b', content: await pasted('b') })
})

test('a write over a file that someone has emptied is refused once', async (context) => {
  const project = await scratch(context, { a: 'a\n' })
  await project.anchors('a')
  project.put('a', '')
  assert.match(
    (await project.refused('FILE_CHANGED', 'write', { file_path: 'a', content: 'b\n' })).text,
    /a is empty/,
  )
  await project.ok('write', { file_path: 'a', content: 'b\n' })
})
