import assert from 'node:assert/strict'
import { test } from 'node:test'
import { anchorOf, rowsIn } from '../support/rows.js'
import { scratch, utf16 } from '../support/scratch.js'

const js = (name) => `/** Doc of ${name}. */\nexport function ${name}() {\n  return '${name}'\n}\n`
const py = (name, indent = '') => `${indent}def ${name}():\n${indent}    return '${name}'\n`
const go = (name) => `// ${name} is.\nfunc ${name}() {\n\tuse()\n}\n`
const [A, B, C] = ['a', 'b', 'c'].map(js)
const ABC = [A, B, C].join('\n')
const pyClass = (name, ...methods) =>
  `class ${name}:\n${methods.map((method) => py(method, '    ')).join('\n')}`
const JSON_TEXT = '{\n  "a": 1,\n  "b": {\n    "x": 1\n  },\n  "c": 3\n}\n'

/** Each case: the file's name, its text, the edits, and the result. */
const CASES = {
  'delete the first': ['f.ts', ABC, [{ delete: '@a' }], `${B}\n${C}`],
  'delete one in the middle': ['f.ts', ABC, [{ delete: '@b' }], `${A}\n${C}`],
  'delete the last two': ['f.ts', ABC, [{ delete: '@c' }, { delete: '@b' }], A],
  'delete a list of names, and not what is between': ['f.ts', ABC, [{ delete: ['@a', '@c'] }], B],
  'a list of names as JSON text': ['f.ts', ABC, [{ delete: '["@a", "@c"]' }], B],
  'a list of names with commas': [
    'f.ts',
    ABC,
    [{ move: '@b, @a', after: '@c' }],
    `${C}\n${B}\n${A}`,
  ],
  "a Python variable's docstring goes with it": [
    'f.py',
    'A = 1  # why\n"""Doc of A."""\n\nB = 2\n"""Doc of B."""\n',
    [{ move: '@A', after: '@B' }],
    'B = 2\n"""Doc of B."""\n\nA = 1  # why\n"""Doc of A."""\n',
  ],
  'the lines of the preprocessor keep their gaps': [
    'f.c',
    '#if A\nint a(void) {\n}\n#endif\n',
    [
      { before: '@a', text: 'int b(void) {\n}' },
      { after: '@a', text: 'int c(void) {\n}' },
    ],
    '#if A\nint b(void) {\n}\n\nint a(void) {\n}\n\nint c(void) {\n}\n#endif\n',
  ],
  'a tight place stays tight in a spaced file': [
    'f.c',
    'int a;\n\nint b;\n\nint c;\nint d;\n',
    [{ before: '@d', text: 'int e;' }],
    'int a;\n\nint b;\n\nint c;\nint e;\nint d;\n',
  ],
  'the gap below the includes stays': [
    'f.c',
    '#include <a.h>\n\nint a(void) {\n}\n\n\nint b;\n',
    [{ delete: '@a' }],
    '#include <a.h>\n\nint b;\n',
  ],
  'a list in the statement above gives no comma': [
    'f.ts',
    'use({ setup() {} })\nfunction a() {}\n',
    [
      { replace: '@a', text: 'function b() {}' },
      { before: '@a', text: 'let c' },
    ],
    'use({ setup() {} })\nlet c\nfunction b() {}\n',
  ],
  'the last item of a list that is not the last list': [
    'f.js',
    'const x = mix({\n  a: 1,\n  b: 2\n}, {\n  c: 3\n})\n',
    [{ delete: '@x.b' }],
    'const x = mix({\n  a: 1\n}, {\n  c: 3\n})\n',
  ],
  'the lines of a <pre> are not indented': [
    'f.html',
    '<nav>\n<pre>\na\n</pre>\n</nav>\n',
    [{ indent: 1, in: '@nav:body' }],
    '<nav>\n    <pre>\na\n</pre>\n</nav>\n',
  ],
  'a docstring stays first in a wrapped body': [
    'f.py',
    'def f():\n    """Doc.\n\n    More."""\n\n    go()\n',
    [
      { before: '@f:body', text: '    with lock:' },
      { indent: 1, in: '@f:body' },
    ],
    'def f():\n    """Doc.\n\n    More."""\n\n    with lock:\n        go()\n',
  ],
  'add below a docstring that is all of a body': [
    'f.py',
    'def f():\n    """Doc."""\n',
    [{ before: '@f:body', text: '    go()' }],
    'def f():\n    """Doc."""\n    go()\n',
  ],
  "move a method to the top of a class, below the class's docstring": [
    'f.py',
    `class A:\n    """Doc."""\n\n${py('a', '    ')}\n${py('b', '    ')}`,
    [{ move: '@b', before: '@A:body' }],
    `class A:\n    """Doc."""\n\n${py('b', '    ')}\n${py('a', '    ')}`,
  ],
  ...Object.fromEntries(
    Object.entries({
      json: (values) => `{\n  "l": [\n${values}  ]\n}\n`,
      toml: (values) => `l = [\n${values}]\n`,
      yml: (values) => `l: [\n${values}  ]\n`,
      py: (values) => `l = [\n${values}]\n`,
      ts: (values) => `const l = [\n${values}]\n`,
      c: (values) => `char *l[] = {\n${values}};\n`,
      cs: (values) => `class A {\nstring[] l = {\n${values}};\n}\n`,
      rs: (values) => `const l: T = [\n${values}];\n`,
    }).map(([extension, list]) => [
      `commas for values at both ends of a list in .${extension}`,
      [
        `f.${extension}`,
        list('    "b"\n'),
        [
          { before: '@l:body', text: '    "a"' },
          { after: '@l:body', text: '    "c"' },
          { after: '@l:body', text: '    "d",' },
        ],
        list('    "a",\n    "b",\n    "c",\n    "d"\n'),
      ],
    ]),
  ),
  'a comma is found after a division, and before a comment': [
    'f.py',
    'l = [\n    1  # one,\n]\n',
    [{ after: '@l:body', text: '    4 // 2,  #half' }],
    'l = [\n    1,  # one,\n    4 // 2  #half\n]\n',
  ],
  'a comma goes after a regular expression': [
    'f.ts',
    'const o = {\n  a: 1,\n}\n',
    [{ after: '@a', text: '  b: /\\//' }],
    'const o = {\n  a: 1,\n  b: /\\//,\n}\n',
  ],
  'a comma goes after the last object of an array, not into it': [
    'f.ts',
    'const l = [\n  {\n    a: 1\n  }\n]\n',
    [{ after: '@l:body', text: '  { a: 2 }' }],
    'const l = [\n  {\n    a: 1\n  },\n  { a: 2 }\n]\n',
  ],
  'a comma that the call adds itself is not doubled': [
    'f.ts',
    'const l = [\n  1\n]\n',
    [
      { old_string: '1', new_string: '1,', in: '@l' },
      { after: '@l:body', text: '  2' },
    ],
    'const l = [\n  1,\n  2\n]\n',
  ],
  'a wrap in a list gets no commas': [
    'f.ts',
    'const l = [\n  1\n]\n',
    [
      { before: '@l:body', text: '  f(' },
      { after: '@l:body', text: '  )' },
    ],
    'const l = [\n  f(\n  1\n  )\n]\n',
  ],
  'delete from a name to a name': ['f.ts', ABC, [{ delete: '@a-@b', lines: 1 }], C],
  'move to the end': ['f.ts', ABC, [{ move: '@a', after: '$' }], `${B}\n${C}\n${A}`],
  'move to the top': ['f.ts', ABC, [{ move: '@c', before: '@a' }], `${C}\n${A}\n${B}`],
  'move beside one that goes': [
    'f.ts',
    ABC,
    [{ move: '@a', after: '@c' }, { delete: '@c' }],
    `${B}\n${A}`,
  ],
  'move two to one place': ['f.ts', ABC, [{ move: ['@b', '@a'], after: '@c' }], `${C}\n${B}\n${A}`],
  'add after a name': ['f.ts', `${A}\n${C}`, [{ after: '@a', text: B }], ABC],
  'add text that brings its own empty line': [
    'f.ts',
    A,
    [{ after: '@a', text: `\n${B}` }],
    `${A}\n${B}`,
  ],
  'add with no name, and no spacing': ['f.ts', A, [{ after: '$', text: B }], A + B],
  'add a comment for the declaration below': [
    'f.ts',
    A,
    [{ before: '@a', text: '// x' }],
    `// x\n${A}`,
  ],
  'replace, doc comment and export included': [
    'f.ts',
    ABC,
    [{ replace: '@b', text: 'b' }],
    `${A}\nb\n\n${C}`,
  ],
  'add at both ends of a body': [
    'f.ts',
    'function f() {\n  b()\n}\n',
    [
      { before: '@f:body', text: '  a()' },
      { after: '@f:body', text: '  c()' },
    ],
    'function f() {\n  a()\n  b()\n  c()\n}\n',
  ],
  'wrap a body, and leave the inside of a string': [
    'f.ts',
    'function f() {\n  say(`a\nb`)\n}\n',
    [
      { before: '@f:body', text: '  try {' },
      { indent: 1, in: '@f:body' },
      { after: '@f:body', text: '  } finally {}' },
    ],
    'function f() {\n  try {\n    say(`a\nb`)\n  } finally {}\n}\n',
  ],
  'old_string inside a name': [
    'f.ts',
    ABC,
    [{ old_string: 'return', new_string: 'throw', in: '@b' }],
    [A, B.replace('return', 'throw'), C].join('\n'),
  ],
  'a replacement goes along with the lines that move': [
    'f.ts',
    ABC,
    [
      { move: '@a', after: '$' },
      { old_string: 'export ', new_string: '', in: '@a' },
    ],
    [B, C, A.replace('export ', '')].join('\n'),
  ],
  'the rest of a macro does not set its depth': [
    'f.c',
    '#define A \\\n    1\n\n#define B \\\n    2\n',
    [{ move: '@B', before: '@A' }],
    '#define B \\\n    2\n\n#define A \\\n    1\n',
  ],
  'a tight group stays tight': [
    'f.ts',
    `const x = 1\nconst y = 2\n\n${A}`,
    [{ delete: '@y' }, { before: '@x', text: 'const w = 0' }],
    `const w = 0\nconst x = 1\n\n${A}`,
  ],
  'two empty lines in Python': [
    'f.py',
    `import os\n\n\n${py('a')}`,
    [{ after: '@a', text: py('b') }],
    `import os\n\n\n${py('a')}\n\n${py('b')}`,
  ],
  'the last method of a Python class moves to another': [
    'f.py',
    `${pyClass('A', 'a', 'b')}\n\n${pyClass('B', 'c')}`,
    [{ move: '@A.b', after: '@B:body' }],
    `${pyClass('A', 'a')}\n\n${pyClass('B', 'c', 'b')}`,
  ],
  'a method becomes a function, and its string stays': [
    'f.py',
    `class A:\n    x = 1\n\n    def f():\n        return """a\n    b"""\n`,
    [{ move: '@A.f', after: '@A' }],
    `class A:\n    x = 1\n\n\ndef f():\n    return """a\n    b"""\n`,
  ],
  'one empty line in Go': [
    'f.go',
    `package p\n\n${go('A')}\n${go('B')}`,
    [{ move: '@A', after: '$' }],
    `package p\n\n${go('B')}\n${go('A')}`,
  ],
  'an entry of a Go group': [
    'f.go',
    'package p\n\nconst (\n\tA = 1\n\tB = 2\n)\n',
    [{ move: '@A', after: '@B' }],
    'package p\n\nconst (\n\tB = 2\n\tA = 1\n)\n',
  ],
  'no empty line between YAML keys': [
    'f.yml',
    'a:\n  x: 1\nb: 2\n',
    [
      { move: '@a', after: '$' },
      { after: '@b', text: 'c: 3' },
    ],
    'b: 2\na:\n  x: 1\nc: 3\n',
  ],
  'a Markdown section': [
    'f.md',
    '# T\n\n## A\n\none\n\n## B\n\ntwo\n',
    [{ move: '@B', before: '@A' }],
    '# T\n\n## B\n\ntwo\n\n## A\n\none\n',
  ],
  'a TOML table': [
    'f.toml',
    '[a]\nx = 1\n\n[b]\ny = 2\n',
    [{ move: '@a', after: '@b' }],
    '[b]\ny = 2\n\n[a]\nx = 1\n',
  ],
  'delete the last JSON members': [
    'f.json',
    JSON_TEXT,
    [{ delete: ['@b', '@c'] }],
    '{\n  "a": 1\n}\n',
  ],
  'move the first JSON member to the end': [
    'f.json',
    JSON_TEXT,
    [{ move: '@a', after: '$' }],
    '{\n  "b": {\n    "x": 1\n  },\n  "c": 3,\n  "a": 1\n}\n',
  ],
  'move the last JSON member into another object': [
    'f.json',
    JSON_TEXT,
    [{ move: '@c', before: '@b.x' }],
    '{\n  "a": 1,\n  "b": {\n    "c": 3,\n    "x": 1\n  }\n}\n',
  ],
  'add and replace JSON members, with or without their commas': [
    'f.json',
    JSON_TEXT,
    [
      { replace: '@a', text: '  "a": 0' },
      { after: '@b:body', text: '    "y": "//",' },
      { replace: '@c', text: '  "c": 4' },
      { after: '@c', text: '  "d": 5' },
    ],
    '{\n  "a": 0,\n  "b": {\n    "x": 1,\n    "y": "//"\n  },\n  "c": 4,\n  "d": 5\n}\n',
  ],
  'a list with a trailing comma keeps it': [
    'f.ts',
    'enum E {\n  A,\n  B, // b\n}\n',
    [
      { move: '@A', after: '@B' },
      { after: '@B', text: "  C = '//' // it's `c`" },
    ],
    "enum E {\n  B, // b\n  A,\n  C = '//', // it's `c`\n}\n",
  ],
  'a method and a constant after the last constant of a Java enum': [
    'E.java',
    'enum E {\n  A;\n\n  void f() {\n  }\n}\n',
    [
      { after: '@A', text: '  B(1)' },
      { before: '@f', text: '  void g() {\n  }' },
    ],
    'enum E {\n  A,\n  B(1);\n\n  void g() {\n  }\n\n  void f() {\n  }\n}\n',
  ],
  'the last constant of a Java enum': [
    'E.java',
    'enum E {\n  A,\n  B;\n\n  void f() {\n  }\n}\n',
    [{ move: '@B', before: '@A' }],
    'enum E {\n  B,\n  A;\n\n  void f() {\n  }\n}\n',
  ],
}

