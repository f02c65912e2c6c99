import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { lacks } from '../support/platform.js'
import { scratch } from '../support/scratch.js'

const append = (file_path) => ({ file_path, edits: [{ after: '$', text: 'new' }] })

test('an edit goes through a symlink, which stays', async (context) => {
  const project = await scratch(context, { 'v2.cfg': 'a\n' })
  symlinkSync('v2.cfg', project.path('cur.cfg'))
  await project.ok('edit', append('cur.cfg'))
  assert.deepEqual(
    [project.text('v2.cfg'), readlinkSync(project.path('cur.cfg'))],
    ['a\nnew\n', 'v2.cfg'],
  )
})

test('a hard link is split, and the result says so', async (context) => {
  const project = await scratch(context, { a: 'a\n' })
  for (const name of ['b', 'c']) linkSync(project.path('a'), project.path(name))
  assert.match(
    (
      await project.ok('edit', {
        edits: ['a', 'b'].map((file_path) => ({ file_path, after: '$', text: file_path })),
      })
    ).text,
    /a was a hard link/,
  )
  assert.deepEqual(['a', 'b', 'c'].map(project.text), ['a\na\n', 'a\nb\n', 'a\n'])
})

test('modes and owners stay, a new file follows the umask, and a read-only file is refused', async (context) => {
  const project = await scratch(context, { script: 'a\n', secret: 'a\n', locked: 'a\n', plain: '' })
  for (const [name, mode] of [
    ['script', 0o755],
    ['secret', 0o600],
    ['locked', 0o444],
  ])
    chmodSync(project.path(name), mode)
  if (process.getuid?.() === 0) chownSync(project.path('secret'), 1234, 1234)
  const identity = (name) =>
    ['mode', 'uid', 'gid'].map((field) => statSync(project.path(name))[field])
  for (const name of ['script', 'secret']) {
    const before = identity(name)
    await project.ok('edit', append(name))
    assert.deepEqual(identity(name), before)
  }
  await project.ok('write', { file_path: 'new', content: '' })
  assert.deepEqual(identity('new'), identity('plain'))
  await project.refused('READ_ONLY_FILE', 'edit', append('locked'))
})

test(
  'the state is readable by its owner alone, and none of it is in the work tree',
  { skip: lacks.modes },
  async (context) => {
    const project = await scratch(context, { a: 'a\n' })
    await project.ok('edit', append('a'))
    for (const name of ['', ...readdirSync(project.stateDir, { recursive: true })])
      assert.equal(statSync(join(project.stateDir, name)).mode & 0o077, 0, name)
    assert.deepEqual(Object.keys(project.tree()), ['a'])
  },
)

test(
  'a FIFO, a device, a folder and a link loop are refused without being opened',
  { skip: lacks.specialFiles },
  async (context) => {
    const project = await scratch(context, { 'folder/a': '' })
    execFileSync('mkfifo', [project.path('pipe')])
    symlinkSync('loop', project.path('loop'))
    for (const file_path of ['pipe', '/dev/zero'])
      await project.refused('NOT_A_FILE', 'read', { file_path })
    for (const file_path of ['pipe', 'folder', 'folder/a/b'])
      await project.refused('NOT_A_FILE', 'write', { file_path, content: 'x' })
    await project.refused('NOT_A_FILE', 'grep', { pattern: 'x', path: 'pipe' })
    await project.refused('IO_ERROR', 'read', { file_path: 'loop' })
    await project.refused('NOT_FOUND', 'read', { file_path: 'missing' })
  },
)

test('no write leaves the root, by dots, by a link or by a dangling link', async (context) => {
  const project = await scratch(context)
  mkdirSync(join(project.base, 'outside'))
  symlinkSync('../outside', project.path('out'))
  symlinkSync('../outside/new', project.path('dangling'))
  for (const file_path of ['../outside/x', join(project.base, 'outside/x'), 'out/x', 'dangling'])
    await project.refused('OUTSIDE_ROOT', 'write', { file_path, content: 'x' })
  assert.deepEqual(readdirSync(join(project.base, 'outside')), [])
})

test('no write enters .git, however it is spelled', async (context) => {
  const project = await scratch(context, { '.git/config': 'a\n' })
  for (const file_path of ['.git/hooks/x', '.GIT/config', 'sub/.git', '.git./x', 'GIT~1/x'])
    await project.refused('PROTECTED_PATH', 'write', { file_path, content: 'x' })
  await project.refused('PROTECTED_PATH', 'edit', append('.git/config'))
  await project.ok('write', { file_path: '.github/.gitignore', content: 'x' })
  assert.ok(existsSync(project.path('.github/.gitignore')))
})

test('no write enters .git through a link', async (context) => {
  const project = await scratch(context, { '.git/config': 'a\n' })
  symlinkSync('.git', project.path('alias'))
  await project.refused('PROTECTED_PATH', 'write', { file_path: 'alias/hooks/x', content: 'x' })
})

test('a 5 MB line and a million lines give bounded results, and can be edited', async (context) => {
  const project = await scratch(context, {
    wide: `${'x'.repeat(5_000_000)}needle\n`,
    tall: 'same\n'.repeat(1_000_000),
  })
  const wide = await project.ok('read', { file_path: 'wide' })
  assert.ok(wide.text.length < 2500 && /cut/.test(wide.text))
  assert.ok(
    (await project.ok('edit', { file_path: 'wide', old_string: 'needle', new_string: 'pin' })).text
      .length < 2500,
  )
  assert.ok(project.text('wide').endsWith('xpin\n'))
  const anchors = await project.anchors('tall', { offset: 500_000, limit: 1_000_000 })
  assert.equal(anchors.length, 2000)
  await project.edit('tall', { replace: anchors[0], text: 'this' })
  assert.equal(project.bytes('tall').indexOf('this'), 499_999 * 5)
})

test('a file past the size limit is refused', async (context) => {
  const project = await scratch(context, { huge: '' })
  truncateSync(project.path('huge'), 300 * 1024 * 1024)
  assert.equal((await project.call('read', { file_path: 'huge' })).code, 'TOO_LARGE')
})
