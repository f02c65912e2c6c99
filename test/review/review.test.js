import assert from 'node:assert/strict'
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { commitAll, git } from '../support/git.js'
import { numberedLines, utf16 } from '../support/scratch.js'
import { reviewed } from './support.js'

const TEXT = numberedLines(9)
const counts = (files) =>
  files.map(({ action, path, added, removed }) => `${action} ${path} +${added} -${removed}`)
const turnsOf = (file) => file.hunks.map((hunk) => hunk.reasons.map((reason) => reason.turn))

test('each hunk has its turn and prompt, and a revert can be undone', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  project.turn(1, 'Spell two')
  await project.swap('a', 'line 2', 'two')
  project.turn(2, 'Spell eight')
  await project.swap('a', 'line 8', 'eight')
  const [file] = await project.list()
  assert.deepEqual(
    file.hunks.map(({ reasons: [{ turn, prompt }] }) => [turn, prompt]),
    [
      [1, 'Spell two'],
      [2, 'Spell eight'],
    ],
  )
  const { id } = await project.revert(file, [0])
  assert.equal(project.text('a'), TEXT.replace('line 8', 'eight'))
  assert.deepEqual(turnsOf((await project.list())[0]), [[2]])
  await project.undoRevert(id)
  assert.deepEqual(await project.list().then(([again]) => [again.version, turnsOf(again)]), [
    file.version,
    [[1], [2]],
  ])
})

test('keep, edit again, revert goes back to what was kept, and never deletes a kept new file', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 2', 'two')
  await project.ok('write', { file_path: 'new/b', content: 'b\n' })
  await project.keep(await project.list())
  const kept = project.tree()
  assert.deepEqual(await project.list(), [])
  await project.swap('a', 'two', 'deux')
  await project.swap('new/b', 'b', 'c')
  assert.deepEqual(counts(await project.list()), ['edited a +1 -1', 'edited new/b +1 -1'])
  await project.revert(await project.list())
  assert.deepEqual([project.tree(), await project.list()], [kept, []])
})

test("other people's lines are spared, and a hunk that they changed is refused", async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 2', 'A\nB')
  await project.swap('a', 'line 8', 'eight')
  await project.ok('write', { file_path: 'b', content: 'new\n' })
  project.put(
    'a',
    project.text('a').replace('A\n', 'beside\nA\ninside\n').replace('eight', 'eight!'),
  )
  project.put('b', 'new\nmine\n')
  await project.as('other').anchors('a')
  await project.as('other').ok('edit', { file_path: 'a', old_string: 'line 5', new_string: 'five' })
  const files = await project.list()
  await project.refusedRevert('UNDO_CONFLICT', files[0], [files[0].hunks.length - 1])
  assert.deepEqual((await project.revert(files)).blocked, ['a'])
  assert.equal(
    project.text('a'),
    TEXT.replace('line 2', 'beside\nline 2\ninside')
      .replace('line 5', 'five')
      .replace('line 8', 'eight!'),
  )
  assert.equal(project.text('b'), 'mine\n')
})

test('what a person took back by hand leaves the list, and a file that they replaced is not mixed with the old one', async (context) => {
  const project = await reviewed(context, { a: TEXT, gone: 'old\n' })
  await project.swap('a', 'line 2', 'two')
  await project.swap('a', 'line 8\n', '')
  await project.session().observe({ command: 'rm gone' }, () => rmSync(project.path('gone')))
  project.put('a', TEXT.replace('line 5', 'five'))
  project.put('gone', 'mine\n')
  const files = await project.list()
  assert.deepEqual(
    files.map((file) => file.path),
    ['gone'],
  )
  await project.refusedRevert('UNDO_CONFLICT', files)
})

test('a decision on what is no longer shown is refused', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 2', 'two')
  await project.swap('a', 'line 8', 'eight')
  const [seen] = await project.list()
  await project.keep(seen, [0])
  await project.refusedRevert('FILE_CHANGED', seen, [0])
  const [fresh] = await project.list()
  await project.refusedRevert('BAD_ARGUMENTS', fresh, [1])
  project.put('a', `mine\n${project.text('a')}`)
  await project.refusedRevert('FILE_CHANGED', fresh, [0])
})

