import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { applyPatchText } from '../../src/hosts/library/patch.ts'
import { lacks } from '../support/platform.js'
import { scratchFolder, utf16 } from '../support/scratch.js'
import { repositoryFor } from './git.js'
import { creation, diffOf, envelope, patchScratch, rename } from './support.js'

const link = (name, target) =>
  `diff --git a/${name} b/${name}\nnew file mode 120000\n${creation(name, target)}\\ No newline at end of file\n`
const latin1 = (text) => Buffer.from(text, 'latin1')

test('an existing file is never overwritten by an add, a move or a copy', async (context) => {
  const folder = await patchScratch(context, { keep: 'mine\n', x: 'x\n' })
  const patches = [
    creation('keep'),
    rename('x', 'keep'),
    rename('x', 'keep', 'copy'),
    envelope('*** Add File: keep', '+new'),
    envelope('*** Update File: x', '*** Move to: keep', '-x', '+y'),
  ]
  for (const patch of patches) await folder.rejects('PATCH_CONFLICT', patch)
})

test('a delete is refused if the file holds more than the patch removes', async (context) => {
  const folder = await patchScratch(context, { f: 'a\nmine\n' })
  await folder.rejects('PATCH_CONFLICT', '--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n')
  await folder.rejects(
    'PATCH_CONFLICT',
    'diff --git a/f b/f\ndeleted file mode 100644\nindex e69de29..0000000\n',
  )
})

test('two files swap names, with their modes, and swap back', async (context) => {
  const folder = await patchScratch(context, { x: 'x\n', y: 'y\n' })
  chmodSync(folder.path('x'), 0o700)
  const before = folder.tree()
  const { reversePatch } = await folder.applies(rename('x', 'y') + rename('y', 'x'))
  assert.deepEqual(folder.tree(), { x: before.y, y: before.x })
  await folder.applies(reversePatch)
  assert.deepEqual(folder.tree(), before)
})

test("a mode change keeps the file's other bits", { skip: lacks.modes }, async (context) => {
  const folder = await patchScratch(context, { f: 'x\n' })
  chmodSync(folder.path('f'), 0o640)
  await folder.applies('diff --git a/f b/f\nold mode 100644\nnew mode 100755\n')
  assert.equal(statSync(folder.path('f')).mode & 0o777, 0o750)
})

test('operations on one path run in order, in either format', async (context) => {
  const folder = await patchScratch(context, { old: 'x\n' })
  await folder.applies(
    envelope(
      '*** Add File: f',
      '+a',
      '*** Update File: f',
      '*** Move to: d/g',
      '-a',
      '+b',
      `*** Delete File: ${folder.path('old')}`,
    ),
  )
  await folder.applies(
    diffOf('d/g', '@@ -1 +1 @@', '-b', '+c') +
      diffOf('d/g', '@@ -1 +1 @@', '-c', '+d') +
      creation('h') +
      rename('h', 'i'),
  )
  assert.deepEqual([Object.keys(folder.tree()), folder.text('d/g')], [['d/', 'd/g', 'i'], 'd\n'])
})

test('diff -ruN and diff -u apply', async (context) => {
  const folder = await patchScratch(context, { gone: 'x\n', 'sub dir/f': 'a\n', emptied: 'x\n' })
  const wanted = scratchFolder({ added: 'x\n', 'sub dir/f': 'b\n', emptied: '' })
  cpSync(folder.root, join(wanted.base, 'old'), { recursive: true })
  await folder.applies(
    spawnSync('diff', ['-ruN', 'old', 'project'], {
      cwd: wanted.base,
      env: { ...process.env, TZ: 'America/New_York' },
    }).stdout,
  )
  assert.deepEqual(folder.tree(), wanted.tree())
  await folder.applies(
    '--- added.orig\n+++ added\n@@ -1 +1 @@\n-x\n+y\n--- added\n+++ added.new\n@@ -1 +1 @@\n-y\n+z\n',
  )
  assert.equal(folder.text('added'), 'z\n')
})

test('a failure in the third file leaves all three, and no new folder', async (context) => {
  const folder = await patchScratch(context, { f: 'a\n', g: 'a\n' })
  const start = diffOf('f', '@@', '-a', '+b') + creation('new/dir/h')
  assert.equal(
    (
      await folder.rejects(
        'PATCH_CONFLICT',
        start + diffOf('g', '@@', '-x', '+y') + diffOf('missing', '@@', '-x', '+y'),
      )
    ).conflicts.length,
    2,
  )
  await folder.rejects('IO_ERROR', start + creation(`new/${'n'.repeat(300)}`))
  chmodSync(folder.path('g'), 0o444)
  await folder.rejects('READ_ONLY_FILE', start + diffOf('g', '@@', '-a', '+b'))
})

