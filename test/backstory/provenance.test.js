// Which turn wrote which line, on real repositories.
import assert from 'node:assert/strict'
import { copyFileSync, renameSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { callAndDie } from '../support/faults.js'
import { numberedLines, utf16 } from '../support/scratch.js'
import { inStore } from '../support/store.js'
import { gitIn, initRepository, project, text } from './repository.js'

const CART = text(
  'function total(cart) {',
  '  return sum(cart)',
  '}',
  '',
  'function clear(cart) {',
  '  cart.length = 0',
  '}',
)
const TAX = text('function tax(cart) {', '', '  return add(cart,rate)', '}', '')
const WITH_TAX = [0, 0, 0, 0, 3, 3, 3, 3, 3, 0, 0, 0]

/** In turn 3 the agent has added a function. */
async function withTax(context, options) {
  const repository = await project(context, { 'cart.js': CART }, options)
  repository.turn(3, 'Add tax')
  await repository.insert('cart.js', 4, TAX)
  return repository
}

test("a block is the agent's, blank lines too, with its session, turn, tool and prompt, after a restart", async (context) => {
  const repository = await withTax(context)
  await repository.restart()
  assert.deepEqual(await repository.turns('cart.js'), WITH_TAX)
  const { date, ...origin } = (await repository.story('cart.js', { line: 6 })).lines[0].origin
  assert.deepEqual(origin, {
    agent: 'library',
    session: 'agent',
    turn: 3,
    tool: 'edit',
    prompt: 'Add tax',
  })
  assert.ok(Date.now() - Date.parse(date) < 600_000)
})

test("a person's equal line is not the agent's", async (context) => {
  const repository = await project(context, { a: numberedLines(50) })
  repository.turn(1)
  await repository.insert('a', 7, 'return null;')
  repository.change('a', 'line 38\n', 'line 38\nreturn null;\n')
  const credited = async () =>
    (await repository.turns('a')).flatMap((turn, index) => (turn ? [index + 1] : []))
  assert.deepEqual(await credited(), [8])
  repository.change('a', 'line 7\nreturn null;\n', 'line 7\n')
  assert.deepEqual(await credited(), [])
})

test("a person's function in the place of the agent's does not inherit its brace", async (context) => {
  const repository = await withTax(context)
  repository.change('cart.js', TAX, text('function fee(cart) {', '  return 4', '}', ''))
  assert.deepEqual(new Set(await repository.turns('cart.js')), new Set([0]))
})

test("a person's function inherits no brace when both functions end in an inner block", async (context) => {
  const repository = await project(context, { 'cart.js': CART })
  const agents = text(
    'function tax(cart) {',
    '  if (cart.abroad) {',
    '    exempt(cart)',
    '  }',
    '}',
    '',
  )
  repository.turn(3)
  await repository.insert('cart.js', 4, agents)
  repository.change(
    'cart.js',
    agents,
    text(
      'function fee(cart) {',
      '  if (cart.heavy) {',
      '    charge(cart)',
      '  }',
      '  round(cart)',
      '}',
      '',
    ),
  )
  assert.deepEqual(new Set(await repository.turns('cart.js')), new Set([0]))
})

test('a copy is not the original, in the file or as a file; a moved block is', async (context) => {
  const repository = await withTax(context)
  copyFileSync(repository.path('cart.js'), repository.path('copy.js'))
  assert.deepEqual(new Set(await repository.turns('copy.js')), new Set([0]))
  repository.put('cart.js', repository.text('cart.js') + TAX)
  assert.deepEqual(await repository.turns('cart.js'), [...WITH_TAX, 0, 0, 0, 0, 0])

  const other = await withTax(context)
  other.put('cart.js', `${numberedLines(3)}${TAX}${CART}`)
  assert.deepEqual((await other.turns('cart.js')).slice(0, 9), [0, 0, 0, 3, 3, 3, 3, 3, 0])
})

test('lines that a write repeats keep their origin, also in another order', async (context) => {
  const repository = await project(context, {})
  const write = (turn, content) => (
    repository.turn(turn),
    repository.ok('write', { file_path: 'a', content })
  )
  await write(4, numberedLines(10))
  await write(5, numberedLines(10).replace('line 6', 'six'))
  assert.deepEqual(await repository.turns('a'), [4, 4, 4, 4, 4, 5, 4, 4, 4, 4])
  await write(6, `line 8\nline 9\nline 10\n${numberedLines(7).replace('line 6', 'six')}`)
  assert.deepEqual(await repository.turns('a'), [4, 4, 4, 4, 4, 4, 4, 4, 5, 4])
})

test('undo gives lines their earlier origins back, and redo their later ones', async (context) => {
  const repository = await withTax(context)
  repository.turn(6)
  const anchors = await repository.anchors('cart.js')
  await repository.edit(
    'cart.js',
    { replace: anchors[1], text: '  return 0' },
    { replace: `${anchors[5]}-${anchors[7]}`, text: '  return 1 }' },
  )
  repository.change('cart.js', 'cart.length = 0', 'cart.splice(0)')
  repository.turn(7)
  await repository.ok('undo_last_edit')
  assert.deepEqual(await repository.turns('cart.js'), WITH_TAX)
  await repository.ok('undo_last_edit', { redo: true })
  assert.deepEqual(await repository.turns('cart.js'), [0, 6, 0, 0, 3, 6, 3, 0, 0, 0])
})

test('what was undone and then typed by a person is not credited', async (context) => {
  const repository = await withTax(context)
  const written = repository.text('cart.js')
  await repository.ok('undo_last_edit')
  repository.put('cart.js', written)
  assert.deepEqual(new Set(await repository.turns('cart.js')), new Set([0]))
})

test('an origin survives a formatter, but not a change of meaning', async (context) => {
  const repository = await withTax(context)
  const call = async () => (await repository.turns('cart.js')).slice(6, -5)
  repository.put(
    'cart.js',
    repository
      .text('cart.js')
      .replaceAll('  ', '\t')
      .replace('cart,rate)', 'cart, rate);')
      .replaceAll('\n', '\r\n'),
  )
  assert.deepEqual(await repository.turns('cart.js'), WITH_TAX)
  repository.change('cart.js', 'add(cart, rate);', 'add(\n\t\tcart,\n\t\trate,\n\t);')
  assert.deepEqual(await call(), [3, 3, 3, 3])
  repository.change('cart.js', /add\([^]*?\);/, 'add( cart, rate )')
  assert.deepEqual(await call(), [3])
  repository.change('cart.js', 'add( cart, rate )', 'add(cart)(rate)')
  assert.deepEqual(await call(), [0])
})

test("a line whose parentheses a person moves is no longer the agent's", async (context) => {
  const repository = await project(context, { 'a.js': 'start()\n' })
  repository.turn(1)
  await repository.insert(
    'a.js',
    1,
    text(
      'round(scale(price), digits)',
      'area = (width + margin) * height',
      'items.some((x) => !(x.a) && x.b)',
      'finishTheReport(total)',
    ).trim(),
  )
  repository.put(
    'a.js',
    text(
      'start()',
      'round(scale(price, digits))',
      'area = width + (margin * height)',
      'items.some((x) => !(x.a && x.b))',
      'finishTheReport( total );',
    ),
  )
  assert.deepEqual(await repository.turns('a.js'), [0, 0, 0, 0, 1])
})

test('a common line that was deleted from a block, and is typed again among new lines, has no origin', async (context) => {
  const repository = await project(context, { 'a.js': text('openTheShop()', 'closeTheShop()') })
  repository.turn(1)
  await repository.insert('a.js', 1, 'greetTheCustomer()\nbreak\ncountTheMoney()')
  repository.change('a.js', 'break\n', '')
  repository.turn(2)
  await repository.insert('a.js', 4, 'sweepTheFloor()')
  repository.change('a.js', 'countThe', 'offerSomeTea()\nbreak\ncountThe')
  assert.deepEqual(await repository.turns('a.js'), [0, 1, 0, 0, 1, 0, 2])
})

const HISTORY_REWRITES = {
  amend: ({ commit }) => (commit('Tax'), commit('Tax, better', '--amend')),
  stash: async ({ git, turns }) => (git('stash'), await turns('cart.js'), git('stash', 'pop')),
  ...Object.fromEntries(
    Object.entries({
      rebase: (git) => (git('switch', 'topic'), git('rebase', 'main')),
      squash: (git) => (git('merge', '--squash', 'topic'), git('commit', '-m', 'Squashed')),
      'cherry-pick': (git) => git('cherry-pick', 'topic'),
      'switching back': (git) => git('switch', 'topic'),
    }).map(([name, combine]) => [
      name,
      async (repository) => {
        const { git, commit } = repository
        git('switch', '-c', 'topic')
        commit('Tax')
        git('switch', 'main')
        repository.change('cart.js', 'function total', 'function subtotal')
        assert.deepEqual(new Set(await repository.turns('cart.js')), new Set([0]))
        commit('Rename')
        combine(git)
      },
    ]),
  ),
}
for (const [name, rewrite] of Object.entries(HISTORY_REWRITES)) {
  test(`an origin survives ${name}`, async (context) => {
    const repository = await withTax(context)
    await rewrite(repository)
    assert.deepEqual(await repository.turns('cart.js'), WITH_TAX)
  })
}

test("a small new file that shares only its imports with a deleted one is not that file's rename", async (context) => {
  const repository = await project(context, { 'old.js': '' })
  repository.turn(3, 'Start a module')
  await repository.ok('write', {
    file_path: 'old.js',
    content: text('import fs', 'import path', 'run(fs)'),
  })
  renameSync(repository.path('old.js'), repository.path('new.js'))
  repository.put('new.js', text('import fs', 'import path', 'other(path)'))
  assert.deepEqual(await repository.turns('new.js'), [0, 0, 0])
})

test('an origin survives a rename: plain, with git mv, and with much added since', async (context) => {
  const plain = await withTax(context, { git: false })
  renameSync(plain.path('cart.js'), plain.path('new.js'))
  plain.change('new.js', 'sum', 'added')
  assert.deepEqual(await plain.turns('new.js'), WITH_TAX)

  const repository = await withTax(context)
  const tax = repository.commit('Tax')
  repository.git('mv', 'cart.js', 'basket.js')
  repository.commit('Rename')
  repository.put('basket.js', numberedLines(23) + repository.text('basket.js'))
  repository.put('cart.js', 'another file\n')
  repository.commit('Grow')
  const [line] = (await repository.story('basket.js', { line: 30 })).lines
  assert.deepEqual(
    [line.text, line.origin.turn, line.commit.sha],
    ['  return add(cart,rate)', 3, tax],
  )
})

test('an origin comes along in a merge from another worktree', async (context) => {
  const repository = await project(context, { 'cart.js': CART })
  const root = join(repository.base, 'other')
  repository.git('worktree', 'add', '-b', 'topic', root)
  const workspace = await openWorkspace({ root, stateDir: repository.stateDir })
  workspace.session('far').beginTurn({ turn: 3 })
  await workspace.session('far').call('read', { file_path: 'cart.js' })
  await workspace.session('far').call('edit', {
    file_path: 'cart.js',
    old_string: 'function clear',
    new_string: `${TAX}function clear`,
  })
  await workspace.close()
  gitIn(root)('commit', '-am', 'Tax')
  repository.turn(1)
  await repository.insert('cart.js', 1, '  check(cart)')
  repository.commit('Check')
  repository.git('merge', '--no-edit', 'topic')
  assert.deepEqual(await repository.turns('cart.js'), WITH_TAX.toSpliced(1, 0, 1))
})

test('origins outlast git init, a long series of edits, and the expiry of undo bodies', async (context) => {
  const repository = await withTax(context, { git: false })
  for (let turn = 10; turn < 80; turn++) {
    repository.turn(turn)
    await repository.edit('cart.js', { after: '$', text: `step(${turn})` })
  }
  initRepository(repository.root).commit('Start')
  await inStore(repository, (store) => store.exec('DELETE FROM bodies; DELETE FROM views'))
  await repository.restart()
  repository.change('cart.js', 'sum', 'added')
  assert.deepEqual(await repository.turns('cart.js'), [
    ...WITH_TAX,
    ...Array.from({ length: 70 }, (_, index) => index + 10),
  ])
})

test('CRLF, a BOM, UTF-16 and a missing final newline give the same origins and commits', async (context) => {
  const forms = [
    (body) => body.replaceAll('\n', '\r\n'),
    (body) => `\ufeff${body}`,
    utf16,
    (body) => body.trimEnd(),
  ]
  for (const form of forms) {
    const repository = await project(context, { 'café ü.js': form(CART) })
    repository.turn(3)
    await repository.insert('café ü.js', 4, TAX)
    assert.deepEqual(await repository.turns('café ü.js'), WITH_TAX)
    assert.deepEqual(
      await repository.subjects('café ü.js'),
      WITH_TAX.map((turn) => (turn ? undefined : 'Start')),
    )
  }
})

test('an edit goes on when recording fails, and says so', async (context) => {
  const repository = await withTax(context)
  assert.deepEqual(await repository.turns('cart.js'), WITH_TAX)
  await inStore(repository, (store) =>
    store.exec(
      "CREATE TRIGGER broken BEFORE INSERT ON versions BEGIN SELECT RAISE(ABORT, 'no room'); END",
    ),
  )
  await repository.insert('cart.js', 1, '  check(cart)')
  const next = await repository.ok('undo_last_edit')
  assert.match(next.text, /backstory of the last change was not fully recorded: no room/)
  await repository.ok('read', { file_path: 'cart.js' })
  await inStore(repository, (store) => store.exec('DROP TRIGGER broken'))
  assert.deepEqual(await repository.turns('cart.js'), WITH_TAX)
})

test('a killed change has origins exactly if recovery lets it stand', async (context) => {
  const outcomes = new Set()
  for (const fatal of [2, 4]) {
    const repository = await project(context, { a: 'one\ntwo\n' }, { git: false })
    await repository.anchors('a')
    callAndDie(repository, fatal, 'edit', {
      file_path: 'a',
      old_string: 'two',
      new_string: 'three',
    })
    await repository.anchors('a')
    const stands = repository.text('a').includes('three')
    repository.put('a', 'one\nthree\n')
    assert.equal((await repository.story('a')).lines[1].origin?.tool, stands ? 'edit' : undefined)
    outcomes.add(stands)
  }
  assert.equal(outcomes.size, 2)
})

test('the worked example of src/backstory/lines is true', async (context) => {
  const page = readFileSync(new URL('../../src/backstory/lines/README.md', import.meta.url), 'utf8')
  const [before, after] = Array.from(page.matchAll(/```\n(.*?)```/gs), ([, block]) =>
    block.match(/^\d.*/gm),
  )
  const codeOf = (rows) => text(...rows.map((row) => row.slice(3, 30).trimEnd()))
  const repository = await project(context, { a: codeOf(before.slice(0, 3)) }, { git: false })
  repository.turn(7)
  await repository.insert('a', 3, codeOf(before.slice(3)))
  repository.put('a', codeOf(after))
  assert.deepEqual(
    await repository.turns('a'),
    after.map((row) => (row.endsWith('turn 7') ? 7 : 0)),
  )
})
