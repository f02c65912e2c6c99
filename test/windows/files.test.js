// What only Windows does with files and paths.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import fs from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { creation, diffOf } from '../patch/support.js'
import { linework } from '../support/cli.js'
import { IS_WINE, lacks } from '../support/platform.js'
import { anchorOf } from '../support/rows.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { until } from '../support/wait.js'
import { holdOpen } from './support.js'

const skip = lacks.windows
const append = (...names) => ({
  edits: names.map((file_path) => ({ file_path, after: '$', text: 'new' })),
})
const change = (name) => ({ patch: `--- ${name}\n+++ ${name}\n@@ -1 +1,2 @@\n+new\n a\n` })

/** Resolves once Windows has refused to replace the file. */
function refusalOf(context, path) {
  const { mock } = context.mock.method(fs, 'renameSync')
  return until(() => mock.calls.some((call) => call.error && call.arguments[1] === path))
}

test(
  'an edit waits for a file that is held open, with the event loop free',
  { skip },
  async (context) => {
    const project = await scratch(context, { a: 'a\n' })
    const release = await holdOpen(context, project.path('a'))
    await Promise.all([
      refusalOf(context, project.path('a')).then(release),
      project.ok('edit', append('a')),
    ])
    assert.equal(project.text('a'), 'a\nnew\n')
  },
)

