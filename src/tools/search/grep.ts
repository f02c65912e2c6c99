import * as v from 'valibot'
import { Budget } from '../../anchors/show.ts'
import type { Call } from '../../engine/call.ts'
import { configuredEncoding } from '../../engine/encodings.ts'
import {
  hitOf,
  hitsSchema,
  MAX_HITS,
  renderHits,
  searchScope,
  showHits,
  type Places,
} from '../../engine/hits.ts'
import { withLock } from '../../engine/lock.ts'
import { prepareForEdit } from '../../engine/warm-up.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'
import { isAscii, listNotUtf8 } from '../../search/files.ts'
import { findHits, type FileHits, type Query } from '../../search/hits.ts'
import { probe } from '../../search/utf16.ts'
import { Walk } from '../../search/walk.ts'
import { displayPath } from '../../system/files/paths.ts'
import { count, truncateList } from '../../text/words.ts'
import { SEARCH_ALIASES, reshapeGlobs } from './spellings.ts'

const MAX_CONTEXT = 50
const MAX_LISTED_FILES = 500
const MAX_BINARIES_TOLD = 3
const NARROWERS = '`pattern`, `path` or `include`'

export const grep = defineTool({
  name: 'grep',
  group: 'grep',
  writes: false,
  describe: () =>
    'Search files with a ripgrep regex. Hits come as anchored rows that edit takes at once.',
  guide: () => 'Search with grep, not shell grep or rg.',
  parameters: v.object({
    pattern: v.pipe(v.string(), v.nonEmpty('must not be empty')),
    path: v.optional(described(v.string(), 'File or folder')),
    include: v.optional(described(v.string(), 'Globs, e.g. *.{ts,tsx},!test/**')),
    context: v.optional(described(wholeNumber(0), 'Lines around each hit')),
    literal: v.optional(v.boolean()),
    ignore_case: v.optional(v.boolean()),
    multiline: v.optional(v.boolean()),
    files_only: v.optional(v.boolean()),
  }),
  aliases: SEARCH_ALIASES,
  // Every run of rows has its line numbers, so `-n` asks for nothing.
  reshape: ({ '-n': _numbers, ...given }) => reshapeGlobs(given),
  value: v.object({ ...hitsSchema.entries, filesOnly: v.optional(v.boolean()) }),

  async query(given, call) {
    const { pattern, include, literal = false, multiline = false, files_only } = given
    if (!call.files.isLocal)
      throw new LineworkError(
        'UNSUPPORTED',
        'These files are not on this machine. Search them with a shell command.',
      )
    const { scope, isFolder } = await searchScope(call, given.path)
    const walk = await Walk.of({ root: call.root, scope, include, signal: call.signal })
    const ignoreCase = given.ignore_case ?? false
    const query = { pattern, literal, ignoreCase, multiline, keep: files_only ? 0 : MAX_HITS }
    const found = await search(call, walk, query)
    if (!isFolder && found.size === 0 && probe(scope) !== 'text')
      walk.skipped.add(scope, 'binary, or UTF-16 without a BOM')
    const paths = [...found.keys()].toSorted()
    const counts = {
      total: [...found.values()].reduce((sum, hits) => sum + hits.total, 0),
      totalFiles: found.size,
    }
    const notes = [
      ...walk.skipped.notes(),
      ...(found.size === 0 ? await explainNoMatch(walk, query) : []),
    ]
    for (const note of notes) call.notes.add(note)
    if (files_only) return { ...counts, files: listPaths(call, paths, found), filesOnly: true }

    if (paths[0]) prepareForEdit(call, paths[0])
    const context = Math.min(given.context ?? 0, MAX_CONTEXT)
    const hitsIn = (path: string) => {
      const { total, hits } = found.get(path)!
      return { total, hits: hits().map((matches) => hitOf(matches, context)) }
    }
    return {
      ...counts,
      files: await withLock(call, (openFiles) => showHits(openFiles, paths, hitsIn)),
    }
  },

  render(value, settings) {
    const { files, totalFiles, filesOnly } = value
    if (!filesOnly || totalFiles === 0) return renderHits(value, settings, NARROWERS)
    const left = totalFiles - files.length
    const more =
      left > 0 ? [`(${left} of ${count(totalFiles, 'file')} left out. Narrow ${NARROWERS}.)`] : []
    return [...files.map(({ path }) => path), ...more].join('\n')
  },
})

/** ripgrep decodes every file alike, so those that are not UTF-8 are searched again, each in its own encoding. */
async function search(call: Call, walk: Walk, query: Query): Promise<Map<string, FileHits>> {
  const [{ files, binaries }, byEncoding] = await Promise.all([
    findHits(walk, query),
    groupByEncoding(call, walk, query),
  ])
  for (const [encoding, paths] of byEncoding) {
    try {
      const decoded = await findHits(walk, { ...query, encoding }, paths)
      for (const path of paths) files.delete(path)
      for (const [path, hits] of decoded.files) files.set(path, hits)
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      call.notes.add(`Files in ${encoding} were searched as UTF-8: ${error.message}`)
    }
  }
  const names = truncateList(
    binaries.map((path) => displayPath(call.root, path)),
    MAX_BINARIES_TOLD,
  )
  if (binaries.length > 0) call.notes.add(`A binary file matches too (it has NUL bytes): ${names}.`)
  return files
}

/** The files that are not UTF-8, by the encoding that the session or the settings give them. */
async function groupByEncoding(
  call: Call,
  walk: Walk,
  { pattern }: Query,
): Promise<Map<string, string[]>> {
  const named = await withLock(call, async (openFiles) => openFiles.anchorStore.namedEncodings())
  const groups = new Map<string, string[]>()
  const hasEncodings = named.size > 0 || Object.keys(call.settings.encodings).length > 0
  if (!hasEncodings && isAscii(pattern)) return groups
  for (const path of await listNotUtf8(walk)) {
    const encoding =
      named.get(path) ?? (await configuredEncoding(call.settings, displayPath(call.root, path)))
    if (encoding) groups.set(encoding, [...(groups.get(encoding) ?? []), path])
    else if (!isAscii(pattern)) walk.skipped.add(path, 'not UTF-8; read with `encoding` first')
  }
  return groups
}

async function explainNoMatch(
  walk: Walk,
  { pattern, literal, multiline }: Query,
): Promise<string[]> {
  const notes = await walk.explainEmpty()
  if (literal) return notes
  if (pattern.includes('\\|')) notes.push('`\\|` is a literal bar here. For "or", write `|`.')
  if (multiline && /(?<!\\)\.[*+]/.test(pattern) && !pattern.includes('(?s'))
    notes.push('`.` stops at the end of a line, unless the pattern starts with `(?s)`.')
  return notes
}

function listPaths(
  call: Call,
  paths: readonly string[],
  found: ReadonlyMap<string, FileHits>,
): Places[] {
  const budget = new Budget()
  const files: Places[] = []
  for (const path of paths.slice(0, MAX_LISTED_FILES)) {
    const name = displayPath(call.root, path)
    budget.bytes -= Buffer.byteLength(name) + budget.rowOverhead
    if (budget.isSpent) break
    files.push({ path: name, hits: [], total: found.get(path)!.total, excerpts: [] })
  }
  return files
}
