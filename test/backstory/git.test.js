// What backstory takes from git, and what it says when git has nothing.
import assert from 'node:assert/strict'
import { existsSync, statSync, writeFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { anchorOf } from '../support/rows.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'
import { initRepository, project, text } from './repository.js'

const FIRST = text('function first(alpha, beta) {', '  return combineEverything(alpha, beta)', '}')
const SECOND = text(
  'function second() {',
  "  return 'a rather long and particular line'",
  '}',
  ...numberedLines(6, '// note').trim().split('\n'),
)

test('gives each commit and each prompt once, and rows whose anchors work', async (context) => {
  const repository = await project(context, { 'a.js': text('one', 'two', 'three') })
  repository.change('a.js', 'two', 'zwei')
  const sha = repository.commit(
    'Count in German (#12)\n\nAs asked in acme/shop#7.\nSecond line.',
    '--date=2024-03-01T23:30:00-05:00',
  )
  repository.turn(14, 'Add more\nnumbers')
  await repository.insert('a.js', 1, 'one and a half')
  await repository.insert('a.js', 4, 'four')
  const result = await repository.ok('backstory', { file_path: 'a.js' })
  const start = repository.start.slice(0, 8)
  assert.equal(
    result.text
      .replace(/^\w+\|/gm, '|')
      .replace(/(?<=^(?:origin A|commit \w+) )(?!2024)\S+/gm, 'DATE'),
    text(
      'a.js:1-5 of 5',
      `@ 1 commit ${start}, origin unknown`,
      '|one',
      '@ 2 uncommitted, origin A',
      '|one and a half',
      `@ 3 commit ${sha.slice(0, 8)}, origin unknown`,
      '|zwei',
      `@ 4 commit ${start}, origin unknown`,
      '|three',
      '@ 5 uncommitted, origin A',
      '|four',
      `commit ${start} DATE Sample Author`,
      '  subject: Start',
      `commit ${sha.slice(0, 8)} 2024-03-01 Sample Author`,
      '  subject: Count in German (#12)',
      '  body: As asked in acme/shop#7.',
      '    Second line.',
      '  refs: #12, acme/shop#7',
      'origin A DATE turn 14, edit, session agent',
      '  prompt: Add more',
      '    numbers',
      'Unexplained: 1-5',
    ).trim(),
  )
  assert.deepEqual(result.value.lines[2].commit, {
    sha,
    author: 'Sample Author',
    date: '2024-03-01T23:30:00-05:00',
    subject: 'Count in German (#12)',
  })
  const other = repository.as('other')
  await other.edit('a.js', {
    replace: anchorOf(await other.ok('backstory', { path: 'a.js', line: 3 }), 'zwei'),
    text: 'deux',
  })
})

test('bounds a file to 400 lines and says how to go on; refuses what is no range of a text file', async (context) => {
  const repository = await project(context, {
    a: numberedLines(900),
    empty: '',
    'folder/b': 'b\n',
    binary: '\0\0',
  })
  const numbers = async (range) =>
    (await repository.story('a', range)).lines.map((line) => line.number)
  assert.match(
    (await repository.ok('backstory', { path: 'a' })).text,
    /^a:1-400 of 900\n[^]*\nMore: line 401, endLine 900$/,
  )
  assert.deepEqual(
    [
      await numbers({ line: 7 }),
      await numbers({ line: 899, endLine: 5000 }),
      await numbers({ line: 3, endLine: 2 }),
      await numbers({ endLine: 2 }),
    ],
    [[7], [899, 900], [2, 3], [1, 2]],
  )
  assert.equal((await repository.ok('backstory', { path: 'empty' })).text, 'empty is empty.')
  for (const [code, question] of [
    ['BAD_ARGUMENTS', { path: 'a', line: 901 }],
    ['NOT_FOUND', { path: 'b' }],
    ['NOT_A_FILE', { path: 'folder' }],
    ['NOT_TEXT', { path: 'binary' }],
  ]) {
    assert.equal((await repository.call('backstory', question)).code, code)
  }
})

test('names the pull request of the merge that brought a commit in', async (context) => {
  const repository = await project(context, { a: numberedLines(9) })
  const { git, commit } = repository
  git('switch', '-c', 'topic')
  repository.change('a', 'line 2', 'second')
  commit('Spell it out\n\nFixes #3')
  git('switch', 'main')
  git('merge', '--no-ff', '-m', 'Merge pull request #41 from ada/topic', 'topic')
  const { commits } = await repository.story('a', { line: 1, endLine: 2 })
  assert.deepEqual(
    commits.map(({ references, merge }) => [references, merge?.subject]),
    [
      [undefined, undefined],
      [['#41', '#3'], 'Merge pull request #41 from ada/topic'],
    ],
  )
})

test('sees through whitespace, wrapping, moves, renames and listed commits', async (context) => {
  const repository = await project(context, { '-old "é".js': FIRST + SECOND })
  const { git, commit } = repository
  const name = '-new:[x].js'
  git('mv', '--', '-old "é".js', name)
  const onlyStart = async () =>
    assert.deepEqual(
      (await repository.story(name)).lines.filter((line) => line.commit?.subject !== 'Start'),
      [],
    )
  await onlyStart()
  commit('Rename')
  repository.put(name, SECOND + FIRST)
  commit('Reorder')
  repository.change(name, /^ {2}/gm, '\t')
  commit('Tabs')
  repository.change(name, 'Everything(alpha, beta)', 'Everything(alpha,\n\t\tbeta)')
  commit('Shorter lines')
  await onlyStart()
  repository.change(name, /'/g, '"')
  const quotes = commit('Double quotes')
  assert.ok((await repository.subjects(name)).includes('Double quotes'))
  repository.put('.git-blame-ignore-revs', `# quotes\n${quotes}\n`)
  await onlyStart()

  git('config', 'blame.ignoreRevsFile', 'no-such-list')
  await repository.restart()
  await onlyStart()
  repository.put('.git-blame-ignore-revs', 'not a commit\n')
  assert.match((await repository.story(name)).missing[0], /git-blame-ignore-revs is not applied/)
})

test("sees through a formatter's commit, but not through a fix that only moves or adds punctuation", async (context) => {
  const lines = [
    "const name = 'Ada';",
    'const total = round(scale(price), digits);',
    'send(encode(body),',
    '  headers);',
    "const days = ['Mon' 'Tue'];",
    'finish();',
  ]
  const repository = await project(context, { 'a.js': text(...lines) })
  repository.put('a.js', repository.text('a.js').replaceAll("'", '"').replaceAll(';', ''))
  repository.commit('Run prettier')
  assert.deepEqual(await repository.subjects('a.js'), Array(6).fill('Start'))
  repository.change('a.js', 'scale(price), digits)', 'scale(price, digits))')
  assert.equal((await repository.subjects('a.js'))[1], undefined)
  repository.change('a.js', '(body),\n  headers)', '(body,\n  headers))')
  repository.commit('Fix the calls')
  repository.change('a.js', '"Mon"', '"Mon",')
  repository.commit('Fix the format of days')
  assert.deepEqual(await repository.subjects('a.js'), [
    'Start',
    ...Array(3).fill('Fix the calls'),
    'Fix the format of days',
    'Start',
  ])
})

test('history lists the earlier changes back to the first, through a rename and a move', async (context) => {
  const repository = await project(context, { 'a.js': FIRST + SECOND })
  let day = 0
  const commit = (message) => repository.commit(message, `--date=2090-01-0${++day}T12:00:00Z`)
  repository.change('a.js', 'combineEverything', 'combineAllTheThings')
  commit('Combine all')
  repository.change('a.js', '// note 3', '// three')
  commit('Elsewhere')
  repository.git('mv', 'a.js', 'b.js')
  commit('Rename')
  repository.change('b.js', /^([^]*?\}\n)([^]*)/, '$2$1')
  commit('Move')
  const { history } = await repository.story('b.js', { line: 11, history: true })
  assert.deepEqual(
    history.map(({ subject }) => subject),
    ['Move', 'Combine all', 'Start'],
  )
})

test('a repeated question follows HEAD and the file', async (context) => {
  const repository = await project(context, { a: 'one\ntwo\n' })
  repository.change('a', 'two', 'zwei')
  assert.deepEqual(await repository.subjects('a'), ['Start', undefined])
  repository.commit('German')
  assert.deepEqual(await repository.subjects('a'), ['Start', 'German'])
  repository.git('pack-refs', '--all')
  await repository.subjects('a')
  repository.commit('Deutsch', '--amend')
  repository.git('pack-refs', '--all')
  assert.deepEqual(await repository.subjects('a'), ['Start', 'Deutsch'])
})

test('says what is missing: no repository, no commits, an untracked file, no git', async (context) => {
  const repository = await project(context, {}, { git: false })
  repository.turn(1)
  await repository.ok('write', { file_path: 'a', content: 'one\n' })
  const expect = async (reason) => {
    const { missing, lines } = await repository.story('a')
    assert.match(missing.join(), reason)
    assert.deepEqual([lines[0].commit, lines[0].origin.turn], [undefined, 1])
  }
  await expect(/no git repository/)
  const { git } = initRepository(repository.root)
  await expect(/no commits yet/)
  git('commit', '--allow-empty', '-m', 'Nothing')
  await expect(/untracked/)
  await repository.restart()
  const { PATH } = process.env
  process.env.PATH = repository.base
  await expect(/git is not installed/).finally(() => (process.env.PATH = PATH))
})

test('answers in a shallow clone and in a submodule', async (context) => {
  const source = scratchFolder({ a: 'one\n' })
  const { commit } = initRepository(source.root)
  commit('First')
  source.put('a', 'one\ntwo\n')
  commit('Second')
  const repository = await project(context, { top: 'top\n' })
  repository.git('clone', '--depth=1', pathToFileURL(source.root).href, 'shallow')
  repository.git('-c', 'protocol.file.allow=always', 'submodule', 'add', source.root, 'inner')
  assert.match((await repository.story('shallow/a')).missing[0], /shallow clone/)
  repository.turn(2)
  await repository.insert('inner/a', 2, 'three')
  assert.deepEqual(
    [await repository.subjects('inner/a'), await repository.turns('inner/a')],
    [
      ['First', 'Second', undefined],
      [0, 0, 2],
    ],
  )
})

test("runs no program of the repository's, and leaves the index and its lock alone", async (context) => {
  const repository = await project(context, {
    a: 'one\n',
    '.gitattributes': '* diff=spy filter=spy\n',
  })
  const witness = join(repository.base, 'ran')
  for (const key of [
    'core.fsmonitor',
    'diff.spy.textconv',
    'diff.spy.command',
    'diff.external',
    'filter.spy.clean',
    'filter.spy.smudge',
  ])
    repository.git('config', key, `touch '${witness}'; cat`)
  writeFileSync(repository.path('.git/index.lock'), '')
  const { mtimeMs } = statSync(repository.path('.git/index'))
  repository.put('a', 'one\ntwo\n')
  repository.put('new', 'three\n')
  assert.equal((await repository.story('a', { history: true })).history[0].subject, 'Start')
  await repository.story('new')
  assert.deepEqual(
    [existsSync(witness), statSync(repository.path('.git/index')).mtimeMs],
    [false, mtimeMs],
  )
})

test("finds a file whose name on disk differs from git's in case or Unicode form, where git says that they are the same", async (context) => {
  const repository = await project(context, { 'Café.txt': 'one\n' })
  const name = 'café.txt'.normalize('NFD')
  renameSync(repository.path('Café.txt'), repository.path(name))
  const subjectWith = async (value) => {
    for (const key of ['ignoreCase', 'precomposeUnicode'])
      repository.git('config', `core.${key}`, value)
    await repository.restart()
    return (await repository.subjects(name))[0]
  }
  assert.deepEqual([await subjectWith('false'), await subjectWith('true')], [undefined, 'Start'])
})
