import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { linework, lineworkOnTerminal, typeAt } from '../support/cli.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { inStore } from '../support/store.js'

const ESCAPE = '\x1b'

test('colours only a terminal, and not under NO_COLOR', async (context) => {
  const project = await scratch(context, {})
  await project.ok('write', { file_path: 'a.txt', content: 'one\n' })
  assert.ok(
    (await lineworkOnTerminal(project, ['show'])).screen.includes(`${ESCAPE}[32m+one${ESCAPE}[0m`),
  )
  for (const words of [['show'], ['log'], ['read', 'a.txt']]) {
    const { stdout } = await linework(project, words)
    assert.ok(!stdout.includes(ESCAPE))
    assert.equal(
      (await lineworkOnTerminal(project, words, { env: { NO_COLOR: '1' } })).screen,
      stdout,
    )
  }
})

test('spells out control characters on a terminal, and gives a pipe the text as it is', async (context) => {
  const project = await scratch(context, {})
  const line = `${ESCAPE}[2J\x07\x9b\u202eend`
  const session = `agent${ESCAPE}[2J\nnext`
  project.workspace().session(session).beginTurn({ turn: 1, prompt: line })
  await project.as(session).ok('write', { file_path: 'a.txt', content: `${line}\n`, exact: true })
  const screenOf = async (...words) =>
    (await lineworkOnTerminal(project, words, { env: { NO_COLOR: '1' } })).screen
  for (const words of [['read', 'a.txt'], ['grep', 'end'], ['show'], ['log']])
    assert.ok((await screenOf(...words)).includes('\\x1b[2J\\x07\\x9b\\u202eend'), words[0])
  assert.ok((await linework(project, ['log'])).stdout.includes('agent\\x1b[2J\\nnext'))
  assert.ok((await linework(project, ['read', 'a.txt'])).stdout.includes(line))
  const json = await screenOf('read', 'a.txt', '--json')
  assert.match(json, /^[ -~]+\n$/)
  assert.deepEqual(JSON.parse(json).value.lines, [line])
})

test("asks before it takes back an agent's change", async (context) => {
  const project = await scratch(context, {})
  await project.ok('write', { file_path: 'a.txt', content: 'one\n' })
  for (const [keys, status] of [
    ['\r', 1],
    ['\x03', 1],
    ['y\r', 0],
  ]) {
    const result = await lineworkOnTerminal(project, ['undo'], { onScreen: typeAt('[y/N]', keys) })
    assert.match(result.screen, /created a\.txt\n.*This is another session's\. Undo #1\?/)
    assert.deepEqual([result.status, existsSync(project.path('a.txt'))], [status, status === 1])
  }
})

test('shows progress while it waits, and Ctrl-C ends the call with nothing written', async () => {
  const folder = scratchFolder()
  const words = ['call', 'write', '{"file_path":"a.txt","content":"one"}']
  const { status, screen } = await inStore(folder, () =>
    lineworkOnTerminal(folder, words, { onScreen: typeAt('Running write', '\x03') }),
  )
  assert.equal(status, 1)
  assert.ok(screen.endsWith(`\r${ESCAPE}[KNothing was written. The call was cancelled.\n`), screen)
  assert.deepEqual(folder.tree(), {})
})

test('a diff names new line endings, and on a terminal spells out invisible characters', async (context) => {
  const project = await scratch(context, { a: 'one two\n' })
  await project.ok('read', { file_path: 'a' })
  await project.ok('write', { file_path: 'a', content: 'one\u00a0two\r\n' })
  const { screen } = await lineworkOnTerminal(project, ['show'], { env: { NO_COLOR: '1' } })
  assert.match(screen, /Line endings: LF → CRLF[^]*\+one\\u00a0two/)
  assert.match((await linework(project, ['diff'])).stdout, /\+one\u00a0two/)
})

test('a diff names only the encodings and line endings that changed', async (context) => {
  const latin1 = (text) => Buffer.from(text, 'latin1')
  for (const [before, after, ...labels] of [
    [latin1('é\na\n'), 'a\n'],
    ['a\n', latin1('é\na\n'), 'Encoding: ASCII → LATIN1'],
    [latin1('é\n'), 'é\n', 'Encoding: LATIN1 → UTF-8'],
    ['\ufeffa\n', 'a\n', 'Encoding: UTF-8 BOM → UTF-8'],
    ['a\n', 'a\nb\r\n', 'Line endings: LF → mixed'],
    ['a\nb', 'a\nbc\r\n', 'Line endings: LF → mixed'],
    ['a\nb\r\n', 'a\nb\r\nc\n'],
    ['a\nb\r\n', 'a\r\nb\r\n', 'Line endings: mixed → CRLF'],
    ['a\nb\nc\r\n', 'a\r\nb\nc\r\n', 'Line endings of the replaced lines: LF → CRLF'],
  ]) {
    const project = await scratch(context, { a: before })
    await project
      .workspace()
      .session('agent')
      .observe({ command: 'tidy' }, async () => project.put('a', after))
    const { stdout } = await linework(project, ['show', '1'])
    assert.match(stdout, /^edited a/m)
    assert.deepEqual(stdout.match(/^(?:Encoding|Line endings).*/gm) ?? [], labels)
  }
})