test('by turn, an earlier hunk waits for the later one on top of it; undo and redo of a turn move its hunks', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  project.turn(1, 'First')
  await project.swap('a', 'line 2', 'two')
  project.turn(2, 'Second')
  await project.swap('a', 'two', 'deux')
  assert.ok((await project.session().undoTurn()).ok)
  assert.deepEqual(turnsOf((await project.list())[0]), [[1]])
  assert.ok((await project.session().redoTurn()).ok)
  assert.deepEqual(turnsOf((await project.list())[0]), [[1, 2]])
  const [second, first] = await project.list({ byTurn: true })
  await project.refusedRevert('UNDO_CONFLICT', first)
  await project.revert(second)
  assert.equal(project.text('a'), TEXT.replace('line 2', 'two'))
  await project.revert(await project.list({ byTurn: true }))
  assert.equal(project.text('a'), TEXT)
})

test('committed hunks leave the list, and work that a command threw away stays in it', async (context) => {
  const project = await reviewed(context, { a: TEXT, b: TEXT })
  commitAll(project.root)
  project.put('b', `${TEXT}mine\n`)
  await project
    .session()
    .observe({ command: 'git checkout b' }, () => git(project.root, 'checkout', 'b'))
  await project.swap('a', 'line 2', 'two')
  git(project.root, 'add', 'a')
  await project.swap('a', 'line 8', 'eight')
  git(project.root, 'commit', '-m', 'Only the first')
  assert.deepEqual(counts(await project.list()), ['edited a +1 -1', 'edited b +0 -1'])
  await project.swap('a', 'two', 'deux')
  await project.revert(await project.list())
  assert.deepEqual(
    [project.text('a'), project.text('b')],
    [TEXT.replace('line 2', 'two'), `${TEXT}mine\n`],
  )
  await project.swap('a', 'line 5', 'five')
  await project.ok('write', { file_path: 'c', content: 'c\n' })
  project.put('a', project.text('a').replace('five', 'five!'))
  commitAll(project.root)
  assert.deepEqual(await project.list(), [])
})

test("a command's renames, modes, deletes and binary files come back exactly; secret text is withheld", async (context) => {
  const project = await reviewed(context, {
    a: TEXT,
    run: 'x\n',
    'old/gone': 'g',
    bin: Buffer.from([0, 1, 10, 2]),
    '.env': 'KEY=1\n',
    '.gitignore': 'local\n',
    local: '1\n',
  })
  commitAll(project.root)
  const original = project.tree()
  await project.session().observe({ command: 'tidy' }, () => {
    renameSync(project.path('a'), project.path('b'))
    chmodSync(project.path('run'), 0o755)
    rmSync(project.path('old'), { recursive: true })
    project.put('bin', Buffer.from([0, 1, 10, 3]))
    project.put('.env', 'KEY=2\n')
    project.put('local', '2\n')
  })
  await project.swap('b', 'line 2', 'two')
  const files = await project.list()
  assert.deepEqual(
    files.filter((file) => file.isWithheld).map((file) => file.path),
    ['.env', 'local'],
  )
  assert.equal((await project.list({ named: ['.env'] }))[0].isWithheld, false)
  assert.equal(files[0].reasons[0].command, 'tidy')
  await project.revert(
    files.find((file) => file.from === 'a'),
    [0],
  )
  assert.ok(!existsSync(project.path('a')))
  await project.revert(await project.list())
  const workTree = (tree) => Object.entries(tree).filter(([path]) => !path.startsWith('.git/'))
  assert.deepEqual([workTree(project.tree()), await project.list()], [workTree(original), []])
})

const SAVED = {
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'a BOM and no final newline': (text) => Buffer.from(`\ufeff${text.trimEnd()}`),
  'UTF-16': utf16,
}
for (const [name, save] of Object.entries(SAVED))
  test(`reverts one hunk of a file with ${name}`, async (context) => {
    const project = await reviewed(context, { 'é.txt': save(TEXT) })
    await project.swap('é.txt', 'line 1', 'one')
    await project.swap('é.txt', 'line 9', 'nine\nten')
    await project.revert(await project.list(), [1])
    assert.deepEqual(project.bytes('é.txt'), save(TEXT.replace('line 1', 'one')))
    await project.revert(await project.list())
    assert.deepEqual(project.bytes('é.txt'), save(TEXT))
  })

