/** A file's diff as text for people. */
import { isAscii } from 'node:buffer'
import { LineworkError } from '../errors.ts'
import type { Content } from '../text/content.ts'
import { Document } from '../text/document.ts'
import { sizeOf } from '../text/line-map.ts'
import { contentsOf, countLines, type FileChange, type LineCounts } from './file-change.ts'
import { NO_NEWLINE, unifiedHunks } from './unified.ts'

export interface DiffHunk {
  /** One-based first lines, and how many lines the hunk covers on each side, context included. */
  readonly beforeLine: number
  readonly beforeCount: number
  readonly afterLine: number
  readonly afterCount: number
  /** As in a unified diff, each starts with ` `, `-` or `+`, or is the `\ No newline` marker. Endings are left out. */
  readonly lines: readonly string[]
}

export interface ReadableDiff extends LineCounts {
  readonly hunks: readonly DiffHunk[]
  /** Why there are no hunks, where that is not because no line changed. */
  readonly problem?: 'expired' | 'binary'
}

export interface DiffOptions {
  readonly context?: number | undefined
  /** For a file that is not UTF-8. */
  readonly encoding?: string | undefined
  /** The hunks stop once they hold this many lines. The counts still cover the whole change. */
  readonly maxLines?: number | undefined
}

/** Both versions as text, or why they have none. Without an encoding that fits, a version is read as Latin-1. */
export async function openVersions(
  change: FileChange,
  encoding = change.to?.encoding,
): Promise<Document[] | 'expired' | 'binary'> {
  const decode = (content: Content) =>
    Document.open('', content, encoding).catch(() => Document.open('', content, 'latin1'))
  try {
    return await Promise.all(contentsOf(change).map(decode))
  } catch (error) {
    if (!(error instanceof LineworkError)) throw error
    return error.code === 'UNDO_EXPIRED' ? 'expired' : 'binary'
  }
}

export async function readableDiff(
  change: FileChange,
  { context, encoding, maxLines = Infinity }: DiffOptions = {},
): Promise<ReadableDiff> {
  const documents = await openVersions(change, encoding)
  if (typeof documents === 'string') return { added: 0, removed: 0, hunks: [], problem: documents }
  const hunks: DiffHunk[] = []
  let room = maxLines
  for (const { before, after, rows } of unifiedHunks(change, context)) {
    if (room <= 0) break
    const lines: string[] = []
    for (const { sign, lines: range } of rows) {
      const document = documents[sign === '+' ? 1 : 0]!
      const to = Math.min(range.to, range.from + room - lines.length)
      for (const line of document.lines(range.from, to)) lines.push(sign + line)
      if (to > range.from && to === document.lineCount && document.content.lacksFinalNewline)
        lines.push(NO_NEWLINE)
    }
    room -= lines.length
    hunks.push({
      beforeLine: before.from + 1,
      beforeCount: sizeOf(before),
      afterLine: after.from + 1,
      afterCount: sizeOf(after),
      lines,
    })
  }
  return { ...countLines(change), hunks }
}

/** Of these lines, or of all. */
export function endingOf(
  { content }: Document,
  ranges = [{ from: 0, to: content.lineCount }],
): 'LF' | 'CRLF' | 'mixed' | undefined {
  if (!content.bytes.includes('\r')) return content.bytes.includes('\n') ? 'LF' : undefined
  const endings = new Set<string>()
  for (const { from, to } of ranges)
    for (let line = from; line < to; line++) endings.add(content.ending(line))
  if (endings.has('\r\n')) return endings.has('\n') ? 'mixed' : 'CRLF'
  return endings.has('\n') ? 'LF' : undefined
}

/** The old encoding and the new, if they differ. ASCII fits any without a BOM, so a file that loses its last accent keeps its own. */
export function encodingChange(documents: readonly Document[]): [string, string] | undefined {
  const [before, after] = documents.map(
    ({ encoding, content }) => encoding.toUpperCase() + (content.bom ? ' BOM' : ''),
  ) as [string, string]
  if (before === after) return undefined
  if (documents.some(({ content }) => content.bom)) return [before, after]
  const [wasPlain, isPlain] = documents.map(({ content }) => isAscii(content.bytes))
  return isPlain ? undefined : [wasPlain ? 'ASCII' : before, after]
}