test('paths that leave the root, enter .git or pass through a symlink are refused', async (context) => {
  const folder = await patchScratch(context, { x: 'x\n', 'real/f': 'x\n' })
  const outside = join(folder.base, 'outside')
  mkdirSync(outside)
  symlinkSync(outside, folder.path('out'))
  symlinkSync('real', folder.path('in'))
  symlinkSync('x', folder.path('alias'))
  const refusals = {
    '../outside/f': 'OUTSIDE_ROOT',
    'out/f': 'OUTSIDE_ROOT',
    'in/f': 'OUTSIDE_ROOT',
    '.git/hooks/x': 'PROTECTED_PATH',
    '.GIT/config': 'PROTECTED_PATH',
  }
  for (const [path, code] of Object.entries(refusals)) {
    for (const patch of [
      creation(path),
      diffOf(path, '@@', '-x', '+y'),
      rename('x', path),
      rename(path, 'y', 'copy'),
      envelope(`*** Delete File: ${path}`),
    ])
      await folder.rejects(code, patch)
  }
  await folder.rejects('OUTSIDE_ROOT', `--- /dev/null\n+++ ${outside}/f\n@@ -0,0 +1 @@\n+x\n`)
  await folder.rejects('OUTSIDE_ROOT', link('d', outside) + creation('d/f'))
  await folder.rejects('OUTSIDE_ROOT', rename('out', 'moved') + creation('moved/f'))
  await folder.rejects('PATCH_CONFLICT', diffOf('alias', '@@', '-x', '+y'))
  assert.deepEqual(readdirSync(outside), [])
})

test('an absolute path may reach the root through a link', async (context) => {
  const folder = await patchScratch(context, { f: 'a\n' })
  symlinkSync(folder.root, join(folder.base, 'alias'))
  await folder.applies(envelope(`*** Update File: ${join(folder.base, 'alias', 'f')}`, '-a', '+b'))
  assert.equal(folder.text('f'), 'b\n')
})

test('a link that gives way to a folder is not written through, forwards or undone', async (context) => {
  const folder = await patchScratch(context, { 'real/f': 'mine\n', 'real/sub/g': 'mine\n' })
  mkdirSync(folder.path('real/empty'))
  symlinkSync('real', folder.path('d'))
  const before = folder.tree()
  await folder.ok('patch_apply', {
    patch: envelope(
      '*** Delete File: d',
      '*** Add File: d/f',
      '+new',
      '*** Add File: d/empty/g',
      '+new',
    ),
  })
  assert.deepEqual([folder.text('d/f'), folder.text('real/f')], ['new\n', 'mine\n'])
  const after = folder.tree()
  for (const [redo, tree] of [
    [false, before],
    [true, after],
    [false, before],
  ]) {
    await folder.ok('undo_last_edit', { redo })
    assert.deepEqual(folder.tree(), tree)
  }
})

test('a link that loops can give way to a folder, and come back', async (context) => {
  const folder = await patchScratch(context)
  symlinkSync('d', folder.path('d'))
  const before = folder.tree()
  await folder.rejects('OUTSIDE_ROOT', creation('d/sub/f'))
  await folder.ok('patch_apply', {
    patch: envelope('*** Delete File: d', '*** Add File: d/sub/f', '+new'),
  })
  for (const redo of [false, true, false]) await folder.ok('undo_last_edit', { redo })
  assert.deepEqual(folder.tree(), before)
})

test('a binary label and a text patch for a binary file are skipped, and named first', async (context) => {
  const folder = await patchScratch(context, { f: 'a\n', 'x.bin': 'a\n\0', 'y.png': '\0' })
  const patch = `${diffOf('f', '@@', '-a', '+b')}${diffOf('x.bin', '@@', '-a', '+b')}diff --git a/y.png b/y.png\nindex 1234567..89abcde 100644\nBinary files a/y.png and b/y.png differ\n`
  const { text, value } = await folder.ok('patch_apply', { patch })
  assert.match(text.split('\n')[0], /SKIPPED x\.bin .*y\.png/)
  assert.deepEqual(
    [value.skipped.map((file) => file.path), folder.text('f'), folder.text('x.bin')],
    [['x.bin', 'y.png'], 'b\n', 'a\n\0'],
  )
})

