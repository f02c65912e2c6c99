/** Finds the origins of committed lines in git notes: first in those of `linework share`, then in git-ai's. */
import { NotesReader, type NoteEntry } from '../../system/git/notes.ts'
import { GitError, type ObjectReader } from '../../system/git/run.ts'
import type { Content } from '../../text/content.ts'
import { firstIndex } from '../../text/line-map.ts'
import { count } from '../../text/words.ts'
import type { BlamedLine } from '../git/blame.ts'
import { attributeLines } from '../lines/attribution.ts'
import { hasDistinctiveWords, hashLines, isTrackable, originOf } from '../lines/line-hashes.ts'
import { compare, sharesLines } from '../lines/trace.ts'
import type { Origin } from '../story.ts'
import { GIT_AI_REF, MAX_GIT_AI_BYTES, parseGitAiNote } from './git-ai.ts'
import {
  changeKey,
  decodeNote,
  MAX_NOTE_BYTES,
  NOTES_REF,
  prefixOf,
  timeOf,
  type Note,
} from './note.ts'

export const NOTES_REFS = [NOTES_REF, GIT_AI_REF]
/** A query reads this many of a file's notes, or two for each commit if that is more, up to the maximum. */
const USUAL_NOTES_COMPARED = 16
const MAX_NOTES_COMPARED = 128
const MAX_GIT_AI_NOTES = 100

export interface Notes {
  readonly linework?: NotesReader | undefined
  readonly gitAi?: NotesReader | undefined
  readonly compared?: Compared | undefined
}

/** What some notes say of a file. */
interface Compared {
  readonly entries: readonly NoteEntry[]
  readonly invalid: number
  /** By zero-based line. */
  readonly origins: ReadonlyMap<number, Origin>
}

export interface BlamedFile {
  readonly content: Content
  /** From the top of the work tree: its path, and those that it had before. */
  readonly paths: readonly string[]
  /** The committed lines that are asked about, zero-based, each with what blame says of it. */
  readonly lines: ReadonlyMap<number, BlamedLine | undefined>
  readonly commits: ReadonlyMap<string, { readonly date: string }>
}

/** Comparing a file with its notes needs nothing from blame, so with `ahead` that is done while blame runs. */
export async function openNotes(
  objects: ObjectReader,
  ahead?: { path: string; content: Content },
): Promise<Notes> {
  const [linework, gitAi] = await Promise.all(
    NOTES_REFS.map((ref) => NotesReader.open(objects, ref)),
  )
  if (!linework || !ahead || !isTrackable(ahead.content)) return { linework, gitAi }
  const entries = await linework.list(prefixOf(ahead.path))
  if (entries.length > USUAL_NOTES_COMPARED) return { linework, gitAi }
  return {
    linework,
    gitAi,
    compared: await compareNotes(linework, nearestInTime(entries, []), ahead.content),
  }
}

/** What could not be read is added to `missing`. */
export async function findSharedOrigins(
  { linework, gitAi, compared }: Notes,
  file: BlamedFile,
  missing: string[],
): Promise<Map<number, Origin>> {
  try {
    const [theirs, ours] = await Promise.all([
      gitAi ? fromGitAi(gitAi, file, missing) : [],
      linework && isTrackable(file.content) ? fromLinework(linework, file, compared, missing) : [],
    ])
    return new Map([...theirs, ...ours])
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    missing.push(`${error.message}, so no notes were read.`)
    return new Map()
  }
}

async function fromLinework(
  reader: NotesReader,
  file: BlamedFile,
  ahead: Compared | undefined,
  missing: string[],
): Promise<Map<number, Origin>> {
  const entries = (await Promise.all(file.paths.map((path) => reader.list(prefixOf(path))))).flat()
  const chosen = nearestInTime(
    entries,
    Array.from(file.commits.values(), ({ date }) => Date.parse(date)),
  )
  // Only a former path can have added notes to those that were compared ahead.
  const compared =
    ahead?.entries.length === entries.length
      ? ahead
      : await compareNotes(reader, chosen, file.content)
  if (compared.invalid > 0) missing.push(unreadable(compared.invalid, NOTES_REF))
  const origins = new Map([...compared.origins].filter(([line]) => file.lines.has(line)))
  if (chosen.length < entries.length && origins.size < file.lines.size)
    missing.push(
      `Of the file's ${entries.length} shared notes, the ${chosen.length} nearest in time to these commits were read. Ask about fewer lines.`,
    )
  return origins
}

async function compareNotes(
  reader: NotesReader,
  entries: readonly NoteEntry[],
  content: Content,
): Promise<Compared> {
  const texts = await Promise.all(entries.map((entry) => reader.read(entry, MAX_NOTE_BYTES)))
  const notes = texts.flatMap((text) => decodeNote(text ?? '') ?? [])
  const origins = notes.length > 0 ? originsByNotes(notes, content) : new Map()
  return { entries, invalid: entries.length - notes.length, origins }
}

