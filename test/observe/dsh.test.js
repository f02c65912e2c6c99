// Shell commands and their undo, in the real dsh.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { pluginRow, runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb, waitFor } from '../../harness/driver/web.js'
import { linework } from '../support/cli.js'
import { bash, call, delegate, slashCommand, write } from '../support/dsh.js'
import { commitAll } from '../support/git.js'
import { lacksPrograms } from '../support/programs.js'
import { scratchFolder } from '../support/scratch.js'
import { MANY_FILES } from './support.js'

let home
let web
const mcpServer = {
  id: 'mcp-files',
  name: '@deepseek-ai/dsh-mcp-client',
  config: {
    serverName: 'files',
    transport: 'stdio',
    command: process.execPath,
    args: [join(import.meta.dirname, 'mcp-server.js')],
  },
}
const patch = [pluginRow(join(import.meta.dirname, 'writing-plugin.js')), { insert: [mcpServer] }]
before(async () => (web = await startWeb({ home: (home = await homeWithPlugin('web')), patch })))
after(() => web.stop())

function drive(project, sessionId) {
  const command = async (line) => {
    const answer = await slashCommand(web, sessionId, line)
    assert.ok(answer.card, answer.text)
    return answer
  }
  return {
    ...project,
    sessionId,
    command,
    turn: (prompt, ...steps) => web.turn(sessionId, prompt, steps),
    /** Asks for the preview, and types the line that it offers. */
    undo: async () => command((await command('/undo')).card.confirm),
  }
}

async function start(files, options) {
  const project = scratchFolder(files)
  commitAll(project.root)
  return drive(
    project,
    (await web.request('session.create', { cwd: project.root, ...options })).sessionId,
  )
}

