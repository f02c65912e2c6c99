// Servers that misbehave, and calls that are wrong.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { linkSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { anchorOf } from '../support/rows.js'
import { until } from '../support/wait.js'
import { hitsOf, isAlive, scripted } from './support.js'

const FILES = { 'a.toy': 'one two\nthree\n', 'b.toy': 'two twofold\n' }
const two = (operation, more) => ({ operation, file_path: 'a.toy', at: 1, symbol: 'two', ...more })
const RENAME = two('rename', { new_name: 'deux' })

test('a rename is refused whole unless every edit renames the name', async (context) => {
  const cases = [
    [
      'LSP_BAD_EDIT',
      /would replace "three" with "deux" at a\.toy:2/,
      { extraEdits: [['a.toy', 1, 0, 5]] },
    ],
    ['LSP_BAD_EDIT', /at b\.toy:1/, { extraEdits: [['b.toy', 0, 4, 7]] }],
    ['LSP_BAD_EDIT', /would replace "" with "deux"/, { extraEdits: [['a.toy', 1, 2, 2]] }],
    ['LSP_BAD_EDIT', /overlap/, { extraEdits: [['a.toy', 0, 4, 7, 'deux!']] }],
    ['LSP_BAD_EDIT', /not valid/, { extraEdits: [['a.toy', -1, 0, 3]] }],
    ['NOT_FOUND', /gone\.toy does not exist/, { extraEdits: [['gone.toy', 0, 0, 3]] }],
    [
      'LSP_BAD_EDIT',
      /would also delete a file/,
      { extraChanges: [{ kind: 'delete', uri: 'file:///b.toy' }] },
    ],
    [
      'LSP_BAD_EDIT',
      /would replace "one" with "one deux"/,
      { extraEdits: [['a.toy', 0, 0, 3, 'one deux']] },
    ],
    [
      'LSP_BAD_EDIT',
      /would change the path b\.toy to deux\.toy/,
      { moves: [['b.toy', 'deux.toy']] },
    ],
    [
      'OUTSIDE_ROOT',
      /outside\.toy is outside the root/,
      { extraEdits: [['../outside.toy', 0, 0, 3]] },
    ],
  ]
  for (const [code, message, script] of cases) {
    const project = await scripted(context, { ...FILES, '../outside.toy': 'two\n' }, script)
    assert.match((await project.refused(code, 'lsp', RENAME)).text, message)
    assert.equal(project.text('../outside.toy'), 'two\n')
    await project.restart()
  }
})

test('a file that changes while the server works is not written, even where the spans still fit', async (context) => {
  const project = await scripted(context, FILES, { meddle: ['b.toy', 'two # theirs\n'] })
  await project.ok('lsp', two('references'))
  assert.equal((await project.call('lsp', RENAME)).code, 'FILE_CHANGED')
  assert.deepEqual(
    [project.text('a.toy'), project.text('b.toy')],
    [FILES['a.toy'], 'two # theirs\n'],
  )
})

test("a server's own applyEdit is refused", async (context) => {
  const project = await scripted(context, FILES, { applyEdit: true })
  assert.match((await project.ok('lsp', two('hover'))).text, /"applied":false/)
  assert.equal(project.text('a.toy'), FILES['a.toy'])
})

test('an answer waits for the end of indexing, and is refused if that does not come', async (context) => {
  const slow = await scripted(context, FILES, { indexing: true })
  assert.deepEqual(hitsOf(await slow.ok('lsp', two('references'))), ['a.toy:1', 'b.toy:1'])
  const stuck = await scripted(context, FILES, { indexing: 'for ever' }, { timeout: 1 })
  await until(async () => (await stuck.call('lsp', two('hover'))).ok)
  for (const given of [RENAME, two('references')])
    assert.match(
      (await stuck.refused('LSP_INDEXING', 'lsp', given)).text,
      /still busy \(Indexing\)/,
    )
})

test('a hung server holds up no other tool, can be cancelled, and is replaced after two timeouts', async (context) => {
  const project = await scripted(context, { ...FILES, 'c.txt': '' }, { hang: true, stubborn: true })
  const cancel = new AbortController()
  const hung = project
    .workspace()
    .session('agent')
    .call('lsp', two('hover'), { signal: cancel.signal })
  await until(() => project.events('hover').length > 0)
  await project.edit('c.txt', { after: '$', text: 'new' })
  cancel.abort()
  assert.equal((await hung).code, 'CANCELLED')

  const hasty = await scripted(context, FILES, { hang: true, stubborn: true }, { timeout: 1 })
  assert.equal(
    (await hasty.refused('LSP_TIMEOUT', 'lsp', two('hover'))).text.includes('restarts'),
    false,
  )
  assert.match((await hasty.refused('LSP_TIMEOUT', 'lsp', two('hover'))).text, /restarts it/)
  await hasty.call('lsp', two('references'))
  await until(() => hasty.events('start').length === 2 && !isAlive(hasty.events('start')[0].pid))
})

