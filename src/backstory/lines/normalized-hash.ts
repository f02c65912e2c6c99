/**
 * A line's normalized text is what a formatter leaves of it: its bytes without blanks, commas, semicolons and parentheses (but an
 * empty pair stays), and with all quotes alike. A version keeps one number for it, which is also in shared notes:
 * to change it needs a migration, and a new version of the notes' format.
 *
 *     32 bits of hash | 11 of length | 5 of where its parentheses stood | 3 of how many `(` it had |
 *     1: it starts by closing a bracket | 1: it ends by opening one
 */
import type { Content } from '../../text/content.ts'

const LENGTH_VALUES = 2 ** 11
const BRACKET_VALUES = 2 ** 10
const OPEN = 0x28
const CLOSE = 0x29
const SINGLE_QUOTE = 0x27
const DOUBLE_QUOTE = 0x22
const FIRST_HASH = 0x811c9dc5 | 0

const codesOf = (characters: string) =>
  Array.from(characters, (character) => character.charCodeAt(0))
/** NUL is half of an ASCII character in UTF-16. */
const BLANKS = codesOf('\0 \t\n\v\f\r')
const DROPPED = new Set([...BLANKS, ...codesOf(',;()')])
/** What each byte counts as; 0 if it is dropped. */
const KEPT_AS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (DROPPED.has(byte)) return 0
  return byte === SINGLE_QUOTE ? DOUBLE_QUOTE : byte
})
const OPENERS = codesOf('([{')
const CLOSERS = codesOf(')]}')

const mix = (hash: number, byte: number) => Math.imul(hash ^ byte, 0x01000193)
const finish = (hash: number) => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 0
const keptAt = (bytes: Buffer, at: number) =>
  KEPT_AS[bytes[at]!] || (bytes[at] === OPEN && bytes[at + 1] === CLOSE ? OPEN : 0)

export const hashOf = (normalizedHash: number): number =>
  Math.floor(normalizedHash / (LENGTH_VALUES * BRACKET_VALUES))
/** Equal for two lines with the same normalized text, wherever their brackets stand. */
export const keyOf = (normalizedHash: number): number => Math.floor(normalizedHash / BRACKET_VALUES)
export const lengthOf = (normalizedHash: number): number => keyOf(normalizedHash) % LENGTH_VALUES
export const parenthesesOf = (normalizedHash: number): number => (normalizedHash % 32) >> 2
/** Tells `f(g(a), b)` from `f(g(a, b))`. Parentheses at either end of the line do not count, since wrapping moves those. */
export const groupingOf = (normalizedHash: number): number => (normalizedHash % BRACKET_VALUES) >> 5
export const closesBracket = (normalizedHash: number): boolean =>
  ((normalizedHash % BRACKET_VALUES) & 2) !== 0
export const opensBracket = (normalizedHash: number): boolean => normalizedHash % 2 === 1

/** How many brackets these lines close that they did not open, and how many they leave open. */
export function looseBrackets(normalizedHashes: Float64Array): [closed: number, open: number] {
  let [closed, open] = [0, 0]
  for (const normalizedHash of normalizedHashes) {
    if (closesBracket(normalizedHash) && open === 0) closed++
    else if (closesBracket(normalizedHash)) open--
    if (opensBracket(normalizedHash)) open++
  }
  return [closed, open]
}

export function normalizedHashOf({ bytes, starts }: Content, line: number): number {
  let from = starts[line]!
  let to = starts[line + 1]!
  while (from < to && bytes[from]! <= 0x20) from++
  while (to > from && bytes[to - 1]! <= 0x20) to--
  let hash = FIRST_HASH
  let length = 0
  let parentheses = 0
  let weight = 0
  let grouping = 0
  for (let at = from; at < to; at++) {
    let kept = KEPT_AS[bytes[at]!]!
    if (kept === 0) {
      if (bytes[at] === CLOSE && length > 0) weight += 2
      if (bytes[at] !== OPEN) continue
      if (length > 0) weight++
      parentheses++
      kept = keptAt(bytes, at)
      if (kept === 0) continue
    }
    hash = mix(hash, kept)
    grouping += weight
    length++
  }
  const brackets =
    from < to
      ? Number(CLOSERS.includes(bytes[from]!)) * 2 + Number(OPENERS.includes(bytes[to - 1]!))
      : 0
  return (
    (finish(hash) * LENGTH_VALUES + Math.min(length, LENGTH_VALUES - 1)) * BRACKET_VALUES +
    (grouping % 31) * 32 +
    (parentheses % 8) * 4 +
    brackets
  )
}

/** The normalized text of some lines, joined, in which an old line can be found however it has been wrapped or joined. */
export class NormalizedText {
  readonly #bytes: Uint8Array
  /** Where each of the lines starts in the stream, then its length. */
  readonly starts: number[] = [0]

  constructor({ bytes, starts }: Content, from: number, to: number) {
    this.#bytes = new Uint8Array(starts[to]! - starts[from]!)
    let length = 0
    for (let line = from; line < to; line++) {
      for (let at = starts[line]!; at < starts[line + 1]!; at++) {
        const kept = keptAt(bytes, at)
        if (kept !== 0) this.#bytes[length++] = kept
      }
      this.starts.push(length)
    }
  }

  holds(offset: number, normalizedHash: number): boolean {
    const end = offset + lengthOf(normalizedHash)
    if (end > this.starts.at(-1)!) return false
    let hash = FIRST_HASH
    for (let at = offset; at < end; at++) hash = mix(hash, this.#bytes[at]!)
    return finish(hash) === hashOf(normalizedHash)
  }
}
