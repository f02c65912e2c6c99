// The plugin in `dsh web`, through its API: presets, forks, restarts and unloading.
import assert from 'node:assert/strict'
import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb, waitFor } from '../../harness/driver/web.js'
import { read, toolsOf } from '../support/dsh.js'
import { anchorOf } from '../support/rows.js'
import { scratchFolder } from '../support/scratch.js'

let home
let web
before(async () => (web = await startWeb({ home: (home = await homeWithPlugin('web')) })))
after(() => web.stop())

const replace = (file_path, anchor, text) => ({
  tool: 'edit',
  args: { file_path, edits: [{ replace: anchor, text }] },
})
const createSession = async (project, more) =>
  (await web.request('session.create', { cwd: project.root, ...more })).sessionId
const toolsIn = async (session) => toolsOf((await web.turn(session, 'Hello', [])).requests[0])

async function restart(between) {
  await web.stop()
  between?.()
  web = await startWeb({ home })
}

test('anchors and undo last through a restart; with the store lost, new anchors are longer', async () => {
  const project = scratchFolder({ a: 'one\ntwo\n' })
  const session = await createSession(project)
  const {
    results: [rows],
  } = await web.turn(session, 'Start', [
    read('a'),
    (seen) => replace('a', anchorOf(seen.at(-1), 'one'), '1'),
  ])
  await restart()
  await web.turn(session, 'Go on', [
    { tool: 'undo_last_edit' },
    replace('a', anchorOf(rows, 'two'), '2'),
  ])
  assert.equal(project.text('a'), 'one\n2\n')
  await restart(() => rmSync(join(home, 'plugins', 'dsh-linework'), { recursive: true }))
  assert.equal(
    anchorOf((await web.turn(session, 'Again', [read('a')])).results[0], 'one').length,
    4,
  )
})

test('a fork starts with what its parent has seen, and shares its allocator', async () => {
  const project = scratchFolder({ a: 'one\n', b: 'two\n', c: 'three\n' })
  const parent = await createSession(project)
  const {
    results: [rows],
  } = await web.turn(parent, 'Read', [read('a')])
  const fork = (await web.request('session.fork', { sessionId: parent })).sessionId
  const later = anchorOf((await web.turn(parent, 'More', [read('b')])).results[0], 'two')
  const { results } = await web.turn(fork, 'Edit', [
    read('c'),
    replace('a', anchorOf(rows, 'one'), '1'),
    replace('b', later, '2'),
  ])
  assert.notEqual(anchorOf(results[0], 'three'), later)
  assert.deepEqual([project.text('a'), project.text('b')], ['1\n', 'two\n'])
})

test('a fork from an earlier turn has not seen what its parent was shown later', async () => {
  const project = scratchFolder({ a: 'one\n' })
  const parent = await createSession(project)
  await web.turn(parent, 'Read', [read('a')])
  const atSeq = (await web.request('session.history', { sessionId: parent })).events.findLast(
    ({ event }) => event.type === 'turn/end',
  ).event.seq
  project.put('a', 'one\ntheirs\n')
  await web.turn(parent, 'Read again', [read('a')])
  const fork = (await web.request('session.fork', { sessionId: parent, atSeq })).sessionId
  const { results } = await web.turn(fork, 'Rewrite', [
    { tool: 'write', args: { file_path: 'a', content: '1\n' } },
  ])
  assert.match(results[0].text, /Nothing was written/)
  assert.equal(project.text('a'), 'one\ntheirs\n')
})

test('a preset without the built-ins gets none of our tools, also when it is chosen later', async () => {
  const project = scratchFolder()
  const switched = await createSession(project)
  await web.request('agentPreset.select', { sessionId: switched, agentPreset: 'minimal' })
  for (const session of [await createSession(project, { agentPreset: 'minimal' }), switched]) {
    assert.deepEqual(Object.keys(await toolsIn(session)).sort(), ['bash', 'str_replace_editor'])
  }
  const back = await createSession(project, { agentPreset: 'minimal' })
  await web.request('agentPreset.select', { sessionId: back, agentPreset: 'standard' })
  assert.ok((await toolsIn(back)).edit.parameters.properties.edits)
})

test('disabling the plugin brings the built-ins back to a running session, and enabling it ours', async () => {
  const session = await createSession(scratchFolder())
  const isOurs = async () => (await toolsIn(session)).edit.parameters.properties.edits !== undefined
  assert.ok(await isOurs())
  const patch = join(home, 'profiles', 'web', 'cordis.patch.yml')
  // The host's watcher drops an event within 50 ms of the last, such as the write that follows a truncation.
  const save = async (rows) => {
    await setTimeout(200)
    writeFileSync(`${patch}.new`, JSON.stringify(rows))
    renameSync(`${patch}.new`, patch)
  }
  await save([{ id: 'dsh-linework', disabled: true }])
  await waitFor(
    () => 'the built-ins',
    async () => !(await isOurs()),
  )
  assert.ok(!(await toolsIn(session)).undo_last_edit)
  await save([])
  await waitFor(() => 'our tools', isOurs)
})
