// Commands that run git, and repositories of every shape.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter } from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { numberedLines } from '../support/scratch.js'
import { LARGE_FILES, listed, missedOf, project, shell } from './support.js'

const WIPE = 'git reset -q --hard; git clean -fdxq; git gc -q --prune=now'
const gitState = (own) =>
  ['.git/index', '.git/HEAD'].map(own.bytes).concat(own.git('rev-parse', 'HEAD'))

for (const [kind, extra] of [
  ['small', {}],
  ['large', LARGE_FILES],
]) {
  test(`after a wipe of a ${kind} tree, every byte of uncommitted work comes back`, async (context) => {
    const own = await project(context, {
      ...extra,
      a: 'a\n',
      b: 'b\n',
      c: 'c\n',
      '.gitignore': '.env\n',
    })
    await own.sh(
      'echo dirty >> a; echo staged >> b; echo new > added; git add b added; rm c; mkdir d; echo u > d/u; echo K=1 > .env',
    )
    const value = await own.roundTrip(WIPE)
    assert.deepEqual(value.destroyed, ['.env', 'a', 'added', 'b', 'd/u'])
    assert.match(
      value.text,
      /#1 This command removed uncommitted work that you did not write, in .env, a.*`id: 1`/,
    )
    await own.roundTrip('git checkout -- .')
    await own.roundTrip('git stash -q -u')
  })
}

test("there is no warning for the agent's own work, for committed work, or for a line that is only changed", async (context) => {
  const own = await project(context, { a: 'a\n', clean: 'c\n', theirs: 'x\n' })
  await own.edit('a', { after: '$', text: 'by a tool' })
  await own.run('echo by the shell >> a; echo scratch > tmp')
  own.put('theirs', 'x\nmy line\n')
  for (const command of [
    'git checkout a; rm tmp clean',
    'sed -i s/my/our/ theirs; mv theirs moved',
  ])
    assert.equal((await own.run(command)).destroyed, undefined, command)
})

const TO_BRANCH = 'git switch -qc t; git commit -qam Work; git switch -q main'

for (const [command, destroyed] of [
  [TO_BRANCH, undefined],
  ['git commit -qam Work; git tag kept; git reset -q --hard HEAD~', undefined],
  ['git commit -qam Work; rm a', undefined],
  [`${TO_BRANCH}; git clean -fq`, ['new']],
  [`${TO_BRANCH}; git branch -qD t`, ['a', 'b']],
  [`sed -i /more/d a; ${TO_BRANCH}`, ['a']],
  ['git switch -qc t; git commit -qm Work a; git switch -qf main', ['b']],
  ['git switch -q --detach; git commit -qam Work; git switch -q main', ['a', 'b']],
]) {
  test(`only work that no branch or tag has is called removed after: ${command}`, async (context) => {
    const own = await project(context, { a: 'a\n', b: 'b\n' })
    await own.sh('echo work | tee -a a b > new; echo more >> a')
    assert.deepEqual((await own.roundTrip(command)).destroyed, destroyed)
  })
}

test('the index and HEAD stay as they are, and committed work needs its number', async (context) => {
  const own = await project(context, { a: 'a\n', b: 'b\n' })
  own.turn()
  assert.deepEqual(listed(await own.run('echo more >> a; git commit -qam More')), ['edited a'])
  await own.sh('echo staged >> b; git add b')
  const state = gitState(own)
  assert.match((await own.session().undoTurn()).text, /is committed.*\/undo 1/)
  await own.undoTurn(1)
  assert.deepEqual([own.text('a'), gitState(own)], ['a\n', state])
})

test('a bare undo stops at committed work that was renamed before the commit', async (context) => {
  const own = await project(context, { a: 'a\n' })
  await own.edit('a', { after: '$', text: 'work' })
  await own.ok('patch_apply', { patch: 'diff --git a/a b/b\nrename from a\nrename to b\n' })
  await own.sh('git add -A; git commit -qm Work')
  await own.refused('NOTHING_TO_UNDO', 'undo_last_edit', { file_path: 'a' })
  await own.as('other').ok('write', { file_path: 'c', content: 'c\n' })
  await own.as('other').edit('c', { after: '$', text: 'work' })
  await own
    .as('third')
    .ok('patch_apply', { patch: 'diff --git a/c b/d\nrename from c\nrename to d\n' })
  await own.sh('git add -A; git commit -qm More')
  await own.as('other').refused('NOTHING_TO_UNDO', 'undo_last_edit', {})
})

