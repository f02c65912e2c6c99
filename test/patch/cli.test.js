import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { environmentFor, LINEWORK, linework } from '../support/cli.js'
import { lacks, wasKilled } from '../support/platform.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { repositoryFor } from './git.js'
import { creation, diffOf, rename } from './support.js'
import { writeTree } from './trees.js'

const CHANGE = diffOf('f', '@@ -1 +1 @@', '-a', '+b')
const UNDO_FILE = '.dsh-patch-undo.json'

function dshPatch(folder, words, input, env) {
  const preload = env ? ['--import', new URL('interrupt.js', import.meta.url).href] : []
  return spawnSync(process.execPath, [...preload, join(LINEWORK, '../dsh-patch.cjs'), ...words], {
    cwd: folder.root,
    input,
    env: environmentFor(folder, env),
    encoding: 'utf8',
  })
}

test('apply, undo and the exit codes', async () => {
  const folder = scratchFolder({ f: 'a\n' })
  const statusOf = (words, input = CHANGE) => dshPatch(folder, words, input).status
  assert.deepEqual(
    [statusOf(['dry-run', '-']), statusOf(['apply', '--dry-run', '-']), Object.keys(folder.tree())],
    [0, 0, ['f']],
  )
  assert.deepEqual([statusOf(['apply', '-']), folder.text('f')], [0, 'b\n'])
  const again = dshPatch(folder, ['apply', '-'], CHANGE)
  assert.deepEqual([again.status, again.stdout], [1, ''])
  assert.match(again.stderr, /^Nothing was written\.\nThe patch is already applied/)
  assert.deepEqual([statusOf(['undo', UNDO_FILE]), folder.text('f')], [0, 'a\n'])
  for (const words of [
    [],
    ['apply'],
    ['apply', '-', '--fuzz', 'x'],
    ['apply', '-', '--out', 'x'],
    ['apply', '-', '--what'],
  ])
    assert.equal(statusOf(words), 2, words.join(' '))
  assert.equal(statusOf(['apply', 'missing.patch']), 1)

  rmSync(folder.path(UNDO_FILE))
  const skipping = await linework(folder, ['patch', 'apply', '-', '--no-undo', '--json'], {
    input: `${CHANGE}Binary files a/x and b/x differ\n`,
  })
  assert.deepEqual(
    [skipping.status, JSON.parse(skipping.stdout).skipped[0].path, Object.keys(folder.tree())],
    [3, 'x', ['f']],
  )
})

test('-R, -p, --recount, --root, --undo-file, reverse --out and stat', () => {
  const folder = scratchFolder({
    'sub/f': 'b\nc\n',
    change: diffOf('x/f', '@@ -1,5 +1,5 @@', '-a', '+b', ' c'),
  })
  const common = ['change', '-p', '2', '--root', 'sub']
  assert.match(dshPatch(folder, ['apply', ...common]).stderr, /Patch line 3/)
  assert.equal(dshPatch(folder, ['reverse', ...common, '--recount', '--out', 'back']).stdout, '')
  assert.match(folder.text('back'), /^diff --git a\/f b\/f\n.*\n-b\n\+a\n c\n$/s)
  assert.equal(
    dshPatch(folder, ['apply', '-R', ...common, '--recount', '--undo-file', 'saved']).status,
    0,
  )
  assert.deepEqual(
    [folder.text('sub/f'), JSON.parse(readFileSync(folder.path('saved'))).version],
    ['a\nc\n', 1],
  )

  const empty = scratchFolder()
  assert.equal(
    dshPatch(empty, ['stat', '-'], CHANGE + creation('g')).stdout,
    '2 files, +2 -1\nedited f +1 -1\ncreated g +1 -0\n',
  )
  assert.equal(existsSync(empty.stateDir), false)
})

/** A patch with every kind of step, and the trees on both sides of it. */
async function everyKind(context) {
  const folder = await scratch(context)
  const repository = repositoryFor(folder)
  const text = (words) => ({ bytes: Buffer.from(`${words}\n`) })
  const kept = { 'real/f': text('mine'), 'real/sub/f': text('mine too') }
  const old = {
    ...kept,
    f: text('a'),
    'from/x': text('moves'),
    file: text('file'),
    'folder/in/f': text('in'),
    link: { link: 'real' },
    'to-link/sub/f': text('gone'),
  }
  const next = {
    ...kept,
    f: { ...text('b'), executable: true },
    'to/x': text('moves'),
    'file/f': text('1'),
    folder: text('2'),
    'link/sub/f': text('3'),
    'to-link': { link: 'real' },
  }
  const [before, after] = [old, next].map((tree) => {
    writeTree(folder.root, new Map(Object.entries(tree)))
    repository.commit()
    return folder.tree()
  })
  return {
    folder,
    before,
    after,
    patch: repository.run('show'),
    reset: () => writeTree(folder.root, new Map(Object.entries(old))),
  }
}

test('killed before any step, the next run leaves the tree wholly before or wholly after', async (context) => {
  const { folder, before, patch, reset } = await everyKind(context)
  let halfDone = 0
  for (let step = 1; ; step++) {
    reset()
    if (!wasKilled(dshPatch(folder, ['apply', '-'], patch, { STEP: step, SIGNAL: 'SIGKILL' })))
      break
    const wreck = folder.tree()
    halfDone += Number(!isDeepStrictEqual(wreck, before))
    await folder.ok('patch_dry_run', { patch: creation('other') })
    assert.deepEqual(folder.tree(), wreck)
    assert.match(
      (await folder.ok('read', { file_path: 'real/f' })).text,
      /was interrupted.*rolled back\./,
    )
    assert.deepEqual(folder.tree(), before, `step ${step}`)
  }
  assert.ok(halfDone > 15, `${halfDone} kills left work half done`)
})

