import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { anchorOf, rowsIn } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'

/** Each case: the file, its edits from the anchors `[a, b, ...]` of its lines, and the result. */
const CASES = {
  'replace a range': [
    '1\n2\n3\n',
    ([a, b]) => [{ replace: `${a}-${b}`, text: 'x\ny\nz\n' }],
    'x\ny\nz\n3\n',
  ],
  'blanking is not deleting': [
    '1\n2\n3\n',
    ([a, , c]) => [{ replace: a, text: '' }, { delete: c }],
    '\n2\n',
  ],
  'items refer to the file before the call': [
    '1\n2\n3\n4\n5\n',
    ([, b, , , e]) => [
      { after: b, text: 'x' },
      { replace: e, text: 'y' },
    ],
    '1\n2\nx\n3\n4\ny\n',
  ],
  'inserts at one place keep their sides and order': [
    '1\n2\n',
    ([a, b]) => [
      { before: b, text: 'z' },
      { after: a, text: 'x' },
      { after: a, text: 'y' },
    ],
    '1\nx\ny\nz\n2\n',
  ],
  'inserts around a replaced line': [
    '1\n',
    ([a]) => [
      { after: a, text: 'c' },
      { replace: a, text: 'b' },
      { before: a, text: 'a' },
    ],
    'a\nb\nc\n',
  ],
  'move down': ['1\n2\n3\n', ([a, b, c]) => [{ move: `${a}-${b}`, after: c }], '3\n1\n2\n'],
  'move up the unterminated last line': [
    '1\n2\n3',
    ([a, , c]) => [{ move: c, before: a }],
    '3\n1\n2',
  ],
  'copy with indent': [
    'if a:\n  b\nc\n',
    ([, b, c]) => [{ copy: c, after: b, indent: 1 }],
    'if a:\n  b\n  c\nc\n',
  ],
  'indent by the tab of the file, skipping blanks': [
    'a\n\tb\n\nc\n',
    ([, b, , d]) => [{ indent: 2, in: `${b}-${d}` }],
    'a\n\t\t\tb\n\n\t\tc\n',
  ],
  'outdent by the spaces of the file': [
    'a\n    b\n        c\n',
    ([, b, c]) => [{ indent: -1, in: [b, c] }],
    'a\nb\n    c\n',
  ],
  'old_string within a range': [
    'x = 1\nx = 1\n',
    ([, b]) => [{ old_string: '1', new_string: '2', in: b }],
    'x = 1\nx = 2\n',
  ],
  'two old_strings in one line': [
    'a + b\n',
    () => [
      { old_string: 'b', new_string: 'B' },
      { old_string: 'a', new_string: 'A' },
    ],
    'A + B\n',
  ],
  'old_string of a whole line beside another item': [
    '1\n2\n',
    ([, b]) => [
      { old_string: '1\n', new_string: '' },
      { replace: b, text: 'x' },
    ],
    'x\n',
  ],
  'new text is written as given': [
    'a\n',
    ([a]) => [{ after: a, text: '  a  \n\n\t$$5 $& $1\\n' }],
    'a\n  a  \n\n\t$$5 $& $1\\n\n',
  ],
}

for (const [name, [before, makeEdits, after]] of Object.entries(CASES)) {
  test(name, async (context) => {
    const project = await scratch(context, { a: before })
    await project.edit('a', ...makeEdits(await project.anchors('a')))
    assert.equal(project.text('a'), after)
    await project.ok('undo_last_edit')
    assert.equal(project.text('a'), before)
  })
}

test('overlapping items, a move into itself and an impossible outdent are refused', async (context) => {
  const project = await scratch(context, { a: numberedLines(6) })
  const [, two, three, four, , six] = await project.anchors('a')
  const refused = (code, ...edits) => project.refused(code, 'edit', { file_path: 'a', edits })
  await refused('OVERLAP', { delete: `${two}-${four}` }, { delete: `${four}-${six}` })
  await refused('OVERLAP', { delete: `${two}-${four}` }, { after: three, text: 'x' })
  await refused('OVERLAP', { delete: two }, { old_string: 'line 2', new_string: 'x' })
  await refused('OVERLAP', { move: `${two}-${four}`, after: three })
  await refused('BAD_ARGUMENTS', { indent: -1, in: two })
})

test('a call over several files is all or nothing, and a refusal lists every failing item', async (context) => {
  const project = await scratch(context, { a: 'one\r\ntwo\r\n', b: 'three\n' })
  const [[one], [three]] = [await project.anchors('a'), await project.anchors('b')]
  const move = { file_path: 'b', move: one, from_path: 'a', before: three }
  const refusal = await project.refused('NO_MATCH', 'edit', {
    file_path: 'a',
    edits: [move, { old_string: 'x', new_string: '' }, { delete: 'zz' }],
  })
  assert.match(refusal.text, /edits\[1\][^]*edits\[2\]/)
  await project.ok('edit', { edits: [move] })
  assert.deepEqual([project.text('a'), project.text('b')], ['two\r\n', 'one\nthree\n'])
})