test('text that is not UTF-8 is patched only where no mixed encoding can result', async (context) => {
  const folder = await patchScratch(context, { f: latin1('caf\xe9\na\n'), utf8: 'café\na\n' })
  await folder.applies(diffOf('f', '@@', '-a', '+b'))
  await folder.applies(latin1(diffOf('f', '@@', ' caf\xe9', '-b', '+\xfc')))
  assert.deepEqual(
    (await folder.applies(diffOf('f', '@@ -2,0 +3 @@', '+é'))).skipped.map((file) => file.path),
    ['f'],
  )
  assert.deepEqual(
    (await folder.applies(latin1(diffOf('utf8', '@@', '-a', '+\xfc')))).skipped.map(
      (file) => file.path,
    ),
    ['utf8'],
  )
  assert.deepEqual(
    [folder.bytes('f'), folder.text('utf8')],
    [latin1('caf\xe9\n\xfc\n'), 'café\na\n'],
  )

  await folder.ok('read', { file_path: 'f', encoding: 'latin1' })
  await folder.ok('patch_apply', { patch: diffOf('f', '@@', ' café', '-ü', '+é') })
  assert.deepEqual(folder.bytes('f'), latin1('caf\xe9\n\xe9\n'))
  await folder.refused('ENCODING', 'patch_apply', { patch: diffOf('f', '@@', '-é', '+中') })
})

test('UTF-16 stays UTF-16, and its reverse restores it', async (context) => {
  const folder = await patchScratch(context, { f: utf16('hi\r\nyou\r\n') })
  const { reversePatch } = await folder.applies(diffOf('f', '@@ -1,2 +1,2 @@', '-hi', '+é', ' you'))
  assert.deepEqual(folder.bytes('f'), utf16('é\r\nyou\r\n'))
  await folder.applies(reversePatch)
  assert.deepEqual(folder.bytes('f'), utf16('hi\r\nyou\r\n'))
})

test('binary data and strictSha hold a file to its index line', async (context) => {
  const noise = Buffer.from(
    Array.from({ length: 4000 }, (_, index) => (index * index * 31 + (index >> 3)) % 251),
  )
  const folder = await patchScratch(context, { text: 'a\nb\n', bin: noise })
  const repository = repositoryFor(folder)
  repository.commit()
  folder.put('text', 'a\nc\n')
  folder.put('bin', Buffer.concat([noise, latin1('more')]))
  const [text, binary] = ['text', 'bin'].map((name) =>
    repository.run('diff', '--binary', name).toString(),
  )
  assert.match(binary, /^delta /m)
  folder.put('text', 'top\na\nb\n')
  folder.put('bin', noise.toReversed())
  await folder.rejects('PATCH_CONFLICT', text, { strictSha: true })
  await folder.rejects('PATCH_CONFLICT', binary)
  folder.put('bin', noise)
  await folder.rejects('PATCH_MALFORMED', binary.replace(/(^delta \d+\n.{8})./m, '$1!'))
  await folder.applies(text + binary)
  assert.deepEqual([folder.text('text'), folder.bytes('bin').length], ['top\na\nc\n', 4004])
})

test('a dry run reports the files and writes nothing; bad options are a report too', async (context) => {
  const folder = await patchScratch(context, {})
  const { files } = await folder.applies(creation('d/f'), { dryRun: true, undoFile: 'undo.json' })
  assert.deepEqual(
    [files, existsSync(folder.path('d')), existsSync(folder.path('undo.json'))],
    [[{ path: 'd/f', action: 'created', added: 1, removed: 0 }], false, false],
  )
  await folder.rejects('BAD_ARGUMENTS', creation('f'), { fuzz: -1 })
  await folder.rejects('BAD_ARGUMENTS', 42)
  assert.equal((await applyPatchText(creation('f'))).conflicts[0].code, 'BAD_ARGUMENTS')
})

test('two names without rename lines move nothing, and say so', async (context) => {
  const folder = await patchScratch(context, { f: 'a\n' })
  assert.match(
    (await folder.applies('--- a/f\n+++ b/g\n@@\n-a\n+b\n')).notes[0],
    /f keeps its name/,
  )
})

test('a file whose lines end in a lone CR is refused for that reason', async (context) => {
  const folder = await patchScratch(context, { f: 'a\rb\r' })
  assert.match(
    (await folder.rejects('PATCH_CONFLICT', diffOf('f', '@@', '-a', '+b'))).conflicts[0].message,
    /lone CR/,
  )
})