const SAVED_SINCE = {
  CRLF: SAVED.CRLF,
  'a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'a BOM and CRLF': (text) => SAVED.CRLF(`\ufeff${text}`),
}
for (const [name, save] of Object.entries(SAVED_SINCE))
  test(`a file that a person has since saved with ${name} keeps its hunks, and its new form`, async (context) => {
    const project = await reviewed(context, { a: TEXT })
    await project.swap('a', 'line 2\n', '')
    await project.swap('a', 'line 5', 'five')
    project.put('a', save(project.text('a').replace('line 7', 'mine')))
    await project.swap('a', 'line 9', 'nine')
    assert.deepEqual(counts(await project.list()), ['edited a +2 -3'])
    const { id } = await project.revert(await project.list(), [1])
    assert.deepEqual(counts(await project.list()), ['edited a +1 -2'])
    await project.undoRevert(id)
    await project.revert(await project.list())
    assert.deepEqual(project.bytes('a'), save(TEXT.replace('line 7', 'mine')))
    assert.deepEqual(await project.list(), [])
  })

test("the session's own change of line endings is reverted", async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 5', 'five')
  const convert = () => project.put('a', SAVED.CRLF(project.text('a')))
  await project.session().observe({ command: 'unix2dos a' }, convert)
  await project.revert(await project.list())
  assert.equal(project.text('a'), TEXT)
})

test('lines in UTF-16 are never mixed with others', async (context) => {
  const project = await reviewed(context, { theirs: TEXT, own: TEXT })
  await project.swap('theirs', 'line 5', 'five')
  project.put('theirs', utf16(project.text('theirs')))
  assert.deepEqual(counts(await project.list()), ['edited theirs +1 -0'])
  await project.session().observe({ command: 'convert own' }, () => project.put('own', utf16(TEXT)))
  project.put('own', utf16(`${TEXT}mine\n`))
  await project.refusedRevert('UNDO_CONFLICT', await project.list())
})

test('half of a replacement is not reverted when its old lines have lost their place', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 5', 'five')
  await project.swap('a', 'five', 'FIVE')
  project.put('a', project.text('a').replaceAll(/^(?=.)/gm, '  '))
  await project.refusedRevert('UNDO_CONFLICT', await project.list())
})

test('a formatter hides no hunk: added lines can still be reverted, and replaced ones only kept', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 2\n', "line 2\ncall( 'x',y )\n")
  await project.swap('a', 'line 8', 'eight( 8 )')
  project.put(
    'a',
    project.text('a').replace("call( 'x',y )", 'call(\n  "x",\n  y,\n)').replace('( 8 )', '(8)'),
  )
  const [file] = await project.list()
  assert.deepEqual([file.added, file.hunks.map((hunk) => hunk.isBlocked)], [5, [false, true]])
  await project.revert(file)
  assert.equal(project.text('a'), TEXT.replace('line 8', 'eight(8)'))
  await project.keep(await project.list())
  assert.deepEqual(await project.list(), [])
})

test("a person's line in a file that the session made and then deleted comes back", async (context) => {
  const project = await reviewed(context, {})
  await project.ok('write', { file_path: 'a', content: 'new\n' })
  project.put('a', 'new\nmine\n')
  await project.session().observe({ command: 'rm a' }, () => rmSync(project.path('a')))
  await project.revert(await project.list())
  assert.equal(project.text('a'), 'mine\n')
})

test("the session's own undo leaves nothing to review, unless it takes back what was kept", async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 2\n', '')
  await project.ok('undo_last_edit', {})
  project.put('a', TEXT.replace('line 2\n', 'mine\nline 2\nmine too\n'))
  assert.deepEqual(await project.list({ byTurn: true }), [])
  await project.swap('a', 'line 8', 'eight')
  await project.keep(await project.list())
  const kept = project.tree()
  await project.ok('undo_last_edit', {})
  await project.revert(await project.list())
  assert.deepEqual([project.tree(), await project.list()], [kept, []])
})

test('a removed line is not put back once the text around it is rewritten', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 5\n', '')
  const text = project.text('a')
  for (const rewritten of [
    text.replaceAll('line', '  line'),
    text.replace('line 4\nline 6', 'four\nsix'),
  ]) {
    project.put('a', rewritten)
    await project.refusedRevert('UNDO_CONFLICT', await project.list())
  }
  project.put('a', text.replace('line 6', 'six'))
  await project.revert(await project.list())
  assert.equal(project.text('a'), TEXT.replace('line 6', 'six'))
})

test('a deleted file whose name another has taken leaves the list with the commit', async (context) => {
  const project = await reviewed(context, { a: TEXT, b: 'b\n' })
  commitAll(project.root)
  await project.session().observe({ command: 'rm b' }, () => rmSync(project.path('b')))
  await project.ok('edit', { edits: [{ rename: 'a', to: 'b' }] })
  await project.refusedRevert(
    'ALREADY_EXISTS',
    (await project.list()).find((file) => !file.from),
  )
  commitAll(project.root)
  assert.deepEqual(await project.list(), [])
})

