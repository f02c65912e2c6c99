import assert from 'node:assert/strict'
import { test } from 'node:test'
import { numberedLines } from '../support/scratch.js'
import { diffOf, envelope, linesOf, patchScratch } from './support.js'

const REPLACE = ['@@ -1,7 +1,7 @@', ' a', ' b', ' c', '-old', '+new', ' d', ' e', ' f']
const INSERT = ['@@ -1,6 +1,7 @@', ' a', ' b', ' c', '+new', ' d', ' e', ' f']
const DELETE = ['@@ -1,7 +1,6 @@', ' a', ' b', ' c', '-old', ' d', ' e', ' f']
const BLOCK = 'a b c old d e f'

/** Each case is the file, the rows, and the result or the code of the refusal. A result is also never reached twice. */
function cases(table, { wrap = (rows) => diffOf('f', ...rows), bytesOf = linesOf } = {}) {
  for (const [name, [before, rows, result, options]] of Object.entries(table)) {
    test(name, async (context) => {
      const folder = await patchScratch(context, { f: bytesOf(before) })
      if (/^[A-Z_]{7,}$/.test(result))
        return void (await folder.rejects(result, wrap(rows), options))
      await folder.applies(wrap(rows), options)
      assert.equal(folder.text('f'), bytesOf(result))
      await folder.rejects(options?.again ?? 'ALREADY_APPLIED', wrap(rows))
    })
  }
}

cases({
  'an omitted count is one line': ['a b c d', ['@@ -4 +4 @@', '-d', '+D'], 'a b c D'],
  'a zero count inserts after its line': ['a b c d e', ['@@ -4,0 +5 @@', '+new'], 'a b c d new e'],
  'a hunk is found at an offset': [`x y ${BLOCK}`, REPLACE, 'x y a b c new d e f'],
  'context may differ at both ends, and keeps its bytes': [
    'A B c old d E F',
    REPLACE,
    'A B c new d E F',
  ],
  'context may have gained a line': ['a b x c d e f', INSERT, 'a b x c new d e f'],
  'fuzz has its limit': ['A B C old d e f', REPLACE, 'PATCH_CONFLICT'],
  'fuzz can be turned off': ['A b c old d e f', REPLACE, 'PATCH_CONFLICT', { fuzz: 0 }],
  'fuzz never excuses a removed line': ['a b c other d e f', REPLACE, 'PATCH_CONFLICT'],
  'a line to remove that reads otherwise is not taken for gone': [
    'a b c other d e f',
    DELETE,
    'PATCH_CONFLICT',
  ],
  'a removed line must match in its blanks too': ['a b c \told d e f', REPLACE, 'PATCH_CONFLICT'],
  'loose context keeps the indentation and the quotes of the file': [
    '\ta it’s old \tb',
    ['@@', '     a', " it's", '-old', '+new', ' b'],
    '\ta it’s new \tb',
  ],
  'an insertion does not go between lines that were parted': [
    'a b c other d e f',
    INSERT,
    'PATCH_CONFLICT',
  ],
  'brackets and blanks alone prove no place': [
    'x y } } z w',
    ['@@ -1,6 +1,7 @@', ' a', ' b', ' }', '+new', ' }', ' e', ' f'],
    'PATCH_CONFLICT',
  ],
  'an exact place beats a fuzzy one': [
    `A b c old d e F ${BLOCK}`,
    REPLACE,
    'A b c old d e F a b c new d e f',
    { again: 'AMBIGUOUS_MATCH' },
  ],
  'line numbers tell twins apart': [`x ${BLOCK} ${BLOCK}`, REPLACE, `x a b c new d e f ${BLOCK}`],
  'twins about as far from the stated line are refused': [
    `${BLOCK} x ${BLOCK}`,
    ['@@ -5,7 +5,7 @@', ...REPLACE.slice(1)],
    'AMBIGUOUS_MATCH',
  ],
  'a bare header applies at the one place': [
    `x ${BLOCK}`,
    ['@@', ' c', '-old', '+new'],
    'x a b c new d e f',
  ],
  'a bare header refuses two places': [
    `${BLOCK} ${BLOCK}`,
    ['@@ ... @@', ' c', '-old', '+new'],
    'AMBIGUOUS_MATCH',
  ],
  'bare added lines with no context have no place': ['a b', ['@@', '+new'], 'PATCH_CONFLICT'],
  'an insertion is made once': ['a b c d e f', INSERT, 'a b c new d e f'],
  'an append is made once': ['a b c', ['@@ -1,3 +1,4 @@', ' a', ' b', ' c', '+new'], 'a b c new'],
  'a prepend is made once': ['a b c', ['@@ -1,3 +1,4 @@', '+new', ' a', ' b', ' c'], 'new a b c'],
  'one more of several equal lines is added once': [
    'a a a a b c d',
    ['@@ -2,6 +2,7 @@', ' a', ' a', ' a', '+a', ' b', ' c', ' d'],
    'a a a a a b c d',
  ],
  'a deletion is made once': [BLOCK, DELETE, 'a b c d e f'],
  'a block that ends as its context does is added once': [
    'x y a b c d e f',
    ['@@ -1,6 +1,11 @@', ' a', ' b', ' c', '+p', '+q', '+a', '+b', '+c', ' d', ' e', ' f'],
    'x y a b c p q a b c d e f',
  ],
  'a part of a hunk that is already there is not added again': [
    'old b new',
    ['@@ -1,2 +1,3 @@', '-old', '+a', ' b', '+new'],
    'a b new',
  ],
  'a bracket is not taken for one that is already there': [
    'a }',
    ['@@', ' a', '+}'],
    'AMBIGUOUS_MATCH',
  ],
  'an exact place above the last hunk beats a fuzzy one below it': [
    'a old b x c old d',
    ['@@', '-x', '+X', '@@', ' a', '-old', '+new', ' b'],
    'a new b X c old d',
    { again: 'AMBIGUOUS_MATCH' },
  ],
  'the hunk after tells which twin is meant': [
    'x a old b y y y a old b c d',
    ['@@ -1,3 +1,3 @@', ' a', '-old', '+new', ' b', '@@ -4,2 +4,2 @@', ' c', '-d', '+D'],
    'x a old b y y y a new b c D',
  ],
  'a hunk that fits no better before than after is refused': [
    'x b c new b c d e f',
    ['@@ -1,6 +1,9 @@', ' a', ' b', ' c', '+new', '+b', '+c', ' d', ' e', ' f'],
    'AMBIGUOUS_MATCH',
  ],
  'hunks may come out of order': [
    'a b c d e',
    ['@@', ' d', '-e', '+E', '@@', '-a', '+A', ' b'],
    'A b c d E',
  ],
  'hunks that change the same line are refused': [
    'a b c',
    ['@@', '-b', '+x', '@@', '-b', '+y'],
    'OVERLAP',
  ],
  'changes in one hunk are placed apart when the lines between them have changed': [
    'a old b x y d gone e',
    ['@@ -1,7 +1,6 @@', ' a', '-old', '+new', ' b', ' c', ' d', '-gone', ' e'],
    'a new b x y d e',
  ],
  'the one line between two changes must match': [
    'a old x gone e',
    ['@@ -1,5 +1,4 @@', ' a', '-old', '+new', ' b', '-gone', ' e'],
    'PATCH_CONFLICT',
  ],
})