test('a server that cannot start is explained, and tried again ever later', async (context) => {
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() })
  const project = await scripted(context, FILES, { crash: true })
  const attempt = async () => [
    (await project.refused('LSP_UNAVAILABLE', 'lsp', two('hover'))).text,
    project.events('start').length,
  ]
  assert.match((await attempt())[0], /exit code 3: Error: no toolchain/)
  assert.equal((await attempt())[1], 2)
  assert.match((await attempt()).join(), /again in 2 s\.,2$/)
  context.mock.timers.tick(2000)
  assert.equal((await attempt())[1], 3)
  assert.match((await attempt()).join(), /again in 4 s\.,3$/)
})

test('there is one server for each project; it is restarted after its death, and stopped when idle and on close', async (context) => {
  // The idle timers are fired by hand: mock timers would stop every other wait too.
  const timers = context.mock.method(globalThis, 'setTimeout')
  const project = await scripted(context, {
    ...FILES,
    'sub/toy.json': '',
    'sub/inner/toy.json': '',
    'sub/inner/c.toy': 'two\n',
  })
  const pids = () => project.events('start').map(({ pid }) => pid)
  await Promise.all([
    project.ok('lsp', two('hover')),
    project.as('other').ok('lsp', two('hover', { file_path: 'b.toy' })),
  ])
  await project.ok('lsp', two('hover', { file_path: 'sub/inner/c.toy' }))
  assert.deepEqual(
    project.events('start').map(({ cwd }) => cwd),
    [project.root, project.path('sub')],
  )
  const idleTimers = timers.mock.calls.filter((call) => call.arguments[1] === 10 * 60_000)
  assert.equal(idleTimers.length, 2)
  for (const timer of idleTimers) timer.arguments[0]()
  await until(() => !pids().some(isAlive))

  await project.ok('lsp', two('hover'))
  process.kill(pids()[2], 'SIGKILL')
  await until(async () => !/running/.test((await project.ok('lsp', { operation: 'status' })).text))
  await project.ok('lsp', two('hover'))
  await project.restart()
  await until(() => !isAlive(pids()[3]))
})

test('a program that never closes its workspace still ends, and takes even a stubborn server along', async (context) => {
  const project = await scripted(context, FILES, { stubborn: true })
  const options = {
    root: project.root,
    stateDir: project.stateDir,
    settings: project.workspace().settings,
  }
  const program = `const { openWorkspace } = await import(${JSON.stringify(import.meta.resolve('../../src/hosts/library/workspace.ts'))})
    console.log((await (await openWorkspace(${JSON.stringify(options)})).session('s').call('lsp', ${JSON.stringify(two('hover'))})).text)`
  assert.equal(
    (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program])).stdout,
    'a word\n',
  )
  await until(() => !isAlive(project.events('start')[0].pid))
})

test('published diagnostics count only for the version that is open, and a change starts no server', async (context) => {
  const project = await scripted(context, { 'a.toy': 'BAD old\nfine\n' })
  const [first, second] = await project.anchors('a.toy')
  await project.edit('a.toy', { after: second, text: 'more' })
  assert.deepEqual(project.events('start'), [])
  assert.deepEqual(
    (await project.ok('lsp', { operation: 'diagnostics', file_path: 'a.toy' })).value.places[0]
      .labels,
    ['error: bad word'],
  )
  const result = await project.edit('a.toy', { before: first, text: 'BAD new' })
  assert.deepEqual(result.text.match(/^Line .*/gm), ['Line 1, error: bad word'])
})

test('a change stands when the server is too slow for it, and lsp.diagnostics switches the check off', async (context) => {
  for (const [lsp, notes] of [
    [
      { diagnostics_ms: 50 },
      ['The toy server is still checking. New errors will come with a later result.'],
    ],
    [{ diagnostics: false }, undefined],
  ]) {
    const project = await scripted(context, FILES, { mute: true }, lsp)
    await project.ok('lsp', two('hover'))
    assert.deepEqual((await project.edit('b.toy', { after: '$', text: 'BAD' })).value.notes, notes)
    assert.equal(project.text('b.toy'), 'two twofold\nBAD\n')
  }
})

test('errors that come too late for a change come once with a later result of that session', async (context) => {
  const project = await scripted(context, FILES, { waitsFor: 'go' }, { diagnostics_ms: 50 })
  await project.ok('lsp', two('hover'))
  const first = await project.edit('b.toy', { after: '$', text: 'BAD fixed\nBAD stays' })
  assert.deepEqual([first.value.problems, first.value.unchecked], [undefined, ['b.toy']])
  await project.edit('b.toy', { old_string: 'BAD fixed\n', new_string: '' })
  project.put('go', '')
  // This waits for the check, in the server's queue.
  assert.doesNotMatch((await project.as('other').ok('lsp', two('hover'))).text, /New since/)
  const read = async () => (await project.ok('read', { file_path: 'a.toy' })).text
  const late = await read()
  assert.match(
    late,
    new RegExp(
      `New since change ${first.value.id}:\\nb.toy:2\\n\\w+\\|BAD stays\\nLine 2, error: bad word$`,
    ),
  )
  assert.doesNotMatch(await read(), /New since/)
})

