/** The differences that a plain diff in a terminal hides. */
import { changedHunks, type FileChange } from '../../change/file-change.ts'
import {
  encodingChange,
  endingOf,
  openVersions,
  type DiffHunk,
} from '../../change/readable-diff.ts'
import type { Document } from '../../text/document.ts'
import type { LineRange } from '../../text/line-map.ts'

/** Without a shape, or shaped like a space. */
const UNSEEN = /(?! )[\p{Zs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu

/** Spells such characters out in the changed rows. Blanks get a mark at a row's end, and everywhere if nothing else differs. */
export function spellOut(hunk: DiffHunk): DiffHunk {
  const withoutBlanks = (sign: string) =>
    hunk.lines
      .filter((row) => row.startsWith(sign))
      .map((row) => row.slice(1).replace(/[ \t]/g, ''))
      .join('\n')
  const blanks = withoutBlanks('-') === withoutBlanks('+') ? /[ \t]+/g : /(?<![ \t])[ \t]+$/g
  const spell = (row: string) =>
    row
      .replace(
        UNSEEN,
        (character) => `\\u${character.codePointAt(0)!.toString(16).padStart(4, '0')}`,
      )
      .replace(blanks, (run) => run.replaceAll(' ', '·').replaceAll('\t', '→'))
  return { ...hunk, lines: hunk.lines.map((row) => (/^[-+]/.test(row) ? spell(row) : row)) }
}

/** Names a new encoding, BOM or line ending. */
export async function formatChanges(
  change: FileChange,
  encoding: string | undefined,
): Promise<string[]> {
  if (!change.from || !change.to) return []
  const documents = await openVersions(change, encoding)
  if (typeof documents === 'string') return []
  const encodings = encodingChange(documents)
  return [
    ...(encodings ? [`Encoding: ${encodings.join(' → ')}`] : []),
    ...endingChange(change, documents),
  ]
}

/** Speaks of the whole file. In one that is mixed before and after, it speaks of the lines that were replaced. */
function endingChange(change: FileChange, documents: readonly Document[]): string[] {
  const [before, after] = documents.map((document) => endingOf(document))
  if (before !== after) return before && after ? [`Line endings: ${before} → ${after}`] : []
  if (before !== 'mixed') return []
  const hasEnding = ({ content }: Document, { from, to }: LineRange) =>
    to > from && content.ending(from) !== ''
  const hunks = changedHunks(change).filter(
    (hunk) => hasEnding(documents[0]!, hunk.before) && hasEnding(documents[1]!, hunk.after),
  )
  const [removed, added] = (['before', 'after'] as const).map((side, index) =>
    endingOf(
      documents[index]!,
      hunks.map((hunk) => hunk[side]),
    ),
  )
  const differ = hunks.length > 0 && (removed !== added || removed === 'mixed')
  return differ ? [`Line endings of the replaced lines: ${removed} → ${added}`] : []
}