const SAVED_AS = {
  plain: (text) => text,
  'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'no final newline': (text) => text.slice(0, -1),
  'UTF-16': utf16,
}

for (const [name, [file, before, edits, after]] of Object.entries(CASES)) {
  test(name, async (context) => {
    const project = await scratch(context, {}, { syntax_check: false })
    for (const [form, save] of Object.entries(SAVED_AS)) {
      const path = `${form}/${file}`
      project.put(path, save(before))
      await project.edit(path, ...edits)
      assert.equal(project.text(path), save(after).toString(), form)
      await project.ok('undo_last_edit')
      assert.deepEqual(project.bytes(path), Buffer.from(save(before)), form)
    }
  })
}

test('a name that cannot be edited safely is refused', async (context) => {
  const project = await scratch(context, {
    'two.ts': 'class A {\n  f() {}\n}\nclass B {\n  f() {}\n}\nlet x = 1; let y = 2\n',
    'broken.ts': 'function f() {\n  if (\n}\n',
    'one.py': pyClass('A', 'f'),
    'g.go':
      'package p\n\nconst (\n\tA = 1\n\tB = 2\n)\n\nvar (\n\tc = 1\n\td = 2\n)\n\nvar e = 3\n',
    'a.txt': 'f\n',
    'E.java': 'enum E {\n  A,\n  B;\n  void f() {}\n}\n',
    'a.toml': '[a]\nx = 1\ny = 2\n\n[b]\nz = 3\n[b.c]\n',
  })
  const refused = (code, file_path, item) => project.refused(code, 'edit', { file_path, ...item })
  assert.match((await refused('AMBIGUOUS_MATCH', 'two.ts', { delete: '@f' })).text, /@A\.f.*@B\.f/)
  await refused('UNSUPPORTED', 'two.ts', { delete: '@y' })
  await refused('UNSUPPORTED', 'two.ts', { replace: '@A.f:body', text: 'x' })
  await refused('NO_MATCH', 'two.ts', { delete: '@missing' })
  await refused('OVERLAP', 'two.ts', { move: '@A', after: '@A.f' })
  await refused('OVERLAP', 'one.py', { move: '@A', after: '@A.f' })
  await refused('OVERLAP', 'one.py', { move: '@A', after: '@A:body' })
  await refused('OVERLAP', 'a.toml', { move: '@b', after: '@b.c' })
  await refused('SYNTAX_ERROR', 'broken.ts', { delete: '@f' })
  await refused('SYNTAX_ERROR', 'one.py', { delete: '@f' })
  await refused('UNSUPPORTED', 'g.go', { move: '@A', after: '$' })
  await refused('UNSUPPORTED', 'a.txt', { delete: '@f' })
  await refused('BAD_ARGUMENTS', 'a.toml', { move: '@b', after: '@a.x' })
  await refused('SYNTAX_ERROR', 'E.java', { move: '@A', after: '@f' })
  await refused('UNSUPPORTED', 'g.go', { move: '@A', after: '@c' })
  await refused('UNSUPPORTED', 'g.go', { move: '@e', after: '@c' })
  await refused('NOT_FOUND', 'none.ts', { delete: '@f' })
})

