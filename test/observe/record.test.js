// What is recorded of a command, and that an undo brings back exactly that.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { numberedLines } from '../support/scratch.js'
import { LARGE_FILES, listed, MANY_FILES, missedOf, project, shell } from './support.js'

for (const [kind, extra, options] of [
  ['a scanned tree', {}],
  ['a watched tree', MANY_FILES],
  ['a folder without git', {}, { git: false }],
]) {
  describe(kind, () => {
    test('every kind of file comes back', async (context) => {
      const files = {
        text: 'one\r\ntwo',
        empty: '',
        'deep/er/file': 'x\n',
        '名 [1].txt': 'é\n',
        Case: 'c\n',
      }
      const own = await project(
        context,
        { ...extra, ...files, binary: Buffer.from([0, 255, 1]) },
        options,
      )
      await own.sh('ln -s text link; chmod 750 deep/er')
      for (const [command, expected] of [
        ['echo more >> text; printf "\\0\\2" > binary', ['edited binary', 'edited text']],
        ['rm empty "名 [1].txt"; touch -- -new', ['deleted 名 [1].txt', 'renamed empty -new']],
        ['chmod +x text', ['edited text']],
        ['ln -sfn binary link', ['edited link']],
        ['rm link; echo real > link; rm text; ln -s link text', ['edited link', 'edited text']],
        ['rm text; mkdir text; echo in > text/inner', ['created text/inner', 'deleted text']],
        ['rm -r deep; echo flat > deep', ['created deep', 'deleted deep/er/file']],
        ['mv deep moved', ['renamed deep/er/file moved/er/file']],
        ['mv Case case', ['renamed Case case']],
        ['mkdir -p a/b/c a/empty; echo new > a/b/c/d', ['created a/b/c/d']],
        ['mv text swap; mv Case text; mv swap Case', ['edited Case', 'edited text']],
      ]) {
        const value = await own.roundTrip(command)
        assert.deepEqual([listed(value), value.missed], [expected, []], command)
      }
    })

    test('a rewrite that keeps size and time is seen', async (context) => {
      const own = await project(context, { ...extra, a: 'one\n' }, options)
      await own.sh('touch -d 2020-01-01 a')
      await setTimeout(30)
      assert.equal((await own.run('true')).id, undefined)
      await own.roundTrip('echo two > a; touch -d 2020-01-01 a')
    })

    test('a folder that is replaced or moved stays covered', async (context) => {
      const own = await project(context, { ...extra, 'src/a': 'a\n' }, options)
      await own.run('rm -r src; mkdir -p src/sub; echo b > src/sub/b')
      await own.roundTrip('echo c > src/sub/b')
      await own.run('mv src lib; mkdir src')
      await own.roundTrip('echo d > lib/sub/b; echo e > src/e')
    })

    test('what a person does before and after a command stays, and keeps its time', async (context) => {
      const own = await project(context, { ...extra, a: numberedLines(20), other: 'o\n' }, options)
      await own.run('true')
      await own.sh('sed -i "s/line 1$/before/" a')
      own.turn()
      assert.deepEqual(listed(await own.run('sed -i "s/line 10/agent/" a; echo x > made')), [
        'created made',
        'edited a',
      ])
      await own.sh('sed -i "s/line 20/after/" a; echo mine > mine; echo p > other')
      const timeOf = () => statSync(own.path('other')).ctimeMs
      const time = timeOf()
      await own.undoTurn()
      assert.equal(
        own.text('a'),
        numberedLines(20).replace('line 1\n', 'before\n').replace('line 20', 'after'),
      )
      assert.deepEqual([own.text('mine'), 'made' in own.tree(), timeOf()], ['mine\n', false, time])
    })

    test("Linework's own changes during a command are not recorded twice", async (context) => {
      const own = await project(context, { ...extra, a: numberedLines(20), b: 'b\n' }, options)
      const before = own.workTree()
      own.turn()
      const replace = (file_path, old_string, new_string) =>
        own.ok('edit', { file_path, old_string, new_string })
      for (const name of ['a', 'b']) await own.anchors(name)
      const value = await own.run('a program', async () => {
        await own.sh('sed -i "s/line 2$/shell/" a')
        await replace('a', 'line 10', 'tool')
        await replace('b', 'b', 'tool')
        await own.ok('write', { file_path: 'new', content: 'new\n' })
        await own.ok('write', { file_path: 'gone', content: 'gone\n' })
        await own.sh('rm gone')
      })
      assert.deepEqual(
        value.files.map(({ path, added, removed }) => [path, added, removed]),
        [
          ['a', 1, 1],
          ['gone', 0, 1],
        ],
      )
      await own.undoTurn()
      assert.deepEqual(own.workTree(), before)
    })
  })
}

