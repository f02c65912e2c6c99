// Calls that would write what was probably not meant.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { anchorOf, rowsIn } from '../support/rows.js'
import { numberedLines, scratch, scratchFolder } from '../support/scratch.js'

test('a bare pair does not delete the lines between its anchors', async (context) => {
  const project = await scratch(context, { a: numberedLines(6) })
  const [a, b, c, , e] = await project.anchors('a')
  await project.refused('BAD_ARGUMENTS', 'edit', { file_path: 'a', delete: [c, e] })
  await project.edit('a', { delete: [a, b] }, { delete: [`${c}|line 3`, `${e}|line 5`] })
  assert.equal(project.text('a'), 'line 6\n')
})

test('lines never shown can be moved, and are deleted only with their count', async (context) => {
  const project = await scratch(context, { a: numberedLines(300), b: 'b\n' })
  const [first] = await project.anchors('a', { limit: 1 })
  const [last] = await project.anchors('a', { offset: 250, limit: 1 })
  const moved = await project.edit('a', { move: `${first}-${last}`, to: 'b' })
  assert.doesNotMatch(moved.text, /line \d/)
  const [, range] = /now (\S+)/.exec(moved.text)
  const { text } = await project.refused('NOT_SEEN', 'edit', { file_path: 'b', delete: range })
  assert.match(text, /lines: 248/)
  assert.deepEqual(rowsIn(text), [])
  await project.refused('NOT_SEEN', 'edit', { file_path: 'b', delete: range, lines: 247 })
  await project.ok('edit', { file_path: 'b', delete: range, lines: 248, dry_run: true })
  await project.edit('b', { delete: range, lines: 248 })
  assert.equal(project.text('b'), 'b\n')
})

test('rows of one file lose their anchors in another, and in a new one', async (context) => {
  const project = await scratch(context, { a: 'size = 1\ncolour = red\n', b: 'b\n' })
  const [size, colour] = await project.anchors('a')
  const rows = `${size}|size = 1\n${colour}|colour = blue\n`
  const clean = 'size = 1\ncolour = blue\n'
  await project.ok('write', { file_path: 'c', content: rows })
  await project.edit('b', { after: '$', text: rows }, { create: 'd', text: rows })
  assert.deepEqual(['b', 'c', 'd'].map(project.text), [`b\n${clean}`, clean, clean])
  await project.refused('PASTED_ANCHORS', 'write', { file_path: 'e', content: `${size}|size = 2` })
  await project.ok('write', { file_path: 'e', content: `${size}|name\n` })
  await project.ok('edit', { remove: 'a' })
  await project.refused('PASTED_ANCHORS', 'write', { file_path: 'f', content: rows })
})

test('a raw control character is refused, unless the file has it or exact is set', async (context) => {
  const project = await scratch(context, { a: 'x\n', b: '\x1b[0m\n' })
  const [x] = await project.anchors('a')
  for (const text of ['"\0"', '\x1b[1m', '$\frac12$', '\begin']) {
    await project.refused('BAD_ARGUMENTS', 'edit', { file_path: 'a', replace: x, text })
    await project.refused('BAD_ARGUMENTS', 'edit', { file_path: 'a', old_string: 'x', text })
    await project.refused('BAD_ARGUMENTS', 'write', { file_path: 'new', content: text })
  }
  await project.edit('a', { after: x, text: '\f' })
  await project.edit('b', { after: '$', text: '\x1b[1m' })
  await project.ok('write', { file_path: 'new', content: '\x07', exact: true })
})

test('a path that ends in a slash makes no file', async (context) => {
  const project = await scratch(context, { a: 'x\n' })
  const [x] = await project.anchors('a')
  await project.refused('NOT_A_FILE', 'write', { file_path: 'out/replies/', content: '' })
  await project.refused('NOT_A_FILE', 'edit', { file_path: 'a', move: x, to: 'out/' })
})

test('a quote that is short of its indentation adds no lines', async (context) => {
  const project = await scratch(context, { a: 'for r in rows:\n    if r.ok:\n        n += 1\n' })
  await project.anchors('a')
  const call = (old_string, new_string) => ({ file_path: 'a', old_string, new_string })
  for (const added of [
    call('    n += 1', '    n += 1\n    log(r)'),
    call('n += 1', 'log(r)\nn += 1'),
    call('n += 1', 'if r:\n    n += 1'),
  ])
    await project.refused('BAD_ARGUMENTS', 'edit', added)
  await project.ok('edit', call('    n += 1', '    n += 2'))
  await project.ok('edit', call('n += 2', 'n += 2\n        log(r)'))
  await project.ok('edit', call('log(r)', 'log(r)\n\n\ndone()'))
})