test("a name does not take a person's new line, but moves it", async (context) => {
  const project = await scratch(context, { 'f.ts': ABC })
  await project.anchors('f.ts')
  project.put('f.ts', ABC.replace("  return 'b'", "  theirs()\n  return 'b'"))
  await project.edit('f.ts', { move: '@b', to: 'g.ts' })
  const call = { file_path: 'g.ts', delete: '@b' }
  anchorOf(await project.refused('FILE_CHANGED', 'edit', call), '  theirs()')
  await project.ok('edit', call)
})

test('a split into new files is one call, shows no moved text, and is one undo', async (context) => {
  const crlf = (text) => text.replaceAll('\n', '\r\n')
  const project = await scratch(context, { 'f.ts': crlf(ABC) })
  const before = project.tree()
  const { text } = await project.edit(
    'f.ts',
    { move: '@a', to: 'lib/a.ts' },
    { move: '@b', from_path: 'f.ts', file_path: 'lib/b.ts', after: '$' },
    { create: 'lib/b.ts', text: crlf("import './a.ts'\n") },
  )
  assert.equal(project.text('f.ts'), crlf(C))
  assert.equal(project.text('lib/a.ts'), crlf(A))
  assert.equal(project.text('lib/b.ts'), crlf(`import './a.ts'\n\n${B}`))
  assert.match(text, /^#\d+ [^]*1-4: moved @a from f\.ts/)
  assert.doesNotMatch(text, /return|Doc of/)
  // Moved lines are no better known than before.
  await project.refused('NOT_SEEN', 'write', { file_path: 'lib/a.ts', content: '' })
  await project.ok('undo_last_edit')
  assert.deepEqual(project.tree(), before)
})

test('a call of many named items answers with a line for each, and no rows', async (context) => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f']
  const project = await scratch(context, { 'f.ts': names.map(js).join('\n') })
  const edits = names.map((name) => ({ replace: `@${name}:body`, text: '  return 0' }))
  const { text } = await project.edit('f.ts', ...edits)
  assert.deepEqual(rowsIn(text), [])
  assert.equal(text.split('\n').length, names.length + 1)
})

