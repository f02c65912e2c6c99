// What a command copies out of a secret or ignored file is as private as that file.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { lineworkOk } from '../support/cli.js'
import { project } from './support.js'

const PRIVATE = {
  '.env': 'PORT=80\nTOKEN=HIDDEN-0123456789\n',
  'config/local.ini': '[db]\npassword = HIDDEN\n',
  'a/b/c/secrets.json': '{\n  "key": "HIDDEN-9876543210"\n}\n',
}

async function withSecrets(context, options) {
  const files = { '.gitignore': 'local.*\n*.bak\n', 'open.txt': 'one\ntwo\n' }
  const own = await project(context, files, options)
  for (const [name, text] of Object.entries(PRIVATE)) own.put(name, text)
  own.turn()
  const diffOf = async (id, path) => (await own.ok('changes', { id, path })).text
  return { ...own, diffOf }
}

for (const git of [true, false]) {
  test(`a copy is withheld, however it is made (${git ? 'with' : 'without'} git)`, async (context) => {
    const own = await withSecrets(context, { git })
    own.put('../setup.sh', 'cat a/b/c/secrets.json open.txt > built.txt')
    for (const command of [
      'cp .env notes.txt',
      'cat .env >> open.txt',
      'cp notes.txt second.txt',
      'mv second.txt third.txt',
      'echo context >> third.txt',
      'rm third.txt',
      '(echo a heading; grep TOKEN .env) > some.txt',
      'tail -1 config/local.ini > tail.txt',
      "sed 's/^/  /; s/$/\\r/' config/local.ini > crlf.txt",
      'iconv -t utf-16 .env > wide.txt',
      'sh ../setup.sh',
      'cp config/local.ini moved.txt; rm config/local.ini',
    ]) {
      const text = await own.diffOf((await own.run(command)).id)
      assert.match(text, /ignored or secret/, command)
      assert.doesNotMatch(text, /HIDDEN/, command)
    }
    await own.run('echo TOKEN=new > .env')
    assert.doesNotMatch(await own.diffOf(1), /HIDDEN/)
    assert.match(await own.diffOf(1, 'notes.txt'), /\+TOKEN=HIDDEN/)
  })
}

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')

for (const [kind, encode] of Object.entries({
  LF: (text) => text,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM': (text) => `\uFEFF${text}`,
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
  'no final newline': (text) => text.trimEnd(),
})) {
  test(`a copy of a file with ${kind} is withheld, whatever it is joined to`, async (context) => {
    const own = await withSecrets(context)
    own.put('.env', encode('TOKEN=HIDDEN-0123456789\n'))
    own.put('local.ini', encode('a = HIDDEN\nb = HIDDEN\n'))
    // A NUL this far down does not make the file binary.
    const long = 'filler\n'.repeat(2000)
    let number = 0
    for (const source of ['.env', 'local.ini'])
      for (const text of [long, `${long}last`, '}', utf16('wide')])
        for (const commands of [
          [`cat ${source} >> FILE`, 'echo more >> FILE', 'echo again >> FILE'],
          [`cat ${source} >> FILE; echo more >> FILE`],
          [`cat FILE ${source} > FILE.new`],
          [`cat ${source} FILE > FILE.new`],
        ]) {
          const name = `file${++number}`
          own.put(name, text)
          for (const command of commands) {
            const { id } = await own.run(command.replaceAll('FILE', name))
            const label = `${command} on ${JSON.stringify(String(text).slice(-5))}`
            assert.match(await own.diffOf(id), /ignored or secret/, label)
          }
        }
  })
}

test('one line or a private key is withheld where it continues the last line of a file', async (context) => {
  const own = await withSecrets(context)
  own.put('../key', '-----BEGIN PRIVATE KEY-----\nHIDDEN\n')
  await own.sh('printf last | tee one two three')
  for (const command of [
    'tail -1 config/local.ini >> one',
    'grep TOKEN .env >> two',
    'cat three ../key > four',
  ])
    assert.match(await own.diffOf((await own.run(command)).id), /ignored or secret/, command)
})

test('no diff, review or undo shows a copy', async (context) => {
  const own = await withSecrets(context)
  await own.run('cp .env notes.txt; cat .env >> open.txt')
  await own.run('rm notes.txt')
  const cli = async (...words) =>
    (await lineworkOk(own, words, { input: 's\n' })).replaceAll(/^.*\$ .*/gm, '')
  const texts = [await cli('diff'), await cli('show', '1'), await cli('review')]
  for (const text of texts) assert.match(text, /open\.txt/)
  texts.push((await own.ok('undo_last_edit', { id: 2 })).text)
  assert.doesNotMatch(texts.join('\n'), /HIDDEN/)
})

test('a private key from outside the project is withheld', async (context) => {
  const own = await withSecrets(context)
  const marker = (edge) => `-----${edge} OPENSSH PRIVATE KEY-----\n`
  own.put('../key', `${marker('BEGIN')}HIDDEN\n${marker('END')}`)
  assert.doesNotMatch(await own.diffOf((await own.run('cat ../key > deploy')).id), /HIDDEN/)
})

test('text that only looks alike, or that went the other way, is shown', async (context) => {
  const own = await withSecrets(context)
  for (const [command, row] of [
    ['printf "{\\n}\\nPORT=80\\nmore\\n" > other.json', '+more'],
    ['sed -i.bak s/one/first-of-the-lines/ open.txt', '+first-of-the-lines'],
    ['mv open.txt.bak open.txt', '+one'],
    ['printf 3.12 > local.version; echo python 3.12 > tools', '+python 3.12'],
    ['echo EXPORT=80 > ends-alike', '+EXPORT=80'],
    ['echo NAME=example-value-here > example; cp example local.conf', '+NAME=example'],
  ])
    assert.ok((await own.diffOf((await own.run(command)).id)).includes(row), command)

  await own.run('cat .env >> open.txt')
  await own.run('git checkout open.txt')
  assert.match(await own.diffOf((await own.run('echo three >> open.txt')).id), /\+three/)
})

test("a person's copy is withheld when a command changes or deletes it, but not the template", async (context) => {
  const own = await withSecrets(context)
  await own.sh('cp .env deleted; cp .env edited; cp .env .env.example')
  for (const command of ['rm deleted', 'echo more >> edited'])
    assert.doesNotMatch(await own.diffOf((await own.run(command)).id), /HIDDEN/, command)
  assert.match(await own.diffOf((await own.run('rm .env.example')).id), /PORT=80/)
})

test('a secret file that edit has renamed stays withheld', async (context) => {
  const own = await withSecrets(context)
  await own.ok('edit', { edits: [{ rename: '.env', to: 'notes.txt' }] })
  const text = await own.diffOf((await own.run('echo B=1 >> notes.txt')).id)
  assert.match(text, /ignored or secret/)
})
