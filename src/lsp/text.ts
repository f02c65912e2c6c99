/** A document as a server sees it. The protocol ends a line at a lone CR too, so its positions are not always ours. */
import { fileURLToPath, pathToFileURL } from 'node:url'
import type * as protocol from 'vscode-languageserver-protocol'
import type { Document } from '../text/document.ts'
import { firstIndex } from '../text/line-map.ts'
import type { Position } from '../text/spans.ts'

/** TypeScript counts these as line breaks, against the protocol. As spaces they leave every position as it is. */
const SEPARATORS = /[\u2028\u2029]/g

export class ServerText {
  readonly document: Document
  /** With no BOM, and LF for CRLF. */
  readonly text: string
  /** Whether `text` differs from the file in more than that. */
  readonly isMasked: boolean
  #cachedStarts: number[] | undefined
  #cachedProtocolStarts: number[] | undefined

  constructor(document: Document) {
    this.document = document
    const text = document.text()
    this.text = text.replace(SEPARATORS, ' ')
    this.isMasked = this.text !== text
  }

  toProtocol({ line, column }: Position): protocol.Position {
    if (!this.text.includes('\r')) return { line, character: column }
    const position = positionAt(this.#protocolLineStarts, this.#lineStarts[line]! + column)
    return { line: position.line, character: position.column }
  }

  fromProtocol(position: protocol.Position): Position {
    return this.positionAt(this.offsetOf(position))
  }

  /** As the protocol asks, a position past the end of its line, or of the text, means that end. */
  offsetOf({ line, character }: protocol.Position): number {
    const start = this.#protocolLineStarts[line]
    if (start === undefined) return this.text.length
    const next = this.#protocolLineStarts[line + 1]
    const end =
      next === undefined
        ? this.text.length
        : next - (this.text.startsWith('\r\n', next - 2) ? 2 : 1)
    return Math.min(start + character, end)
  }

  positionAt(offset: number): Position {
    return positionAt(this.#lineStarts, offset)
  }

  /** Our line for a position of the server's. The end of the text counts as the last line. */
  lineOf(position: protocol.Position): number {
    const line = this.text.includes('\r') ? this.fromProtocol(position).line : position.line
    return Math.max(0, Math.min(line, this.document.lineCount - 1))
  }

  get #lineStarts(): number[] {
    this.#cachedStarts ??= lineStarts(this.text, /\n/g)
    return this.#cachedStarts
  }

  /** The same table, unless the text holds a lone CR. */
  get #protocolLineStarts(): number[] {
    this.#cachedProtocolStarts ??= this.text.includes('\r')
      ? lineStarts(this.text, /\r\n?|\n/g)
      : this.#lineStarts
    return this.#cachedProtocolStarts
  }
}

/** Offsets in UTF-16 units, which the protocol counts in. A `Content` has its own table, in bytes. */
function lineStarts(text: string, lineBreak: RegExp): number[] {
  return [0, ...Array.from(text.matchAll(lineBreak), (match) => match.index + match[0].length)]
}

function positionAt(starts: readonly number[], offset: number): Position {
  const line = firstIndex(starts.length, (index) => starts[index]! > offset) - 1
  return { line, column: offset - starts[line]! }
}

export function uriOf(path: string): string {
  return pathToFileURL(path).href
}

/** Undefined for what is no file of this machine. Servers spell the URI of one file in many ways, so only paths are compared. */
export function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri).replace(/^[a-z]:/, (drive) => drive.toUpperCase())
  } catch {
    return undefined
  }
}
