/**
 * The one value that every change becomes, whether Linework makes it or only sees it happen. It is immutable and pure.
 *
 *     a.compose(b)                  a, then b, as one change
 *     a.invert()                    what takes `a` back
 *     a.invert().mapOver(later)     what takes `a` back after `later` has happened: an undo
 *
 * A folder is no record of its own. A file that becomes a folder is a delete of `x` and a create of `x/y`.
 */
import { LineworkError } from '../errors.ts'
import { RevisionBuilder } from '../text/builder.ts'
import { invertMap, type Hunk } from '../text/line-map.ts'
import { composeFiles } from './compose.ts'
import {
  actionOf,
  changedHunks,
  contentsOf,
  countLines,
  isNoOp,
  pathOfChange,
  type FileAction,
  type FileChange,
  type FileVersion,
  type LineCounts,
  type ModeChange,
} from './file-change.ts'
import { mapFilesOver, type Overlap } from './map-over.ts'
import { unifiedHunks, type UnifiedHunk } from './unified.ts'

export interface FileStat extends LineCounts {
  readonly path: string
  readonly action: FileAction
  /** The old path of a renamed file. */
  readonly from?: string
  readonly mode?: ModeChange
}

export class ChangeSet {
  static readonly EMPTY = new ChangeSet([])

  readonly files: readonly FileChange[]
  /** Every path that is written or removed, once. */
  readonly paths: readonly string[]
  readonly #byOldPath = new Map<string, FileChange>()
  readonly #byNewPath = new Map<string, FileChange>()

  /** A delete and a create of one path become one record, in which no line lives on. */
  constructor(files: readonly FileChange[]) {
    const deleted = new Map(
      files.flatMap(({ from, to }) => (from && !to ? [[from.path, from]] : [])),
    )
    const created = new Set(files.flatMap(({ from, to }) => (to && !from ? [to.path] : [])))
    this.files = files.flatMap((file) => {
      if (!file.to) return file.from && !created.has(file.from.path) ? [file] : []
      return [file.from ? file : { ...file, from: deleted.get(file.to.path) }]
    })
    const paths = new Set<string>()
    for (const file of this.files) {
      addOnce(this.#byOldPath, file.from, file)
      addOnce(this.#byNewPath, file.to, file)
      for (const version of [file.from, file.to]) if (version) paths.add(version.path)
    }
    this.paths = [...paths]
  }

  get isEmpty(): boolean {
    return this.files.length === 0
  }

  /** The record of the file that stood at `path` before the change. */
  startingAt(path: string): FileChange | undefined {
    return this.#byOldPath.get(path)
  }

  /** The record of the file that stands at `path` after the change. */
  endingAt(path: string): FileChange | undefined {
    return this.#byNewPath.get(path)
  }

  invert(): ChangeSet {
    const moves = this.files.flatMap(({ to, moves: own = [] }) =>
      own.map(({ path, lines }) => ({
        source: path,
        back: { path: to!.path, lines: invertMap(lines) },
      })),
    )
    const movesBySource = Map.groupBy(moves, (move) => move.source)
    const invertFile = ({ from, to, lines, otherReading }: FileChange): FileChange => ({
      from: to,
      to: from,
      lines: invertMap(lines),
      otherReading: otherReading && invertMap(otherReading),
      moves: from && movesBySource.get(from.path)?.map((move) => move.back),
    })
    return new ChangeSet(this.files.map(invertFile))
  }

  /** Where `next` does not start from the bytes that this leaves, the gap is bridged by comparing the texts. */
  compose(next: ChangeSet): ChangeSet {
    return new ChangeSet(composeFiles(this, next))
  }

  /** This change, carried over `later`, which starts from the same files. Files that overlap it are left out, and listed. */
  mapOver(later: ChangeSet): { changes: ChangeSet; conflicts: Overlap[] } {
    const { files, conflicts } = mapFilesOver(this, later)
    return { changes: new ChangeSet(files).withoutNoOps(), conflicts }
  }

  filterFiles(keep: (file: FileChange) => boolean): ChangeSet {
    return new ChangeSet(this.files.filter(keep))
  }

  /** Only these of each file's `changedHunks`. A file with none of them is left out, and a rename or a mode goes only with all. */
  filter(keep: (hunk: Hunk, file: FileChange) => boolean): ChangeSet {
    const files = this.files.flatMap((file) => {
      const all = changedHunks(file)
      const chosen = all.filter((hunk) => keep(hunk, file))
      if (chosen.length === 0) return []
      return chosen.length === all.length ? file : withHunks(file, chosen)
    })
    return new ChangeSet(files)
  }

  /** Without the files that would stay as they are, and where they are. */
  withoutNoOps(): ChangeSet {
    return this.filterFiles((file) => !isNoOp(file))
  }

  /** One for each of `files`. `nameOf` gives a path as results show it. */
  stat(nameOf = (path: string) => path): FileStat[] {
    return this.files.map((file) => ({ ...describeFile(file, nameOf), ...countLines(file) }))
  }

  /** One unified diff for each of `files`. */
  diff(context?: number): UnifiedHunk[][] {
    return this.files.map((file) => unifiedHunks(file, context))
  }
}

/** What happened to a file, which needs none of its bytes. */
export function describeFile(
  file: FileChange,
  nameOf: (path: string) => string,
): Omit<FileStat, keyof LineCounts> {
  const action = actionOf(file)
  const [before, after] = [file.from, file.to].map((version) =>
    version?.kind === 'file' ? version.mode.toString(8) : undefined,
  )
  return {
    path: nameOf(pathOfChange(file)),
    action,
    ...(action === 'renamed' && { from: nameOf(file.from!.path) }),
    ...(before && after && before !== after && { mode: { before, after } }),
  }
}

function addOnce(
  records: Map<string, FileChange>,
  version: FileVersion | undefined,
  file: FileChange,
): void {
  if (!version) return
  if (records.has(version.path))
    throw new LineworkError(
      'OVERLAP',
      `The change names ${version.path} twice. Give each file one result.`,
    )
  records.set(version.path, file)
}

/** A file with several hunks has both versions. */
function withHunks(file: FileChange, hunks: readonly Hunk[]): FileChange {
  const [before, after] = contentsOf(file)
  const builder = new RevisionBuilder(before)
  let next = 0
  for (const hunk of hunks) {
    builder.keep(next, hunk.before.from)
    builder.copy(after, hunk.after.from, hunk.after.to)
    next = hunk.before.to
  }
  builder.keep(next, before.lineCount)
  const lastLineOwner = next === before.lineCount ? after : before
  const { content, lineMap } = builder.finish(!lastLineOwner.lacksFinalNewline)
  return { from: file.from, to: { ...file.from!, content }, lines: lineMap }
}
