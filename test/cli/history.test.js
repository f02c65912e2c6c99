import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { execute } from '../../src/engine/execute.ts'
import { undoTurnAction } from '../../src/tools/files/undo-turn.ts'
import { openContext } from '../../src/hosts/library/context.ts'
import { linework } from '../support/cli.js'
import { commitAll, git } from '../support/git.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { inStore } from '../support/store.js'

const writeFromTerminal = (project, file_path, content) =>
  linework(project, ['call', 'write', JSON.stringify({ file_path, content })])
const withoutTimes = (text) => text.replaceAll(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, 'TIME')

test('log says when, who, why and which files, from any folder of the repository', async (context) => {
  const project = await scratch(context, { 'src/a.txt': 'one\n' })
  git(project.root, 'init')
  assert.match((await linework(project, ['log'])).stdout, /^No change is recorded/)
  assert.equal(existsSync(project.stateDir), false)

  project.workspace().session('agent').beginTurn({ turn: 14, prompt: 'Count\n  on' })
  await project.edit('src/a.txt', { replace: (await project.anchors('src/a.txt'))[0], text: 'two' })
  await writeFromTerminal(project, 'b.txt', 'b\n')
  await linework(project, ['undo'])
  const log = async (...words) =>
    withoutTimes((await linework(project, ['log', ...words], { cwd: project.path('src') })).stdout)
  const rows = [
    '#3  TIME  undo of #2  cli',
    '    deleted b.txt',
    '#2  TIME  write  cli  (undone)',
    '    created b.txt',
    '#1  TIME  edit  agent turn 14',
    '    > Count on',
    '    edited src/a.txt',
  ]
  const page = (...chosen) => `${chosen.join('\n')}\n`
  assert.equal(await log(), page(...rows))
  assert.equal(await log('a.txt'), page(...rows.slice(4)))
  assert.equal(await log('--session', 'cli', '--before', '3'), page(...rows.slice(2, 4)))
  assert.equal(await log('-n', '1'), page(...rows.slice(0, 2), '(More: --before 3)'))
  const { time, ...first } = JSON.parse(await log('--json')).entries.at(-1)
  const files = [{ path: 'src/a.txt', action: 'edited' }]
  assert.deepEqual(first, {
    id: 1,
    session: 'agent',
    turn: 14,
    prompt: 'Count\n  on',
    tool: 'edit',
    kind: 'change',
    state: 'in effect',
    files,
  })
  assert.match((await linework(project, ['show', '1'])).stdout, /^ {4}> Count\n {4}> {3}on$/m)
  assert.ok(Date.parse(time) <= Date.now())
})

test('show prints a diff that git can apply, whatever has happened to the files since', async (context) => {
  const files = { 'a.txt': 'one\ntwo\nthree', 'b.txt': 'x\n' }
  const project = await scratch(context, files)
  const [a, b] = [await project.anchors('a.txt'), await project.anchors('b.txt')]
  await project.edit('a.txt', { replace: a[1], text: '2' }, { file_path: 'b.txt', delete: b[0] })
  await project.ok('write', { file_path: 'new.txt', content: 'fresh\n' })
  const expected = project.tree()
  project.put('a.txt', 'something else\n')

  const copy = scratchFolder(files)
  for (const words of [['show', '#1'], ['show']])
    execFileSync('git', ['apply'], {
      cwd: copy.root,
      input: (await linework(project, words)).stdout,
    })
  assert.deepEqual(copy.tree(), expected)
  assert.deepEqual(
    JSON.parse((await linework(project, ['show', '1', '-U', '0', '--json'])).stdout).files[0]
      .hunks[0].lines,
    ['-two', '+2'],
  )
})

