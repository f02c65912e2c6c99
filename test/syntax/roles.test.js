import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../support/scratch.js'

/** Each is a file, a pattern and a rewrite. In the file, `«old→new»` marks what changes. */
const CASES = [
  ['a.py', 'list[$$$T] | None', 'Maybe[$$$T]', 'x: «list[str] | None→Maybe[str]» = None\n'],
  [
    'a.py',
    '$T | None',
    'Optional[$T]',
    'def f(a: «str | None→Optional[str]», b: Set[«list[str] | None→Optional[list[str]]»]) -> list[str] | int: pass\n',
  ],
  [
    'a.py',
    '$A | $B | None',
    'Either[$A, $B]',
    'x: «a[b] | c[d] | None→Either[a[b], c[d]]»\ny: «a[b] | c | None→Either[a[b], c]»\nz: a[b] | None\n',
  ],
  [
    'a.py',
    'def $F($$$P) -> $T | None: $$$B',
    'def $F($$$P) -> $T:\n    $$$B',
    'def f(a, b) -> list[str]« | None→»:\n    go()\n',
  ],
  [
    'a.py',
    'def $F($$$P, last: $T | None): $$$B',
    'def $F($$$P, last: $T):\n    $$$B',
    'def f(a: b[c] | None, d, last: list[str]« | None→»):\n    go()\ndef g(last: a[b] | None, c):\n    go()\n',
  ],
  [
    'A.cs',
    'while ($C) $S',
    'for (; $C;) $S',
    'class A { void F() { «while (a)→for (; a;)» b(); } }\n',
  ],
  [
    'A.cs',
    'if ($A == null) { $$$B }',
    'if ($A is null) { $$$B }',
    'class A { void F() { if (a «==→is» null) { b(); c(); } else { d(); } if (e != null) { f(); } if (g == null) h(); } }\n',
  ],
  [
    'A.cs',
    'if ($C) { $$$A } else { $$$B }',
    'if (!$C) { $$$B } else { $$$A }',
    'class A { void F() { «if (a) { b(); } else { c(); d(); }→if (!a) { c(); d(); } else { b(); }» if (e) { f(); } } }\n',
  ],
  [
    'A.cs',
    'foreach (var $X in Get($$$A)) { $S }',
    'Get($$$A).Each($X => { $S });',
    'class A { void F() { «foreach (var a in Get(1, 2)) { b(); }→Get(1, 2).Each(a => { b(); });» foreach (var c in Get()) { d(); e(); } } }\n',
  ],
  ['a.js', 'foo', 'bar', 'const { «foo→bar» } = x\nf({ «foo→bar», a: «foo→bar» })\n'],
  ['a.ts', 'any', 'unknown', 'let a: «any→unknown» = b as «any→unknown»[]\n'],
  [
    'a.py',
    'os.path',
    'posixpath',
    'from «os.path→posixpath» import join\nx = «os.path→posixpath».sep\n',
  ],
  [
    'A.cs',
    'throw new $E($$$A)',
    'throw Fail($$$A)',
    'class A { int F() { if (a) throw «new E→Fail»(1); return b ?? throw «new E→Fail»(); } }\n',
  ],
  ['A.cs', 'string name', 'string? name', 'class A { void F(string«→?» name, int b) {} }\n'],
  ['A.java', 'return null', 'return NONE', 'class A { B f() { return «null→NONE»; } }\n'],
  ['a.c', 'return $A', 'return ok($A)', 'int f() { return «1→ok(1)»; }\n'],
  ['a.c', 'char *name', 'const char *name', 'int f(«→const »char *name) {}\n'],
  [
    'a.py',
    'List[$T]',
    'list[$T]',
    'X = «List→list»[int]\ndef f(a: «List→list»[str]) -> Set[«List→list»[«List→list»[int]]]: pass\n',
  ],
  [
    'a.py',
    'title=$T',
    'alias=$T',
    'n = Field(1, «title→alias»="t")\ndef f(«title→alias»=None): pass\n',
  ],
  ['a.py', 'title = $T', 'alias = $T', '«title→alias» = 1\nn = Field(title="t")\n'],
  ['a.py', '"id": $V', '"key": $V', 'x = {«"id"→"key"»: 1, "b": 2}\n'],
  [
    'a.py',
    'except $E: $$$B',
    'except ($E, OSError):\n    $$$B',
    'def f():\n    try:\n        a()\n    except «KeyError→(KeyError, OSError)»:\n        b()\n        c()\n',
  ],
  ['a.py', 'elif a: $$$B', 'elif b:\n    $$$B', 'if x:\n    y()\nelif «a→b»:\n    z()\n'],
  ['a.py', 'Optional[$T]', '$T | None', 'def f(a: «Optional[int]→int | None» = None): pass\n'],
  [
    'a.go',
    'context.Context',
    'Ctx',
    'package a\nfunc f(c «context.Context→Ctx») { _ = «context.Context→Ctx»(c) }\n',
  ],
  [
    'a.go',
    '*sync.Mutex',
    '*sync.RWMutex',
    'package a\ntype T struct { m *sync.«Mutex→RWMutex» }\n',
  ],
  ['a.go', '[]byte', 'Bytes', 'package a\nfunc f(b «[]byte→Bytes») { g(«[]byte→Bytes»("x")) }\n'],
  ['a.go', 'map[string]$V', 'Map[$V]', 'package a\nvar m «map[string]int→Map[int]»\n'],
  [
    'a.go',
    'interface{}',
    'any',
    'package a\nfunc f(a ...«interface{}→any») map[string]«interface{}→any» { return nil }\n',
  ],
  ['a.go', 'Timeout: $V', 'Wait: $V', 'package a\nvar c = C{«Timeout→Wait»: 5, B: 1}\n'],
  [
    'a.go',
    'ctx context.Context',
    'c context.Context',
    'package a\nfunc f(«ctx→c» context.Context) {}\ntype T struct {\n\t«ctx→c» context.Context\n}\n',
  ],
  [
    'a.go',
    'case 1: $$$B',
    'case 2:\n\t$$$B',
    'package a\nfunc f() {\n\tswitch x {\n\tcase «1→2»:\n\t\tg()\n\tcase 3:\n\t}\n}\n',
  ],
  ['a.ts', 'Old', 'New', 'let a: «Old→New»[] = new «Old→New»(x.Old)\n'],
  ['a.ts', '$T[]', 'Array<$T>', 'let a: «string[]→Array<string>» = b[0]\n'],
  ['a.ts', '$A[$B]', 'at($A, $B)', 'let a: T[K] = «b[0]→at(b, 0)»\n'],
  [
    'a.ts',
    'id: string',
    'id: Id',
    'function f(id: «string→Id») {}\ninterface I { id: «string→Id» }\nclass C { id: «string→Id» }\n',
  ],
  ['a.ts', 'wait: $V', 'wait: 5', 'interface I { wait: number }\nf({ wait: «1→5» })\n'],
  ['a.ts', 'catch ($E) { $$$B }', 'catch { $$$B }', 'try { a() } catch «(e) →»{ b() }\n'],
  ['a.tsx', 'class={$V}', 'className={$V}', 'const a = <p «class→className»={x} id="y" />\n'],
  ['a.rs', 'Old', 'New', 'fn f(a: «Old→New») { let b = «Old→New»; }\n'],
  [
    'a.rs',
    'Kind::A($X)',
    'Kind::B($X)',
    'fn f() { match Kind::«A→B»(1) { Kind::«A→B»(x) => x, _ => 0 }; }\n',
  ],
  ['a.rs', 'io::Error', 'Error', 'fn f() -> «io::→»Error { «io::→»Error::other(1) }\n'],
  ['a.rs', 'None => $E', '_ => $E', 'fn f() { match x { Some(a) => a, «None→_» => 0, } }\n'],
  ['A.java', 'Vector', 'List', 'class A { «Vector→List» a = «Vector→List».of(); }\n'],
  [
    'A.java',
    'catch (Exception $E) { $$$B }',
    'catch (Error $E) { $$$B }',
    'class A { void f() { try { a(); } catch («Exception→Error» e) { b(); } } }\n',
  ],
  ['a.c', 'old_t', 'new_t', 'int f(«old_t→new_t» a) { return sizeof(«old_t→new_t»); }\n'],
  ['a.cpp', 'std::string', 'Text', '«std::string→Text» f() { return «std::string→Text»("a"); }\n'],
  ['A.cs', 'List<$T>', 'IList<$T>', 'class A { «List→IList»<int> a; }\n'],
  [
    'A.cs',
    'while ($C) { a(); $$$B }',
    'while ($C) { $$$B }',
    'class A { void F() { while (x) { «a(); →»b(); c(); } } }\n',
  ],
  [
    'A.cs',
    'catch (Exception $E) { $$$B }',
    'catch (Error $E) { $$$B }',
    'class A { void F() { try { a(); } catch («Exception→Error» e) { b(); } } }\n',
  ],
  [
    'a.js',
    'make($N)',
    '$N_factory("$N_id", $NKind, $Element)',
    '«make(user)→user_factory("user_id", userKind, $Element)»\n',
  ],
]