test('moved lines keep their anchors', async (context) => {
  const project = await scratch(context, { a: '1\n2\n3\n' })
  const [one, , three] = await project.anchors('a')
  await project.edit('a', { move: one, after: three })
  assert.equal((await project.anchors('a'))[2], one)
})

test('the answer names what went out, folds a long run, and chains without a read', async (context) => {
  const project = await scratch(context, { a: numberedLines(100) })
  const anchors = await project.anchors('a')
  const result = await project.edit('a', {
    replace: `${anchors[9]}-${anchors[19]}`,
    text: numberedLines(60, 'new'),
  })
  assert.match(
    result.text,
    /^#1 Edited a \+60 -11\n[^]*-\|line 10\n- \(9 more lines\)\n-\|line 20\n/,
  )
  assert.ok(rowsIn(result.text).length <= 12)
  await project.edit(
    'a',
    { replace: `${anchorOf(result, 'new 2')}-${anchorOf(result, 'new 59')}`, text: 'x' },
    { delete: anchors[99] },
  )
  assert.match(project.text('a'), /line 9\nnew 1\nx\nnew 60\nline 21\n[^]*line 99\n$/)
})

test('old_string needs the file to have been seen, but no new read when something else changed', async (context) => {
  const project = await scratch(context, { a: 'port = 8080\nhost = a\n' })
  const call = { file_path: 'a', old_string: '8080', new_string: '9090' }
  anchorOf(await project.refused('NOT_READ', 'edit', call), 'port = 8080')
  project.put('a', 'port = 8080\nhost = b\n')
  await project.ok('edit', call)
  assert.equal(project.text('a'), 'port = 9090\nhost = b\n')
})

test('a failed match shows the competing or the nearest rows', async (context) => {
  const project = await scratch(context, {
    a: `port = 80\n${numberedLines(50)}const total = price * amount\n${numberedLines(50)}port = 80\n`,
  })
  await project.anchors('a', { limit: 1 })
  anchorOf(
    await project.refused('NO_MATCH', 'edit', {
      file_path: 'a',
      old_string: 'const total = price*amount',
      new_string: '',
    }),
    'const total = price * amount',
  )
  const rivals = await project.refused('AMBIGUOUS_MATCH', 'edit', {
    file_path: 'a',
    old_string: '80',
    new_string: '90',
  })
  await project.edit('a', {
    old_string: '80',
    new_string: '90',
    in: anchorOf(rivals, 'port = 80', 1),
  })
  assert.match(project.text('a'), /^port = 80\n[^]*port = 90\n$/)
})

test('matches that overlap each other compete', async (context) => {
  const project = await scratch(context, { a: '}\n}\n}\n' })
  await project.anchors('a')
  await project.refused('AMBIGUOUS_MATCH', 'edit', {
    file_path: 'a',
    old_string: '}\n}',
    new_string: '}\nx\n}',
  })
})

test('old_string agrees with plain string replacement, in either ending', async (context) => {
  const project = await scratch(context)
  for (const seed of seeds(400)) {
    const random = seeded(seed)
    const make = (most) =>
      Array.from({ length: random.below(most) }, () =>
        random.pick(['a', 'b', '\n', '\n', 'é', ' ']),
      ).join('')
    const text = `${make(6)}\n${make(14)}`
    const from = random.below(text.length)
    const [old_string, new_string] = [text.slice(from, from + 1 + random.below(4)), make(5)]
    const inFile = (lines) => (seed % 2 ? lines : lines.replaceAll('\n', '\r\n'))
    project.put('a', inFile(text))
    await project.anchors('a')
    await project.ok('edit', { file_path: 'a', old_string, new_string, replace_all: true })
    assert.equal(
      project.text('a'),
      inFile(text.split(old_string).join(new_string)),
      `seed ${seed}: ${JSON.stringify([text, old_string, new_string])}`,
    )
  }
})

test('a small call that would make a huge file is refused before it is built', async (context) => {
  const project = await scratch(context, { a: numberedLines(2000) })
  const anchors = await project.anchors('a')
  const range = `${anchors[0]}-${anchors.at(-1)}`
  const repeated = (item) => Array.from({ length: 10_000 }, () => item)
  const everywhere = (new_string) => [{ old_string: 'line', new_string, replace_all: true }]
  for (const edits of [
    everywhere('x'.repeat(1_000_000)),
    everywhere('\n'.repeat(30_000)),
    repeated({ copy: range, after: '$' }),
    repeated({ indent: 1, in: range }),
  ]) {
    assert.match(
      (await project.refused('TOO_LARGE', 'edit', { file_path: 'a', edits })).text,
      /at most 250000 lines and 64 MiB/,
    )
  }
})

test('after ten strings that are not there, the rest is said to be unchecked', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  await project.anchors('a')
  const missing = (length) =>
    project.refused('NO_MATCH', 'edit', {
      file_path: 'a',
      edits: Array.from({ length }, () => ({ old_string: 'two', new_string: '' })),
    })
  assert.doesNotMatch((await missing(10)).text, /not checked/)
  assert.match(
    (await missing(11)).text,
    /edits\[9\]: old_string is not in a\.\nThe items after edits\[9\] were not checked/,
  )
})
