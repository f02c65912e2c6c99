import assert from 'node:assert/strict'
import { test } from 'node:test'
import { mapValues, composeMaps } from '../../src/text/line-map.ts'
import { seeded, seeds } from '../support/random.js'

/** Drops some lines, adds some, and moves one. */
function randomRuns(random, lineCount) {
  const sources = Array.from({ length: lineCount }, (_, line) => ({ before: line })).flatMap(
    (line) => (random.chance(0.2) ? [] : random.chance(0.2) ? [undefined, line] : [line]),
  )
  const [taken] = sources.splice(random.below(sources.length), 1)
  sources.splice(random.below(sources.length + 1), 0, taken && { ...taken, moved: true })
  return {
    lineCount: sources.length,
    runs: sources.flatMap((source, after) => (source ? [{ ...source, after, count: 1 }] : [])),
  }
}

test('a composed mapping carries lines as its two parts do in turn', () => {
  for (const seed of seeds(200)) {
    const random = seeded(seed)
    const lines = Int32Array.from({ length: 20 }, (_, line) => line)
    const first = randomRuns(random, lines.length)
    const second = randomRuns(random, first.lineCount)
    const stepwise = mapValues(
      mapValues(lines, first.runs, first.lineCount, -1),
      second.runs,
      second.lineCount,
      -1,
    )
    const joined = composeMaps([{ before: 0, after: 0, count: lines.length }], first.runs)
    assert.deepEqual(
      mapValues(lines, composeMaps(joined, second.runs), second.lineCount, -1),
      stepwise,
      `seed ${seed}`,
    )
  }
})