test('a file that stays held is named, and the rest is rolled back', { skip }, async (context) => {
  const project = await scratch(context, { a: 'a\n', b: 'b\n' })
  await holdOpen(context, project.path('b'))
  const { text } = await project.refused('IO_ERROR', 'edit', append('a', 'b'))
  assert.match(text, /project\\b'\. Another program may have the file open/)
})

test(
  'a rollback waits too, and the next call finishes one that could not',
  { skip },
  async (context) => {
    for (const letsGo of [true, false]) {
      const project = await scratch(context, { a: 'a\n', b: 'b\n' })
      const before = project.tree()
      await holdOpen(context, project.path('b'))
      const calling = project.call('edit', append('a', 'b'))
      await until(() => project.text('a') !== 'a\n')
      const descriptor = fs.openSync(project.path('a'), 'r')
      await (letsGo ? refusalOf(context, project.path('a')) : calling)
      fs.closeSync(descriptor)
      assert.equal((await calling).code, letsGo ? 'IO_ERROR' : 'INTERRUPTED')
      if (!letsGo) assert.match((await project.ok('read', { file_path: 'a' })).text, /rolled back/)
      assert.deepEqual(project.tree(), before)
    }
  },
)

test('what the holder writes while an edit waits is kept', { skip }, async (context) => {
  const project = await scratch(context, { a: 'a\n' })
  const descriptor = fs.openSync(project.path('a'), 'a')
  const writing = refusalOf(context, project.path('a')).then(() => {
    fs.writeSync(descriptor, 'theirs\n')
    fs.closeSync(descriptor)
  })
  await Promise.all([writing, project.ok('edit', append('a'))])
  assert.equal(project.text('a'), 'a\ntheirs\nnew\n')
})

test(
  'a damaged store that is held open says so, and is set aside afterwards',
  { skip },
  async (context) => {
    const project = await scratch(context, { a: 'a\n' })
    await project.ok('edit', append('a'))
    await project.restart()
    const name = fs
      .readdirSync(project.stateDir, { recursive: true })
      .find((path) => path.endsWith('store.db'))
    fs.writeFileSync(join(project.stateDir, name), 'damage'.repeat(1000))
    // Unlike Node, SQLite opens a file so that it cannot be renamed.
    const other = new DatabaseSync(join(project.stateDir, name))
    const { text } = await project.refused('STORE_FAILED', 'edit', append('a'))
    assert.match(text, /store\.db is damaged, and cannot be set aside/)
    other.close()
    assert.match((await project.ok('edit', append('a'))).text, /was damaged and is now kept/)
  },
)

test('no tool makes a name that Windows programs cannot use', { skip }, async (context) => {
  const project = await scratch(context, { 'a.txt': 'a\n' })
  for (const name of ['nul', 'AUX.c', 'com1/x', 'b.txt.', 'c.txt ', 'a.txt:12', 'what?', 'a*/b']) {
    for (const [tool, callArguments] of [
      ['write', { file_path: name, content: 'x' }],
      ['edit', { edits: [{ rename: 'a.txt', to: name }] }],
      ['patch_apply', { patch: `--- /dev/null\n+++ "b/${name}"\n@@ -0,0 +1 @@\n+x\n` }],
    ]) {
      const { text } = await project.refused('BAD_ARGUMENTS', tool, callArguments)
      assert.match(text, /Windows cannot use the name/)
    }
  }
  for (const file_path of ['null.c', 'console', 'com10'])
    await project.ok('write', { file_path, content: '' })
})

test('every way to spell a path finds the one file', { skip }, async (context) => {
  const project = await scratch(context, { 'Src/a.ts': 'a\n' })
  const path = project.path('Src/a.ts')
  const slashed = path.replaceAll('\\', '/')
  const absolute = [path, path.toLowerCase(), slashed]
  const fromShell = [`/${slashed[0].toLowerCase()}${slashed.slice(2)}`]
  if (path.startsWith(homedir())) fromShell.push(`~\\${relative(homedir(), path)}`)
  for (const file_path of [...absolute, ...fromShell, 'src\\A.ts', '.\\src/a.ts'])
    assert.equal((await project.ok('read', { file_path })).value.path, 'Src/a.ts', file_path)
  for (const name of [...absolute, 'a\\src\\a.ts', 'SRC/A.TS']) {
    await project.ok('patch_apply', change(name))
    assert.deepEqual(fs.readdirSync(project.path('Src')), ['a.ts'])
    assert.equal(project.text('Src/a.ts'), 'new\na\n', name)
    await project.ok('undo_last_edit')
  }
  const cwd = project.root.toLowerCase()
  assert.match((await linework(project, ['log', 'src\\A.ts'], { cwd })).stdout, /Src\/a\.ts/)
})

test('a short 8.3 name is no second file, and no way round a guard', { skip }, async (context) => {
  const folder = scratchFolder({ 'state/settings.json': '{}\n', 'a long name.text': 'a\n' })
  const workspace = await openWorkspace({ root: folder.root, stateDir: folder.path('state') })
  context.after(() => workspace.close())
  const shortNameIn = (name) =>
    /\S+~\S+/.exec(execSync('dir /x /a-d', { cwd: folder.path(name) }))?.[0]
  if (!shortNameIn('.')) return context.skip('this disk has no short names')
  const { call } = workspace.session('agent')
  const patch = diffOf(`state/${shortNameIn('state')}`, '@@ -1 +1 @@', '-{}', '+{ }')
  assert.equal((await call('patch_apply', { patch })).code, 'PROTECTED_PATH')
  assert.match((await call('patch_apply', change(shortNameIn('.')))).text, /a long name\.text/)
  assert.equal(folder.text('a long name.text'), 'new\na\n')
})

test('a search takes backslashes in include', { skip }, async (context) => {
  const project = await scratch(context, { 'src/a.ts': 'x\n', 'src/a.js': 'x\n', 'b.ts': 'x\n' })
  const absolute = project.path('src\\*.ts')
  for (const include of [
    'src\\*.ts',
    '.\\src\\{a,b}.ts',
    absolute,
    absolute.toLowerCase().replaceAll('\\', '/'),
  ]) {
    const { value } = await project.ok('grep', { pattern: 'x', include })
    assert.deepEqual(
      value.files.map(({ path }) => path),
      ['src/a.ts'],
      include,
    )
  }
})

test('a search reaches another drive, and a write does not', { skip }, async (context) => {
  const project = await scratch(context)
  const parent = IS_WINE ? 'Z:\\tmp' : import.meta.dirname
  if (parent[0] === project.root[0]) return context.skip('needs a second drive')
  const other = fs.mkdtempSync(join(parent, 'linework-drive-'))
  context.after(() => fs.rmSync(other, { recursive: true }))
  fs.writeFileSync(join(other, 'a.txt'), 'needle\n')
  for (const path of [other, join(other, 'a.txt')])
    assert.match((await project.ok('grep', { pattern: 'needle', path })).text, /\|needle/)
  await project.refused('OUTSIDE_ROOT', 'edit', append(join(other, 'a.txt')))
})

test('a path past 260 characters is written, searched and undone', { skip }, async (context) => {
  const project = await scratch(context)
  const file_path = `${`${'d'.repeat(60)}/`.repeat(5)}a.txt`
  await project.ok('write', { file_path, content: 'needle\n' })
  assert.match((await project.ok('grep', { pattern: 'needle' })).text, /\|needle/)
  await project.ok('undo_last_edit')
  assert.deepEqual(project.tree(), {})
})

test('a root opens on a drive where the system cannot give a real path', async (context) => {
  const failure = Object.assign(new Error('EISDIR'), { code: 'EISDIR' })
  const { mock } = context.mock.method(fs.realpathSync, 'native', () => assert.fail(failure))
  const project = await scratch(context, { 'Src/a': 'a\n' })
  await project.ok('edit', append(skip ? 'Src/a' : 'SRC/A'))
  assert.deepEqual([project.text('Src/a'), mock.callCount() > 0], ['a\nnew\n', true])
})

test('a patch says that it skips the executable bit', { skip }, async (context) => {
  const project = await scratch(context, { f: 'a\n' })
  const patch = `diff --git a/f b/f\nold mode 100644\nnew mode 100755\ndiff --git a/g b/g\nnew file mode 100755\n${creation('g')}`
  const { text } = await project.ok('patch_apply', { patch })
  assert.match(text, /only its mode 100755, which this checkout cannot hold/)
  assert.doesNotMatch(text, /Edited/)
  await project.ok('undo_last_edit')
  assert.deepEqual(Object.keys(project.tree()), ['f'])
})

test('processes that work at once lose no edit, and share no anchor', async () => {
  const folder = scratchFolder({ 'inner/a': 'a\n' })
  // The two roots have a store each, so only the folder locks and the leases stand between them.
  const calls = ['.', 'inner', '.', 'inner'].map(async (root, index) => {
    const edit = { file_path: folder.path('inner/a'), after: '$', text: `line ${index}` }
    const { stdout } = await linework(folder, ['call', 'edit', JSON.stringify(edit)], {
      cwd: folder.path(root),
    })
    return anchorOf({ text: stdout }, edit.text)
  })
  assert.equal(new Set(await Promise.all(calls)).size, 4)
  assert.equal(folder.text('inner/a').match(/^line \d$/gm).length, 4)
})

test('the history of a linked worktree is found by path', async () => {
  const folder = scratchFolder({
    'src/a': 'a\n',
    '.git': 'gitdir: ../main/.git/worktrees/project\n',
    '../main/.git/HEAD': 'ref: refs/heads/main\n',
    '../main/.git/worktrees/project/HEAD': 'ref: refs/heads/other\n',
    '../main/.git/worktrees/project/commondir': '../..\n',
  })
  await linework(folder, ['call', 'edit', JSON.stringify(append('src/a'))])
  for (const words of [['log'], ['log', 'src']])
    assert.match((await linework(folder, words)).stdout, /src\/a/)
  const cwd = folder.path('../main')
  assert.doesNotMatch((await linework(folder, ['log', '.'], { cwd })).stdout, /src\/a/)
  await linework(folder, ['undo'])
  assert.equal(folder.text('src/a'), 'a\n')
})