test('killed again while recovering, the next run still finishes', async (context) => {
  const { folder, before, patch, reset } = await everyKind(context)
  for (const step of [2, 5, 8, 11, 14, 17, 20, 23]) {
    reset()
    assert.ok(wasKilled(dshPatch(folder, ['apply', '-'], patch, { STEP: 28, SIGNAL: 'SIGKILL' })))
    dshPatch(folder, ['apply', '-'], diffOf('real/f', '@@', '-no', '+such'), {
      STEP: step,
      SIGNAL: 'SIGKILL',
    })
    await folder.ok('read', { file_path: 'real/f' })
    assert.deepEqual(folder.tree(), before, `step ${step}`)
  }
})

test('recovery waits neither for an undo file outside the root, nor on a read-only file that the patch moved', async (context) => {
  const folder = await scratch(context, { x: 'x\n', y: 'y\n' })
  chmodSync(folder.path('x'), 0o444)
  const before = folder.tree()
  const words = ['apply', '-', '--undo-file', join(folder.base, 'undo.json')]
  dshPatch(folder, words, rename('x', 'y') + rename('y', 'z'), { STEP: 8, SIGNAL: 'SIGKILL' })
  assert.deepEqual([folder.text('y'), folder.text('z')], ['x\n', 'y\n'])
  await folder.ok('read', { file_path: 'x' })
  assert.deepEqual(folder.tree(), before)
})

test('recovery leaves alone a file that someone has changed since', async (context) => {
  const { folder, before, patch, reset } = await everyKind(context)
  reset()
  dshPatch(folder, ['apply', '-'], patch, { STEP: 28, SIGNAL: 'SIGKILL' })
  folder.put('f', 'mine\n')
  assert.match(
    (await folder.ok('read', { file_path: 'real/f' })).text,
    /except in .*\/f, which someone has changed/,
  )
  assert.deepEqual([folder.text('f'), { ...folder.tree(), f: before.f }], ['mine\n', before])
})

test(
  'Ctrl-C leaves the tree wholly before or wholly after, before the process exits',
  { skip: lacks.signals },
  async (context) => {
    const { folder, before, after, patch, reset } = await everyKind(context)
    const statuses = new Set()
    for (const step of [1, 9, 15, 21, 99]) {
      reset()
      const { status } = dshPatch(folder, ['apply', '-', '--no-undo'], patch, {
        STEP: step,
        SIGNAL: 'SIGINT',
      })
      assert.deepEqual(folder.tree(), status === 0 ? after : before, `step ${step}`)
      statuses.add(status)
    }
    assert.deepEqual(
      [...statuses].toSorted((left, right) => left - right),
      [0, 1],
    )
  },
)

test('an undo after a kill stops at the interrupted patch, whichever call recovered it', async () => {
  const both = CHANGE.replaceAll('/f', '/g') + CHANGE.replaceAll('/f', '/h')
  for (const [undo, readsFirst] of [
    ['undo'],
    ['patch', 'undo'],
    ['call', 'undo_last_edit', '{}'],
  ].flatMap((words) => [
    [words, false],
    [words, true],
  ])) {
    const folder = scratchFolder({ f: 'a\n', g: 'a\n', h: 'a\n' })
    dshPatch(folder, ['apply', '-'], CHANGE)
    const before = folder.tree()
    assert.ok(wasKilled(dshPatch(folder, ['apply', '-'], both, { STEP: '5', SIGNAL: 'SIGKILL' })))
    if (readsFirst) await linework(folder, ['read', 'f', '--session', 'other'])
    const { status, stdout, stderr } = await linework(folder, undo)
    assert.deepEqual([status, folder.tree()], [1, before], undo.join(' '))
    assert.match(stdout + stderr, /#2 never finished/)
    await linework(folder, undo)
    assert.equal(folder.text('f'), 'a\n')
  }
})

test('a half of an interrupted patch that recovery must leave can still be shown', async () => {
  const folder = scratchFolder({ f: 'a\n', g: 'a\n' })
  dshPatch(folder, ['apply', '-', '--no-undo'], CHANGE + CHANGE.replaceAll('/f', '/g'), {
    STEP: '4',
    SIGNAL: 'SIGKILL',
  })
  folder.put('f', `${folder.text('f')}mine\n`)
  assert.match((await linework(folder, ['undo'])).stderr, /except in .*`linework show 1`/)
  assert.deepEqual([folder.text('f'), folder.text('g')], ['b\nmine\n', 'a\n'])
  assert.match((await linework(folder, ['show', '1'])).stdout, /-.*a\n.*\+.*b\n/)
  assert.match((await linework(folder, ['redo', '1'])).stderr, /#1 never finished/)
})

test('a small patch that would copy a large file many times is refused', () => {
  const folder = scratchFolder({ f: 'a\n'.repeat(5_000_000) })
  const copies = Array.from(
    { length: 30 },
    (_, name) => `diff --git a/f b/${name}\nsimilarity index 100%\ncopy from f\ncopy to ${name}\n`,
  ).join('')
  assert.match(
    dshPatch(folder, ['apply', '-'], copies).stderr,
    /^Nothing was written\.\nThe patch would add over 256 MiB/,
  )
})
