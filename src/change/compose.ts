/** Joins two changes into one, following each file through renames and each line through both maps. */
import { composeMaps, type LineMap } from '../text/line-map.ts'
import { inferChange, type FileChange, type MovedLines } from './file-change.ts'

/** What `compose` and `mapOver` ask of a `ChangeSet`. */
export interface FileChanges {
  readonly files: readonly FileChange[]
  startingAt(path: string): FileChange | undefined
  endingAt(path: string): FileChange | undefined
}

export function composeFiles(first: FileChanges, second: FileChanges): FileChange[] {
  // Each file of `first`, brought up to the version that `second` starts from.
  const bridged = new Map<string, FileChange>()
  for (const { from } of second.files) {
    const early = from && first.endingAt(from.path)
    if (!early) continue
    bridged.set(
      from.path,
      early.to!.content.equals(from.content) ? early : join(early, inferChange(early.to, from)),
    )
  }

  /** Follows lines of the version that `second` finds at `path` back to the files from before `first`. */
  const traceBack = ({ path, lines }: MovedLines): MovedLines[] => {
    const early = bridged.get(path)
    if (!early) return first.startingAt(path) ? [] : [{ path, lines }]
    const own = early.from ? [{ path: early.from.path, lines: early.lines }] : []
    return movesThrough([...own, ...(early.moves ?? [])], lines)
  }

  const composeFile = (late: FileChange, early: FileChange | undefined): FileChange => {
    // Where `first` had emptied the path, someone has put this file there since.
    const isNew = !early && late.from && first.startingAt(late.from.path)
    const start = isNew ? { lines: [] } : early
    const file = start ? join(start, late) : { ...late, moves: [] }
    return { ...file, moves: [...(file.moves ?? []), ...(late.moves ?? []).flatMap(traceBack)] }
  }

  const continued = first.files.map((early): FileChange => {
    const path = early.to?.path
    if (path === undefined) return early
    const late = second.startingAt(path)
    if (late) return composeFile(late, bridged.get(path))
    // If `second` puts another file at its path, someone has deleted this one in between.
    return second.endingAt(path) ? { from: early.from, lines: [] } : early
  })
  const started = second.files.filter(({ from }) => !from || !bridged.has(from.path))
  return [...continued, ...started.map((late) => composeFile(late, undefined))]
}

function join(early: FileChange, late: FileChange): FileChange {
  const isInferred = early.otherReading ?? late.otherReading
  return {
    from: early.from,
    to: late.to,
    lines: composeMaps(early.lines, late.lines),
    otherReading:
      isInferred && composeMaps(early.otherReading ?? early.lines, late.otherReading ?? late.lines),
    moves: movesThrough(early.moves ?? [], late.lines),
  }
}

function movesThrough(moves: readonly MovedLines[], next: LineMap): MovedLines[] {
  return moves
    .map(({ path, lines }) => ({ path, lines: composeMaps(lines, next) }))
    .filter(({ lines }) => lines.length > 0)
}
