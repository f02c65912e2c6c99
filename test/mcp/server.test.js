import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { parseSettings } from '../../src/settings.ts'
import { enabledTools } from '../../src/tools/catalog.ts'
import { plainSchema } from '../../src/tools/json-schema.ts'
import { environmentFor, LINEWORK, linework } from '../support/cli.js'
import { connectMcp } from '../support/mcp.js'
import { anchorOf, rowsIn } from '../support/rows.js'
import { scratchFolder } from '../support/scratch.js'
import { inStore } from '../support/store.js'

async function connect(context, folder, options) {
  const connection = await connectMcp(folder, options)
  context.after(connection.close)
  return connection
}

const CLIENTS = {
  'the first SDK': { sdk: 'first' },
  'the current SDK': {},
  'the 2026 revision': { options: { versionNegotiation: { mode: { pin: '2026-07-28' } } } },
}

for (const [name, options] of Object.entries(CLIENTS)) {
  test(`a client of ${name} reads, edits and undoes, under its own name`, async (context) => {
    const folder = scratchFolder({ 'a.txt': 'one\r\ntwo\r\n' })
    const { client, call } = await connect(context, folder, options)
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === 'edit'))
    const read = await call('read', { path: 'a.txt', limit: '5' })
    assert.ok(
      (
        await call('edit', {
          file_path: 'a.txt',
          edits: [{ replace: anchorOf(read, 'two'), text: '2' }],
        })
      ).ok,
    )
    assert.equal(folder.text('a.txt'), 'one\r\n2\r\n')
    const stale = await call('edit', {
      file_path: 'a.txt',
      edits: [{ delete: anchorOf(read, 'two') }],
    })
    assert.deepEqual([stale.ok, stale.code], [false, 'ANCHOR_STALE'])
    assert.match((await linework(folder, ['log'])).stdout, /^#1 .* edit {2}mcp:test-client\b/)
    assert.ok((await call('undo_last_edit')).ok)
    assert.equal(folder.text('a.txt'), 'one\r\ntwo\r\n')
    await assert.rejects(call('delete_everything', {}), {
      code: -32602,
      message: /There is no tool/,
    })
  })
}

test('lists the same definitions as every front end, with hints', async (context) => {
  const folder = scratchFolder({
    '../state/settings.json': '{"separator": "#", "tools": {"grep": false}}',
  })
  const { client } = await connect(context, folder)
  const { tools } = await client.listTools()
  const settings = parseSettings(JSON.parse(folder.text('../state/settings.json')), 'the test')
  assert.deepEqual(
    tools.map((tool) => [
      tool.name,
      tool.description,
      tool.inputSchema.properties.file_path,
      tool.inputSchema.required,
    ]),
    enabledTools(settings).map((tool) => [
      tool.name,
      tool.describe(settings),
      plainSchema(tool.parameters).properties.file_path,
      plainSchema(tool.parameters).required,
    ]),
  )
  const hints = Object.fromEntries(
    tools.map(({ name, annotations }) => [
      name,
      [annotations.readOnlyHint, annotations.destructiveHint],
    ]),
  )
  assert.deepEqual(
    [hints.read, hints.edit, hints.write, hints.grep],
    [[true, false], [false, true], [false, true], undefined],
  )
  assert.deepEqual(
    [hints.patch_dry_run, hints.lsp, hints.backstory_remember],
    [
      [true, false],
      [false, true],
      [false, false],
    ],
  )
  assert.ok(client.getInstructions().includes(folder.root))
})

test('after a kill and a reconnect, an old anchor names its old line or nothing', async (context) => {
  const folder = scratchFolder({ 'a.txt': 'one\ntwo\n', 'b.txt': 'three\nfour\n' })
  const first = await connect(context, folder)
  const before = await first.call('read', { file_path: 'a.txt' })
  process.kill(first.transport.pid, 'SIGKILL')
  folder.put('a.txt', 'new\ntwo\n')

  const { call } = await connect(context, folder)
  const fresh = [
    ...rowsIn((await call('read', { file_path: 'b.txt' })).text),
    rowsIn((await call('read', { file_path: 'a.txt' })).text)[0],
  ]
  assert.equal(new Set([...rowsIn(before.text), ...fresh].map((row) => row.anchor)).size, 5)
  assert.equal(
    (await call('edit', { file_path: 'a.txt', edits: [{ delete: anchorOf(before, 'one') }] })).code,
    'ANCHOR_STALE',
  )
  const deleteTwo = (anchor) => call('edit', { file_path: 'a.txt', edits: [{ delete: anchor }] })
  const refusal = await deleteTwo(anchorOf(before, 'two'))
  assert.equal(refusal.code, 'ANCHOR_STALE')
  assert.ok((await deleteTwo(anchorOf(refusal, 'two'))).ok)
  assert.equal(folder.text('a.txt'), 'new\n')

  for (const other of [{ name: 'another-client' }, { words: ['--session', 'second-window'] }]) {
    assert.equal(
      (await (await connect(context, folder, other)).call('undo_last_edit')).code,
      'NOTHING_TO_UNDO',
    )
  }
})

test('a cancelled call writes nothing, and the server goes on', async (context) => {
  const folder = scratchFolder({ 'a.txt': 'one\n' })
  const { client, call } = await connect(context, folder)
  // While the test holds the lock, the call waits. Messages are handled in order, so a ping's answer says that the one before has been.
  await inStore(folder, async () => {
    const controller = new AbortController()
    const pending = call(
      'write',
      { file_path: 'b.txt', content: 'late\n' },
      { signal: controller.signal },
    )
    await client.ping()
    controller.abort()
    await assert.rejects(pending)
    await client.ping()
  })
  assert.ok((await call('read', { file_path: 'a.txt' })).ok)
  assert.deepEqual(Object.keys(folder.tree()), ['a.txt'])
})

test('passes over a line that is no message, and ends when its input does or on SIGTERM', async () => {
  const folder = scratchFolder()
  for (const end of [
    (child) => child.stdin.end(),
    ...(process.platform === 'win32' ? [] : [(child) => child.kill('SIGTERM')]),
  ]) {
    const child = spawn(process.execPath, [LINEWORK, 'mcp'], {
      cwd: folder.root,
      env: environmentFor(folder),
    })
    const complaints = text(child.stderr)
    child.stdin.write('hello\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
    assert.deepEqual(JSON.parse((await once(child.stdout, 'data'))[0]), {
      jsonrpc: '2.0',
      id: 1,
      result: {},
    })
    end(child)
    assert.deepEqual(await once(child, 'close'), [0, null])
    assert.doesNotMatch(await complaints, /^\s+at /m)
  }
})

test('will not take the home folder as its root unless told to', async () => {
  const folder = scratchFolder()
  const env = { HOME: folder.root, USERPROFILE: folder.root }
  const refused = await linework(folder, ['mcp'], { env })
  assert.equal(refused.status, 2)
  assert.match(refused.stderr, /Name the project with --root/)
  assert.equal((await linework(folder, ['mcp', '--root', '.'], { env })).status, 0)
})
