/** `GIT binary patch`: deflated data in base 85, either the whole file or a delta as in gitformat-pack(5). */
import { deflateSync, inflateSync } from 'node:zlib'
import { LineworkError } from '../errors.ts'
import { MAX_FILE_BYTES } from '../system/files/port.ts'
import { hasBlobId } from '../system/git/objects.ts'
import { toBytes, type BinaryHunk } from './model.ts'
import type { Reader } from './parse/reader.ts'

const DIGITS =
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~'
const DIGIT_VALUES = Int8Array.from({ length: 256 }, (_, code) =>
  DIGITS.indexOf(String.fromCharCode(code)),
)
/** A row starts with a letter for its length in bytes: A is 1 and z is 52. */
const LENGTHS = DIGITS.slice(10, 62)

/** Under `core.autocrlf`, or `eol=crlf`, the id of a text file is that of its LF form. */
export function hasTextId(bytes: Buffer, id: string | undefined): boolean {
  if (hasBlobId(bytes, id)) return true
  const asLf = () => toBytes(bytes.toString('latin1').replaceAll('\r\n', '\n'))
  return bytes.includes('\r\n') && hasBlobId(asLf(), id)
}

export function readBinaryHunk(reader: Reader): BinaryHunk | undefined {
  const header = /^(literal|delta) (\d{1,16})$/.exec(reader.peek())
  if (!header) return undefined
  const size = Number(header[2])
  if (size > MAX_FILE_BYTES) throw tooLarge()
  const pieces: Buffer[] = []
  for (reader.at++; reader.peek() && !/^(?:```+|EOF)$/.test(reader.peek()); reader.at++) {
    const piece = decodeRow(reader.peek())
    if (!piece) throw reader.error('is damaged data. Make the patch again with git diff --binary.')
    pieces.push(piece)
  }
  reader.skipBlanks()
  return { method: header[1] as BinaryHunk['method'], size, deflated: Buffer.concat(pieces) }
}

function decodeRow(row: string): Buffer | undefined {
  const length = LENGTHS.indexOf(row[0]!) + 1
  const words = Math.ceil(length / 4)
  if (length === 0 || row.length !== 1 + words * 5) return undefined
  const bytes = Buffer.allocUnsafe(words * 4)
  for (let word = 0; word < words; word++) {
    let value = 0
    for (let digit = 1; digit <= 5; digit++) {
      const digitValue = DIGIT_VALUES[row.charCodeAt(word * 5 + digit)]!
      if (digitValue < 0) return undefined
      value = value * 85 + digitValue
    }
    if (value > 0xffffffff) return undefined
    bytes.writeUInt32BE(value, word * 4)
  }
  return bytes.subarray(0, length)
}

export function literalHunk(bytes: Buffer): BinaryHunk {
  return { method: 'literal', size: bytes.length, deflated: deflateSync(bytes) }
}

export function formatBinaryHunk({ method, size, deflated }: BinaryHunk): string {
  let text = `${method} ${size}\n`
  for (let at = 0; at < deflated.length; at += LENGTHS.length) {
    const length = Math.min(LENGTHS.length, deflated.length - at)
    const padded = Buffer.concat([deflated.subarray(at, at + length)], Math.ceil(length / 4) * 4)
    const row = [LENGTHS[length - 1]]
    for (let word = 0; word < padded.length; word += 4) {
      for (let power = 4; power >= 0; power--)
        row.push(DIGITS[Math.floor(padded.readUInt32BE(word) / 85 ** power) % 85])
    }
    text += `${row.join('')}\n`
  }
  return `${text}\n`
}

/** Undefined if the data is damaged, or is a delta over other bytes than `base`. */
export function applyBinaryHunk(
  { method, size, deflated }: BinaryHunk,
  base: Buffer,
): Buffer | undefined {
  let data: Buffer
  try {
    data = inflateSync(deflated, { maxOutputLength: size + 1 })
  } catch {
    return undefined
  }
  if (data.length !== size) return undefined
  return method === 'literal' ? data : applyGitDelta(data, base)
}

function applyGitDelta(delta: Buffer, base: Buffer): Buffer | undefined {
  let at = 0
  const readSize = () => {
    let size = 0
    for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 128) {
      byte = delta[at++] ?? 0
      size += (byte & 0x7f) * scale
    }
    return size
  }
  /** Each set bit says that the byte of that rank is present. */
  const readSparse = (bits: number) => {
    let value = 0
    for (let rank = 0; bits >> rank; rank++)
      if (bits & (1 << rank)) value += (delta[at++] ?? 0) * 256 ** rank
    return value
  }
  if (readSize() !== base.length) return undefined
  const size = readSize()
  if (!(size <= MAX_FILE_BYTES)) throw tooLarge()
  const result = Buffer.alloc(size)
  let written = 0
  while (at < delta.length) {
    const command = delta[at++]!
    const isCopy = command >= 0x80
    const from = isCopy ? readSparse(command & 0x0f) : at
    const length = isCopy ? readSparse((command >> 4) & 0x07) || 0x10000 : command
    const source = isCopy ? base : delta
    if (length === 0 || from + length > source.length || written + length > size) return undefined
    written += source.copy(result, written, from, from + length)
    if (!isCopy) at += length
  }
  return written === size && at === delta.length ? result : undefined
}

function tooLarge(): LineworkError {
  return new LineworkError(
    'TOO_LARGE',
    `A binary file in the patch is over the limit of ${MAX_FILE_BYTES >> 20} MiB. Use git apply for it.`,
  )
}
