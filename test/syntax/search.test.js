import assert from 'node:assert/strict'
import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { commandMatches } from '../../harness/driver/ast-grep.js'
import { MAX_PARSED_BYTES } from '../../src/syntax/languages.ts'
import { runJob } from '../../src/syntax/pool.ts'
import { anchorOf, rowsIn } from '../support/rows.js'
import { scratch } from '../support/scratch.js'
import { SAMPLES } from './samples.js'

const placesIn = ({ value }) =>
  value.files.flatMap(({ path, hits }) => hits.map((line) => `${path}:${line}`))

test('finds a match in each language, by the name of the file', async (context) => {
  const project = await scratch(
    context,
    Object.fromEntries(SAMPLES.map(({ name, before }) => [name, before])),
  )
  for (const { name, pattern, line } of SAMPLES)
    assert.deepEqual(placesIn(await project.ok('ast_grep', { pattern })), [`${name}:${line}`])
})

test('finds what the ast-grep command finds in real code', async (context) => {
  const project = await scratch(context)
  cpSync(join(import.meta.dirname, '..', '..', 'src', 'text'), project.root, { recursive: true })
  for (const pattern of [
    '$A.push($B)',
    'throw new $E($$$A)',
    'Math.min($A, $B)',
    '$A ?? $B',
    'for (const $A of $B) $C',
  ]) {
    const expected = commandMatches(project.root, { pattern, language: 'typescript' })
    assert.ok(expected.length > 0)
    assert.deepEqual(placesIn(await project.ok('ast_grep', { pattern })).toSorted(), expected)
  }
})

test('a hit can be edited at once, and the folded middle of a long one cannot', async (context) => {
  const project = await scratch(context, {
    'a.ts': `function f() {\n${'  step()\n'.repeat(20)}}\n`,
  })
  const found = await project.ok('ast_grep', { pattern: 'function $F() { $$$ }' })
  assert.equal(rowsIn(found.text).length, 5)
  await project.refused('NOT_SEEN', 'edit', {
    file_path: 'a.ts',
    edits: [{ delete: `${anchorOf(found, 'function f() {')}-${anchorOf(found, '}')}` }],
  })
  await project.edit('a.ts', { replace: anchorOf(found, 'function f() {'), text: 'function g() {' })
  assert.match(project.text('a.ts'), /^function g/)
})

test('honours ignore files and follows no link, but searches a file that is named', async (context) => {
  const project = await scratch(context, {
    '.gitignore': 'built/\n',
    'built/a.ts': 'go(1)\n',
    '-é.ts': 'go(2)\n',
  })
  symlinkSync(project.path('built'), project.path('link'))
  assert.deepEqual(placesIn(await project.ok('ast_grep', { pattern: 'go($A)' })), ['-é.ts:1'])
  assert.deepEqual(
    placesIn(await project.ok('ast_grep', { pattern: 'go($A)', path: 'built/a.ts' })),
    ['built/a.ts:1'],
  )
})

test('a pattern that does not parse is an error with a hint, whether or not a file holds its words', async (context) => {
  const project = await scratch(context, {
    'a.ts': 'go(1)\n',
    'b.yaml': 'a: go(\n',
    'c.html': 'go(\n',
  })
  for (const pattern of ['go(', 'absent($A', 'go(1); go(2)', '$$$', 'if ($A)', 'fn $F() {}']) {
    for (const more of [{}, { language: 'ts' }, { path: 'a.ts' }]) {
      assert.match(
        (await project.refused('BAD_PATTERN', 'ast_grep', { pattern, ...more })).text,
        /does not parse as typescript .*one whole expression/,
      )
    }
  }
  assert.match(
    (await project.ok('ast_grep', { pattern: 'absent($A)' })).text,
    /^No matches\.\nNote: .*call expression/,
  )
  assert.match(
    (await project.refused('BAD_ARGUMENTS', 'ast_grep', { pattern: 'a', language: 'cobol' })).text,
    /typescript, tsx/,
  )
})

