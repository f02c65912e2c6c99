import assert from 'node:assert/strict'
import { hash, randomBytes } from 'node:crypto'
import {
  chmodSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import { DAY_MS, expire } from '../../src/history/expiry.ts'
import { linework } from '../support/cli.js'
import { openContext } from '../../src/hosts/library/context.ts'
import { terminalSession } from '../../src/hosts/library/project.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { git } from '../support/git.js'
import { numberedLines, scratch } from '../support/scratch.js'
import { inStore } from '../support/store.js'

const storesOf = (project) =>
  readdirSync(join(project.stateDir, 'stores'))
    .filter((name) => name !== 'locks' && name !== 'anchors')
    .map((name) => join(project.stateDir, 'stores', name))
const databaseOf = (project) => join(storesOf(project)[0], 'store.db')

test('one store serves a repository, its subfolders and its worktrees, and survives git init', async (context) => {
  const project = await scratch(context, { 'sub/a': 'a\n' })
  await project.edit('sub/a', { after: '$', text: 'x' })
  for (const words of [
    ['init'],
    ['add', '.'],
    ['commit', '-m', 'First'],
    ['worktree', 'add', '../other'],
  ])
    git(project.root, ...words)
  for (const [root, tool, callArguments] of [
    [join(project.base, 'other'), 'read', { file_path: 'sub/a' }],
    [project.path('sub'), 'undo_last_edit', { id: 1 }],
  ]) {
    const workspace = await openWorkspace({ root, stateDir: project.stateDir })
    assert.ok((await workspace.session('agent').call(tool, callArguments)).ok)
    await workspace.close()
  }
  assert.equal(project.text('sub/a'), 'a\n')
  assert.equal(storesOf(project).length, 1)
})

test('a worktree inside a bare repository can be written, and the repository cannot', async (context) => {
  const project = await scratch(context, { a: 'a\n' })
  for (const words of [
    ['init'],
    ['add', '.'],
    ['commit', '-m', 'First'],
    ['clone', '--bare', '.', '../bare.git'],
    ['-C', '../bare.git', 'worktree', 'add', 'tree'],
  ])
    git(project.root, ...words)
  const workspace = await openWorkspace({
    root: join(project.base, 'bare.git', 'tree'),
    stateDir: project.stateDir,
  })
  const write = (file_path) => workspace.session('agent').call('write', { file_path, content: 'x' })
  assert.deepEqual(
    [(await write('b')).ok, (await write('../hooks/x')).code],
    [true, 'PROTECTED_PATH'],
  )
  await workspace.close()
})

test('after git init above the root, the terminal gives out no anchor again', async (context) => {
  const project = await scratch(context, { a: 'one\ntwo\n' })
  const anchorAt = async (offset) =>
    (await project.as(terminalSession(openContext(project))).anchors('a', { offset, limit: 1 }))[0]
  const first = await anchorAt(1)
  git(project.base, 'init')
  await project.restart()
  assert.notEqual(await anchorAt(2), first)
})

const DAMAGE = {
  overwritten: (bytes) => Buffer.alloc(bytes.length, 'junk'),
  'damaged inside': (bytes) => Buffer.from(bytes).fill(0xff, 8192),
}
for (const [name, damage] of Object.entries(DAMAGE)) {
  test(`a store that was ${name} is set aside, and old anchors name no new line`, async (context) => {
    const project = await scratch(context, { a: 'one\ntwo\n' })
    const [old] = await project.anchors('a')
    await project.restart()
    const damaged = damage(readFileSync(databaseOf(project)))
    writeFileSync(databaseOf(project), damaged)
    const result = await project.ok('read', { file_path: 'a', offset: 2 })
    assert.deepEqual(readFileSync(/kept as (\S+\.db)/.exec(result.text)[1]), damaged)
    assert.equal(result.value.anchors[0].length, 4)
    assert.equal((await project.call('edit', { file_path: 'a', delete: old })).ok, false)
  })
}

test('a store deleted under a running process is replaced', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  await project.anchors('a')
  for (const suffix of ['', '-wal', '-shm']) rmSync(databaseOf(project) + suffix)
  assert.equal((await project.anchors('a'))[0].length, 4)
  rmSync(project.stateDir, { recursive: true })
  assert.equal((await project.anchors('a'))[0].length, 4)
})

