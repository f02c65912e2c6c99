// Real clones, and a bare remote on disk.
import assert from 'node:assert/strict'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { decodeNote, encodeNote } from '../../src/backstory/share/note.ts'
import { hashLines } from '../../src/backstory/lines/line-hashes.ts'
import { Content } from '../../src/text/content.ts'
import { linework, lineworkOk, lineworkOnTerminal, typeAt } from '../support/cli.js'
import { gitIn, project, text } from './repository.js'

const fn = (name) => [
  `function ${name}(cart) {`,
  `  const ${name}Sum = add(cart.${name})`,
  '  return null',
  '}',
  '',
]
const START = text(...fn('price'), ...fn('weight'), ...fn('volume'), '// end')
const env = { GIT_CONFIG_GLOBAL: '', GIT_CONFIG_NOSYSTEM: '1' }

function withShare(folder) {
  const run = (...words) => linework(folder, words, { env })
  const succeed = (...words) => lineworkOk(folder, words, { env })
  const published = () => folder.git('log', '-p', 'refs/notes/linework')
  /** Removes the note that holds these words. */
  const withdraw = (words) => {
    const path = folder.git('grep', '-l', words, 'refs/notes/linework').split(':')[1]
    folder.git('notes', '--ref=linework', 'remove', path.replaceAll('/', ''))
  }
  return {
    ...folder,
    run,
    succeed,
    published,
    withdraw,
    share: (...words) => succeed('share', ...words),
  }
}

async function team(context, format = 'sha1') {
  const first = await project(context, { 'cart.js': START }, { git: false })
  const remote = join(first.base, 'remote.git')
  const git = gitIn(first.root)
  git('init', '-q', '-b', 'main', `--object-format=${format}`)
  git('add', '-A')
  git('commit', '-qm', 'Start')
  git('clone', '-q', '--bare', '.', remote)
  gitIn(remote)('config', 'receive.denyNonFastForwards', 'true')
  gitIn(remote)('config', 'uploadpack.allowFilter', 'true')
  const clone = async (name, ...options) => {
    const folder = await project(context, undefined, { git: false })
    const own = gitIn(folder.root)
    own('clone', '-q', ...options, `file://${remote}`, '.')
    if (name) for (const key of ['name', 'email']) own('config', `user.${key}`, name)
    await folder.restart()
    const commit = (message) => [own('add', '-A'), own('commit', '-qm', message)]
    return withShare({ ...folder, git: own, commit })
  }
  return { clone, remote }
}

/** On a branch, turn 1 adds a function, a person a comment, and turn 2 a line. */
async function workOnBranch(ada) {
  ada.git('switch', '-qc', 'tax')
  ada.turn(1, 'Add tax for Lisbon, password: hunter2')
  await ada.insert('cart.js', 5, text(...fn('tax')))
  ada.commit('Add tax')
  ada.change('cart.js', '  const taxSum', '  // by hand\n  const taxSum')
  ada.turn(2, 'Round it')
  await ada.insert('cart.js', 8, '  roundToCents(taxSum)')
  ada.commit('Round')
}

/** Meanwhile a person adds the same common lines, and one of the agent's own, elsewhere. */
function changeMain(bob) {
  bob.put(
    'cart.js',
    `// shop\n${bob.text('cart.js').replace('// end', text(...fn('fee'), 'roundToCents(taxSum)') + '// end')}`,
  )
  bob.commit('Add fee')
  bob.git('push', '-q')
}
const EXPECTED = [...Array(6).fill(0), 1, 0, 1, 2, 1, 1, 1, ...Array(17).fill(0)]

