/** Lists the files of a folder, by the same rules as `grep`. */
import { escapeRegExp } from '../text/words.ts'
import type { Skipped } from './skipped.ts'
import { skipAllWide } from './utf16.ts'
import { Walk, type Place } from './walk.ts'

/** A longer text is looked for by its start, which fits on any command line. */
const MAX_TEXT_LENGTH = 2000
/** A byte that UTF-8 never has, a character that is cut short, or a continuation byte that continues nothing. */
const INVALID_UTF8 = String.raw`(?-u)[\xC0\xC1\xF5-\xFF]|(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF]|[\xF0-\xF4][\x80-\xBF]{2})(?:[^\x80-\xBF]|$)|(?:^|[\x00-\x7F]|[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2})[\x80-\xBF]`

export interface FileQuery extends Place {
  /** Only files that may hold this text. It can span lines, which may end in LF or CRLF. */
  readonly text?: string | undefined
  /** ripgrep's flags for how `text` is to match. */
  readonly flags?: readonly string[]
}

/**
 * Absolute paths, sorted. The caller reads each file and looks for `text` itself: the list has binary files too, and for a
 * text beyond ASCII, every file that is not UTF-8. It adds to `skipped` those that it cannot read.
 */
export async function listFiles(query: FileQuery): Promise<{ paths: string[]; skipped: Skipped }> {
  const { text, flags = [] } = query
  const walk = await Walk.of(query)
  if (!text) return { paths: await walk.list(['--files']), skipped: walk.skipped }
  const start = text.slice(0, MAX_TEXT_LENGTH).replace(/[\r\uD800-\uDBFF]$/, '')
  const pattern = escapeRegExp(start).replace(/\r?\n/g, String.raw`\r?\n`)
  const multiline = start.includes('\n') ? ['--multiline'] : []
  const [matching, others] = await Promise.all([
    walk.list(['--files-with-matches', '--binary', ...multiline, ...flags, `--regexp=${pattern}`]),
    isAscii(start) ? [] : listNotUtf8(walk),
    skipAllWide(walk),
  ])
  return { paths: [...new Set([...matching, ...others])].toSorted(), skipped: walk.skipped }
}

/** The text files in another encoding, in which only ASCII matches as it is. */
export function listNotUtf8(walk: Walk): Promise<string[]> {
  return walk.list(['--files-with-matches', `--regexp=${INVALID_UTF8}`])
}

export function isAscii(text: string): boolean {
  return !/\P{ASCII}/u.test(text)
}
