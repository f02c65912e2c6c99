/** UTF-16 without a BOM is binary to ripgrep and to us, and no pattern matches in it. This finds such files, so that a search can name them. */
import { yieldIfBusy } from '../event-loop.ts'
import { Content } from '../text/content.ts'
import { isBinary } from '../text/document.ts'
import { readStart } from './read-start.ts'
import type { Walk } from './walk.ts'

/** Why such a file is skipped. */
export const NO_BOM = 'UTF-16 without a BOM; convert it to UTF-8'

const PROBE_BYTES = 8192
/** With `--text`, ripgrep holds each line whole, and a larger file may be one line of zeros. */
const FINDS_NUL = [
  '--files-with-matches',
  '--text',
  '--max-filesize=16M',
  String.raw`--regexp=\x00`,
]

/** Adds every such file to the walk's skipped ones. */
export async function skipAllWide(walk: Walk): Promise<void> {
  for (const path of await walk.list(FINDS_NUL)) {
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