test('a bare undo stops at committed work whose file was renamed or changed after the commit', async (context) => {
  for (const [new_string, later] of [
    ['new\n', 'git mv a b'],
    ['', 'sed -i s/three/3/ a'],
  ]) {
    const own = await project(context, { a: 'one\ntwo\nthree\nfour\nfive\n' })
    await own.anchors('a')
    await own.edit('a', { old_string: 'two\n', new_string })
    await own.sh(`git commit -qam Work; ${later}`)
    const { text } = await own.session().call('undo_last_edit', {})
    assert.match(text, /#1 is committed/)
  }
})

for (const [kind, setUp, ending] of [
  ['LF', 'true', '\n'],
  ['autocrlf', 'git config core.autocrlf true; rm a both; git checkout -q .', '\r\n'],
]) {
  test(`where HEAD moved, only the uncommitted work comes back (${kind})`, async (context) => {
    const own = await project(context, { a: 'main\n', both: numberedLines(20), same: 'same\n' })
    await own.sh(
      `git switch -qc topic; echo topic > a; echo t > only; sed -i "s/line 1$/topic/" both; git add -A; git commit -qm T; git switch -q main; ${setUp}`,
    )
    own.turn()
    const clean = await own.run('git switch -q topic')
    assert.deepEqual([clean.id, clean.missed], [undefined, []])
    await own.sh('git switch -q main; sed -i "s/line 20/mine/" both; echo mine >> same')
    const value = await own.run('git checkout -qf topic')
    assert.deepEqual(
      [listed(value), value.movedHead, value.destroyed],
      [['edited both', 'edited same'], true, ['both', 'same']],
    )
    assert.match((await own.undoTurn()).text, /moved HEAD/)
    const both = numberedLines(20).replace('line 1\n', 'topic\n').replace('line 20', 'mine')
    assert.deepEqual(
      ['a', 'only', 'both'].map(own.text),
      ['topic\n', 't\n', both].map((text) => text.replaceAll('\n', ending)),
    )
    assert.match(own.text('same'), /mine/)
    assert.equal(own.git('branch', '--show-current'), 'topic\n')
  })
}

test('work that does not fit the new commit comes back whole, and work that was committed has not gone', async (context) => {
  const own = await project(context, { a: 'one\n' })
  await own.sh(
    'git switch -qc old; git commit -q --allow-empty -m Old; git switch -q main; echo two > a; git commit -qam Two; echo mine > a',
  )
  own.turn()
  await own.run('git reset -q --hard HEAD~')
  await own.undoTurn()
  assert.equal(own.text('a'), 'mine\n')
  const value = await own.run('git commit -qam Mine; git switch -q old; echo x > made')
  assert.deepEqual([value.files, missedOf(value)], [[], ['made: head-moved']])
})

test('nested repositories, submodules, no commit and SHA-256', async (context) => {
  const own = await project(
    context,
    { ...LARGE_FILES, a: 'a\n', '../module/m': 'm\n' },
    { git: false },
  )
  await own.sh('git init -q --object-format=sha256')
  await own.roundTrip('rm a')
  await own.sh(`git add -A; git commit -qm First
    (cd ../module; git init -q --object-format=sha256; git add -A; git commit -qm M)
    git -c protocol.file.allow=always submodule add -q ../module; git commit -qm Module
    git init -q nested; echo n > nested/n; echo skip/ > nested/.gitignore; git -C nested add -A; git -C nested commit -qm N`)
  await own.roundTrip('rm large/1; echo more >> module/m; git -C nested rm -q n')
  assert.deepEqual(missedOf(await own.roundTrip('rm -rf nested')), ['nested/.git: repository'])
  assert.ok(!existsSync(own.path('nested/.git')))
})

test('reftable', async (context) => {
  const { PATH, LINEWORK_NEW_GIT } = process.env
  if (LINEWORK_NEW_GIT) process.env.PATH = LINEWORK_NEW_GIT + delimiter + PATH
  context.after(() => (process.env.PATH = PATH))
  const own = await project(context, { a: 'one\n', b: 'b\n' }, { git: false })
  if (!(await own.sh('git init -q --ref-format=reftable').catch(() => false)))
    return context.skip('needs git 2.45')
  await own.sh('git add -A; git commit -qm One; echo two > a; git commit -qam Two; echo mine >> b')
  own.turn()
  await own.run('git reset -q --hard HEAD~')
  await own.undoTurn()
  assert.deepEqual(['a', 'b'].map(own.text), ['one\n', 'b\nmine\n'])
})

test('with autocrlf and filters, the bytes are those on disk, no filter runs, and nothing changes by itself', async (context) => {
  const own = await project(context, { ...LARGE_FILES, crlf: 'a\nb\n', 'x.up': 'text\n' })
  await own.sh(`git config core.autocrlf true; echo '*.up filter=up' > .git/info/attributes
    git config filter.up.smudge 'touch ../ran; tr a-z A-Z'; git config filter.up.clean 'touch ../ran; tr A-Z a-z'
    rm crlf x.up; git checkout -q .; rm ../ran`)
  assert.deepEqual([own.text('crlf'), own.text('x.up')], ['a\r\nb\r\n', 'TEXT\r\n'])
  assert.equal((await own.run('touch crlf x.up')).id, undefined)
  await own.roundTrip('rm crlf x.up large/1')
  assert.ok(!existsSync(own.path('../ran')))
})

test("the user's git environment has no effect", async (context) => {
  const own = await project(context, { ...LARGE_FILES, a: 'a\n' })
  await own.sh(
    `git config commit.gpgSign true; git config gpg.program false; touch .git/index.lock
    git config user.name ''; git config user.email ''`,
  )
  process.env.GIT_DIR = own.path('../nowhere')
  context.after(() => delete process.env.GIT_DIR)
  const state = own.tree()
  assert.deepEqual((await own.roundTrip('rm a large/1')).missed, [])
  assert.deepEqual(own.tree(), state)
})

test("two sessions in one tree, one in a subfolder: undoing one leaves the other's work", async (context) => {
  const own = await project(context, { 'sub/a': 'a\n', b: 'b\n', c: 'c\n' })
  const workspace = await openWorkspace({ root: own.path('sub'), stateDir: own.stateDir })
  context.after(() => workspace.close())
  const inner = workspace.session('inner')
  const run = (command) => inner.observe({ command }, () => shell(own.path('sub'), command))
  inner.beginTurn({ turn: 1 })
  own.turn()
  const outer = await own.run('a long one', async () => {
    await own.sh('echo outer >> b')
    assert.deepEqual(listed((await run('echo inner >> a')).value), ['edited a'])
    await own.sh('echo outer >> c')
  })
  assert.deepEqual([listed(outer), missedOf(outer)], [['edited b', 'edited c'], ['concurrent']])
  await own.undoTurn()
  assert.deepEqual(['sub/a', 'b', 'c'].map(own.text), ['a\ninner\n', 'b\n', 'c\n'])

  own.put('b', 'mine\n')
  inner.beginTurn({ turn: 2 })
  const { value } = await run('git reset -q --hard')
  assert.match((await inner.undoTurn()).text, /Outside .*\/b\. `linework undo \d`/)
  assert.deepEqual(['sub/a', 'b'].map(own.text), ['a\ninner\n', 'b\n'])
  await own.ok('undo_last_edit', { id: value.id })
  assert.equal(own.text('b'), 'mine\n')
})

test('lines that git takes away and brings back are the same lines', async (context) => {
  const own = await project(context, { a: 'a\n' })
  const before = own.workTree()
  await own.edit('a', { after: '$', text: 'work' })
  await own.ok('write', { file_path: 'new', content: 'new\n' })
  for (const command of ['git stash -q -u', 'git stash pop -q']) await own.run(command)
  for (let step = 0; step < 2; step++) await own.ok('undo_last_edit', {})
  assert.deepEqual(own.workTree(), before)
  await setTimeout(30)
  assert.deepEqual(listed(await own.roundTrip('mv a a.old; git checkout -q a')), ['created a.old'])
})

for (const reset of ['reset -q --soft HEAD~', 'reset -q HEAD~', 'update-ref HEAD HEAD~']) {
  test(`\`git ${reset}\` checks nothing out, so an undo keeps that commit's lines`, async (context) => {
    const own = await project(context, { a: 'one\n', b: 'b\n', c: 'c\n' })
    for (const then of ['true', 'git commit -qam Squashed']) {
      await own.sh('seq 100 >> a; echo more >> b; git commit -qam Feature; echo mine >> a')
      const before = own.workTree()
      own.turn()
      const value = await own.run(
        `git ${reset}; for f in a b c; do echo agent >> $f; done; ${then}`,
      )
      assert.deepEqual([listed(value), value.missed], [['edited a', 'edited b', 'edited c'], []])
      await own.undoTurn(then === 'true' ? 1 : 2)
      assert.deepEqual(own.workTree(), before)
    }
  })
}

test("work that overlaps the other branch's comes back, and that branch's other lines stay", async (context) => {
  const own = await project(context, { a: '1\n2\n3\n4\n5\n' })
  await own.sh(`git switch -qc other; printf 'one\\n2\\n3\\n4\\nfix\\n' > a; git commit -qam Fix
    git switch -q -; printf 'mine\\n2\\n3\\n4\\n5\\n' > a`)
  own.turn()
  await own.run('git checkout -qf other')
  await own.undoTurn()
  assert.equal(own.text('a'), 'mine\n2\n3\n4\nfix\n')
})

test('work that a command commits and then resets away comes back', async (context) => {
  const own = await project(context, { a: '1\n2\n3\n' })
  await own.sh('echo 4 >> a; git commit -qam Four; sed -i s/1/mine/ a; echo notes > new')
  own.turn()
  const value = await own.run('git add -A; git commit -qm Work; git reset -q --hard HEAD~2')
  assert.deepEqual(value.destroyed, ['a', 'new'])
  await own.undoTurn()
  assert.deepEqual(['a', 'new'].map(own.text), ['mine\n2\n3\n', 'notes\n'])
})

/** `a` has nine lines. The branch `other` has changed the second. */
async function withOtherBranch(context) {
  const own = await project(context, { a: numberedLines(9), b: 'b\n' })
  await own.sh(
    `git switch -qc other; sed -i 's/line 2/OTHER/' a; git commit -qam Other; git switch -q main`,
  )
  own.turn()
  return own
}
const MY_COMMIT = "sed -i 's/line 2/MINE/' a; git commit -qam Mine"

for (const [setUp, ...commands] of [
  [MY_COMMIT, 'git rebase other || true', 'git rebase --abort'],
  ['true', "sed -i 's/line 2/AGENT/' a", 'git checkout -q -- a; git pull -q . other'],
  ['true', 'git switch -q other', 'sed -i s/OTHER/AGENT/ a', 'git checkout -qf main'],
  ['true', "git reset -q --hard other; sed -i 's/line 9/AGENT/' a"],
]) {
  test(`a turn's undo leaves the commit's lines after: ${commands.join('; ')}`, async (context) => {
    const own = await withOtherBranch(context)
    await own.sh(setUp)
    await own.run('echo more >> new')
    for (const command of commands) await own.run(command)
    const after = own.text('a')
    assert.match((await own.undoTurn(1)).text, /(?:Left out|left as it is): a/)
    assert.deepEqual(Object.keys(own.workTree()), ['a', 'b'])
    assert.equal(own.text('a'), after)
    assert.ok((await own.session().redoTurn(1)).ok)
    await own.undoTurn(1)
    assert.equal(own.text('a'), after)
  })
}

for (const command of [
  'git add -A; git commit -qm Work; git rebase other || git rebase --skip',
  'git switch -qc work; git add -A; git commit -qm Work; git switch -q other; git branch -qD work',
]) {
  test(`work that is left on no branch comes back after: ${command}`, async (context) => {
    const own = await withOtherBranch(context)
    await own.sh("sed -i 's/line 2/MINE/' a; echo notes > new")
    const before = own.workTree()
    assert.deepEqual((await own.run(command)).destroyed, ['a', 'new'])
    await own.undoTurn(1)
    assert.deepEqual(own.workTree(), before)
  })
}

test('work that a rebase has taken along has not gone, and what the command committed is named', async (context) => {
  const own = await withOtherBranch(context)
  await own.sh('echo mine >> a')
  const value = await own.run('echo agent >> b; git commit -qam Work; git rebase -q other')
  assert.deepEqual([value.files, missedOf(value)], [[], ['b: head-moved']])
})

test("an undo brings stashed work back into a file, and leaves git's conflict there", async (context) => {
  const own = await withOtherBranch(context)
  await own.sh(`${MY_COMMIT}; echo mine >> a`)
  await own.run('git rebase --autostash other || true')
  const conflict = own.text('a')
  await own.undoTurn(1)
  assert.match(conflict, /^<{7}/m)
  assert.equal(own.text('a'), `${conflict}mine\n`)
})

test('a conflict that holds all of the work is left as it is', async (context) => {
  const own = await withOtherBranch(context)
  await own.sh("sed -i 's/line 2/MINE/' a")
  const value = await own.run('git stash -q; git switch -q other; git stash pop || true')
  assert.deepEqual([value.files, missedOf(value)], [[], ['a: head-moved']])
})
