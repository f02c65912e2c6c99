// Bytes outside an edit never change.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { anchorOf } from '../support/rows.js'
import { scratch, utf16 } from '../support/scratch.js'

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex')

const CASES = {
  'an insert in CRLF': [
    'up\r\ndown\r\n',
    ([up]) => ({ after: up, text: 'mid' }),
    'up\r\nmid\r\ndown\r\n',
  ],
  'mixed endings': ['p\r\nq\nr\r\n', ([, , r]) => ({ replace: r, text: 'R' }), 'p\r\nq\nR\r\n'],
  'mixed endings across a quote': [
    'p\r\nq\nr\r\n',
    () => ({ old_string: 'p\nq\nr', new_string: 'P\nq\nR' }),
    'P\r\nq\nR\r\n',
  ],
  'CRLF in new text for an LF file': [
    'a\n',
    ([a]) => ({ replace: a, text: 'b\r\nc\r\n' }),
    'b\nc\n',
  ],
  'changing an unterminated last line': ['x\ny', ([, y]) => ({ replace: y, text: 'z' }), 'x\nz'],
  'appending to an unterminated last line': [
    'x\r\ny',
    () => ({ after: '$', text: 'w' }),
    'x\r\ny\r\nw',
  ],
  'deleting an unterminated last line': ['x\ny', ([, y]) => ({ delete: y }), 'x'],
  'an insert in an empty file': ['', () => ({ after: '$', text: 'a' }), 'a\n'],
  'an insert above a BOM line': [
    '\ufeffk=1',
    ([first]) => ({ before: first, text: 'j=0' }),
    '\ufeffj=0\nk=1',
  ],
  'trailing blanks beside the edit': [
    'a  \nb\n',
    ([, b]) => ({ replace: b, text: 'c' }),
    'a  \nc\n',
  ],
  'a lone CR at the very end': ['a\nb\r', () => ({ after: '$', text: 'c' }), 'a\nb\r\r\nc'],
  'UTF-16LE': [
    utf16('hi\r\n\u0a0a上'),
    ([, second]) => ({ after: second, text: '😀' }),
    utf16('hi\r\n\u0a0a上\r\n😀'),
  ],
  'UTF-16BE': [
    utf16('hi\nyou').swap16(),
    () => ({ old_string: 'hi\n', new_string: 'é\n\n' }),
    utf16('é\n\nyou').swap16(),
  ],
}

for (const [name, [before, makeEdit, after]] of Object.entries(CASES)) {
  test(name, async (context) => {
    const project = await scratch(context, { 'café.txt': before })
    await project.edit('café.txt', makeEdit(await project.anchors('café.txt')))
    assert.deepEqual(project.bytes('café.txt'), Buffer.from(after))
    await project.ok('undo_last_edit')
    assert.deepEqual(project.bytes('café.txt'), Buffer.from(before))
  })
}

test('read, grep and edit agree that a form feed, U+2028 and a lone CR break no line', async (context) => {
  const project = await scratch(context, { a: 'a\fb\u2028c\rd\ntarget\n' })
  const found = await project.ok('grep', { pattern: 'target' })
  assert.deepEqual(found.value.files[0].hits, [2])
  assert.deepEqual((await project.ok('read', { file_path: 'a' })).value.lines, [
    'a\fb\u2028c\rd',
    'target',
  ])
  await project.edit('a', { replace: anchorOf(found, 'target'), text: 'x' })
  assert.equal(project.text('a'), 'a\fb\u2028c\rd\nx\n')
})

test('GBK is refused until it is named; then the session remembers it, and writes new text as GBK', async (context) => {
  const project = await scratch(context, { a: hex('23 D6D0 0A 78 0A') })
  assert.match(
    (await project.refused('ENCODING', 'read', { file_path: 'a' })).text,
    /not valid UTF-8 at line 1.*`encoding`/,
  )
  const [, x] = await project.anchors('a', { encoding: 'gbk' })
  await project.restart()
  await project.edit('a', { replace: x, text: '文' })
  assert.deepEqual(project.bytes('a'), hex('23 D6D0 0A CEC4 0A'))
  anchorOf(await project.ok('grep', { pattern: '文' }), '文')
  await project.as('other').refused('ENCODING', 'read', { file_path: 'a' })
})

test('in Shift-JIS an emoji is refused, and a trail byte 5C is no backslash', async (context) => {
  const project = await scratch(
    context,
    { 'old/a.txt': hex('955C 0A') },
    { encodings: { 'old/**': 'shift_jis' } },
  )
  const [first] = await project.anchors('old/a.txt')
  assert.match(
    (
      await project.refused('ENCODING', 'edit', {
        file_path: 'old/a.txt',
        after: first,
        text: 'a😀',
      })
    ).text,
    /cannot hold "😀"/,
  )
  await project.refused('NO_MATCH', 'edit', {
    file_path: 'old/a.txt',
    old_string: '\\',
    new_string: '/',
  })
  await project.ok('write', { file_path: 'old/b.txt', content: '表\n' })
  assert.deepEqual(project.bytes('old/b.txt'), hex('955C 0A'))
})

