/**
 * UTF-16 without a BOM is binary to ripgrep and to us, and no pattern matches in it. So that a search can name such files, it also
 * looks for a word of its pattern with a NUL between the letters. A pattern with no such word needs a pass of its own.
 */
import { yieldIfBusy } from '../event-loop.ts'
import { Content } from '../text/content.ts'
import { isBinary } from '../text/document.ts'
import { readStart } from './read-start.ts'
import type { Walk } from './walk.ts'

/** Why such a file is skipped. */
export const NO_BOM = 'UTF-16 without a BOM; convert it to UTF-8'

const PROBE_BYTES = 8192
const MAX_REGEX_LENGTH = 5000
const MAX_WORDS = 20
const MAX_WORD_LENGTH = 12
/** Flags that change what a word matches, and a class inside a class. */
const TOO_HARD = /\(\?[a-zA-Z-]*[ix]|\[\^?\]|\[[^\]]*\[/
const ESCAPE_OR_CLASS = /\\[pPxuU]\w*|\\[^]|\[(?:\\[^]|[^\]\\])*\]/g
const OPTIONAL = String.raw`[*?]|\{[^}]*\}`
const INNER_GROUP = new RegExp(String.raw`\((?:\?:|\?P?<\w+>)?([^()]*)\)(${OPTIONAL})?`, 'g')

/** ripgrep's flags to match `regex` in UTF-16 too, and perhaps more there. Undefined if no word can stand for it. */
export function wideFlags(regex: string): string[] | undefined {
  if (regex.length > MAX_REGEX_LENGTH || TOO_HARD.test(regex)) return undefined
  let rest = regex.replace(ESCAPE_OR_CLASS, ' ')
  // A group gives way to its own words, joined by NULs.
  while (rest.search(INNER_GROUP) !== -1)
    rest = rest.replace(
      INNER_GROUP,
      (_, inner: string, optional) => ` ${optional ? '' : (wordsIn(inner)?.join('\0') ?? '')} `,
    )
  const words = wordsIn(rest)?.flatMap((joined) => joined.split('\0'))
  if (!words || words.length > MAX_WORDS) return undefined
  return words.map(
    (word) =>
      `--regexp=${word
        .slice(0, MAX_WORD_LENGTH)
        .split('')
        .join(String.raw`\x00`)}`,
  )
}

/** Of each alternative, the longest word that every match holds. */
function wordsIn(flat: string): string[] | undefined {
  const words = flat.split('|').map(
    (alternative) =>
      alternative
        .replace(new RegExp(`.?(?:${OPTIONAL})`, 'g'), ' ')
        .match(/\w{3,}(?:\0\w+)*/g)
        ?.toSorted((left, right) => right.length - left.length)[0],
  )
  return words.every((word) => word !== undefined) ? words : undefined
}

/** Adds every such file to the walk's skipped ones. */
export async function skipAllWide(walk: Walk): Promise<void> {
  for (const path of await walk.list([
    '--files-with-matches',
    '--text',
    String.raw`--regexp=\x00`,
  ])) {
    await yieldIfBusy()
    if (probe(path) === 'wide') walk.skipped.add(path, NO_BOM)
  }
}

/** What a file's first bytes say of it. */
export function probe(path: string): ReturnType<typeof kindOfBytes> {
  return kindOfBytes(readStart(path, Buffer.allocUnsafe(PROBE_BYTES)))
}

/** `wide` is UTF-16 without a BOM. */
export function kindOfBytes(bytes: Buffer): 'text' | 'wide' | 'binary' {
  const start = bytes.subarray(0, PROBE_BYTES)
  if (!isBinary(new Content(start))) return 'text'
  const units = Buffer.from(start.subarray(0, start.length & ~1))
  const isText = (text: string) => /\n|[ -~]{3}/.test(text) && !/[^\P{Cc}\s]|\p{Cs}./u.test(text)
  return isText(units.toString('utf16le')) || isText(units.swap16().toString('utf16le'))
    ? 'wide'
    : 'binary'
}