test('a command that throws is recorded, and its error passed on', async (context) => {
  const own = await project(context, { a: 'a\n' })
  own.turn()
  await assert.rejects(own.run('rm a; exit 3'), { code: 3 })
  await own.undoTurn()
  assert.equal(own.text('a'), 'a\n')
})

test('an undo never writes through a swapped parent or a hard link', async (context) => {
  const own = await project(context, { 'src/a': 'a\n', b: 'b\n', '../outside/a': 'theirs\n' })
  await own.roundTrip('rm -r src; ln -s ../outside src')
  own.turn()
  await own.run('echo changed > b')
  await own.sh('ln b ../outside/b')
  await own.undoTurn()
  own.turn()
  await own.run('rm src/a')
  await own.sh('rmdir src; ln -s ../outside src')
  assert.equal((await own.session().undoTurn()).ok, false)
  assert.deepEqual(['b', '../outside/a', '../outside/b'].map(own.text), [
    'b\n',
    'theirs\n',
    'changed\n',
  ])
})

test('small ignored files are covered; ignored folders and large files are named when they go', async (context) => {
  const own = await project(context, {
    '.gitignore': '.env\n*.log\nnode_modules/\nout/\n',
    'out/kept': 'k\n',
    'sub/.gitignore': '/local\n!node_modules/\n',
  })
  await own.sh(
    'git add -f out/kept; mkdir -p node_modules/x sub/local sub/node_modules; echo 1 | tee node_modules/x/i sub/local/i sub/node_modules/i; echo KEY=1 > .env',
  )
  own.put('big.log', Buffer.alloc(2 << 20))
  own.put('huge', Buffer.alloc(17 << 20))
  assert.deepEqual((await own.run('echo 2 | tee node_modules/x/i sub/local/i')).files, [])
  own.turn()
  const value = await own.run('git clean -fdxq; rm out/kept')
  assert.deepEqual(listed(value), [
    'deleted .env',
    'deleted out/kept',
    'deleted sub/node_modules/i',
  ])
  assert.deepEqual(missedOf(value), [
    'big.log: too-large',
    'huge: too-large',
    'node_modules: ignored-folder',
    'sub/local: ignored-folder',
  ])
  assert.match((await own.undoTurn()).text, /Incomplete.*huge \(too large/)
  assert.equal(own.text('.env'), 'KEY=1\n')
})

for (const extra of [{}, MANY_FILES]) {
  test('files that come into view, or go out of it, were neither created nor deleted', async (context) => {
    const own = await project(context, {
      ...extra,
      '.gitignore': 'cache/\n*.log\n',
      'src/a': 'a\n',
    })
    await own.sh('mkdir cache; echo c > cache/c; echo l > a.log')
    assert.deepEqual(listed(await own.roundTrip(': > .gitignore')), ['edited .gitignore'])
    await own.sh(': > .gitignore')
    assert.deepEqual(listed(await own.roundTrip('rm cache/c')), ['deleted cache/c'])
    assert.deepEqual(listed(await own.roundTrip('echo cache > .gitignore')), ['edited .gitignore'])
  })
}

test('"no copy" never means "was absent"', async (context) => {
  const own = await project(context, { '.gitignore': '*.log\n', '../download': 'only copy\n' })
  own.put('big.log', Buffer.alloc(2 << 20))
  own.put('shrinks.log', Buffer.alloc(2 << 20))
  await setTimeout(30)
  own.turn()
  const value = await own.run(
    'mv ../download .; mv big.log big.txt; echo small > shrinks.log; echo new > new',
  )
  assert.deepEqual(missedOf(value), [
    'big.log: too-large',
    'big.txt: moved-in',
    'download: moved-in',
    'shrinks.log: too-large',
  ])
  await own.undoTurn()
  assert.deepEqual(Object.keys(own.workTree()), [
    '.gitignore',
    'big.txt',
    'download',
    'shrinks.log',
  ])
})

test(
  'a name that is not UTF-8 is named as missed',
  { skip: process.platform !== 'linux' },
  async (context) => {
    const own = await project(context, { a: 'a\n' })
    writeFileSync(Buffer.concat([Buffer.from(own.path('caf')), Buffer.from([0xe9])]), 'x')
    assert.deepEqual((await own.run('true')).missed, [])
    assert.deepEqual(missedOf(await own.run('rm caf*')), ['caf\uFFFD: unreadable'])
  },
)

test('without git, the usual generated folders are left out, and so is a store inside the root', async (context) => {
  const own = await project(context, { a: 'a\n', 'node_modules/x': 'x\n' }, { git: false })
  const workspace = await openWorkspace({ root: own.root, stateDir: own.path('.state') })
  context.after(() => workspace.close())
  for (const text of ['b', 'c']) {
    const command = `echo ${text} | tee a node_modules/x`
    const { value } = await workspace.session('s').observe({ command }, () => own.sh(command))
    assert.deepEqual([listed(value), value.missed], [['edited a'], []])
  }
})

test('a failed look is said so, the command runs, and no older baseline stands in', async (context) => {
  const own = await project(context, { a: 'one\n' })
  own.turn()
  await own.run('echo two > a')
  await own.restart()
  const [store] = readdirSync(join(own.stateDir, 'stores')).filter((name) =>
    name.startsWith('project'),
  )
  const trees = join(own.stateDir, 'stores', store, 'trees')
  const damage = () => {
    for (const name of readdirSync(trees).filter((each) => each.endsWith('.db')))
      writeFileSync(join(trees, name), randomBytes(8192))
  }
  damage()
  own.put('a', 'person\n')
  own.turn()
  const { text, value } = await own.session().observe({ command: 'x' }, () => own.put('b', 'b\n'))
  assert.deepEqual([value.id, value.missed], [undefined, [{ reason: 'failed' }]])
  assert.match(text, /Not recorded/)
  assert.match((await own.undoTurn()).text, /^Turn 2 has nothing to take back[^]*Incomplete/)
  await own.roundTrip('rm a')
  assert.equal(own.text('a'), 'person\n')
})

test('a watched tree misses nothing in a flood of events, nor a write that raises none', async (context) => {
  const own = await project(context, { ...MANY_FILES, a: 'a\n' })
  await own.run('true')
  const before = own.workTree()
  own.turn()
  const limit =
    process.platform === 'linux'
      ? Number(readFileSync('/proc/sys/fs/inotify/max_queued_events'))
      : 0
  // Synchronous, so that the queue overflows before the last write.
  await own.run('flood', () => {
    for (let index = 0; index < Math.min(limit, 20_000); index++)
      own.put(`many/0/${(index % 2) * 10}`, 'x')
    own.put('many/9/9', 'last')
  })
  assert.deepEqual((await own.run('ln a ../link; echo b >> ../link; rm ../link')).missed, [])
  await own.undoTurn()
  assert.deepEqual(own.workTree(), before)
})

test('a generator that rewrites a large file does not grow the store without bound', async (context) => {
  const own = await project(context, { a: 'a\n' })
  own.turn()
  await own.run('echo b > a')
  for (let run = 0; run < 16; run++)
    await own.run('generate', () => own.put('bundle', randomBytes(4 << 20)))
  await own.restart()
  const { stdout } = await shell(own.stateDir, 'du -sm .')
  assert.ok(Number.parseInt(stdout) < 45, stdout)
  await own.ok('undo_last_edit', { id: 1 })
})

test('clean files of a large tree are left to git, and copied once HEAD lets go of them', async (context) => {
  const own = await project(context, { ...LARGE_FILES, a: 'one\n' })
  await own.sh('echo two > a; git commit -qam Two')
  await own.roundTrip('echo gone > large/1')
  await own.restart()
  await own.sh('git reset -q HEAD~')
  await own.roundTrip(
    'git reset -q --hard; git reflog expire --expire=now --all; rm .git/ORIG_HEAD; git gc -q --prune=now',
  )
  assert.equal(own.text('a'), 'two\n')
  assert.deepEqual(missedOf(await own.run('rm -rf .git large/2')), [
    '.git: repository',
    'large/2: lost-in-git',
  ])
})

test('what a command has made of a file that has no copy is not deleted', async (context) => {
  const own = await project(context, { '.gitignore': '*.log\n' })
  own.put('app.log', Buffer.alloc(2 << 20))
  own.turn()
  const value = await own.run('gzip app.log; echo new > other.gz')
  assert.deepEqual(missedOf(value), ['app.log.gz: moved-in', 'app.log: too-large'])
  await own.undoTurn()
  assert.deepEqual(Object.keys(own.workTree()), ['.gitignore', 'app.log.gz'])
})
