// Taking back turns and commands, by a person and by a model, and what each of them is shown.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Observer } from '../../src/engine/observe/observer.ts'
import { closeContext, terminalContext } from '../../src/hosts/library/context.ts'
import { numberedLines } from '../support/scratch.js'
import { listed, missedOf, project, slowly } from './support.js'

test('a turn of tools and commands goes back and forth as one', async (context) => {
  const own = await project(context, { a: 'let a=1\n', '.gitignore': '.env\n' })
  own.put('.env', 'K=1\n')
  own.turn()
  await own.ok('write', { file_path: 'first', content: 'first\n' })
  const before = own.workTree()
  own.turn()
  await own.ok('write', { file_path: 'new', content: 'let b=2\n' })
  await own.run('sed -i "s/=/ = /" new a')
  await own.edit('a', { after: '$', text: 'more' })
  await own.run('git mv a moved; rm .env; chmod +x first')
  const after = own.workTree()
  assert.match((await own.undoTurn()).text, /^#6 Took back turn 2\./)
  assert.deepEqual(own.workTree(), before)
  assert.match((await own.session().redoTurn()).text, /^#7 Brought back turn 2\./)
  assert.deepEqual(own.workTree(), after)
  assert.equal((await own.session().redoTurn()).code, 'NOTHING_TO_UNDO')
  await own.undoTurn()
  assert.equal((await own.undoTurn()).value.turn, 1)
  assert.equal((await own.session().undoTurn('1')).code, 'BAD_ARGUMENTS')
})

test('an overlap refuses the whole turn; a person can leave files out, or undo the rest', async (context) => {
  const own = await project(context, { a: 'a\n', b: 'b\n', c: 'c\n' })
  own.turn()
  await own.run('echo agent | tee a b >> c')
  await own.run('mv c renamed')
  own.put('a', 'mine\n')
  const tree = own.workTree()
  for (const [choice, code] of [
    [{}, 'UNDO_CONFLICT'],
    [{ keep: ['typo'], skipConflicts: true }, 'BAD_ARGUMENTS'],
  ]) {
    const result = await own.session().undoTurn(undefined, choice)
    assert.deepEqual([result.code, own.workTree()], [code, tree])
  }
  const { value } = await own.undoTurn(1, { keep: ['renamed'], skipConflicts: true })
  assert.deepEqual(value.kept, ['a', 'c', 'renamed'])
  assert.deepEqual(['a', 'b', 'renamed'].map(own.text), ['mine\n', 'b\n', 'c\nagent\n'])
})

test('an undo never passes over a turn that may hold unrecorded changes', async (context) => {
  const own = await project(context, { a: 'a\n' })
  own.turn()
  await own.run('echo b > a')
  own.turn()
  assert.deepEqual(missedOf(await own.run('npm run dev &', () => undefined)), ['job'])
  for (let attempt = 0; attempt < 2; attempt++)
    assert.match((await own.undoTurn()).text, /^Turn 2 has nothing to take back[^]*background job/)
  assert.equal(own.text('a'), 'b\n')
  await own.undoTurn(1)
})

test('what is saved during a long command is credited, and taken back by a model, only on evidence', async (context) => {
  const own = await project(context, {
    named: 'n\n',
    held: 'h\n',
    'src/saved': 's\n',
    'old/x': 'x\n',
  })
  own.turn('Run the tests')
  const command = 'npm test src > named; script "a quoted line"; rm -r old'
  const work = () =>
    own.sh(
      'echo output > named; echo a quoted line >> held; echo typed by hand >> src/saved; rm -r old',
    )
  const { id, files } = await own.run(command, slowly(context, work))
  assert.deepEqual(
    files.filter((file) => file.isUnsure).map((file) => file.path),
    ['src/saved'],
  )
  assert.match(
    (await own.ok('backstory', { path: 'held', line: 2 })).text,
    /inferred[^]*Run the tests/,
  )
  const story = (await own.ok('backstory', { path: 'src/saved', line: 2 })).text
  assert.doesNotMatch(story, /Run the tests/)
  assert.match(story, /npm test src/)

  assert.match((await own.ok('undo_last_edit', { id })).text, /user may have saved.*: src\/saved\./)
  assert.deepEqual(['named', 'held', 'old/x', 'src/saved'].map(own.text), [
    'n\n',
    'h\n',
    'x\n',
    's\ntyped by hand\n',
  ])
  await own.refused('NOTHING_TO_UNDO', 'undo_last_edit', { id })
  await own.ok('undo_last_edit', { id, file_path: 'src' })
  assert.equal(own.text('src/saved'), 's\n')
})

test('lines that an undo of a command brings back have their origin again', async (context) => {
  const own = await project(context, { a: 'a\n' })
  own.turn('Add the line')
  await own.edit('a', { after: '$', text: 'the line' })
  own.turn('Wipe it')
  await own.run('git reset -q --hard')
  await own.undoTurn()
  assert.match((await own.ok('backstory', { path: 'a', line: 2 })).text, /prompt: Add the line/)
})

test('a model lists its changes, looks at them, tries an undo and goes back', async (context) => {
  const own = await project(context, { a: numberedLines(20) })
  await own.edit('a', { after: '$', text: 'stays' })
  assert.match((await own.edit('a', { after: '$', text: 'try' })).text, /^#2 /)
  await own.run('sed -i s/try/tried/ a; echo b > b')
  await own.as('other').ok('write', { file_path: 'c', content: 'c\n' })
  own.put('a', own.text('a').replace('line 1\n', 'mine\n'))
  assert.equal(
    (await own.ok('changes', {})).text,
    '#3 shell `sed -i s/try/tried/ a; echo b > b`: a, b\n#2 edit: a\n#1 edit: a',
  )
  assert.equal(
    (await own.ok('changes', { since: 2, path: 'a' })).text,
    'edited a +1\n@@ -21 +21 @@\n stays\n+tried',
  )
  await own.refused('NOT_FOUND', 'changes', { id: 9 })
  await own.refused('BAD_ARGUMENTS', 'undo_last_edit', { id: 2, since: 2 })

  const tree = own.workTree()
  assert.match(
    (await own.ok('undo_last_edit', { since: 2, dry_run: true })).text,
    /^Dry run.* 2 changes from #2\.\nEdited a -1\nDeleted b/,
  )
  assert.deepEqual(own.workTree(), tree)
  assert.match((await own.ok('undo_last_edit', { since: 2 })).text, /^#5 Undid 2 changes from #2\./)
  assert.deepEqual(
    [Object.keys(own.workTree()), own.text('a')],
    [['a', 'c'], `${numberedLines(20).replace('line 1\n', 'mine\n')}stays\n`],
  )
  await own.ok('undo_last_edit', { redo: true })
  assert.deepEqual(own.workTree(), tree)
})

test('a bare undo means the last call of a Linework tool, and names the commands since', async (context) => {
  const own = await project(context, { a: 'a\n' })
  await own.edit('a', { after: '$', text: 'tool' })
  await own.run('echo b > b')
  assert.match(
    (await own.ok('undo_last_edit', {})).text,
    /^#3 Undid edit #1\.[^]*commands have changed files since \(#2\)/,
  )
  assert.match((await own.refused('NOTHING_TO_UNDO', 'undo_last_edit', {})).text, /#2/)
  assert.equal(own.text('b'), 'b\n')
})

test('a command is redacted, and an ignored or secret file is shown only to who names it', async (context) => {
  const own = await project(context, { '.gitignore': 'local.ini\n', open: 'visible\n' })
  await own.sh('echo HIDDEN=1 | tee local.ini > .env')
  const { id } = await own.run('TOKEN=abc123xyz789; echo 2 | tee local.ini .env open')
  await own.run(': > .gitignore')
  const texts = [
    await own.ok('changes', {}),
    await own.ok('changes', { id }),
    await own.ok('changes', { id, path: '.' }),
  ]
  assert.match(texts[0].text, /TOKEN=\[redacted\]/)
  assert.match(texts[1].text, /-visible/)
  assert.match((await own.ok('changes', { id, path: '.env' })).text, /-HIDDEN=1/)
  texts.push(await own.ok('undo_last_edit', { id }))
  own.put('.env', 'HIDDEN=2\n')
  texts.push(await own.refused('UNDO_CONFLICT', 'undo_last_edit', { redo: true }))
  assert.doesNotMatch(JSON.stringify(texts), /HIDDEN|abc123/)
})

test('separate short processes can begin and end a command, look only at named paths, and leave one open', async (context) => {
  const own = await project(context, { a: 'a\n', b: 'b\n', '.gitignore': 'out/\n' })
  own.put('out/x', 'x\n')
  const once = async (method, ...args) => {
    const [observer, call] = [new Observer(), terminalContext(own, 'agent')]
    const result = await observer[method]({ ...call, turn: () => ({ turn: 1 }) }, ...args)
    await observer.close().then(() => closeContext(call))
    return result
  }
  const edit = {
    id: '1',
    tool: 'Edit',
    text: 'Edit a',
    timeoutMs: 60_000,
    paths: ['a', 'new/c', 'out/x'].map(own.path),
  }
  await once('begin', edit)
  await own.sh('mkdir new; echo agent | tee a new/c out/x; echo person >> b')
  const value = await once('end', edit)
  assert.deepEqual(
    [listed(value), missedOf(value)],
    [['created new/c', 'edited a'], ['out/x: ignored-folder']],
  )
  assert.deepEqual(missedOf(await once('end', { ...edit, id: 'never begun' })), ['failed'])

  await once('begin', { id: '2', tool: 'Bash', text: 'rm b', timeoutMs: 0 })
  await own.sh('rm b')
  await once('begin', {
    id: '3',
    tool: 'Edit',
    text: '',
    timeoutMs: 60_000,
    paths: [own.path('a')],
  })
  await once('settle', 'agent')
  await own.undoTurn()
  assert.deepEqual(
    [own.text('a'), own.text('b'), 'new/' in own.workTree()],
    ['a\n', 'b\nperson\n', false],
  )
})
