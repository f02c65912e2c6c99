import { isAscii, isUtf8 } from 'node:buffer'
import { LineworkError } from '../errors.ts'
import type { Content } from './content.ts'
import type { LineRange } from './line-map.ts'
import { MAX_PROBE_LENGTH } from './occurrences.ts'

interface Codec {
  readonly name: string
  decode(bytes: Buffer): string
  encode(text: string): Buffer
}

const UTF8: Codec = {
  name: 'utf-8',
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
}
/** As in git, a NUL this early marks a binary file. */
const BINARY_PROBE_BYTES = 8000
const ASCII_SAMPLE = 'a+\\~\r\n'

/** Content with its encoding: the only place where bytes become text and text becomes bytes. */
export class Document {
  /** The path as the caller knows it, for messages. */
  readonly name: string
  readonly content: Content
  readonly #codec: Codec

  private constructor(name: string, content: Content, codec: Codec) {
    this.name = name
    this.content = content
    this.#codec = codec
  }

  /** A named `encoding` must give the bytes back exactly, and yields to a BOM and, unless `isCertain`, to valid non-ASCII UTF-8. */
  static async open(
    name: string,
    content: Content,
    encoding?: string,
    isCertain = false,
  ): Promise<Document> {
    const { bytes, bom } = content
    const wide = bom === 'utf-16le' || bom === 'utf-16be'
    if (wide ? bytes[2] === 0 && bytes[3] === 0 : isBinary(content)) {
      throw new LineworkError(
        'NOT_TEXT',
        `${name} holds NUL bytes: it is binary, UTF-32, or UTF-16 without a BOM. If it is text, convert it to UTF-8 first.`,
      )
    }
    const named = wide ? bom : bom || /^utf-?8$/i.test(encoding ?? '') ? undefined : encoding
    if (!wide && (named === undefined ? isUtf8(bytes) : !isCertain && looksLikeUtf8(content)))
      return new Document(name, content, UTF8)
    if (named === undefined) {
      const remedy = bom
        ? 'It has a UTF-8 BOM, so fix that line with another tool.'
        : 'Read it with `encoding`, such as "gbk", "shift_jis" or "windows-1252".'
      throw new LineworkError(
        'ENCODING',
        `${name} is not valid UTF-8 at line ${firstInvalidLine(content) + 1}. ${remedy}`,
      )
    }
    const codec = await loadCodec(named)
    if (!wide && codec.encode(ASCII_SAMPLE).toString('latin1') !== ASCII_SAMPLE) {
      throw new LineworkError(
        'ENCODING',
        `The encoding "${named}" does not extend ASCII. UTF-16 needs a BOM and no \`encoding\`.`,
      )
    }
    const body = bytes.subarray(content.bomLength)
    if (!codec.encode(codec.decode(body)).equals(body)) {
      throw new LineworkError(
        'ENCODING',
        `${name} is not valid ${named}. ${wide ? 'Fix it with another tool.' : 'Try another `encoding`; "latin1" keeps any bytes.'}`,
      )
    }
    return new Document(name, content, codec)
  }

  get encoding(): string {
    return this.#codec.name
  }

  get lineCount(): number {
    return this.content.lineCount
  }

  line(index: number): string {
    return this.#codec.decode(
      this.content.bytes.subarray(this.content.starts[index], this.content.textEnd(index)),
    )
  }

  /** Lines `from` up to `to`, without their endings. */
  lines(from = 0, to = this.lineCount): string[] {
    if (to <= from) return []
    const lines = this.text(from, to).split('\n')
    lines.length = to - from
    return lines
  }

  /** Lines `from` up to `to`, each ending as LF. */
  text(from = 0, to = this.lineCount): string {
    return this.#codec.decode(this.content.slice(from, to)).replaceAll('\r\n', '\n')
  }

  /** Narrows `range` to lines that hold every occurrence of `text`, by searching the bytes for the start of its longest line. Empty if that is not there. */
  narrow(range: LineRange, text: string): LineRange {
    const lines = text.split('\n')
    const needle = this.#codec
      .encode(lines.reduce((longest, line) => (line.length > longest.length ? line : longest)))
      .subarray(0, MAX_PROBE_LENGTH)
    const bytes = this.content.slice(range.from, range.to)
    const first = bytes.indexOf(needle)
    if (first === -1) return { from: range.from, to: range.from }
    const lineAt = (offset: number) =>
      this.content.lineAt(this.content.starts[range.from]! + offset)
    return {
      from: Math.max(range.from, lineAt(first) - lines.length),
      to: Math.min(range.to, lineAt(bytes.lastIndexOf(needle)) + lines.length),
    }
  }

  /** All of it, with its BOM and its own endings: what `encode` turns back into the same bytes. */
  verbatim(): string {
    return this.#codec.decode(this.content.bytes)
  }

  /** Refuses text that the file's encoding cannot hold, rather than write `?` or U+FFFD. */
  encode(text: string): Buffer {
    const codec = this.#codec
    if (!text.isWellFormed())
      throw new LineworkError(
        'ENCODING',
        `The new text for ${this.name} holds half a surrogate pair. Send the whole character.`,
      )
    const bytes = codec.encode(text)
    if (codec === UTF8 || codec.decode(bytes) === text) return bytes
    const character = Array.from(text).find(
      (candidate) => codec.decode(codec.encode(candidate)) !== candidate,
    )
    throw new LineworkError(
      'ENCODING',
      `${this.name} is ${codec.name}, which cannot hold "${character}". Use another character or an escape.`,
    )
  }

  /** Other content in the same encoding. */
  withContent(content: Content): Document {
    return new Document(this.name, content, this.#codec)
  }
}

/** Valid UTF-8 beyond ASCII, which text in another encoding rarely is. */
export function looksLikeUtf8({ bytes }: Content): boolean {
  return isUtf8(bytes) && !isAscii(bytes)
}

export function isBinary(content: Content): boolean {
  return content.bomLength !== 2 && content.bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)
}

async function loadCodec(name: string): Promise<Codec> {
  // The library follows browsers in reading Latin-1 as Windows-1252, which would write bytes that Latin-1 does not have.
  if (/^(?:latin-?1|iso-?8859-?1|binary)$/i.test(name))
    return {
      name,
      decode: (bytes) => bytes.toString('latin1'),
      encode: (text) => Buffer.from(text, 'latin1'),
    }
  const { default: iconv } = await import('iconv-lite')
  if (!iconv.encodingExists(name))
    throw new LineworkError(
      'ENCODING',
      `Unknown encoding "${name}". Use a name such as "gbk", "shift_jis" or "latin1".`,
    )
  return {
    name,
    decode: (bytes) => iconv.decode(bytes, name, { stripBOM: false }),
    encode: (text) => iconv.encode(text, name),
  }
}

function firstInvalidLine(content: Content): number {
  let line = 0
  while (line < content.lineCount - 1 && isUtf8(content.slice(line, line + 1))) line++
  return line
}