test('a wipe is told to the model; /undo shows the files, brings them back and tells the model; /redo', async () => {
  const own = await start({ ...MANY_FILES, a: 'a\n', '.gitignore': '.env\n' })
  await own.turn('First', write('first', 'first\n'))
  for (const [name, text] of [
    ['a', 'a\nmine\n'],
    ['.env', 'HIDDEN=1\n'],
    ['my notes', 'n\n'],
  ])
    own.put(name, text)
  const { results } = await own.turn(
    'Clean up',
    bash('git reset --hard; git clean -fdx; git gc -q --prune=now'),
  )
  assert.match(
    results[0].text,
    /HEAD is now at[^]*\n#2 This command removed uncommitted work that you did not write, in .env, a, my notes\./,
  )

  const preview = await own.command('/undo')
  assert.match(
    preview.text,
    /^Nothing was written yet.*\n\$ git reset --hard[^]*bring back \.env[^]*\/undo 2 --yes/,
  )
  assert.equal(own.text('a'), 'a\n')
  const undone = await own.command(`${preview.card.confirm} --keep "my notes"`)
  assert.deepEqual(['a', '.env', 'first'].map(own.text), ['a\nmine\n', 'HIDDEN=1\n', 'first\n'])
  assert.ok(!existsSync(own.path('my notes')))
  assert.doesNotMatch(JSON.stringify([preview, undone]), /HIDDEN/)

  await web.stop()
  web = await startWeb({ home, patch })
  const { requests } = await own.turn('Go on')
  assert.match(
    JSON.stringify(requests[0].body.messages),
    /The user took back turn 2 \(change #3\), in \.env, a, first/,
  )
  const again = await own.turn('And on')
  assert.equal(
    JSON.stringify(again.requests[0].body.messages).split('The user took back').length,
    2,
  )
  assert.match((await own.command('/redo')).text, /^#4 Brought back turn 2/)
  assert.equal(own.text('a'), 'a\n')
  assert.equal((await own.command('/redo')).card.reason, 'nothing-to-redo')
})

test('the cards show no copy of a secret, and /undo TURN takes back what --keep left', async () => {
  const own = await start({ a: 'a\n', '.gitignore': '.env\n' })
  own.put('.env', 'HIDDEN=1\n')
  await own.turn('Copy', bash('cp .env notes.txt; cat .env >> a'))
  const answers = [await own.command('/undo'), await own.command('/undo 1 --yes --keep a')]
  assert.match(answers[1].text, /\nLeft out: a\. `\/undo 1` reaches that later\.$/)
  answers.push(await own.command('/undo 1'))
  assert.deepEqual(
    answers[2].card.files.map(({ path }) => path),
    ['a'],
  )
  answers.push(await own.command(answers[2].card.confirm))
  assert.deepEqual([own.text('a'), existsSync(own.path('notes.txt'))], ['a\n', false])
  answers.push(await own.command('/redo'))
  assert.deepEqual(['a', 'notes.txt'].map(own.text), ['a\nHIDDEN=1\n', 'HIDDEN=1\n'])
  assert.doesNotMatch(JSON.stringify(answers), /HIDDEN/)
})

test('recording goes on beside a background job, and the turn is incomplete', async () => {
  const own = await start({ a: 'a\n' })
  const job = bash('until [ -e ../stop ]; do sleep 0.05; done', { run_in_background: true })
  await own.turn('Serve', job, bash('echo b > a'), write('c', 'c\n'))
  await own.turn('Edit', write('d', 'd\n'))
  assert.match(
    (await own.command('/changes')).text,
    /^Turn 2 \(incomplete\)[^]*Turn 1 \(incomplete\): Serve\n {2}Edited a \+1 -1\n {2}Created c \+1\n {2}\$ echo b > a\n.*background job/,
  )
  assert.match((await own.command('/undo')).text, /Took back turn 2[^]*Incomplete/)
  await own.undo()
  assert.deepEqual([own.text('a'), existsSync(own.path('c'))], ['a\n', false])
  await own.turn('Stop', bash('touch ../stop; sleep 0.2'))
})

test("a failed and a timed-out command, a subagent's, and a plugin's tool are all the turn's", async () => {
  const own = await start({ a: 'a\n', b: 'b\n', c: 'c\n', d: 'd\n' })
  await own.turn(
    'Try',
    bash('rm a; exit 1'),
    bash('rm b; sleep 30', { timeoutMs: 1500 }),
    delegate('Help out'),
    bash('rm c'),
    { text: 'Helped.' },
    call('scribble', { path: own.path('d') }),
  )
  assert.deepEqual(
    [['a', 'b', 'c'].some((name) => existsSync(own.path(name))), own.text('d')],
    [false, 'scribbled\n'],
  )
  assert.deepEqual((await own.undo()).card.missed, [])
  assert.deepEqual(['a', 'b', 'c', 'd'].map(own.text), ['a\n', 'b\n', 'c\n', 'd\n'])
})

test("an MCP server's tool is recorded, and the model is told of what it destroyed", async () => {
  const own = await start({ a: 'a\n' })
  own.put('mine', 'mine\n')
  const { results } = await own.turn('Tidy', call('mcp__files__delete', { path: own.path('mine') }))
  assert.match(results[0].text, /^Deleted\.\s+#1 This command removed uncommitted work/)
  await own.undo()
  assert.equal(own.text('mine'), 'mine\n')
})

test("a lasting terminal's commands are recorded one by one", async () => {
  const own = await start({ 'sub/a': 'a\n', b: 'b\n' }, { agentPreset: 'minimal' })
  const type = (command) => call('bash', { command })
  await own.turn('Go there', type('cd sub; rm ../b'))
  await own.turn('Remove', type('rm a'))
  await own.undo()
  assert.deepEqual([own.text('sub/a'), existsSync(own.path('b'))], ['a\n', false])
})

test('/undo takes back the last turn, and no earlier one, whatever its commands did', async () => {
  const own = await start({ a: 'let a=1\n', '.gitignore': '.env\n' })
  own.put('.env', 'K=1\n')
  await own.turn('First', write('first', 'first\n'))
  const workTree = () => Object.entries(own.tree()).filter(([name]) => !name.startsWith('.git/'))
  const tree = workTree()
  const append = call('edit', { file_path: 'a', edits: [{ after: '$', text: 'more' }] })
  for (const steps of [
    [bash('rm .env')],
    [bash('chmod +x a')],
    [write('new', 'let b=2\n'), bash('sed -i "s/=/ = /" new a')],
    [append, bash('git mv a moved')],
  ]) {
    await own.turn('Next', ...steps)
    assert.notDeepEqual(workTree(), tree)
    await own.undo()
    assert.deepEqual(workTree(), tree)
  }
})

test('the card of an edit that removes a folder does not show the secrets in it', async () => {
  const own = await start({ 'config/open.txt': 'visible\n', 'config/secrets.yml': 'HIDDEN: 1\n' })
  const { results } = await own.turn('Remove', call('edit', { edits: [{ remove: 'config' }] }))
  assert.ok(!existsSync(own.path('config/secrets.yml')), results[0].text)
  const log = JSON.stringify(await web.request('session.history', { sessionId: own.sessionId }))
  assert.match(log, /-visible/)
  assert.doesNotMatch(log, /HIDDEN/)
})

test('a program in code mode is recorded once, and is told of a wipe', async () => {
  const own = await start({ a: 'a\n' }, { agentPreset: 'code' })
  own.put('mine', 'mine\n')
  const code =
    "await tools.write({ file_path: 'b', content: 'b\\n' }); await tools.bash({ command: 'rm mine', description: 'Remove' }); return 1"
  const { results } = await own.turn('Do', call('run_code', { code, description: 'Do' }))
  assert.match(results[0].text, /#2 This command removed uncommitted work/)
  assert.equal(
    (await own.command('/changes')).text,
    'Turn 1: Do\n  Created b +1\n  Deleted mine -1\n  $ rm mine',
  )
})

test('a cancelled command is recorded, and so is one during which the host is killed', async () => {
  const own = await start({ a: 'a\n', b: 'b\n' })
  const cancelled = own.turn('Cancel', bash('rm a; sleep 30'))
  await waitFor(
    () => 'the command',
    () => !existsSync(own.path('a')),
  )
  await web.request('session.cancel', { sessionId: own.sessionId })
  await cancelled
  await own.undo()
  assert.equal(own.text('a'), 'a\n')

  const headless = await homeWithPlugin()
  const steps = [bash('rm b; sleep 30', { timeoutMs: 3000 })]
  const plugin = pluginRow(join(import.meta.dirname, 'writing-plugin.js'), {
    diesOnceGone: own.path('b'),
  })
  await assert.rejects(runHeadless({ home: headless, workspace: own.root, steps, patch: [plugin] }))
  const cli = { root: own.root, stateDir: join(headless, 'plugins', 'dsh-linework') }
  assert.equal((await linework(cli, ['undo', '--turn', '1'])).status, 0)
  assert.equal(own.text('b'), 'b\n')
})

test("after a fork and a compaction, each session's turns are still its own", async () => {
  const own = await start({})
  await own.turn('One', bash('echo 1 > one'))
  const fork = drive(
    own,
    (await web.request('session.fork', { sessionId: own.sessionId })).sessionId,
  )
  await own.turn('Two', bash('echo 2 > two'))
  await fork.turn('Other two', bash('echo 2 > other'))
  assert.match((await slashCommand(web, own.sessionId, '/compact')).text, /^Compacted/)
  await own.turn('Three', bash('echo 3 > three'))
  const undone = async (session) => (await session.undo()).text.split('\n').slice(1)
  assert.deepEqual(
    [await undone(own), await undone(fork), await undone(own)],
    [['Deleted three -1'], ['Deleted other -1'], ['Deleted two -1']],
  )
})

test('a model request that fails and is retried leaves its turn whole, with its prompt', async () => {
  const own = await start({ a: 'a\n' })
  await own.turn('One', bash('echo 1 > one'))
  const failure = { status: 500 }
  await own.turn('Two', failure, bash('echo 2 > a'), failure, write('two', '2\n'), bash('rm one'))
  const { events } = await web.request('session.history', { sessionId: own.sessionId })
  assert.equal(events.filter(({ event }) => event.type === 'llm/retry-started').length, 2)
  assert.match(
    (await own.command('/changes')).text,
    /^Turn 2: Two\n {2}Edited a .*\n {2}Created two .*\n {2}Deleted one [^]*\nTurn 1: One\n/,
  )
  await own.undo()
  assert.deepEqual(
    [own.text('a'), own.text('one'), existsSync(own.path('two'))],
    ['a\n', '1\n', false],
  )
})

test('a turn that fails for good, and its prompt sent again, are two turns', async () => {
  const own = await start({ a: 'a\n' })
  await own.turn('Append', bash('echo first >> a'), { status: 400 })
  await own.turn('Append', bash('echo second >> a'))
  for (const text of ['a\nfirst\n', 'a\n']) {
    await own.undo()
    assert.equal(own.text('a'), text)
  }
})

const skip = lacksPrograms('pwsh')

test('PowerShell: the model takes back its own command', { skip }, async () => {
  const project = scratchFolder({ 'src/a.txt': 'a\r\n', b: 'b\n' })
  const tree = project.tree()
  const switchTo = (id, disabled) => ({ id, disabled })
  const command = String.raw`Remove-Item -Recurse .\src; Set-Content -Path b -Value changed`
  const { results } = await runHeadless({
    home: await homeWithPlugin(),
    workspace: project.root,
    patch: [
      switchTo('bash-sandbox', true),
      switchTo('tool-bash', true),
      switchTo('pwsh-sandbox', false),
      switchTo('tool-pwsh', false),
    ],
    steps: [
      call('pwsh', { command, description: 'Remove' }),
      call('changes', {}),
      call('undo_last_edit', { id: 1 }),
    ],
  })
  assert.match(results[1].text, /^#1 pwsh `Remove-Item.*: b, src\/a\.txt$/, results[0].text)
  assert.deepEqual(project.tree(), tree)
})
