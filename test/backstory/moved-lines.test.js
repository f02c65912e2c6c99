// A line keeps its origin when it is only moved, indented or formatted.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../support/scratch.js'
import { project as gitProject, text } from './repository.js'

const turnsOf = async (project, path) =>
  (await project.ok('backstory', { path })).value.lines.map((line) => line.origin?.turn)

async function afterFirstTurn(context, name) {
  const project = await scratch(context, { [name]: 'theirs(a,b)\n', other: 'kept\n' })
  const session = project.workspace().session('agent')
  session.beginTurn({ turn: 1 })
  await project.edit(name, { after: '$', text: 'mine(c,d)' })
  session.beginTurn({ turn: 2 })
  return [project, await project.anchors(name)]
}

test('indenting, wrapping and moving to another file credit the turn with nothing', async (context) => {
  const [project, anchors] = await afterFirstTurn(context, 'a')
  await project.edit('a', { indent: 1, in: anchors.join('-') })
  assert.deepEqual(await turnsOf(project, 'a'), [undefined, 1])
  await project.edit('a', {
    replace: (await project.anchors('a'))[1],
    text: 'mine(\n  c,\n  d,\n)\nfresh()',
  })
  assert.deepEqual(await turnsOf(project, 'a'), [undefined, 1, 1, 1, 1, 2])
  const all = await project.anchors('a')
  await project.edit('other', { move: `${all[0]}-${all[1]}`, from_path: 'a', after: '$' })
  assert.deepEqual(await turnsOf(project, 'other'), [undefined, undefined, 1])
})

test('when a patch moves a file and adds a new one in its place, anchors and origins follow the move', async (context) => {
  const [project, anchors] = await afterFirstTurn(context, 'today.log')
  const patch = [
    'diff --git a/today.log b/old.log',
    'rename from today.log',
    'rename to old.log',
    'diff --git a/today.log b/today.log',
    'new file mode 100644',
    '--- /dev/null',
    '+++ b/today.log',
    '@@ -0,0 +1 @@',
    '+mine(c,d)',
    '',
  ].join('\n')
  const { files } = (await project.ok('patch_apply', { patch })).value
  assert.deepEqual(files.map(({ path, action }) => `${action} ${path}`).toSorted(), [
    'created today.log',
    'renamed old.log',
  ])
  assert.deepEqual(await project.anchors('old.log'), anchors)
  assert.ok(!anchors.includes((await project.anchors('today.log'))[0]))
  assert.deepEqual(
    [await turnsOf(project, 'old.log'), await turnsOf(project, 'today.log')],
    [[undefined, 1], [2]],
  )
})

test('committed lines keep their commits through moves to other files and a rename, committed or not', async (context) => {
  const repository = await gitProject(context, {
    a: text('stays()', 'function tax() {', '  return 1', '}', 'also()'),
    b: text('other()'),
  })
  repository.change('a', 'return 1', 'return 2')
  repository.commit('Raise the tax')
  repository.change('a', 'also', 'fresh')
  const moveAll = async (from, to, first) => {
    const anchors = await repository.anchors(from)
    const move = `${anchors[first]}-${anchors.at(-1)}`
    await repository.edit(to, { move, from_path: from, after: '$' })
  }
  const moved = ['Start', 'Raise the tax', 'Start']
  await moveAll('a', 'b', 1)
  assert.deepEqual(await repository.subjects('b'), ['Start', ...moved, undefined])
  await moveAll('b', 'c', 1)
  assert.deepEqual(await repository.subjects('c'), [...moved, undefined])
  assert.deepEqual((await repository.story('c')).missing, [])
  repository.commit('Split')
  assert.deepEqual(await repository.subjects('c'), [...moved, 'Split'])

  await repository.ok('edit', { edits: [{ rename: 'c', to: 'd' }] })
  assert.deepEqual(await repository.subjects('d'), [...moved, 'Split'])
  repository.commit('Rename')
  const { history } = await repository.story('d', { line: 2, history: true })
  assert.deepEqual(history.map(({ subject }) => subject).toSorted(), [
    'Raise the tax',
    'Split',
    'Start',
  ])
  repository.change('d', 'return 2', 'return 3')
  assert.deepEqual(await repository.subjects('d'), ['Start', undefined, 'Start', 'Split'])
  repository.commit('Raise it again')
  repository.change('d', 'return 3', 'return 2')
  repository.commit('Lower it')
  assert.deepEqual(await repository.subjects('d'), ['Start', 'Lower it', 'Start', 'Split'])
})

test('a changed string is uncommitted, and a formatted line is not', async (context) => {
  const repository = await gitProject(context, {
    a: text("join(', ')", "greet('a',b)", 'total(price, amount)', 'find(a, b)'),
  })
  repository.put(
    'a',
    text("join(',')", 'greet("a", b);', 'total(', '  price,', '  amount,', ')', 'find(a b)'),
  )
  const lines = [undefined, ...Array(5).fill('Start'), undefined]
  assert.deepEqual(await repository.subjects('a'), lines)
})

test('a closing bracket keeps its commit when the next block has left the file before it', async (context) => {
  const block = (name) => [`function ${name}() {`, `  ${name}Body()`, '}']
  const repository = await gitProject(context, {
    'a.js': text(...['one', 'two', 'three'].flatMap(block)),
  })
  for (const move of ['@two', '@one', '@three']) await repository.edit('a.js', { move, to: 'b.js' })
  const { lines } = await repository.story('b.js')
  assert.deepEqual(
    lines.filter((line) => line.text && !line.commit),
    [],
  )
})
