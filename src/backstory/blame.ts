/** `git blame` of a commit, seeing through formatting. */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { LineRange } from '../text/mapping.ts'
import { git, GitError, type GitPlace, type ObjectReader } from './git.ts'

export const IGNORE_FILE = '.git-blame-ignore-revs'
/** Two versions of the file are read for each commit that is checked for changing only its layout. */
const MOST_COMMITS_CHECKED = 6
const FORMATTING_SUBJECT = /format|style|prettier|white ?space|wrap|reflow|lint|fmt|indent|black|tidy|cosmetic/i
const MOST_ROUNDS = 3

/** Where a line of the blamed commit was last changed. */
export interface BlamedLine {
  readonly sha: string
  /** Its path and its zero-based line in that commit. */
  readonly path: string
  readonly line: number
}

interface BlamedCommit {
  author?: string
  summary?: string
  path?: string
  /** The parent's version of the file, as an object's name. */
  previous?: string
}

export interface Blame {
  /** By zero-based line. */
  readonly lines: ReadonlyMap<number, BlamedLine>
  readonly commits: ReadonlyMap<string, BlamedCommit>
}

export interface BlameTarget {
  readonly head: string
  readonly path: string
  readonly ranges: readonly LineRange[]
}

export async function blame(place: GitPlace, { head, path, ranges }: BlameTarget, options: readonly string[]): Promise<Blame> {
  const limits = ranges.flatMap(({ from, to }) => ['-L', `${from + 1},${to}`])
  const output = await git(place, ['blame', '--incremental', '--no-textconv', '--encoding=UTF-8', '-w', ...options, ...limits, head, '--', path])
  const lines = new Map<number, BlamedLine>()
  const commits = new Map<string, BlamedCommit>()
  let entry: { sha: string; source: number; result: number; count: number } | undefined
  for (const row of output.split('\n')) {
    const space = row.indexOf(' ')
    const [key, value] = [row.slice(0, space), row.slice(space + 1)]
    if (!entry) {
      const [source = 0, result = 0, count = 0] = value.split(' ').map(Number)
      if (row) entry = { sha: key, source, result, count }
      if (row && !commits.has(key)) commits.set(key, {})
      continue
    }
    const commit = commits.get(entry.sha)!
    if (key === 'author' || key === 'summary') commit[key] = value
    else if (key === 'previous') commit.previous = `${value.slice(0, value.indexOf(' '))}:${unquote(value.slice(value.indexOf(' ') + 1))}`
    else if (key === 'filename') {
      // This row ends every entry.
      commit.path = unquote(value)
      for (let offset = 0; offset < entry.count; offset++) lines.set(entry.result - 1 + offset, { sha: entry.sha, path: commit.path, line: entry.source - 1 + offset })
      entry = undefined
    }
  }
  return { lines, commits }
}

/** The options that skip the commits which the repository lists. */
export function ignoreOptions(top: string): string[] {
  return statSync(join(top, IGNORE_FILE), { throwIfNoEntry: false })?.isFile() ? ['--ignore-revs-file', IGNORE_FILE] : []
}

/** `-w` does not see through wrapping, so a commit that only rewrapped the file is skipped by name. `skips` says whether any commit may have been. */
export async function blameThroughLayout(place: GitPlace, objects: ObjectReader, target: BlameTarget, missing: string[]): Promise<Blame & { skips: boolean }> {
  let options = ignoreOptions(place.top)
  let result = await blame(place, target, ['-M', ...options]).catch(async (error: unknown) => {
    if (!(error instanceof GitError) || !/object name/.test(error.message)) throw error
    // A list that the configuration names is missing, or a list is malformed.
    const fallback = ['--no-ignore-revs-file', ...options]
    const mended = await blame(place, target, ['-M', ...(options = fallback)]).catch(() => undefined)
    if (mended) return mended
    missing.push(`${IGNORE_FILE} is not applied: ${error.message}.`)
    return blame(place, target, ['-M', ...(options = ['--no-ignore-revs-file'])])
  })
  const checked = new Set<string>()
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const unchecked = [...result.commits].filter(([sha, commit]) => commit.previous && !checked.has(sha))
    const suspects = unchecked.length <= MOST_COMMITS_CHECKED ? unchecked : unchecked.filter(([, commit]) => FORMATTING_SUBJECT.test(commit.summary ?? ''))
    const skipped = await Promise.all(
      suspects.slice(0, MOST_COMMITS_CHECKED).map(async ([sha, { path, previous }]) => {
        checked.add(sha)
        const [before, after] = await Promise.all([objects.read(previous!), objects.read(`${sha}:${path}`)])
        return before && after && differOnlyInBlanks(before.bytes, after.bytes) ? ['--ignore-rev', sha] : []
      }),
    )
    if (skipped.flat().length === 0) break
    result = await blame(place, target, ['-M', ...(options = [...options, ...skipped.flat()])])
  }
  return { ...result, skips: options.length > 0 }
}

function differOnlyInBlanks(left: Buffer, right: Buffer): boolean {
  for (let one = 0, other = 0; ; one++, other++) {
    while (one < left.length && left[one]! <= 0x20) one++
    while (other < right.length && right[other]! <= 0x20) other++
    if (one === left.length || other === right.length) return one === left.length && other === right.length
    if (left[one] !== right[other]) return false
  }
}

const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' }

/** With `core.quotePath` off, only ASCII is ever escaped. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name
  return name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, (_, code: string) => (code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code)))
}
