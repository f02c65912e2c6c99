import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { findNewSyntaxProblem, MAX_CHECKED_BYTES } from '../../src/syntax/check.ts'
import { Content } from '../../src/text/content.ts'
import { Document } from '../../src/text/document.ts'
import { applySplices } from '../../src/text/splice.ts'
import { seeded, seeds } from '../support/random.js'
import { anchorOf } from '../support/rows.js'
import { scratch } from '../support/scratch.js'

const SAID = /syntax error/i
const functions = (amount) =>
  Array.from(
    { length: amount },
    (_, index) => `function f${index}() {\n  return ${index}\n}\n`,
  ).join('')

async function replace(project, file_path, old_string, new_string) {
  await project.ok('read', { file_path, limit: 1 })
  return (await project.ok('edit', { file_path, old_string, new_string })).text
}

test('a range that was one brace off is written, and reported with a row that can be edited', async (context) => {
  const project = await scratch(context, { 'a.ts': `if (ok) {\n  go();\n}\n${functions(3)}` })
  const anchors = await project.anchors('a.ts')
  const result = await project.edit('a.ts', { replace: anchors[1], text: '  stop();\n}' })
  assert.match(result.text, /New syntax error in a\.ts, line [34]: cannot parse `}`/)
  assert.doesNotMatch((await project.edit('a.ts', { delete: anchorOf(result, '}') })).text, SAID)
})

test('reports a slip in each kind of file, and nothing for a sound edit', async (context) => {
  const slips = {
    'a.py': ['def f():\n    return g(1)\n', 'g(2'],
    'a.go': ['package a\nfunc f() { g(1) }\n', 'g(2'],
    'a.rs': ['fn f() { g(1); }\n', 'g(2'],
    'A.java': ['class A { void f() { g(1); } }\n', 'g(2) h()'],
    'a.c': ['void f(void) { g(1); }\n', 'g(2'],
    'a.h': ['namespace n { class A { int f() { return g(1); } }; }\n', 'g(2'],
    'A.cs': ['class A { void F() { g(1); } }\n', 'g(2'],
    'a.css': ['a { top: g(1); }\n', 'g(2'],
    'a.yaml': ['a: [g(1)]\n', '[g(2)'],
    'a.json': ['["g(1)"]\n', '"g(2)'],
    'a.ipynb': ['["g(1)"]\n', '"g(2)'],
  }
  const project = await scratch(
    context,
    Object.fromEntries(Object.entries(slips).map(([name, [text]]) => [name, text])),
  )
  for (const [name, [, slip]] of Object.entries(slips)) {
    assert.doesNotMatch(await replace(project, name, 'g(1)', 'g(2)'), SAID)
    assert.match(await replace(project, name, 'g(2)', slip), SAID, name)
  }
})

test('reports a doubled key of TOML or YAML, and an alias that has lost its anchor', async (context) => {
  const project = await scratch(context, {
    'a.toml': '[a]\nx = 1\n\n[b]\ny = 2\n',
    'a.yml': 'base: &base\n  x: 1\nuse:\n  <<: *base\n  y: 2\n',
    'b.yml': 'a: &a 1\nb: *a\n',
  })
  assert.doesNotMatch(await replace(project, 'a.toml', 'y = 2', 'x = 2'), SAID)
  assert.match(
    (await project.edit('a.toml', { copy: '@b.x', after: '@a.x' })).text,
    /New syntax error in a\.toml, line 3: defining a key multiple times/,
  )
  assert.doesNotMatch(await replace(project, 'a.toml', '[b]', '[c]'), SAID)
  project.put('b.toml', 'x = 1\nw = 2\n')
  assert.match((await project.edit('b.toml', { replace: '@x', text: 'x =' })).text, /line 1:/)

  assert.doesNotMatch(await replace(project, 'a.yml', 'y: 2', 'x: 2'), SAID)
  assert.match(
    (await project.edit('a.yml', { move: '@base', after: '@use' })).text,
    /New syntax error in a\.yml, line 2: `\*base` has no anchor above it/,
  )
  assert.match(
    await replace(project, 'a.yml', 'x: 2', 'x: 2\n  "x": 3'),
    /line 4: `"x"` is a key twice/,
  )
  await project.ok('edit', { file_path: 'a.yml', delete: '@use.x#2' })
  const rewriting = { path: 'b.yml', pattern: 'a: $A', rewrite: 'a: 1' }
  await project.refused('SYNTAX_ERROR', 'ast_edit', rewriting)
})

test('an old error is not reported when it moves or its line changes, and does not hide a new one', async (context) => {
  const project = await scratch(context, { 'a.ts': `start()\nlet x = (1;\n${functions(5)}` })
  assert.doesNotMatch(await replace(project, 'a.ts', 'start()', 'one()\ntwo()'), SAID)
  assert.doesNotMatch(await replace(project, 'a.ts', 'let x', 'let y'), SAID)
  assert.match(
    await replace(project, 'a.ts', 'return 3', 'return [3'),
    /New syntax error in a\.ts, line 1[45]/,
  )
})

test('reports Python statements that no longer line up', async (context) => {
  const project = await scratch(context, {
    'a.py': 'def f():\n    a(); b()\n  # aside\n    if c:\n        d(1,\n  2)\n',
  })
  assert.doesNotMatch(await replace(project, 'a.py', 'a()', 'e()'), SAID)
  assert.match(
    await replace(project, 'a.py', '    if c:\n', ''),
    /line 4: the indentation does not match/,
  )
})

