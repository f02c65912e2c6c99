import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseFile } from '../../src/syntax/declarations.ts'
import { resolveName } from '../../src/syntax/names.ts'
import { parse } from '../edit/round-trips.js'
import { scratch, utf16 } from '../support/scratch.js'

/** For each file: its text, and what each name gives, as one-based lines or the code of a refusal. */
const CASES = {
  'doc.ts': [
    '// Copyright A\n/** Doc */\nexport const f = () => {\n  function inner() {}\n} // end\n\n// loose\n\n@sealed\nexport class B {\n  /** Doc */\n  @a()\n  f() { // why\n    go()\n  }\n  get v() {}\n  set v(x) {}\n}\n',
    {
      f: '2-5',
      'f:body': '4-4',
      'f.inner': '4-4',
      B: '9-18',
      'B.f': '11-15',
      'B.f:body': '14-14',
      'f#2': '11-15',
      v: 'AMBIGUOUS_MATCH',
      'B.v#2': '17-17',
      'v#3': 'NO_MATCH',
      'v#0': 'NO_MATCH',
      'v#1:body': 'UNSUPPORTED',
      '': 'NO_MATCH',
    },
  ],
  'calls.js': [
    "export * from './x'\ntest('a b', async () => {\n  x()\n}, 500)\nconst o = {\n  go: () => 1,\n}\nBox.prototype.open = function () {}\nconst a = 1, b = 2\nconst last = 1\n;[a].map(f)\ntest('issue #2', () => {})\n",
    {
      './x': '1-1',
      'a b': '2-4',
      'a b:body': '3-3',
      'o.go': '6-6',
      'Box.open': '8-8',
      'Box.prototype.open': '8-8',
      a: 'UNSUPPORTED',
      last: '10-10',
      'issue #2': '12-12',
    },
  ],
  'a.py': [
    '#!/usr/bin/env python\nclass A:\n    # About f\n    @property\n    def f(self,\n          b):\n        return 1\n        # still f\n    def g(self): pass\n# About h\ndef h():\n    pass\na = b = 1\n',
    { A: '2-9', f: '3-8', 'f:body': '7-8', 'g:body': 'UNSUPPORTED', h: '10-12', a: 'UNSUPPORTED' },
  ],
  'a.go': [
    'package a\n\ntype (\n\t// Doc\n\tT struct {\n\t\tT int\n\t\tx, y int\n\t}\n\tI interface {\n\t\tOpen()\n\t}\n)\n\nfunc (t *T) Open() {\n}\n\n// Doc\nvar V = 1\n',
    {
      T: '4-8',
      'T.T': '6-6',
      x: 'UNSUPPORTED',
      Open: 'AMBIGUOUS_MATCH',
      'I.Open': '10-10',
      'T.Open': '14-15',
      V: '17-18',
    },
  ],
  'a.rs': [
    '//! Crate\n/// Doc\n#[cfg(unix)] // why\n\npub struct B;\nimpl<T> Show for &B<T> {\n    fn show() {}\n}\n',
    { B: '2-5', 'impl Show for B': '6-8', 'B::show': '7-7' },
  ],
  'A.java': [
    'class A {\n  /** Doc */\n  @Override\n  void f() {}\n  void f(int n) {}\n  A() {}\n  int x, y;\n}\n',
    { A: '1-8', 'A.A': '6-6', f: 'AMBIGUOUS_MATCH', 'f#1': '2-4', x: 'UNSUPPORTED' },
  ],
  'a.cs': [
    'namespace N\n{\n  /// Doc\n  [Flag]\n  class A\n  {\n    A() {}\n    int x, y;\n    int z;\n  }\n}\n',
    { A: '3-10', 'N.A:body': '7-9', x: 'UNSUPPORTED', z: '9-9' },
  ],
  'a.cpp': [
    'template <typename T>\nT\nBox<T>::Open() {\n}\ntypedef struct p {\n  int x;\n} p;\nstruct Q {\n};\nstruct R {\n} r;\nvoid macros() {\n  EACH(int *, x) {\n  }\n}\n',
    { 'Box::Open': '1-4', p: '5-7', Q: '8-9', R: 'UNSUPPORTED', r: 'UNSUPPORTED', macros: '12-15' },
  ],
  'a.css': [
    '/* Doc */\n.a,\n.b {\n  color: red;\n}\n@media print {\n  .c { top: 0 }\n}\n',
    {
      '.a, .b': '1-5',
      '.a, .b:body': '4-4',
      'media print': '6-8',
      '@media print': '6-8',
      '.c': '7-7',
    },
  ],
  'a.html': ['<body>\n<div id="a">\nx\n</div>\n</body>\n', { '#a': '2-4', 'body:body': '2-4' }],
  'a.md': [
    '---\na: b\n---\n# Top\n\n## `read`\n\n```\n# no\n```\n\nOther\n-----\n\ntext\n\n',
    {
      Top: '4-15',
      read: '6-10',
      '## `read`': '6-10',
      'Top.Other:body': '15-15',
      no: 'NO_MATCH',
      'a: b': 'NO_MATCH',
    },
  ],
  'a.json': [
    '{\n  "a": [\n    1,\n    {\n      "b": 1\n    }\n  ],\n  "b": { "c": 1 },\n  "caf\\u00e9": 1\n}\n',
    {
      a: '2-7',
      'a[1]': '4-6',
      'a.1.b': '5-5',
      'a.b': '5-5',
      b: '8-8',
      c: 'UNSUPPORTED',
      café: '9-9',
    },
  ],
  'a.yaml': [
    'a:\n  b: |\n    # text\n\n# About c\nc: &c\n  - x: 1\n    y: 2\n',
    {
      a: '1-3',
      'b:body': '3-3',
      c: '5-8',
      'c:body': '7-8',
      'c.0': '7-8',
      x: 'UNSUPPORTED',
      y: '8-8',
    },
  ],
  'a.toml': [
    '# Doc\n[a]\nb = [\n  1,\n]\n\n[a.c]\nd = 1\n\n[[bin]]\nname = "x"\n[[bin]]\nname = "y"\n',
    {
      a: '1-8',
      'a:body': '3-5',
      'a.b:body': '4-4',
      'a.c.d': '8-8',
      bin: 'AMBIGUOUS_MATCH',
      'bin#2': '12-13',
      'bin.1.name': '13-13',
    },
  ],
  'unclosed.ts': ['function a() {\n  if (x) {\n}\n\nfunction b() {\n}\n', { a: 'SYNTAX_ERROR' }],
  'stray.ts': [
    'function a() {\n  y()\n}\n  const z = 1\n}\n\nfunction b() {\n}\n',
    { a: 'SYNTAX_ERROR', b: '7-8' },
  ],
  'unclosed.c': [
    'int a() {\n  if (x) {\n}\nint b() {\n  f(;\n}\n',
    { a: 'SYNTAX_ERROR', b: 'SYNTAX_ERROR' },
  ],
  'broken.json': ['{\n  "a": 1\n  "b": 2\n}\n', { a: 'SYNTAX_ERROR', b: 'SYNTAX_ERROR' }],
  'broken.toml': ['a = 1\nb = \n', { a: 'SYNTAX_ERROR' }],
}

