import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { commandRewrite } from '../../harness/driver/ast-grep.js'
import { anchorOf } from '../support/rows.js'
import { scratch, scratchFolder, utf16 } from '../support/scratch.js'
import { SAMPLES } from './samples.js'

/** Each is a file, a pattern, a rewrite, the file after it, and what the result must say. */
const CASES = {
  'part of a line, after text beyond ASCII': [
    'a.ts',
    'let é = "😀" + f(1); h();\n',
    'f($A)',
    'g($A)',
    'let é = "😀" + g(1); h();\n',
  ],
  'matches inside matches': [
    'a.ts',
    'f(f(1), [f(f(2))])\n',
    'f($$$A)',
    'g($$$A)',
    'g(g(1), [g(g(2))])\n',
    /4 matches/,
  ],
  'a chain': ['a.ts', 'a.x().x().y()\n', '$A.x()', 'x($A)', 'x(x(a)).y()\n'],
  'a capture used twice': ['a.ts', 'f(f(1))\n', 'f($A)', '[$A, $A]', '[[1, 1], [1, 1]]\n'],
  'CRLF, a BOM and no final newline': [
    'a.ts',
    '\uFEFFf(1)\r\nf(2)',
    'f($A)',
    'g(\n  $A)',
    '\uFEFFg(\r\n  1)\r\ng(\r\n  2)',
  ],
  'mixed endings': [
    'a.ts',
    'p\r\nf(\n1,\r\n2)\nq\r\n',
    'f($$$A)',
    'g(\n$$$A)',
    'p\r\ng(\n1,\r\n2)\nq\r\n',
  ],
  tabs: [
    'a.go',
    'func f() {\n\tif a {\n\t\tb()\n\t}\n}\n',
    'if a { $B }',
    'for {\n\tif c {\n\t\t$B\n\t}\n}',
    'func f() {\n\tfor {\n\t\tif c {\n\t\t\tb()\n\t\t}\n\t}\n}\n',
  ],
  'a block that moves right, but not its strings or blank lines': [
    'a.py',
    'def f():\n    with a:\n        b("""x\n  y""")\n\n        c()\n',
    'with $A:\n    $$$B',
    'if $A:\n    while d:\n        $$$B',
    'def f():\n    if a:\n        while d:\n            b("""x\n  y""")\n\n            c()\n',
  ],
  'a block that moves left': [
    'a.js',
    '{\n  if (a) {\n    b(\n      1)\n    c()\n  }\n}\n',
    'if (a) { $$$B }',
    '$$$B',
    '{\n  b(\n    1)\n  c()\n}\n',
  ],
  'dollars that are not metavariables': [
    'a.js',
    'f(1)\n',
    'f($A)',
    '$(`${$A} $& $1 $Foo`)',
    '$(`${1} $& $1 $Foo`)\n',
  ],
  'a semicolon that the pattern left out': [
    'a.js',
    'var a = 1;\n',
    'var $A = $B',
    'let $A = $B',
    'let a = 1;\n',
  ],
  'a semicolon that the rewrite brings': [
    'a.js',
    'var a = 1;\n',
    'var $A = $B',
    'let $A = $B;',
    'let a = 1;\n',
  ],
  'an else that the pattern left out': [
    'a.js',
    'if (a) b(); else c();\n',
    'if ($C) $T',
    'if (!$C) $T',
    'if (!a) b(); else c();\n',
    /that part stays: `else c\(\);`/,
  ],
  'no match with a keyword or a comment that the pattern left out': [
    'a.js',
    'async function f() { function g() {} }\nfunction /* why */ h() {}\n',
    'function $F() { $$$B }',
    'const $F = () => {$$$B}',
    'async function f() { const g = () => {} }\nfunction /* why */ h() {}\n',
    /Rewrote 1 match[^]*Not rewritten.*`async` at a\.js:1, `\/\* why \*\/` at a\.js:2/,
  ],
  'a name in the arguments of a macro': [
    'a.rs',
    'fn f() { check!(size * 2, size, size.abs(), x => size); }\n',
    'size',
    'a + b',
    'fn f() { check!((a + b) * 2, a + b, (a + b).abs(), x => a + b); }\n',
  ],
  'a capture that goes into a macro': [
    'a.rs',
    'fn f() { twice(a + b); twice(c.d::<E>()); }\n',
    'twice($A)',
    'show!(2 * $A)',
    'fn f() { show!(2 * (a + b)); show!(2 * c.d::<E>()); }\n',
  ],
  'a capture that ends in a comment': [
    'a.js',
    'if (a) {\n  b() // why\n}\n',
    'if (a) { $$$B }',
    '$$$B; c()',
    'b() // why\n; c()\n',
  ],
  'a capture and a match that need parentheses': [
    'a.js',
    '!nil(a || b); nil(c.d) && e\n',
    'nil($A)',
    '$A == null',
    '!((a || b) == null); c.d == null && e\n',
  ],
  'nested matches that need parentheses': [
    'a.go',
    'func f() { x = 2 * sub(a, sub(b, c)) }\n',
    'sub($A, $B)',
    '$A - $B',
    'func f() { x = 2 * (a - (b - c)) }\n',
  ],
  'signs that would fuse': [
    'a.c',
    'int f() { return neg(-b); }\n',
    'neg($A)',
    '-$A',
    'int f() { return -(-b); }\n',
  ],
  'an object as the body of an arrow': [
    'a.js',
    'h = () => id({ a: 1 })\n',
    'id($A)',
    '$A',
    'h = () => ({ a: 1 })\n',
  ],
  'an await before a member': [
    'a.ts',
    'f(x).y\n',
    'f($A)',
    'await g<T>($A)',
    '(await g<T>(x)).y\n',
  ],
  'an optional chain before a `!`, and type arguments before an operator': [
    'a.ts',
    'v = y ?? id(a?.b)!.c;\nv = id(f<T>) + 1;\nid(a as T).b;\nv = y ?? id(a + b)!.c;\n',
    'id($A)',
    '$A',
    'v = y ?? (a?.b)!.c;\nv = (f<T>) + 1;\n(a as T).b;\nv = y ?? (a + b)!.c;\n',
  ],
  'an optional chain that goes on after a `!`': [
    'a.ts',
    'v = y ?? a?.b!.c\n',
    '$A?.b',
    '$A?.d',
    'v = y ?? a?.d!.c\n',
  ],
  'a comparison in a comparison': [
    'a.py',
    'x = f(a == b), f(c.d)\n',
    'f($A)',
    '$A in e',
    'x = (a == b) in e, c.d in e\n',
  ],
  'an expression of two lines that loses its brackets': [
    'a.py',
    'x = f(a +\n  b)\ny = [f(a +\n  b)]\n',
    'f($A)',
    '$A',
    'x = (a +\n  b)\ny = [a +\n  b]\n',
  ],
  'a capture that joins a name': ['a.js', 'own(f(x))\n', 'own($A)', 'this.$A', 'this.f(x)\n'],
  'a statement into two': [
    'a.js',
    'log(x); // old\n',
    'log($A)',
    'pre();\n// log($A)',
    'pre();\n// log(x); // old\n',
  ],
  'an empty list and a trailing comma': [
    'a.js',
    'f(); f(a,); f(a)\n',
    'f($$$A)',
    'g($$$A, 1, $$$A)',
    'g(1); g(a, 1, a,); g(a, 1, a)\n',
  ],
  'an empty list in a tuple': ['a.py', 'f()\n', 'f($$$A)', 'g((1, $$$A), $$$A)', 'g((1, ), )\n'],
  'a string of two lines in the rewrite': [
    'a.js',
    '  f(a)\n',
    'f($A)',
    'g(`x\ny`,\n  $A)',
    '  g(`x\ny`,\n    a)\n',
  ],
  'preformatted HTML': [
    'a.html',
    '<b><pre>a\nb</pre></b>\n',
    '<b>$A</b>',
    '<i>\n  $A\n</i>',
    '<i>\n  <pre>a\nb</pre>\n</i>\n',
  ],
  'a Go block that loses its braces': [
    'a.go',
    'func f() {\n\tif a {\n\t\tb()\n\t}\n}\n',
    'if a { $$$B }',
    '$$$B',
    'func f() {\n\tb()\n}\n',
  ],
  'no match with a comment that a list leaves out': [
    'a.js',
    'f(a, /* why */ z)\nf(b, z)\n',
    'f($$$A, z)',
    'g($$$A)',
    'f(a, /* why */ z)\ng(b)\n',
    /Not rewritten.*why/,
  ],
  'a generic type of TypeScript': [
    'a.ts',
    'let a: Array<A | B>, b: Array<C>\n',
    'Array<$T>',
    '$T[]',
    'let a: (A | B)[], b: C[]\n',
  ],
  'a generic type of Java': [
    'A.java',
    'class A { List<X> a; }\n',
    'List<$T>',
    'Set<$T>',
    'class A { Set<X> a; }\n',
  ],
  'a generic type of C++': [
    'a.cpp',
    'std::vector<int> a;\n',
    'std::vector<$T>',
    'V<$T>',
    'V<int> a;\n',
  ],
  'a product that C could read as a declaration': [
    'a.c',
    'int f() { return a * b; }\n',
    '$A * $B',
    'mul($A, $B)',
    'int f() { return mul(a, b); }\n',
  ],
  'a file that already has an error': [
    'a.ts',
    'f(1)\nlet = = 2\n',
    'f($A)',
    'g($A)',
    'g(1)\nlet = = 2\n',
  ],
  ...Object.fromEntries(
    SAMPLES.map(({ language, name, before, pattern, rewrite, after }) => [
      language,
      [name, before, pattern, rewrite, after],
    ]),
  ),
}