const side = (marked, group) => marked.replace(/«(.*?)→(.*?)»/g, group)

for (const [name, pattern, rewrite, marked] of CASES) {
  test(`rewrites ${pattern} in each of its roles in ${name}`, async (context) => {
    const project = await scratch(context, { [name]: side(marked, '$1') })
    await project.ok('ast_edit', { pattern, rewrite, path: '.' })
    assert.equal(project.text(name), side(marked, '$2'))
  })
}

test('refuses a rewrite that would leave a metavariable or a control character in the code', async (context) => {
  const project = await scratch(context, { 'a.js': 'make(user)\n' })
  const refused = (code, rewrite) =>
    project.refused(code, 'ast_edit', { pattern: 'make($N)', rewrite, path: '.' })
  for (const rewrite of ['$NAME_factory()', 'f("$X_id")', '$N_FACTORY'])
    await refused('BAD_PATTERN', rewrite)
  assert.match((await refused('BAD_ARGUMENTS', 'make($N, "\0")')).text, /U\+0000/)
})

test('typescript takes in .tsx files, and include narrows a search and a rewrite', async (context) => {
  const project = await scratch(context, {
    'a.ts': '<T>load(1)\n',
    'View.tsx': 'const V = () => <p>{load(2)}</p>\n',
    '.storybook/main.ts': 'load(3)\n',
    'gen/b.ts': 'load(4)\n',
    'c.js': 'load(5)\n',
  })
  const query = { pattern: 'load($A)', language: 'typescript' }
  const paths = async (more) =>
    (await project.ok('ast_grep', { ...query, ...more })).value.files.map(({ path }) => path)
  assert.deepEqual(await paths({}), ['.storybook/main.ts', 'View.tsx', 'a.ts', 'gen/b.ts'])
  assert.deepEqual(await paths({ include: '*.ts', exclude: ['gen', '.*/'] }), ['a.ts'])
  assert.deepEqual(await paths({ pattern: '<p>$$$</p>' }), ['View.tsx'])
  const change = { ...query, rewrite: 'get($A)', path: '.' }
  await project.refused('BAD_ARGUMENTS', 'ast_edit', { ...change, exclude: 'gen/**' })
  const { value } = await project.ok('ast_edit', { ...change, include: ['!gen/**'] })
  assert.deepEqual(
    value.files.map(({ path }) => path),
    ['.storybook/main.ts', 'View.tsx', 'a.ts'],
  )
  assert.equal(project.text('View.tsx'), 'const V = () => <p>{get(2)}</p>\n')
})