test('edits by name that are sent together all land', async (context) => {
  const project = await scratch(context, { 'f.ts': 'const x = 1\n' })
  const lines = Array.from({ length: 8 }, (_, index) => `const y${index} = 1\n`)
  await Promise.all(lines.map((text) => project.edit('f.ts', { before: '@x', text })))
  assert.equal(project.text('f.ts'), `${lines.join('')}const x = 1\n`)
})

test('an earlier change is undone where its lines have since moved by name', async (context) => {
  const project = await scratch(context, { 'f.ts': ABC })
  const { value } = await project.edit('f.ts', { replace: '@b:body', text: '  return 0' })
  await project.edit('f.ts', { move: '@b', to: 'g.ts' })
  await project.ok('undo_last_edit', { id: value.id })
  assert.deepEqual(['f.ts', 'g.ts'].map(project.text), [`${A}\n${C}`, B])
})

test('text that is too shallow for its name is refused in Python and YAML', async (context) => {
  const project = await scratch(context, {
    'a.py': pyClass('A', 'a', 'b'),
    'a.yml': 'job:\n  os: a\n  steps:\n  - x\n',
  })
  for (const [file_path, item] of [
    ['a.py', { after: '@a', text: py('c') }],
    ['a.py', { before: '@b', text: py('c') }],
    ['a.py', { replace: '@b', text: py('b') }],
    ['a.py', { after: '@A:body', text: py('c') }],
    ['a.yml', { replace: '@job.os', text: 'os: b' }],
  ]) {
    const { text } = await project.refused('BAD_ARGUMENTS', 'edit', { file_path, ...item })
    assert.match(text, /is indented by [24] spaces, and the text by 0/)
  }
  await project.edit('a.yml', { after: '@steps:body', text: '  - y' })
  await project.edit('a.py', { after: '@b', text: py('c') })
  await project.ok('edit', { file_path: 'a.py', before: '@b', text: 'class B:', exact: true })
})

