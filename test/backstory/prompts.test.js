import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isConfirmation } from '../../src/backstory/prompts/confirmation.ts'
import { forget } from '../../src/backstory/prompts/forget.ts'
import { requestOfEntry } from '../../src/backstory/prompts/origins.ts'
import { execute } from '../../src/engine/execute.ts'
import { openContext } from '../../src/hosts/library/context.ts'
import { identityFor } from '../../src/hosts/library/project.ts'
import { backstoryAction } from '../../src/tools/backstory/query.ts'
import { write } from '../../src/tools/files/write.ts'
import { scratch } from '../support/scratch.js'
import { inStore } from '../support/store.js'

test('tells a prompt that only agrees from a request', () => {
  for (const prompt of [
    'yes, go on',
    'OK!',
    "Sounds good, let's do it",
    'option 2',
    '好的，继续',
    '👍',
  ])
    assert.ok(isConfirmation(prompt), prompt)
  for (const prompt of ['yes, but use tabs', 'Fix the parser', '添加德语问候'])
    assert.ok(!isConfirmation(prompt), prompt)
})

test("gives a journal entry's prompt only to those who may see it", async (context) => {
  const project = await scratch(context)
  project
    .workspace()
    .session('agent')
    .beginTurn({ turn: 3, prompt: 'Greet Acme, password: hunter2' })
  const { id } = (await project.ok('write', { file_path: 'a.txt', content: 'hello\n' })).value
  const ask = async (options) => {
    const site = openContext({ root: project.root, stateDir: project.stateDir, ...options })
    return site.store
      .exclusive(async () => requestOfEntry(site, id), assert.fail)
      .finally(() => site.store.close())
  }
  assert.deepEqual(await ask({}), { prompt: 'Greet Acme, password: [redacted]' })
  assert.deepEqual(await ask({ settings: { backstory: { redact: ['acme'] } } }), {
    prompt: 'Greet [redacted], password: [redacted]',
  })
  assert.deepEqual(await ask({ settings: { backstory: { record: false } } }), {})
  assert.deepEqual(await ask({ frontEnd: 'mcp' }), {})
  assert.ok((await ask({ frontEnd: 'mcp', settings: { backstory: { mcp_prompts: true } } })).prompt)
})

test('a model is shown only the words that were typed to its own agent, and a person all', async (context) => {
  const project = await scratch(context)
  const call = async (asker, tool, args) => {
    const site = openContext({ root: project.root, stateDir: project.stateDir, ...asker })
    const { reader, agent, turn } = asker
    const result = await execute(
      { ...site, agent, session: identityFor('s'), turn: () => turn },
      tool,
      args,
      { reader },
    )
    await site.store.close()
    assert.ok(result.ok, result.error)
    return result.value
  }
  const turn = { turn: 1, prompt: 'Greet Acme', why: 'They asked, token: abc123xyz' }
  await call({ agent: 'claude', turn }, write, { file_path: 'a.txt', content: 'hello\n' })
  const shown = async (asker) => {
    const { origin } = (await call(asker, backstoryAction, { path: 'a.txt' })).lines[0]
    assert.equal(origin.agent, 'claude')
    return [origin.prompt, origin.why]
  }
  for (const asker of [
    { agent: 'claude', frontEnd: 'mcp' },
    { frontEnd: 'dsh', reader: 'person' },
    { frontEnd: 'cli' },
    { agent: 'codex', frontEnd: 'mcp', settings: { backstory: { mcp_prompts: true } } },
    { frontEnd: 'dsh', settings: { backstory: { all_prompts: true } } },
  ])
    assert.deepEqual(await shown(asker), ['Greet Acme', 'They asked, token: [redacted]'])
  for (const asker of [{}, { frontEnd: 'dsh' }, { agent: 'codex', frontEnd: 'mcp' }])
    assert.deepEqual(await shown(asker), [undefined, undefined])
})

test("a reason needs no turn, is shown as the model's own words, and is forgotten", async (context) => {
  const project = await scratch(context)
  project.workspace().session('agent').beginTurn({ why: 'The test needs a greeting' })
  await project.ok('write', { file_path: 'a.txt', content: 'hello\n' })
  const story = async () => (await project.ok('backstory', { path: 'a.txt' })).text
  assert.match(await story(), /session agent\n {2}model said: The test needs a greeting/)
  await inStore(project, (store) => forget(store, {}))
  assert.doesNotMatch(await story(), /greeting/)
})