for (const [title, [name, before, pattern, rewrite, after, said = /Rewrote/]] of Object.entries(
  CASES,
)) {
  test(`rewrites ${title}`, async (context) => {
    const project = await scratch(context, { [name]: before })
    const { text } = await project.ok('ast_edit', { pattern, rewrite, path: '.' })
    assert.equal(project.text(name), after)
    assert.match(text, said)
  })
}

/** Each is a pattern, a rewrite, and lines of code with what they become. */
const PARENTHESES = [
  [
    'Math.pow($A, $B)',
    '$A ** $B',
    ['Math.pow(-x, 2)', '(-x) ** 2'],
    ['Math.pow(2, -x)', '2 ** -x'],
  ],
  [
    'id($A)',
    '$A',
    ['id(await x) ** 2', '(await x) ** 2'],
    ['id(function(){})()', '(function(){})()'],
    ['id(function f(){})(x)', '(function f(){})(x)'],
    ['id(class A {})', '(class A {})'],
    ['id({ a: 1 })', '({ a: 1 })'],
    ['id({ a } = b)', '({ a } = b)'],
    ['v = id(function(){})()', 'v = function(){}()'],
    [`v = () =>${' '.repeat(30)}id({}).a`, `v = () =>${' '.repeat(30)}({}).a`],
    ['export default id(class {}).name', 'export default (class {}).name'],
    ['id(a || b) ?? c', '(a || b) ?? c'],
    ['a ?? id(b && c)', 'a ?? (b && c)'],
    ['a || id(() => 1)', 'a || (() => 1)'],
    ['a + id(b = 1)', 'a + (b = 1)'],
    ['id(a++).b', '(a++).b'],
    ['id(a?.b).c', '(a?.b).c'],
    ['id(a?.b)`t`', '(a?.b)`t`'],
    ['id(a?.b)?.c', 'a?.b?.c'],
    ['id(new A)(1)', '(new A)(1)'],
    ['id(1).toString()', '(1).toString()'],
    ['id(1.5).toString()', '1.5.toString()'],
    ['-id(-x)', '-(-x)'],
    ['a/id(/x/)', 'a/(/x/)'],
    ['for (let i = id(a in b); ; ) f(id(a in b))', 'for (let i = (a in b); ; ) f(a in b)'],
    ['v = class extends id(a || b) {}', 'v = class extends (a || b) {}'],
  ],
  [
    'make($A)',
    'new $A',
    ['make(f())', 'new (f())'],
    ['make(a?.b)', 'new (a?.b)'],
    ['make(a.b)', 'new a.b'],
  ],
  ['void ($A)', 'f($A)', ['void (a, b)', 'f((a, b))']],
  ['name($A)', '"$A.txt"', ['v = name(1)', 'v = "1.txt"']],
  // A chain that was one stays one.
  ['$A.f()', '$A.g()', ['a?.b.f().c', 'a?.b.g().c']],
  ['$A.b', '$A?.b', ['a.b.c', 'a?.b.c']],
  // What is meant as a statement stays one.
  ['const $N = $F', '$F', ['const f = function f() {}', 'function f() {}']],
  ['stub($A)', 'function $A() {}', ['stub(f)', 'function f() {}']],
]

