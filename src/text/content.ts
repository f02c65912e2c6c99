import { hash } from 'node:crypto'
import { dataViewOf, fingerprint } from './fingerprint.ts'
import { firstIndex } from './line-map.ts'

export type Ending = '' | '\n' | '\r\n'
export type MarkedEncoding = 'utf-8' | 'utf-16le' | 'utf-16be'

const LINE_FEED = 0x0a
const CARRIAGE_RETURN = 0x0d
const ENDINGS: readonly Ending[] = ['', '\n', '\r\n']
const SEARCHED_CHUNK_BYTES = 64 * 1024

/**
 * The immutable bytes of a file, seen as lines. A line ends at LF or CRLF and nowhere else; a BOM belongs to no line.
 * The lines follow from the bytes alone, so anchors, the journal and undo work without knowing an encoding.
 */
export class Content {
  #bytes: Buffer | (() => Buffer)
  #starts: Uint32Array | undefined
  #fingerprints: Float64Array | undefined
  #digest: string | undefined

  /** A stored copy comes with its digest and a function that loads it, since most questions about history need no bytes. */
  constructor(bytes: Buffer | (() => Buffer), digest?: string) {
    this.#bytes = bytes
    this.#digest = digest
  }

  get bytes(): Buffer {
    if (typeof this.#bytes === 'function') this.#bytes = this.#bytes()
    return this.#bytes
  }

  /** The encoding that the BOM names. */
  get bom(): MarkedEncoding | undefined {
    return bomOf(this.bytes)
  }

  get bomLength(): number {
    const { bom } = this
    if (bom === undefined) return 0
    return bom === 'utf-8' ? 3 : 2
  }

  /** The byte offset of each line, then the file's length. */
  get starts(): Uint32Array {
    return (this.#starts ??= this.#findStarts())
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
    return (this.#fingerprints ??= this.#findFingerprints())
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
    return textEndOf(this.bytes, this.bom, this.starts[line]!, this.starts[line + 1]!)
  }

  ending(line: number): Ending {
    const units = (this.starts[line + 1]! - this.textEnd(line)) / unitSizeOf(this.bom)
    return ENDINGS[units]!
  }

  /** The ending for a new line at `line`: that of the line there, else of the nearest one above. */
  endingNear(line: number): '\n' | '\r\n' {
    for (let candidate = Math.min(line, this.lineCount - 1); candidate >= 0; candidate--) {
      const ending = this.ending(candidate)
      if (ending) return ending
    }
    return '\n'
  }

  /** The ending of all lines that have one. Undefined if they differ, or there is none. */
  get onlyEnding(): '\n' | '\r\n' | undefined {
    const first = this.lineCount > 0 ? this.ending(0) : ''
    for (let line = 1; line < this.lineCount; line++)
      if ((this.ending(line) || first) !== first) return undefined
    return first || undefined
  }

  /** Whether the two can hold each other's lines as they are. A BOM of UTF-8 makes no difference, but UTF-16 does. */
  sharesUnitsWith(other: Content): boolean {
    return this.bom === other.bom || (this.bomLength !== 2 && other.bomLength !== 2)
  }

  get lacksFinalNewline(): boolean {
    return this.lineCount > 0 && this.ending(this.lineCount - 1) === ''
  }

  equals(other: Content): boolean {
    if (this.#digest && other.#digest) return this.#digest === other.#digest
    return this === other || this.bytes.equals(other.bytes)
  }

  /** Lines as a string in which ASCII reads right, whatever the encoding. `rawBytes` turns it back into the same bytes. */
  rawText(from: number, to: number): string {
    const bytes = this.slice(from, to)
    if (unitSizeOf(this.bom) === 1) return bytes.toString('latin1')
    const units = Buffer.from(bytes.subarray(0, bytes.length & ~1))
    return (this.bom === 'utf-16be' ? units.swap16() : units).toString('utf16le')
  }

  rawBytes(text: string): Buffer {
    const bytes = Buffer.from(text, unitSizeOf(this.bom) === 1 ? 'latin1' : 'utf16le')
    return this.bom === 'utf-16be' ? bytes.swap16() : bytes
  }

  #findStarts(): Uint32Array {
    const { bytes, bom, bomLength } = this
    const size = unitSizeOf(bom)
    const starts = [bomLength]
    // Searching a string is several times as fast as searching a Buffer, each call of which leaves JavaScript.
    for (let offset = bomLength; offset < bytes.length; offset += SEARCHED_CHUNK_BYTES) {
      const chunk = bytes.toString('latin1', offset, offset + SEARCHED_CHUNK_BYTES)
      for (let at = chunk.indexOf('\n'); at !== -1; at = chunk.indexOf('\n', at + 1)) {
        const unitStart = (offset + at) & -size
        if (
          size === 1 ||
          (unitStart + size <= bytes.length && unitAt(bytes, bom, unitStart) === LINE_FEED)
        )
          starts.push(unitStart + size)
      }
    }
    if (starts.at(-1)! < bytes.length) starts.push(bytes.length)
    return new Uint32Array(starts)
  }

  #findFingerprints(): Float64Array {
    const { bytes, bom, starts, lineCount } = this
    const view = dataViewOf(bytes)
    const fingerprints = new Float64Array(lineCount)
    for (let line = 0; line < lineCount; line++) {
      const start = starts[line]!
      fingerprints[line] = fingerprint(view, start, textEndOf(bytes, bom, start, starts[line + 1]!))
    }
    return fingerprints
  }
}

export const EMPTY_CONTENT = new Content(Buffer.alloc(0))

function bomOf(bytes: Buffer): MarkedEncoding | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8'
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be'
  return undefined
}

/** Bytes in a line feed: 2 in UTF-16. */
function unitSizeOf(bom: MarkedEncoding | undefined): number {
  return bom === undefined || bom === 'utf-8' ? 1 : 2
}

function unitAt(bytes: Buffer, bom: MarkedEncoding | undefined, offset: number): number {
  if (unitSizeOf(bom) === 1) return bytes[offset]!
  return bom === 'utf-16le' ? bytes.readUInt16LE(offset) : bytes.readUInt16BE(offset)
}

function textEndOf(
  bytes: Buffer,
  bom: MarkedEncoding | undefined,
  start: number,
  end: number,
): number {
  const size = unitSizeOf(bom)
  if (end - size < start || unitAt(bytes, bom, end - size) !== LINE_FEED) return end
  const isCrLf = end - 2 * size >= start && unitAt(bytes, bom, end - 2 * size) === CARRIAGE_RETURN
  return isCrLf ? end - 2 * size : end - size
}
