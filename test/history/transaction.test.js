import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { Store } from '../../src/system/store/store.ts'
import { callAndDie, diskFull } from '../support/faults.js'
import { lacks } from '../support/platform.js'
import { restartMachine } from '../support/restart.js'
import { scratch } from '../support/scratch.js'

const FILES = { a: 'a\n', 'sub/b': 'b\n', c: 'c\n' }
const EDIT_ALL = {
  edits: Object.keys(FILES).map((file_path) => ({ file_path, after: '$', text: 'new' })),
}

/** Runs `action` just before the `nth` call of an fs function. */
function intercept(context, name, nth, action) {
  const original = fs[name]
  let count = 0
  return context.mock.method(fs, name, (...parameters) => {
    if (++count === nth) action(...parameters)
    return original(...parameters)
  })
}

for (const operation of ['writeFileSync', 'fchmodSync', 'renameSync']) {
  test(`a full disk at any ${operation} leaves every file as it was, and no stray one`, async (context) => {
    for (const nth of [1, 2, 3]) {
      const project = await scratch(context, FILES)
      const anchors = await project.anchors('a')
      const failure = intercept(context, operation, nth, diskFull)
      assert.match(
        (await project.refused('IO_ERROR', 'edit', EDIT_ALL)).text,
        /^Nothing was written.*ENOSPC/,
      )
      failure.mock.restore()
      await project.refused('NOTHING_TO_UNDO', 'undo_last_edit')
      await project.edit('a', { delete: anchors[0] })
    }
  })
}

test('no file changes until the journal is synced, and none if that fails', async (context) => {
  const project = await scratch(context, FILES)
  const whenSynced = []
  const failing = context.mock.method(Store.prototype, 'durableTransaction', () => {
    whenSynced.push(Object.keys(FILES).map(project.text))
    throw Object.assign(new Error('EIO: i/o error'), { code: 'EIO', syscall: 'fdatasync' })
  })
  await project.refused('IO_ERROR', 'edit', EDIT_ALL)
  assert.deepEqual(whenSynced, [Object.values(FILES)])
  failing.mock.restore()
  await project.ok('edit', EDIT_ALL)
})

test('a folder that is swapped for a link after staging is not written through', async (context) => {
  const project = await scratch(context, FILES)
  const outside = join(project.base, 'outside')
  intercept(context, 'fchmodSync', 1, () =>
    queueMicrotask(
      () => (
        fs.renameSync(project.path('sub'), outside),
        fs.symlinkSync(outside, project.path('sub'))
      ),
    ),
  )
  assert.equal(
    (await project.call('edit', { file_path: 'sub/b', after: '$', text: 'new' })).ok,
    false,
  )
  assert.equal(fs.readFileSync(join(outside, 'b'), 'utf8'), 'b\n')
})

test('a failed create removes the folders that it made', async (context) => {
  const project = await scratch(context)
  intercept(context, 'renameSync', 1, diskFull)
  await project.refused('IO_ERROR', 'write', { file_path: 'x/y/z', content: '' })
})

test(
  'a staging file is never more readable than the file that it replaces',
  { skip: lacks.modes },
  async (context) => {
    const project = await scratch(context, { secret: '' })
    fs.chmodSync(project.path('secret'), 0o600)
    await project.anchors('secret')
    let mode
    intercept(
      context,
      'writeFileSync',
      1,
      (descriptor) => (mode = fs.fstatSync(descriptor).mode & 0o777),
    )
    await project.edit('secret', { after: '$', text: 'x' })
    assert.equal(mode, 0o600)
  },
)

test('a write by someone else between our read and our rename is kept, even at the same size', async (context) => {
  const project = await scratch(context, FILES)
  intercept(context, 'renameSync', 1, () => project.put('c', 'C\n'))
  await project.ok('edit', EDIT_ALL)
  assert.deepEqual(Object.keys(FILES).map(project.text), ['a\nnew\n', 'b\nnew\n', 'C\nnew\n'])
})

test(
  'a write that lands after the last check, in the file being replaced, is kept too',
  { skip: lacks.replacingOpenFiles },
  async (context) => {
    const project = await scratch(context, FILES)
    intercept(context, 'renameSync', 2, () => fs.appendFileSync(project.path('sub/b'), 'theirs\n'))
    await project.ok('edit', EDIT_ALL)
    assert.deepEqual(Object.keys(FILES).map(project.text), [
      'a\nnew\n',
      'b\ntheirs\nnew\n',
      'c\nnew\n',
    ])
    assert.equal(Object.keys(project.tree()).length, 4)
  },
)

test(
  'writes on both sides of a rename are both kept, one of them in a copy that the refusal names',
  { skip: lacks.replacingOpenFiles },
  async (context) => {
    const project = await scratch(context, { a: 'a\n' })
    intercept(context, 'renameSync', 1, () => fs.appendFileSync(project.path('a'), 'first\n'))
    intercept(context, 'fchmodSync', 2, () => fs.appendFileSync(project.path('a'), 'second\n'))
    const result = await project.call('edit', { file_path: 'a', after: '$', text: 'new' })
    assert.equal(result.code, 'INTERRUPTED')
    assert.equal(fs.readFileSync(/kept as (\S+):/.exec(result.text)[1], 'utf8'), 'a\nfirst\n')
    assert.equal(project.text('a'), 'a\nnew\nsecond\n')
  },
)