for (const name of ['a.mjs', 'a.ts'])
  test(`adds the parentheses that the language needs and the grammar does not, in ${name}`, async (context) => {
    for (const [pattern, rewrite, ...lines] of PARENTHESES) {
      const [before, after] = [0, 1].map((side) => lines.map((pair) => `${pair[side]};\n`).join(''))
      const project = await scratch(context, { [name]: before })
      await project.ok('ast_edit', { pattern, rewrite, path: '.' })
      assert.equal(project.text(name), after)
      if (name === 'a.mjs') execFileSync(process.execPath, ['--check', project.path(name)])
    }
  })

test('writes what the ast-grep command writes in real code', async (context) => {
  const [project, other] = [await scratch(context), scratchFolder()]
  for (const { root } of [project, other])
    cpSync(join(import.meta.dirname, '..', '..', 'src', 'text'), root, { recursive: true })
  for (const [pattern, rewrite] of [
    ['$A.push($B)', 'append($A, $B)'],
    ['Math.min($A, $B)', 'least(\n  $B,\n  $A,\n)'],
  ]) {
    await project.ok('ast_edit', { pattern, rewrite, path: '.' })
    commandRewrite(other.root, { pattern, rewrite, language: 'typescript' })
    assert.deepEqual(project.tree(), other.tree())
  }
})

