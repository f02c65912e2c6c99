/** Unified diffs. They follow the recorded line map, so nothing is compared again. */
import { groupHunks, sizeOf, type Hunk, type LineRange } from '../text/line-map.ts'
import { changedHunks, type FileChange } from './file-change.ts'

/** One `@@` section: its lines on both sides, context included, and the stretches of rows in it. */
export interface UnifiedHunk extends Hunk {
  /** The lines of a `+` stretch are those of the new version, and all others those of the old. */
  readonly rows: readonly { readonly sign: ' ' | '-' | '+'; readonly lines: LineRange }[]
}

export const NO_NEWLINE = '\\ No newline at end of file'

export function unifiedHunks(change: FileChange, context = 3): UnifiedHunk[] {
  const oldCount = change.from?.content.lineCount ?? 0
  return groupHunks(changedHunks(change), context).map((group) => {
    const [first, last] = [group[0]!, group.at(-1)!]
    const above = Math.min(context, first.before.from)
    const below = Math.min(context, oldCount - last.before.to)
    const before = { from: first.before.from - above, to: last.before.to + below }
    const rows = group.flatMap((hunk, index) => [
      {
        sign: ' ',
        lines: { from: group[index - 1]?.before.to ?? before.from, to: hunk.before.from },
      } as const,
      { sign: '-', lines: hunk.before } as const,
      { sign: '+', lines: hunk.after } as const,
    ])
    rows.push({ sign: ' ', lines: { from: last.before.to, to: before.to } })
    return {
      before,
      after: { from: first.after.from - above, to: last.after.to + below },
      rows: rows.filter((row) => sizeOf(row.lines) > 0),
    }
  })
}

/** `@@ -4,2 +4,3 @@`. An empty side is placed by the line above it. */
export function hunkHeader({ before, after }: Hunk): string {
  const label = (range: LineRange) =>
    sizeOf(range) === 1
      ? `${range.to}`
      : `${range.from + Math.sign(sizeOf(range))},${sizeOf(range)}`
  return `@@ -${label(before)} +${label(after)} @@`
}
