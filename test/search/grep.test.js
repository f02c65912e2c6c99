import assert from 'node:assert/strict'
import { test } from 'node:test'
import { lacks } from '../support/platform.js'
import { anchorOf, rowsIn } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'
import { bytesUnder } from '../support/store.js'

const pathsOf = (result) => result.value.files.map((file) => file.path)

test('a hit can be edited at once, and has the anchor that read gives it', async (context) => {
  const project = await scratch(context, { 'src/a.ts': numberedLines(30) })
  const found = await project.ok('grep', { pattern: 'line (7|20)$', context: 1 })
  assert.match(found.text, /^src\/a\.ts:6-8\n[^]*\n:19-21\n/)
  assert.equal((await project.anchors('src/a.ts'))[6], anchorOf(found, 'line 7'))
  await project.as('other').edit('src/a.ts', {
    delete: anchorOf(await project.as('other').ok('grep', { pattern: 'line 20' }), 'line 20'),
  })
  assert.doesNotMatch(project.text('src/a.ts'), /line 20/)
})

test('ignore files hold, with include too', async (context) => {
  const project = await scratch(context, {
    '.gitignore': 'built.ts\nout/\n',
    'built.ts': 'x',
    'out/a.ts': 'x',
    'src/a.ts': 'x',
    'src/deep/b.tsx': 'x',
    'c.md': 'x',
  })
  const search = async (more) => pathsOf(await project.ok('grep', { pattern: 'x', ...more }))
  assert.deepEqual(await search({}), ['c.md', 'src/a.ts', 'src/deep/b.tsx'])
  assert.deepEqual(await search({ include: '*.{ts,tsx}' }), ['src/a.ts', 'src/deep/b.tsx'])
  assert.deepEqual(await search({ include: '*.md, *.tsx' }), ['c.md', 'src/deep/b.tsx'])
  assert.deepEqual(await search({ include: '*.{tsx,jsx},src/*.ts' }), [
    'src/a.ts',
    'src/deep/b.tsx',
  ])
  assert.deepEqual(await search({ include: 'src/*.ts' }), ['src/a.ts'])
  assert.deepEqual(await search({ include: '!*.ts*' }), ['c.md'])
  assert.deepEqual(await search({ path: 'built.ts' }), ['built.ts'])
})

test(
  'patterns and names are never flags, and odd names come back whole',
  { skip: lacks.unixNames },
  async (context) => {
    const project = await scratch(context, { '-v': '--help (a\n', 'café: x\ny': '--HELP (A\n' })
    assert.deepEqual(pathsOf(await project.ok('grep', { pattern: '--help', path: '-v' })), ['-v'])
    assert.deepEqual(
      pathsOf(await project.ok('grep', { pattern: '--help (a', literal: true, ignore_case: true })),
      ['-v', 'café: x\ny'],
    )
    assert.match(
      (await project.refused('SEARCH_FAILED', 'grep', { pattern: '(a' })).text,
      /unclosed group[^]*literal: true/,
    )
    await project.refused('NOT_FOUND', 'grep', { pattern: 'a', path: 'missing' })
    assert.equal(
      (await project.ok('grep', { pattern: 'absent', include: '*.none' })).text,
      'No matches.',
    )
  },
)

test('CRLF, a BOM and UTF-16 match like a clean file; other encodings and binaries say why they have no rows', async (context) => {
  const files = {
    crlf: 'a\r\nkey\r\n',
    marked: '\ufeffkey',
    wide: Buffer.from('\ufeffa\r\nkey\r\n', 'utf16le'),
    old: Buffer.from('\xe9\nkey\n', 'latin1'),
  }
  const project = await scratch(context, { ...files, binary: 'key\n\0' })
  const found = await project.ok('grep', { pattern: '^key$' })
  assert.deepEqual(
    rowsIn(found.text).map((row) => row.line),
    ['key', 'key', 'key'],
  )
  assert.match(found.text, /old:2 \(is not valid UTF-8/)
  assert.match(
    (await project.ok('grep', { pattern: 'key', path: 'binary' })).text,
    /binary file matches/,
  )
})

test('many hits are counted, and state is kept only for the rows shown', async (context) => {
  const files = Object.fromEntries(
    Array.from({ length: 2000 }, (_, index) => [
      `many/${index}`,
      `hit ${index}\n${numberedLines(20)}`,
    ]),
  )
  const project = await scratch(context, { ...files, big: `${numberedLines(300_000)}hit\n` })
  const found = await project.ok('grep', { pattern: '^hit' })
  assert.equal(rowsIn(found.text).length, 250)
  assert.match(found.text, /1751 of 2001 hits in 2001 files left out\. Narrow/)
  await project.workspace().close()
  const stored = bytesUnder(project.stateDir)
  assert.ok(stored < 500_000, `${stored} bytes`)
})
