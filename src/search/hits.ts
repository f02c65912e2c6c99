/** Finds which lines of which files match. The text of the rows comes from our own reading of each file. */
import { relative, resolve, sep } from 'node:path'
import { LineworkError } from '../errors.ts'
import { clip } from '../text/words.ts'
import { includeFilter, runRipgrep } from './old-ripgrep.ts'

export interface Query {
  readonly pattern: string
  readonly root: string
  /** An absolute file or folder. */
  readonly scope: string
  readonly include: string | undefined
  readonly literal: boolean
  readonly ignoreCase: boolean
  /** Decode files without a BOM as this, rather than as UTF-8. */
  readonly encoding?: string
  /** How many line numbers to keep for each file. All hits are counted. */
  readonly keep: number
}

export interface FileHits {
  total: number
  /** Zero-based and rising. */
  readonly lines: number[]
}

export interface Hits {
  /** By absolute path. */
  readonly files: Map<string, FileHits>
  readonly notes: string[]
}

/** ripgrep reports a match in a binary file on a line of its own, with no NUL after the path. */
const BINARY_NOTICE = /^.*: (?:binary file matches|WARNING: stopped searching binary file).*\n/gm

export async function findHits(query: Query, signal: AbortSignal | undefined): Promise<Hits> {
  const { root, scope } = query
  const filter = await includeFilter(query.include)
  const flags = [
    '--null',
    '--line-number',
    '--with-filename',
    '--no-heading',
    '--max-columns=1',
    '--crlf',
    ...filter.flags,
    `--regexp=${query.pattern}`,
  ]
  if (query.literal) flags.push('--fixed-strings')
  if (query.ignoreCase) flags.push('--ignore-case')
  if (query.encoding) flags.push(`--encoding=${query.encoding}`)

  const printed = new Map<string, FileHits>()
  const notes = new Set<string>()
  const dropNotices = (text: string) =>
    text.replace(BINARY_NOTICE, () => (notes.add('A binary file matches too.'), ''))
  let pending = ''
  // A record is `path NUL number : text LF`. A path may hold an LF; the text, cut to one column, holds neither.
  const stderr = await runRipgrep({ root, scope, flags, signal }, (chunk) => {
    const text = pending + chunk
    let start = 0
    for (;;) {
      const pathEnd = text.indexOf('\0', start)
      const end = pathEnd === -1 ? -1 : text.indexOf('\n', pathEnd)
      if (end === -1) break
      let path = text.slice(start, pathEnd)
      if (path.includes('\n')) path = dropNotices(path)
      let hits = printed.get(path)
      if (!hits) printed.set(path, (hits = { total: 0, lines: [] }))
      if (hits.total++ < query.keep) hits.lines.push(parseInt(text.slice(pathEnd + 1, end), 10) - 1)
      start = end + 1
    }
    pending = text.slice(start)
  })
  dropNotices(pending)

  if (stderr !== undefined && !/\(os error \d+\)$/.test(stderr)) {
    const advice =
      stderr.includes('regex') || stderr.includes('literal')
        ? '\nEscape it, or pass literal: true. A pattern matches within one line.'
        : ''
    throw new LineworkError('SEARCH_FAILED', clip(stderr.split('\n\n')[0]!, 500) + advice)
  }
  if (stderr !== undefined) notes.add(`Not everything could be searched: ${clip(stderr, 300)}`)
  const files = new Map<string, FileHits>()
  for (const [name, hits] of printed) {
    const path = resolve(root, name)
    const inBase = (base: string) => filter.accepts(relative(base, path).replaceAll(sep, '/'))
    if (!query.include || path === scope || inBase(root) || inBase(scope)) files.set(path, hits)
  }
  return { files, notes: [...notes] }
}
