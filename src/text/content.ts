import { hash } from 'node:crypto'
import { dataViewOf, fingerprint } from './fingerprint.ts'
import { firstIndex } from './line-map.ts'

export type Ending = '' | '\n' | '\r\n'
export type MarkedEncoding = 'utf-8' | 'utf-16le' | 'utf-16be'

const LINE_FEED = 0x0a
const CARRIAGE_RETURN = 0x0d
const SEARCHED_CHUNK_BYTES = 64 * 1024

/**
 * The immutable bytes of a file, seen as lines. A line ends at LF or CRLF and nowhere else; a BOM belongs to no line.
 * The lines follow from the bytes alone, so anchors, the journal and undo work without knowing an encoding.
 */
export class Content {
  readonly bytes: Buffer
  /** The encoding that the BOM names. */
  readonly bom: MarkedEncoding | undefined
  readonly bomLength: number
  /** Bytes in a line feed: 2 in UTF-16. */
  readonly #unitSize: number
  #starts: Uint32Array | undefined
  #fingerprints: Float64Array | undefined
  #digest: string | undefined

  /** `relative` is another version of the file. It only saves work: lines that the two share are not split and hashed again. */
  constructor(bytes: Buffer, relative?: Content) {
    this.bytes = bytes
    this.bom = bomOf(bytes)
    this.bomLength = this.bom === undefined ? 0 : this.bom === 'utf-8' ? 3 : 2
    this.#unitSize = this.bomLength === 2 ? 2 : 1
    if (
      relative &&
      relative.#starts &&
      relative.bom === this.bom &&
      (bytes.length - relative.bytes.length) % this.#unitSize === 0
    )
      this.#inherit(relative)
  }

