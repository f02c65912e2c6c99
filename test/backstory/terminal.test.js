// `linework backstory` and `linework forget`, and what reaches the disk.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { TOO_SOON_TO_TYPE_MS } from '../../src/history/observe/evidence.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { linework, lineworkOnTerminal } from '../support/cli.js'
import { holds } from '../support/store.js'
import { project } from './repository.js'

async function withPrompts(context, settings) {
  const repository = await project(context, { 'src/a.txt': 'start\n' }, { settings })
  for (const [session, prompt] of [
    ['one', 'Greet the Baltic office \x1b[2J, password: hunter2'],
    ['two', 'Mention the Lisbon launch'],
  ]) {
    repository.workspace().session(session).beginTurn({ turn: 7, prompt })
    await repository.as(session).edit('src/a.txt', { after: '$', text: `from ${session}` })
  }
  return repository
}

test('prints a range from any folder: plain in a pipe, coloured on a terminal, or as JSON', async (context) => {
  const repository = await withPrompts(context)
  const { stdout } = await linework(repository, ['backstory', 'a.txt:1-2', '--history'], {
    cwd: repository.path('src'),
  })
  assert.match(
    stdout,
    /^src\/a\.txt:1-2 of 3\n\n\w{8} Start {2}\[origin unknown]\n {2}1 {2}start\n\nuncommitted {2}\[origin A, turn 7]\n {2}2 {2}from one\n/,
  )
  assert.match(
    stdout,
    /prompt {2}Greet the Baltic office \\x1b\[2J, password: \[redacted]\n\nhistory \w{8}/,
  )
  const { screen } = await lineworkOnTerminal(repository, ['backstory', 'src/a.txt:2'])
  assert.ok(screen.includes('\x1b[36m[origin A, turn 7]') && !screen.includes('\x1b[2J'))
  const { lines } = JSON.parse(
    (await linework(repository, ['backstory', 'src/a.txt:3', '--json'])).stdout,
  )
  assert.deepEqual(
    lines.map(({ number, origin }) => [number, origin.prompt]),
    [[3, 'Mention the Lisbon launch']],
  )
  assert.match(
    (await linework(repository, ['backstory', 'src/a.txt:2:5'])).stdout,
    /^src\/a\.txt:2 of 3/,
  )
  const refusal = await linework(repository, ['backstory', 'src/a.txt:x'])
  assert.deepEqual([refusal.status, /no line or range/.test(refusal.stderr)], [1, true])
})

test('no secret reaches the store, no prompt the repository, and with record off no prompt is stored', async (context) => {
  const repository = await withPrompts(context, { backstory: { redact: ['lisbon'] } })
  assert.deepEqual(
    ['Baltic', 'hunter2', 'Lisbon'].map((words) => holds(repository.stateDir, words)),
    [true, false, false],
  )
  assert.ok(!holds(repository.root, 'Baltic'))
  const silent = await withPrompts(context, { backstory: { record: false } })
  const { origin } = (await silent.story('src/a.txt')).lines[1]
  assert.deepEqual(
    [holds(silent.stateDir, 'Baltic'), origin.turn, origin.prompt],
    [false, 7, undefined],
  )
})

test('over MCP, prompts and explanations from elsewhere are withheld unless the setting allows them', async (context) => {
  const repository = await withPrompts(context)
  await repository.ok('backstory_remember', {
    path: 'src/a.txt',
    notes: [{ line: 3, explanation: 'For Lisbon' }],
  })
  for (const mcp_prompts of [false, true]) {
    const workspace = await openWorkspace({
      root: repository.root,
      stateDir: repository.stateDir,
      frontEnd: 'mcp',
      settings: { backstory: { mcp_prompts } },
    })
    const result = await workspace.session('client').call('backstory', { path: 'src/a.txt' })
    await workspace.close()
    assert.deepEqual(
      [JSON.stringify(result).includes('Lisbon'), result.value.lines[2].origin.turn],
      [mcp_prompts, 7],
    )
  }
})

test('forget erases by session, by age or altogether, from the bytes too, while the store is open elsewhere', async (context) => {
  const repository = await withPrompts(context)
  await repository.as('one').ok('backstory_remember', {
    path: 'src/a.txt',
    notes: [{ line: 2, explanation: 'For the Baltic office' }],
  })
  const forget = async (...words) => (await linework(repository, ['forget', ...words])).stdout
  const stored = () => ['Baltic', 'Lisbon'].filter((words) => holds(repository.stateDir, words))
  assert.equal((await linework(repository, ['forget'])).status, 2)
  assert.match(
    (await linework(repository, ['forget', '--session', 'on'])).stderr,
    /^Nothing matched/,
  )
  assert.match(await forget('--older-than', '1d'), /^Forgot 0 prompts/)
  assert.match(await forget('--session', 'one'), /^Forgot 1 prompt and 1 explanation/)
  assert.deepEqual(stored(), ['Lisbon'])
  assert.match(await forget('--older-than', '0h', '--everywhere'), /^Forgot 1 prompt /)
  assert.deepEqual([stored(), await repository.turns('src/a.txt')], [[], [0, 7, 7]])
  await forget('--all', '--origins')
  assert.deepEqual(await repository.turns('src/a.txt'), [0, 0, 0])
  await repository.as('two').ok('undo_last_edit')
})

test("a command's lines are marked as inferred, a line that only changed meanwhile names it, and forget erases it", async (context) => {
  const repository = await project(context, { 'made.txt': 'one\n', 'typed.txt': 'one\n' })
  repository.turn(2)
  const command = 'sshpass -p hunter2 ssh Tallinn cat list >> made.txt'
  await repository
    .workspace()
    .session('agent')
    .observe({ command }, async () => {
      repository.put('made.txt', 'one\nfrom the command\n')
      await setTimeout(TOO_SOON_TO_TYPE_MS + 200)
      repository.put('typed.txt', 'one\nby a person\n')
    })
  assert.equal((await repository.story('made.txt')).lines[1].origin.inferred, true)
  assert.match(
    (await repository.ok('backstory', { path: 'typed.txt' })).text,
    /@ 2 uncommitted, origin unknown, changed while #1 ran\n[^]*command #1 \S+\n {2}ran: sshpass -p \[redacted\] ssh/,
  )
  assert.ok(holds(repository.stateDir, 'Tallinn'))
  await linework(repository, ['forget', '--all'])
  assert.ok(!holds(repository.stateDir, 'Tallinn'))
})