test('several retyped neighbours are pointed out, and so is part of a conflict', async (context) => {
  const project = await scratch(context, {
    a: 'check(o)\ncharge(o)\nemail(o)\n',
    b: '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n',
  })
  const [check] = await project.anchors('a')
  const retyped = await project.edit('a', { replace: check, text: 'test(o)\ncharge(o)\nemail(o)' })
  assert.match(retyped.text, /Note: Lines 2-3 and 4-5/)
  const [open, , middle, theirs, close] = await project.anchors('b')
  const part = await project.edit('b', { delete: open }, { delete: `${middle}-${theirs}` })
  assert.match(part.text, /Note: .*conflict.*line 2/)
  assert.doesNotMatch((await project.edit('b', { delete: close })).text, /Note/)
})

test('reading tools take the common spellings', async (context) => {
  const project = await scratch(context, { a: numberedLines(9) })
  for (const window of [
    { start_line: 3, end_line: 4 },
    { view_range: [3, 4] },
    { startLine: '3', endLine: '4' },
  ])
    assert.deepEqual((await project.ok('read', { filePath: 'a', ...window })).value.lines, [
      'line 3',
      'line 4',
    ])
  const found = await project.ok('grep', { pattern: 'LINE 5', '-i': true, '-A': 1 })
  anchorOf(found, 'line 6')
  assert.equal(found.value.notes, undefined)
})

test('no MCP result passes 30,000 characters, and rows that are not sent are not seen', async (context) => {
  const long = numberedLines(900, 'x'.repeat(100))
  const folder = scratchFolder({
    a: long,
    short: 'x\n'.repeat(5000),
    one: `${'y'.repeat(35_000)}\n`,
  })
  const { root, stateDir } = folder
  const settings = { line_numbers: true, separator: ' | ' }
  const workspace = await openWorkspace({ root, stateDir, settings, frontEnd: 'mcp' })
  context.after(() => workspace.close())
  const call = async (tool, given) => {
    const result = await workspace.session('s').call(tool, given)
    assert.ok(result.text.length <= 30_000, `${tool}: ${result.text.length}`)
    return result
  }
  const { text, value } = await call('read', { file_path: 'a' })
  assert.ok(text.includes(`${value.anchors.at(-1)} | ${value.lines.at(-1)}\n(More: offset`))
  const refusal = await call('write', { file_path: 'a', content: '' })
  assert.match(refusal.text, new RegExp(`lines: ${900 - value.lines.length}\\.`))
  await call('read', { file_path: 'short' })
  assert.deepEqual((await call('read', { file_path: 'one', limit: 1 })).value.anchors, [''])
  await call('grep', { pattern: 'x', context: 20 })
  const edits = Array.from({ length: 60 }, (_, index) => ({
    create: `${'folder/'.repeat(80)}${index}`,
    text: long.slice(0, 2000),
  }))
  assert.match((await call('edit', { edits })).text, /Too long/)
})

test('rows that were indented as they were pasted lose their anchors too', async (context) => {
  const project = await scratch(context, { a: 'def f():\n    return 1\n' })
  const [head, body] = await project.anchors('a')
  const text = `class A:\n    ${head}|def f():\n    ${body}|    return 1\n`
  const clean = 'class A:\n    def f():\n        return 1\n'
  await project.ok('write', { file_path: 'b', content: text })
  await project.edit('a', { after: '$', text })
  assert.equal(project.text('b'), clean)
  assert.ok(project.text('a').endsWith(clean))
})

test('removing a partly read file and creating it anew needs the count of its unread lines', async (context) => {
  const project = await scratch(context, { a: numberedLines(50) })
  await project.anchors('a', { limit: 2 })
  const edits = [{ remove: 'a' }, { create: 'a', text: 'x\n' }]
  assert.match((await project.refused('NOT_SEEN', 'edit', { edits })).text, /lines: 48/)
  await project.ok('edit', { edits, lines: 48 })
})
