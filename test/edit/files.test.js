import assert from 'node:assert/strict'
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  existsSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from 'node:fs'
import { test } from 'node:test'
import { anchorOf } from '../support/rows.js'
import { scratch } from '../support/scratch.js'

const NO_SERVERS = { tools: { lsp: false } }

test('files and folders are created, renamed and removed in one call, and one undo', async (context) => {
  const project = await scratch(
    context,
    { 'a.txt': 'one\n', 'old/x/bin': Buffer.from([0, 1]), 'old/y': 'y', 'gone/z': 'z\n' },
    NO_SERVERS,
  )
  symlinkSync('y', project.path('old/link'))
  chmodSync(project.path('old/x'), 0o700)
  const before = project.tree()
  const [one] = await project.anchors('a.txt')
  await project.ok('edit', {
    edits: [
      { file_path: 'a.txt', replace: one, text: 'two' },
      { rename: 'a.txt', to: 'docs/b.txt' },
      { create: 'a.txt', text: 'new' },
      { create: 'empty', text: '' },
      { rename: 'old/', to: 'new/' },
      { remove: 'gone' },
    ],
  })
  assert.deepEqual(['docs/b.txt', 'a.txt', 'empty'].map(project.text), ['two\n', 'new', ''])
  assert.deepEqual(project.bytes('new/x/bin'), Buffer.from([0, 1]))
  assert.equal(readlinkSync(project.path('new/link')), 'y')
  assert.equal(statSync(project.path('new/x')).mode & 0o777, 0o700)
  assert.ok(!existsSync(project.path('old')) && !existsSync(project.path('gone')))
  await project.ok('undo_last_edit')
  assert.deepEqual(project.tree(), before)
})

test('two files swap names, and a link is removed without its target', async (context) => {
  const project = await scratch(context, { a: '1\n', b: '2\n', 'd/f': '' }, NO_SERVERS)
  symlinkSync('d', project.path('link'))
  const edits = [{ rename: 'a', to: 'b' }, { rename: 'b', to: 'a' }, { remove: 'link' }]
  await project.ok('edit', { edits })
  assert.deepEqual(Object.keys(project.tree()), ['a', 'b', 'd/', 'd/f'])
  assert.deepEqual(['a', 'b'].map(project.text), ['2\n', '1\n'])
})

test('file items that would lose something are refused', async (context) => {
  const project = await scratch(
    context,
    { a: '1\n', b: '2\n', 'd/f': '', 'nested/.git/HEAD': 'x' },
    NO_SERVERS,
  )
  const refused = (code, ...edits) => project.refused(code, 'edit', { edits })
  await refused('ALREADY_EXISTS', { create: 'a', text: 'x' })
  await refused('ALREADY_EXISTS', { rename: 'a', to: 'b' })
  await refused('ALREADY_EXISTS', { rename: 'a', to: 'd' })
  await refused('OVERLAP', { rename: 'a', to: 'c' }, { rename: 'b', to: 'c' })
  await refused('OVERLAP', { rename: 'a', to: 'c' }, { create: 'c', text: '' })
  await refused('OVERLAP', { remove: 'a' }, { file_path: 'a', after: '$', text: 'x' })
  await refused('NOT_A_FILE', { rename: 'a', to: 'out/' })
  await refused('NOT_A_FILE', { create: 'out/', text: '' })
  await refused('BAD_ARGUMENTS', { rename: 'd', to: 'd/e' })
  await refused('BAD_ARGUMENTS', { remove: '.' })
  await refused('BAD_ARGUMENTS', { remove: 'a', file_path: 'b' })
  await refused('NOT_FOUND', { remove: 'missing' })
  await refused('PROTECTED_PATH', { remove: 'nested' })
  await refused('OUTSIDE_ROOT', { rename: 'a', to: '../a' })
  await project.anchors('a')
  project.put('a', '1\ntheirs\n')
  anchorOf(await refused('FILE_CHANGED', { remove: 'a' }), 'theirs')
})

test('with no server, a rename lists the places that still name the old path', async (context) => {
  const files = { 'util.ts': 'export {}\n', 'main.ts': "import './util.ts'\n" }
  const project = await scratch(context, files, NO_SERVERS)
  anchorOf(await project.ok('edit', { rename: 'util.ts', to: 'lib.ts' }), "import './util.ts'")
})

test('empty folders go along with their folder, and come back with an undo', async (context) => {
  const project = await scratch(context, { 'a/f': 'f\n' }, NO_SERVERS)
  mkdirSync(project.path('a/logs/old'), { recursive: true })
  const entries = () =>
    readdirSync(project.root, { recursive: true })
      .map((name) => name.replaceAll('\\', '/'))
      .toSorted()
  const under = (top) => ['', '/f', '/logs', '/logs/old'].map((rest) => top + rest)
  const { value } = await project.ok('edit', { rename: 'a', to: 'b' })
  assert.deepEqual(entries(), under('b'))
  await project.ok('undo_last_edit')
  assert.deepEqual(entries(), under('a'))
  await project.ok('undo_last_edit', { redo: true })
  assert.deepEqual(entries(), under('b'))
  await project.ok('edit', { remove: 'b' })
  assert.deepEqual(entries(), [])
  await project.ok('undo_last_edit')
  assert.deepEqual(entries(), under('b'))
  await project.ok('edit', { rename: 'b', to: 'c' })
  await project.ok('undo_last_edit', { since: value.id })
  assert.deepEqual(entries(), under('a'))

  await project.ok('edit', { remove: 'a' })
  project.put('a/logs', 'now a file')
  await project.ok('undo_last_edit')
  assert.deepEqual(entries(), ['a', 'a/f', 'a/logs'])
})

test('a replacement across a folder takes include and dry_run, and names what it skipped', async (context) => {
  const project = await scratch(context, {
    'src/a.ts': 'old(old)\r\n',
    'src/deep/b.ts': 'x\nold\n',
    'src/c.md': 'old\n',
    'src/d.ts': Buffer.from('old \xff\n', 'latin1'),
    'e.ts': 'old\n',
  })
  const before = project.tree()
  const call = { file_path: 'src', old_string: 'old', new_string: 'new', include: ['*.ts'] }
  await project.refused('NOT_A_FILE', 'edit', call)
  await project.refused('NO_MATCH', 'edit', { ...call, old_string: 'none', replace_all: true })
  await project.refused('BAD_ARGUMENTS', 'edit', { ...call, file_path: 'e.ts' })
  anchorOf(await project.ok('edit', { ...call, replace_all: true, dry_run: true }), 'old(old)')
  assert.deepEqual(project.tree(), before)
  assert.match((await project.ok('edit', { ...call, replace_all: true })).text, /Skipped.*d\.ts/)
  assert.deepEqual(['src/a.ts', 'src/deep/b.ts', 'src/c.md', 'e.ts'].map(project.text), [
    'new(new)\r\n',
    'x\nnew\n',
    'old\n',
    'old\n',
  ])
  await project.ok('undo_last_edit')
  assert.deepEqual(project.tree(), before)
})