test('a store that another process has replaced gives no anchor of the old one again', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  await project.anchors('a')
  rmSync(project.stateDir, { recursive: true })
  const other = await openWorkspace({ root: project.root, stateDir: project.stateDir })
  await other.session('other').call('read', { file_path: 'a' })
  await other.close()
  assert.equal((await project.anchors('a'))[0].length, 4)
})

test('a store that was emptied says that its history is gone', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  await project.anchors('a')
  await project.restart()
  writeFileSync(databaseOf(project), '')
  assert.match((await project.ok('read', { file_path: 'a' })).text, /undo history are gone/)
})

test('a store of a newer format is refused and left alone', async (context) => {
  const project = await scratch(context, { a: '' })
  await project.anchors('a')
  await project.restart()
  const database = new DatabaseSync(databaseOf(project))
  database.exec('PRAGMA user_version = 999')
  database.close()
  assert.match(
    (await project.refused('STORE_FAILED', 'edit', { file_path: 'a', after: '$', text: 'x' })).text,
    /newer Linework/,
  )
})

test('with a state folder that cannot be made, nothing is written', async (context) => {
  const project = await scratch(context, { a: '' })
  writeFileSync(project.stateDir, '')
  await project.refused('IO_ERROR', 'edit', { file_path: 'a', after: '$', text: 'x' })
})

test('a store that another program has locked refuses calls by name, and serves them again once it is free', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  const [anchor] = await project.anchors('a')
  const database = new DatabaseSync(databaseOf(project))
  database.exec('BEGIN IMMEDIATE')
  assert.match(
    (await project.refused('BUSY', 'edit', { file_path: 'a', delete: anchor })).text,
    /Another program has locked .*store\.db/,
  )
  database.close()
  await project.edit('a', { delete: anchor })
})

test('a call that waits for another process can be cancelled, and gives up after a minute', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  const [anchor] = await project.anchors('a')
  const holder = new DatabaseSync(join(storesOf(project)[0], 'lock'))
  holder.exec('BEGIN IMMEDIATE')
  const waiting = project
    .workspace()
    .session('agent')
    .call('edit', { file_path: 'a', delete: anchor }, { signal: AbortSignal.timeout(20) })
  assert.equal((await waiting).code, 'CANCELLED')
  let now = performance.now()
  context.mock.method(performance, 'now', () => (now += 20_000))
  await project.refused('BUSY', 'edit', { file_path: 'a', delete: anchor })
  holder.close()
  await project.edit('a', { delete: anchor })
})

test('a write that waits for the store of a wider root can be cancelled, and holds up no read', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  await project.edit('a', { after: '$', text: 'two' })
  const holder = new DatabaseSync(
    join(project.stateDir, 'stores', 'locks', hash('sha256', project.base).slice(0, 16)),
  )
  holder.exec('BEGIN EXCLUSIVE')
  const waiting = project
    .workspace()
    .session('agent')
    .call('write', { file_path: 'b', content: '' }, { signal: AbortSignal.timeout(100) })
  assert.equal((await waiting).code, 'CANCELLED')
  assert.doesNotMatch((await project.ok('read', { file_path: 'a' })).text, /interrupted/)
  assert.deepEqual(Object.keys(project.tree()), ['a'])
  holder.close()
})

for (const isOpen of [false, true]) {
  test(
    `with a store that ${isOpen ? 'cannot be synced' : 'is read-only'}, nothing is written, and its history holds once it is mended`,
    { skip: !process.seteuid },
    async (context) => {
      const project = await scratch(context, { a: 'one\ntwo\n' })
      const [first, second] = await project.anchors('a')
      await project.edit('a', { delete: first })
      if (!isOpen) await project.restart()
      const setModes = (folder, file) => {
        for (const path of [
          project.base,
          project.root,
          project.path('a'),
          project.stateDir,
          join(project.stateDir, 'stores'),
        ])
          chmodSync(path, 0o777)
        chmodSync(storesOf(project)[0], folder)
        for (const name of readdirSync(storesOf(project)[0]))
          chmodSync(join(storesOf(project)[0], name), file)
      }
      setModes(0o555, 0o444)
      // No mode stops root.
      const user = process.geteuid()
      process.seteuid(user || 65_534)
      const result = await project
        .call('edit', { file_path: 'a', delete: second })
        .finally(() => process.seteuid(user))
      assert.match(result.text, /^Nothing was written.*permissions/)
      assert.deepEqual(Object.keys(project.tree()).map(project.text), ['two\n'])
      setModes(0o700, 0o600)
      await project.ok('undo_last_edit')
      assert.equal(project.text('a'), 'one\ntwo\n')
    },
  )
}

