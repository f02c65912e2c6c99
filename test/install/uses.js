// What a user does first with an installed package. Each goes as far as the parts that an install can lose: ripgrep, a grammar, a codec.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runHeadless } from '../../harness/driver/headless.js'
import { connectMcp } from '../support/mcp.js'
import { anchorOf } from '../support/rows.js'
import { scratchFolder } from '../support/scratch.js'
import { npm, run } from './places.js'

const SOURCE = 'def greet():\n    return "hello"\n'
const installed = (project, ...parts) => join(project, 'node_modules', 'dsh-linework', ...parts)

export function binsOf(project) {
  const { bin } = JSON.parse(readFileSync(installed(project, 'package.json'), 'utf8'))
  return Object.entries(bin).map(([name, file]) => [name, installed(project, file)])
}

/** Through the links that npm made, or on another `node`. */
export async function useBins(project, node) {
  const folder = scratchFolder({ 'greet.py': SOURCE, 'old.txt': Buffer.from([0xd6, 0xd0, 0x0a]) })
  const files = Object.fromEntries(binsOf(project))
  const env = { LINEWORK_HOME: folder.stateDir }
  const bin = async (name, ...words) => {
    const rooted = [...words, '--root', folder.root]
    const { stdout, stderr } = await (node
      ? run(node, [files[name], ...rooted], project, env)
      : npm(['exec', '--no', '--', name, ...rooted], project, env))
    if (node) assert.equal(stderr, '')
    return { text: stdout }
  }
  assert.doesNotMatch((await bin('linework', 'doctor')).text, /^fail/m)
  assert.match((await bin('linework', 'read', 'old.txt', '--encoding', 'gbk')).text, /\|中/)
  const edits = [
    {
      replace: anchorOf(await bin('linework', 'grep', 'hello'), '    return "hello"'),
      text: '    return "hallo"',
    },
  ]
  await bin('linework', 'call', 'edit', JSON.stringify({ file_path: 'greet.py', edits }))
  assert.match(folder.text('greet.py'), /hallo/)
  assert.match(
    (await bin('linework', 'call', 'ast_grep', '{"pattern":"return $A","path":"greet.py"}')).text,
    /\| {4}return "hallo"/,
  )
  await bin('linework', 'undo')
  assert.equal(folder.text('greet.py'), SOURCE)

  writeFileSync(
    join(folder.base, 'greet.patch'),
    '--- a/greet.py\n+++ b/greet.py\n@@ -1,2 +1,2 @@\n-def greet():\n+def wave():\n     return "hello"\n',
  )
  await bin('dsh-patch', 'apply', join(folder.base, 'greet.patch'), '--no-undo')
  assert.match(folder.text('greet.py'), /def wave/)

  const server = await connectMcp(folder, { bin: files.linework, node })
  assert.match(
    (await server.call('grep', { pattern: 'hello' }).finally(server.close)).text,
    /\| {4}return "hello"/,
  )
}

export async function useLibrary(project, node = process.execPath) {
  const folder = scratchFolder({ 'greet.py': SOURCE })
  const script = `
    import { openWorkspace } from 'dsh-linework'
    const workspace = await openWorkspace({ root: process.argv[2], stateDir: process.argv[3] })
    const session = workspace.session('script')
    session.beginTurn({ turn: 1, prompt: 'Say it in German' })
    const { value } = await session.call('read', { file_path: 'greet.py' })
    console.log((await session.call('edit', { file_path: 'greet.py', edits: [{ replace: value.anchors[1], text: '    return "hallo"' }] })).text)
    await workspace.close()`
  writeFileSync(join(project, 'use.js'), script)
  assert.doesNotMatch(
    (await run(node, ['use.js', folder.root, folder.stateDir], project)).stdout,
    /Note:/,
  )
  assert.match(folder.text('greet.py'), /hallo/)
}

export async function usePlugin(home, node) {
  const folder = scratchFolder({ 'greet.py': SOURCE })
  const edit = ([grep]) => ({
    tool: 'edit',
    args: {
      file_path: 'greet.py',
      edits: [{ replace: anchorOf(grep, '    return "hello"'), text: '    return "hallo"' }],
    },
  })
  const steps = [
    { tool: 'grep', args: { pattern: 'hello' } },
    edit,
    { tool: 'ast_grep', args: { pattern: 'return $A', path: 'greet.py' } },
    { tool: 'read', args: { file_path: 'none' } },
  ]
  const { results, events } = await runHeadless({ home, node, workspace: folder.root, steps })
  // The host keeps the code only of an error from its own copy of its package.
  assert.equal(
    events.findLast((event) => event.type === 'tool/result').data.error.code,
    'NOT_FOUND',
  )
  assert.doesNotMatch(results[1].text, /Note:/)
  assert.match(results[2].text, /\| {4}return "hallo"/)
  assert.match(folder.text('greet.py'), /hallo/)
}