test('keeps the encoding of each file', async (context) => {
  const project = await scratch(
    context,
    { 'wide.ts': utf16('f("é")\r\n'), 'old.ts': Buffer.from('f("\xd6\xd0")\n', 'latin1') },
    { encodings: { 'old.ts': 'gbk' } },
  )
  await project.ok('ast_edit', { pattern: 'f($A)', rewrite: 'g($A, "文")', path: '.' })
  assert.deepEqual(project.bytes('wide.ts'), utf16('g("é", "文")\r\n'))
  assert.equal(project.bytes('old.ts').toString('latin1'), 'g("\xd6\xd0", "\xce\xc4")\n')
})

test('is one change: its rows can be edited, other anchors live on, and one undo takes it all back', async (context) => {
  const project = await scratch(context, { 'a.ts': 'f(1)\nkeep()\n', 'b/c.py': 'f(2)\n' })
  const before = project.tree()
  const [, kept] = await project.anchors('a.ts')
  const result = await project.ok('ast_edit', { pattern: 'f($A)', rewrite: 'g($A)', path: '.' })
  await project.edit('a.ts', { replace: anchorOf(result, 'g(1)'), text: 'h(1)' }, { delete: kept })
  await project.ok('undo_last_edit')
  await project.ok('undo_last_edit')
  assert.deepEqual(project.tree(), before)
})

test('a syntax error in one file leaves all files as they were', async (context) => {
  const project = await scratch(context, { 'a.ts': 'f(1)\n', 'z.ts': 'ok()\nf()\n' })
  const { text } = await project.refused('SYNTAX_ERROR', 'ast_edit', {
    pattern: 'f($$$A)',
    rewrite: 'g($$$A + )',
    path: '.',
  })
  assert.match(text, /z\.ts, line 2/)
  assert.ok(anchorOf({ text }, 'f()'))
  await project.refused('SYNTAX_ERROR', 'ast_edit', {
    pattern: 'f($$$A)',
    rewrite: 'g(($$$A) * 2)',
    path: '.',
    dry_run: true,
  })
})

test('refuses what would lose code', async (context) => {
  const project = await scratch(context, {
    'a.ts': 'f(1, 2)\n',
    'a.py': 'if a:\n    b()\n    important()\nelse:\n    c()\n',
  })
  for (const rewrite of ['g($B)', 'g($$$)'])
    assert.match(
      (await project.refused('BAD_PATTERN', 'ast_edit', { pattern: 'f($$$A)', rewrite, path: '.' }))
        .text,
      /captures \$\$\$A/,
    )
  const { text } = await project.refused('BAD_PATTERN', 'ast_edit', {
    pattern: 'if $A:\n    b()\nelse:\n    c()',
    rewrite: 'pick($A)',
    path: 'a.py',
  })
  assert.match(text, /would be lost: `important\(\)` at a\.py:3/)
})

