/**
 * Finds long words that look random, wherever they stand.
 *
 * A name that people made falls into syllables and numbers: `parse|Utf|8|Header`. Random text falls into scraps: `x|K|9|m|Qp|2|Lz`.
 * Plain hexadecimal is left alone, since commit ids, digests and UUIDs look just like keys. It is a secret only by its wording.
 */
import type { Span } from './secret-wordings.ts'

const MIN_RANDOM_LENGTH = 16
/** The share of a word's characters that lie in scraps, from which it counts as random. */
const MIN_SCRAP_SHARE = 0.55
const WORD = /[\w+/~-]{16,}={0,2}/g
const PART = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g
/** What stands before a digest or embedded data. */
const PUBLIC_DATA = /(?:;base64,|\bh1:|\bssh-\w+ |\bSHA256:)$/

export function findRandomWords(text: string): Span[] {
  return Array.from(text.matchAll(WORD)).flatMap(({ 0: word, index }): Span[] => {
    if (/^sha\d+-/.test(word) || PUBLIC_DATA.test(text.slice(Math.max(0, index - 20), index)))
      return []
    // Base64 holds slashes, and so does a path, of which only the random names are taken.
    if (looksRandom(word) && !/\/[a-z]{4,}\/|^\/?[a-z]{3,}\//.test(word))
      return [[index, index + word.length]]
    return Array.from(word.matchAll(/[^/]+/g))
      .filter(([name]) => looksRandom(name) || name.split(/[_-]/).some(looksRandom))
      .map((name) => [index + name.index, index + name.index + name[0].length])
  })
}

function looksRandom(word: string): boolean {
  const pieces = word
    .split(/[\W_]+/)
    .filter((piece) => !/^(?:0x|[a-z])?[\da-f]*$|^[\dA-F]+$/.test(piece))
  const { length } = pieces.join('')
  // Many short pieces make a name such as `x86_64-w64-mingw32`.
  if (length < MIN_RANDOM_LENGTH || length / pieces.length < 7) return false
  const parts = pieces.flatMap((piece) => piece.match(PART) ?? [])
  const scraps = parts.filter((part) => !isSyllables(part)).join('')
  return parts.length >= Math.min(6, length / 4) && scraps.length / length >= MIN_SCRAP_SHARE
}

/** Whether it can be spoken, or is a number such as a year. */
function isSyllables(part: string): boolean {
  if (/^\d/.test(part)) return part.length >= 4
  if (/^(?:to|is|of|in|on|by|id|as|at|or|from|https?|html|xml|sql|ssl|tls|css|json)$/i.test(part))
    return true
  const vowels = part.match(/[aeiouy]/gi)?.length ?? 0
  return (
    part.length >= 3 &&
    vowels / part.length >= 0.2 &&
    !/[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]|[^aeioun][xz]/i.test(part)
  )
}