cases(
  {
    'a hint chooses among twins': [
      'one x two x three x',
      ['@@ two', '-x', '+y'],
      'one x two y three x',
      { again: 'AMBIGUOUS_MATCH' },
    ],
    'added lines go under their hint': [
      'Cart: x Shop: y',
      ['@@ Cart:', '+tax'],
      'Cart: tax x Shop: y',
    ],
    'a twin past the block of the hint is not removed': [
      'A: \tx \ty B: \tx',
      ['@@ A:', '-\tx'],
      'A: \ty B: \tx',
      { again: 'PATCH_CONFLICT' },
    ],
    'stacked hints narrow the place': [
      'A: \tf: \t\tx B: \tg: \t\tx \tf: \t\tx',
      ['@@ B: @@', '@@ f:', '+\t\ty'],
      'A: \tf: \t\tx B: \tg: \t\tx \tf: \t\ty \t\tx',
    ],
    'an inner hint must lie in the outer one': [
      'A: \tg: B: \tf:',
      ['@@ A:', '@@ f:', '+\t\ty'],
      'PATCH_CONFLICT',
    ],
    'a hint that is not there is refused': ['a x', ['@@ nowhere', '-x', '+y'], 'PATCH_CONFLICT'],
    'added lines with no hint go to the end': ['a b', ['@@', '+c'], 'a b c'],
    'End of File chooses the last twin': [
      'a x a x',
      [' a', '-x', '+y', '*** End of File'],
      'a x a y',
    ],
    'the first of two places does not win by itself': [
      'a x a x',
      [' a', '-x', '+y'],
      'AMBIGUOUS_MATCH',
    ],
    'a later hunk is looked for after the one before': [
      'x a b x',
      ['@@', '-a', '+A', '@@', '-x', '+y'],
      'x A b y',
    ],
  },
  { wrap: (rows) => envelope('*** Update File: f', ...rows) },
)