test('a named encoding must round-trip, and yields to a BOM and to valid UTF-8', async (context) => {
  const project = await scratch(context, {
    broken: hex('61 81 0A'),
    plain: 'é\n',
    marked: utf16('hi'),
  })
  await project.refused('ENCODING', 'read', { file_path: 'broken', encoding: 'gbk' })
  await project.refused('ENCODING', 'read', { file_path: 'broken', encoding: 'klingon' })
  assert.deepEqual(
    (await project.ok('read', { file_path: 'plain', encoding: 'latin1' })).value.lines,
    ['é'],
  )
  assert.deepEqual(
    (await project.ok('read', { file_path: 'marked', encoding: 'latin1' })).value.lines,
    ['hi'],
  )
})

test('a stray byte is refused or kept, never turned into U+FFFD', async (context) => {
  const project = await scratch(context, { a: hex('C3A9 FF 0A 78 0A') })
  await project.refused('ENCODING', 'edit', { file_path: 'a', old_string: 'x', new_string: 'y' })
  await project.anchors('a', { encoding: 'latin1' })
  await project.ok('edit', { file_path: 'a', old_string: 'x', new_string: 'y' })
  assert.deepEqual(project.bytes('a'), hex('C3A9 FF 0A 79 0A'))
})

test('binary files, UTF-16 without a BOM and half a surrogate pair are refused with the cause', async (context) => {
  const project = await scratch(context, { wide: Buffer.from('hi\n', 'utf16le'), a: 'x\n' })
  assert.match(
    (await project.refused('NOT_TEXT', 'read', { file_path: 'wide' })).text,
    /UTF-16 without a BOM/,
  )
  await project.refused('ENCODING', 'edit', { file_path: 'a', after: '$', text: '\ud83d' })
  await project.refused('ENCODING', 'write', { file_path: 'b', content: '\ud83d' })
})

test('whatever the endings and the encoding, the bytes around a replaced range stay', async (context) => {
  const project = await scratch(context)
  for (const seed of seeds(200)) {
    const random = seeded(seed)
    const encode = random.pick([
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\ufeff${text}`),
      utf16,
      (text) => utf16(text).swap16(),
    ])
    const lines = Array.from(
      { length: 2 + random.below(6) },
      () => random.pick(['', 'é ', '\u0a00', 'a\rb']) + random.pick(['\n', '\r\n']),
    )
    const [from, tail] = [random.below(lines.length), random.pick(['', 'end'])]
    const to = from + random.below(lines.length - from)
    project.put(`${seed}`, encode(lines.join('') + tail))
    const anchors = await project.anchors(`${seed}`)
    await project.edit(`${seed}`, { replace: `${anchors[from]}-${anchors[to]}`, text: 'new' })
    const ending = /\r?\n$/.exec(lines[from])[0]
    assert.deepEqual(
      project.bytes(`${seed}`),
      encode(lines.toSpliced(from, to - from + 1, `new${ending}`).join('') + tail),
      `seed ${seed}`,
    )
  }
})

test('GBK that an edit makes valid UTF-8 by chance stays GBK', async (context) => {
  const project = await scratch(context, { a: hex('D6D0 0A') })
  const [first] = await project.anchors('a', { encoding: 'gbk' })
  anchorOf(await project.edit('a', { replace: first, text: '目录' }), '目录')
  await project.restart()
  await project.edit('a', { after: '$', text: '中' })
  assert.deepEqual(project.bytes('a'), hex('C4BF C2BC 0A D6D0 0A'))
})

test('Latin-1 keeps every byte, and is not Windows-1252', async (context) => {
  const project = await scratch(context, { a: hex('81 93 E9 0A') })
  await project.anchors('a', { encoding: 'latin1' })
  await project.refused('ENCODING', 'edit', { file_path: 'a', after: '$', text: '€' })
  await project.edit('a', { after: '$', text: 'é' })
  assert.deepEqual(project.bytes('a'), hex('81 93 E9 0A E9 0A'))
})

test('a file whose lines end in a lone CR is one row, and the result says why', async (context) => {
  const project = await scratch(context, { a: 'one\rtwo\r' })
  assert.match((await project.ok('read', { file_path: 'a' })).text, /lone CR/)
  await project.ok('edit', { file_path: 'a', old_string: 'one', new_string: '1' })
  assert.equal(project.text('a'), '1\rtwo\r')
})