test('counts the files that it skipped, with the reasons', async (context) => {
  const project = await scratch(context, {
    'good.ts': 'go(1)\n',
    'binary.ts': '\0go(1)',
    'huge.ts': `go(1)\n${' '.repeat(MAX_PARSED_BYTES)}`,
    'legacy.ts': Buffer.from('go(1) // \xd6\xd0\n', 'latin1'),
    'page.vue': 'go(1)\n',
    'unrelated.vue': 'stop(1)\n',
  })
  const { text, value } = await project.ok('ast_grep', { pattern: 'go($A)' })
  assert.equal(value.total, 1)
  assert.match(text, /Skipped 4 files/)
  for (const reason of [
    'binary.ts (binary)',
    'huge.ts (over 4 MiB)',
    'legacy.ts (not UTF-8',
    'page.vue (no grammar for .vue)',
  ])
    assert.ok(text.includes(reason), text)
  await project.ok('read', { file_path: 'legacy.ts', encoding: 'gbk' })
  assert.match((await project.ok('ast_grep', { pattern: 'go($A)' })).text, /go\(1\) \/\/ 中/)
  await project.refused('UNSUPPORTED', 'ast_grep', { pattern: 'go($A)', path: 'page.vue' })
  assert.equal(
    (await project.ok('ast_grep', { pattern: 'go($A)', path: 'page.vue', language: 'js' })).value
      .total,
    1,
  )
})

test('line endings, a BOM and UTF-16 make no difference', async (context) => {
  const text = 'let a = "\u2028\f"\nif (a) {\n  go(`x\ny`)\n}'
  const files = {
    'lf.ts': text,
    'crlf.ts': text.replaceAll('\n', '\r\n'),
    'bom.ts': `\uFEFF${text}`,
    'wide.ts': Buffer.from(`\uFEFF${text}`, 'utf16le'),
  }
  const project = await scratch(context, files)
  for (const pattern of ['go($A)', 'go(`x\ny`)']) {
    assert.deepEqual(
      placesIn(await project.ok('ast_grep', { pattern })),
      Object.keys(files)
        .toSorted()
        .map((name) => `${name}:3`),
    )
  }
})

test('a literal matches only its own text', async (context) => {
  const project = await scratch(context, {
    'a.py': 'p("a\\n")\np("b\\n")\n',
    'a.css': 'a { top: 10px; }\nb { top: 20px; }\n',
    'a.json': '[1,\n-1]',
  })
  for (const [path, pattern] of [
    ['a.py', 'p("a\\n")'],
    ['a.css', 'top: 10px'],
    ['a.json', '1'],
  ]) {
    assert.deepEqual(placesIn(await project.ok('ast_grep', { pattern, path })), [`${path}:1`])
  }
})

test('counts every hit and shows the first ones', async (context) => {
  const project = await scratch(
    context,
    Object.fromEntries(
      Array.from({ length: 30 }, (_, index) => [`f${index}.js`, 'go(1)\n'.repeat(20)]),
    ),
  )
  const { text, value } = await project.ok('ast_grep', { pattern: 'go($A)' })
  assert.deepEqual([value.total, value.totalFiles, rowsIn(text).length], [600, 30, 250])
  assert.match(text, /350 of 600 hits in 30 files left out/)
})

test('a parser that is stopped or cancelled fails only its own job', async () => {
  const job = {
    format: 'typescript',
    texts: [readFileSync(import.meta.filename, 'utf8').repeat(300)],
  }
  await assert.rejects(runJob('findParseErrors', job, { timeoutMs: 1 }), { code: 'PARSER_FAILED' })
  await assert.rejects(
    runJob('findParseErrors', job, { timeoutMs: 60_000, signal: AbortSignal.timeout(1) }),
    { code: 'CANCELLED' },
  )
  assert.deepEqual(
    await runJob(
      'findParseErrors',
      { format: 'go', texts: ['package a\n'] },
      { timeoutMs: 60_000 },
    ),
    [[]],
  )
})