test("undo and redo walk the terminal's own changes, and stop at another session's", async (context) => {
  const project = await scratch(context, {})
  await writeFromTerminal(project, 'first.txt', '1\n')
  await project.ok('write', { file_path: 'agent.txt', content: 'a\n' })
  await writeFromTerminal(project, 'last.txt', '3\n')
  const after = async (...words) => [
    (await linework(project, words)).status,
    Object.keys(project.tree()).join(' '),
  ]

  assert.deepEqual(await after('undo'), [0, 'agent.txt first.txt'])
  const refused = await linework(project, ['undo'])
  assert.equal(refused.status, 1)
  assert.match(
    refused.stderr,
    /^Nothing was written\. The newest change, #2, is another session's \(agent\)\. .*`linework undo 2`/,
  )
  assert.deepEqual(await after('undo', '2'), [0, 'first.txt'])
  for (const repeated of ['2', '5'])
    assert.deepEqual(await after('undo', repeated), [1, 'first.txt'])
  assert.deepEqual(await after('redo'), [0, 'agent.txt first.txt'])
  assert.deepEqual(await after('redo', '2'), [1, 'agent.txt first.txt'])
  assert.deepEqual(await after('redo'), [0, 'agent.txt first.txt last.txt'])

  await project.ok('write', { file_path: 'more.txt', content: 'm\n' })
  assert.deepEqual(await after('undo', '--session', 'agent'), [0, 'agent.txt first.txt last.txt'])
  assert.deepEqual(await after('redo'), [1, 'agent.txt first.txt last.txt'])
})

test('undo keeps later work, and refuses where it overlaps', async (context) => {
  const project = await scratch(context, { 'a.txt': 'one\ntwo\nthree\nfour\n' })
  await project.edit('a.txt', { replace: (await project.anchors('a.txt'))[0], text: 'ONE' })
  project.put('a.txt', 'mine\ntwo\nthree\nfour\n')
  assert.equal(
    JSON.parse((await linework(project, ['undo', '1', '--json'])).stdout).code,
    'UNDO_CONFLICT',
  )
  project.put('a.txt', 'ONE\ntwo\nthree\nmine\n')
  await linework(project, ['undo', '1'])
  assert.equal(project.text('a.txt'), 'one\ntwo\nthree\nmine\n')
})

test("one change's number does not move the others of a turn that was undone as a whole", async (context) => {
  const project = await scratch(context, {})
  project.workspace().session('agent').beginTurn({ turn: 1 })
  for (const file_path of ['a.txt', 'b.txt'])
    await project.ok('write', { file_path, content: 'x\n' })
  const site = openContext({ root: project.root, stateDir: project.stateDir })
  await execute({ ...site, session: { id: 'agent' }, turn: () => undefined }, undoTurnAction, 1, {
    reader: 'person',
  })
  await site.store.close()

  assert.match((await linework(project, ['log'])).stdout, /^#3 .* undo of #1, #2 /)
  assert.match(
    (await linework(project, ['redo', '1'])).stderr,
    /tied to #2 by one undo\. `linework redo 3`/,
  )
  assert.deepEqual(project.tree(), {})
  await linework(project, ['redo', '3'])
  assert.deepEqual(Object.keys(project.tree()), ['a.txt', 'b.txt'])
})

test('an interrupted change is named and left alone, until a call that may write recovers it', async (context) => {
  const project = await scratch(context, {})
  await project.ok('write', { file_path: 'a.txt', content: 'one\n' })
  // This is what a kill between the last rename and the final record leaves.
  await inStore(project, (store) =>
    store.run("UPDATE entries SET state = 'publishing', finished = NULL"),
  )

  assert.match((await linework(project, ['log'])).stdout, /^#1 .*\(interrupted\)/)
  assert.match(
    (await linework(project, ['doctor'])).stdout,
    /^warn +store .*A change was interrupted/m,
  )
  assert.match((await linework(project, ['gc', '--days', '0'])).stdout, /undo copies were kept/)
  assert.match((await linework(project, ['read', 'a.txt'])).stdout, /it stands/)
  await linework(project, ['undo', '1'])
  assert.deepEqual(project.tree(), {})
})

test("another worktree's changes are not listed, and not undone", async (context) => {
  const project = await scratch(context, {})
  commitAll(project.root)
  git(project.root, 'worktree', 'add', '../second')
  await writeFromTerminal(project, 'a.txt', 'one\n')
  const inSecond = (...words) => linework(project, words, { cwd: project.path('../second') })
  assert.match((await inSecond('log')).stdout, /^No change is recorded/)
  assert.match((await inSecond('undo')).stderr, /nothing to undo/)
  assert.match((await inSecond('undo', '1')).stderr, /outside the root/)
  assert.equal(project.text('a.txt'), 'one\n')
})
