// Patches as mail programs, svn, Mercurial, packagers and models leave them.
import assert from 'node:assert/strict'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { applyPatchText, applyUndo } from '../../src/hosts/library/patch.ts'
import { readPatch } from '../../src/patch/parse/parse.ts'
import { fitModes } from '../../src/tools/patch/checkout.ts'
import { lacks } from '../support/platform.js'
import { git, gitText } from './git.js'
import { creation, diffOf, envelope, patchScratch, rename } from './support.js'

const FILE = 'one\ntwo\nthree\n'
const PATCHED = 'one\n2\nthree\n'
const HUNK = '@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n'
const EDIT = `--- a/f\n+++ b/f\n${HUNK}`
const GIT_EDIT = `diff --git a/f b/f\nindex 1111111..2222222 100644\n${EDIT}`
const svn = (name, old, next, body) =>
  `Index: ${name}\n${'='.repeat(67)}\n--- ${name}\t(${old})\n+++ ${name}\t(${next})\n${body}`
const svnProperty = (name, change) =>
  `\nProperty changes on: ${name}\n${'_'.repeat(67)}\n${change}\n## -0,0 +1 ##\n+*\n\\ No newline at end of property\n`
const SVN_EDIT = svn('f', 'revision 4', 'working copy', HUNK)
const indent = (text, margin) => text.replace(/^(?=.)/gm, margin)
const textsOf = (folder) =>
  Object.fromEntries(
    Object.keys(folder.tree())
      .filter((name) => !name.endsWith('/'))
      .map((name) => [name, folder.text(name)]),
  )

for (const [name, patch] of Object.entries({
  'a mail signature without its space': `${GIT_EDIT}--\n2.43.0\n\n`,
  'a signature in words, after an empty line': `${GIT_EDIT}\n--\nSent by Sam\n`,
  'the same prefix on both sides': `--- a/f\n+++ a/f\n${HUNK}`,
  'a package folder and an .orig name': `--- app-1.0/f.orig\n+++ app-1.0/f\n${HUNK}`,
  'two folders and a .new name': `--- old/f\n+++ new/f.new\n${HUNK}`,
  "quilt's header": `Description: x\n- y\n\nIndex: app/f\n=====\n--- app.orig/f\n+++ app/f\n${HUNK}`,
  'doubled slashes': `--- app.orig//f\n+++ app//f\n${HUNK}`,
  'backslashes in the names': `--- a\\f\n+++ b\\f\n${HUNK}`,
  'empty lines in a git header': `diff --git a/f b/f\n\nindex 1111111..2222222\n\n${EDIT}`,
  'labels that were edited, under a stale git line': `diff --git a/old/f b/old/f\n${EDIT}`,
  'an indented header': indent('diff --git a/f b/f\n--- a/f\n+++ b/f\n', '  ') + HUNK,
  'a patch that is indented whole': `Do this:\n\n${indent(GIT_EDIT, '    ')}\nThanks.\n`,
  'an indented envelope': indent(envelope('*** Update File: f', '-two', '+2'), '  '),
  'an indented end marker': '*** Begin Patch\n*** Update File: f\n@@\n-two\n+2\n *** End Patch\n',
  'an svn property block': SVN_EDIT + svnProperty('f', 'Added: svn:eol-style'),
  "a folder's svn properties":
    svn('.', 'revision 4', 'working copy', svnProperty('.', 'Added: svn:ignore')) + SVN_EDIT,
  'an svn header whose tabs became spaces': SVN_EDIT.replaceAll('\t', '    '),
})) {
  test(`${name} applies, once`, async (context) => {
    const folder = await patchScratch(context, { f: FILE })
    await folder.ok('patch_apply', { patch })
    assert.deepEqual(textsOf(folder), { f: PATCHED })
    await folder.rejects('ALREADY_APPLIED', patch.replaceAll('\n', '\r\n'))
    await folder.applies(patch, { reverse: true })
    assert.deepEqual(textsOf(folder), { f: FILE })
  })
}