const SAVED_AS = {
  plain: (text) => Buffer.from(text),
  'CRLF, a BOM and no final newline': (text) =>
    Buffer.from(`\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`),
  'UTF-16': utf16,
}

for (const [file, [text, expected]] of Object.entries(CASES)) {
  test(`names in ${file}, however it is saved`, async () => {
    for (const [style, save] of Object.entries(SAVED_AS)) {
      const whole = await parse(file, save(text))
      const outcome = (parsed, name) => {
        try {
          const { from, to } = resolveName(parsed, file, `@${name}`).range
          return `${from + 1}-${to}`
        } catch (error) {
          return error.code ?? error.stack
        }
      }
      const found = {}
      for (const name of Object.keys(expected)) {
        found[name] = outcome(whole, name)
        const narrow = await parseFile(whole.document, undefined, [`@${name}`])
        assert.equal(outcome(narrow, name), found[name], `${name}, asked for alone`)
      }
      assert.deepEqual({ style, ...found }, { style, ...expected })
    }
  })
}

test('for one name, only its declarations are worked out, however it is spelled there', async () => {
  const text = '{\n  "size": 1,\n  "other": {\n    "x": 2\n  },\n  "s\\u0069ze": 3\n}\n'
  const { document } = await parse('a.json', Buffer.from(text))
  const namesFor = async (name) =>
    (await parseFile(document, undefined, [name])).declarations.map((found) => found.name)
  assert.deepEqual(await namesFor('@size'), ['size', 'size'])
  assert.deepEqual(await namesFor('@sise'), ['size', 'other', 'x', 'size'])
})

