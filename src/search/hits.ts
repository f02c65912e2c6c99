/** Finds which lines of which files match, and where in them. The text of the rows comes from our own reading of each file. */
import { yieldIfBusy } from '../event-loop.ts'
import type { Span } from '../text/spans.ts'
import { escapeRegExp } from '../text/words.ts'
import { matchesIn, readReports, type FileReport } from './reports.ts'
import { NO_BOM, probe, skipAllWide, wideFlags } from './utf16.ts'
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
  const regex = query.literal ? escapeRegExp(query.pattern) : query.pattern
  const wide = paths ? [] : wideFlags(regex)
  // Without `--text`, ripgrep takes a NUL for the end of a file or of a line.
  const flags = ['--text', ...flagsFor(regex, query), ...(wide ?? [])]
  const [{ reports, totals }] = await Promise.all([
    firstPass(walk, query, flags, paths),
    wide ? undefined : skipAllWide(walk),
  ])

  const files = new Map<string, FileHits>()
  const binaries: string[] = []
  const unlocated: string[] = []
  let hitsLeft = query.keep
  for (const path of [...totals.keys()].toSorted()) {
    await yieldIfBusy()
    const kind = probe(path)
    if (kind === 'wide') walk.skipped.add(path, NO_BOM)
    if (kind === 'binary') binaries.push(path)
    if (kind !== 'text') continue
    if (!reports.has(path) && hitsLeft > 0) unlocated.push(path)
    const total = totals.get(path)!
    hitsLeft -= total
    files.set(path, { total, hits: () => matchesIn(reports.get(path), query) })
  }
  const second = await readReports(
    walk,
    [`--max-count=${query.keep}`, ...flags],
    unlocated,
    MAX_REPORT_LENGTH,
  )
  for (const [path, report] of second.reports) reports.set(path, report)
  return { files, binaries }
}

/** How many hits each file has and, unless there are very many, where they are. */
async function firstPass(
  walk: Walk,
  { keep, multiline }: Query,
  flags: readonly string[],
  paths: readonly string[] | undefined,
): Promise<{ totals: Map<string, number>; reports: Map<string, FileReport> }> {
  const first = keep > 0 && (await readReports(walk, flags, paths, MAX_FIRST_REPORT_LENGTH))
  if (!first || !first.isWhole) {
    const counting = multiline ? '--count-matches' : '--count'
    return { totals: await countHits(walk, [counting, ...flags], paths), reports: new Map() }
  }
  const totals = new Map<string, number>()
  for (const [path, { lines, matches }] of first.reports)
    totals.set(path, multiline ? matches : lines)
  return { totals, reports: first.reports }
}

function flagsFor(regex: string, { ignoreCase, multiline, encoding }: Query): string[] {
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
  await walk.run(['--null', '--with-filename', ...flags], (chunk) => void (output += chunk), paths)
  const totals = new Map<string, number>()
  // A record is `path NUL number LF`. A path may hold an LF.
  for (const [, printed, total] of output.matchAll(/([^\0]+)\0(\d+)\r?\n/gy)) {
    const path = walk.take(printed!)
    if (path !== undefined) totals.set(path, Number(total))
  }
  return totals
}
