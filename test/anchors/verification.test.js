import assert from 'node:assert/strict'
import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { test } from 'node:test'
import { anchorOf, rowsIn } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'

const replacing = (range, text = 'new', file_path = 'a') => ({
  file_path,
  edits: [{ replace: range, text }],
})

test('a retired anchor stays retired when an equal line appears elsewhere', async (context) => {
  const project = await scratch(context, { a: 'one\nretry()\ntwo\nthree\n' })
  const [, retry, , three] = await project.anchors('a')
  await project.edit('a', { delete: retry })
  await project.edit('a', { after: three, text: 'retry()' })
  await project.refused('ANCHOR_STALE', 'edit', replacing(retry))
})

test('a line that someone else deleted and added elsewhere is not followed', async (context) => {
  const project = await scratch(context, { a: 'one\nretry()\ntwo\nthree\n' })
  const [, retry] = await project.anchors('a')
  project.put('a', 'one\ntwo\nthree\nretry()\n')
  await project.refused('ANCHOR_STALE', 'edit', replacing(retry))
})

test('of three equal lines only the named one changes, also after a neighbour changed', async (context) => {
  const project = await scratch(context, { a: 'a\nend\nb\nend\nc\nend\n' })
  const anchors = await project.anchors('a')
  project.put('a', 'a\nend\nB\nend\nc\nend\n')
  await project.edit('a', { replace: anchors[3], text: 'END' })
  assert.equal(project.text('a'), 'a\nend\nB\nEND\nc\nend\n')
})

test('when it is unclear which twin survived, the refusal serves anchors that work at once', async (context) => {
  const project = await scratch(context, { a: 'top\nend\nend\nend\nbottom\n' })
  const anchors = await project.anchors('a')
  project.put('a', 'top\nend\nend\nbottom\n')
  const refusal = await project.refused('ANCHOR_STALE', 'edit', replacing(anchors[2]))
  assert.match(refusal.text, /^Nothing was written/)
  await project.edit('a', { replace: anchorOf(refusal, 'end', 1), text: 'END' })
  assert.equal(project.text('a'), 'top\nend\nEND\nbottom\n')
})

test('a line is not paired with a fresh copy of it inside a rewrite', async (context) => {
  const project = await scratch(context, { a: 'keep\n}\nold one\n}\nold two\nkeep too\n' })
  const anchors = await project.anchors('a')
  project.put('a', 'keep\n}\nnew one\n}\nnew two\nkeep too\n')
  await project.refused('ANCHOR_STALE', 'edit', replacing(anchors[3]))
})

test('an anchor follows its line past own and outside inserts, a restart, new endings and a rename', async (context) => {
  const project = await scratch(context, { a: 'top\ntotal = 0\n' })
  const [top, total] = await project.anchors('a')
  await project.edit('a', { before: top, text: 'x\ny' })
  await project.restart()
  project.put('a', `outside\n${project.text('a')}`.replaceAll('\n', '\r\n'))
  await project.anchors('a', { limit: 1 })
  renameSync(project.path('a'), project.path('b'))
  await project.edit('b', { replace: total, text: 'total = 1' })
  assert.equal(project.text('b'), 'outside\r\nx\r\ny\r\ntop\r\ntotal = 1\r\n')
})

for (const [kind, middle] of [
  ['changed', 'WORK\n'],
  ['added', 'work\nmore\n'],
  ['deleted', ''],
]) {
  test(`a range is refused when someone else ${kind} a line inside it, and works once that is shown`, async (context) => {
    const project = await scratch(context, { a: 'open()\nwork\nclose()\n' })
    const [open, , close] = await project.anchors('a')
    project.put('a', `open()\n${middle}close()\n`)
    const refusal = await project.refused('ANCHOR_STALE', 'edit', replacing(`${open}-${close}`))
    assert.equal(
      rowsIn(refusal.text)
        .map((row) => `${row.line}\n`)
        .join(''),
      project.text('a'),
    )
    await project.ok('edit', replacing(`${open}-${close}`))
    assert.equal(project.text('a'), 'new\n')
  })
}

test('a change elsewhere is no reason to refuse, even far from the rows shown', async (context) => {
  const project = await scratch(context, { a: numberedLines(5000) })
  const [anchor] = await project.anchors('a', { offset: 2500, limit: 3 })
  const theirs = numberedLines(5000)
    .replace('line 90\n', 'ninety\nand more\n')
    .replace('line 4000\n', '')
  project.put('a', theirs)
  await project.edit('a', { replace: anchor, text: 'mine' })
  assert.equal(project.text('a'), theirs.replace('line 2500\n', 'mine\n'))
})

test('an anchor does not move to an unseen copy of its block', async (context) => {
  const block = numberedLines(300, 'block')
  const project = await scratch(context, { a: `${block}${numberedLines(500)}${block}` })
  const [anchor] = await project.anchors('a', { offset: 150, limit: 1 })
  project.put('a', `${numberedLines(500)}${block}`)
  await project.refused('ANCHOR_STALE', 'edit', replacing(anchor))
})

test('the whole text of a line counts', async (context) => {
  const long = 'x'.repeat(899)
  const project = await scratch(context, { a: `sep = ", "\n${long}a\n` })
  const anchors = await project.anchors('a')
  project.put('a', `sep = ","\n${long}b\n`)
  for (const anchor of anchors) await project.refused('ANCHOR_STALE', 'edit', replacing(anchor))
})

