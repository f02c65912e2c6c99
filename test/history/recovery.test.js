// Recovery takes back only what Linework wrote, and only if it stopped part-way.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { appendFileSync, readdirSync, renameSync } from 'node:fs'
import { test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { commitAll, git } from '../support/git.js'
import { runPatchUntil } from '../support/interrupted-patch.js'
import { wasKilled } from '../support/platform.js'
import { scratch } from '../support/scratch.js'

const FILES = { f: 'a\n', g: 'a\n', h: 'a\n', gone: 'a\n' }
const EDITS = ['f', 'g', 'h']
  .map((name) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-a\n+b\n`)
  .join('')
const DELETE = '--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n'
const texts = (project) => ['f', 'g', 'h'].map(project.text)

test('a patch that was killed after its last rename stands, whatever has happened to its files since', async (context) => {
  const project = await scratch(context, FILES)
  assert.ok(wasKilled(runPatchUntil(project, EDITS, { call: 'renameSync', nth: 3, when: 'after' })))
  appendFileSync(project.path('f'), 'mine\n')
  assert.match((await project.ok('grep', { pattern: 'b' })).text, /it stands/)
  assert.deepEqual(texts(project), ['b\nmine\n', 'b\n', 'b\n'])
})

test('a half-applied patch is rolled back after its project has moved, and leaves no staging file', async (context) => {
  const project = await scratch(context, FILES)
  const creates = ['x', 'y'].map((name) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+new\n`)
  assert.ok(wasKilled(runPatchUntil(project, creates.join(''), { call: 'renameSync', nth: 2 })))
  const root = `${project.root}-moved`
  renameSync(project.root, root)
  const workspace = await openWorkspace({ root, stateDir: project.stateDir })
  context.after(() => workspace.close())
  assert.match((await workspace.session('s').call('read', { file_path: 'f' })).text, /rolled back/)
  assert.deepEqual(readdirSync(root).toSorted(), Object.keys(FILES).toSorted())
})

const EARLY_ENDS = {
  'killed while staging': [EDITS + DELETE, { call: 'fchmodSync', nth: 2 }],
  'killed before its first rename': [EDITS, { call: 'renameSync', nth: 1 }],
  'killed before its first delete': [EDITS + DELETE, { call: 'unlinkSync', nth: 1 }],
  'stopped by a full disk, on which the journal fails too': [
    EDITS + DELETE,
    { call: 'fchmodSync', nth: 2, end: 'ENOSPC' },
  ],
}
for (const [name, [patch, stop]] of Object.entries(EARLY_ENDS)) {
  test(`after a patch was ${name}, the same change by git is left alone`, async (context) => {
    const project = await scratch(context, FILES)
    commitAll(project.root)
    assert.notEqual(runPatchUntil(project, patch, stop).status, 0)
    execFileSync('git', ['apply'], { cwd: project.root, input: patch })
    git(project.root, 'commit', '-am', 'Apply')
    assert.match((await project.ok('read', { file_path: 'f' })).text, /was interrupted/)
    assert.deepEqual(
      [texts(project), git(project.root, 'status', '--short')],
      [['b\n', 'b\n', 'b\n'], ''],
    )
  })
}

test('a half-applied patch is rolled back although `git clean` has taken its staging files', async (context) => {
  const project = await scratch(context, FILES)
  commitAll(project.root)
  runPatchUntil(project, EDITS, { call: 'renameSync', nth: 2 })
  git(project.root, 'clean', '-fd')
  await project.ok('read', { file_path: 'f' })
  assert.deepEqual(texts(project), ['a\n', 'a\n', 'a\n'])
})

test('a closed terminal leaves the patch whole or absent, before the process exits', async (context) => {
  const project = await scratch(context, FILES)
  const { status, signal } = runPatchUntil(project, EDITS, {
    call: 'renameSync',
    nth: 2,
    end: 'SIGHUP',
  })
  assert.deepEqual(
    [signal, new Set(texts(project)), Object.keys(project.tree()).length],
    [null, new Set([status === 0 ? 'b\n' : 'a\n']), 4],
  )
})