test('refuses a match whose captures leave code out', async (context) => {
  for (const [name, before, pattern, rewrite] of [
    ['a.js', 'f(lost, b)\n', 'f($$$A, $$$B)', 'g($$$A, $$$B)'],
    [
      'a.ts',
      'interface I {\n  a: 1\n  lost: 2\n  z: 3\n}\n',
      'interface I { $$$A; z: 3 }',
      'interface I { $$$A }',
    ],
    ['A.cs', 'class A { bool b = a && lost\n#if X\n.C()\n#endif\n.D(); }\n', '$A && $B', '$A & $B'],
  ]) {
    const project = await scratch(context, { [name]: before })
    assert.match(
      (await project.refused('BAD_PATTERN', 'ast_edit', { pattern, rewrite, path: '.' })).text,
      /would be lost: `lost/,
    )
  }
})

test('refuses new text that would run into the code around it', async (context) => {
  for (const [name, before, rewrite] of [
    ['a.js', 'if (a) f(x)\nz()\n', ''],
    ['a.js', 'if (a) f(x);\nz()\n', '// f($A)'],
    ['a.c', 'void g() { while (a) f(x); }\n', 'pre(); h($A)'],
    ['a.py', 'if a: f(x)\n', 'pre()\nh($A)'],
    ['a.js', 'y = f(x) + 1\n', 'h($A) // later'],
    ['a.js', 'z()\nf(x)\n', '[$A].map(h)'],
    ['a.js', 'f(a + b)\n', 'get$A'],
  ]) {
    const project = await scratch(context, { [name]: before })
    assert.match(
      (await project.refused('SYNTAX_ERROR', 'ast_edit', { pattern: 'f($A)', rewrite, path: '.' }))
        .text,
      /run into the code around it/,
      rewrite,
    )
  }
})

test('never tears apart what the grammar of TypeScript groups wrongly', async (context) => {
  const project = await scratch(context, {
    'a.ts': 'v = y + a!.c\nawait f<T>(x);\ntwice(y + a!)\n',
  })
  for (const [pattern, rewrite] of [
    ['$A!.c', '$A?.c'],
    ['$A.c', 'g($A)'],
    ['$A + $B', 'add($A, $B)'],
    ['$F<T>($A)', '$F($A)'],
  ])
    await project.refused('SYNTAX_ERROR', 'ast_edit', { pattern, rewrite, path: '.' })
  for (const [pattern, rewrite] of [
    ['$A!.c', '$A!.d'],
    ['$A + $B', '$A - $B'],
    ['$F<T>($A)', '$F<U>($A)'],
    ['twice($A)', '$A * 2'],
  ])
    await project.ok('ast_edit', { pattern, rewrite, path: '.' })
  assert.equal(project.text('a.ts'), 'v = y - a!.d\nawait f<U>(x);\n(y - a!) * 2\n')
})

test('a dry run shows the rows and what they would become, and writes nothing', async (context) => {
  const project = await scratch(context, { 'a.ts': 'keep()\nf(1)\n' })
  const result = await project.ok('ast_edit', {
    pattern: 'f($A)',
    rewrite: 'g($A)',
    path: '.',
    dry_run: true,
  })
  assert.match(result.text, /^Dry run.*1 match in 1 file\.\na\.ts:2\n\w+\|f\(1\)\n\+\|g\(1\)$/)
  assert.equal(project.text('a.ts'), 'keep()\nf(1)\n')
  await project.refused('NOTHING_TO_UNDO', 'undo_last_edit')
  await project.edit('a.ts', { delete: anchorOf(result, 'f(1)') })
})

test('refuses a rewrite whose growth is spread over many files', async (context) => {
  const project = await scratch(
    context,
    Object.fromEntries(
      Array.from({ length: 70 }, (_, name) => [`${name}.js`, 'f(1)\n'.repeat(10)]),
    ),
  )
  assert.match(
    (
      await project.refused('TOO_LARGE', 'ast_edit', {
        pattern: 'f($A)',
        rewrite: `g("${'x'.repeat(100_000)}")`,
        path: '.',
      })
    ).text,
    /64 MiB in all/,
  )
})

test('refuses no match, an empty path, a path outside the root, and runaway growth', async (context) => {
  const project = await scratch(context, {
    'a.ts': `${'f('.repeat(40)}1${')'.repeat(40)}\n`,
    '../outside.ts': 'f(1)\n',
  })
  const refused = (code, more) =>
    project.refused(code, 'ast_edit', { pattern: 'f($A)', rewrite: 'g($A)', path: '.', ...more })
  await refused('NO_MATCH', { pattern: 'absent($A)' })
  await refused('BAD_ARGUMENTS', { path: '' })
  await refused('OUTSIDE_ROOT', { path: '../outside.ts' })
  await refused('TOO_LARGE', { rewrite: 'g($A, $A)' })
  assert.match(
    (await project.ok('ast_edit', { pattern: 'f($A)', rewrite: 'f($A)', path: '.' })).text,
    /^Nothing changed/,
  )
})
