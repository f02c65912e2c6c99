// What users have stored must open in every later release. These values are part of the store's format: to change one, raise
// FORMAT_VERSION and add a tested migration. migration.test.js holds the tables to the same rule.
import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import { test } from 'node:test'
import { hashLines } from '../../src/backstory/lines/line-hashes.ts'
import { FORMAT_VERSION } from '../../src/system/store/schema.ts'
import { Content } from '../../src/text/content.ts'
import { encodeDelta } from '../../src/text/delta.ts'
import { makeSignature } from '../../src/text/signature.ts'
import { numberedLines } from '../support/scratch.js'

const digestOf = (data) => hash('sha256', data).slice(0, 12)

test('the encodings of what the tables hold are those of the format version', () => {
  const [before, after] = ['old', 'new'].map(
    (word) => new Content(Buffer.from(`if (é(${word}, 'x')) {\r\n${numberedLines(500)}`)),
  )
  const parts = {
    version: FORMAT_VERSION,
    fingerprints: digestOf(before.fingerprints),
    sketch: digestOf(makeSignature(before.fingerprints, [{ from: 0, to: 3 }])),
    essences: digestOf(hashLines(before).normalizedHash),
    delta: digestOf(encodeDelta(before, after, [{ before: 1, after: 1, count: 500 }])),
  }
  assert.deepEqual(parts, {
    version: 2,
    fingerprints: 'f0f75a82fc2b',
    sketch: 'f0da04869a67',
    essences: '55ca050447b5',
    delta: 'a88568b3c282',
  })
})
