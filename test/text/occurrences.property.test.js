import assert from 'node:assert/strict'
import { test } from 'node:test'
import { findOccurrences } from '../../src/text/occurrences.ts'
import { seeded, seeds } from '../support/random.js'

test('the linear search finds what the built-in one finds, in text that repeats itself', () => {
  for (const seed of seeds(300)) {
    const { below } = seeded(seed)
    const unit = Array.from({ length: 1 + below(5) }, () => 'ab'[below(2)]).join('')
    const haystack = Array.from(
      { length: 1 + below(6) },
      () => unit.repeat(below(300)) + 'abc'[below(3)],
    ).join('')
    const from = below(haystack.length)
    const needle = haystack.slice(from, from + 1 + below(500)) + ['', '', 'a', 'c'][below(4)]
    for (const overlapping of [false, true]) {
      const expected = []
      for (
        let at = haystack.indexOf(needle);
        at !== -1;
        at = haystack.indexOf(needle, at + (overlapping ? 1 : needle.length))
      )
        expected.push(at)
      assert.deepEqual(
        findOccurrences(haystack, needle, { most: 50, overlapping }),
        expected.slice(0, 50),
        `seed ${seed}`,
      )
    }
  }
})
