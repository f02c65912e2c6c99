// Taking back a part of a command, or a command that took the whole project, and what is shown on the way.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { closeContext, terminalContext } from '../../src/hosts/library/context.ts'
import { redoTurnAction, runTurnAction } from '../../src/tools/files/undo-turn.ts'
import { linework } from '../support/cli.js'
import { project } from './support.js'

async function terminal(context, files, options) {
  const own = await project(context, files, options)
  const expecting =
    (wanted) =>
    async (...words) => {
      const { status, stdout, stderr } = await linework(own, words)
      assert.equal(status, wanted, stdout + stderr)
      return stdout + stderr
    }
  return { ...own, cli: expecting(0), refused: expecting(1) }
}

test('the command that a refusal advises reaches no more files than the one that was typed', async (context) => {
  const own = await terminal(context, { 'a b': 'a\n', '-c': 'c\n', d: 'd\n' })
  await own.cli('run', 'sh', '-c', 'echo x | tee -- "a b" -c d')
  assert.match(await own.refused('undo', 'a b'), /run `linework undo 1 'a b'`/)
  assert.match(await own.refused('undo', '--', '-c'), /run `linework undo 1 -- -c`/)
  assert.match(await own.refused('undo', '--keep', 'd'), /run `linework undo 1 --keep d`/)
  assert.match(await own.cli('undo', '1', '--', '-c'), /^#2 Undid part of #1\./)
  assert.deepEqual(['a b', '-c', 'd'].map(own.text), ['x\n', 'c\n', 'x\n'])
})

test('a file that an undo or a redo left out can still be moved, by its name', async (context) => {
  const own = await terminal(context, { a: 'a\n', b: 'b\n', c: 'c\n' })
  const texts = () => ['a', 'b', 'c'].map(own.text)
  await own.sh('echo work | tee a b c')
  await own.cli('run', 'git', 'reset', '--hard')
  own.put('a', 'mine\n')
  await own.cli('undo', '1', '--rest')
  assert.match(await own.refused('undo', '1'), /#1 is undone, but for a\..*`linework undo 1 PATH`/)
  assert.match(await own.refused('undo', '1', 'a'), /a has changed since/)
  own.put('a', 'a\n')
  await own.cli('undo', '1', 'a')
  assert.deepEqual(texts(), ['work\n', 'work\n', 'work\n'])
  assert.match(await own.refused('undo', '1', 'a'), /#1 is already undone/)
  await own.cli('redo', '1', '--keep', 'b')
  assert.deepEqual(texts(), ['work\n', 'work\n', 'c\n'])
  await own.cli('redo', '1', 'b')
  assert.deepEqual(texts(), ['work\n', 'b\n', 'c\n'])
})

test('a range does not bring back a file that was undone ahead of the rest of its command', async (context) => {
  const own = await terminal(context, { a: 'a\n', b: 'b\n' })
  await own.cli('run', 'sh', '-c', 'echo x | tee a b')
  await own.cli('undo', '1', 'a')
  await own.cli('undo', '1')
  await own.cli('run', 'touch', 'c')
  assert.match(await own.cli('diff', '--stat'), /^created c\n1 file/)
  await own.cli('undo', '--since', '1')
  assert.deepEqual(Object.keys(own.workTree()), ['a', 'b'])
  assert.deepEqual(['a', 'b'].map(own.text), ['a\n', 'b\n'])
})

test('repeating an undo of one file goes further back, and never flips it', async (context) => {
  const own = await terminal(context, { a: '0\n', b: '0\n' })
  for (const text of ['1', '2']) await own.cli('run', 'sh', '-c', `echo ${text} | tee a b`)
  assert.match(await own.refused('undo', '2', 'c'), /#2 did not touch .*c\./)
  for (const text of ['1\n', '0\n']) {
    await own.cli('undo', '-y', 'a')
    assert.deepEqual(['a', 'b'].map(own.text), [text, '2\n'])
  }
  await own.refused('undo', '-y', 'a')
  for (const text of ['1\n', '0\n']) {
    await own.cli('undo', '-y')
    assert.deepEqual(['a', 'b'].map(own.text), ['0\n', text])
  }
  await own.refused('undo', '-y')
})

test('an undo that found a command stashed can be tried again', async (context) => {
  const own = await terminal(context, { a: 'a\n' })
  await own.cli('run', 'sh', '-c', 'echo x >> a')
  await own.sh('git stash')
  await own.cli('undo', '1')
  await own.sh('git stash pop')
  await own.cli('undo', '1')
  assert.equal(own.text('a'), 'a\n')
})

for (const git of [true, false]) {
  test(`a command that deletes the whole ${git ? 'repository' : 'folder'} is undone from an empty one in its place`, async (context) => {
    const own = await terminal(context, { a: 'a\n', 'src/b': 'b\n' }, { git })
    own.put('a', 'work\n')
    const before = own.workTree()
    assert.match(await own.cli('run', 'rm', '-rf', own.root), /is gone.*make the folder again/)
    own.put('other', 'Another project\n')
    assert.match(await own.cli('log'), /^No change is recorded/)
    fs.rmSync(own.path('other'))
    await own.cli('undo', '1')
    assert.deepEqual(own.workTree(), before)
    assert.match(await own.cli('log'), /undo of #1/)
  })
}

test('a command that makes the project anew can be undone', async (context) => {
  const own = await terminal(context, { a: 'a\n' })
  const before = own.workTree()
  await own.cli('run', 'sh', '-c', 'rm -rf "$0"; mkdir "$0"; echo new > "$0/b"', own.root)
  await own.cli('undo', '1')
  assert.deepEqual(own.workTree(), before)
})

test('the history stays with a project that an undo made again', async (context) => {
  const own = await terminal(context, { a: 'a\n' })
  own.turn()
  await own.run(`rm -rf '${own.root}'`)
  await own.undoTurn()
  assert.equal(own.text('a'), 'a\n')
  assert.match(await own.cli('log'), /undo of #1/)
})

test('the backup of a secret or ignored file is not shown either', async (context) => {
  const own = await project(context, { '.gitignore': 'local.json\n', open: 'a\n' })
  for (const name of ['secrets.yml', 'local.json', '.env']) own.put(name, 'HIDDEN=a\n')
  await own.run('sed -i.bak s/a/b/ secrets.yml local.json open; cp .env .env~; cp .env env.orig')
  const { text } = await own.session().call('changes', { id: 1 })
  assert.doesNotMatch(text, /HIDDEN/)
  assert.match(text, /created open\.bak \+1\n@@/)
})

test('changes names a new mode, and bad input gets its cause', async (context) => {
  const own = await terminal(context, { a: 'a\n', b: 'b\n' })
  own.turn()
  await own.run('chmod 755 a')
  const { text } = await own.session().call('changes', { id: 1 })
  assert.match(text, /^edited a \(mode 6\d\d to 755\)$/)
  assert.equal((await own.session().undoTurn(1, { keep: 'a' })).code, 'BAD_ARGUMENTS')
  const { status, stderr } = await linework(own, ['run', './b'])
  assert.deepEqual(
    [status, stderr],
    [126, 'linework: ./b: not a program, or no permission to run it\n'],
  )
})

test('a dry run ends as the undo would, and a new mode is named', async (context) => {
  const own = await terminal(context, { a: 'a\n', b: 'b\n' })
  fs.chmodSync(own.path('b'), 0o644)
  await own.cli('run', 'sh', '-c', 'echo x > a; chmod 755 b')
  own.put('a', 'mine\n')
  assert.match(await own.refused('undo', '1', '--dry-run'), /CONFLICT: a [^]*--rest/)
  const { ok, code } = JSON.parse(await own.refused('undo', '1', '--dry-run', '--json'))
  assert.deepEqual([ok, code], [false, 'UNDO_CONFLICT'])
  assert.match(
    await own.cli('undo', '1', '--dry-run', '--rest'),
    /change back b \(mode 755 to 644\)\n/,
  )
  assert.match(await own.cli('undo', '1', '--rest'), /\nEdited b \(mode 755 to 644\)\n/)
})

test("a turn's number takes back what its undo left, and brings back what its redo left", async (context) => {
  const own = await project(context, { a: '0\n', b: '0\n', c: '0\n' })
  const texts = () => ['a', 'b', 'c'].map(own.text).join('').replaceAll('\n', '')
  const redoTurn = async (turn, choice) => {
    const call = terminalContext(own, 'agent')
    const { ok, text } = await runTurnAction(call, redoTurnAction, { turn, ...choice })
    await closeContext(call)
    assert.ok(ok, text)
  }
  own.turn()
  for (const text of ['1', '2']) await own.run(`echo ${text} | tee a b c`)
  own.put('a', '9\n')
  await own.undoTurn(1, { keep: ['b'], skipConflicts: true })
  assert.equal(texts(), '920')
  assert.equal((await own.session().undoTurn()).code, 'NOTHING_TO_UNDO')
  assert.equal((await own.session().undoTurn(1)).code, 'UNDO_CONFLICT')
  assert.deepEqual((await own.undoTurn(1, { skipConflicts: true })).value.kept, ['a'])
  own.put('a', '2\n')
  await own.undoTurn(1)
  assert.equal(texts(), '000')
  assert.equal((await own.session().undoTurn(1)).code, 'NOTHING_TO_UNDO')

  await redoTurn(1, { keep: ['c'] })
  assert.equal(texts(), '220')
  await redoTurn(1)
  assert.equal(texts(), '222')
  assert.equal((await own.session().redoTurn(1)).code, 'NOTHING_TO_UNDO')
  await own.undoTurn()
  assert.equal(texts(), '000')
})

test('a file that one undo of a turn left goes with the next, after a redo', async (context) => {
  const own = await project(context, { a: '0\n', b: '0\n' })
  own.turn()
  await own.run('echo 1 | tee a b')
  await own.undoTurn(1, { keep: ['a'] })
  await own.session().redoTurn()
  await own.undoTurn()
  assert.deepEqual(['a', 'b'].map(own.text), ['0\n', '0\n'])
})
