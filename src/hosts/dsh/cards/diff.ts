import { namedEncoding } from '../../../anchors/anchor-store.ts'
import type { ChangeSet } from '../../../change/change-set.ts'
import { pathOfChange, type LineCounts } from '../../../change/file-change.ts'
import { readableDiff } from '../../../change/readable-diff.ts'
import type { CallContext } from '../../../engine/call.ts'
import { configuredEncoding } from '../../../engine/encodings.ts'
import { displayPath } from '../../../system/files/paths.ts'
import { clip } from '../../../text/words.ts'
import type { DiffCard, FileDiff } from './types.ts'

export const MAX_FILES = 100
const MAX_FILE_LINES = 400
const MAX_CHARACTERS = 100_000
const MAX_LINE_LENGTH = 500
const LEAD_IN = 40

export async function diffCard(
  call: CallContext,
  changes: ChangeSet,
  isWritten: boolean,
): Promise<DiffCard> {
  const stats = changes.stat((path) => displayPath(call.root, path))
  const files: FileDiff[] = []
  let room = MAX_CHARACTERS
  for (const [index, change] of changes.files.slice(0, MAX_FILES).entries()) {
    const { from: source, to: after } = change
    const path = pathOfChange(change)
    const encoding =
      namedEncoding(call.store, call.session.id, path) ??
      (await configuredEncoding(call.settings, stats[index]!.path))
    const diff = await readableDiff(change, { maxLines: room > 0 ? MAX_FILE_LINES : 0, encoding })
    const hunks = diff.hunks.flatMap(({ beforeLine, afterLine, lines }) => {
      const fitting = clipLines(lines).filter((line) => {
        room -= line.length
        return room > 0
      })
      return fitting.length > 0 ? [{ beforeLine, afterLine, text: fitting.join('\n') }] : []
    })
    const modes =
      source &&
      after &&
      source.mode !== after.mode &&
      [source, after].map(({ mode }) => mode.toString(8))
    files.push({
      ...stats[index]!,
      hunks,
      ...(diff.problem && { isBinary: true }),
      ...(modes && { modes }),
    })
  }
  const total = (side: keyof LineCounts) => stats.reduce((sum, file) => sum + file[side], 0)
  return {
    card: 'diff',
    totalFiles: stats.length,
    added: total('added'),
    removed: total('removed'),
    files,
    isWritten,
  }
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
    if (same < MAX_LINE_LENGTH - LEAD_IN || Math.max(line.length, old.length) <= MAX_LINE_LENGTH)
      continue
    for (const side of [partner, index])
      shown[side] =
        `${lines[side]![0]}…${lines[side]!.slice(same - LEAD_IN).replace(/^\p{Surrogate}/u, '')}`
  }
  return shown.map((line) => clip(line, MAX_LINE_LENGTH))
}