test('a replace says which unseen export or decorator it dropped', async (context) => {
  const project = await scratch(context, { 'f.ts': ABC, 'f.py': `@cache\n${py('a')}` })
  const replace = async (path, name, text) =>
    (await project.edit(path, { replace: name, text })).text
  assert.match(await replace('f.ts', '@a', 'function a() {}'), /@a had `export`, which/)
  assert.doesNotMatch(await replace('f.ts', '@c', 'export function c() {}'), /had/)
  assert.match(await replace('f.py', '@a', 'def a(): pass'), /@a had `@cache`, which/)
  project.put('f.md', '# A\n\na\n')
  assert.match(await replace('f.md', '@A', 'b'), /@A lost its heading/)
})

test('remove of a name points to delete', async (context) => {
  const project = await scratch(context, { 'f.ts': ABC })
  const { text } = await project.refused('NOT_FOUND', 'edit', { edits: [{ remove: '@a' }] })
  assert.match(text, /use `delete`/)
})

test('a name never changes the empty lines that belong to a YAML `|+` text', async (context) => {
  const project = await scratch(context, { 'k.yml': 'a: |+\n  text\n\nb: 1\n\nc: 2\n\nd: 3\n' })
  for (const item of [{ move: '@a', after: '@c' }, { delete: '@b' }, { move: '@d', after: '@a' }])
    await project.refused('UNSUPPORTED', 'edit', { file_path: 'k.yml', edits: [item] })
  await project.edit('k.yml', { delete: '@c' })
  assert.equal(project.text('k.yml'), 'a: |+\n  text\n\nb: 1\n\nd: 3\n')
})

