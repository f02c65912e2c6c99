/** From text or bytes to a `Patch`. */
import { LineworkError } from '../../errors.ts'
import { withoutSelfLinks } from '../../system/files/paths.ts'
import { Content } from '../../text/content.ts'
import { malformed, type Patch } from '../model.ts'
import { isEnvelope, readEnvelopes } from './envelope.ts'
import { Reader } from './reader.ts'
import { readUnified, type ParseOptions } from './unified.ts'

export const MAX_PATCH_BYTES = 128 * 1024 * 1024
const MAX_PATCH_LINES = 5_000_000
const MAX_NOTES = 20
/** Why a text that was meant as a patch shows no changes. */
const UNREAD: readonly (readonly [RegExp, string])[] = [
  [/\[[\d;]{1,20}m@@/, 'It has colour codes: make it with --no-color.'],
  [/\r(?:@@|\*\*\* )/, 'Its lines end in a lone CR: save it with LF or CRLF.'],
  [/\\n(?:@@|\*\*\* )/, 'Its line breaks are written as \\n: send real ones.'],
  [/\n[ \t>]{1,40}@@/, 'It is indented or quoted: start its lines at the margin.'],
]

export function readPatch(given: string | Uint8Array, options: ParseOptions = {}): Patch {
  const text = byteStringOf(given)
  const reader = new Reader(text)
  const format = isEnvelope(reader) ? 'begin-patch' : 'unified'
  const readFiles = format === 'unified' ? readUnified : readEnvelopes
  const hasLostBreaks = !reader.has(1) && /\r.|\\n/.test(text)
  const read = hasLostBreaks ? [] : readFiles(reader, options)
  if (read.length === 0) {
    const remedy =
      UNREAD.find(([sign]) => sign.test(text))?.[1] ??
      'Send a unified diff with "---", "+++" and "@@" lines, or a "*** Begin Patch" block.'
    throw new LineworkError('PATCH_MALFORMED', `The patch holds no changes. ${remedy}`)
  }
  const checked = (name: string, patchLine: number) => {
    if (/\/\.?$/.test(name)) throw malformed(patchLine, `${name} names a folder. Name a file.`)
    // No real name holds two slashes in a row.
    const meant = name.includes('://') ? withoutSelfLinks(name) : name
    if (meant !== name) reader.notes.push(`Took the link ${name} to mean ${meant}.`)
    return meant
  }
  const files = read.map((file) => ({
    ...file,
    oldPath: checked(file.oldPath, file.patchLine),
    newPath: checked(file.newPath, file.patchLine),
  }))
  return { format, files, notes: shorten([...new Set(reader.notes)]) }
}

/** Keeps a list of notes within what anyone would read. */
export function shorten(notes: readonly string[]): string[] {
  return notes.length <= MAX_NOTES
    ? [...notes]
    : [...notes.slice(0, MAX_NOTES), `And ${notes.length - MAX_NOTES} more such notes.`]
}

function byteStringOf(given: string | Uint8Array): string {
  if (typeof given !== 'string' && !(given instanceof Uint8Array))
    throw new LineworkError('BAD_ARGUMENTS', 'The patch must be a string or bytes.')
  if (typeof given === 'string' && !given.isWellFormed())
    throw new LineworkError('ENCODING', 'The patch holds half a surrogate pair. Send both halves.')
  const content = new Content(Buffer.from(given))
  const { length } = content.bytes
  if (length > MAX_PATCH_BYTES || (length > MAX_PATCH_LINES && content.lineCount > MAX_PATCH_LINES))
    throw patchTooLarge()
  // Windows PowerShell saves redirected output as UTF-16.
  const bytes =
    content.bomLength === 2
      ? Buffer.from(new TextDecoder(content.bom).decode(content.bytes))
      : content.bytes.subarray(content.bomLength)
  return bytes.toString('latin1')
}

export function patchTooLarge(): LineworkError {
  return new LineworkError(
    'TOO_LARGE',
    `The patch is over the limit of ${MAX_PATCH_BYTES >> 20} MiB or ${MAX_PATCH_LINES / 1e6} million lines. Split it.`,
  )
}