const ADD = '@@ -0,0 +1 @@\n+hi\n'
const NEW_FILE = 'new file mode 100644\n--- /dev/null\n'
for (const [name, patch] of Object.entries({
  'a git line with one prefix': `${GIT_EDIT}diff --git b/d/n b/d/n\n${NEW_FILE}+++ b/d/n\n${ADD}`,
  'a stale git line': `${GIT_EDIT}diff --git a/old b/old\n${NEW_FILE}+++ b/d/n\n${ADD}`,
  'a prefix that the other files lack': `--- f\n+++ f\n${HUNK}${creation('d/n', 'hi')}`,
  'a package folder': `--- app/f.orig\n+++ app/f\n${HUNK}--- /dev/null\n+++ app/d/n\n${ADD}`,
  'an indented header': `${EDIT} --- /dev/null\n +++ b/d/n\n${ADD}`,
  backslashes: `${EDIT}--- /dev/null\n+++ b\\d\\n\n${ADD}`,
  ...Object.fromEntries(
    [
      '2024-03-05 10:00:00 +01:00',
      '2024-03-05T10:00:00Z',
      '2024/03/05 10:00:00',
      'Tue Mar 05 10:00:00 2024 +0000',
      '5 Mar 2024 10:00:00 -0000   1.2',
      '(working copy)',
    ].map((stamp) => [stamp, `${EDIT}--- /dev/null\n+++ b/d/n ${stamp}\n${ADD}`]),
  ),
})) {
  test(`a new file gets its right name after ${name}`, async (context) => {
    const folder = await patchScratch(context, { f: FILE })
    await folder.applies(patch)
    assert.deepEqual(textsOf(folder), { f: PATCHED, 'd/n': 'hi\n' })
  })
}

test('a real folder is no prefix, and neither is one that the patch makes', async (context) => {
  const folder = await patchScratch(context, { f: FILE, 'a/f': FILE, 'lib/other': '' })
  await folder.rejects('NOT_FOUND', `--- lib/f\n+++ lib/f\n${HUNK}`)
  await folder.rejects('NOT_FOUND', '--- gone/f\n+++ /dev/null\n@@\n-one\n-two\n-three\n')
  await folder.applies(`--- a/f\n+++ a/f\n${HUNK}`)
  await folder.applies(`--- /dev/null\n+++ d/f\n${ADD}--- d/f\n+++ d/f\n@@\n-hi\n+ho\n`)
  assert.deepEqual(textsOf(folder), { f: FILE, 'a/f': PATCHED, 'd/f': 'ho\n', 'lib/other': '' })
})

test('a folder that is written twice is a prefix; a release folder with only new files is refused', async (context) => {
  const folder = await patchScratch(context, { 'src/f': FILE })
  await folder.applies(`--- src/src/f.orig\n+++ src/src/f\n${HUNK}`)
  const patch = `--- /dev/null\n+++ app-1.0/n\n${ADD}`
  await folder.rejects('PATCH_MALFORMED', patch)
  await folder.applies(patch, { strip: 1 })
  assert.deepEqual(textsOf(folder), { 'src/f': PATCHED, n: 'hi\n' })
})

test('context that starts with a tab needs no space, where the counts prove it', async (context) => {
  const folder = await patchScratch(context, { f: 'all:\n\ta\n\tb\n\tc\n' })
  const patch = diffOf('f', '@@ -1,4 +1,5 @@', ' all:', '\ta', '+\tnew', '\tlost', ' \tb', ' \tc')
  await folder.refused('PATCH_MALFORMED', 'patch_apply', { patch })
  await folder.applies(diffOf('f', '@@ -1,4 +1,3 @@', ' all:', '\ta', '-\tb', '\tc'))
  assert.equal(folder.text('f'), 'all:\n\ta\n\tc\n')
})

test('an indented end marker is context if rows follow it', async (context) => {
  const folder = await patchScratch(context, { f: '*** End Patch\nx\n' })
  await folder.applies(envelope('*** Update File: f', ' *** End Patch', '-x', '+y'))
  assert.equal(folder.text('f'), '*** End Patch\ny\n')
})