test('a range over lines never shown is refused with their count', async (context) => {
  const project = await scratch(context, { a: numberedLines(50) })
  const range = `${(await project.anchors('a', { limit: 20 }))[17]}-${(await project.anchors('a', { offset: 35, limit: 1 }))[0]}`
  assert.match((await project.refused('NOT_SEEN', 'edit', replacing(range))).text, /lines: 14/)
  await project.ok('edit', { ...replacing(range), lines: 14 })
})

test('an invented anchor and a line number are refused with real rows', async (context) => {
  const project = await scratch(context, { a: numberedLines(50) })
  await project.anchors('a', { limit: 5 })
  anchorOf(await project.refused('ANCHOR_UNKNOWN', 'edit', replacing('zz')), 'line 1')
  anchorOf(await project.refused('ANCHOR_UNKNOWN', 'edit', replacing(40)), 'line 40')
})

test('an anchor of another file, or of another session, never resolves', async (context) => {
  const project = await scratch(context, { 'left.py': 'same\n', 'right.py': 'same\n' })
  const [left] = await project.anchors('left.py')
  await project.anchors('right.py')
  assert.match(
    (await project.refused('ANCHOR_WRONG_FILE', 'edit', replacing(left, 'new', 'right.py'))).text,
    /belongs to left\.py/,
  )
  await project.as('stranger').refused('ANCHOR_UNKNOWN', 'edit', replacing(left, 'new', 'left.py'))
})

test('an anchor of a deleted file does not pass to another file with the same bytes', async (context) => {
  const project = await scratch(context, { 'left.py': 'same\n', 'right.py': 'same\n' })
  const [left] = await project.anchors('left.py')
  rmSync(project.path('left.py'))
  await project.refused('ANCHOR_WRONG_FILE', 'edit', replacing(left, 'new', 'right.py'))
})

test('two edits that arrive together, one through a symlink, both land', async (context) => {
  const project = await scratch(context, { a: 'one\ntwo\n' })
  symlinkSync('a', project.path('link'))
  const [one, two] = await project.anchors('a')
  await Promise.all([
    project.edit('a', { replace: one, text: '1' }),
    project.edit('link', { replace: two, text: '2' }),
  ])
  assert.equal(project.text('a'), '1\n2\n')
})

test('lines that the session wrote count as seen, even where the result folded them', async (context) => {
  const project = await scratch(context, { a: 'top\nbottom\n' })
  const [top, bottom] = await project.anchors('a')
  assert.doesNotMatch(
    (await project.edit('a', { after: top, text: numberedLines(100) })).text,
    /line 50/,
  )
  await project.edit('a', { delete: `${top}-${bottom}` })
  assert.equal(project.text('a'), '')
})

test('a row that was cut has no anchor and is not seen, until it is read alone', async (context) => {
  const project = await scratch(context, { a: `top\n${'x'.repeat(3000)}\nbottom\n` })
  const [top, cut, bottom] = await project.anchors('a')
  assert.equal(cut, '')
  await project.refused('NOT_SEEN', 'edit', replacing(`${top}-${bottom}`))
  await project.anchors('a', { offset: 2, limit: 1 })
  await project.ok('edit', replacing(`${top}-${bottom}`))
})

test('require_line_content makes the row text compulsory, and checks it', async (context) => {
  const project = await scratch(
    context,
    { a: 'if (x) {\n  go()\n}\n' },
    { require_line_content: true },
  )
  const [first, second, last] = await project.anchors('a')
  await project.refused('BAD_ARGUMENTS', 'edit', replacing(second))
  await project.refused('BAD_ARGUMENTS', 'edit', replacing([`${first}|if (x) {`, last]))
  await project.refused('ANCHOR_TEXT_MISMATCH', 'edit', replacing(`${second}|}`))
  await project.ok('edit', replacing([`${first}|if (x) {`, `${last}|}`]))
  assert.equal(project.text('a'), 'new\n')
})

test('a run of rows opens with its path and range, and a long one marks every 50th line', async (context) => {
  const project = await scratch(context, { a: numberedLines(3000) })
  const { text, value } = await project.ok('read', { file_path: 'a', offset: 10 })
  assert.match(text, /^a:10-2009 of 3000\n/)
  assert.match(text, /\|line 99\n:100\n\w+\|line 100\n/)
  assert.match(text, /offset 2010\)$/)
  assert.deepEqual(Object.keys(value).toSorted(), [
    'anchors',
    'lines',
    'offset',
    'path',
    'totalLines',
  ])
})

test('the separator and line numbers are settings, and such rows work as anchors', async (context) => {
  const project = await scratch(
    context,
    { a: 'one\ntwo\n' },
    { separator: '│', line_numbers: true },
  )
  const row = (await project.ok('read', { file_path: 'a' })).text.split('\n')[2]
  assert.match(row, /^2:\w\w│two$/)
  await project.ok('edit', replacing(row))
  assert.equal(project.text('a'), 'one\nnew\n')
})

const OUTSIDE_CHANGES = {
  'a formatter indents every line': [(text) => text.replace(/^(?=.)/gm, '  '), '  line 151'],
  'its block is moved far up': [
    (text) => text.replace(/^([^]*)(line 150\nline 151\n)/, '$2$1'),
    'line 151',
  ],
  'its block is pasted again below itself': [
    (text) => text.replace(/line 140\n[^]*line 160\n/, '$&$&'),
    'line 151',
  ],
}
for (const [name, [change, line]] of Object.entries(OUTSIDE_CHANGES)) {
  test(`when ${name}, the refusal shows the line that was meant`, async (context) => {
    const project = await scratch(context, { a: numberedLines(200) })
    const anchors = await project.anchors('a')
    project.put('a', change(numberedLines(200)))
    anchorOf(await project.refused('ANCHOR_STALE', 'edit', replacing(anchors[150])), line)
  })
}
