/**
 * The note that `linework share` writes for one version of one file: docs/sharing.md has the format.
 * It holds a hash of each line, and is named after the file's path. So it is tied to no commit, and outlives a rebase or a squash.
 */
import { hash } from 'node:crypto'
import * as v from 'valibot'
import { clip } from '../../text/words.ts'
import { lineIdOf, type LineHashes, type TracedHashes } from '../lines/line-hashes.ts'
import type { Origin } from '../story.ts'

export const NOTES_REF = 'refs/notes/linework'
export const MAX_NOTE_BYTES = 1024 * 1024
const FORMAT = 'linework-note'
const VERSION = 1
const PATH_DIGITS = 16
const TIME_DIGITS = 8
const HASH_BYTES = Float64Array.BYTES_PER_ELEMENT
const MAX_NAME_LENGTH = 100
const MAX_PROMPT_LENGTH = 2001

/** Someone else's text: bounded, and without the characters that could move a cursor, hide words or fake a row. */
const foreignText = (maxLength: number, unwanted: RegExp) =>
  v.pipe(
    v.string(),
    v.transform((text) => clip(text, maxLength).toWellFormed().replace(unwanted, ' ')),
  )
export const foreignName = foreignText(MAX_NAME_LENGTH, /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu)
const foreignPrompt = foreignText(MAX_PROMPT_LENGTH, /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu)
const wholeNumber = v.pipe(v.number(), v.safeInteger())

const originSchema = v.object({
  agent: v.optional(foreignName),
  session: foreignName,
  turn: v.optional(wholeNumber),
  tool: foreignName,
  date: v.pipe(v.string(), v.isoTimestamp()),
  lead: v.optional(v.object({ session: foreignName, turn: wholeNumber })),
  inferred: v.optional(v.boolean()),
  prompt: v.optional(foreignPrompt),
  earlier: v.optional(foreignPrompt),
})

const noteSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    format: v.literal(FORMAT),
    version: v.literal(VERSION),
    by: foreignName,
    origins: v.array(
      v.object({ ...originSchema.entries, lines: v.array(v.tuple([wholeNumber, wholeNumber])) }),
    ),
    fingerprints: v.string(),
    normalized: v.string(),
  }),
)

/** An origin with its lines: one-based, inclusive ranges. */
export type NotedOrigin = Origin & { readonly lines: readonly (readonly [number, number])[] }

export interface Note {
  readonly origins: readonly Origin[]
  /** The origin in a line's id is its place in `origins`, counted from 1. */
  readonly hashes: TracedHashes
}

/** All of an origin that a note may hold. No other field can get into one. */
export function publicOrigin(origin: Origin, withPrompts: boolean): Origin {
  const { prompt, earlier, ...facts } = origin
  // The terminal's session has the path of its work tree in its id.
  const session = origin.session.replace(/^cli:.*/s, 'cli')
  return v.parse(originSchema, { ...facts, session, ...(withPrompts && { prompt, earlier }) })
}

/** Equal for one change, in whichever note it stands. */
export const changeKey = ({ agent, session, turn, date }: Origin): string =>
  JSON.stringify([agent, session, turn, date])

const digits = (text: string, count: number) => hash('sha256', text).slice(0, count)

/** How the names of a path's notes start. */
export const prefixOf = (path: string): string => digits(path.normalize(), PATH_DIGITS)

/** The time of the note's newest origin, in milliseconds. */
export const timeOf = (name: string): number =>
  1000 * (parseInt(name.slice(PATH_DIGITS, PATH_DIGITS + TIME_DIGITS), 16) || 0)

/** `idLength` is that of the repository's object ids. The name ends in a hash of the text, so two people's notes never conflict. */
export function encodeNote(
  { path, by, origins }: { path: string; by: string; origins: readonly NotedOrigin[] },
  { exact, normalizedHash }: LineHashes,
  idLength: number,
): { name: string; text: string } {
  const [fingerprints, normalized] = [exact, normalizedHash].map((hashes) =>
    Buffer.from(hashes.buffer, hashes.byteOffset, hashes.byteLength).toString('base64'),
  )
  const note = { format: FORMAT, version: VERSION, path, by, origins, fingerprints, normalized }
  const text = `${JSON.stringify(note)}\n`
  const newest = origins.reduce((time, { date }) => Math.max(time, Date.parse(date)), 0)
  const time = Math.floor(newest / 1000)
    .toString(16)
    .padStart(TIME_DIGITS, '0')
  return { name: (prefixOf(path) + time + digits(text, idLength)).slice(0, idLength), text }
}

/** Undefined for a note that is damaged, or of another version. */
export function decodeNote(text: string): Note | undefined {
  const { success, output: note } = v.safeParse(noteSchema, text, { abortEarly: true })
  if (!success) return undefined
  const [exact, normalizedHash] = [decodeHashes(note.fingerprints), decodeHashes(note.normalized)]
  const areHashes =
    exact.length === normalizedHash.length &&
    exact.every((value) => value >= 0 && value < Infinity) &&
    normalizedHash.every((value) => value >= 0 && Number.isSafeInteger(value))
  if (!areHashes) return undefined
  const lineIds = new Float64Array(exact.length)
  const origins: Origin[] = []
  for (const { lines, ...origin } of note.origins) {
    origins.push({ ...origin, source: 'shared', by: note.by })
    for (const [first, last] of lines) {
      for (let line = first - 1; line < last; line++) {
        // It lies outside the file, or has two origins.
        if (lineIds[line] !== 0) return undefined
        lineIds[line] = lineIdOf(origins.length, line)
      }
    }
  }
  return { origins, hashes: { exact, normalizedHash, lineIds } }
}

function decodeHashes(base64: string): Float64Array {
  const bytes = new Uint8Array(Buffer.from(base64, 'base64'))
  return new Float64Array(bytes.buffer, 0, Math.floor(bytes.length / HASH_BYTES))
}
