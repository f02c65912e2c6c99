// Backstory in the real dsh, over several turns.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb, waitFor } from '../../harness/driver/web.js'
import { bash, delegate, read, slashCommand, swap, write } from '../support/dsh.js'
import { scratchFolder } from '../support/scratch.js'
import { initRepository, text } from './repository.js'

let home
let web
before(async () => (web = await startWeb({ home: (home = await homeWithPlugin('web')) })))
after(() => web.stop())

const append = (file_path, line) => ({
  tool: 'edit',
  args: { file_path, edits: [{ after: '$', text: line }] },
})

async function open(files, { git = true } = {}) {
  const folder = scratchFolder(files)
  const repository = git ? initRepository(folder.root) : {}
  repository.commit?.('Start')
  const { sessionId } = await web.request('session.create', { cwd: folder.root })
  const turn = async (prompt, ...steps) => (await web.turn(sessionId, prompt, steps)).results
  const command = (line) => slashCommand(web, sessionId, line)
  /** Each line with the record of its origin, read from the text of `/backstory`. */
  const origins = async (target) => {
    const answer = (await command(`/backstory ${target}`)).text
    return [...answer.matchAll(/^@ .*origin (\w+).*\n((?:\d+\|.*\n?)+)/gm)].flatMap(
      ([, label, rows]) => {
        const record = new RegExp(`^origin ${label} \\S+ (.*), session .*((?:\n  .*)*)`, 'm').exec(
          answer,
        )
        const story = record
          ? record[1] + record[2].replace(/, session .*/, '').replaceAll('\n  ', '; ')
          : 'unknown'
        return rows
          .trimEnd()
          .split('\n')
          .map((row) => `${row.replace(/^\d+\|/, '')} <- ${story}`)
      },
    )
  }
  return { ...folder, ...repository, sessionId, turn, command, origins }
}

test('each line has its turn and prompt: edits, a bare yes, a subagent and the shell', async () => {
  const session = await open({ a: 'start\n' })
  await session.turn('Add a German greeting', append('a', 'hallo'))
  await session.turn('Could you add French too?')
  await session.turn('yes, go on', append('a', 'bonjour'))
  await session.turn(
    'Have a helper do Spanish',
    delegate('Append the Spanish word'),
    append('a', 'hola'),
    { text: 'Appended.' },
  )
  session.put('a', `${session.text('a')}by hand\n`)
  await session.turn('Now Italian, by script', bash('echo ciao >> a'))
  assert.deepEqual(await session.origins('a'), [
    'start <- unknown',
    'hallo <- turn 1, edit; prompt: Add a German greeting',
    'bonjour <- turn 3, edit; prompt: yes, go on; earlier: Could you add French too?',
    'hola <- turn 1, edit; prompt: Have a helper do Spanish; brief: Append the Spanish word; asked: turn 4',
    'by hand <- unknown',
    'ciao <- turn 5, bash, inferred; prompt: Now Italian, by script',
  ])
  const [result] = await session.turn('Why is line 2 there?', {
    tool: 'backstory',
    args: { path: 'a', line: 2 },
  })
  assert.match(
    result.text,
    /^a:2 of 6\n@ 2 uncommitted, origin A\n\w+\|hallo\norigin A .*\n {2}prompt: Add a German greeting\nUnexplained: 2$/,
  )
  assert.match((await session.command('/changes')).text, /Turn 5.*\n {2}Edited a \+1\n/)
  assert.deepEqual(
    [(await session.command('/backstory')).kind, (await session.command('/backstory a:9')).kind],
    ['error', 'error'],
  )
})

