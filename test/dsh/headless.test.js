// The packed plugin inside the real dsh, with a scripted model.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { before, test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { pluginRow, runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { call, delegate, denyToSubagents, toolsOf } from '../support/dsh.js'
import { anchorOf } from '../support/rows.js'
import { folderOutsideSandbox, scratchFolder } from '../support/scratch.js'

let home
before(async () => (home = await homeWithPlugin()))

const run = (project, steps, more) => runHeadless({ home, workspace: project.root, steps, ...more })
const append = (file_path, more) =>
  call('edit', { file_path, edits: [{ after: '$', text: 'new' }], ...more })
const plugin = (name, config) => pluginRow(join(import.meta.dirname, 'plugins', name), config)

test('the tools and their prompt sections replace the built-ins, and take their calls', async () => {
  const project = scratchFolder({ 'a.txt': '\ufeffone\r\ntwo\n' })
  const { results, requests, events } = await run(project, [
    [
      call('read', { file_path: project.path('a.txt'), offset: 1, limit: '10' }),
      call('grep', { pattern: 'two', path: '.', include: '*.txt' }),
    ],
    call('edit', { file_path: 'a.txt', old_string: 'one', new_string: '1', replace_all: false }),
    (seen) =>
      call('edit', {
        file_path: 'a.txt',
        edits: JSON.stringify([{ replace: anchorOf(seen[1], 'two'), text: '2' }]),
      }),
    call('write', { file_path: 'b.txt', content: 'b' }),
    call('undo_last_edit'),
    call('edit', { file_path: 'a.txt', edits: [{ delete: 'zz' }] }),
  ])
  assert.equal(project.text('a.txt'), '\ufeff1\r\n2\n')
  assert.ok(!existsSync(project.path('b.txt')))
  assert.match(results.at(-1).text, /^Error: Nothing was written/)
  assert.equal(
    events.findLast((event) => event.type === 'tool/result').data.error.code,
    'ANCHOR_UNKNOWN',
  )
  assert.ok(
    toolsOf(requests[0]).edit.parameters.properties.edits &&
      !toolsOf(requests[0]).str_replace_editor,
  )
  const prompt = requests[0].body.messages[0].content
  assert.match(prompt, /An anchor stays valid/)
  assert.doesNotMatch(prompt, /Results include line numbers|It replaces literal old_string/)
})

test('in code mode a program gets the anchors in the value', async () => {
  const project = scratchFolder({ a: 'one\ntwo\n' })
  const code = `const file = await tools.read({ file_path: 'a' })
    const edited = await tools.edit({ file_path: 'a', edits: [{ replace: file.anchors[file.lines.indexOf('two')], text: 'three' }] })
    const found = await tools.grep({ pattern: 'three' })
    return [Object.keys(file).sort().join(), edited.files[0].added, found.files[0].hits[0]].join(' ')`
  const { results, requests } = await run(
    project,
    [call('run_code', { code, description: 'Edit' })],
    { env: { DSH_TOOLS_MODE: 'code' } },
  )
  assert.match(results[0].text, /anchors,lines,offset,path,totalLines 1 2/)
  assert.equal(project.text('a'), 'one\nthree\n')
  assert.match(requests[0].body.messages[0].content, /anchors: string\[\]/)
})

test('a subagent shares the allocator, and not what its parent has seen', async () => {
  const project = scratchFolder({ a: 'one\n', b: 'two\n' })
  const { results } = await run(project, [
    call('read', { file_path: 'a' }),
    delegate('Edit b'),
    call('read', { file_path: 'b' }),
    (seen) => call('edit', { file_path: 'a', delete: anchorOf(seen[0], 'one') }),
    (seen) => call('edit', { file_path: 'b', delete: anchorOf(seen[1], 'two') }),
    { text: 'Edited.' },
    call('undo_last_edit'),
  ])
  assert.notEqual(anchorOf(results[0], 'one'), anchorOf(results[1], 'two'))
  assert.deepEqual([project.text('a'), project.text('b')], ['one\n', ''])
  assert.match(results.at(-1).text, /nothing to undo/)
})

