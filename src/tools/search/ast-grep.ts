import * as v from 'valibot'
import { atDesk } from '../../engine/lock.ts'
import type { Desk } from '../../engine/open-files.ts'
import { sizeOf, type LineRange } from '../../text/line-map.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { hitsSchema, MOST_HITS, renderHits, showHits, type Hit } from '../../engine/hits.ts'
import { AST_ALIASES, patternSchema, Survey } from './ast-search.ts'

/** A longer match shows its first rows and its last. */
const LONGEST_UNFOLDED = 12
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

  async run(parameters, call) {
    const survey = await Survey.take(call, parameters, MOST_HITS)
    const { matches, undecoded } = survey.found
    const files = await atDesk(call, async (desk) => {
      for (const path of undecoded) await settle(desk, survey, path)
      return showHits(desk, matches.keys(), (path) => settle(desk, survey, path))
    })
    const total = [...matches.values()].reduce((sum, file) => sum + file.total, 0)
    if (total === 0) call.notes.add(await survey.explainNoMatch())
    survey.noteSkipped()
    return { total, totalFiles: matches.size, files }
  },

  render: (value, settings) => renderHits(value, settings, '`pattern` or `path`'),
})

/** The hits in the file as the desk reads it. If those are not the bytes that were searched, it is searched now. */
async function settle(desk: Desk, survey: Survey, path: string): Promise<Hit[]> {
  const { matches } = survey.found
  const document = (await survey.open(desk, path))?.document
  if (document && matches.get(path)?.digest !== document.content.digest) {
    const { searchDocument } = await import('../../syntax/search.ts')
    matches.set(path, {
      ...(await searchDocument(document, survey.query, MOST_HITS)),
      digest: document.content.digest,
    })
  }
  if (!document || matches.get(path)?.total === 0) matches.delete(path)
  return matches.get(path)?.ranges.map(hitOf) ?? []
}

function hitOf(range: LineRange): Hit {
  const { from, to } = range
  return {
    line: from,
    rows:
      sizeOf(range) <= LONGEST_UNFOLDED
        ? [range]
        : [
            { from, to: from + FOLDED_ROWS },
            { from: to - 1, to },
          ],
  }
}
