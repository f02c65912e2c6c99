// What real clients need of the server, and `why`.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { linework } from '../support/cli.js'
import { connectMcp } from '../support/mcp.js'
import { scratch, scratchFolder } from '../support/scratch.js'

const schemasIn = (schema) => [
  schema,
  ...[...Object.values(schema.properties ?? {}), schema.items ?? []].flat().flatMap(schemasIn),
]

test('every property has one type, no tool hides behind a search, and only writing tools take why', async (context) => {
  const folder = scratchFolder({
    'a.py': 'def a():\n    pass\n\n\ndef b():\n    pass\n\n\nc = 1\n',
  })
  const { client, call, close } = await connectMcp(folder)
  context.after(close)
  for (const { name, inputSchema, annotations, _meta: meta } of (await client.listTools()).tools) {
    for (const schema of schemasIn(inputSchema))
      assert.ok(typeof schema.type === 'string' && !schema.oneOf, name)
    assert.equal(meta['anthropic/alwaysLoad'], true)
    assert.equal('why' in inputSchema.properties, annotations.destructiveHint, name)
  }
  const { text } = await call('edit', { path: 'a.py', edits: [{ delete: '["@a", "@b"]' }] })
  assert.equal(folder.text('a.py'), 'c = 1\n', text)
})

test('why gives a change its reason, redacted, over MCP and in the terminal, and not in the library', async (context) => {
  const folder = await scratch(context, {})
  const { call, close } = await connectMcp(folder)
  context.after(close)
  const { text } = await call('write', {
    path: 'a.txt',
    content: 'one\n',
    why: 'Log in, the password is hunter2secret',
  })
  assert.doesNotMatch(text, /Ignored/)
  const input = { path: 'b.txt', content: 'two\n', why: 'From a script' }
  await linework(folder, ['call', 'write', JSON.stringify(input)])
  await call('edit', { path: 'a.txt', edits: [{ after: '$', text: 'more' }] })
  assert.match(
    (await folder.ok('write', { ...input, path: 'c.txt' })).text,
    /Ignored unknown arguments: why/,
  )

  const { entries } = JSON.parse((await linework(folder, ['log', '--json'])).stdout)
  assert.deepEqual(
    entries.map((entry) => entry.why),
    [undefined, undefined, 'From a script', 'Log in, the password is [redacted]'],
  )
  assert.match((await call('backstory', { path: 'a.txt', line: 1 })).text, /Log in/)
  assert.doesNotMatch((await call('backstory', { path: 'b.txt' })).text, /From a script/)
})