test('a change says which of its source files no server has checked', async (context) => {
  const project = await scripted(context, { ...FILES, 'c.txt': '' })
  const unchecked = async (name) =>
    (await project.edit(name, { after: '$', text: 'x' })).value.unchecked
  assert.deepEqual([await unchecked('a.toy'), await unchecked('c.txt')], [['a.toy'], undefined])
  await project.ok('lsp', two('hover'))
  assert.equal(await unchecked('a.toy'), undefined)
})

test('the server is told of files that others make, change and move', async (context) => {
  const project = await scripted(context, { ...FILES, 'old/c.toy': '' })
  const news = async () => {
    const known = project.events('disk').length
    await project.ok('lsp', two('hover'))
    return project
      .events('disk')
      .slice(known)
      .flatMap(({ changes }) =>
        changes.map(({ uri, type }) => `${uri.split('/project/')[1]} ${type}`),
      )
      .toSorted()
  }
  assert.deepEqual(await news(), [])
  project.put('b.toy', '')
  project.put('notes.txt', '')
  project.put('node_modules/x.toy', '')
  mkdirSync(project.path('empty'))
  renameSync(project.path('old'), project.path('new'))
  assert.deepEqual(await news(), ['b.toy 2', 'new/c.toy 1', 'old/c.toy 3'])
  writeFileSync(project.path('empty/toy.json'), '')
  assert.deepEqual(await news(), ['empty/toy.json 1'])
})

test('references find what was written where the watcher does not see it', async (context) => {
  const project = await scripted(context, { ...FILES, 'target/c.toy': '', '../linked.toy': '' })
  linkSync(project.path('../linked.toy'), project.path('d.toy'))
  await project.ok('lsp', two('references'))
  for (const name of ['target/c.toy', '../linked.toy']) writeFileSync(project.path(name), 'two\n')
  assert.deepEqual(hitsOf(await project.ok('lsp', two('references'))), [
    'a.toy:1',
    'b.toy:1',
    'd.toy:1',
    'target/c.toy:1',
  ])
  if (process.platform === 'linux') assert.deepEqual(project.events('disk'), [])
})

test('references name the files of another project that hold the name', async (context) => {
  const project = await scripted(context, {
    'one/toy.json': '',
    'one/a.toy': 'two\n',
    'other/toy.json': '',
    'other/b.toy': 'two\n',
  })
  assert.match(
    (await project.ok('lsp', two('references', { file_path: 'one/a.toy' }))).text,
    /also in other\/b\.toy, which this server does not cover/,
  )
})

test('format takes an edit of the whole file, and keeps the endings and anchors of lines that it repeats', async (context) => {
  const format = [
    {
      range: { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } },
      newText: 'one\r\nt w o\r\nthree\r\n',
    },
  ]
  const project = await scripted(
    context,
    { 'a.toy': 'one\ntwo\r\nthree\n', 'b.toy': 'a\u2028b\n' },
    { format },
  )
  const [first] = await project.anchors('a.toy')
  assert.equal(
    anchorOf(await project.ok('lsp', { operation: 'format', file_path: 'a.toy' }), 'one'),
    first,
  )
  assert.equal(project.text('a.toy'), 'one\nt w o\r\nthree\n')
  await project.refused('UNSUPPORTED', 'lsp', { operation: 'format', file_path: 'b.toy' })
})

test('a wrong position or name is refused before any server starts', async (context) => {
  const project = await scripted(context, {
    ...FILES,
    'c.toy': 'x\nx\n',
    'big.toy': 'x\n'.repeat(2_100_000),
  })
  const [stale] = await project.anchors('b.toy')
  project.put('b.toy', 'two changed\n')
  anchorOf(await project.refused('NO_MATCH', 'lsp', two('hover', { at: 2 })), 'one two')
  const cases = [
    ['NO_MATCH', two('hover', { symbol: 'tw' })],
    ['NO_MATCH', two('hover', { symbol: 'two#2' })],
    ['AMBIGUOUS_MATCH', { operation: 'hover', file_path: 'c.toy', symbol: 'x' }],
    ['ANCHOR_STALE', two('hover', { file_path: 'b.toy', at: stale })],
    ['BAD_ARGUMENTS', two('hover', { at: 3 })],
    ['BAD_ARGUMENTS', two('hover', { symbol: '' })],
    ['BAD_ARGUMENTS', two('references', { symbol: 'one two' })],
    ['BAD_ARGUMENTS', two('references', { symbol: 'two(x)' })],
    ['BAD_ARGUMENTS', two('rename')],
    ['BAD_ARGUMENTS', two('rename', { new_name: 'a b' })],
    ['BAD_ARGUMENTS', two('explode')],
    ['BAD_ARGUMENTS', { operation: 'symbols' }],
    ['NOT_FOUND', two('hover', { file_path: 'none.toy' })],
    ['TOO_LARGE', two('hover', { file_path: 'big.toy' })],
  ]
  for (const [code, given] of cases)
    assert.equal((await project.call('lsp', given)).code, code, JSON.stringify(given))
  assert.deepEqual(project.events('start'), [])
})
