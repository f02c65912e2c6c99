import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { git } from '../support/git.js'
import { connectMcp } from '../support/mcp.js'
import { anchorOf } from '../support/rows.js'
import { scratchFolder } from '../support/scratch.js'

const FAR_SOURCE = 'export const far = call("FARAWAY")\n'
const change = (path) => `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-old\n+new\n`
const copy = (path) =>
  `diff --git a/${path} b/copy.ts\nsimilarity index 100%\ncopy from ${path}\ncopy to copy.ts\n`
const remove = (path) => `*** Begin Patch\n*** Delete File: ${path}\n*** End Patch\n`
const patches = (path) => [
  { patch: change(path) },
  { patch: copy(path) },
  { patch: remove(path) },
  { patch: change('far.ts'), cwd: `${path}/..` },
]

const folderOf = (path) => (path.includes('/') ? [{ path: dirname(path) }] : [])

/** For every tool, the ways in which its arguments can name `path`. A new tool must be added here. */
const WAYS = {
  read: (path) => [{ path }, { path, outline: true }, { path, symbol: 'far' }, ...folderOf(path)],
  grep: (path) => [{ pattern: 'far', path }],
  write: (path) => [{ path, content: 'new\n' }],
  edit: (path, anchor) => [
    { path, old_string: 'far', new_string: 'near' },
    { path: 'near.ts', edits: [{ copy: anchor, from_path: path, after: '$' }] },
  ],
  undo_last_edit: (path) => [{ path }],
  changes: (path) => [{ path }, { path, id: 1 }, { path, since: 1 }],
  patch_apply: patches,
  patch_dry_run: patches,
  patch_reverse: patches,
  patch_stat: () => [],
  ast_grep: (path) => [{ pattern: 'call($A)', path }],
  ast_edit: (path) =>
    [true, false].map((dry_run) => ({ pattern: 'call($A)', rewrite: 'ring($A)', path, dry_run })),
  lsp: (path) =>
    ['symbols', 'diagnostics', 'definition', 'format'].map((operation) => ({
      operation,
      path,
      at: '1',
      symbol: 'far',
    })),
  backstory: (path) => [{ path }, { path, history: true }],
  backstory_remember: (path) => [{ path, notes: [{ line: 1, explanation: 'It is far.' }] }],
}

/** A server whose root is one folder of a repository, beside another with which it shares a store. */
async function confinedServer(context) {
  const repository = scratchFolder({ 'inner/near.ts': 'export const near = 1\n' })
  git(repository.root, 'init')
  const workspace = await openWorkspace({ root: repository.root, stateDir: repository.stateDir })
  context.after(() => workspace.close())
  const agent = workspace.session('agent')
  await agent.call('write', { path: 'beside/far.ts', content: FAR_SOURCE })
  symlinkSync(repository.path('beside'), repository.path('inner/out'))
  symlinkSync(repository.path('beside/far.ts'), repository.path('inner/link.ts'))
  const server = await connectMcp({ ...repository, root: repository.path('inner') })
  context.after(server.close)
  return { repository, agent, ...server }
}

test('every tool refuses a path outside the root, through links too', async (context) => {
  const { repository, client, call } = await confinedServer(context)
  const before = repository.tree()
  const anchor = anchorOf(await call('read', { path: 'near.ts' }), 'export const near = 1')
  for (const { name } of (await client.listTools()).tools) {
    for (const path of [
      '../beside/far.ts',
      'out/far.ts',
      'link.ts',
      repository.path('beside/far.ts'),
    ]) {
      for (const callArguments of WAYS[name](path, anchor)) {
        const { ok, code, text } = await call(name, callArguments)
        const label = `${name} ${JSON.stringify(callArguments)}: ${text}`
        assert.ok(!text.includes('FARAWAY'), label)
        // A patch takes a link for the link itself, and its own text can be turned round without any file.
        if (name.startsWith('patch_'))
          assert.ok(!ok || path === 'link.ts' || text.includes('reversed as it is written'), label)
        else assert.equal(code, 'OUTSIDE_ROOT', label)
        if (ok && name === 'patch_apply') await call('undo_last_edit')
      }
    }
  }
  assert.deepEqual(repository.tree(), before)
})

test('a search of the root follows no link out of it', async (context) => {
  const { call } = await confinedServer(context)
  for (const include of [undefined, '../**', 'out/*'])
    assert.match((await call('grep', { pattern: 'FARAWAY', include })).text, /^No matches\.$/m)
  assert.doesNotMatch((await call('read', { path: '.' })).text, /\bfar\b/)
  assert.doesNotMatch(
    (await call('ast_grep', { pattern: 'call($A)', language: 'typescript' })).text,
    /FARAWAY/,
  )
  assert.match((await call('grep', { pattern: 'near' })).text, /\|export const near/)
})

test('a change outside the root is neither undone nor shown by its number', async (context) => {
  const { repository, call } = await confinedServer(context)
  for (const content of [FAR_SOURCE, `${FAR_SOURCE}// FARAWAY, changed since\n`]) {
    repository.put('beside/far.ts', content)
    for (const selection of [{}, { id: 1 }, { since: 1 }])
      assert.doesNotMatch((await call('changes', selection)).text, /FARAWAY/)
    const { ok, text } = await call('undo_last_edit', { id: 1 })
    assert.deepEqual(
      [ok, text.includes('FARAWAY'), repository.text('beside/far.ts')],
      [false, false, content],
    )
  }
})

test('prompts from other front ends are withheld until the setting allows them', async (context) => {
  const { repository, agent, call } = await confinedServer(context)
  agent.beginTurn({ turn: 3, prompt: 'Add the Contoso rate' })
  await agent.call('write', { path: 'inner/rate.ts', content: 'export const rate = 7\n' })
  const withheld = await call('backstory', { path: 'rate.ts' })
  assert.match(withheld.text, /turn 3/)
  assert.doesNotMatch(withheld.text, /Contoso/)

  repository.put('../state/settings.json', '{"backstory": {"mcp_prompts": true}}')
  const allowed = await connectMcp({ ...repository, root: repository.path('inner') })
  assert.match(
    (await allowed.call('backstory', { path: 'rate.ts' }).finally(allowed.close)).text,
    /Contoso/,
  )
})
