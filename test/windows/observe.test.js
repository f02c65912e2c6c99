// Recording commands with no git and no sh, so that it runs on every system.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { listed, missedOf, project } from '../observe/support.js'
import { linework } from '../support/cli.js'
import { lacks } from '../support/platform.js'
import { scratchFolder } from '../support/scratch.js'

const FILES = { 'a.txt': 'a\r\n', 'Src/b.txt': 'b\n', 'Src/deep/é.txt': 'c\n' }

/** In two steps, since Wine 8 ignores a rename that changes only case. */
function respell(from, to) {
  fs.renameSync(from, `${from}.aside`)
  fs.renameSync(`${from}.aside`, to)
}

const COMMANDS = {
  'an edit of the same size': [['edited a.txt'], (at) => fs.writeFileSync(at('a.txt'), 'b\r\n')],
  'a removed folder': [
    ['deleted Src/b.txt', 'deleted Src/deep/é.txt'],
    (at) => fs.rmSync(at('Src'), { recursive: true }),
  ],
  'a new folder': [
    ['created new/a.txt'],
    (at) => {
      fs.mkdirSync(at('new'))
      fs.writeFileSync(at('new/a.txt'), 'new\n')
    },
  ],
  'a file renamed in case': [['renamed a.txt A.txt'], (at) => respell(at('a.txt'), at('A.txt'))],
  'a folder renamed in case': [
    ['renamed Src/b.txt src/b.txt', 'renamed Src/deep/é.txt src/deep/é.txt'],
    (at) => respell(at('Src'), at('src')),
  ],
  'a file written and made read-only': [
    ['edited a.txt'],
    (at) => {
      fs.writeFileSync(at('a.txt'), 'other\n')
      fs.chmodSync(at('a.txt'), 0o444)
    },
  ],
}

for (const [name, [expected, work]] of Object.entries(COMMANDS)) {
  test(`${name} is recorded and taken back`, async (context) => {
    const folder = await project(context, FILES, { git: false })
    const before = folder.tree()
    folder.turn()
    assert.deepEqual(listed(await folder.run('script', async () => work(folder.path))), expected)
    await folder.undoTurn()
    assert.deepEqual(folder.tree(), before)
  })
}

test("an undo takes back a turn's commands and edits, and keeps a person's", async (context) => {
  const folder = await project(context, { a: 'one\r\ntwo\r\nthree\r\n' }, { git: false })
  const replace = async (from, to) => folder.put('a', folder.text('a').replace(from, to))
  folder.turn()
  await folder.run('first', () => replace('one', 'ONE'))
  await replace('two', 'mine')
  await folder.run('second', async () => {
    await folder.ok('write', { file_path: 'b', content: 'b\n' })
    await replace('three', 'THREE')
  })
  await folder.undoTurn()
  assert.deepEqual(
    [Object.keys(folder.tree()), folder.text('a')],
    [['a'], 'one\r\nmine\r\nthree\r\n'],
  )
})

test(
  'a file that a program has locked is named as missed, and is left alone',
  { skip: lacks.windows },
  async (context) => {
    const folder = await project(context, FILES, { git: false })
    const UV_FS_O_EXLOCK = 0x10000000
    let descriptor
    folder.turn()
    const value = await folder.run('script', async () => {
      folder.put('new', 'new\n')
      descriptor = fs.openSync(folder.path('a.txt'), fs.constants.O_RDWR | UV_FS_O_EXLOCK)
      fs.writeSync(descriptor, 'locked\n')
    })
    fs.closeSync(descriptor)
    assert.deepEqual([listed(value), missedOf(value)], [['created new'], ['a.txt: unreadable']])
    await folder.ok('undo_last_edit', { id: value.id })
    assert.equal(folder.text('a.txt'), 'locked\n')
  },
)

test('linework run records cmd.exe and a .cmd file', { skip: lacks.windows }, async () => {
  const folder = scratchFolder({
    ...FILES,
    'gen.cmd': '@echo %1> new.txt\r\n@del a.txt\r\n@exit /b 3\r\n',
  })
  const before = folder.tree()
  assert.equal((await linework(folder, ['run', '--', '.\\gen', 'word'])).status, 3)
  assert.match(folder.text('new.txt'), /word/)
  const { stderr } = await linework(folder, ['run', '--', 'cmd', '/c', 'rmdir', '/s', '/q', 'Src'])
  assert.match(stderr, /linework undo 2/)
  for (const id of ['2', '1'])
    assert.equal((await linework(folder, ['undo', id, '--yes'])).status, 0)
  assert.deepEqual(folder.tree(), before)
})
