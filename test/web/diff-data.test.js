// The data behind the diff view: whatever the budget, each change is in the rows or counted as left out.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { countLines, inferChange } from '../../src/change/file-change.ts'
import { openVersions } from '../../src/change/readable-diff.ts'
import { unifiedHunks } from '../../src/change/unified.ts'
import { showHunks } from '../../src/hosts/dsh/cards/hunks.ts'
import { shortenLines } from '../../src/hosts/dsh/cards/long-lines.ts'
import { findMoves } from '../../src/change/moves.ts'
import { Content } from '../../src/text/content.ts'
import { numberedLines } from '../support/scratch.js'

const version = (text, path) => ({
  path,
  kind: 'file',
  mode: 0o644,
  content: new Content(Buffer.from(text)),
})
const changeOf = (before, after, path = '/a') =>
  inferChange(version(before, path), version(after, path))
const shown = async (change, room) =>
  showHunks(
    { documents: await openVersions(change), hunks: unifiedHunks(change), showsEndings: false },
    room,
  )

test('every changed place of a long line is shown, or the line is marked as cut', () => {
  for (const [length, step] of [
    [200, 199],
    [200, 13],
    [3000, 700],
    [3000, 2],
    [100_000, 99_999],
  ]) {
    const words = Array.from({ length }, (_, index) => `😀${index}`)
    const changed = words.map((word, index) => (index % step === 0 ? `${word}!` : word))
    const [[before], [after]] = shortenLines([words.join(' ')], [changed.join(' ')])
    assert.ok(before.text.isWellFormed() && after.text.isWellFormed() && after.text.length < 2200)
    const missed = changed.filter((word) => word.endsWith('!') && !after.text.includes(word))
    assert.equal(after.isCut, step === 2 || length === 100_000)
    assert.equal(missed.length > 0, step === 2)
  }
})

test('at any budget both sides are shown, and rows and gaps add up to the counts', async () => {
  const change = changeOf(numberedLines(5000), `${numberedLines(3000, 'row')}last`)
  for (const room of [0, 1000, 50_000, Infinity]) {
    const rows = (await shown(change, room)).hunks.flatMap(({ text }) => text.split('\n'))
    const total = (sign) => {
      const own = rows.filter((row) => row[0] === sign)
      assert.ok(own.length > 0)
      return own.length + Number(rows.find((row) => row.startsWith(`~${sign}`))?.slice(2) ?? 0)
    }
    assert.deepEqual({ added: total('+'), removed: total('-') }, countLines(change))
    assert.ok(rows.join('\n').length <= room + 1000)
  }
})

test('a diff of very many small hunks stays within its budget', async () => {
  const text = numberedLines(20_000)
  const { hunks } = await shown(changeOf(text, text.replaceAll('0\n', '0!\n')), 10_000)
  assert.ok(hunks.length > 10 && JSON.stringify(hunks).length < 11_000)
})

test('a block that goes to another file is a move, and one that changes on the way or is short is not', () => {
  const block = numberedLines(3, 'moving')
  const movesOf = (arrived) =>
    findMoves([changeOf(`a\n${block}`, 'a\n'), changeOf('b\n', `${arrived}b\n`, '/b')], ['a', 'b'])
  assert.deepEqual(movesOf(block), [
    [{ sign: '-', line: 2, count: 3, otherLine: 1, otherPath: 'b' }],
    [{ sign: '+', line: 1, count: 3, otherLine: 2, otherPath: 'a' }],
  ])
  assert.deepEqual(movesOf(block.replaceAll('moving', '  moving')), [[], []])
  assert.deepEqual(movesOf(numberedLines(2, 'moving')), [[], []])
})