test('a file that appears while it is being created is not overwritten', async (context) => {
  const project = await scratch(context)
  intercept(context, 'fchmodSync', 1, () => project.put('a', 'theirs'))
  assert.equal((await project.call('write', { file_path: 'a', content: 'mine' })).code, 'NOT_READ')
  assert.equal(project.text('a'), 'theirs')
})

test('a rollback leaves alone a file that someone else has written since, and says so', async (context) => {
  const project = await scratch(context, FILES)
  intercept(context, 'renameSync', 3, () => (project.put('a', 'theirs\n'), diskFull()))
  const result = await project.call('edit', EDIT_ALL)
  assert.equal(result.code, 'INTERRUPTED')
  assert.doesNotMatch(result.text, /Nothing was written/)
  assert.deepEqual(Object.keys(FILES).map(project.text), ['theirs\n', 'b\n', 'c\n'])
})

test('a cancelled call ends wholly before', async (context) => {
  const project = await scratch(context, FILES)
  const before = project.tree()
  const controller = new AbortController()
  intercept(context, 'renameSync', 2, () => controller.abort())
  assert.equal(
    (
      await project
        .workspace()
        .session('agent')
        .call('edit', EDIT_ALL, { signal: controller.signal })
    ).code,
    'CANCELLED',
  )
  assert.deepEqual(project.tree(), before)
})

test('after a kill at any file operation, even of recovery itself, the next call leaves the tree wholly before or wholly after', async (context) => {
  const outcomes = new Set()
  for (let fatal = 1; fatal <= 12; fatal++) {
    const project = await scratch(context, FILES)
    const before = project.tree()
    assert.ok(callAndDie(project, fatal, 'edit', EDIT_ALL))
    if (fatal % 3 === 1) callAndDie(project, 2, 'read', { file_path: 'a' })
    await project.anchors('a')
    const isAfter = project.text('a') === 'a\nnew\n'
    outcomes.add(isAfter)
    if (isAfter) {
      assert.deepEqual(Object.keys(FILES).map(project.text), ['a\nnew\n', 'b\nnew\n', 'c\nnew\n'])
      await project.ok('undo_last_edit')
    }
    assert.deepEqual(project.tree(), before, `killed at ${fatal}`)
  }
  assert.equal(outcomes.size, 2)
})

test('recovery waits for a call that may write every path, and spares what someone has written since', async (context) => {
  const project = await scratch(context, { ...FILES, '.git/HEAD': 'ref: refs/heads/main\n' })
  assert.ok(callAndDie(project, 10, 'edit', EDIT_ALL))
  const halfway = project.tree()
  const narrow = await openWorkspace({ root: project.path('sub'), stateDir: project.stateDir })
  assert.match(
    (await narrow.session('x').call('read', { file_path: 'b' })).text,
    /interrupted and may be half applied/,
  )
  assert.equal(
    (await narrow.session('x').call('edit', { file_path: 'b', after: '$', text: 'x' })).code,
    'INTERRUPTED',
  )
  await narrow.close()
  assert.deepEqual(project.tree(), halfway)

  project.put('a', 'theirs\n')
  assert.match((await project.ok('read', { file_path: 'c' })).text, /rolled back, except in/)
  assert.deepEqual(Object.keys(FILES).map(project.text), ['theirs\n', 'b\n', 'c\n'])
})

test('an interrupted change keeps its bodies however old it is, and is not mentioned while its folder is gone', async (context) => {
  const project = await scratch(context, {
    ...Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`tree/${name}`, text])),
    'other/d': '',
    '.git/HEAD': 'ref: refs/heads/main\n',
  })
  const before = project.tree()
  assert.ok(callAndDie({ ...project, root: project.path('tree') }, 10, 'edit', EDIT_ALL))
  fs.renameSync(project.path('tree'), project.path('away'))
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() + 90 * 24 * 3_600_000 })
  const other = await openWorkspace({ root: project.path('other'), stateDir: project.stateDir })
  assert.equal((await other.session('x').call('read', { file_path: 'd' })).text, 'd is empty.')
  await other.close()
  fs.renameSync(project.path('away'), project.path('tree'))
  await project.anchors('other/d')
  assert.deepEqual(project.tree(), before)
})

test('a file that a power cut emptied is restored, but not one that someone emptied', async (context) => {
  const project = await scratch(context, FILES)
  await project.ok('edit', EDIT_ALL)
  const written = new Date(Date.now() - 500)
  for (const [name, time] of [
    ['a', written],
    ['c', new Date(Date.now() + 60_000)],
  ]) {
    fs.truncateSync(project.path(name))
    fs.utimesSync(project.path(name), time, time)
  }
  restartMachine(context)
  assert.match((await project.ok('read', { file_path: 'a' })).text, /restored from the journal/)
  assert.deepEqual(Object.keys(FILES).map(project.text), ['a\nnew\n', 'b\nnew\n', ''])
})

test('a file that another program holds open for a moment is tried again', async (context) => {
  const project = await scratch(context, FILES)
  intercept(context, 'renameSync', 2, () => {
    throw Object.assign(new Error('EBUSY: resource busy or locked'), {
      code: 'EBUSY',
      syscall: 'rename',
    })
  })
  await project.ok('edit', EDIT_ALL)
  assert.deepEqual(Object.keys(FILES).map(project.text), ['a\nnew\n', 'b\nnew\n', 'c\nnew\n'])
})