test('a hunk that the session brought back after a revert can be kept', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  await project.swap('a', 'line 2', 'two')
  const { id } = await project.revert(await project.list())
  await project.ok('undo_last_edit', { id })
  await project.keep(await project.list())
  assert.deepEqual([project.text('a'), await project.list()], [TEXT.replace('line 2', 'two'), []])
})

test('a turn can be undone after a hunk that it wrote in several steps was reverted', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  const before = project.tree()
  project.turn(1)
  for (const [old, next] of [
    ['line 2', 'two'],
    ['line 8', 'eight'],
    ['two', 'deux'],
    ['deux', 'zwei'],
  ])
    await project.swap('a', old, next)
  await project.ok('write', { file_path: 'new', content: 'one\n' })
  await project.swap('new', 'one', 'uno')
  const [edited, created] = await project.list()
  await project.revert(edited, [0])
  await project.revert(created)
  const reverted = project.tree()
  for (const [action, tree] of [
    ['undoTurn', before],
    ['redoTurn', reverted],
    ['undoTurn', before],
  ]) {
    const { ok, text } = await project.session()[action]()
    assert.ok(ok, text)
    assert.deepEqual(project.tree(), tree)
  }
})

test("to undo a turn never brings back another turn's hunk that was reverted with its own", async (context) => {
  const project = await reviewed(context, { a: TEXT, b: TEXT })
  project.turn(1)
  await project.swap('a', 'line 8', 'eight')
  project.turn(2)
  await project.swap('a', 'line 2', 'two')
  await project.swap('a', 'two', 'deux')
  await project.swap('b', 'line 2', 'two')
  await project.revert((await project.list())[0])
  assert.ok((await project.session().undoTurn(2)).ok)
  assert.deepEqual(['a', 'b'].map(project.text), [TEXT, TEXT])
})

for (const earlier of [[], ['undoTurn', 'redoTurn']])
  test(`an undo of a turn does not bring a reverted line back twice (${earlier})`, async (context) => {
    const project = await reviewed(context, { a: TEXT })
    project.turn(1)
    await project.swap('a', 'line 2\n', '')
    await project.swap('a', 'line 8', 'eight')
    for (const action of earlier) {
      assert.ok((await project.session()[action]()).ok)
      project.put('a', `${action}\n${project.text('a')}`)
    }
    await project.revert(await project.list(), [0])
    project.put('a', project.text('a').replace('line 3', 'mine'))
    const expected = project.text('a').replace('eight', 'line 8')
    assert.ok((await project.session().undoTurn()).ok)
    assert.equal(project.text('a'), expected)
  })

test('a file that was renamed and then deleted leaves the list once it is back', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  const before = project.tree()
  project.turn(1)
  await project.ok('edit', { edits: [{ rename: 'a', to: 'b' }] })
  await project.session().observe({ command: 'rm b' }, () => rmSync(project.path('b')))
  await project.revert(await project.list())
  assert.deepEqual([project.tree(), await project.list()], [before, []])
  await project.session().undoTurn()
  assert.deepEqual(project.tree(), before)
})

test('a rename that is redone after a new mode is listed again', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  const before = project.tree()
  project.turn(1)
  await project.ok('edit', { edits: [{ rename: 'a', to: 'b' }] })
  await project.session().undoTurn()
  project.turn(2)
  await project
    .session()
    .observe({ command: 'chmod +x a' }, () => chmodSync(project.path('a'), 0o755))
  await project.session().redoTurn(1)
  await project.revert(await project.list())
  assert.deepEqual(project.tree(), before)
})

test('a line that two turns wrote is in neither of them once its hunk is reverted', async (context) => {
  const project = await reviewed(context, { a: TEXT })
  project.turn(1)
  await project.swap('a', 'line 2', 'two')
  await project.swap('a', 'line 8', 'eight')
  project.turn(2)
  await project.swap('a', 'two', 'deux')
  const byTurn = async () => counts(await project.list({ byTurn: true }))
  const listed = await byTurn()
  const { id } = await project.revert(await project.list(), [0])
  assert.deepEqual(await byTurn(), ['edited a +1 -1'])
  await project.undoRevert(id)
  assert.deepEqual(await byTurn(), listed)
})