test('a name never changes a YAML text at the end of a file with no final newline', async (context) => {
  const [text, plain] = ['a:\n  s: >\n    x\nm: 1\nz: |\n  last', 'a: |\n  x\nz: 1']
  const project = await scratch(context, { 'k.yml': text, 'p.yml': plain, 'o.yml': 'o: |\n  o\n' })
  for (const [file_path, item] of [
    ['k.yml', { move: '@a', after: '@z' }],
    ['k.yml', { move: '@z', before: '@m' }],
    ['k.yml', { copy: '@z', to: 'o.yml' }],
    ['k.yml', { after: '@z', text: 'n: 1' }],
    ['p.yml', { delete: '@z' }],
    ['p.yml', { move: '@z', before: '@a' }],
    ['o.yml', { move: '@o', to: 'p.yml' }],
  ]) {
    const refusal = await project.refused('UNSUPPORTED', 'edit', { file_path, edits: [item] })
    assert.match(refusal.text, /has no final newline/)
  }
  await project.edit('k.yml', { move: '@a', after: '@m' })
  await project.edit('k.yml', { replace: '@z', text: 'z: |-\n  last' })
  await project.edit('k.yml', { move: '@m', after: '@z' })
  assert.equal(project.text('k.yml'), 'a:\n  s: >\n    x\nz: |-\n  last\nm: 1')
  await project.edit('p.yml', { old_string: 'z: 1', new_string: 'z: 1\n', in: '@z' })
  await project.edit('p.yml', { delete: '@z' })
  assert.equal(project.text('p.yml'), 'a: |\n  x\n')
})