test('a series of edits stores the file once', async (context) => {
  const project = await scratch(context, { a: numberedLines(100_000) })
  for (const anchor of await project.anchors('a', { limit: 30 }))
    await project.edit('a', { replace: anchor, text: 'x' })
  await project.restart()
  // Provenance keeps 24 bytes a line, also once.
  assert.ok(
    statSync(databaseOf(project)).size < 1.5 * statSync(project.path('a')).size + 24 * 100_000,
  )
})

test('edits that take turns with outside changes store the file once too, and each can be undone', async (context) => {
  const project = await scratch(context, { a: numberedLines(100_000) })
  const anchors = await project.anchors('a', { limit: 30 })
  for (const [index, anchor] of anchors.entries()) {
    project.put('a', project.text('a').replace(`line ${50_000 + index}\n`, 'theirs\n'))
    await project.edit('a', { replace: anchor, text: 'x' })
  }
  for (const _ of anchors) await project.ok('undo_last_edit')
  assert.equal(project.text('a'), numberedLines(100_000).replace(/^line 500[0-2]\d$/gm, 'theirs'))
  await project.restart()
  assert.ok(
    statSync(databaseOf(project)).size < 1.5 * statSync(project.path('a')).size + 2 * 24 * 100_000,
  )
})

test('anchors and undo bodies expire with age, and the allocator does not', async (context) => {
  const project = await scratch(context, { a: 'one\n', b: 'two\n' })
  const [old] = await project.anchors('a')
  await project.edit('a', { after: old, text: 'x' })
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() })
  for (let day = 1; day <= 30; day++) {
    context.mock.timers.tick(DAY_MS)
    await project.anchors('b')
  }
  assert.notEqual((await project.anchors('b'))[0], old)
  await project.refused('UNDO_EXPIRED', 'undo_last_edit')
  await project.refused('ANCHOR_STALE', 'edit', { file_path: 'a', delete: old })
})

test('past the size bound, the oldest undo bodies go first', async (context) => {
  const project = await scratch(context)
  for (const name of ['a', 'b', 'c'])
    await project.ok('write', { file_path: name, content: name.repeat(1000) })
  await inStore(project, (store) => expire(store, { blobBytes: 2500 }))
  await project.ok('undo_last_edit')
  await project.ok('undo_last_edit')
  await project.refused('UNDO_EXPIRED', 'undo_last_edit')
})

test('a file that is replaced again and again does not take its newest undo bodies along with its oldest', async (context) => {
  const project = await scratch(context)
  for (let round = 0; round < 20; round++) {
    project.put('a', `${randomBytes(1_000_000).toString('base64')}\n`)
    await project.edit('a', { after: '$', text: 'x' })
  }
  await inStore(project, (store) => expire(store, { blobBytes: 16_000_000 }))
  await project.ok('undo_last_edit')
  assert.equal(
    JSON.parse((await linework(project, ['show', '1', '--json'])).stdout).files[0].problem,
    'expired',
  )
})

test('a store that was restored from a backup takes changes', async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  const [anchor] = await project.anchors('a')
  await project.restart()
  const database = new DatabaseSync(databaseOf(project))
  database.prepare('VACUUM INTO ?').run(join(project.base, 'backup'))
  database.close()
  renameSync(join(project.base, 'backup'), databaseOf(project))
  await project.edit('a', { delete: anchor })
})

test('binds numbered parameters', async (context) => {
  const row = await inStore(await scratch(context), (store) =>
    store.get('SELECT ?2 AS second, ?1 AS first, ?2 AS again', 1, null),
  )
  assert.deepEqual({ ...row }, { second: null, first: 1, again: null })
})
