// An ignored file stays withheld when the rule that ignored it goes.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { lineworkOk } from '../support/cli.js'
import { project } from './support.js'

async function withIgnored(context, options) {
  const files = { '.gitignore': 'app/top.ini\n', 'app/.gitignore': 'local.ini\n', 'app/x': 'x\n' }
  const own = await project(context, files, options)
  own.put('app/local.ini', 'first = HIDDEN\n')
  own.put('app/top.ini', 'second = HIDDEN\n')
  own.turn()
  const diffOf = async (id, path) => (await own.ok('changes', { id, path })).text
  return { ...own, diffOf }
}

/** Each step is a command, or an item of `edit`. */
async function assertWithheld(own, steps) {
  const ids = []
  for (const step of steps) {
    const isCommand = typeof step === 'string'
    ids.push((isCommand ? await own.run(step) : (await own.ok('edit', { edits: [step] })).value).id)
  }
  const texts = [await own.diffOf(ids.at(-1))]
  assert.match(texts[0], /ignored or secret/)
  texts.push((await own.ok('undo_last_edit', { id: ids.at(-1) })).text)
  for (const id of [...ids, ids.at(-1) + 1]) texts.push(await own.diffOf(id))
  assert.doesNotMatch(texts.join('\n'), /HIDDEN/)
}

for (const steps of [
  ['rm -r app'],
  ['git rm -q --cached .gitignore app/.gitignore; git clean -fdxq'],
  ['rm .gitignore app/top.ini'],
  ['echo "!top.ini" >> app/.gitignore; echo more >> app/top.ini'],
  ['cp app/local.ini copy; rm -r app'],
  ['rm app/.gitignore', 'rm app/local.ini'],
  [': > .gitignore', 'echo other > .gitignore', 'echo more >> app/top.ini'],
  ['rm app/.gitignore', 'cp app/local.ini copy'],
  ['mv app lib', 'rm -r lib'],
  ['mv app lib; rm lib/.gitignore', 'rm -r lib'],
  ['mv app/.gitignore app/off', 'rm -r app'],
  [{ remove: 'app' }],
  [{ remove: 'app/.gitignore' }, 'rm app/local.ini'],
  ['rm app/.gitignore', { remove: 'app' }],
  [{ rename: 'app', to: 'lib' }, { remove: 'lib' }],
]) {
  test(`an ignored file is withheld after ${JSON.stringify(steps)}`, async (context) => {
    await assertWithheld(await withIgnored(context), steps)
  })
}

test('an ignored file is withheld without git too', async (context) => {
  const own = await withIgnored(context, { git: false })
  await assertWithheld(own, ['rm .gitignore', 'rm -r app'])
})

test('an ignored file is withheld when a move of HEAD takes its rule away', async (context) => {
  const own = await withIgnored(context)
  await own.sh('git switch -qc bare; git rm -q app/.gitignore; git commit -qm B; git switch -q -')
  await assertWithheld(own, ['git switch -q bare; git clean -fdq'])
})

test('show, diff and review withhold a file that went with its rule, unless it is named', async (context) => {
  const own = await withIgnored(context)
  await own.run('rm -r app')
  for (const words of [['show', '1'], ['diff'], ['review']]) {
    const text = await lineworkOk(own, words, { input: 's\n'.repeat(4) })
    assert.match(text, /local\.ini/)
    assert.doesNotMatch(text, /HIDDEN/)
  }
  assert.match(await own.diffOf(1, 'app/local.ini'), /-first = HIDDEN/)
})

test('a rule that has gone hides no tracked file, and none that was created since', async (context) => {
  const own = await withIgnored(context)
  await own.run('echo "*" >> .gitignore')
  await own.ok('undo_last_edit', { id: 1 })
  const { id } = await own.run('echo tracked >> app/x; echo created > new')
  assert.match(await own.diffOf(id), /\+tracked[^]*\+created/)
})