test('a subagent that is denied edit gets neither it nor our other writing tools', async () => {
  const project = scratchFolder({ a: 'one\n' })
  const patch = [denyToSubagents('edit')]
  const steps = [delegate('Look'), append('a'), call('read', { file_path: 'a' }), { text: 'Seen.' }]
  const { requests, results } = await run(project, steps, { patch })
  assert.deepEqual(
    ['edit', 'undo_last_edit', 'patch_apply', 'ast_edit'].filter(
      (name) => name in toolsOf(requests[1]),
    ),
    [],
  )
  assert.ok(toolsOf(requests[0]).undo_last_edit)
  anchorOf(results[1], 'one')
  assert.equal(project.text('a'), 'one\n')
})

test('a read-only session changes no file, and an escalation that nobody approves is refused', async () => {
  const project = scratchFolder({ a: 'one\n' })
  const untouched = project.tree()
  const escalation = { sandbox_permissions: 'workspace-write', justification: 'To edit a.' }
  const steps = [
    call('read', { file_path: 'a' }),
    append('a'),
    call('write', { file_path: 'b', content: '' }),
    append('a', escalation),
  ]
  const { results, events } = await run(project, steps, {
    env: { DSH_PERMISSION_MODE: 'read-only' },
  })
  assert.deepEqual(project.tree(), untouched)
  for (const result of results.slice(1, 3))
    assert.match(result.text, /denied under read-only mode\]\n\[sandbox: escalation available/)
  assert.match(results[3].text, /requires approval/)
  assert.equal(
    events.findLast((event) => event.type === 'tool/result').data.error.code,
    'FS_SANDBOX_DENIED',
  )
})

test('a dry run of ast_edit and of a patch both work in a read-only session, with the same note', async () => {
  const project = scratchFolder({ 'a.js': 'f(1)\n' })
  const steps = [
    call('ast_edit', { pattern: 'f($A)', rewrite: 'g($A)', path: 'a.js', dry_run: true }),
    call('patch_dry_run', { patch: '--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-f(1)\n+g(1)\n' }),
  ]
  const { results } = await run(project, steps, { env: { DSH_PERMISSION_MODE: 'read-only' } })
  assert.equal(results.length, 2)
  for (const { text } of results)
    assert.match(
      text,
      /^Dry run.*a\.js.*\nNote: The sandbox would not let this session write it\.$/s,
    )
  assert.equal(project.text('a.js'), 'f(1)\n')
})

test('a write from memory is refused though a read in the same message shows the line that a person added', async () => {
  const project = scratchFolder({ a: 'one\n' })
  const read = call('read', { file_path: 'a' })
  const write = call('write', { file_path: 'a', content: 'two\n' })
  const { results } = await run(project, [
    read,
    () => (project.put('a', 'one\nmine\n'), [read, write]),
    () => (assert.equal(project.text('a'), 'one\nmine\n'), write),
  ])
  anchorOf(results[1], 'mine')
  assert.match(results[2].text, /^Error: Nothing was written/)
  // By the next message the model has had the line, so dropping it is its choice.
  assert.equal(project.text('a'), 'two\n')
})

test('an approved escalation holds for that one call', async () => {
  const project = scratchFolder({ a: '' })
  const steps = [
    append('a', { sandbox_permissions: 'workspace-write', justification: 'To edit a.' }),
    call('undo_last_edit'),
  ]
  const { results } = await run(project, steps, {
    env: { DSH_PERMISSION_MODE: 'read-only' },
    patch: [plugin('approver.js')],
  })
  assert.equal(project.text('a'), 'new\n')
  assert.match(results[1].text, /denied under read-only mode/)
})

test("paths start from a newer host's moved working directory", async () => {
  const project = scratchFolder({ a: '', 'moved/a': '' })
  await run(project, [append('a')], {
    patch: [plugin('working-directory.js', { folder: project.path('moved') })],
  })
  assert.deepEqual([project.text('a'), project.text('moved/a')], ['', 'new\n'])
})

test('workspace-write denies a file outside its folders, and full access allows it', async (context) => {
  const outside = folderOutsideSandbox(context)
  const project = scratchFolder()
  const steps = () => [
    call('write', { file_path: join(outside, 'a'), content: '' }),
    call('write', { file_path: '.git/config', content: '' }),
  ]
  assert.match((await run(project, steps())).results[0].text, /denied under workspace-write mode/)
  assert.ok(!existsSync(join(outside, 'a')))
  assert.match(
    (await run(project, steps(), { env: { DSH_PERMISSION_MODE: 'danger-full-access' } })).results[1]
      .text,
    /inside \.git/,
  )
  assert.ok(existsSync(join(outside, 'a')))
})

