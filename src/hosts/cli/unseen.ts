/** The differences that a plain diff in a terminal hides. */
import { changedHunks, type FileChange } from '../../change/file-change.ts'
import { encodingOf, endingOf, openVersions, type DiffHunk } from '../../change/readable-diff.ts'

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
  const [oldEncoding, newEncoding] = documents.map(encodingOf)
  const hunks = changedHunks(change)
  const [before, after] = (['before', 'after'] as const).map((side, index) =>
    endingOf(
      documents[index]!,
      hunks.map((hunk) => hunk[side]),
    ),
  )
  // Lines that are only added are compared with the rest of the file.
  const oldEnding = before ?? endingOf(documents[0]!)
  const endingsDiffer = oldEnding && after && (oldEnding !== after || before === 'mixed')
  return [
    ...(oldEncoding === newEncoding ? [] : [`Encoding: ${oldEncoding} → ${newEncoding}`]),
    ...(endingsDiffer ? [`Line endings: ${oldEnding} → ${after}`] : []),
  ]
}
