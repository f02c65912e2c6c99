// An undo follows what was recorded since, and all front ends read one history.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { test } from 'node:test'
import { DAY_MS, expire } from '../../src/history/expiry.ts'
import { rename } from '../patch/support.js'
import { linework } from '../support/cli.js'
import { commitAll, git } from '../support/git.js'
import { numberedLines, scratch } from '../support/scratch.js'
import { inStore } from '../support/store.js'

const json = async (project, ...args) =>
  JSON.parse((await linework(project, [...args, '--json'])).stdout)

test('a line that someone removed and added again is theirs, and stays', async (context) => {
  const project = await scratch(context, { r: 'flask\n' })
  const other = project.as('other')
  await project.edit('r', { after: '$', text: 'pytest' })
  await other.edit('r', { delete: (await other.anchors('r'))[1] })
  await other.edit('r', { after: '$', text: 'pytest' })
  await project.refused('UNDO_CONFLICT', 'undo_last_edit')
  for (let step = 0; step < 2; step++) await other.ok('undo_last_edit')
  project.put('r', `top\n${project.text('r')}`)
  await project.ok('undo_last_edit')
  assert.equal(project.text('r'), 'top\nflask\n')
})

const CODE = 'def f():\n    one()\n    call(a,b)\n    three()\n'
const LATER = {
  'the file is renamed': [
    (project) => project.ok('patch_apply', { patch: rename('a.py', 'c.py') }),
    { 'c.py': CODE },
  ],
  'the line moves': [
    (project, line) => project.edit('a.py', { move: line, after: '$' }),
    { 'a.py': 'def f():\n    one()\n    three()\n    call(a,b)\n' },
  ],
  'the line moves to another file': [
    (project, line) =>
      project.edit('b.py', { move: line, from_path: 'a.py', after: '$', indent: -1 }),
    { 'a.py': 'def f():\n    one()\n    three()\n', 'b.py': 'b()\ncall(a,b)\n' },
  ],
  'the line is indented': [
    (project, line) => project.edit('a.py', { indent: 1, in: line }),
    { 'a.py': CODE.replace('call', '    call') },
  ],
  'a formatter wraps it': [
    (project) =>
      project.put(
        'a.py',
        'def f():\n    one()\n    new(\n        a,\n        "b c",\n    )\n    three( )\n',
      ),
    { 'a.py': CODE.replace('three()', 'three( )') },
  ],
}
for (const [name, [change, expected]] of Object.entries(LATER)) {
  test(`an edit is undone after ${name}`, async (context) => {
    const project = await scratch(context, { 'a.py': CODE, 'b.py': 'b()\n' })
    await project.edit('a.py', {
      replace: (await project.anchors('a.py'))[2],
      text: "    new(a,'b c')",
    })
    await change(project, (await project.anchors('a.py'))[2])
    await project.ok('undo_last_edit', { id: 1 })
    for (const [path, text] of Object.entries(expected)) assert.equal(project.text(path), text)
  })
}

test('a change inside a string, or of a word break, is no formatting', async (context) => {
  for (const theirs of ['sep = "," or a b', 'sep = ", " or ab', 'sep = ", " or a, b']) {
    const project = await scratch(context, { a: 'top\nold\nend\n' })
    await project.edit('a', { replace: (await project.anchors('a'))[1], text: 'sep = ", " or a b' })
    project.put('a', `top\n${theirs}\nend\n`)
    await project.refused('UNDO_CONFLICT', 'undo_last_edit')
  }
})

test('a bare undo stops at committed work, and the number does it on purpose', async (context) => {
  const project = await scratch(context, { a: numberedLines(5), gone: 'x\n' })
  commitAll(project.root)
  const calls = [
    ['write', { file_path: 'new', content: 'mine\n' }],
    ['edit', { file_path: 'a', after: '$', text: 'more' }],
    ['edit', { file_path: 'a', delete: (await project.anchors('a'))[0] }],
    ['patch_apply', { patch: '*** Begin Patch\n*** Delete File: gone\n*** End Patch' }],
  ]
  for (const call of calls) {
    const { id } = (await project.ok(...call)).value
    commitAll(project.root)
    assert.match(
      (await project.call('undo_last_edit')).text,
      new RegExp(`#${id} is committed. Pass id: ${id} `),
    )
    assert.match(
      (await linework(project, ['undo', '--session', 'agent'])).stderr,
      new RegExp(`is committed. \`linework undo ${id}\``),
    )
    assert.equal(git(project.root, 'status', '--short'), '')
    await project.ok('undo_last_edit', { id })
    commitAll(project.root)
  }
})

test("a bare undo passes a commit of other lines, and stops at another branch's change", async (context) => {
  const project = await scratch(context, { a: numberedLines(20) })
  commitAll(project.root)
  await project.edit('a', { after: '$', text: 'mine' })
  project.put('a', `top\n${numberedLines(20)}`)
  commitAll(project.root)
  project.put('a', `top\n${numberedLines(20)}mine\n`)
  git(project.root, 'switch', '-c', 'other')
  assert.match((await project.call('undo_last_edit')).text, /#1 was made on the branch main/)
  git(project.root, 'switch', 'main')
  await project.ok('undo_last_edit')
  assert.equal(git(project.root, 'status', '--short'), '')
})

test('recent changes survive a wrong clock, and one change above the size bound', async (context) => {
  const project = await scratch(context)
  await project.ok('write', { file_path: 'small', content: 'small\n' })
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() + 31 * DAY_MS })
  await project.ok('write', { file_path: 'large', content: randomBytes(20_000).toString('hex') })
  await inStore(project, (store) => expire(store, { blobBytes: 10_000 }))
  for (let step = 0; step < 2; step++) await project.ok('undo_last_edit')
  assert.deepEqual(project.tree(), {})
})

test('`dsh-patch undo` is an undo in the one history', async (context) => {
  const project = await scratch(context, { f: 'a\n' })
  await linework(project, ['patch', 'apply', '-'], {
    input: '--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n',
  })
  await linework(project, ['patch', 'undo'])
  assert.deepEqual(
    (await json(project, 'log')).entries.map(({ kind, state }) => `${kind} ${state}`),
    ['undo in effect', 'change undone'],
  )
  assert.equal((await json(project, 'undo')).code, 'NOTHING_TO_UNDO')
  for (const result of [
    await json(project, 'undo', '2'),
    await project.call('undo_last_edit', { id: 2 }),
  ])
    assert.match(result.text, /#1 is already undone/)
  assert.equal(project.text('f'), 'a\n')
  await linework(project, ['redo'])
  assert.equal(project.text('f'), 'b\n')
  await linework(project, ['patch', 'undo'])
  assert.deepEqual(
    [project.text('f'), (await json(project, 'log')).entries.at(-1).state],
    ['a\n', 'undone'],
  )
})

test('a result and `show` give one count and one action', async (context) => {
  const project = await scratch(context, { open: 'one', crlf: 'a\nb\nc\n' })
  await project.anchors('crlf')
  const results = [
    await project.edit('open', { after: '$', text: 'two' }),
    await project.ok('write', { file_path: 'crlf', content: 'a\r\nb\r\nc\r\n' }),
  ]
  const brief = ({ files: [{ action, added, removed }] }) => `${action} +${added} -${removed}`
  assert.deepEqual(
    results.map(({ value }) => brief(value)),
    ['edited +2 -1', 'edited +3 -3'],
  )
  for (const { value } of results)
    assert.equal(brief(await json(project, 'show', String(value.id))), brief(value))
})
