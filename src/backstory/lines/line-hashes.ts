/** What provenance keeps of a file: no text, but three numbers for each line. README.md here has a worked example. */
import type { Content } from '../../text/content.ts'
import { isBinary } from '../../text/document.ts'
import { firstIndex } from '../../text/line-map.ts'
import { normalizedHashOf } from './normalized-hash.ts'

/** A larger file gets no provenance: each whole version of it would cost 6 MB for ever. */
const MAX_TRACKED_LINES = 250_000
export const MAX_TRACKED_BYTES = 32 * 1024 * 1024
const LINES_PER_ORIGIN = 2 ** 20

export interface LineHashes {
  /** The fingerprint of each line's text. */
  readonly exact: Float64Array
  readonly normalizedHash: Float64Array
}

/** A file as it is now, of which the text is known too. */
export interface CurrentHashes extends LineHashes {
  readonly content: Content
}

export interface TracedHashes extends LineHashes {
  /** Each line's id: the origin that wrote it and where it then stood. 0 means unknown. */
  readonly lineIds: Float64Array
}

export const lineIdOf = (origin: number, line: number): number => origin * LINES_PER_ORIGIN + line
export const originOf = (lineId: number): number => Math.floor(lineId / LINES_PER_ORIGIN)

export function hashLines(content: Content): CurrentHashes {
  const exact = content.fingerprints
  return { content, exact, normalizedHash: exact.map((_, line) => normalizedHashOf(content, line)) }
}

export function isTrackable(content: Content): boolean {
  return (
    content.bytes.length <= MAX_TRACKED_BYTES &&
    !isBinary(content) &&
    content.lineCount <= MAX_TRACKED_LINES
  )
}

/** Words that every file is full of. A line of nothing else could be anybody's. */
const COMMON_WORDS = new Set(
  `return null nil none undefined true false break continue else end endif fi done esac do try catch finally except pass default if err error e ok self this
  throw raise begin then div span li ul p 0 1`.split(/\s+/),
)

export function hasDistinctiveWords(content: Content, line: number): boolean {
  const words =
    content
      .slice(line, line + 1)
      .toString('latin1')
      .replaceAll('\0', '')
      .toLowerCase()
      .match(/[\w\x80-\xff]+/g) ?? []
  return words.some((word) => !COMMON_WORDS.has(word))
}

/** A test for whether at most one of `values` has a value's key. */
export function uniquenessTest(
  values: Float64Array,
  keyOf = (value: number) => value,
): (value: number) => boolean {
  let sorted: Float64Array | undefined
  return (value) => {
    sorted ??= values.map(keyOf).sort()
    const key = keyOf(value)
    return sorted[firstIndex(sorted.length, (index) => sorted![index]! >= key) + 1] !== key
  }
}
