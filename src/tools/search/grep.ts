import * as v from 'valibot'
import type { Call } from '../../engine/call.ts'
import { configuredEncoding } from '../../engine/encodings.ts'
import { hitsSchema, MAX_HITS, renderHits, searchScope, showHits } from '../../engine/hits.ts'
import { withLock } from '../../engine/lock.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'
import { findHits, type FileHits, type Query } from '../../search/hits.ts'
import { displayPath } from '../../system/files/paths.ts'
import { widen } from '../../text/line-map.ts'

const MAX_CONTEXT = 50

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
    include: v.optional(described(v.string(), 'Glob, e.g. *.{ts,tsx}')),
    context: v.optional(described(wholeNumber(0), 'Lines around each hit')),
    literal: v.optional(v.boolean()),
    ignore_case: v.optional(v.boolean()),
  }),
  aliases: { glob: 'include', query: 'pattern' },
  value: hitsSchema,

  async query({ pattern, path, include, context = 0, literal = false, ignore_case = false }, call) {
    if (!call.files.isLocal)
      throw new LineworkError(
        'UNSUPPORTED',
        'These files are not on this machine. Search them with a shell command.',
      )
    const { scope } = await searchScope(call, path)
    const found = await search(call, {
      pattern,
      root: call.root,
      scope,
      include,
      literal,
      ignoreCase: ignore_case,
      keep: MAX_HITS,
    })
    const total = [...found.values()].reduce((sum, hits) => sum + hits.total, 0)
    if (total === 0 && !literal && pattern.includes('\\|'))
      call.notes.add('`\\|` is a literal bar here. For "or", write `|`.')
    const hitsIn = (file: string) =>
      found
        .get(file)!
        .lines.map((line) => ({
          line,
          rows: [widen({ from: line, to: line + 1 }, Math.min(context, MAX_CONTEXT))],
        }))
    return {
      total,
      totalFiles: found.size,
      files: await withLock(call, (openFiles) => showHits(openFiles, found.keys(), hitsIn)),
    }
  },

  render: (value, settings) => renderHits(value, settings, '`pattern`, `path` or `include`'),
})

/** ripgrep decodes every file alike, so a pattern beyond ASCII takes one more pass for each encoding that has been named. */
async function search(call: Call, query: Query): Promise<Map<string, FileHits>> {
  const { files, notes } = await findHits(query, call.signal)
  notes.forEach((note) => call.notes.add(note))
  if (!/\P{ASCII}/u.test(query.pattern)) return files
  const named = await withLock(call, async (openFiles) => openFiles.anchorStore.namedEncodings())
  for (const encoding of new Set([...named.values(), ...Object.values(call.settings.encodings)])) {
    try {
      for (const [path, hits] of (await findHits({ ...query, encoding }, call.signal)).files) {
        if (
          !files.has(path) &&
          (named.get(path) ??
            (await configuredEncoding(call.settings, displayPath(call.root, path)))) === encoding
        )
          files.set(path, hits)
      }
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      call.notes.add(`Files in ${encoding} were searched as UTF-8: ${error.message}`)
    }
  }
  return files
}
