import assert from 'node:assert/strict'
import { hash } from 'node:crypto'
import { test } from 'node:test'
import { anchorAt, FIRST_LONG_POSITION, positionOf } from '../../src/anchors/names.ts'

const names = Array.from({ length: FIRST_LONG_POSITION + 20_000 }, (_, position) =>
  anchorAt(position),
)

test('anchors are Base62, never all digits, never repeated, and lead back to their positions', () => {
  assert.equal(new Set(names).size, names.length)
  for (const [position, name] of names.entries())
    assert.ok(/^(?!\d+$)[A-Za-z0-9]+$/.test(name) && positionOf(name) === position, name)
  assert.equal(positionOf(anchorAt(50_000_000)), 50_000_000)
})

test('two characters cover the first 3,744 rows, and no anchor is shorter than an earlier one', () => {
  assert.equal(
    names.findIndex((name) => name.length > 2),
    3744,
  )
  assert.ok(
    names.every((name, position) => position === 0 || name.length >= names[position - 1].length),
  )
})

test('the order, which stored anchors depend on, has not changed', () => {
  assert.equal(hash('sha256', names.join()).slice(0, 16), '7b8e1550b8a69b45')
})
