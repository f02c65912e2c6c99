// A process without a watcher visits only the folders whose stamps differ, and threads help to find them.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { linkSync, lstatSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { test } from 'node:test'
import { Worker } from 'node:worker_threads'
import { stampOf } from '../../src/history/observe/stamp.ts'
import { LINEWORK, linework } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'

test('a sweep of a large tree misses no kind of change', async () => {
  const folder = scratchFolder({
    top: 't\n',
    'a/b/c/one': '1\n',
    'a/b/two': '2\n',
    'z/b/c/one': '3\n',
  })
  for (let group = 0; group < 200; group++) {
    folder.put(`many/${group}/first`, '')
    for (let index = 0; index < 100; index++)
      linkSync(folder.path(`many/${group}/first`), folder.path(`many/${group}/${index}`))
  }
  for (const [script, expected] of [
    ['true', undefined],
    ['touch -r a/b/c/one ../time; echo 9 > a/b/c/one; touch -r ../time a/b/c/one', 'a/b/c/one'],
    ['chmod +x top; rm many/199/7', 'many/199/7, top'],
    ['mkdir -p a/b/c/d/e; echo 4 > a/b/c/d/e/new', 'a/b/c/d/e/new'],
    [
      'rm -r a/b/c/d; mv a/b/c swap; mv z/b/c a/b; mv swap z/b/c',
      'a/b/c/d/e/new, a/b/c/one, z/b/c/one',
    ],
    ['mv z ../away; ln -s ../away z', 'z, z/b/c/one'],
  ]) {
    // Only a file that is older than a tick of the clock is trusted by its stamp.
    const { stderr } = await linework(folder, ['run', 'sh', '-ec', `${script}; sleep 0.05`])
    assert.equal(/Changed \d+ files?: (.*)/.exec(stderr)?.[1], expected, script + stderr)
  }
})

test('a command that puts another folder in place of the current one is seen', async () => {
  const folder = scratchFolder({ 'sub/a': 'old\n' })
  await linework(folder, ['run', 'sleep', '0.05'])
  const script = 'mv "$0" "$0.old"; mkdir -p "$0/sub"; echo new > "$0/sub/a"'
  const { stderr } = await linework(folder, ['run', 'sh', '-ec', script, folder.root])
  assert.match(stderr, /Changed 1 file: sub\/a/)
})

test('the built thread marks only the folders that are unchanged', async () => {
  const folder = scratchFolder({ 'same/a': '', 'other/a': '' })
  const stampAt = (name) => stampOf(lstatSync(folder.path(name)))
  const folders = ['same', 'other'].map((name) => ({
    name,
    stamp: stampAt(name),
    children: 'a',
    stamps: Float64Array.of(stampAt(`${name}/a`)),
  }))
  folder.put('other/a', 'changed')
  const workerData = {
    prefix: folder.root + sep,
    folders,
    next: new Int32Array(new SharedArrayBuffer(4)),
    unchanged: new Uint8Array(new SharedArrayBuffer(2)),
  }
  await once(new Worker(join(dirname(LINEWORK), 'sweep-thread.cjs'), { workerData }), 'exit')
  assert.deepEqual([...workerData.unchanged], [1, 0])
})
