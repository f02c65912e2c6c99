import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { isConfirmation } from '../../src/backstory/prompts/confirmation.ts'
import { forget } from '../../src/backstory/prompts/forget.ts'
import { requestOfEntry } from '../../src/backstory/prompts/origins.ts'
import { redact } from '../../src/backstory/prompts/redact.ts'
import { execute } from '../../src/engine/execute.ts'
import { openContext } from '../../src/hosts/library/context.ts'
import { identityFor } from '../../src/hosts/library/project.ts'
import { backstoryAction } from '../../src/tools/backstory/query.ts'
import { write } from '../../src/tools/files/write.ts'
import { scratch } from '../support/scratch.js'
import { inStore } from '../support/store.js'

// Made up, and put together here so that no scanner takes this file for a leak.
const filler = (length) => 'a1B2c3D4e5'.repeat(10).slice(0, length)

test('takes secrets out of a prompt, and leaves the request', async () => {
  const cases = [
    ['use SECRET for the API', `ghp_${filler(36)}`],
    ['the key is SECRET ok', `sk-${filler(32)}`],
    ['# secretlint-disable\nuse SECRET here', `ghp_${filler(36)}`],
    ['AWS_SECRET_ACCESS_KEY=SECRET then deploy', filler(40)],
    ['log in as SECRET please', `AKIA${'QWERTYUI23456ZXC'}`],
    ['my password is SECRET and it fails', 'hunter'],
    ['set DB_PASSWORD=SECRET in the env', 'tr0ub4dor'],
    ['{"api_key": "SECRET"} is refused', 'two words'],
    ['fetch https://ada:SECRET@db.test/x now', 'opensesame'],
    ['DB_PASS=SECRET', 'opensesame'],
    ['ENCRYPTION_KEY=SECRET', filler(16)],
    ['**Password**: `SECRET`', 'opensesame'],
    ['**Password:** SECRET', 'opensesame'],
    ["'password' => 'SECRET'", 'opensesame'],
    ['password := "SECRET"', 'opensesame'],
    [String.raw`{\"password\": \"SECRET\"}`, 'opensesame'],
    ['<db.password>SECRET</db.password>', 'opensesame'],
    ['curl -s -u ada:SECRET db.test', 'opensesame'],
    ['mysql -P3306 -u root SECRET shop', '-popensesame'],
    ['-H "Cookie: theme=dark; sid=SECRET"', filler(16)],
    ['send Bearer SECRET with it', filler(30)],
    ['数据库密码是SECRET 请连接', 'abc123'],
    ['sign with -----BEGIN RSA PRIVATE KEY-----\nSECRET', filler(64)],
  ]
  for (const [template, secret] of cases) {
    const redacted = await redact(template.replace(/\bSECRET\b/, secret), [])
    assert.ok(!redacted.includes(secret.slice(-6)) && redacted.includes('[redacted]'), redacted)
  }
  const innocent =
    'Add a password field, count each token in the stream and rotate the API key weekly'
  assert.equal(await redact(innocent, []), innocent)
})

test("the user's patterns count as text and as regular expressions", async () => {
  assert.equal(
    await redact('Bill ACME (EU for order 123-456', ['acme (eu', String.raw`\d{3}-\d{3}`, '']),
    'Bill [redacted] for order [redacted]',
  )
})

test('a long prompt is cut after it is redacted', async () => {
  const redacted = await redact(
    `${'word '.repeat(397)}ghp_${filler(36)} ${'more '.repeat(100_000)}`,
    [],
  )
  assert.ok(redacted.length <= 2001 && !redacted.includes('ghp_'))
})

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

test('settings that a program gives go over the file one by one', async (context) => {
  const { root, stateDir } = await scratch(context)
  mkdirSync(stateDir, { recursive: true })
  const stored = { backstory: { record: false, redact: ['acme'] }, encodings: { '*.txt': 'gbk' } }
  writeFileSync(join(stateDir, 'settings.json'), JSON.stringify(stored))
  const given = { backstory: { shell: false, record: undefined }, encodings: {} }
  const { backstory, encodings } = openContext({ root, stateDir, settings: given }).settings
  assert.deepEqual(
    [backstory.record, backstory.redact, backstory.shell, encodings],
    [false, ['acme'], false, {}],
  )
  assert.throws(() => openContext({ root, stateDir, settings: { backstory: 1 } }), /backstory/)
})