test('the shell is credited with what it writes, but not with what it formats, moves or checks out', async () => {
  const session = await open({
    'base.ini': text('host=a', 'port=1'),
    moved: text('old one', 'old two'),
    other: 'main\n',
  })
  const { git, commit } = session
  git('switch', '-c', 'topic')
  session.put('other', 'topic\n')
  session.put('../take.sh', 'git merge -q --squash topic\n')
  commit('Topic')
  git('switch', 'main')
  await session.turn('Log', append('base.ini', 'log=on'))
  await session.turn(
    'Copy',
    bash(
      "cp base.ini dev.ini; sed -e 's/=/ = /' -e 's/1/2/' dev.ini > base.ini; cat moved > there; echo new >> there; rm moved",
    ),
  )
  assert.deepEqual(await session.origins('dev.ini:1'), [
    'host=a <- turn 2, bash, inferred; prompt: Copy',
  ])
  assert.deepEqual(await session.origins('base.ini'), [
    'host = a <- unknown',
    'port = 2 <- turn 2, bash, inferred; prompt: Copy',
    'log = on <- turn 1, edit; prompt: Log',
  ])
  assert.deepEqual(
    (await session.origins('there')).map((line) => line.endsWith('unknown')),
    [true, true, false],
  )
  await session.turn(
    'Commit it',
    bash(
      'echo more >> other; git add -A; git -c user.name=Sample -c user.email=sample@example.test -c commit.gpgSign=false commit -qm More',
    ),
  )
  assert.deepEqual(await session.origins('other'), [
    'main <- unknown',
    'more <- turn 3, bash, inferred; prompt: Commit it',
  ])
  git('reset', '--hard', 'HEAD~')
  for (const command of [
    'git checkout topic -- other',
    'git show topic:other > other',
    `sh ${join(session.base, 'take.sh')}`,
  ]) {
    await session.turn('Take it', bash(command))
    assert.deepEqual(await session.origins('other'), ['topic <- unknown'], command)
    git('reset', '--hard')
  }
})

test('nothing is inferred beside a background job; without a repository, the shell is still seen', async () => {
  const session = await open({ a: 'start\n' }, { git: false })
  await session.turn('First', bash('echo first >> a'))
  const job = bash('until [ -e go ]; do sleep 0.02; done; echo job >> a; touch done', {
    run_in_background: true,
  })
  await session.turn('Second', job, bash('touch go; until [ -e done ]; do sleep 0.02; done'))
  assert.deepEqual(await session.origins('a'), [
    'start <- unknown',
    'first <- turn 1, bash, inferred; prompt: First',
    'job <- unknown',
  ])
})

test('of two sessions that run commands in one tree, each is credited with its own', async () => {
  const session = await open({ a: 'start\n' })
  const { sessionId } = await web.request('session.create', { cwd: session.root })
  const waiting = session.turn(
    'Wait',
    bash('touch waiting; until grep -q other a; do sleep 0.02; done'),
  )
  await waitFor(
    () => 'the first command',
    () => 'waiting' in session.tree(),
  )
  await Promise.all([waiting, web.turn(sessionId, 'Write', [bash('echo other >> a')])])
  assert.deepEqual(await session.origins('a:2'), ['other <- turn 1, bash, inferred; prompt: Write'])
})

test('changes from before the plugin come from the session log, redacted, or without prompts if record is off', async () => {
  const configure = async (settings) => {
    await web.stop()
    writeFileSync(join(home, 'settings.yaml'), JSON.stringify({ 'dsh-linework': settings }))
    web = await startWeb({ home })
  }
  await configure({ tools: { files: false }, observe: false })
  const session = await open({ a: 'start\n' })
  const replace = (old) => swap('a', old, 'begin')
  await session.turn('This one fails', replace('absent'))
  await session.turn('Say begin; token: abc123xyz', read('a'), replace('start'), write('b', 'b\n'))
  await configure({})
  await session.turn('Add more', append('a', 'more'))
  const logged = async (path) =>
    (await session.command(`/backstory ${path}`)).text
      .match(/^logged .*(?:\n {2}.*)*/gm)
      .map((record) => record.replace(/^logged \S+ |, session .*/g, ''))
  assert.deepEqual(
    [await logged('a'), await logged('b')],
    [
      ['turn 2, edit\n  prompt: Say begin; token: [redacted]'],
      ['turn 2, write\n  prompt: Say begin; token: [redacted]'],
    ],
  )
  await configure({ backstory: { record: false } })
  await session.turn('Hello')
  assert.deepEqual(await logged('a'), ['turn 2, edit'])
  assert.doesNotMatch(JSON.stringify(await session.command('/backstory a')), /Say begin|Add more/)
})
