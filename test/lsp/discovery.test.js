// Which program is run, and what happens without one.
import assert from 'node:assert/strict'
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs'
import { delimiter, join, relative } from 'node:path'
import { test } from 'node:test'
import { serverKinds } from '../../src/lsp/catalog.ts'
import { findCommand } from '../../src/lsp/discovery.ts'
import { parseSettings } from '../../src/settings.ts'
import { anchorOf } from '../support/rows.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { hitsOf, scripted } from './support.js'

process.env.PATH = ''

test('a program that the repository supplies is never chosen from PATH', (context) => {
  context.after(() => (process.env.PATH = ''))
  const programs = ['bin/gopls', '../above/node_modules/.bin/gopls', '../installed/gopls']
  const project = scratchFolder({
    '.git/HEAD': '',
    'sub/x': '',
    ...Object.fromEntries(programs.map((name) => [name, ''])),
  })
  for (const name of programs) chmodSync(project.path(name), 0o755)
  mkdirSync(join(project.base, 'linked'))
  symlinkSync(project.path('bin/gopls'), join(project.base, 'linked/gopls'))
  const found = (folders, servers = {}) => {
    process.env.PATH = folders.join(delimiter)
    const kinds = serverKinds(parseSettings({ lsp: { servers } }, 'the test'))
    const kind = kinds.find(({ name }) => name === 'go')
    return kind && findCommand(kind, project.path('sub'))
  }
  const installed = project.path('../installed')
  const supplied = [
    '',
    '.',
    relative('.', installed),
    project.path('bin'),
    project.path('../above/node_modules/.bin'),
    join(project.base, 'linked'),
  ]
  assert.equal(found(supplied), undefined)
  assert.deepEqual(found([...supplied, installed]), [join(installed, 'gopls')])
  assert.equal(found([installed], { go: { command: ['../project/bin/gopls'] } }), undefined)
  assert.deepEqual(found([], { go: { command: [project.path('bin/gopls'), 'serve'] } }), [
    project.path('bin/gopls'),
    'serve',
  ])
  assert.equal(found([installed], { go: { command: [] } }), undefined)
})

test("a server gets neither credentials nor the repository's folders on its PATH", async (context) => {
  const project = await scripted(context, { 'a.toy': 'one\n', 'bin/x': '' })
  Object.assign(process.env, {
    PATH: ['.', project.path('bin'), project.base].join(delimiter),
    SOME_API_KEY: 'made up',
    SOME_OPTION: '1',
  })
  context.after(() => (process.env.PATH = ''))
  await project.ok('lsp', { operation: 'hover', file_path: 'a.toy', symbol: 'one' })
  const [{ path, names }] = project.events('start')
  assert.equal(path, project.base)
  assert.deepEqual(
    names.filter((name) => name.startsWith('SOME_')),
    ['SOME_OPTION'],
  )
})

test('with no server, symbols and definition come from the syntax tree and say so; the rest says what to install', async (context) => {
  const declaration = 'export function greet() {}'
  const project = await scratch(context, {
    'a.ts': `// 😀\r\n${declaration}\r\nclass Greeter {}\r\n`,
    'b.ts': 'greet()\n',
    'c.py': 'def greeting(): ...\n',
    'd.txt': 'greet\n',
  })
  const definition = await project.ok('lsp', {
    operation: 'definition',
    file_path: 'b.ts',
    symbol: 'greet',
  })
  assert.deepEqual([hitsOf(definition), definition.value.fromSyntax], [['a.ts:2'], true])
  assert.match(definition.text, /npm install -g typescript-language-server[^]*from the syntax tree/)
  await project.edit('a.ts', {
    replace: anchorOf(definition, declaration),
    text: 'function greet() {}',
  })
  assert.deepEqual(hitsOf(await project.ok('lsp', { operation: 'symbols', file_path: 'a.ts' })), [
    'a.ts:2',
    'a.ts:3',
  ])
  assert.deepEqual(
    hitsOf(await project.ok('lsp', { operation: 'symbols', symbol: 'greet' })).toSorted(),
    ['a.ts:2', 'a.ts:3', 'c.py:1'],
  )

  assert.match(
    (
      await project.refused('LSP_UNAVAILABLE', 'lsp', {
        operation: 'references',
        file_path: 'c.py',
        symbol: 'greeting',
      })
    ).text,
    /^pyright-langserver .*npm install -g pyright/,
  )
  assert.match(
    (await project.refused('LSP_UNAVAILABLE', 'lsp', { operation: 'symbols', file_path: 'd.txt' }))
      .text,
    /\.txt files.*lsp\.servers/,
  )
  assert.equal(
    (await project.ok('lsp', { operation: 'status' })).text.match(/is not on PATH/g).length,
    5,
  )
})