test("another plugin can veto a write, and is told of reads and writes with the host's own version", async () => {
  const project = scratchFolder({ a: '', guarded: '' })
  const log = join(project.base, 'observed')
  const both = call('edit', {
    edits: ['a', 'guarded'].map((file_path) => ({ file_path, after: '$', text: 'x' })),
  })
  const steps = [
    call('read', { file_path: 'a' }),
    both,
    call('write', { file_path: 'b', content: '' }),
    call('undo_last_edit'),
    append('a'),
  ]
  const { results } = await run(project, steps, { patch: [plugin('veto.js', { log })] })
  assert.match(results[1].text, /guarded by policy/)
  assert.deepEqual([project.text('a'), project.text('guarded')], ['new\n', ''])
  const observed = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  assert.deepEqual(
    observed.map(({ path, kind }) => `${path.at(-1)} ${kind}`),
    ['a present', 'b present', 'b absent', 'a present'],
  )
  const { dev, ino, size, mtimeNs, ctimeNs } = statSync(project.path('a'), { bigint: true })
  assert.equal(observed.at(-1).version, [dev, ino, size, mtimeNs, ctimeNs].join(':'))
})

test('a custom provider is reached only through the host, and what it cannot do is refused', async () => {
  const project = scratchFolder({ a: '\ufeffone\r\n', wide: Buffer.from('\ufeffone\n', 'utf16le') })
  const log = join(project.base, 'writes')
  const steps = [
    append('a'),
    append('wide'),
    call('write', { file_path: 'b', content: 'b' }),
    call('undo_last_edit'),
    call('grep', { pattern: 'new' }),
  ]
  const patch = [{ id: 'fs-sandbox', disabled: true }, plugin('custom-provider.js')]
  const { results } = await run(project, steps, { patch, env: { PROVIDER_LOG: log } })
  assert.equal(project.text('a'), '\ufeffone\r\nnew\r\n')
  assert.equal(readFileSync(log, 'utf8'), `${project.path('a')}\n${project.path('b')}\n`)
  assert.match(results[1].text, /cannot write anything but UTF-8/)
  assert.match(results[3].text, /cannot delete/)
  assert.match(results[4].text, /^Found 1 match/)
})

test('on a custom provider, a write whose answer is lost is rolled back with the files before it', async () => {
  const project = scratchFolder({ a: '', b: '', flaky: '' })
  const all = call('edit', {
    edits: ['a', 'b', 'flaky'].map((file_path) => ({ file_path, after: '$', text: 'x' })),
  })
  const patch = [{ id: 'fs-sandbox', disabled: true }, plugin('custom-provider.js')]
  const { results } = await run(project, [all, append('b')], {
    patch,
    env: { PROVIDER_LOG: join(project.base, 'writes') },
  })
  assert.match(results[0].text, /Nothing was written\. timed out/)
  assert.deepEqual(['a', 'b', 'flaky'].map(project.text), ['', 'new\n', ''])
})

test('settings reload in mid-turn, and invalid ones refuse calls until they are fixed', async (context) => {
  const project = scratchFolder({ a: 'one\n' })
  const file = join(home, 'settings.yaml')
  context.after(() => rmSync(file))
  const read = call('read', { file_path: 'a' })
  /** Saves the settings, then reads until the result shows that the host has loaded them. */
  const saveAndAwait = (settings, sign) => {
    const poll = async (results, _request, steps) => {
      assert.ok(results.length < 300, `the settings never took effect: ${results.at(-1).text}`)
      if (!sign.test(results.at(-1).text)) steps.unshift(await setTimeout(100, poll))
      return read
    }
    return [() => (writeFileSync(file, JSON.stringify({ 'dsh-linework': settings })), read), poll]
  }
  const { requests } = await run(project, [
    read,
    ...saveAndAwait({ separator: '│', require_line_content: true, tools: { grep: false } }, /│one/),
    ...saveAndAwait({ separator: 'x' }, /Fix the dsh-linework settings/),
    ...saveAndAwait({}, /\|one/),
  ])
  const during = requests.map(toolsOf).find((tools) => tools.edit.description.includes('│'))
  assert.match(during.edit.description, /whole row/)
  assert.equal(during.grep.parameters.properties.literal, undefined)
  assert.ok(toolsOf(requests.at(-1)).grep.parameters.properties.literal)
})