test('the ranges of matches are offsets into their rows', async (context) => {
  const far = `${'x;'.repeat(3000)}go(3)`
  const project = await scratch(context, {
    'a.js': `\uFEFF"é😀";go(1)\r\n"é😀";go(\r\n2)\r\n${far}\r\n`,
  })
  for (const path of ['.', 'a.js']) {
    const [{ ranges, excerpts }] = (await project.ok('ast_grep', { pattern: 'go($A)', path })).value
      .files
    const marked = []
    for (let at = 0; at < ranges.length; at += 3)
      marked.push(excerpts[0].lines[ranges[at] - 1].slice(ranges[at + 1], ranges[at + 2]))
    assert.deepEqual(marked, ['go(1)', 'go(', '2)', 'go(3)'])
  }
})

test('in a long file, a rewrite is still grouped and checked', async (context) => {
  const filler = 'function other() {\n  return 1\n}\n'.repeat(30)
  const around = (...lines) => filler + lines.map((line) => `${line}\n${filler}`).join('')
  const project = await scratch(context, {
    'a.js': around('x = twice(a + b)', 'y = -twice(c)', 'z = 1\nrun(z)'),
  })
  const change = (pattern, rewrite) => ['ast_edit', { pattern, rewrite, path: 'a.js' }]
  for (const rewrite of ['f($A', '$A /*', '`$A', '$A }'])
    await project.refused('SYNTAX_ERROR', ...change('twice($A)', rewrite))
  await project.refused('SYNTAX_ERROR', ...change('run($A)', '[$A].map(run)'))
  await project.ok(...change('twice($A)', '$A * 2'))
  assert.equal(project.text('a.js'), around('x = (a + b) * 2', 'y = -(c * 2)', 'z = 1\nrun(z)'))
})

test('says where a macro may hide a match', async (context) => {
  const project = await scratch(context, {
    'a.rs': 'fn f() { a.unwrap(); assert_eq!(b.unwrap(), 1); }\n',
    'b.rs': 'fn f() { println!("unwrap"); }\n',
    'c.c': '#define GET(x) (x).unwrap()\n',
  })
  const pattern = '$X.unwrap()'
  for (const [path, names] of [
    ['.', 'a.rs, c.c'],
    ['a.rs', 'a.rs'],
  ]) {
    for (const [tool, more] of [
      ['ast_grep', {}],
      ['ast_edit', { rewrite: '$X?', dry_run: true }],
    ]) {
      const { text } = await project.ok(tool, { pattern, path, ...more })
      assert.ok(text.includes(`might match: ${names} (the parts inside macros`), text)
    }
  }
  await project.ok('ast_edit', { pattern, rewrite: '$X?', path: '.' })
  assert.equal(project.text('a.rs'), 'fn f() { a?; assert_eq!(b.unwrap(), 1); }\n')
})
