// A tree as large as a home folder: time and space stay bounded, and what is left out is named.
import assert from 'node:assert/strict'
import { linkSync, mkdirSync, truncateSync } from 'node:fs'
import { test } from 'node:test'
import { MAX_COPIED_BYTES, MAX_FILE_BYTES, MAX_NAMES } from '../../src/history/observe/limits.ts'
import { listed, missedOf, project, shell } from './support.js'

test('past the limits of bytes and of names, the rest is still covered', async (context) => {
  const own = await project(context, { a: 'a\n' }, { git: false })
  const count = MAX_COPIED_BYTES / MAX_FILE_BYTES + 2
  for (let index = 0; index < count; index++) {
    own.put(`data/${index}`, '')
    truncateSync(own.path(`data/${index}`), MAX_FILE_BYTES)
  }
  mkdirSync(own.path('crowd'))
  // Links are made faster than files. A file can have only so many.
  for (let index = 0; index < MAX_NAMES; index++) {
    if (index % 1000 === 0) own.put(`crowd/${index}`, '')
    else linkSync(own.path(`crowd/${index - 1}`), own.path(`crowd/${index}`))
  }
  own.turn()
  // In the order of their names, this is the last.
  const value = await own.run('rm a data/9')
  assert.deepEqual(
    [listed(value), missedOf(value)],
    [['deleted a'], ['crowd: too-many', 'data/9: no-room']],
  )
  await own.undoTurn()
  assert.equal(own.text('a'), 'a\n')
  await own.restart()
  assert.ok(
    Number.parseInt((await shell(own.stateDir, 'du -sk .')).stdout) * 1024 <
      MAX_COPIED_BYTES * 1.05,
  )
})

test('a covered file that is overwritten with a large one comes back', async (context) => {
  const own = await project(context, { '.gitignore': '.env\n' })
  own.put('notes', 'an hour of work\n')
  own.put('.env', 'KEY=1\n')
  const grow = 'head -c 17000000 /dev/zero > notes; seq 300000 > .env'
  assert.deepEqual((await own.roundTrip(grow)).missed, [])
  await own.run(grow)
  assert.deepEqual((await own.run('true')).missed, [])
  assert.deepEqual(missedOf(await own.run('echo more >> notes')), ['notes: too-large'])
})
