/**
 * The one-to-one mapping between an allocator's positions and anchors. Shorter anchors come first and, within a length,
 * those that cost one token. It is part of the store's format.
 */
import preferred from './preferred.json' with { type: 'json' }

const LETTERS = 'qZmDxHkRbWtNgJvEcYpLfSuAhOzIwBnTdKyGrMeXjCsPoUlFaViQ'
const DIGITS = '7204958163'
const BASE62 = LETTERS + DIGITS
const PAIR_COUNT = BASE62.length ** 2 - DIGITS.length ** 2
const PREFERRED_TRIPLE_COUNT = preferred.triples.length / 3
/** The position of the first anchor that is not listed. */
export const FIRST_COMPUTED = PAIR_COUNT + PREFERRED_TRIPLE_COUNT

/** The position of the first anchor with four characters. */
export const FIRST_LONG_POSITION = FIRST_COMPUTED + LETTERS.length ** 3

let listedNames: string[] | undefined
let listedPositions: Map<string, number> | undefined

/** The anchors that are listed rather than computed, and the position of each. Making them would slow every command's start. */
const names = () => (listedNames ??= listNames())
const positions = () =>
  (listedPositions ??= new Map(names().map((name, position) => [name, position])))

export function anchorAt(position: number): string {
  if (position < FIRST_COMPUTED) return names()[position]!
  let index = position - FIRST_COMPUTED
  let length = 3
  while (index >= LETTERS.length ** length) index -= LETTERS.length ** length++
  let name = ''
  // Each letter is shifted by the one before it, so that neighbouring positions differ throughout.
  for (let previous = 0; name.length < length; index = Math.floor(index / LETTERS.length)) {
    previous = (index + previous * 23 + 11) % LETTERS.length
    name += LETTERS[previous]
  }
  // A preferred triple has been handed out already. Its stand-in has a digit, which no computed name has.
  const taken = positions().get(name)
  return taken === undefined ? name : standIn(taken - PAIR_COUNT)
}

/** Undefined for a string that is no anchor. */
export function positionOf(anchor: string): number | undefined {
  const listed = positions().get(anchor)
  if (listed !== undefined) return listed
  const letters = /^[a-z]{2}\d$/i.test(anchor) ? names()[PAIR_COUNT + standInIndex(anchor)] : anchor
  if (letters === undefined || !/^[a-z]{3,6}$/i.test(letters)) return undefined
  let position = FIRST_COMPUTED
  for (let length = 3; length < letters.length; length++) position += LETTERS.length ** length
  for (let at = 0, previous = 0; at < letters.length; at++) {
    const current = LETTERS.indexOf(letters[at]!)
    position +=
      ((current - previous * 23 - 11 + 24 * LETTERS.length) % LETTERS.length) * LETTERS.length ** at
    previous = current
  }
  return position
}

function standIn(index: number): string {
  const size = LETTERS.length
  return (
    LETTERS[index % size]! +
    LETTERS[Math.floor(index / size) % size]! +
    DIGITS[Math.floor(index / size ** 2)]!
  )
}

function standInIndex([first, second, digit]: string): number {
  return (
    LETTERS.indexOf(first!) +
    LETTERS.length * (LETTERS.indexOf(second!) + LETTERS.length * DIGITS.indexOf(digit!))
  )
}

function listNames(): string[] {
  const listed = new Set<string>(preferred.pairs.match(/../g))
  const square = BASE62.length ** 2
  for (let step = 0; step < square; step++) {
    const index = (step * 1511) % square
    const [first, second] = [index % BASE62.length, Math.floor(index / BASE62.length)]
    if (first < LETTERS.length || second < LETTERS.length)
      listed.add(BASE62[first]! + BASE62[second]!)
  }
  return [...listed, ...preferred.triples.match(/.../g)!]
}