  /** The byte offset of each line, then the file's length. */
  get starts(): Uint32Array {
    return (this.#starts ??= this.#findStarts(this.bomLength, this.bytes.length))
  }

  get lineCount(): number {
    return this.starts.length - 1
  }

  /** SHA-256 of the bytes. */
  get digest(): string {
    return (this.#digest ??= hash('sha256', this.bytes, 'base64url'))
  }

  /** One for each line's text. Endings are left out: a line stays itself when only its ending changes. */
  get fingerprints(): Float64Array {
    return (this.#fingerprints ??= this.#fillFingerprints(
      new Float64Array(this.lineCount),
      0,
      this.lineCount,
    ))
  }

  /** The line that holds the byte at `offset`; past the end, the last line. */
  lineAt(offset: number): number {
    const { starts } = this
    return Math.max(0, firstIndex(this.lineCount, (line) => starts[line]! > offset) - 1)
  }

  /** The bytes of lines `from` up to `to`, with their endings. */
  slice(from: number, to: number): Buffer {
    return this.bytes.subarray(this.starts[from], this.starts[to])
  }

  /** The byte offset at which the line's ending begins. */
  textEnd(line: number): number {
    const start = this.starts[line]!
    const end = this.starts[line + 1]!
    const size = this.#unitSize
    if (end - size < start || this.#unitAt(end - size) !== LINE_FEED) return end
    return end - 2 * size >= start && this.#unitAt(end - 2 * size) === CARRIAGE_RETURN
      ? end - 2 * size
      : end - size
  }

  ending(line: number): Ending {
    const units = (this.starts[line + 1]! - this.textEnd(line)) / this.#unitSize
    return units === 0 ? '' : units === 1 ? '\n' : '\r\n'
  }

  /** The ending for a new line at `line`: that of the line there, else of the nearest one above. */
  endingNear(line: number): '\n' | '\r\n' {
    for (let candidate = Math.min(line, this.lineCount - 1); candidate >= 0; candidate--) {
      const ending = this.ending(candidate)
      if (ending) return ending
    }
    return '\n'
  }

  get lacksFinalNewline(): boolean {
    return this.lineCount > 0 && this.ending(this.lineCount - 1) === ''
  }

  equals(other: Content): boolean {
    return this === other || this.bytes.equals(other.bytes)
  }

  #unitAt(offset: number): number {
    if (this.#unitSize === 1) return this.bytes[offset]!
    return this.bom === 'utf-16le'
      ? this.bytes.readUInt16LE(offset)
      : this.bytes.readUInt16BE(offset)
  }

  /** The starts of the lines between two byte offsets at which lines start, then `to`. */
  #findStarts(from: number, to: number): Uint32Array {
    const size = this.#unitSize
    let starts = new Uint32Array(16 + ((to - from) >>> 5))
    let found = 0
    starts[found++] = from
    // Searching a string is several times as fast as searching a Buffer, each call of which leaves JavaScript.
    for (let offset = from; offset < to; offset += SEARCHED_CHUNK_BYTES) {
      const chunk = this.bytes.toString(
        'latin1',
        offset,
        Math.min(to, offset + SEARCHED_CHUNK_BYTES),
      )
      for (let at = chunk.indexOf('\n'); at !== -1; at = chunk.indexOf('\n', at + 1)) {
        const unitStart = (offset + at) & -size
        if (size === 2 && (unitStart + 2 > to || this.#unitAt(unitStart) !== LINE_FEED)) continue
        if (found + 2 > starts.length) {
          const grown = new Uint32Array(starts.length * 2)
          grown.set(starts)
          starts = grown
        }
        starts[found++] = unitStart + size
      }
    }
    if (starts[found - 1]! < to) starts[found++] = to
    return starts.subarray(0, found)
  }

  #fillFingerprints(fingerprints: Float64Array, from: number, to: number): Float64Array {
    const { starts } = this
    const bytes = dataViewOf(this.bytes)
    for (let line = from; line < to; line++)
      fingerprints[line] = fingerprint(bytes, starts[line]!, this.textEnd(line))
    return fingerprints
  }

  /** Takes over what `relative` knows of the lines in the bytes that both begin and end with. */
  #inherit(relative: Content): void {
    const { starts, lineCount } = relative
    const shift = this.bytes.length - relative.bytes.length
    const { head, tail } = sharedBytes(relative.bytes, this.bytes)
    const headLines = relative.lineAt(head)
    // The line break above an inherited line has to be shared too.
    const tailFrom = Math.min(
      lineCount,
      relative.lineAt(relative.bytes.length - tail + this.#unitSize) + 1,
    )
    const middle = this.#findStarts(starts[headLines]!, starts[tailFrom]! + shift)
    const tailAt = headLines + middle.length - 1
    const inherited = new Uint32Array(tailAt + lineCount - tailFrom + 1)
    inherited.set(starts.subarray(0, headLines))
    inherited.set(middle, headLines)
    for (let line = tailFrom; line <= lineCount; line++)
      inherited[tailAt + line - tailFrom] = starts[line]! + shift
    this.#starts = inherited
    if (!relative.#fingerprints) return
    const fingerprints = new Float64Array(this.lineCount)
    fingerprints.set(relative.#fingerprints.subarray(0, headLines))
    fingerprints.set(relative.#fingerprints.subarray(tailFrom), tailAt)
    this.#fingerprints = this.#fillFingerprints(fingerprints, headLines, tailAt)
  }
}

export const EMPTY_CONTENT = new Content(Buffer.alloc(0))

function bomOf(bytes: Buffer): MarkedEncoding | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8'
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be'
  return undefined
}

/** How many bytes both begin with and, of the rest, end with: exact only to a chunk, never too many. */
function sharedBytes(left: Buffer, right: Buffer): { head: number; tail: number } {
  const most = Math.min(left.length, right.length)
  const size = most > 64 * 1024 ? 4096 : 1 + (most >>> 4)
  const isShared = (leftAt: number, rightAt: number) =>
    left.compare(right, rightAt, rightAt + size, leftAt, leftAt + size) === 0
  let head = 0
  let tail = 0
  while (head + size <= most && isShared(head, head)) head += size
  while (
    head + tail + size <= most &&
    isShared(left.length - tail - size, right.length - tail - size)
  )
    tail += size
  return { head, tail }
}
