// Eight processes edit the same files while this one writes to one of them directly.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import { seeds } from '../support/random.js'
import { numberedLines, scratch } from '../support/scratch.js'

const NAMES = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight']
const SCRIPT = join(import.meta.dirname, '..', 'support', 'appender.js')

const append = (project, name, count, root = project.root) =>
  promisify(execFile)(process.execPath, [
    SCRIPT,
    project.root,
    project.stateDir,
    name,
    `${count}`,
    root,
  ])
const expectedFor = (names, count) =>
  names.map((name) => `${name}\n${numberedLines(count, name)}`).join('')

test(
  'no acknowledged edit is lost, doubled or misplaced',
  { timeout: 3_000_000 },
  async (context) => {
    const editCount = seeds(15).length
    const headings = NAMES.map((name) => `${name}\n`).join('')
    const project = await scratch(context, { a: headings, b: headings, c: headings })
    const editors = Promise.all(NAMES.map((name) => append(project, name, editCount)))
    let directWrites = 0
    const isRunning = () => Promise.race([editors.then(() => false), setTimeout(20, true)])
    while (await isRunning()) appendFileSync(project.path('c'), `direct ${++directWrites}\n`)

    for (const name of ['a', 'b', 'c'])
      assert.equal(
        project.text(name).replaceAll(/^direct \d+\n/gm, ''),
        expectedFor(NAMES, editCount),
      )
    const copies = Object.keys(project.tree()).filter((name) => name.endsWith('.rescued'))
    const survived = new Set(
      ['c', ...copies]
        .map(project.text)
        .join('')
        .match(/^direct \d+$/gm),
    ).size
    // A write in the instant of a rename can be lost, since no lock binds another program. Nearly all must survive.
    assert.ok(directWrites > 0 && survived >= 0.9 * directWrites, `${survived} of ${directWrites}`)
    context.diagnostic(
      `${2 * NAMES.length * editCount} edits; ${directWrites - survived} of ${directWrites} direct writes fell in the window that no lock can close; ${copies.length} rescued copies`,
    )
  },
)

test(
  'no edit is lost between two roots that overlap and have a store each',
  { timeout: 3_000_000 },
  async (context) => {
    const editCount = seeds(300).length
    const project = await scratch(context, { a: 'one\ntwo\n', b: 'one\ntwo\n', c: 'one\ntwo\n' })
    await Promise.all([
      append(project, 'one', editCount),
      append(project, 'two', editCount, project.base),
    ])
    assert.equal(project.text('c'), expectedFor(['one', 'two'], editCount))
  },
)