const NO_NEWLINE = '\\ No newline at end of file'
cases(
  {
    'an LF patch keeps CRLF': [
      'a\r\nb\r\n',
      ['@@ -1,2 +1,3 @@', ' a', '+x', ' b'],
      'a\r\nx\r\nb\r\n',
    ],
    'a patch of a CRLF file keeps LF': [
      'a\nb\n',
      ['@@ -1,2 +1,2 @@', ' a\r', '-b\r', '+x\r'],
      'a\nx\n',
    ],
    'mixed endings stay': ['p\r\nq\nr\r\n', ['@@', ' q', '-r', '+R'], 'p\r\nq\nR\r\n'],
    'endings change where the patch means them to': [
      'a\r\nb\r\n',
      ['@@ -1,2 +1,2 @@', '-a\r', '-b\r', '+a', '+b'],
      'a\nb\n',
    ],
    'a marker after the removed row adds the final newline': [
      'a',
      ['@@ -1 +1 @@', '-a', NO_NEWLINE, '+a'],
      'a\n',
    ],
    'a marker after the added row takes it away': [
      'a\r\nb\r\n',
      ['@@ -2 +2 @@', '-b', '+c', NO_NEWLINE],
      'a\r\nc',
    ],
    'without a marker, a missing final newline stays missing': [
      'x\ny',
      ['@@', ' y', '+w'],
      'x\ny\nw',
    ],
    'a BOM stays first': ['\ufeffk=1\n', ['@@ -1 +1,2 @@', '+top', ' k=1'], '\ufefftop\nk=1\n'],
    'a BOM that the file lacks is not added': [
      'k=1\n',
      ['@@ -1 +1 @@', '-\ufeffk=1', '+\ufeffk=2'],
      'k=2\n',
    ],
  },
  { bytesOf: (text) => text },
)

test('a patch saved with CRLF, or without its last newline, applies to either kind of file', async (context) => {
  const patch = diffOf('f', '@@ -1,2 +1,2 @@', ' a', '-b', '+c')
  for (const ending of ['\n', '\r\n']) {
    for (const variant of [
      patch.replaceAll('\n', '\r\n'),
      patch.trimEnd(),
      patch.replaceAll('\n', '\r\n').trimEnd(),
    ]) {
      const folder = await patchScratch(context, { f: `a${ending}b${ending}` })
      await folder.applies(variant)
      assert.equal(folder.text('f'), `a${ending}c${ending}`)
    }
  }
})

test('a hunk that is already there is reported, and the rest applies', async (context) => {
  const folder = await patchScratch(context, { f: linesOf('a b c new d e f g h i j') })
  const { notes } = await folder.applies(
    diffOf('f', ...INSERT, '@@ -9,2 +10,2 @@', ' i', '-j', '+J'),
  )
  assert.equal(folder.text('f'), linesOf('a b c new d e f g h i J'))
  assert.match(notes[0], /hunk 1 is already there/)
})

test('a report lists every failing hunk of every file, with expected and actual lines', async (context) => {
  const folder = await patchScratch(context, {
    f: numberedLines(30),
    g: linesOf(`${BLOCK} ${BLOCK}`),
  })
  const hunk = (line, old) => [`@@ -${line},2 +${line},2 @@`, ` line ${line}`, `-${old}`, '+x']
  const { conflicts } = await folder.rejects(
    'PATCH_CONFLICT',
    diffOf('f', ...hunk(1, 'no'), ...hunk(10, 'line 11'), ...hunk(20, 'nor')) +
      diffOf('g', '@@', '-old', '+new'),
  )
  assert.deepEqual(
    conflicts.map(({ path, hunk: number, patchLine }) => [path, number, patchLine]),
    [
      ['f', 1, 3],
      ['f', 3, 11],
      ['g', 1, 17],
    ],
  )
  assert.deepEqual(
    [conflicts[1].expected, conflicts[1].actual],
    [['line 20', 'nor'], [{ line: 20, lines: ['line 20', 'line 21'] }]],
  )
  assert.deepEqual(
    conflicts[2].actual.map((place) => place.line),
    [1, 8],
  )
})

test('a conflict that cannot be seen names its cause', async (context) => {
  const folder = await patchScratch(context, { f: 'a\nold \n' })
  assert.match(
    (await folder.rejects('PATCH_CONFLICT', diffOf('f', '@@', ' a', '-old', '+new'))).conflicts[0]
      .message,
    /differs from the file in blanks/,
  )
})

test('thousands of displaced hunks are placed without a search for each', async (context) => {
  const block = (index, added = '') => `name ${index}\n\n${added}\nend\n`
  const indexes = Array.from({ length: 8000 }, (_, index) => index)
  const folder = await patchScratch(context, {
    f: `top\n${indexes.map((index) => block(index)).join('')}`,
  })
  const patch = diffOf(
    'f',
    indexes
      .map(
        (index) =>
          `@@ -${4 * index + 1},4 +${5 * index + 1},5 @@\n name ${index}\n \n+new\n \n end`,
      )
      .join('\n'),
  )
  await folder.applies(patch)
  assert.equal(folder.text('f'), `top\n${indexes.map((index) => block(index, 'new\n')).join('')}`)
  await folder.rejects('ALREADY_APPLIED', patch)
})

test('a search among equal lines gives up rather than hang', async (context) => {
  const folder = await patchScratch(context, { f: 'same\n'.repeat(50_000) })
  await folder.rejects('TOO_LARGE', diffOf('f', '@@', ...Array(5000).fill('-same'), '+x'))
})
