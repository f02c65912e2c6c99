import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../support/scratch.js'

const SOURCE =
  'import a from "a"\r\n\r\nexport class Box {\r\n  size = 1\r\n  @cached\r\n  open() {\r\n    return 1\r\n  }\r\n}\r\nconst limit = 3'

test('shows each declaration under its line range', async (context) => {
  const project = await scratch(context, { 'a.ts': SOURCE })
  const { text, value } = await project.ok('read', { file_path: 'a.ts', outline: true })
  const [box, open, limit] = value.anchors
  assert.match(
    text,
    new RegExp(
      `^a\\.ts: outline of 10 lines\n:3-9\n${box}\\|export class Box {\n:[56]-8\n${open}\\|  open\\(\\) {\n:10\n${limit}\\|const limit = 3$`,
    ),
  )
  assert.deepEqual(value.outline.numbers, [3, 6, 10])
})

test('its rows can be edited, but folded lines do not count as seen', async (context) => {
  const project = await scratch(context, { 'a.ts': SOURCE })
  const [box, , limit] = await project.anchors('a.ts', { outline: true })
  await project.refused('NOT_READ', 'write', { file_path: 'a.ts', content: '' })
  await project.refused('NOT_SEEN', 'edit', {
    file_path: 'a.ts',
    edits: [{ delete: `${box}-${limit}` }],
  })
  await project.edit('a.ts', { replace: limit, text: 'const limit = 4' })
  assert.equal(project.text('a.ts'), SOURCE.replace('3', '4'))
})

test('covers a file longer than a read, and says where to go on', async (context) => {
  const project = await scratch(context, {
    'a.py': Array.from({ length: 2500 }, (_, index) => `def f${index}():\n    pass\n`).join(''),
  })
  const first = await project.ok('read', { file_path: 'a.py', outline: true })
  const { next } = first.value.outline
  assert.ok(next > 2000 && first.text.endsWith(`(More: offset ${next})`))
  const rest = await project.ok('read', { file_path: 'a.py', outline: true, offset: next })
  assert.equal(first.value.lines.length + rest.value.lines.length, 2500)
})

test('a file with no grammar or no declarations is read plainly, with a note', async (context) => {
  const project = await scratch(context, { 'a.txt': 'one\n', 'a.py': 'print(1)\n' })
  assert.match(
    (await project.ok('read', { file_path: 'a.txt', outline: true })).text,
    /\|one\nNote: No outline: no grammar/,
  )
  assert.match(
    (await project.ok('read', { file_path: 'a.py', outline: true })).text,
    /\|print\(1\)\nNote: No outline: no declarations/,
  )
})

test('lists tests with a timeout, re-exports, functions in objects, interface methods, properties and headings', async (context) => {
  const files = {
    'a.js': [
      "export * from './x'",
      "test('t', () => {",
      '  x()',
      '}, 500)',
      'const o = {',
      '  go: () => 1,',
      '  n: 1,',
      '}',
    ],
    'a.go': ['package a', 'type I interface {', '\tOpen()', '}'],
    'a.py': ['class A:', '    @property', '    def f(self):', '        def local(): pass'],
    'a.md': ['# A', 'text', '## B'],
  }
  const expected = { 'a.js': [1, 2, 5, 6], 'a.go': [2, 3], 'a.py': [1, 2, 3], 'a.md': [1, 3] }
  const project = await scratch(context)
  for (const [file_path, lines] of Object.entries(files)) {
    project.put(file_path, lines.join('\n'))
    const { value } = await project.ok('read', { file_path, outline: true })
    assert.deepEqual(value.outline.numbers, expected[file_path], file_path)
  }
})

test('shows the opening row of a repeated decorator once', async (context) => {
  const project = await scratch(context, {
    'a.py': `@command()\n${'@option(\n    1,\n)\n'.repeat(3)}def f(): pass\n`,
  })
  const { value } = await project.ok('read', { file_path: 'a.py', outline: true })
  assert.deepEqual(value.lines, ['@command()', '@option(', 'def f(): pass'])
})
