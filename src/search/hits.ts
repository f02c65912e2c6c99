/** Finds which lines of which files match, and where in them. The text of the rows comes from our own reading of each file. */
import { yieldIfBusy } from '../event-loop.ts'
import type { Span } from '../text/spans.ts'
import { escapeRegExp } from '../text/words.ts'
import { matchesIn, readReports, type FileReport } from './reports.ts'
import { probe, skipAllWide } from './utf16.ts'
import type { Walk } from './walk.ts'

/** Of ripgrep's report on a whole folder, at about 250 for each hit. Past that it is cheaper to count first. */
const MAX_FIRST_REPORT_LENGTH = 2_000_000
const MAX_REPORT_LENGTH = 64_000_000
/** An escape, a character class or a line break. */
const REGEX_TOKEN = /\\[^]|\[\^?\]?(?:\\[^]|\[:\w+:\]|[^\]\\])*\]|\r?\n/g

export interface Query {
  readonly pattern: string
  readonly literal: boolean
  readonly ignoreCase: boolean
  readonly multiline: boolean
  /** Decode files without a BOM as this, rather than as UTF-8. */
  readonly encoding?: string
  /** How many hits to locate, in the order of the paths. All are counted. */
  readonly keep: number
}

/** The matches of one line; with `multiline`, one match. */
export type Matches = readonly Omit<Span, 'text'>[]

export interface FileHits {
  readonly total: number
  /** The first ones. They are worked out only for the files that are shown. */
  hits(): Matches[]
}

export interface Found {
  /** By absolute path. */
  readonly files: Map<string, FileHits>
  /** Files that match, but are no text. */
  readonly binaries: string[]
}

/** Searches the walk's place, or only `paths`. */
export async function findHits(
  walk: Walk,
  query: Query,
  paths?: readonly string[],
): Promise<Found> {
  const flags = flagsFor(query)
  // Without `--binary`, ripgrep drops a file at its first NUL, and says nothing. With `--text`, it would hold a disk image's zeros as one line.
  const first =
    query.keep > 0
      ? await readReports(walk, ['--binary', ...flags], paths, MAX_FIRST_REPORT_LENGTH)
      : undefined
  const reports = first?.isWhole ? first.reports : new Map<string, FileReport>()
  const totals = first?.isWhole
    ? new Map(
        Array.from(reports, ([path, { lines, matches }]) => [
          path,
          query.multiline ? matches : lines,
        ]),
      )
    : await countHits(walk, [query.multiline ? '--count-matches' : '--count', ...flags], paths)

  const files = new Map<string, FileHits>()
  const binaries: string[] = []
  const unlocated: string[] = []
  let hitsLeft = query.keep
  for (const path of [...totals.keys()].toSorted()) {
    // ripgrep takes a NUL for a line break, so its line numbers are then not ours.
    const isLocated = reports.get(path)?.hasNul === false
    if (!isLocated) await yieldIfBusy()
    if (!isLocated && probe(path) !== 'text') {
      binaries.push(path)
      continue
    }
    if (!isLocated && hitsLeft > 0) unlocated.push(path)
    if (!isLocated) reports.delete(path)
    const total = totals.get(path)!
    hitsLeft -= total
    files.set(path, { total, hits: () => matchesIn(reports.get(path), query) })
  }
  // It takes a second pass, so it is done only where the answer would be "nowhere".
  if (files.size === 0 && !paths) await skipAllWide(walk)
  const second = await readReports(
    walk,
    ['--text', `--max-count=${query.keep}`, ...flags],
    unlocated,
    MAX_REPORT_LENGTH,
  )
  for (const [path, report] of second.reports) reports.set(path, report)
  return { files, binaries }
}

function flagsFor({ pattern, literal, ignoreCase, multiline, encoding }: Query): string[] {
  const regex = literal ? escapeRegExp(pattern) : pattern
  // A line break in the pattern stands for either ending.
  const withEndings = (token: string) =>
    /^(?:\\n|\r?\n)$/.test(token) ? String.raw`(?:\r?\n)` : token
  return [
    '--crlf',
    `--regexp=${multiline ? regex.replace(REGEX_TOKEN, withEndings) : regex}`,
    ...(multiline ? ['--multiline'] : []),
    ...(ignoreCase ? ['--ignore-case'] : []),
    ...(encoding ? [`--encoding=${encoding}`] : []),
  ]
}

async function countHits(
  walk: Walk,
  flags: readonly string[],
  paths: readonly string[] | undefined,
): Promise<Map<string, number>> {
  let output = ''
  await walk.run(
    ['--binary', '--null', '--with-filename', ...flags],
    (chunk) => void (output += chunk),
    paths,
  )
  const totals = new Map<string, number>()
  // A record is `path NUL number LF`. A path may hold an LF.
  for (const [, printed, total] of output.matchAll(/([^\0]+)\0(\d+)\r?\n/gy)) {
    const path = walk.take(printed!)
    if (path !== undefined) totals.set(path, Number(total))
  }
  return totals
}
