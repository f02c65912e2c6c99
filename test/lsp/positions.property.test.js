import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { utf16 } from '../support/scratch.js'
import { scripted } from './support.js'

const PIECES = [
  'old',
  'old',
  'other',
  '😀',
  'é',
  '\t',
  '\n',
  '\r\n',
  '\r',
  '\r\r\n',
  '\u2028',
  '\f',
  '\n\n',
]

test('whatever the endings and characters around it, a rename changes the bytes of the name and no others', async (context) => {
  const project = await scripted(context, {}, {}, { diagnostics: false })
  for (const seed of seeds(100)) {
    const random = seeded(seed)
    const pieces = (most) => Array.from({ length: random.below(most) }, () => random.pick(PIECES))
    const text = [...pieces(8), 'old', ...pieces(12)].join(' ').replace(/ ?([\r\n]) ?/g, '$1')
    const encode = random.pick([
      (body) => Buffer.from(body),
      (body) => Buffer.from(`\ufeff${body}`),
      utf16,
    ])
    project.put('a.toy', encode(text))
    const at = text.slice(0, text.lastIndexOf('old')).split('\n').length
    await project.ok('lsp', {
      operation: 'rename',
      file_path: 'a.toy',
      at,
      symbol: 'old',
      new_name: 'new𝒳',
    })
    assert.deepEqual(
      project.bytes('a.toy'),
      encode(text.replaceAll('old', 'new𝒳')),
      `seed ${seed}: ${JSON.stringify(text)}`,
    )
  }
})