test('reports a lost brace in code that the grammar could not parse before', async (context) => {
  const project = await scratch(context, {
    'a.h':
      '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif\n',
  })
  assert.doesNotMatch(
    await replace(project, 'a.h', 'f(void);', "f(void); // {\nchar c = '{';"),
    SAID,
  )
  assert.match(
    await replace(project, 'a.h', '}\n', ''),
    /braces no longer pair up \(1 `\{` too many\)/,
  )
})

test('checks a new file, a whole-file write and a patch', async (context) => {
  const project = await scratch(context, { 'b.ts': 'f(1)\n' })
  assert.match(
    (await project.ok('write', { file_path: 'a.py', content: 'def f(:\n    pass\n' })).text,
    /syntax error in a\.py, line 1: missing `\)`/,
  )
  assert.doesNotMatch(
    (await project.ok('write', { file_path: 'a.py', content: 'def f():\n    pass\n' })).text,
    SAID,
  )
  assert.match(
    (
      await project.ok('patch_apply', {
        patch: '--- a/b.ts\n+++ b/b.ts\n@@ -1 +1 @@\n-f(1)\n+f(1\n',
      })
    ).text,
    SAID,
  )
})

test('JSON may have comments, except where its reader refuses them; templates are not checked', async (context) => {
  const project = await scratch(context)
  const write = async (file_path, content) =>
    (await project.ok('write', { file_path, content })).text
  assert.doesNotMatch(await write('tsconfig.json', '{ "a": 1, }\n'), SAID)
  assert.doesNotMatch(await write('config.json', '{\n  // why\n  "a": 1, /* and */\n}\n'), SAID)
  assert.doesNotMatch(await write('chart.yaml', '{{- if .on }}\na: [{{ .b }}\n{{- end }}\n'), SAID)
  assert.match(
    await write('config.json', '{\n  // why\n  "a": 1\n  "b": 2\n}\n'),
    /config\.json is no longer valid JSON, line 4: comma expected/,
  )
  assert.match(await write('package.json', '{\n  // why\n  "a": 1\n}\n'), SAID)
  assert.match(await write('data.json', '{ "a": 1, }\n'), SAID)
})

test('the setting turns it off', async (context) => {
  const project = await scratch(context, { 'a.ts': 'f(1)\n' }, { syntax_check: false })
  assert.doesNotMatch(await replace(project, 'a.ts', '(1)', '(1'), SAID)
})

test('a file over the limit is checked around the change', async (context) => {
  const project = await scratch(context, { 'a.ts': functions(MAX_CHECKED_BYTES / 25) })
  assert.doesNotMatch(await replace(project, 'a.ts', 'return 5000\n', 'return (5000)\n'), SAID)
  assert.match(
    await replace(project, 'a.ts', '(5000)\n', '(5000\n'),
    /New syntax error in a\.ts, line 1500[23]/,
  )
})

test('a change to many files says how many were left unchecked', async (context) => {
  const names = Array.from({ length: 140 }, (_, index) => `f${index}.js`)
  const project = await scratch(context, Object.fromEntries(names.map((name) => [name, 'f(1)\n'])))
  const { text } = await project.ok('patch_apply', {
    patch: names
      .map((name) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-f(1)\n+f(2)\n`)
      .join(''),
  })
  assert.match(text, /The syntax of 12 files was not checked/)
})

test('a backtick that ends a string of code is caught', async (context) => {
  const project = await scratch(context, { 'a.ts': `const code = \`\n${functions(30)}\`\n` })
  assert.match(await replace(project, 'a.ts', 'return 15', 'return `a b`'), SAID)
})

test('parsing only around a change gives the verdict of parsing the whole file', async () => {
  const folder = join(import.meta.dirname, '..', '..', 'src', 'text')
  const document = await Document.open(
    'a.ts',
    new Content(
      Buffer.concat(
        readdirSync(folder)
          .slice(0, 4)
          .map((name) => readFileSync(join(folder, name))),
      ),
    ),
  )
  const verdicts = new Set()
  for (const seed of seeds(60)) {
    const { below } = seeded(seed)
    const from = below(document.lineCount - 3)
    const lines = Array.from({ length: below(3) }, () => document.line(below(document.lineCount)))
    const { content, lineMap } = applySplices(document, [{ from, to: from + below(3), lines }])
    const isBroken = async (options) =>
      (await findNewSyntaxProblem(document, document.withContent(content), lineMap, options)) !==
      undefined
    const verdict = await isBroken({})
    assert.equal(
      await isBroken({ allowance: { bytes: MAX_CHECKED_BYTES, unchecked: 0 } }),
      verdict,
      `seed ${seed}`,
    )
    verdicts.add(verdict)
  }
  assert.equal(verdicts.size, 2)
})

test('nesting that is too deep for a grammar costs at most the check of that change', async (context) => {
  const project = await scratch(context, { 'a.ts': 'f(1)\n' })
  const content = Array.from({ length: 400 }, (_, depth) => `${' '.repeat(depth)}a:\n`).join('')
  await project.ok('write', { file_path: 'deep.yaml', content })
  assert.equal(project.text('deep.yaml'), content)
  assert.match(await replace(project, 'a.ts', '(1)', '(1'), SAID)
})

test('a large text that is not JSON at all gets one error, as a note and as data', async (context) => {
  const project = await scratch(context)
  const { text, value } = await project.ok('write', {
    file_path: 'a.json',
    content: `[\n${'a b '.repeat(100_000)}`,
  })
  assert.match(text, /a\.json is not valid JSON, line 2/)
  assert.deepEqual(
    value.problems.map(({ path, line, source }) => [path, line, source]),
    [['a.json', 2, 'syntax']],
  )
})
