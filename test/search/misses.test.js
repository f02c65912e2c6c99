import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { encode } from 'iconv-lite'
import { git } from '../support/git.js'
import { rowsIn } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'

const filesOf = (names, text = 'go(1)\n') => Object.fromEntries(names.map((name) => [name, text]))
const finder =
  (project, tool = 'grep', pattern = 'go') =>
  async (more) =>
    (await project.ok(tool, { pattern, ...more })).value.files.map((file) => file.path)

/** The text of each range of a file's hits. */
function marksOf({ ranges, excerpts }) {
  const rows = new Map(
    excerpts.flatMap(({ offset, lines }) => lines.map((line, index) => [offset + index, line])),
  )
  return Array.from({ length: ranges.length / 3 }, (_, index) => {
    const [line, start, end] = ranges.slice(index * 3)
    return rows.get(line).slice(start, end)
  })
}

test('hidden files are searched; .git and secret files only when named', async (context) => {
  const project = await scratch(
    context,
    filesOf(['.github/ci.yml', '.env', 'api/.env.local', '.env.example', 'tls.pem', '.git/config']),
  )
  const find = finder(project)
  assert.deepEqual(await find({}), ['.env.example', '.github/ci.yml'])
  assert.deepEqual(await find({ include: '*' }), ['.env.example', '.github/ci.yml'])
  assert.match(
    (await project.ok('grep', { pattern: 'go' })).text,
    /Skipped 3 files .*\.env, api\/\.env\.local, tls\.pem \(may hold secrets/,
  )
  assert.deepEqual(await find({ include: '.github/*.yml' }), ['.github/ci.yml'])
  assert.deepEqual(await find({ include: '.env*' }), ['.env', '.env.example', 'api/.env.local'])
  assert.deepEqual(await find({ include: '*.pem' }), ['tls.pem'])
  assert.deepEqual(await find({ path: '.env' }), ['.env'])
  assert.deepEqual(await find({ path: '.git' }), ['.git/config'])
})

for (const isRepository of [true, false]) {
  test(`an ignore file above a ${isRepository ? 'repository' : 'plain folder'} hides nothing, and its own still do`, async (context) => {
    const project = await scratch(context, {
      '.gitignore': 'built.js\n/src/out\n',
      ...filesOf(['src/a.js', 'src/built.js', 'src/out/b.js']),
    })
    writeFileSync(join(project.base, '.gitignore'), '*\n')
    if (isRepository) git(project.root, 'init')
    for (const find of [finder(project), finder(project, 'ast_grep', 'go($A)')]) {
      assert.deepEqual(await find({}), ['src/a.js'])
      assert.deepEqual(await find({ path: 'src' }), ['src/a.js'])
      assert.deepEqual(await find({ path: 'src/out' }), ['src/out/b.js'])
    }
    assert.match(
      (await project.ok('grep', { pattern: 'go', include: 'src/out/**' })).text,
      /^No matches.*\n.*give it as `path`/,
    )
  })
}

test('include is read as people write it', async (context) => {
  const names = [
    'My Docs/a.md',
    'a.ts',
    'app/(shop)/[id]/b.tsx',
    'dist/c.ts',
    'docs/api/d.md',
    'src/e.ts',
  ]
  const project = await scratch(context, filesOf(names))
  const [spaced, a, b, c, d, e] = names
  for (const [include, expected, path] of [
    [
      ['*.ts', '*.tsx'],
      [a, b, c, e],
    ],
    ['["*.ts", "*.tsx"]', [a, b, c, e]],
    ['*.ts *.tsx', [a, b, c, e]],
    ['*.ts;*.tsx', [a, b, c, e]],
    ['*.ts|*.tsx', [a, b, c, e]],
    ['*.{ts, tsx}', [a, b, c, e]],
    ['*.{tsx}', [b]],
    ['*.@(tsx|md)', [spaced, b, d]],
    ['*.ts,!dist/**', [a, e]],
    ['!dist *.ts', [a, e]],
    ['!*.ts,!*.md', [b]],
    ['docs/**/*.md', [d]],
    ['docs/**.md', [d]],
    ['./docs/', [d]],
    ['docs', [d]],
    ['{docs,src}/**', [d, e]],
    ['src\\*.ts', [e]],
    ['My Docs/*.md', [spaced]],
    ['app/(shop)/[id]/*.tsx', [b]],
    [project.path('src/*.ts'), [e]],
    ['api/*.md', [d], 'docs'],
    ['docs/api/*.md', [d], 'docs'],
  ])
    assert.deepEqual(await finder(project)({ include, path }), expected, String(include))
})

test('a search of UTF-16 without a BOM says why it finds nothing', async (context) => {
  const project = await scratch(context, { 'wide.js': Buffer.from('pair(1)\n', 'utf16le') })
  const { text } = await project.ok('grep', { pattern: 'pair', path: 'wide.js' })
  assert.match(text, /wide\.js \(binary, or UTF-16 without a BOM\)/)
})

test('a search of a folder names the files in UTF-16 without a BOM', async (context) => {
  const wide = (text) => Buffer.from(text, 'utf16le')
  const project = await scratch(context, {
    'plain.js': 'pair(1) // 中文\n',
    'little.js': wide('pair(1) // 中文\r\n'),
    'big.js': wide('pair(1) // 中文').swap16(),
    'image.png': Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01', 'latin1'),
  })
  const both = /big\.js, little\.js \(UTF-16 without a BOM/
  const { text } = await project.ok('grep', { pattern: 'pair', include: '!plain.js' })
  assert.match(text, both)
  assert.doesNotMatch(text, /image/)
  assert.match((await project.ok('ast_grep', { pattern: 'pair($A)' })).text, both)
  const replacing = { file_path: '.', old_string: 'pair(', new_string: 'two(', replace_all: true }
  assert.match((await project.ok('edit', replacing)).text, /Skipped 2 files.*big\.js, little\.js/)
})

test('a NUL hides neither a file nor the rest of it', async (context) => {
  const project = await scratch(context, {
    'early.js': 'pair("\0")\n',
    'late.js': `${numberedLines(9000)}"\0"\npair(1)\n`,
  })
  for (const path of ['.', 'late.js']) {
    const { value } = await project.ok('grep', { pattern: 'pair', path })
    assert.deepEqual(
      value.files.map(({ hits, excerpts }) => [hits, excerpts[0].lines]),
      [[[9002], ['pair(1)']]],
    )
  }
  assert.match(
    (await project.ok('grep', { pattern: 'pair' })).text,
    /binary file matches.*early\.js/,
  )
})

test('a file in another encoding is searched in it, or named as skipped', async (context) => {
  const text = 'total = 1\n# 订单 end\n'
  const project = await scratch(context, { 'gbk.py': encode(text, 'gbk'), 'utf8.py': text })
  assert.match((await project.ok('grep', { pattern: '订单' })).text, /Skipped.*gbk\.py \(not UTF-8/)
  await project.ok('read', { file_path: 'gbk.py', encoding: 'gbk' })
  for (const [pattern, marks] of [
    ['total|订单', ['total', '订单']],
    ['#.*end', ['# 订单 end']],
  ])
    assert.deepEqual((await project.ok('grep', { pattern })).value.files.map(marksOf), [
      marks,
      marks,
    ])
})

test('ranges are those of ripgrep, and a far hit is in its row', async (context) => {
  const text = `naïve 😀 na na\n${'é'.repeat(6000)} na ${'x'.repeat(900)}\n`
  const project = await scratch(context, {
    plain: text,
    marked: `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    wide: Buffer.from(`\uFEFF${text}`, 'utf16le'),
  })
  const found = await project.ok('grep', { pattern: String.raw`\bna\b` })
  assert.equal(found.value.files.length, 3)
  for (const file of found.value.files) {
    assert.deepEqual(file.ranges.slice(0, 6), [1, 9, 11, 1, 12, 14])
    assert.deepEqual(marksOf(file), ['na', 'na', 'na'])
  }
  assert.match(found.text, /\(line 2, cut\)\|…é{99} na x+…/)
})

test('counts are true, however many hits there are', async (context) => {
  const project = await scratch(context, {
    a: numberedLines(400),
    b: numberedLines(40_000),
    c: '\0line 1',
  })
  for (const [path, total] of [
    ['a', 400],
    ['.', 40_400],
  ]) {
    const { value } = await project.ok('grep', { pattern: 'line', path })
    assert.deepEqual(
      [value.total, value.files[0].total, marksOf(value.files[0]).length],
      [total, 400, 250],
    )
  }
})

test('multiline matches across lines, whatever their endings', async (context) => {
  const text = 'one\nif (a) {\n  b()\n}\nlast\n'
  const project = await scratch(context, { lf: text, crlf: text.replaceAll('\n', '\r\n') })
  for (const more of [
    { pattern: String.raw`\{\n[^\n]*\n\}\n` },
    { pattern: '{\n  b()\n}', literal: true },
    { pattern: String.raw`(?s)\{.*?\}` },
  ]) {
    const { value, text: shown } = await project.ok('grep', { multiline: true, ...more })
    assert.deepEqual(value.files.map(marksOf), [
      ['{', '  b()', '}'],
      ['{', '  b()', '}'],
    ])
    assert.deepEqual([value.total, rowsIn(shown).length], [2, 6])
  }
  assert.match(
    (await project.refused('SEARCH_FAILED', 'grep', { pattern: String.raw`a\nb` })).text,
    /multiline: true/,
  )
  assert.match(
    (await project.ok('grep', { pattern: 'one.*last', multiline: true })).text,
    /\(\?s\)/,
  )
})

test('files_only lists paths, and other tools’ spellings are understood', async (context) => {
  const project = await scratch(context, { a: 'GO\ngo\n', b: 'x\nGo\ny\n', c: 'stop\n' })
  for (const more of [
    { files_only: true, ignore_case: true },
    { output_mode: 'files_with_matches', '-i': true, '-n': true },
  ]) {
    const { text, value } = await project.ok('grep', { pattern: 'go', ...more })
    assert.deepEqual([text, value.total, value.totalFiles], ['a\nb', 3, 2])
  }
  assert.deepEqual(await finder(project)({ '-i': true, exclude: 'a' }), ['b'])
})
