import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { History } from '../../src/history/history.ts'
import { TOO_SOON_TO_TYPE_MS } from '../../src/history/observe/evidence.ts'
import { linework, lineworkOk } from '../support/cli.js'
import { git } from '../support/git.js'
import { connectMcp } from '../support/mcp.js'
import { scratchFolder, utf16 } from '../support/scratch.js'
import { inStore } from '../support/store.js'
import { DIALECTS, eventsOf } from './events.js'

const SILENT = { status: 0, stdout: '', stderr: '' }

function project(agent, files, { hasGit = true } = {}) {
  const folder = scratchFolder(files)
  if (hasGit) git(folder.root, 'init')
  const env = { HOME: join(folder.base, 'home'), CLAUDE_PROJECT_DIR: '' }
  const send = async (event, as = agent) => {
    const input = typeof event === 'string' ? event : JSON.stringify(event)
    assert.deepEqual(await linework(folder, ['hook', as], { input, env }), SILENT)
  }
  const cli = (...words) => lineworkOk(folder, words, { env })
  const inHistory = (work) => inStore(folder, (store) => work(new History(store)))
  return {
    ...folder,
    events: eventsOf(agent, folder.root),
    send,
    cli,
    inHistory,
    /** Sends a call's two events around what it does. */
    async during({ before, after }, work) {
      await send(before)
      work()
      await send(after)
    },
    /** Oldest first, as "session turn prompt: files". */
    log: async () =>
      JSON.parse(await cli('log', '--json'))
        .entries.map(
          ({ session, turn, prompt, files: changed }) =>
            `${session} ${turn} ${prompt}: ${changed.map((file) => file.path)}`,
        )
        .toReversed(),
    missed: (turn) =>
      inHistory((history) =>
        history.missedIn({ session: `${agent}:one`, turn }).map(({ reason }) => reason),
      ),
    storedBytes: () =>
      readdirSync(folder.stateDir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
        .join(''),
  }
}

async function serverFor(context, folder, name) {
  const { client, close } = await connectMcp(folder, { name })
  context.after(close)
  return async (tool, input, meta) =>
    (await client.callTool({ name: tool, arguments: input, _meta: meta })).content[0].text
}

for (const [agent, { client }] of Object.entries(DIALECTS)) {
  test(`${agent}: an edit, a command and an MCP call share a turn, and are explained and undone`, async (context) => {
    const legacy = Buffer.from('\xD6\xD0 = 1\r\nlast', 'latin1')
    const own = project(agent, {
      'café.ini': legacy,
      'cart.py': 'items = 5\n',
      'notes.txt': 'mine\n',
    })
    const { events, send, during, cli } = own
    const call = await serverFor(context, own, client)
    const viaMcp = async (tool, input) => {
      const { before, after, meta } = events.own(tool, input)
      await send(before)
      const text = await call(tool, input, meta)
      await send(after)
      return text
    }
    await send(events.prompt('Raise the limit'))
    await during(events.edit('cart.py'), () => own.put('cart.py', 'items = 50\n'))
    await send(events.stop())
    own.put('notes.txt', 'mine, and more\n')

    await send(events.prompt('Open the sale'))
    await during(events.edit('café.ini'), () => own.put('café.ini', 'sale = on\n'))
    await viaMcp('write', {
      file_path: 'new.py',
      content: 'rate = 7\n',
      why: 'The sale has a rate',
    })
    await during(events.shell('mv notes.txt old.txt'), () =>
      renameSync(own.path('notes.txt'), own.path('old.txt')),
    )
    assert.deepEqual(await own.log(), [
      `${agent}:one 1 Raise the limit: cart.py`,
      ...['café.ini', 'new.py', 'old.txt'].map((path) => `${agent}:one 2 Open the sale: ${path}`),
    ])
    assert.match(await cli('log'), /The sale has a rate/)
    assert.match(await cli('backstory', 'cart.py:1'), /Raise the limit/)
    assert.match(await viaMcp('backstory', { path: 'cart.py' }), /Raise the limit/)
    assert.match(
      await cli('diff', '--session', agent, '--turn', '1'),
      /^-items = 5\n\+items = 50$/m,
    )

    await cli('undo', '--session', `${agent}:one`, '--turn', '2', '--yes')
    assert.deepEqual(own.bytes('café.ini'), legacy)
    assert.deepEqual(
      [own.text('notes.txt'), own.text('cart.py')],
      ['mine, and more\n', 'items = 50\n'],
    )
    assert.deepEqual(readdirSync(own.root).sort(), ['.git', 'café.ini', 'cart.py', 'notes.txt'])
  })

  test(`${agent}: events that come twice count once, and a command that runs twice counts twice`, async () => {
    const own = project(agent, { 'a.txt': 'one\n' })
    const twice = (event) => Promise.all([own.send(event), own.send(event)])
    await twice(own.events.prompt('Count'))
    for (const text of ['two\n', 'three\n']) {
      const { before, after } = own.events.shell('./count a.txt')
      await twice(before)
      own.put('a.txt', text)
      await twice(after)
    }
    assert.deepEqual(await own.log(), Array(2).fill(`${agent}:one 1 Count: a.txt`))
    assert.deepEqual(await own.missed(1), [])
  })
}

test('an event that is broken, unknown or none of our business changes nothing', async () => {
  const own = project('claude', { 'a.txt': 'one\n' })
  const { before } = own.events.edit('a.txt')
  const odd = [
    { hook_event_name: 'constructor' },
    { tool_name: 'Read' },
    { session_id: 7 },
    { cwd: own.path('gone') },
  ]
  await Promise.all(
    ['', 'null', '[1]', '{"prompt": "hunter2', ...odd.map((more) => ({ ...before, ...more }))].map(
      (event) => own.send(event),
    ),
  )
  assert.ok(!existsSync(join(own.stateDir, 'stores')))
  assert.doesNotMatch(own.storedBytes(), /hunter2/)
  for (const tool_input of [null, 'text', { file_path: 5 }, { file_path: 'a\0b' }])
    await own.send({ ...before, tool_input })
  for (const words of [[], ['cursor'], ['--bogus']])
    assert.equal((await linework(own, ['hook', ...words])).status, 1, 'never 2, which is a veto')
})

test('a hook that cannot record stays silent, and doctor tells of it', async () => {
  const own = project('codex', {})
  own.put('../state/stores', 'not a folder')
  await own.send(own.events.prompt('Hello'))
  const { stdout } = await linework(own, ['doctor'], { env: { HOME: own.base } })
  assert.match(stdout, /^warn +agents .*A hook of Codex failed at .*stores/m)
})

test('a hook does not wait long for a store that is locked', async () => {
  const own = project('claude', {})
  await inStore(own, () => own.send(own.events.prompt('Hello')))
  assert.ok(existsSync(join(own.stateDir, 'hook-claude.failure')))
})

test("what a person types after refusing an edit, or after one has failed, is not the agent's", async () => {
  const own = project('claude', { 'a.txt': 'one\n' })
  await own.send(own.events.prompt('Change it'))
  const failed = own.events.edit('a.txt')
  await own.during(
    { ...failed, after: { ...failed.after, hook_event_name: 'PostToolUseFailure' } },
    () => own.put('a.txt', 'typed meanwhile\n'),
  )
  await own.send(own.events.edit('a.txt').before)
  own.put('a.txt', 'typed by hand\n')
  await own.send(own.events.prompt('I did it myself'))
  await own.during(own.events.shell('ls'), () => undefined)
  assert.deepEqual(await own.log(), [])
})

test('a save during a command that only reads the file, or that was refused, has no evidence', async () => {
  const own = project('claude', { 'a.txt': 'one\n' })
  await own.send(own.events.prompt('Look'))
  const reading = own.events.shell('cat a.txt | head')
  await own.send(reading.before)
  await setTimeout(TOO_SOON_TO_TYPE_MS)
  own.put('a.txt', 'one\nmine\n')
  await own.send(reading.after)
  await own.send(own.events.shell('rm a.txt').before)
  own.put('a.txt', 'one\nmine\nmine too\n')
  await own.send(own.events.prompt('No'))
  const unsure = await own.inHistory((history) =>
    history.list().map((entry) => entry.observed.unsure),
  )
  assert.deepEqual(unsure, [[{ path: own.path('a.txt') }], [{ path: own.path('a.txt') }]])
})

const RAISE = { file_path: 'a.txt', old_string: 'limit = 5', new_string: 'limit = 50' }
const RAISING = {
  claude: ['Edit', RAISE],
  gemini: ['replace', RAISE],
  codex: [
    'apply_patch',
    {
      command:
        '*** Begin Patch\n*** Update File: a.txt\n@@\n-limit = 5\n+limit = 50\n*** End Patch\n',
    },
  ],
}

for (const [agent, edit] of Object.entries(RAISING)) {
  test(`${agent}: what a person saves while approving an edit is not the agent's`, async () => {
    const forms = {
      claude: utf16,
      gemini: (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
      codex: (text) => Buffer.from(text),
    }
    const file = (...lines) => forms[agent](`${lines.join('\n')}\n`)
    const own = project(agent, { 'a.txt': file('café', 'limit = 5', 'old', 'end') })
    await own.send(own.events.prompt('Raise the limit'))
    await own.during(own.events.call(...edit), () =>
      own.put('a.txt', file('café', 'mine, right above', 'limit = 50', 'end')),
    )
    assert.match(await own.cli('backstory', 'a.txt:3'), /Raise the limit/)
    assert.doesNotMatch(await own.cli('backstory', 'a.txt:2'), /Raise the limit/)
    await own.cli('undo', '1')
    assert.deepEqual(own.bytes('a.txt'), file('café', 'mine, right above', 'limit = 5', 'end'))
  })
}

test("what an agent's edit does beyond its arguments is undone with it", async () => {
  for (const [before, after] of [
    [Buffer.from('\xD6\xD0\n\nlimit = 5\n', 'latin1'), '\uFFFD\uFFFD\n\nlimit = 50\n'],
    [Buffer.from('a\r\nb\nc\nlimit = 5\r\nd'), 'a\r\nb\r\nc\r\nlimit = 50\r\nd\r\n'],
  ]) {
    const own = project('claude', { 'a.txt': before })
    await own.during(own.events.call(...RAISING.claude), () => own.put('a.txt', after))
    await own.cli('undo', '1')
    assert.deepEqual(own.bytes('a.txt'), before)
  }
})

test('a save in the very line that an edit changes gives the line no origin', async () => {
  const own = project('claude', { 'a.txt': 'limit = 5\n' })
  await own.send(own.events.prompt('Raise the limit'))
  await own.during(own.events.call(...RAISING.claude), () =>
    own.put('a.txt', 'limit = 50 # mine\n'),
  )
  const { unsure } = await own.inHistory((history) => history.get(1).observed)
  assert.deepEqual(unsure, [{ path: own.path('a.txt') }])
})

test('a save that Gemini CLI writes over comes back', async () => {
  const own = project('gemini', { 'a.txt': 'one\r\n' })
  const { before, after } = own.events.call('write_file', { file_path: 'a.txt', content: 'new\n' })
  const tool_response = { returnDisplay: { originalContent: 'one\nmine\n' } }
  await own.during({ before, after: { ...after, tool_response } }, () => own.put('a.txt', 'new\n'))
  await own.cli('undo', '1')
  assert.equal(own.text('a.txt'), 'one\r\nmine\r\n')
})

test('a command that never ends is recorded for its own turn, and a job makes the turn incomplete', async () => {
  const own = project('codex', { 'a.txt': 'one\n' })
  await own.send(own.events.prompt('Clean up'))
  await own.send(own.events.shell('rm a.txt; sleep 999').before)
  rmSync(own.path('a.txt'))
  await own.send(own.events.prompt('Stop that'))
  assert.deepEqual(await own.log(), ['codex:one 1 Clean up: a.txt'])
  assert.deepEqual(await own.missed(1), ['job'])
  await own.cli('undo', '1', '--yes')
  assert.equal(own.text('a.txt'), 'one\n')
})

test('an end with no beginning makes the turn incomplete, and a turn whose prompt was not seen gets none', async () => {
  const own = project('claude', { 'a.txt': 'one\n' })
  await own.send(own.events.prompt('First'))
  await own.send(own.events.shell('make').after)
  assert.deepEqual(await own.missed(1), ['unrecorded'])
  own.events.prompt('Lost')
  await own.during(own.events.edit('a.txt'), () => own.put('a.txt', 'two\n'))
  assert.deepEqual(await own.log(), ['claude:one 2 undefined: a.txt'])
})

test('a patch that Codex takes out of a shell command is recorded once, with its move', async () => {
  const own = project('codex', { 'a.txt': 'one\n' })
  const patch = '*** Begin Patch\n*** Update File: a.txt\n*** Move to: sub/b.txt\n*** End Patch'
  await own.send(own.events.prompt('Move it'))
  const { before: shell } = own.events.shell(`apply_patch <<'EOF'\n${patch}\nEOF`)
  const { before, after } = own.events.call('apply_patch', { command: patch })
  await own.send(shell)
  await own.during({ before: { ...before, parent_tool_use_id: shell.tool_use_id }, after }, () => {
    own.put('sub/b.txt', 'one\n')
    rmSync(own.path('a.txt'))
  })
  await own.send(own.events.stop())
  assert.deepEqual([await own.log(), await own.missed(1)], [['codex:one 1 Move it: sub/b.txt'], []])
})

test("a subagent, a job's notice and a `cd` stay in the turn, and a mere yes keeps the request", async () => {
  const own = project('claude', { 'sub/a.txt': 'one\n' }, { hasGit: false })
  await own.send(own.events.prompt('Plan the rename'))
  await own.send(own.events.prompt('yes, go ahead'))
  await own.send(own.events.prompt('<task-notification>done</task-notification>'))
  const { before, after } = own.events.shell('./rename a.txt')
  await own.during({ before, after: { ...after, cwd: own.path('sub') } }, () =>
    own.put('sub/a.txt', 'two\n'),
  )
  const edit = own.events.edit('sub/a.txt')
  await own.send({ ...edit.before, agent_id: 'helper' })
  await own.send(own.events.stop())
  own.put('sub/a.txt', 'three\n')
  await own.send({ ...edit.after, agent_id: 'helper' })
  assert.deepEqual(
    await own.log(),
    ['claude:one', 'claude:one:helper'].map((session) => `${session} 2 yes, go ahead: sub/a.txt`),
  )
  assert.match(await own.cli('backstory', 'sub/a.txt:1'), /Plan the rename/)
  await own.cli('undo', '--session', 'claude:one', '--turn', '2', '--yes')
  assert.equal(own.text('sub/a.txt'), 'one\n')
})

test('two windows keep their own turns over MCP, and no other agent is shown their prompts', async (context) => {
  const own = project('gemini', {})
  const windows = ['left', 'right'].map((name) => ({
    name,
    events: eventsOf('gemini', own.root, name),
    input: { path: `${name}.txt`, content: 'text\n', why: 'Contoso wants it' },
  }))
  for (const { name, events, input } of windows) {
    await own.send(events.prompt(`Contoso ${name}`))
    await own.send(events.own('write', input).before)
  }
  for (const { input } of windows)
    await (
      await serverFor(context, own, DIALECTS.gemini.client)
    )('write', input)
  assert.deepEqual(
    await own.log(),
    windows.map(({ name }) => `gemini:${name} 1 Contoso ${name}: ${name}.txt`),
  )
  for (const name of [DIALECTS.codex.client, 'another']) {
    const text = await (await serverFor(context, own, name))('backstory', { path: 'left.txt' })
    assert.match(text, /turn 1/)
    assert.doesNotMatch(text, /Contoso/)
  }
})

test('no secret is stored, nor the prompt of a turn that changed nothing, and forget erases the rest', async () => {
  const own = project('claude', {})
  await own.send(own.events.prompt('An idle question'))
  await own.send(own.events.prompt('Deploy for Contoso, the password is hunter2secret'))
  await own.during(own.events.edit('a.txt'), () => own.put('a.txt', 'one\n'))
  await own.send(own.events.shell('deploy Fabrikam --password=hunter2secret').before)
  assert.match(own.storedBytes(), /Contoso/)
  assert.doesNotMatch(own.storedBytes(), /hunter2secret|idle question/)
  await own.cli('forget', '--all')
  assert.doesNotMatch(own.storedBytes(), /Contoso|Fabrikam/)
})

test('the settings switch off the words and the looks, and the home folder is no project', async () => {
  const own = project('claude', {
    '../state/settings.json': '{"observe": false, "backstory": {"record": false}}',
    '../home/a.txt': '',
  })
  await own.send(own.events.prompt('Contoso'))
  await own.during(own.events.shell('touch a.txt'), () => own.put('a.txt', ''))
  assert.deepEqual(await own.log(), [])
  assert.doesNotMatch(own.storedBytes(), /Contoso/)
  writeFileSync(join(own.stateDir, 'settings.json'), '{}')
  await own.send(eventsOf('claude', join(own.base, 'home'), 'other').shell('ls').before)
  assert.equal(
    readdirSync(join(own.stateDir, 'stores')).filter((name) => name.startsWith('home')).length,
    0,
  )
})
