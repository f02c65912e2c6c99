// `linework run`, and choosing changes in `diff`, `log` and `undo`.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import {
  environmentFor,
  linework,
  LINEWORK,
  lineworkOk,
  lineworkOnTerminal,
  typeAt,
} from '../support/cli.js'
import { project } from './support.js'

async function terminal(context, files) {
  const own = await project(context, files)
  return { ...own, cli: (...words) => lineworkOk(own, words) }
}

test('run passes on input, output and the exit status, and records the command', async (context) => {
  const own = await terminal(context, { a: 'a\n' })
  own.put('a', 'a\nmine\n')
  const script = 'git reset -q --hard; cat; echo "$1" >&2; exit 7'
  const result = await linework(own, ['run', '--', 'sh', '-c', script, 'sh', '--json $HOME'], {
    input: 'in',
  })
  assert.deepEqual([result.status, result.stdout], [7, 'in'])
  assert.match(
    result.stderr,
    /^--json \$HOME\nlinework: #1 Changed 1 file: a\n.*`linework undo 1` brings it back/,
  )
  assert.match(await own.cli('log'), /> \$ sh -c 'git reset -q --hard;/)

  const bare = await linework(own, ['undo'])
  assert.deepEqual([bare.status, own.text('a')], [1, 'a\n'])
  assert.match(bare.stderr, /^Nothing was written.*`linework undo 1`[^]*change back a/)
  assert.match(await own.cli('undo', '1'), /^#2 Undid #1\.\nEdited a \+1/)
  assert.equal(own.text('a'), 'a\nmine\n')
  assert.equal((await linework(own, ['run', 'no-such-program'])).status, 127)
  assert.deepEqual(await linework(own, ['run', 'true']), { status: 0, stdout: '', stderr: '' })
})

test('the command can wait for input that comes late', async (context) => {
  const own = await terminal(context, { a: 'a\n' })
  const script = 'sleep 0.2; (sleep 0.2; echo ready) & exec cat > a'
  const child = spawn(process.execPath, [LINEWORK, 'run', '--', 'sh', '-c', script], {
    cwd: own.root,
    env: environmentFor(own),
  })
  const exit = once(child, 'exit')
  await once(child.stdout, 'data')
  child.stdin.end('late\n')
  assert.deepEqual([await exit, own.text('a')], [[0, null], 'late\n'])
})

for (const signal of ['SIGTERM', 'SIGKILL']) {
  test(`what a command wrote before ${signal} is recorded`, async (context) => {
    const own = await terminal(context, { a: 'a\n' })
    const child = spawn(
      process.execPath,
      [LINEWORK, 'run', '--', 'sh', '-c', 'rm a; echo ready; exec cat'],
      {
        cwd: own.root,
        env: environmentFor(own),
      },
    )
    await once(child.stdout, 'data')
    child.kill(signal)
    assert.deepEqual(await once(child, 'exit'), [null, signal])
    child.stdin.end()
    assert.match(await own.cli('log'), /^#1 .* run [^]*deleted a/)
    await own.cli('undo', '1')
    assert.equal(own.text('a'), 'a\n')
  })
}

test('on a terminal, the command has it, and an undo first shows the files', async (context) => {
  const own = await terminal(context, { a: 'a\n', b: 'b\n' })
  assert.equal(
    (
      await lineworkOnTerminal(own, [
        'run',
        'sh',
        '-c',
        'test -t 0 && test -t 1 && echo x | tee a b',
      ])
    ).status,
    0,
  )
  own.put('a', 'mine\n')
  const answer = (keys) =>
    lineworkOnTerminal(own, ['undo', '1'], { onScreen: typeAt('[y/N]', keys) })
  assert.match(
    (await answer('n\r')).screen,
    /CONFLICT: a has changed[^]*change back b[^]*Undo the rest of #1\?/,
  )
  assert.equal(own.text('b'), 'x\n')
  await answer('y\r')
  assert.deepEqual(['a', 'b'].map(own.text), ['mine\n', 'b\n'])
})

test('diff, log and undo select by session, turn, number, time and path', async (context) => {
  const own = await terminal(context, { a: 'a\n', 'src/b': 'b\n' })
  own.turn()
  await own.edit('a', { after: '$', text: 'one' })
  own.turn()
  await own.run('echo two | tee -a a src/b; echo HIDDEN=1 > .env')
  own.session('other').beginTurn({ turn: 1 })
  await own.run('echo c > c', undefined, 'other')
  const ids = async (...words) =>
    JSON.parse(await own.cli('log', '--json', ...words)).entries.map(({ id }) => id)
  assert.deepEqual(
    await Promise.all([
      ids('--turn', '1'),
      ids('--since', '2', '--session', 'agent'),
      ids('--since', '2h', 'src', 'c'),
      ids('--since', '2999-01-01'),
    ]),
    [[3, 1], [2], [3, 2], []],
  )
  assert.equal(
    await own.cli('diff', '--session', 'agent', '--stat'),
    'edited a +2\ncreated .env +1\nedited src/b +1\n3 files, +4 -0\n',
  )
  assert.equal(
    await own.cli('diff', '--turn', '2', 'a'),
    'edited a +1\n--- a/a\n+++ b/a\n@@ -1,2 +1,3 @@\n a\n one\n+two\n',
  )
  assert.doesNotMatch((await own.cli('diff')) + (await own.cli('show', '2', '--json')), /\+HIDDEN/)
  assert.match(await own.cli('show', '2', '.env'), /\+HIDDEN/)
  assert.equal((await linework(own, ['diff', '--since', 'soon'])).status, 2)

  assert.match((await linework(own, ['undo', '--turn', '1'])).stderr, /Several sessions.*--session/)
  assert.match(await own.cli('undo', '--turn', '2', '--dry-run'), /delete \.env/)
  await own.cli('undo', '--turn', '2', 'src')
  assert.deepEqual(['a', 'src/b'].map(own.text), ['a\none\ntwo\n', 'b\n'])
  await own.cli('undo', '--since', '1h', '--session', 'agent', '--keep', '.env')
  assert.deepEqual(
    [own.text('a'), Object.keys(own.workTree())],
    ['a\n', ['.env', 'a', 'c', 'src/', 'src/b']],
  )
})
