// A project is not a path.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openContext } from '../../src/hosts/library/context.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { linework } from '../support/cli.js'
import { commitAll, git } from '../support/git.js'
import { numberedLines, scratch, scratchFolder } from '../support/scratch.js'

const TEXT = 'first own line\nsecond own line\n'

async function callAt({ stateDir }, root, tool, args) {
  const workspace = await openWorkspace({ root, stateDir })
  const session = workspace.session('agent')
  session.beginTurn({ turn: 1, prompt: 'A private request' })
  return session.call(tool, args).finally(() => workspace.close())
}

const promptAt = async (folder, root) =>
  (await callAt(folder, root, 'backstory', { path: 'a.txt' })).value.lines[0].origin?.prompt

async function projectWithHistory(hasGit) {
  const folder = scratchFolder()
  if (hasGit) commitAll(folder.root, 'First')
  await callAt(folder, folder.root, 'write', { file_path: 'a.txt', content: TEXT })
  return folder
}

for (const hasGit of [true, false]) {
  test(`history and undo follow a moved ${hasGit ? 'repository' : 'folder'}, and what takes its place gets none`, async () => {
    const folder = await projectWithHistory(hasGit)
    const moved = join(folder.base, 'moved')
    fs.renameSync(folder.root, moved)
    folder.put('a.txt', TEXT)
    if (hasGit) commitAll(folder.root, 'Another project')
    assert.equal(await promptAt(folder, folder.root), undefined)
    assert.equal((await callAt(folder, folder.root, 'undo_last_edit')).code, 'NOTHING_TO_UNDO')
    assert.equal(await promptAt(folder, moved), 'A private request')
    assert.ok((await callAt(folder, moved, 'undo_last_edit')).ok)
    assert.deepEqual([fs.existsSync(join(moved, 'a.txt')), folder.text('a.txt')], [false, TEXT])
  })
}

for (const keepsFolder of [false, true]) {
  test(`another project that is cloned ${keepsFolder ? 'into the emptied folder' : 'to the same path'} inherits nothing`, async () => {
    const [folder, other] = [await projectWithHistory(true), scratchFolder({ 'a.txt': TEXT })]
    commitAll(other.root, 'Another project')
    for (const name of keepsFolder ? ['.git', 'a.txt'] : ['.'])
      fs.rmSync(folder.path(name), { recursive: true })
    git(folder.base, 'clone', other.root, folder.root)
    assert.equal(await promptAt(folder, folder.root), undefined)
    assert.match((await linework(folder, ['log'])).stdout, /^No change is recorded/)
  })
}

