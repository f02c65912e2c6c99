// The plugin on imitations of later dsh versions. The browser's side is in test/web/screen.test.js.
import assert from 'node:assert/strict'
import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { before, test } from 'node:test'
import { pluginRow, runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb } from '../../harness/driver/web.js'
import { isBusy, pluginMessage } from '../../src/hosts/dsh/host.ts'
import { envelope } from '../patch/support.js'
import {
  bash,
  call,
  delegate,
  denyToSubagents,
  read,
  slashCommand,
  swap,
  toolsOf,
} from '../support/dsh.js'
import { anchorOf } from '../support/rows.js'
import { scratchFolder } from '../support/scratch.js'

let home
before(async () => (home = await homeWithPlugin()))

const plugin = (name, config) => pluginRow(join(import.meta.dirname, 'plugins', name), config)
const laterHost = (...drifts) => [
  plugin('later-hosts.js', { drifts }),
  { id: 'dsh-linework', inject: ['laterHost'] },
]
const run = (project, steps, patch, more) =>
  runHeadless({ home, workspace: project.root, steps, patch, ...more })
const toolNamesOf = (request) => Object.keys(toolsOf(request))
const PATCH = '*** Begin Patch\n*** Update File: a\n@@\n-one\n+two\n*** End Patch\n'

test("the host's apply_patch goes through the journal, unless the patch tools are off", async () => {
  const project = scratchFolder({ a: 'one\r\n' })
  const steps = [
    call('apply_patch', { input: PATCH }),
    () => (assert.equal(project.text('a'), 'two\r\n'), call('undo_last_edit')),
  ]
  const { requests } = await run(project, steps, laterHost('applyPatch'))
  assert.equal(project.text('a'), 'one\r\n')
  assert.doesNotMatch(requests[0].body.messages[0].content, /Prefer apply_patch/)

  const off = { id: 'dsh-linework', config: { tools: { patch: false } } }
  const { results } = await run(project, [steps[0]], [...laterHost('applyPatch'), off])
  assert.equal(results[0].text, 'M a')
})

for (const drift of ['eventAt', 'agentMessage'])
  test(`${drift}: a subagent's line has the person's prompt and its own brief`, async () => {
    const project = scratchFolder({ a: 'one\n' })
    const steps = [
      delegate('Count on'),
      read('a'),
      swap('a', 'one', 'two'),
      { text: 'Done.' },
      call('backstory', { path: 'a' }),
    ]
    const { results } = await run(project, steps, laterHost(drift), { prompt: 'Make it two' })
    assert.match(results.at(-1).text, /prompt: Make it two\n.*brief: Count on$/m)
  })

test('where only the private lookup knows the tools, a subagent is still denied what it is denied', async () => {
  const project = scratchFolder({ a: 'one\n' })
  const steps = [delegate('Count on'), { text: 'Seen.' }, read('a')]
  const { requests, results } = await run(project, steps, [
    ...laterHost('blindLookup', 'registered'),
    denyToSubagents('edit'),
  ])
  assert.ok(toolNamesOf(requests[0]).includes('patch_apply'))
  assert.deepEqual(
    toolNamesOf(requests[1]).filter((name) => /^edit|_edit$|patch_apply/.test(name)),
    [],
  )
  anchorOf(results.at(-1), 'one')
})

for (const [drift, cause] of [
  ['blindLookup', /does not say which tools an agent may use/],
  ['throwingLookup', /does not say which tools an agent may use/],
  ['noLog', /lacks a way to read the session's log/],
  ['noRestrict', /lacks tools\.restrict/],
])
  test(`${drift}: Linework steps aside, says why, and the built-ins work`, async () => {
    const project = scratchFolder({ a: 'one\n' })
    const { requests, results, output } = await run(
      project,
      [read('a'), swap('a', 'one', 'two')],
      laterHost(drift),
    )
    assert.match(output, /dsh-linework is off/)
    assert.match(output, cause)
    assert.deepEqual(
      toolNamesOf(requests[0]).filter((name) => /^(?:undo|patch|ast|backstory|lsp)/.test(name)),
      [],
    )
    assert.match(results[0].text, /1: one/)
    assert.equal(project.text('a'), 'two\n')
  })

test('a provider that can delete renames and undoes, obeys a veto, and never deletes through a link', async () => {
  const project = scratchFolder({ a: 'one\n', precious: 'one\n', target: 'one\n' })
  symlinkSync('target', project.path('link'))
  const patch = (...lines) => call('patch_apply', { patch: envelope(...lines) })
  const tree = project.tree()
  const steps = [
    patch('*** Update File: a', '*** Move to: b', '@@', '-one', '+two'),
    () => {
      assert.deepEqual([existsSync(project.path('a')), project.text('b')], [false, 'two\n'])
      return call('undo_last_edit')
    },
    patch('*** Delete File: precious'),
    patch('*** Delete File: link'),
    call('edit', { edits: [{ remove: 'link' }] }),
  ]
  const { results } = await run(project, steps, [
    { id: 'fs-sandbox', disabled: true },
    plugin('deleting-provider.js'),
  ])
  assert.match(results[4].text, /Nothing was written/)
  assert.match(results[2].text, /kept by policy/)
  assert.match(results[3].text, /passes through a symlink/)
  assert.deepEqual(Object.keys(project.tree()), Object.keys(tree))
  assert.deepEqual(['a', 'precious', 'link'].map(project.text), Array(3).fill('one\n'))
})

test('a fork that names no parent keeps its anchors, and a job that is listed by session id is noticed', async (context) => {
  const web = await startWeb({
    home: await homeWithPlugin('web'),
    patch: laterHost('orphanForks', 'jobsById'),
  })
  context.after(() => web.stop())
  const project = scratchFolder({ a: 'one\ntwo\n' })
  const { sessionId } = await web.request('session.create', { cwd: project.root })
  const { results } = await web.turn(sessionId, 'Look', [read('a')])
  const fork = await web.request('session.fork', { sessionId })
  await web.turn(fork.sessionId, 'Cut', [
    call('edit', { file_path: 'a', delete: anchorOf(results[0], 'one') }),
  ])
  assert.equal(project.text('a'), 'two\n')

  await web.turn(sessionId, 'Wait', [bash('sleep 60', { run_in_background: true })])
  await web.turn(sessionId, 'Write', [bash('echo b > b')])
  const { text } = await slashCommand(web, sessionId, '/changes 3')
  assert.match(text, /^Turn 3 \(incomplete\).*background job/s)
})

test("a notice has the source kind that the session's format takes", () => {
  const sourceAt = (version) => pluginMessage({ session: { header: { version } } }, 'Hello').source
  assert.deepEqual(sourceAt(3), { kind: 'plugin', plugin: 'dsh-linework' })
  assert.deepEqual(sourceAt(4), { kind: 'plugin:dsh-linework' })
})

test('an agent is busy while a subagent below it runs, but not while a fork does', () => {
  const agent = (id, status, header = {}) => ({ id, status, session: { header } })
  const lead = agent('lead', 'idle')
  const child = agent('child', 'idle', { origin: 'subagent', parentSession: 'lead' })
  const busyWith = (other) => isBusy({ agents: { list: () => [lead, child, other] } }, lead)
  assert.ok(busyWith(agent('deep', 'running', { origin: 'subagent', parentSession: 'child' })))
  assert.ok(!busyWith(agent('fork', 'running', { parentSession: 'lead' })))
})
