import { align } from './align.ts'
import { RevisionBuilder, type Revision } from './builder.ts'
import { Content } from './content.ts'
import type { Document } from './document.ts'
import { sizeOf, type LineRange, type MatchedRun } from './line-map.ts'

/** Replaces a range of old lines, which may be empty. */
export interface Splice extends LineRange {
  /** New text, one string a line without its ending; or old lines of the same file that move here. */
  readonly lines: readonly string[] | LineRange
  /** Whether the file ends in a newline, where the text says so. By default it stays as it was. */
  readonly finalNewline?: boolean
  /** The ending for new lines, in a file that has none to follow. */
  readonly ending?: '\n' | '\r\n' | undefined
}

export interface SplicedRevision extends Revision {
  /** Where each splice's lines ended up. */
  readonly placed: readonly LineRange[]
}

/** Applies ordered splices that do not overlap. New lines take the endings of those they replace or adjoin. */
export function applySplices(document: Document, splices: readonly Splice[]): SplicedRevision {
  const builder = new RevisionBuilder(document.content)
  const placed: LineRange[] = []
  let next = 0
  let finalNewline: boolean | undefined
  for (const splice of splices) {
    builder.keep(next, splice.from)
    const from = builder.lineCount
    if ('from' in splice.lines) builder.keep(splice.lines.from, splice.lines.to, { moved: true })
    else addText(builder, document, splice, splice.lines)
    placed.push({ from, to: builder.lineCount })
    next = splice.to
    finalNewline = splice.finalNewline ?? finalNewline
  }
  builder.keep(next, document.lineCount)
  const { content, lineMap } = builder.finish(finalNewline)
  return { content, lineMap, placed }
}

function addText(
  builder: RevisionBuilder,
  document: Document,
  splice: Splice,
  lines: readonly string[],
): void {
  const { content } = document
  let oldNext = 0
  let newNext = 0
  for (const run of [
    ...repeatedLines(document, splice, lines),
    { before: sizeOf(splice), after: lines.length, count: 0 },
  ]) {
    if (run.after > newNext) {
      // An inserted line follows the line above it; a replacing line takes over from the one it replaces.
      const lastModel = Math.max(0, splice.from + run.before - 1)
      const endingAt = (offset: number) =>
        splice.ending ?? content.endingNear(Math.min(splice.from + oldNext + offset, lastModel))
      const text = lines.slice(newNext, run.after).map((line, offset) => line + endingAt(offset))
      builder.add(
        document.encode(text.join('')),
        text.length,
        document.encode(endingAt(text.length - 1)).length,
      )
    }
    const from = splice.from + run.before
    // A repeated line keeps its anchor where there is no doubt which line it is.
    const isInPlace = run.before === run.after && sizeOf(splice) === lines.length
    builder.keep(from, from + run.count, run.retyped && !isInPlace ? { retyped: true } : {})
    oldNext = run.before + run.count
    newNext = run.after + run.count
  }
}

/** The old lines that the new text repeats, counted from the splice's start. */
function repeatedLines(document: Document, splice: Splice, lines: readonly string[]): MatchedRun[] {
  if (sizeOf(splice) === 0 || lines.length === 0) return []
  // The commonest case by far, which `replace_all` can bring for every line.
  if (sizeOf(splice) === 1 && lines.length === 1)
    return lines[0] === document.line(splice.from) ? [{ before: 0, after: 0, count: 1 }] : []
  const { content } = document
  // A leading line keeps the first one from being taken for a BOM, and CRLF keeps a trailing CR as text.
  const typed = new Content(
    Buffer.concat([
      content.bytes.subarray(0, content.bomLength),
      document.encode(`\n${lines.join('\r\n')}\r\n`),
    ]),
  )
  return align(
    content.fingerprints.subarray(splice.from, splice.to),
    typed.fingerprints.subarray(1),
  ).likely
}