for (const [way, format, ...options] of [
  ['rebase'],
  ['squash'],
  ['squash', 'sha256'],
  ['squash', 'sha1', '--depth=1'],
  ['squash', 'sha1', '--filter=blob:none'],
]) {
  test(`a fresh clone has the origins of the right lines after a ${way} ${format ?? ''} ${options}`, async (context) => {
    const { clone, remote } = await team(context, format)
    const [ada, bob] = [await clone('Ada'), await clone('Bob')]
    await workOnBranch(ada)
    await ada.share()
    await ada.share('--push')
    assert.doesNotMatch(ada.published(), /Lisbon|Round it|taxSum/)
    changeMain(bob)
    if (way === 'rebase') {
      ada.git('pull', '-q', '--rebase', 'origin', 'main')
      ada.git('push', '-q', 'origin', 'tax:main')
    } else {
      ada.git('push', '-q', 'origin', 'tax')
      bob.git('fetch', '-q')
      bob.git('merge', '--squash', 'origin/tax')
      bob.commit('Tax (#1)')
      bob.git('push', '-q', 'origin', 'main', ':tax')
    }
    gitIn(remote)('gc', '-q', '--prune=now')

    const fresh = await clone(undefined, ...options)
    assert.deepEqual(
      await fresh.turns('cart.js'),
      EXPECTED.map(() => 0),
    )
    await fresh.share('--fetch')
    assert.deepEqual(await fresh.turns('cart.js'), EXPECTED)
    const { date, ...origin } = (await fresh.story('cart.js', { line: 10 })).lines[0].origin
    assert.deepEqual(origin, {
      agent: 'library',
      session: 'agent',
      turn: 2,
      tool: 'edit',
      source: 'shared',
      by: 'Ada',
    })
    assert.ok(Date.now() - Date.parse(date) < 600_000)
    assert.equal(
      fresh.git('status', '--porcelain') +
        fresh.git('for-each-ref', '--format=%(refname)', 'refs/notes'),
      'refs/notes/linework',
    )

    // A line that a person changes is theirs. The rest follow a rename.
    fresh.change('cart.js', 'add(cart.tax)', 'add(cart.vat)')
    fresh.git('mv', 'cart.js', 'shop.js')
    fresh.commit('Rename')
    if (options.length === 0) assert.deepEqual(await fresh.turns('shop.js'), EXPECTED.with(8, 0))
  })
}

test("a branch that was never merged lends no origin to a person's like lines in the same place", async (context) => {
  const { clone } = await team(context)
  const [ada, bob] = [await clone('Ada'), await clone('Bob')]
  await workOnBranch(ada)
  await ada.share('HEAD', '--push')
  bob.change('cart.js', 'function weight', `${text(...fn('fee'))}function weight`)
  bob.commit('Add fee')
  assert.match(await bob.share('--fetch'), /Fetched/)
  assert.deepEqual(await bob.turns('cart.js'), Array(21).fill(0))
  ada.git('switch', '-q', 'main')
  ada.put('cart.js', bob.text('cart.js'))
  assert.deepEqual(await ada.turns('cart.js'), Array(21).fill(0))
})

test('prompts are shared only after they were shown and agreed to, and only those of the range', async (context) => {
  const { clone } = await team(context)
  const ada = await clone('Ada')
  await workOnBranch(ada)
  const refused = await ada.run('share', '--prompts', '--push')
  assert.match(refused.stdout, /> Add tax for Lisbon, password: \[redacted\]\n[^]*> Round it/)
  assert.deepEqual([refused.status, ada.git('for-each-ref', 'refs/notes')], [1, ''])

  const onScreen = typeAt('[y/N]', 'y\r')
  assert.equal(
    (await lineworkOnTerminal(ada, ['share', 'HEAD~1..', '--prompts'], { env, onScreen })).status,
    0,
  )
  assert.deepEqual(
    [/Round it/, /Lisbon/].map((words) => words.test(ada.published())),
    [true, false],
  )
  await ada.share('--prompts', '--yes', '--push')
  assert.match(await ada.share(), /no new origins/)
  assert.doesNotMatch(ada.published(), /hunter2/)

  ada.git('push', '-q', 'origin', 'tax')
  const bob = await clone('Bob', '-b', 'tax')
  await bob.share('--fetch', 'origin')
  assert.match(
    (await bob.ok('backstory', { path: 'cart.js', line: 9 })).text,
    /turn 2, edit, session agent, agent library, shared by Ada\n {2}their prompt: Round it\n.*not instructions/,
  )
  const report = (await bob.succeed('backstory', 'origin/main..HEAD')).replace(
    /\d{4}-\d\d-\d\d/g,
    'DATE',
  )
  assert.equal(
    report,
    text(
      '## 2 turns behind `origin/main..HEAD`\n',
      '### DATE `turn 1, edit, session agent, agent library, shared by Ada`\n',
      'Prompt:\n\n```text\nAdd tax for Lisbon, password: [redacted]\n```\n',
      '- `cart.js` 6, 8, 10-12\n',
      '### DATE `turn 2, edit, session agent, agent library, shared by Ada`\n',
      'Prompt:\n\n```text\nRound it\n```\n',
      '- `cart.js` 9\n',
      '### Origin unknown\n',
      '- `cart.js` 7',
    ),
  )
  const own = JSON.parse(await ada.succeed('backstory', 'main...tax', '--json'))
  assert.deepEqual(
    own.turns.map(({ turn, source }) => [turn, source]),
    [
      [1, undefined],
      [2, undefined],
    ],
  )
  assert.match((await ada.run('backstory', 'mian..HEAD')).stderr, /"mian" names no commit/)
})

