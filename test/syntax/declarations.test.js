import assert from 'node:assert/strict'
import { test } from 'node:test'
import { listDeclarations } from '../../src/syntax/declarations.ts'
import { grammarStatus } from '../../src/syntax/grammar-status.ts'
import { Content } from '../../src/text/content.ts'
import { Document } from '../../src/text/document.ts'

const declarationsOf = async (name, text) =>
  listDeclarations(await Document.open(name, new Content(Buffer.from(text))))

/** Each as its depth, its kind, its name and its one-based lines. */
const CASES = {
  'a.ts': [
    'export interface Shape {\n  size: number\n}\n@sealed\nexport class Box {\n  open = () => 1\n  close() {\n    const local = 1\n  }\n}\nconst limit = 3\nexport const twice = (n) => n * 2\n',
    'interface Shape 1-3; >member size 2-2; class Box 4-10; >method open 6-6; >method close 7-9; variable limit 11-11; function twice 12-12',
  ],
  'a.js': [
    "app.use = function () {}\ndescribe('app', () => {\n  const local = 1\n  it('starts', () => {\n    function inner() {}\n  })\n})\n",
    'function use 1-1; block app 2-7; >block starts 4-6',
  ],
  'a.py': [
    'LIMIT = 3\nclass Box:\n    @property\n    def size(self):\n        local = 1\n',
    'variable LIMIT 1-1; class Box 2-5; >method size 3-5',
  ],
  'a.go': [
    'package a\ntype Box struct {\n\tSize int\n}\nfunc (b Box) Open() {\n\tvar local int\n}\n',
    'type Box 2-4; >member Size 3-3; method Open 5-7',
  ],
  'a.rs': [
    'struct Box;\nimpl Box {\n    fn open() {}\n}\nfn main() {}\n',
    'struct Box 1-1; block Box 2-4; >method open 3-3; function main 5-5',
  ],
  'A.java': [
    'class Box {\n  int size;\n  void open() {}\n}\n',
    'class Box 1-4; >member size 2-2; >method open 3-3',
  ],
  'a.c': [
    '#define LIMIT 3\nstruct box *make(int size);\nint *\nfirst(void) {\n  int local;\n}\n',
    'macro LIMIT 1-1; function make 2-2; function first 3-6',
  ],
  'a.h': [
    'namespace n {\nclass Box {\n public:\n  void Open();\n};\n}\n',
    'module n 1-6; >class Box 2-5; >>method Open 4-4',
  ],
  'a.cpp': ['void Box::Open() {\n}\n', 'function Open 1-2'],
  'a.cs': [
    'class Box {\n  int size;\n  void Open() {}\n}\n',
    'class Box 1-4; >member size 2-2; >method Open 3-3',
  ],
  'a.css': ['@media print {\n  a { color: red }\n}\n', 'block @media print 1-3; >block a 2-2'],
  'a.html': ['<body>\n<div>\n<p id="x">a</p>\n</div>\n</body>\n', 'block body 1-5; >block x 3-3'],
  'a.json': ['{\n"a": {\n"b": 1\n}\n}\n', 'key a 2-4; >key b 3-3'],
  'a.yaml': ['a:\n  b: 1\nc: 2\n', 'key a 1-2; >key b 2-2; key c 3-3'],
}

for (const [name, [text, expected]] of Object.entries(CASES)) {
  test(`lists the declarations of ${name}, and no locals`, async () => {
    const found = await declarationsOf(name, text)
    assert.equal(
      found
        .map(
          (each) =>
            `${'>'.repeat(each.depth)}${each.kind} ${each.name} ${each.from + 1}-${each.to}`,
        )
        .join('; '),
      expected,
    )
  })
}

test('places a name in UTF-16 units, whatever the BOM and the line endings', async () => {
  const [, second] = await declarationsOf('a.ts', '\uFEFFlet a\r\n/* 😀é */ function go() {}\r\n')
  assert.deepEqual([second.line, second.column], [1, '/* 😀é */ function '.length])
})

test('has no answer for a file without a grammar', async () => {
  assert.equal(await declarationsOf('notes.txt', 'text\n'), undefined)
})

test('every grammar loads', async () => {
  const status = await grammarStatus()
  assert.equal(status.length, 14)
  assert.deepEqual(
    status.filter((grammar) => grammar.problem),
    [],
  )
})