test('a new clone of the same project keeps its origins, and the old copy keeps its undo', async () => {
  const folder = await projectWithHistory(true)
  commitAll(folder.root)
  const old = join(folder.base, 'old')
  fs.renameSync(folder.root, old)
  git(folder.base, 'clone', old, folder.root)
  assert.equal(await promptAt(folder, folder.root), 'A private request')
  assert.ok((await callAt(folder, old, 'undo_last_edit', { id: 1 })).ok)
  assert.match((await linework(folder, ['log'])).stdout, /^#1 (?!.*undone)/)
})

test('an anchor from the top folder names no other line inside a nested repository', async () => {
  const folder = scratchFolder({ 'top.txt': 'top\n', 'nested/a.txt': numberedLines(5) })
  const cwd = folder.path('nested')
  for (const root of [cwd, folder.root]) commitAll(root)
  const anchorsOf = async (args, options) =>
    JSON.parse((await linework(folder, ['read', ...args, '--json'], options)).stdout).value.anchors
  const [third] = await anchorsOf(['nested/a.txt', '--offset', '3'])
  await anchorsOf(['a.txt'], { cwd })
  assert.equal(
    (
      await linework(
        folder,
        ['call', 'edit', JSON.stringify({ file_path: 'a.txt', delete: third })],
        { cwd },
      )
    ).status,
    1,
  )
  assert.equal(folder.text('nested/a.txt'), numberedLines(5))
})

test('while one root is in mid-write, only those that overlap it wait', async (context) => {
  const project = await scratch(context, { 'one/inner/a': '', 'two/a': '' })
  const write = async (name) => {
    const workspace = await openWorkspace({ root: project.path(name), stateDir: project.stateDir })
    return workspace
      .session('agent')
      .call(
        'write',
        { file_path: 'new', content: '' },
        { signal: AbortSignal.timeout(name === 'two' ? 30_000 : 200) },
      )
      .finally(() => workspace.close())
  }
  const { store, root } = openContext({ root: project.path('one'), stateDir: project.stateDir })
  const results = await store.folderLocks.hold(root, () =>
    Promise.all(['two', 'one/inner', '.'].map(write)),
  )
  await store.close()
  assert.deepEqual(
    results.map(({ code }) => code),
    [undefined, 'CANCELLED', 'CANCELLED'],
  )
})

test('a read neither waits for a parser, nor for a lock once it is cancelled', async (context) => {
  const project = await scratch(context, { 'big.js': 'f(1)\n'.repeat(20_000), a: 'a\n' })
  const order = []
  const rewrite = project
    .ok('ast_edit', { pattern: 'f($A)', rewrite: 'g($A)', path: 'big.js' })
    .then(() => order.push('rewrite'))
  await new Promise((resolve) => setTimeout(resolve, 30))
  await project
    .as('other')
    .ok('read', { file_path: 'a' })
    .then(() => order.push('read'))
  await rewrite
  assert.deepEqual(order, ['read', 'rewrite'])

  const { store } = openContext(project)
  const held = Promise.withResolvers()
  const holding = store.exclusive(() => held.promise, assert.fail)
  const cancel = new AbortController()
  setTimeout(() => cancel.abort(), 20)
  await assert.rejects(store.exclusive(assert.fail, assert.fail, cancel.signal), {
    name: 'AbortError',
  })
  held.resolve()
  await holding
  await store.close()
})

/** A repository with two linked worktrees, in each of which the terminal has written a file of its own. */
async function withWorktrees(parent) {
  const folder = scratchFolder({ '.gitignore': 'trees\n' })
  commitAll(folder.root)
  const at = (name) => join(folder.root, parent, name)
  const run = async (name, ...words) => (await linework(folder, words, { cwd: at(name) })).stdout
  for (const name of ['one', 'two']) {
    git(folder.root, 'worktree', 'add', at(name))
    await run(name, 'call', 'write', JSON.stringify({ file_path: 'a.txt', content: `${name}\n` }))
  }
  const move = (from, to) => git(folder.root, 'worktree', 'move', at(from), at(to))
  return { folder, at, run, move }
}

for (const parent of ['..', 'trees']) {
  test(`undo and anchors follow a worktree that moves in ${parent}, and one that takes its place gets neither`, async () => {
    const { folder, at, run, move } = await withWorktrees(parent)
    const anchorIn = async (name) =>
      JSON.parse(await run(name, 'read', 'a.txt', '--json')).value.anchors[0]
    const anchor = await anchorIn('one')
    move('one', 'moved')
    git(folder.root, 'worktree', 'add', '--detach', at('one'))
    fs.writeFileSync(at('one/a.txt'), 'one\n')
    await run('one', 'undo')
    assert.equal(await anchorIn('moved'), anchor)
    await run('moved', 'undo')
    assert.deepEqual(
      ['moved', 'one', 'two'].map((name) => fs.existsSync(at(`${name}/a.txt`))),
      [false, true, true],
    )
  })
}

test('worktrees that swap places, or are moved without git, each keep their undo', async () => {
  const { folder, at, run, move } = await withWorktrees('..')
  for (const [from, to] of ['one spare', 'two one', 'spare two'].map((pair) => pair.split(' ')))
    move(from, to)
  assert.match(await run('one', 'undo'), /#2/)
  fs.renameSync(at('two'), at('moved'))
  await linework(folder, ['log'])
  assert.match(await run('moved', 'undo'), /#1/)
  git(at('moved'), 'worktree', 'repair')
  await run('moved', 'redo')
  assert.equal(fs.readFileSync(at('moved/a.txt'), 'utf8'), 'one\n')
})

test('a new worktree with the name of a removed one gets none of its undo', async () => {
  const { folder, at, run } = await withWorktrees('..')
  git(folder.root, 'worktree', 'remove', '--force', at('one'))
  git(folder.root, 'worktree', 'add', '--detach', at('other/one'))
  fs.writeFileSync(at('other/one/a.txt'), 'one\n')
  await run('other/one', 'undo')
  assert.ok(fs.existsSync(at('other/one/a.txt')))
})

for (const losesTemporary of [false, true]) {
  test(`an anchor names no other line after the state folder ${losesTemporary ? 'and the temporary one are' : 'is'} deleted`, async () => {
    const folder = scratchFolder({ a: numberedLines(30) })
    const temporary = join(folder.base, 'tmp')
    const env = { TMPDIR: temporary, TEMP: temporary }
    const read = async () =>
      JSON.parse((await linework(folder, ['read', 'a', '--json'], { env })).stdout).value.anchors
    const old = await read()
    fs.rmSync(folder.stateDir, { recursive: true })
    folder.put('a', `new\n${numberedLines(30)}`)
    if (losesTemporary) fs.rmSync(temporary, { recursive: true })
    else await read()
    for (const anchor of [old[2], old[2], old[9]]) {
      const edit = JSON.stringify({ file_path: 'a', delete: anchor })
      assert.equal((await linework(folder, ['call', 'edit', edit], { env })).status, 1)
    }
    assert.ok((await read()).every((anchor) => anchor.length === 2 && !old.includes(anchor)))
  })
}