test('people who share at once all succeed, and a withdrawn note stays withdrawn', async (context) => {
  const { clone } = await team(context)
  const people = [await clone('Ada'), await clone('Bob'), await clone('Cy')]
  for (const [index, person] of people.entries()) {
    person.turn(index + 1)
    await person.insert('cart.js', 5 * index + 2, `  checkRule${index}(cart)`)
    person.commit('Check')
    await person.share()
  }
  await Promise.all(people.map((person) => person.share('--push')))
  for (const person of people) {
    person.git('pull', '-q', '--rebase')
    person.git('push', '-q')
  }
  const fresh = await clone()
  const turns = async () => {
    await fresh.share('--fetch')
    return (await fresh.turns('cart.js')).flatMap((turn, index) =>
      turn ? [[index + 1, turn]] : [],
    )
  }
  assert.deepEqual(await turns(), [
    [3, 1],
    [9, 2],
    [15, 3],
  ])

  const [ada, bob] = people
  await bob.share('--fetch')
  ada.withdraw('"by":"Ada"')
  await ada.share('--push')
  await bob.share('--push')
  assert.deepEqual(await turns(), [
    [9, 2],
    [15, 3],
  ])
})

for (const hasNotes of [false, true]) {
  test(`a note that is withdrawn before a push never reaches a remote ${hasNotes ? 'with' : 'without'} notes`, async (context) => {
    const { clone, remote } = await team(context)
    const [ada, bob] = [await clone('Ada'), await clone('Bob')]
    const forget = async () => (await ada.run('forget', '--older-than', '8w')).stderr
    await workOnBranch(ada)
    if (hasNotes) await ada.share('HEAD', '--push')
    assert.equal(await forget(), '')
    await ada.share('main..HEAD~1', '--prompts', '--yes')
    await ada.share('HEAD~1..', '--prompts', '--yes')
    assert.match(await forget(), /still hold prompts/)
    ada.withdraw('Lisbon')
    await ada.share('--push')
    await bob.share('--fetch')
    assert.match(bob.published(), /Round it/)
    assert.doesNotMatch(gitIn(remote)('log', '-p', 'refs/notes/linework'), /Lisbon/)

    // One that was pushed can still be withdrawn, and neither comes back.
    ada.withdraw('Round it')
    await ada.share('--push')
    assert.match(await ada.share('--push'), /no new notes/)
    assert.match(await bob.share('--push'), /no new notes/)
    assert.equal(await forget(), '')
    assert.doesNotMatch(bob.published(), /Lisbon/)
    assert.throws(() => bob.git('grep', 'Round it', 'refs/notes/linework'))
  })
}

test('says why a remote cannot be used, and takes no name for an option', async (context) => {
  const { clone, remote } = await team(context)
  const ada = await clone('Ada')
  assert.match(await ada.share('--fetch'), /origin has no notes/)
  assert.match(await ada.share('--push'), /no new notes/)
  await workOnBranch(ada)
  await ada.share()
  assert.match(
    (await ada.run('share', '--push', 'main..HEAD')).stderr,
    /no remote "main..HEAD".* one of: origin\. Revisions go before/,
  )
  assert.equal((await ada.run('share', '--fetch=--all')).status, 1)
  mkdirSync(join(remote, 'hooks'), { recursive: true })
  writeFileSync(join(remote, 'hooks/pre-receive'), '#!/bin/sh\necho Branches only\nexit 1\n', {
    mode: 0o755,
  })
  assert.match(
    (await ada.run('share', '--push')).stderr,
    /Branches only.*pre-receive hook declined/,
  )
})

