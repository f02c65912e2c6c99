import { isUtf8 } from 'node:buffer'
import { Memory } from '../../../anchors/anchor-store.ts'
import { displayPath } from '../../../system/files/paths.ts'
import { diffOf } from '../../../history/past-diff.ts'
import { sourcesOf, type Plan } from '../../../history/plan.ts'
import type { CallOptions } from '../../../engine/call.ts'
import { summarize } from '../../../engine/commit.ts'
import { configuredEncoding } from '../../../engine/encodings.ts'
import { EMPTY_CONTENT, type Content } from '../../../text/content.ts'
import { clip } from '../../../text/words.ts'
import type { DiffCard, FileDiff } from './types.ts'

export const MOST_FILES = 100
const MOST_FILE_LINES = 400
const MOST_CHARACTERS = 100_000
const LONGEST_LINE = 500
const LEAD_IN = 40

/** Call it outside the store's lock. */
export async function diffCard(
  call: CallOptions,
  plan: Plan,
  isWritten: boolean,
): Promise<DiffCard> {
  const sourceOf = sourcesOf(plan)
  const summaries = summarize({ nameOf: (path) => displayPath(call.root, path) }, plan)
  const files: FileDiff[] = []
  const totals = { added: 0, removed: 0 }
  let room = MOST_CHARACTERS
  for (const [change, { path, action, from, ...summary }] of summaries) {
    const source = sourceOf(change)
    const { after } = change
    const [old, fresh] = [source?.content ?? EMPTY_CONTENT, after?.content ?? EMPTY_CONTENT]
    const options = async () => ({
      mostLines: room > 0 ? MOST_FILE_LINES : 0,
      encoding: await encodingOf(call, change.path, after ? fresh : old),
    })
    const diff =
      files.length < MOST_FILES ? await diffOf(old, fresh, change.kept, await options()) : undefined
    const { added, removed } = diff ?? summary
    totals.added += added
    totals.removed += removed
    if (!diff) continue
    const hunks = diff.hunks.flatMap(({ beforeLine, afterLine, lines }) => {
      const fitting = clipLines(lines).filter((line) => (room -= line.length) > 0)
      return fitting.length > 0 ? [{ beforeLine, afterLine, text: fitting.join('\n') }] : []
    })
    const modes =
      source &&
      after &&
      source.mode !== after.mode &&
      [source, after].map(({ mode }) => mode.toString(8))
    files.push({
      path,
      action,
      added,
      removed,
      hunks,
      ...(from && { from }),
      ...(diff.problem && { isBinary: true }),
      ...(modes && { modes }),
    })
  }
  return { card: 'diff', totalFiles: summaries.size, ...totals, files, isWritten }
}

/** A long line that replaces another is shown from just before they differ. Their starts may be the same. */
function clipLines(lines: readonly string[]): string[] {
  const shown = [...lines]
  let removed: number[] = []
  for (const [index, line] of lines.entries()) {
    if (line[0] === ' ') removed = []
    if (line[0] === '-') removed.push(index)
    const partner = line[0] === '+' ? removed.shift() : undefined
    if (partner === undefined) continue
    const old = lines[partner]!
    let same = 1
    while (same < line.length && line[same] === old[same]) same++
    if (same < LONGEST_LINE - LEAD_IN || Math.max(line.length, old.length) <= LONGEST_LINE) continue
    for (const side of [partner, index])
      shown[side] =
        `${lines[side]![0]}…${lines[side]!.slice(same - LEAD_IN).replace(/^\p{Surrogate}/u, '')}`
  }
  return shown.map((line) => clip(line, LONGEST_LINE))
}

async function encodingOf(
  { store, session, settings, root }: CallOptions,
  path: string,
  content: Content,
): Promise<string | undefined> {
  if (isUtf8(content.bytes)) return undefined
  const named = await store.exclusive(
    async () => new Memory(store, session).namedEncodings(),
    () => undefined,
  )
  return named.get(path) ?? configuredEncoding(settings, displayPath(root, path))
}
