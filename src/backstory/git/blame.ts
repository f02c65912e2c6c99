/** Runs `git blame` on a commit, and reads its incremental format. */
import { git, type GitPlace } from '../../system/git/run.ts'
import { unquoteName } from '../../text/git-quoting.ts'
import type { LineRange } from '../../text/line-map.ts'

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
  /** The parent, and the file's path there. */
  previous?: { head: string; path: string }
}

export interface Blame {
  /** By zero-based line. A line that is older than the excluded commits has none. */
  readonly lines: Map<number, BlamedLine>
  readonly commits: Map<string, BlamedCommit>
}

export interface BlameTarget {
  readonly head: string
  readonly path: string
  /** With none, the whole file. */
  readonly ranges: readonly LineRange[]
  /** Blame stops at these commits. */
  readonly excluded?: readonly string[]
}

export async function blame(
  place: GitPlace,
  { head, path, ranges, excluded = [] }: BlameTarget,
  options: readonly string[],
): Promise<Blame> {
  const limits = ranges.flatMap(({ from, to }) => ['-L', `${from + 1},${to}`])
  const output = await git(place, [
    'blame',
    '--incremental',
    '--no-textconv',
    '--encoding=UTF-8',
    '--root',
    '-w',
    ...options,
    ...limits,
    ...excluded.map((sha) => `^${sha}`),
    head,
    '--',
    path,
  ])
  const lines = new Map<number, BlamedLine>()
  const commits = new Map<string, BlamedCommit>()
  const boundary = new Set<string>()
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
    if (row === 'boundary') boundary.add(entry.sha)
    else if (key === 'author' || key === 'summary') commit[key] = value
    else if (key === 'previous')
      commit.previous = {
        head: value.slice(0, value.indexOf(' ')),
        path: unquoteName(value.slice(value.indexOf(' ') + 1)),
      }
    else if (key === 'filename') {
      // This row ends every entry. With `core.quotePath` off, only ASCII is escaped in it.
      commit.path = unquoteName(value)
      for (let offset = 0; offset < entry.count; offset++)
        lines.set(entry.result - 1 + offset, {
          sha: entry.sha,
          path: commit.path,
          line: entry.source - 1 + offset,
        })
      entry = undefined
    }
  }
  for (const [line, { sha }] of lines) if (boundary.has(sha)) lines.delete(line)
  for (const sha of boundary) commits.delete(sha)
  return { lines, commits }
}