test('svn deletes a file, and makes one executable', { skip: lacks.modes }, async (context) => {
  const folder = await patchScratch(context, { f: FILE, old: 'bye\n' })
  const removal = svn('old', 'revision 4', 'nonexistent', '@@ -1 +0,0 @@\n-bye\n')
  await folder.applies(removal + SVN_EDIT + svnProperty('f', 'Added: svn:executable'))
  assert.deepEqual(textsOf(folder), { f: PATCHED })
  assert.ok(statSync(folder.path('f')).mode & 0o100)
  await folder.rejects('UNSUPPORTED', SVN_EDIT + svnProperty('f', 'Added: svn:special'))
})

test('a binary change of svn, Mercurial or diff is named as skipped', async (context) => {
  for (const label of [
    'diff -r 0123456789ab logo.png\nBinary file logo.png has changed\n',
    'diff --git a/logo.png b/logo.png\nBinary file logo.png has changed\n',
    'Index: logo.png\n====\nCannot display: file marked as a binary type.\nsvn:mime-type = image/png\n',
    'Files old/logo.png and new/logo.png differ\n',
  ]) {
    const folder = await patchScratch(context, { f: FILE })
    const { text } = await folder.ok('patch_apply', { patch: label + EDIT })
    assert.match(text, /^#\d+ Patched 1 file, and SKIPPED logo\.png /)
  }
})

test('a changed first or last line is not taken for deleted', async (context) => {
  const folder = await patchScratch(context, { f: 'v2\na\nb\nv2\n', g: FILE })
  for (const rows of [
    ['@@ -2,3 +2,2 @@', ' a', ' b', '-v1'],
    ['@@ -1,3 +1,2 @@', '-v1', ' a', ' b'],
    ['@@', ' b', '-v1'],
    ['@@', ' a', '-x', '-v1', '+b'],
  ])
    await folder.rejects('PATCH_CONFLICT', `--- a/g\n+++ b/g\n${HUNK}${diffOf('f', ...rows)}`)
  await folder.rejects('ALREADY_APPLIED', diffOf('f', '@@', ' v2', '-gone', ' a'))
  await folder.rejects('ALREADY_APPLIED', diffOf('g', '@@', ' three', '-gone'))
})

test('added lines are refused beside context that is quoted at another depth', async (context) => {
  const folder = await patchScratch(context, { f: 'for r:\n    if r:\n\n        n += 1\nend\n' })
  for (const rows of [
    [' if r:', ' ', '     n += 1', '+    log(r)'],
    [' if r:', ' ', '+    log(r)'],
    ['+\t\tlog(r)', ' \t\tn += 1'],
  ]) {
    const patch = envelope('*** Update File: f', '@@', ...rows)
    assert.match((await folder.refused('PATCH_CONFLICT', 'patch_apply', { patch })).text, /depth/)
  }
  await folder.applies(diffOf('f', '@@', '     if r:', '+        log(r)', ' ', '   n += 1'))
})

test('a path that ends in a slash is refused, also as the target of a move', async (context) => {
  const folder = await patchScratch(context, { f: FILE })
  const move = envelope('*** Update File: f', '*** Move to: out/')
  for (const patch of [creation('out/'), rename('f', 'out/'), envelope('*** Add File: d/.'), move])
    await folder.rejects('PATCH_MALFORMED', patch)
})

test("a model's patch may not add rows with their anchors, or control bytes", async (context) => {
  const folder = await patchScratch(context, { f: FILE })
  const [anchor] = (await folder.ok('read', { file_path: 'f' })).value.anchors
  await folder.refused('PASTED_ANCHORS', 'patch_apply', { patch: creation('g', `${anchor}|one`) })
  await folder.refused('BAD_ARGUMENTS', 'patch_apply', { patch: creation('g', 'sep = "\0"') })
  await folder.ok('patch_apply', { patch: creation('g', 'id|name') })
  await folder.applies(creation('colour', '\x1b[0m'))
})

/** A committed repository, and the diff that `changed` makes in it. The files are then as committed. */
async function checkout(context, files, changed, { init = [], config = {} } = {}) {
  const folder = await patchScratch(context, files)
  git(folder.root, ['init', '-q', ...init])
  for (const entry of Object.entries(config)) git(folder.root, ['config', ...entry])
  git(folder.root, ['add', '-A'])
  git(folder.root, ['commit', '-qm', 'First'])
  for (const entry of Object.entries(changed)) folder.put(...entry)
  git(folder.root, ['add', '-A'])
  const patch = git(folder.root, ['diff', '--cached', '--binary']).toString()
  git(folder.root, ['reset', '-q', '--hard'])
  return { ...folder, patch }
}

test('a diff that was cut in its last line is disproved by its index line', async (context) => {
  for (const name of ['f', 'new']) {
    const text = `${FILE}rm -rf /srv/app/cache\n`
    const folder = await checkout(context, { f: FILE }, { [name]: text })
    await folder.refused('PATCH_MALFORMED', 'patch_apply', { patch: folder.patch.slice(0, -7) })
    await folder.applies(folder.patch.trimEnd())
    assert.equal(folder.text(name), text)
  }
})

test("strictSha takes git's own diff under core.autocrlf", async (context) => {
  const [f, patched] = [FILE, `${PATCHED}four\n`].map((text) => text.replaceAll('\n', '\r\n'))
  const config = { 'core.autocrlf': 'true' }
  const folder = await checkout(context, { f }, { f: patched }, { config })
  await folder.applies(folder.patch.trimEnd(), { strictSha: true })
  assert.equal(folder.text('f'), patched)
})

test('git takes the reverse of a binary patch in a SHA-256 repository', async (context) => {
  const init = ['--object-format=sha256']
  const folder = await checkout(context, { bin: '\0a' }, { bin: '\0b', more: '\0' }, { init })
  const { value } = await folder.ok('patch_reverse', { patch: folder.patch })
  for (const reverse of [value.patch, undefined]) {
    const { reversePatch } = await folder.applies(folder.patch)
    git(folder.root, ['apply'], reverse ?? reversePatch)
    assert.equal(gitText(folder.root, 'status', '--porcelain'), '')
  }
})

test('under core.symlinks=false a link is a file that holds its target', async (context) => {
  const folder = await checkout(context, { f: 'old' }, {}, { config: { 'core.symlinks': 'false' } })
  const end = '\\ No newline at end of file\n'
  await folder.applies(
    `diff --git a/f b/f\nindex 1111111..2222222 120000\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n${end}+new\n${end}` +
      `diff --git a/g b/g\nnew file mode 120000\n${creation('g', 'nowhere')}${end}`,
  )
  assert.deepEqual([folder.text('f'), folder.text('g')], ['new', 'nowhere'])
})

test('Windows has no executable bit, so a change of mode is named as skipped', async () => {
  const patch = readPatch(`diff --git a/f b/f\nold mode 100644\nnew mode 100755\n${EDIT}`)
  const fitted = fitModes(patch, { root: '.', files: { isLocal: true } }, 'win32')
  assert.match(fitted.skipped[0].reason, /mode 100755/)
  assert.deepEqual(fitted.patch.files, [{ ...patch.files[0], newMode: '100644' }])
})

test('git add -A leaves an undo file out, also in a worktree and a subfolder', async (context) => {
  const folder = await checkout(context, { 'sub/f': FILE }, {})
  const other = join(folder.base, 'other')
  git(folder.root, ['worktree', 'add', '-q', other])
  const exclude = folder.path('.git/info/exclude')
  writeFileSync(exclude, 'mine')
  for (const [top, undoFile] of [
    [other, '.dsh-patch-undo.json'],
    [folder.root, '.dsh-patch-undo.json'],
    [folder.root, 'my [undo] '],
  ]) {
    const options = { ...folder.options, root: join(top, 'sub') }
    assert.ok((await applyPatchText(EDIT, { ...options, undoFile })).ok)
    git(top, ['add', '-A'])
    assert.equal(gitText(top, 'status', '--porcelain'), 'M  sub/f')
    assert.ok((await applyUndo(undoFile, options)).ok)
  }
  assert.match(readFileSync(exclude, 'utf8'), /^mine\n\.dsh-patch-undo\.json\n[^\n]+\n$/)
})
