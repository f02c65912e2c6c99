import { hash } from 'node:crypto'
import { dataViewOf, fingerprint } from './fingerprint.ts'

export type Ending = '' | '\n' | '\r\n'
export type MarkedEncoding = 'utf-8' | 'utf-16le' | 'utf-16be'

const LINE_FEED = 0x0a
const CARRIAGE_RETURN = 0x0d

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

  constructor(bytes: Buffer) {
    this.bytes = bytes
    this.bom = bomOf(bytes)
    this.bomLength = this.bom === undefined ? 0 : this.bom === 'utf-8' ? 3 : 2
    this.#unitSize = this.bomLength === 2 ? 2 : 1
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
    if (this.#fingerprints) return this.#fingerprints
    const { starts } = this
    const bytes = dataViewOf(this.bytes)
    const fingerprints = new Float64Array(this.lineCount)
    for (let line = 0; line < fingerprints.length; line++) fingerprints[line] = fingerprint(bytes, starts[line]!, this.textEnd(line))
    return (this.#fingerprints = fingerprints)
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
    return end - 2 * size >= start && this.#unitAt(end - 2 * size) === CARRIAGE_RETURN ? end - 2 * size : end - size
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
    return this.bom === 'utf-16le' ? this.bytes.readUInt16LE(offset) : this.bytes.readUInt16BE(offset)
  }

  #findStarts(): Uint32Array {
    const { bytes } = this
    const size = this.#unitSize
    let starts = new Uint32Array(16 + (bytes.length >>> 5))
    let found = 0
    starts[found++] = this.bomLength
    for (let at = bytes.indexOf(LINE_FEED); at !== -1; at = bytes.indexOf(LINE_FEED, at + 1)) {
      const unitStart = at & -size
      if (size === 2 && (unitStart + 2 > bytes.length || this.#unitAt(unitStart) !== LINE_FEED)) continue
      if (found + 2 > starts.length) {
        const grown = new Uint32Array(starts.length * 2)
        grown.set(starts)
        starts = grown
      }
      starts[found++] = unitStart + size
    }
    if (starts[found - 1]! < bytes.length) starts[found++] = bytes.length
    return starts.subarray(0, found)
  }
}

export const EMPTY_CONTENT = new Content(Buffer.alloc(0))

function bomOf(bytes: Buffer): MarkedEncoding | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8'
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be'
  return undefined
}
