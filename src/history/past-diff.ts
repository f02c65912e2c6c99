/** The diff of a recorded change, for people. It follows the recorded line mapping, so nothing is diffed again. */
import { LineworkError } from '../errors.ts'
import type { Store } from '../system/store/store.ts'
import { EMPTY_CONTENT, type Content } from '../text/content.ts'
import { verbatimRuns } from '../text/delta.ts'
import { Document, isBinary } from '../text/document.ts'
import { groupHunks, hunksOf, sizeOf, type Hunk, type Run } from '../text/line-map.ts'
import { loadBody } from './blobs.ts'
import type { PastFile } from './history.ts'

export interface DiffHunk {
  /** One-based first lines, and how many lines the hunk covers on each side, context included. */
  readonly beforeLine: number
  readonly beforeCount: number
  readonly afterLine: number
  readonly afterCount: number
  /** As in a unified diff, each starts with ` `, `-` or `+`, or is the `\ No newline` marker. Endings are left out. */
  readonly lines: readonly string[]
}

export interface PastDiff {
  readonly added: number
  readonly removed: number
  readonly hunks: readonly DiffHunk[]
  /** Why there are no hunks, where that is not because no line changed. */
  readonly problem?: 'expired' | 'binary'
}

export interface DiffOptions {
  readonly context?: number | undefined
  /** For a file that is not UTF-8. Without one that fits, it is shown as Latin-1. */
  readonly encoding?: string | undefined
  /** The hunks stop once they hold this many lines. The counts still cover the whole change. */
  readonly mostLines?: number | undefined
}

const NO_NEWLINE = '\\ No newline at end of file'

export async function pastDiff(
  store: Store,
  { source, after, kept }: PastFile,
  options: DiffOptions = {},
): Promise<PastDiff> {
  const [old, fresh] = [source, after].map((state) =>
    state ? loadBody(store, state.digest) : EMPTY_CONTENT,
  )
  if (!old || !fresh) return { added: 0, removed: 0, hunks: [], problem: 'expired' }
  return diffOf(old, fresh, source && after ? kept : [], options)
}

/** The same for contents in hand, such as those of a plan. */
export async function diffOf(
  old: Content,
  fresh: Content,
  kept: readonly Run[],
  { context = 3, encoding, mostLines = Infinity }: DiffOptions = {},
): Promise<PastDiff> {
  const [before, now] = [await readable(old, encoding), await readable(fresh, encoding)]
  if (!before || !now) return { added: 0, removed: 0, hunks: [], problem: 'binary' }
  // A line lives on when only its ending changes, but a diff must show that.
  const changes = hunksOf(verbatimRuns(old, fresh, kept), old.lineCount, fresh.lineCount)
  const hunks: DiffHunk[] = []
  let room = mostLines
  for (const group of groupHunks(changes, context)) {
    if (room <= 0) break
    hunks.push(toHunk(group, before, now, context, room))
    room -= hunks.at(-1)!.lines.length
  }
  return {
    added: changes.reduce((total, change) => total + sizeOf(change.after), 0),
    removed: changes.reduce((total, change) => total + sizeOf(change.before), 0),
    hunks,
  }
}

async function readable(
  content: Content,
  encoding: string | undefined,
): Promise<Document | undefined> {
  if (isBinary(content)) return undefined
  for (const candidate of [encoding, 'latin1']) {
    try {
      return await Document.open('', content, candidate)
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
    }
  }
  return undefined
}

function toHunk(
  group: readonly Hunk[],
  before: Document,
  after: Document,
  context: number,
  room: number,
): DiffHunk {
  const [first, last] = [group[0]!, group.at(-1)!]
  const above = Math.min(context, first.before.from)
  const below = Math.min(context, before.lineCount - last.before.to)
  const lines: string[] = []
  const add = (sign: string, document: Document, from: number, end: number) => {
    const to = Math.min(end, from + room - lines.length)
    for (const line of document.lines(from, to)) lines.push(sign + line)
    if (to > from && to === document.lineCount && document.content.lacksFinalNewline)
      lines.push(NO_NEWLINE)
  }
  let next = first.before.from - above
  for (const change of group) {
    add(' ', before, next, change.before.from)
    add('-', before, change.before.from, change.before.to)
    add('+', after, change.after.from, change.after.to)
    next = change.before.to
  }
  add(' ', before, next, next + below)
  return {
    beforeLine: first.before.from - above + 1,
    beforeCount: above + last.before.to - first.before.from + below,
    afterLine: first.after.from - above + 1,
    afterCount: above + last.after.to - first.after.from + below,
    lines,
  }
}