test('knows the lines that start inside a string', async () => {
  for (const [file, text] of Object.entries({
    'a.ts': '\nlet a = `x\n y\n`\n',
    'a.py': '\na = """x\n y\n"""\n',
    'a.go': 'package a\nvar a = `x\n y\n`\n',
    'a.rs': '\nconst A: &str = r"x\n y\n";\n',
    'a.toml': '\na = """x\n y\n"""\n',
  }))
    assert.deepEqual((await parse(file, Buffer.from(text))).strings, [{ from: 2, to: 4 }], file)
})

test('read with symbol shows just that declaration, with anchors that edit takes', async (context) => {
  const project = await scratch(context, { 'a.ts': CASES['doc.ts'][0] })
  const read = (more) => project.ok('read', { file_path: 'a.ts', ...more })
  const { text, value } = await read({ symbol: 'B.f' })
  assert.deepEqual(value.lines, ['  /** Doc */', '  @a()', '  f() { // why', '    go()', '  }'])
  assert.match(text, /^a\.ts:11-15 of 18\n[^]*\|  }$/)
  assert.match((await read({ symbol: '@B.f', limit: 2 })).text, /\(More: offset 13\)$/)
  assert.deepEqual((await read({ symbol: 'B.f', offset: 14 })).value.lines, ['    go()', '  }'])
  assert.deepEqual(
    (await read({ symbol: 'B', outline: true })).value.outline.numbers,
    [10, 13, 16, 17],
  )
  assert.deepEqual((await read({ symbol: 'v#1:body' })).value.lines, ['  get v() {}'])
  await project.edit('a.ts', { replace: value.anchors[3], text: '    stop()' })
  assert.match(project.text('a.ts'), /why\n {4}stop\(\)\n/)
})

test('a symbol that cannot be read is refused with what to try', async (context) => {
  const project = await scratch(context, { 'a.ts': CASES['doc.ts'][0], 'a.txt': 'f\n', 'b/c': '' })
  const refused = async (code, symbol, file_path = 'a.ts') =>
    (await project.refused(code, 'read', { file_path, symbol })).text
  assert.match(await refused('AMBIGUOUS_MATCH', 'v'), /@v#1 \(16\), @v#2 \(17\)[^]*\|  set v/)
  assert.match(await refused('NO_MATCH', 'iner'), /Near it: @f\.inner\./)
  assert.match(await refused('NO_MATCH', 'f(int, int)'), /Near it: @f\b/)
  project.put('a.ipynb', '{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":4}')
  assert.match(await refused('UNSUPPORTED', 'f', 'a.ipynb'), /it is a notebook/)
  assert.match(await refused('UNSUPPORTED', 'f', 'a.txt'), /no grammar/)
  assert.match(await refused('NOT_A_FILE', 'f', 'b'), /is a folder/)
})
