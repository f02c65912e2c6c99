/** What provenance keeps of a file: no text, but three numbers for each line. */
import { sharedEnds } from '../../text/align.ts'
import type { Content } from '../../text/content.ts'
import { isBinary } from '../../text/document.ts'
import { freshRanges } from '../../text/line-map.ts'
import { essenceOf } from './normalized-hash.ts'

/** A larger file gets no provenance: each whole version of it would cost 6 MB for ever. */
const MOST_TRACKED_LINES = 250_000
const MOST_TRACKED_BYTES = 32 * 1024 * 1024
const LINES_PER_ORIGIN = 2 ** 20

export interface Prints {
  /** The fingerprint of each line's text. */
  readonly exact: Float64Array
  readonly essence: Float64Array
}

/** A file as it is now, of which the text is known too. */
export interface PresentPrints extends Prints {
  readonly content: Content
}

export interface TracedPrints extends Prints {
  /** Each line's identity: the origin that wrote it and where it then stood. 0 means unknown. */
  readonly births: Float64Array
}

export const birthOf = (origin: number, line: number): number => origin * LINES_PER_ORIGIN + line
export const originOf = (birth: number): number => Math.floor(birth / LINES_PER_ORIGIN)

/** `relative` is another version of the file. It only saves work, on the lines that both begin and end with. */
export function printsOf(content: Content, relative?: Prints): PresentPrints {
  const exact = content.fingerprints
  const essence = new Float64Array(exact.length)
  const shared = relative ? sharedEnds(relative.exact, exact) : []
  for (const { before, after, count } of shared)
    essence.set(relative!.essence.subarray(before, before + count), after)
  for (const { from, to } of freshRanges(shared, exact.length))
    for (let line = from; line < to; line++) essence[line] = essenceOf(content, line)
  return { content, exact, essence }
}

export function isTrackable(content: Content): boolean {
  return (
    content.bytes.length <= MOST_TRACKED_BYTES &&
    !isBinary(content) &&
    content.lineCount <= MOST_TRACKED_LINES
  )
}

/** Words that every file is full of. A line of nothing else could be anybody's. */
const STOCK_WORDS = new Set(
  `return null nil none undefined true false break continue else end endif fi done esac do try catch finally except pass default if err error e ok self this
  throw raise begin then div span li ul p 0 1`.split(/\s+/),
)

export function hasOwnWords(content: Content, line: number): boolean {
  const words =
    content
      .slice(line, line + 1)
      .toString('latin1')
      .replaceAll('\0', '')
      .toLowerCase()
      .match(/[\w\x80-\xff]+/g) ?? []
  return words.some((word) => !STOCK_WORDS.has(word))
}

/** Counting every line costs about as much as this many searches for one. */
const SEARCHES_PER_COUNT = 32

/** A test for whether at most one of `values` has a value's key. Most files are asked about only a few. */
export function soleTest(
  values: Float64Array,
  keyOf = (value: number) => value,
): (value: number) => boolean {
  let keys: Float64Array | undefined
  let repeated: Map<number, boolean> | undefined
  let searches = 0
  return (value) => {
    const key = keyOf(value)
    if (!keys) {
      keys = new Float64Array(values.length)
      for (let index = 0; index < keys.length; index++) keys[index] = keyOf(values[index]!)
    }
    if (searches++ < SEARCHES_PER_COUNT) return keys.indexOf(key, keys.indexOf(key) + 1) === -1
    repeated ??= keys.reduce(
      (seen, each) => seen.set(each, seen.has(each)),
      new Map<number, boolean>(),
    )
    return !repeated.get(key)
  }
}
