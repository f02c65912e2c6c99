/**
 * Reads git-ai's notes (its standard 3.0.0). One hangs on a commit, and numbers the lines as in that commit:
 *
 *     src/cart.ts
 *       s_0a1b2c3d4e5f60::t_112233445566aa 3-7,12
 *     ---
 *     { "sessions": { "s_0a1b2c3d4e5f60": { "agent_id": { "tool": "claude", "id": "run-1", "model": "m" } } } }
 */
import * as v from 'valibot'
import { memoize } from '../memoize.ts'
import type { Origin } from '../story.ts'
import { foreignName } from './note.ts'

export const GIT_AI_REF = 'refs/notes/ai'
export const MAX_GIT_AI_BYTES = 4 * 1024 * 1024

const records = v.optional(v.record(v.string(), v.unknown()), {})
const metadataSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    schema_version: v.pipe(v.string(), v.startsWith('authorship/3.')),
    prompts: records,
    sessions: records,
  }),
)
const recordSchema = v.object({
  agent_id: v.object({ tool: foreignName, id: foreignName, model: v.nullish(foreignName) }),
  human_author: v.nullish(foreignName),
})

/** Gives the origin of a zero-based line. It has no turn and no prompt, and its `date` is the commit's. Undefined for a note that cannot be read. */
export function parseGitAiNote(
  text: string,
  date: string,
): ((path: string, line: number) => Origin | undefined) | undefined {
  const divider = /^---$/m.exec(text)
  const metadata = divider && v.safeParse(metadataSchema, text.slice(divider.index + 3))
  if (!divider || !metadata?.success) return undefined
  const { sessions, prompts } = metadata.output
  const originOf = memoize((key: string): Origin | undefined => {
    const record = v.safeParse(recordSchema, sessions[key] ?? prompts[key])
    if (!record.success) return undefined
    const {
      agent_id: { tool, id, model },
      human_author: author,
    } = record.output
    const by = author?.replace(/ ?<.*/, '')
    return {
      source: 'git-ai',
      agent: tool,
      session: id,
      tool: 'git-ai',
      date,
      ...(model && { model }),
      ...(by && { by }),
    }
  })

  const rows = text.slice(0, divider.index).split('\n').filter(Boolean)
  const rangesIn = memoize((path: string) => {
    let isInFile = false
    return rows.flatMap((row) => {
      if (!row.startsWith('  ')) isInFile = row === path || row === `"${path}"`
      const [, key = '', ranges] = (isInFile && /^ {2}([^\s:]+)\S* ([\d,-]+)$/.exec(row)) || []
      return (ranges?.split(',') ?? []).map((range) => {
        const [first = 0, last = first] = range.split('-').map(Number)
        return { key, first, last }
      })
    })
  })
  // Where entries overlap, the last counts. One for a known human has no record here, and so gives no origin.
  return (path, line) => {
    const range = rangesIn(path).findLast(({ first, last }) => first <= line + 1 && line < last)
    return range && originOf(range.key)
  }
}
