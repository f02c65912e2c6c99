/** Parts of entries, as review names them. An undo leaves out those that have been reverted, or their old lines would come back twice. */
import { ChangeSet } from '../change/change-set.ts'
import type { FileChange } from '../change/file-change.ts'
import { identityMap, mergeRanges, sizeOf, type Hunk, type LineRange } from '../text/line-map.ts'

/** Lines that an entry added to a file or removed from it. As `file`, line 0 stands for the file's existence, name and mode. */
export interface EntryPart extends LineRange {
  readonly entry: number
  /** The file's place in the entry. */
  readonly position: number
  readonly side: 'added' | 'removed' | 'file'
}

/** `inverse` takes back the entry that `parts` are of. A hunk is left out only if all of it is among them. */
export function withoutParts(inverse: ChangeSet, parts: readonly EntryPart[]): ChangeSet {
  if (parts.length === 0) return inverse
  const byFile = Map.groupBy(parts, ({ position }) => position)
  return new ChangeSet(
    inverse.files.flatMap((file, position) =>
      byFile.has(position) ? (restOf(file, byFile.get(position)!) ?? []) : file,
    ),
  )
}

function restOf(file: FileChange, parts: readonly EntryPart[]): FileChange | undefined {
  const [added, removed, whole] = ['added', 'removed', 'file'].map((side) =>
    mergeRanges(
      parts.filter((part) => part.side === side),
      Infinity,
    ),
  ) as [LineRange[], LineRange[], LineRange[]]
  const isLeft = ({ before, after }: Hunk) => !covers(added, before) || !covers(removed, after)
  const { from, to } = file
  const hasFileLeft = whole.length === 0
  const [rest] = new ChangeSet([file]).filter(isLeft).files
  if (!from || !to) return rest || hasFileLeft ? file : undefined
  const version = { ...(hasFileLeft ? to : from), content: (rest?.to ?? from).content }
  const left = { from, lines: identityMap(from.content.lineCount), ...rest, to: version }
  return new ChangeSet([left]).withoutNoOps().files[0]
}

const covers = (ranges: readonly LineRange[], range: LineRange) =>
  sizeOf(range) === 0 || ranges.some(({ from, to }) => from <= range.from && range.to <= to)
