import * as v from 'valibot'
import { hitsSchema, MAX_HITS, renderHits, showHits, type Hit } from '../../engine/hits.ts'
import { withLock } from '../../engine/lock.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { searchDocument } from '../../syntax/search.ts'
import { sizeOf, type LineRange } from '../../text/line-map.ts'
import { AST_ALIASES, AstSearch, patternSchema } from './ast-search.ts'

/** A longer match shows its first rows and its last. */
const MAX_UNFOLDED_LENGTH = 12
const FOLDED_ROWS = 4

export const astGrep = defineTool({
  name: 'ast_grep',
  group: 'ast',
  writes: false,
  describe: () =>
    'Search code by syntax. The pattern is code in which $A matches one node and $$$A a list, e.g. f($A, $$$REST). Hits come as anchored rows.',
  parameters: v.object({
    pattern: patternSchema,
    path: v.optional(described(v.string(), 'File or folder')),
    language: v.optional(described(v.string(), 'Default: by file extension')),
  }),
  aliases: AST_ALIASES,
  value: hitsSchema,

  async query(parameters, call) {
    const search = await AstSearch.take(call, parameters, MAX_HITS)
    const { matches, undecoded } = search.found
    for (const path of undecoded) await searchAgain(search, path)
    const files = await withLock(call, (openFiles) =>
      showHits(openFiles, matches.keys(), (path) => hitsIn(openFiles, search, path)),
    )
    const total = [...matches.values()].reduce((sum, file) => sum + file.total, 0)
    if (total === 0) call.notes.add(await search.explainNoMatch())
    search.noteSkipped()
    return { total, totalFiles: matches.size, files }
  },

  render: (value, settings) => renderHits(value, settings, '`pattern` or `path`'),
})

/** For a file that the parser's process could not read as text by itself. */
async function searchAgain(search: AstSearch, path: string): Promise<void> {
  const document = (await search.read(path))?.document
  const found = document && (await searchDocument(document, search.query, MAX_HITS))
  if (found?.total) search.found.matches.set(path, { ...found, digest: document!.content.digest })
  else search.found.matches.delete(path)
}

/** The hits in the file as it is under the lock. Only one that has just changed is parsed again here. */
async function hitsIn(openFiles: OpenFiles, search: AstSearch, path: string): Promise<Hit[]> {
  const { matches } = search.found
  const file = await openFiles.tryOpen(path)
  if (matches.get(path)?.digest !== file?.document.content.digest) await searchAgain(search, path)
  return matches.get(path)?.ranges.map(hitOf) ?? []
}

function hitOf(range: LineRange): Hit {
  const { from, to } = range
  return {
    line: from,
    rows:
      sizeOf(range) <= MAX_UNFOLDED_LENGTH
        ? [range]
        : [
            { from, to: from + FOLDED_ROWS },
            { from: to - 1, to },
          ],
  }
}
