// `/undo` and `/changes` in the real `dsh web`, through its API.
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb } from '../../harness/driver/web.js'
import { linework } from '../support/cli.js'
import { call, delegate, read, slashCommand, swap, write } from '../support/dsh.js'
import { anchorOf } from '../support/rows.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'
import { inStore } from '../support/store.js'

let home
let web
before(async () => (web = await startWeb({ home: (home = await homeWithPlugin('web')) })))
after(() => web.stop())

const subagent = (...steps) => [delegate('Help out'), ...steps, { text: 'Helped.' }]

/** The project with the state folder that the plugin uses. */
const inHome = ({ root }) => ({ root, stateDir: join(home, 'plugins', 'dsh-linework') })

async function start(files, options) {
  const project = scratchFolder(files)
  const { sessionId } = await web.request('session.create', { cwd: project.root, ...options })
  const command = (line) => slashCommand(web, sessionId, line)
  return {
    project,
    sessionId,
    command,
    turn: async (prompt, ...steps) => (await web.turn(sessionId, prompt, steps)).results,
    async refused(line, reason) {
      const tree = project.tree()
      const { kind, text } = await command(line)
      assert.deepEqual([kind, project.tree()], ['error', tree])
      assert.match(text, /^Nothing was written\. /)
      assert.match(text, reason)
    },
  }
}

