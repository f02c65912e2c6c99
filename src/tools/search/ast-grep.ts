import * as v from 'valibot'
import {
  hitOf,
  hitsSchema,
  MAX_HITS,
  renderHits,
  showHits,
  type FileHits,
} from '../../engine/hits.ts'
import { withLock } from '../../engine/lock.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { IN_MACROS } from '../../syntax/engine/macros.ts'
import { searchDocument } from '../../syntax/search.ts'
import type { Document } from '../../text/document.ts'
import { AstSearch, patternSchema } from './ast-search.ts'
import { SEARCH_ALIASES, reshapeGlobs } from './spellings.ts'

export const astGrep = defineTool({
  name: 'ast_grep',
  group: 'ast',
  writes: false,
  describe: () =>
    'Search code by syntax. The pattern is code in which $A matches one node and $$$A a list, e.g. f($A, $$$REST). Hits come as anchored rows.',
  parameters: v.object({
    pattern: patternSchema,
    path: v.optional(described(v.string(), 'File or folder')),
    include: v.optional(v.string()),
    language: v.optional(described(v.string(), 'Default: by file extension')),
  }),
  aliases: SEARCH_ALIASES,
  reshape: reshapeGlobs,
  value: hitsSchema,

  async query(parameters, call) {
    const search = await AstSearch.take(call, parameters, MAX_HITS)
    const { matches, undecoded } = search.found
    for (const path of undecoded) await searchAgain(search, path)
    const files = await withLock(call, (openFiles) =>
      showHits(openFiles, [...matches.keys()].toSorted(), (path, document) =>
        hitsIn(search, path, document),
      ),
    )
    const total = [...matches.values()].reduce((sum, file) => sum + file.total, 0)
    if (total === 0) call.notes.add(await search.explainNoMatch())
    search.noteSkipped()
    return { total, totalFiles: matches.size, files }
  },

  render: (value, settings) => renderHits(value, settings, '`pattern`, `path` or `include`'),
})

/** For a file that the parser's process could not read as text by itself. */
async function searchAgain(search: AstSearch, path: string): Promise<void> {
  const document = (await search.read(path))?.document
  const found = document && (await searchDocument(document, search.query, MAX_HITS))
  if (found?.mayBeInMacros) search.found.skipped.add(path, IN_MACROS)
  if (found?.total) search.found.matches.set(path, { ...found, digest: document!.content.digest })
  else search.found.matches.delete(path)
}

/** The hits in the file as it is under the lock. Only one that has just changed is parsed again here. */
async function hitsIn(
  search: AstSearch,
  path: string,
  document: Document | undefined,
): Promise<FileHits> {
  const { matches } = search.found
  if (matches.get(path)?.digest !== document?.content.digest) await searchAgain(search, path)
  const { total = 0, spans = [] } = matches.get(path) ?? {}
  return { total, hits: spans.map((span) => hitOf([span])) }
}
