import assert from 'node:assert/strict'
import { test } from 'node:test'
import { align } from '../../src/text/align.ts'
import { findUnambiguousMatches } from '../../src/text/unambiguous-matches.ts'
import { Content } from '../../src/text/content.ts'
import { applyDeltas, encodeDelta } from '../../src/text/delta.ts'
import { seeded, seeds } from '../support/random.js'

const pairsOf = (runs) =>
  runs.flatMap((run) =>
    Array.from(
      { length: run.count },
      (_, offset) => `${run.before + offset}>${run.after + offset}`,
    ),
  )

/** By brute force: a pair is in every longest common subsequence if forbidding it makes the longest shorter. */
function agreedPairs(before, after) {
  const longestWithout = (forbidden) => {
    let row = Array(after.length + 1).fill(0)
    for (const [left, line] of before.entries()) {
      const next = [0]
      for (const [right, other] of after.entries())
        next.push(
          Math.max(
            next[right],
            row[right + 1],
            line === other && `${left}>${right}` !== forbidden ? row[right] + 1 : 0,
          ),
        )
      row = next
    }
    return row.at(-1)
  }
  const longest = longestWithout()
  return before.flatMap((line, left) =>
    after.flatMap((other, right) =>
      line === other && longestWithout(`${left}>${right}`) < longest ? [`${left}>${right}`] : [],
    ),
  )
}

function consensusOf(before, after) {
  const pairs = []
  findUnambiguousMatches(
    Int32Array.from(before),
    Int32Array.from(after),
    () => false,
    (left, right) => pairs.push(`${left}>${right}`),
  )
  return pairs
}

test('the consensus is exactly the pairs that every shortest diff has', () => {
  for (const seed of seeds(1500)) {
    const random = seeded(seed)
    const [before, after] = [0, 1].map(() =>
      Array.from({ length: random.below(10) }, () => random.below(4)),
    )
    assert.deepEqual(consensusOf(before, after), agreedPairs(before, after), `seed ${seed}`)
  }
})

test('searching only around the change never makes a doubtful pair certain', () => {
  for (const seed of seeds(200)) {
    const random = seeded(seed)
    const period = 1 + random.below(5)
    const before = Array.from({ length: 600 }, (_, index) =>
      random.chance(0.004) ? 9 : index % period,
    )
    const after = before.toSpliced(
      250 + random.below(100),
      random.below(7),
      ...before.slice(0, random.below(7)),
    )
    const agreed = new Set(consensusOf(before, after))
    for (const pair of pairsOf(align(Float64Array.from(before), Float64Array.from(after)).certain))
      assert.ok(agreed.has(pair), `seed ${seed}: ${pair}`)
  }
})

test('a shuffled file aligns in bounded work, with pairs that are equal and in order', () => {
  const random = seeded(1)
  const before = Float64Array.from({ length: 100_000 }, (_, index) => index)
  const after = before.slice()
  for (let index = 1000; index < 99_000; index++) {
    const other = index + random.below(99_000 - index)
    ;[after[index], after[other]] = [after[other], after[index]]
  }
  const { likely } = align(before, after)
  assert.ok(likely[0].count >= 1000 && likely.at(-1).count >= 1000)
  for (const [index, run] of likely.entries()) {
    assert.deepEqual(
      before.subarray(run.before, run.before + run.count),
      after.subarray(run.after, run.after + run.count),
    )
    assert.ok(index === 0 || likely[index - 1].before + likely[index - 1].count <= run.before)
  }
})

test('a chain of deltas gives back the exact bytes, whatever the endings and the BOM', () => {
  for (const seed of seeds(500)) {
    const random = seeded(seed)
    const make = () =>
      new Content(
        Buffer.from(
          Array.from({ length: random.below(25) }, () =>
            random.pick(['a', 'b\n', '\n', '\r\n', '\r', '\ufeff', '\0']),
          ).join(''),
        ),
      )
    const chain = Array.from({ length: 2 + random.below(4) }, make)
    const deltas = chain
      .slice(1)
      .map((after, index) =>
        encodeDelta(
          chain[index],
          after,
          align(chain[index].fingerprints, after.fingerprints).likely,
        ),
      )
    assert.deepEqual(applyDeltas(chain[0].bytes, deltas), chain.at(-1).bytes, `seed ${seed}`)
  }
})

test('lines that differ in one character have different fingerprints', () => {
  const lines = Array.from(
    { length: 300_000 },
    (_, index) => `  const value${index % 1000} = compute(${Math.floor(index / 1000)})\n`,
  )
  assert.equal(new Set(new Content(Buffer.from(lines.join(''))).fingerprints).size, lines.length)
})

test('content that inherits from a relative has the same lines and fingerprints as content read afresh', () => {
  for (const seed of seeds(4000)) {
    const random = seeded(seed)
    const make = (most) =>
      Buffer.from(
        Array.from({ length: random.below(most) }, () => random.pick([97, 0, 10, 10, 13])),
      )
    const bom = Buffer.from(random.pick([[], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]]))
    const [head, tail] = [make(20), make(20)]
    const relative = new Content(Buffer.concat([bom, head, make(4), tail]))
    const bytes = Buffer.concat([bom, head, make(4), tail])
    assert.equal(relative.fingerprints.length, relative.lineCount)
    const [inheriting, fresh] = [new Content(bytes, relative), new Content(bytes)]
    assert.deepEqual(
      [[...inheriting.starts], inheriting.fingerprints],
      [[...fresh.starts], fresh.fingerprints],
      `seed ${seed}`,
    )
  }
})