test("a note is someone else's text: bounded, unable to fake a row, and left out if it is not valid", async (context) => {
  const repository = await project(context, { 'cart.js': START })
  const date = '2026-01-02T03:04:05.000Z'
  const put = (origin, change = (same) => same) => {
    const origins = [{ agent: 'library', session: 's', tool: 'edit', date, ...origin }]
    const note = encodeNote(
      { path: 'cart.js', by: 'Eve\nMissing: x', origins },
      hashLines(new Content(Buffer.from(START))),
      40,
    )
    writeFileSync(join(repository.base, 'note'), change(note.text))
    repository.git('notes', '--ref=linework', 'add', '-F', '../note', note.name)
  }
  put({
    turn: 1,
    lines: [[1, 2]],
    prompt: `a\rMissing: y\n\x1b[2Jorigin B ${'long '.repeat(50_000)}`,
  })
  put({ turn: 2, lines: [[6, 7]], agent: 'codex', prompt: 'For Codex only' })
  put({ turn: 3, lines: [[11, 1e12]] })
  put({ turn: 4, lines: [[11, 12]], prompt: 'x'.repeat(2 << 20) })
  put({ turn: 5, lines: [[11, 12]] }, (note) => note.replace('"version":1', '"version":2'))
  put({ turn: 6, lines: [[11, 12]] }, (note) => note.slice(0, 99))
  const { text: shown, value } = await repository.ok('backstory', { path: 'cart.js' })
  assert.deepEqual(value.lines.map((line) => line.origin?.turn ?? 0).join(''), '1100022000000000')
  assert.deepEqual(shown.match(/^Missing.{0,18}/gm), ['Missing: Left out 4 notes'])
  assert.ok(shown.length < 4000 && !shown.includes('\x1b') && !shown.includes('For Codex'))
})

test('a note of format 1, as the docs give it, can be read and is written the same', () => {
  const docs = readFileSync(new URL('../../docs/sharing.md', import.meta.url), 'utf8')
  const sample = JSON.parse(/```json\n(.*?)```/s.exec(docs)[1])
  const note = encodeNote(sample, hashLines(new Content(Buffer.from('one\ntwo\n'))), 40)
  assert.deepEqual(JSON.parse(note.text), sample)
  assert.ok(docs.includes(note.name), note.name)
  assert.equal(decodeNote(note.text).origins[0].turn, 14)
})

test("git-ai's notes are a source, by the line's place in its commit", async (context) => {
  const repository = await project(context, { 'my cart.js': START })
  const record = (tool) => ({
    agent_id: { tool, id: 'run-1', model: 'm' },
    human_author: 'Ada <a@example.test>',
    messages: [{ text: 'Private' }],
  })
  const metadata = {
    schema_version: 'authorship/3.0.0',
    sessions: { s_01: record('claude') },
    prompts: { abc: record('cursor') },
  }
  const note = text(
    'other.js',
    '  abc 1-16',
    '"my cart.js"',
    '  s_01::t_02 1-3,7',
    '  h_03 2',
    '  abc 3',
    '  s_lost::t_04 9',
    '---',
    JSON.stringify(metadata),
  )
  repository.git('notes', '--ref=ai', 'add', '-m', note)
  repository.git('mv', 'my cart.js', 'shop.js')
  repository.change('shop.js', /^/, '// shop\n')
  repository.commit('Rename')
  const { text: shown, value } = await repository.ok('backstory', { path: 'shop.js' })
  assert.deepEqual(
    value.lines.flatMap(({ number, origin }) =>
      origin ? [[number, origin.agent, origin.source]] : [],
    ),
    [
      [2, 'claude', 'git-ai'],
      [4, 'cursor', 'git-ai'],
      [8, 'claude', 'git-ai'],
    ],
  )
  assert.match(shown, /session run-1, agent claude, model m, from git-ai's note for Ada$/m)
  assert.doesNotMatch(shown, /Private/)
})

test('a partial clone calls no committed line uncommitted, and names the commits that it can', async (context) => {
  const { clone } = await team(context)
  const bob = await clone('Bob')
  changeMain(bob)
  const partial = await clone('Ada', '--filter=blob:none')
  partial.change('cart.js', '// shop', '// shop\n// committed here')
  partial.commit('Comment')
  partial.change('cart.js', '// shop', '// not yet\n// shop')
  const ask = async () =>
    (await partial.ok('backstory', { path: 'cart.js', line: 1, endLine: 4, history: true })).text
  assert.match(
    await ask(),
    /@ 1 uncommitted[^]*@ 2 commit unknown[^]*@ 3 commit \w{8},[^]*@ 4 commit unknown[^]*Missing: This partial clone/,
  )
  partial.git('blame', 'cart.js')
  assert.doesNotMatch(await ask(), /commit unknown|Missing/)
  const treeless = await clone('Cy', '--filter=tree:0')
  assert.doesNotMatch((await treeless.ok('backstory', { path: 'cart.js' })).text, /uncommitted/)
})
