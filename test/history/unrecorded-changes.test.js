// An undo follows what a person or a formatter has done since without a record, and never drops a change of meaning.
import assert from 'node:assert/strict'
import { appendFileSync, existsSync, renameSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { commitAll, git } from '../support/git.js'
import { scratch } from '../support/scratch.js'

const TEXT = 'one\ntwo\nthree\nfour\n'

async function edited(context, files, [name, old_string, new_string]) {
  const project = await scratch(context, files)
  commitAll(project.root)
  await project.ok('read', { file_path: name })
  await project.ok('edit', { file_path: name, old_string, new_string })
  return project
}

test('an undo follows a file that a person renamed, and then changed', async (context) => {
  const project = await edited(context, { a: TEXT }, ['a', 'two', 'TWO'])
  await project.ok('edit', { file_path: 'a', old_string: 'three', new_string: 'THREE' })
  git(project.root, 'mv', 'a', 'é b')
  appendFileSync(project.path('é b'), 'mine\n')
  await project.ok('undo_last_edit', { since: 1 })
  assert.deepEqual([project.text('é b'), existsSync(project.path('a'))], [`${TEXT}mine\n`, false])
})

test('an undo follows a renamed file that a command wrote, but not its older twin', async (context) => {
  const changed = TEXT.replace('two', 'TWO')
  const project = await scratch(context, { a: TEXT, twin: changed })
  await setTimeout(50)
  await project
    .workspace()
    .session('agent')
    .observe({ command: 'fix a' }, () => (project.put('a', changed), setTimeout(50)))
  renameSync(project.path('a'), project.path('b'))
  await project.ok('undo_last_edit', { id: 1 })
  assert.deepEqual(['b', 'twin'].map(project.text), [TEXT, changed])
})

test('a line that a command has put back is no part of the net change', async (context) => {
  const project = await edited(context, { a: TEXT }, ['a', 'two', 'TWO'])
  await project
    .workspace()
    .session('agent')
    .observe({ command: 'fix a' }, () => project.put('a', `${TEXT}five\n`))
  const { text } = await project.ok('changes', { since: 1 })
  assert.deepEqual(text.match(/^[-+].*/gm), ['+five'])
})

test('a bare undo stops at a change that was committed under a new name', async (context) => {
  const project = await edited(context, { a: TEXT }, ['a', 'two', 'TWO'])
  renameSync(project.path('a'), project.path('b'))
  commitAll(project.root)
  assert.match((await project.refused('NOTHING_TO_UNDO', 'undo_last_edit')).text, /committed/)
})

test('a bare undo stops at a change that was committed, and formatted since', async (context) => {
  const project = await edited(context, { a: TEXT }, ['a', 'two', 'f(a,b)'])
  commitAll(project.root)
  project.put('a', project.text('a').replace(',', ', '))
  assert.match((await project.refused('NOTHING_TO_UNDO', 'undo_last_edit')).text, /committed/)
})

test("an undo does not take a deleted file's twin for it", async (context) => {
  const project = await edited(context, { a: TEXT }, ['a', 'two', 'TWO'])
  await setTimeout(50)
  project.put('twin', project.text('a'))
  rmSync(project.path('a'))
  await project.refused('UNDO_CONFLICT', 'undo_last_edit')
})

test('a change that was stashed during its undo can be undone once it is back', async (context) => {
  const project = await edited(context, { a: TEXT }, ['a', 'two', 'TWO'])
  git(project.root, 'stash')
  assert.match((await project.ok('undo_last_edit')).text, /no longer in its files.*#1/)
  git(project.root, 'stash', 'pop')
  await project.ok('undo_last_edit', { id: 1 })
  assert.equal(project.text('a'), TEXT)
  await project.refused('NOTHING_TO_UNDO', 'undo_last_edit', { id: 1 })
  await project.ok('undo_last_edit', { id: 1, redo: true })
  assert.equal(project.text('a'), TEXT.replace('two', 'TWO'))
})

const LOOP = 'def f(xs):\n    for x in xs:\n        use(x)\n    return 1\n'
const LATER_CHANGES = [
  ['a.py', ['return 1', 'return (x + 1)'], ['1)', '1,)'], false],
  ['a.py', ['use(x)', 'use(x)\n        done()'], ['        done', '    done'], false],
  ['a.py', ['use(x)', 'use(x,1)'], ['(x,1)', '(\n            x,\n            1,\n        )'], true],
  ['a.js', ['use(x)', 'use(x => x.id)'], ['x => x.id)', '(x) => x.id);'], true],
]
for (const [name, edit, later, isLayout] of LATER_CHANGES) {
  test(`${JSON.stringify(later)} in ${name} ${isLayout ? 'is layout' : 'blocks an undo'}`, async (context) => {
    const project = await edited(context, { [name]: LOOP }, [name, ...edit])
    project.put(name, project.text(name).replace(...later))
    if (!isLayout) return void (await project.refused('UNDO_CONFLICT', 'undo_last_edit'))
    await project.ok('undo_last_edit')
    assert.equal(project.text(name), LOOP)
  })
}
