import * as v from 'valibot'
import { excerptSchema, renderExcerpts } from '../anchors/rows.ts'
import { Budget } from '../anchors/show.ts'
import { LineworkError } from '../errors.ts'
import { displayPath, statIfPresent } from '../files/paths.ts'
import { findHits, type FileHits, type Query } from '../search/hits.ts'
import { atDesk } from '../session/at-desk.ts'
import type { Call } from '../session/call.ts'
import type { Desk } from '../session/desk.ts'
import { configuredEncoding } from '../session/encodings.ts'
import { readablePath } from '../session/paths.ts'
import { mergeRanges, widen } from '../text/mapping.ts'
import { count } from '../text/words.ts'
import { defineTool, described, wholeNumber } from './tool.ts'

const MOST_HITS = 250
const MOST_ROWS = 600
const MOST_CONTEXT = 50
const LONGEST_HIT = 500

const fileSchema = v.object({
  path: v.string(),
  /** The one-based lines that match, of those shown. */
  hits: v.array(v.number()),
  excerpts: v.array(excerptSchema),
  /** Why no rows can be shown. */
  problem: v.optional(v.string()),
})

export const grep = defineTool({
  name: 'grep',
  group: 'grep',
  writes: false,
  describe: () => 'Search files with a ripgrep regex. Hits come as anchored rows that edit takes at once.',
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
  value: v.object({ total: v.number(), totalFiles: v.number(), files: v.array(fileSchema) }),

  async run({ pattern, path, include, context = 0, literal = false, ignore_case = false }, call) {
    if (!call.files.isLocal) throw new LineworkError('UNSUPPORTED', 'These files are not on this machine. Search them with a shell command.')
    const scope = await readablePath(call, path || '.')
    const status = statIfPresent(scope)
    if (!status) throw new LineworkError('NOT_FOUND', `${displayPath(call.root, scope)} does not exist. Check \`path\`, or leave it out.`)
    if (!status.isFile() && !status.isDirectory()) throw new LineworkError('NOT_A_FILE', `${scope} is neither a file nor a folder. Name another path.`)
    const found = await search(call, { pattern, root: call.root, scope, include, literal, ignoreCase: ignore_case, keep: MOST_HITS })
    const total = [...found.values()].reduce((sum, hits) => sum + hits.total, 0)
    if (total === 0 && !literal && pattern.includes('\\|')) call.notes.add('`\\|` is a literal bar here. For "or", write `|`.')
    return { total, totalFiles: found.size, files: await atDesk(call, (desk) => showHits(desk, found, Math.min(context, MOST_CONTEXT))) }
  },

  render({ total, totalFiles, files }, settings) {
    if (total === 0) return 'No matches.'
    const sections = files.map((file) => (file.problem ? `${file.path}:${file.hits.join(',')} (${file.problem})` : renderExcerpts(file.path, file.excerpts, settings, true)))
    const left = total - files.reduce((sum, file) => sum + file.hits.length, 0)
    const more = left > 0 ? [`(${left} of ${count(total, 'hit')} in ${count(totalFiles, 'file')} left out. Narrow \`pattern\`, \`path\` or \`include\`.)`] : []
    return [...sections, ...more].join('\n')
  },
})

/** ripgrep decodes every file alike, so a pattern beyond ASCII takes one more pass for each encoding that has been named. */
async function search(call: Call, query: Query): Promise<Map<string, FileHits>> {
  const { files, notes } = await findHits(query, call.signal)
  notes.forEach((note) => call.notes.add(note))
  if (!/\P{ASCII}/u.test(query.pattern)) return files
  const named = await atDesk(call, async (desk) => desk.memory.namedEncodings())
  for (const encoding of new Set([...named.values(), ...Object.values(call.settings.encodings)])) {
    try {
      for (const [path, hits] of (await findHits({ ...query, encoding }, call.signal)).files) {
        if (!files.has(path) && (named.get(path) ?? (await configuredEncoding(call.settings, displayPath(call.root, path)))) === encoding) files.set(path, hits)
      }
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      call.notes.add(`Files in ${encoding} were searched as UTF-8: ${error.message}`)
    }
  }
  return files
}

/** Opens only the files whose rows fit in the result. */
async function showHits(desk: Desk, found: ReadonlyMap<string, FileHits>, context: number): Promise<v.InferOutput<typeof fileSchema>[]> {
  const budget = new Budget({ rows: MOST_ROWS, longestRow: LONGEST_HIT, rowOverhead: 10 })
  const files: v.InferOutput<typeof fileSchema>[] = []
  let hitsLeft = MOST_HITS
  for (const path of [...found.keys()].toSorted()) {
    if (hitsLeft <= 0 || budget.isSpent) break
    const name = desk.nameOf(path)
    let lines = found.get(path)!.lines.slice(0, hitsLeft)
    budget.bytes -= name.length
    try {
      const file = await desk.openReal(path)
      const excerpts = desk.show(file, mergeRanges(lines.map((line) => widen({ from: line, to: line + 1 }, context)), file.document.lineCount), budget)
      const last = excerpts.at(-1)
      lines = lines.filter((line) => last && line < last.offset - 1 + last.lines.length)
      if (last) files.push({ path: name, hits: lines.map((line) => line + 1), excerpts })
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      const problem = error.message.replace(`${name} `, '')
      budget.bytes -= problem.length + lines.length * 6
      files.push({ path: name, hits: lines.map((line) => line + 1), excerpts: [], problem })
    }
    hitsLeft -= lines.length
  }
  return files
}