test('/undo goes back a turn at a time, after a restart too, and redo brings a whole turn back', async () => {
  const { project, turn, command, refused } = await start({ a: numberedLines(3) })
  const original = project.tree()
  await turn('First', read('a'), swap('a', 'line 1', 'one'))
  const first = project.tree()
  await turn(
    'Second',
    swap('a', 'line 2', 'two'),
    ...subagent(write('new/b', 'b\n'), ...subagent(write('new/c', 'c\n'))),
    swap('a', 'two', 'deux'),
  )
  const second = project.tree()
  await turn('Only a question')
  await web.stop()
  web = await startWeb({ home })

  assert.equal(
    (await command('/undo')).text,
    '#6 Took back turn 2.\nEdited a +1 -1\nDeleted new/c -1\nDeleted new/b -1',
  )
  assert.deepEqual(project.tree(), first)
  const [one] = await turn('One of them', call('undo_last_edit', { id: 3, redo: true }))
  assert.match(one.text, /tied to .* `id: 6, redo: true` moves them all/)
  await turn('All of it', call('undo_last_edit', { redo: true }))
  assert.deepEqual(project.tree(), second)

  assert.match((await command('/undo')).text, /^#\d+ Took back turn 5/)
  assert.deepEqual(project.tree(), first)
  assert.match((await command('/undo')).text, /^#\d+ Took back turn 1/)
  assert.deepEqual(project.tree(), original)
  await refused('/undo', /No turn of this session has a change in effect/)
  await refused('/undo last', /a turn's number/)
})

test('undo_last_edit goes on from before the turn, and the model cannot write over what /undo restored', async () => {
  const { project, turn, command } = await start({ a: numberedLines(3) })
  const [rows] = await turn('First', read('a'), swap('a', 'line 1', 'one'))
  await turn('Second', swap('a', 'line 2', 'two'), write('b', 'b\n'))
  await command('/undo')
  const [stale] = await turn(
    'Third',
    write('a', 'one\ntwo\nthree\n'),
    call('edit', { file_path: 'a', edits: [{ replace: anchorOf(rows, 'line 3'), text: '3' }] }),
  )
  assert.match(stale.text, /Nothing was written/)
  assert.equal(project.text('a'), 'one\nline 2\n3\n')
  await turn('Back', call('undo_last_edit', {}), call('undo_last_edit', {}))
  assert.equal(project.text('a'), numberedLines(3))
})

test("/undo keeps the user's later work, or refuses as a whole, and obeys the sandbox", async () => {
  const { project, turn, command, refused } = await start({ a: numberedLines(20) })
  await turn(
    'Edit',
    read('a'),
    swap('a', 'line 3\n', 'three\n'),
    write('b', 'b\n'),
    swap('a', 'line 5\n', 'five\n'),
  )
  const edited = project.text('a')
  project.put('a', edited.replace('three', 'mine'))
  await refused(
    '/undo',
    /Turn 1 cannot be taken back whole:\n.*a has changed since, in the same lines[^]*--rest/,
  )

  project.put('a', edited.replace('line 18', 'mine'))
  assert.equal((await command('/permission read-only')).kind, 'success')
  await refused('/undo', /permission mode/)
  await command('/permission workspace-write')
  await command('/undo 1')
  assert.deepEqual(Object.keys(project.tree()), ['a'])
  assert.equal(project.text('a'), numberedLines(20).replace('line 18', 'mine'))
})

test('/undo refuses during a turn, and leaves other sessions alone', async () => {
  const { project, turn, command, refused } = await start({})
  await turn(
    'Write',
    write('a', 'a\n'),
    async () => (await refused('/undo', /still running/), { text: 'Done.' }),
  )
  const other = await web.request('session.create', { cwd: project.root })
  await web.turn(other.sessionId, 'Write too', [write('b', 'b\n')])
  await command('/undo')
  assert.deepEqual(Object.keys(project.tree()), ['b'])
})

test('/undo stops at a turn that was interrupted, once it is rolled back', async () => {
  const { project, sessionId, turn, command } = await start({})
  await turn('First', write('a', 'a\n'))
  await turn('Second', write('b', 'b\n'))
  // This is what a kill before the rename leaves.
  rmSync(project.path('b'))
  await inStore(inHome(project), (store) =>
    store.run(
      "UPDATE entries SET state = 'publishing', finished = NULL WHERE session = ? AND turn = 2",
      sessionId,
    ),
  )
  assert.match((await command('/undo')).text, /never finished/)
  assert.match((await command('/undo')).text, /^#\d+ Took back turn 1/)
})

test('/undo takes a turn as /changes names it', async () => {
  const { turn, command } = await start({})
  await turn('First', write('a', 'a\n'))
  assert.match((await command('/undo Turn 1')).text, /^#\d+ Took back turn 1/)
})

test('`linework redo` brings back a turn by the number that /undo gives', async () => {
  const { project, turn, command } = await start({})
  await turn('Write', write('a', 'a\n'), write('b', 'b\n'))
  const written = project.tree()
  const [, id] = /^#(\d+)/.exec((await command('/undo')).text)
  assert.equal((await linework(inHome(project), ['redo', id])).status, 0)
  assert.deepEqual(project.tree(), written)
  assert.match((await command('/undo')).text, /^#\d+ Took back turn 1/)
})

test('lines that /undo restores get their earlier origin back', async () => {
  const { turn, command } = await start({})
  await turn('Begin', write('a', numberedLines(3)))
  await turn('Spoil it', swap('a', 'line 2', 'two'), swap('a', 'two', 'deux'))
  await command('/undo')
  const { text } = await command('/backstory a:2')
  assert.match(text, /2\|line 2\n.*turn 1, write.*\n  prompt: Begin/)
})

test('/changes gives the net change of each turn', async () => {
  const { turn, command } = await start({ a: numberedLines(3) })
  assert.equal((await command('/changes')).text, 'No turn has changed a file.')
  await turn(
    'Count\nin words',
    read('a'),
    swap('a', 'line 1', 'one'),
    swap('a', 'one', 'uno\nmore'),
    write('b', 'b\n'),
    call('undo_last_edit', {}),
  )
  await turn('Delegate', ...subagent(write('c', 'c\n')))
  await command('/undo')
  assert.equal(
    (await command('/changes')).text,
    'Turn 2 (undone): Delegate\n  Created c +1\nTurn 1: Count in words\n  Edited a +2 -1',
  )
})

test('the diff is logged beside the result, bounded, and a code-mode program does not get it', async () => {
  const long = numberedLines(2000, 'x'.repeat(600))
  const { sessionId, turn } = await start({})
  await turn('Write', write('a', long))
  const { events } = await web.request('session.history', { sessionId })
  const { meta } = events.find(({ event }) => event.type === 'tool/result').event.data
  assert.deepEqual([meta.card, meta.added], ['diff', 2000])
  assert.ok(JSON.stringify(meta).length < 110_000)

  const program = await start({ a: numberedLines(9) }, { agentPreset: 'code' })
  const code =
    "const { anchors } = await tools.read({ file_path: 'a' }); return tools.edit({ file_path: 'a', edits: [{ delete: anchors[1] + '-' + anchors[7] }] })"
  const [{ text }] = await program.turn('Delete', call('run_code', { code, description: 'Delete' }))
  assert.match(text, /line 8/)
  assert.doesNotMatch(text, /line 5/)
  await program.command('/undo')
  assert.equal(program.project.text('a'), numberedLines(9))
})
