import assert from 'node:assert/strict'
import { test } from 'node:test'
import { numberedLines } from '../support/scratch.js'
import { project, text } from './repository.js'

const remember = (repository, ...notes) => repository.ok('backstory_remember', { path: 'a', notes })
const explained = async (repository) =>
  (await repository.story('a')).lines.flatMap(({ number, explanation }) =>
    explanation ? [number] : [],
  )

test('an explanation follows its lines, and goes once they change', async (context) => {
  const repository = await project(context, { a: numberedLines(6) }, { git: false })
  await remember(repository, { line: 2, endLine: 3, explanation: 'First try' })
  await remember(repository, { line: 2, endLine: 3, explanation: 'Kept for old clients' })
  await repository.restart()
  assert.match(
    (await repository.ok('backstory', { path: 'a' })).text,
    /\nexplained 2-3\n {2}why: Kept for old clients\n[^]*Unexplained: 1, 4-6$/,
  )
  repository.put('a', text('line 1', 'line 4', 'line 5', 'new', 'line 2', 'line 3'))
  assert.deepEqual(await explained(repository), [5, 6])
  assert.equal(
    (await repository.story('a', { line: 6 })).lines[0].explanation,
    'Kept for old clients',
  )
  repository.change('a', 'line 3', 'line 3 ')
  assert.deepEqual(await explained(repository), [])
})

test('an explanation does not pass to an equal line', async (context) => {
  const repository = await project(
    context,
    { a: text('open()', 'retry()', 'close()', 'send()', 'retry()', 'wait()') },
    { git: false },
  )
  await remember(repository, { line: 5, explanation: 'The mail server drops the first try' })
  repository.change('a', 'open()', 'begin()\nopen()')
  assert.deepEqual(await explained(repository), [6])
  repository.change('a', 'send()\nretry()', 'send()\nretry(3)')
  assert.deepEqual(await explained(repository), [])
})

test('stores nothing for lines past the end, or for lines that have changed since they were shown', async (context) => {
  const repository = await project(context, { a: numberedLines(3) }, { git: false })
  await repository.story('a')
  await repository.refused('BAD_ARGUMENTS', 'backstory_remember', {
    path: 'a',
    notes: [
      { line: 1, explanation: 'Fine' },
      { line: 3, endLine: 4, explanation: 'Too far' },
    ],
  })
  repository.change('a', 'line 2', 'two')
  await repository.refused('FILE_CHANGED', 'backstory_remember', {
    path: 'a',
    notes: [{ line: 2, explanation: 'Of the old line' }],
  })
  assert.deepEqual(await explained(repository), [])
})