/** A note is written shortly before or after the commit that holds its lines. So each commit in turn takes its nearest notes, on both sides. */
function nearestInTime(entries: readonly NoteEntry[], times: readonly number[]): NoteEntry[] {
  const sorted = entries
    .map((entry) => ({ entry, time: timeOf(entry.name) }))
    .toSorted((left, right) => left.time - right.time)
  const places = (times.length > 0 ? times : [Infinity]).map((time) =>
    firstIndex(sorted.length, (index) => sorted[index]!.time > time),
  )
  const limit = Math.min(MAX_NOTES_COMPARED, Math.max(USUAL_NOTES_COMPARED, 2 * times.length))
  const chosen = new Set<number>()
  for (let distance = 0; distance < limit; distance++)
    for (const index of places.flatMap((place) => [place - 1 - distance, place + distance]))
      if (sorted[index] && chosen.size < limit) chosen.add(index)
  return [...chosen].toSorted((left, right) => right - left).map((index) => sorted[index]!.entry)
}

/** Compares the file with each note, as with a stored version. `notes` are the newest first, which settles a tie. */
function originsByNotes(notes: readonly Note[], content: Content): Map<number, Origin> {
  const now = hashLines(content)
  const matches = notes
    .map((note) => ({ note, match: compare(note.hashes, now) }))
    .filter(({ match }) => sharesLines(match))
    .toSorted((left, right) => right.match.closeness - left.match.closeness)
  // A change may have been shared both with its prompt and without.
  const withPrompts = new Map(
    notes
      .flatMap((note) => note.origins.filter(({ prompt }) => prompt))
      .map((origin) => [changeKey(origin), origin]),
  )
  const origins = new Map<number, Origin>()
  const strengths = new Uint8Array(content.lineCount)
  const settled = new Set<string>()
  for (const { note, match } of matches) {
    // Only the closest note that knows a change speaks for it: what that one leaves out was deleted, or is a copy.
    const keys = note.origins.map(changeKey)
    const open = keys.map((key, index) =>
      settled.has(key) ? undefined : (withPrompts.get(key) ?? note.origins[index]),
    )
    for (const key of keys) settled.add(key)
    if (!open.some(Boolean)) continue
    const isClosest = match.closeness === matches[0]!.match.closeness
    const claims = attributeLines(note.hashes, now, match.pairing, isClosest)
    for (const line of linesOfLivingChanges(note, claims.lineIds, content)) {
      const origin = open[originOf(claims.lineIds[line]!) - 1]
      if (!origin || claims.strengths[line]! <= strengths[line]!) continue
      origins.set(line, origin)
      strengths[line] = claims.strengths[line]!
    }
  }
  return origins
}

/** A note may be of a branch that was never merged. So a change counts only if a distinctive line of it is here, or all of it. */
function linesOfLivingChanges({ hashes }: Note, lineIds: Float64Array, content: Content): number[] {
  const byOrigin = (ids: Float64Array) =>
    Map.groupBy(
      [...ids.keys()].filter((line) => ids[line] !== 0),
      (line) => originOf(ids[line]!),
    )
  const noted = byOrigin(hashes.lineIds)
  return [...byOrigin(lineIds)].flatMap(([origin, lines]) => {
    const isWhole = lines.length >= noted.get(origin)!.length
    return isWhole || lines.some((line) => hasDistinctiveWords(content, line)) ? lines : []
  })
}

async function fromGitAi(
  reader: NotesReader,
  { lines, commits }: BlamedFile,
  missing: string[],
): Promise<Map<number, Origin>> {
  const entries = (await Promise.all([...commits.keys()].map((sha) => reader.list(sha)))).flat()
  const notes = new Map<string, ReturnType<typeof parseGitAiNote>>()
  const texts = await Promise.all(
    entries.slice(0, MAX_GIT_AI_NOTES).map((entry) => reader.read(entry, MAX_GIT_AI_BYTES)),
  )
  for (const [index, text] of texts.entries()) {
    const entry = entries[index]!
    const date = commits.get(entry.name)?.date
    const note = date && text && parseGitAiNote(text, date)
    if (note) notes.set(entry.name, note)
  }
  if (notes.size < entries.length) missing.push(unreadable(entries.length - notes.size, GIT_AI_REF))
  const origins = new Map<number, Origin>()
  for (const [line, at] of lines) {
    const origin = at && notes.get(at.sha)?.(at.path, at.line)
    if (origin) origins.set(line, origin)
  }
  return origins
}

const unreadable = (amount: number, ref: string) =>
  `Left out ${count(amount, 'note')} of ${ref}: past a limit, damaged, or of another version.`
