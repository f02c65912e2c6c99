import assert from 'node:assert/strict'
import { chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { test } from 'node:test'
import { anchorOf, rowsIn } from '../support/rows.js'
import { numberedLines, scratch } from '../support/scratch.js'
import { git } from './git.js'
import { creation, diffOf, envelope } from './support.js'

const MIXED = envelope(
  '*** Add File: new/g',
  '+added',
  '*** Delete File: old/gone',
  '*** Update File: f',
  '*** Move to: moved',
  '@@',
  ' line 1',
  '-line 2',
  '+two',
)

test('anchors survive a patch and its rename, and the result shows new ones', async (context) => {
  const folder = await scratch(context, { f: numberedLines(20), 'old/gone': 'x\n' })
  const anchors = await folder.anchors('f')
  const result = await folder.ok('patch_apply', { patch: MIXED })
  assert.match(result.text, /^#\d+ Patched 3 files\.\n/)
  await folder.edit(
    'moved',
    { replace: anchors[14], text: 'fifteen' },
    { replace: anchorOf(result, 'two'), text: 'TWO' },
  )
  assert.equal(
    folder.text('moved'),
    numberedLines(20).replace('line 15', 'fifteen').replace('line 2\n', 'TWO\n'),
  )
})

test('one undo takes back the whole patch after a restart, and no undo file is left', async (context) => {
  const folder = await scratch(context, { f: numberedLines(5), 'old/gone': 'x\n' })
  chmodSync(folder.path('old/gone'), 0o750)
  chmodSync(folder.path('old'), 0o700)
  const before = folder.tree()
  await folder.ok('patch_apply', { patch: MIXED })
  assert.deepEqual(Object.keys(folder.tree()), ['moved', 'new/', 'new/g'])
  await folder.restart()
  await folder.ok('undo_last_edit')
  assert.deepEqual(folder.tree(), before)
})

test('undo removes no folder through a link that has since taken the place of a new one', async (context) => {
  const folder = await scratch(context)
  await folder.ok('patch_apply', { patch: creation('d/sub/f') + creation('g') })
  rmSync(folder.path('d'), { recursive: true })
  mkdirSync(folder.path('mine/sub'), { recursive: true })
  symlinkSync('mine', folder.path('d'))
  await folder.ok('undo_last_edit')
  assert.deepEqual(Object.keys(folder.tree()), ['d', 'mine/', 'mine/sub/'])
})

test('the patch may come as input or diff, and start from cwd', async (context) => {
  const folder = await scratch(context, { 'sub/keep': '' })
  await folder.ok('patch_apply', { input: creation('f') })
  await folder.ok('patch_apply', { diff: creation('g'), cwd: 'sub' })
  assert.deepEqual(Object.keys(folder.tree()), ['f', 'sub/', 'sub/g', 'sub/keep'])
  await folder.refused('OUTSIDE_ROOT', 'patch_apply', { patch: creation('h'), cwd: '..' })
  await folder.refused('NOT_FOUND', 'patch_apply', { patch: creation('h'), cwd: 'typo' })
})

test('the tools recount, unless patch.strict is set', async (context) => {
  const patch = diffOf('f', '@@ -1 +1 @@', '-a', '+b', '+c')
  await (
    await scratch(context, { f: 'a\n' }, { patch: { strict: true } })
  ).refused('PATCH_MALFORMED', 'patch_apply', { patch })
  const folder = await scratch(context, { f: 'a\n' })
  assert.match((await folder.ok('patch_apply', { patch })).text, /Note: Recounted/)
  assert.equal(folder.text('f'), 'b\nc\n')
})

test('a refusal shows the expected lines, and actual rows whose anchors work', async (context) => {
  const folder = await scratch(context, { f: 'host = x\nport = 2\n' })
  const refusal = await folder.refused('PATCH_CONFLICT', 'patch_apply', {
    patch: diffOf('f', '@@', ' host = x', '-port = 1', '+port = 3'),
  })
  assert.match(
    refusal.text,
    /^Nothing was written\. f: hunk 1 .*\nExpected:\n {2}host = x\n {2}port = 1\nFound:\nf:1-2\n/,
  )
  await folder.edit('f', { replace: anchorOf(refusal, 'port = 2'), text: 'port = 3' })
})

test('a big patch is folded', async (context) => {
  const folder = await scratch(context)
  const files = Array.from({ length: 100 }, (_, index) => [
    `*** Add File: f${index}`,
    ...numberedLines(50, '+line').trimEnd().split('\n'),
  ])
  const { text, value } = await folder.ok('patch_apply', { patch: envelope(...files.flat()) })
  assert.ok(
    value.files.length === 100 && rowsIn(text).length <= 200 && text.includes('40 more files'),
    text,
  )
})

test('dry run, stat and reverse write nothing; git accepts the reverse, from before or after', async (context) => {
  const folder = await scratch(context, {
    f: `top\r\n${numberedLines(9).replaceAll('\n', '\r\n')}`,
    'old/gone': 'x\n',
  })
  const before = folder.tree()
  assert.match(
    (await folder.ok('patch_dry_run', { patch: MIXED })).text,
    /^Dry run: nothing was written/,
  )
  assert.equal(
    (await folder.ok('patch_stat', { patch: MIXED })).text,
    '3 files, +2 -1\ncreated new/g +1 -0\ndeleted old/gone +0 -0\nrenamed f to moved +1 -1',
  )
  const early = await folder.ok('patch_reverse', { patch: MIXED })
  assert.deepEqual(folder.tree(), before)
  for (const isLate of [false, true]) {
    await folder.ok('patch_apply', { patch: MIXED })
    git(
      folder.root,
      ['apply'],
      (isLate ? await folder.ok('patch_reverse', { patch: MIXED }) : early).text,
    )
    assert.deepEqual(folder.tree(), before)
  }
})

test('with no files to go by, a patch is reversed as it is written', async (context) => {
  const folder = await scratch(context)
  const { value } = await folder.ok('patch_reverse', {
    patch: diffOf('f', '@@ -3 +3,2 @@', '-a', '+b', '+c'),
  })
  assert.equal(value.patch, `diff --git a/f b/f\n${diffOf('f', '@@ -3,2 +3 @@', '-b', '-c', '+a')}`)
  await folder.refused('UNSUPPORTED', 'patch_reverse', { patch: envelope('*** Delete File: f') })
})
