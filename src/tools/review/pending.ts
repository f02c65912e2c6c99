/** What is still to review in a file: the change from the file without the open marks to the file as it is. */
import { hash } from 'node:crypto'
import {
  changedHunks,
  isNoOp,
  type FileChange,
  type FileVersion,
} from '../../change/file-change.ts'
import { RevisionBuilder } from '../../text/builder.ts'
import { Content, EMPTY_CONTENT } from '../../text/content.ts'
import { invertMap, sizeOf, type Hunk } from '../../text/line-map.ts'
import { marksOf, type Line, type Mark, type Removal } from './lines.ts'
import { FILE_FACTS, hasHunks, type Trail } from './trail.ts'

export interface PendingHunk extends Hunk {
  readonly marks: readonly Mark[]
  /** Someone else, or another turn, has since changed lines of it. It can be kept, but not reverted. */
  readonly isBlocked: boolean
}

export interface PendingFile {
  /** Its `to` is the file on disk. */
  readonly change: FileChange
  /** One for each of the change's `changedHunks`. */
  readonly hunks: readonly PendingHunk[]
  /** Created, deleted, binary, a link, or in another encoding: its hunks go together. */
  readonly isWhole: boolean
  /** Those of the hunks, and those of a rename or a mode. */
  readonly marks: readonly Mark[]
  /** Differs whenever the change does. A decision names it, so that it holds only for what the person saw. */
  readonly version: string
}

/** With `turn`, only what that turn did. */
export function pendingOf(trail: Trail, turn?: number): PendingFile | undefined {
  const isOpen = (mark: Mark | undefined): mark is Mark =>
    mark?.isSettled === false && (turn === undefined || (mark.entry.leadTurn ?? 0) === turn)
  const marks = trail.marks.filter(isOpen)
  if (marks.length === 0) return undefined
  const startOf = (fact: (version?: FileVersion) => unknown) => {
    let version = trail.now
    for (const { from, to, mark } of trail.events.toReversed()) {
      if (fact(from) === fact(to)) continue
      if (!isOpen(mark)) break
      version = from
    }
    return version
  }
  const to = trail.now
  const existed = startOf(Boolean)
  const deletion = to ? undefined : trail.events.findLast((event) => !event.to)
  if (!to && !isOpen(deletion?.mark)) return undefined
  const last = to ?? deletion!.from!

  const [named, permitted, encoded] = Object.values(FILE_FACTS).map((fact) => startOf(fact) ?? last)
  const { content, lines, differing, mixesEncodings } = rebuild(trail, encoded!.content, isOpen)
  // A new file stays once it holds a line that was kept, or that is someone else's.
  const from =
    existed || content.lineCount > 0
      ? {
          path: named!.path,
          kind: permitted!.kind,
          mode: permitted!.mode,
          content,
          metadata: deletion?.from!.metadata,
        }
      : undefined
  const change = { from, to, lines }
  if (isNoOp(change)) return undefined

  const isOverwritten = ({ added, removed }: Line) =>
    isOpen(added) && removed && !removed.isTakenBack && !isOpen(removed.mark)
  /** The entries' hunks of which no part can be reverted. */
  const blocked = new Set(trail.lines.filter(isOverwritten).map((line) => line.added!.hunk))
  const displaced = new Set(
    trail.lines.flatMap(({ removed }) =>
      removed?.displaced && ![removed.mark, removed.displaced.above].some(isOpen)
        ? removed.displaced.lines
        : [],
    ),
  )
  const replacedUntil =
    trail.events.findLast((event) => event.replacesUntil > 0 && !isOpen(event.mark))
      ?.replacesUntil ?? 0
  let next = 0
  const placed = changedHunks(change).map((hunk) => {
    while (next < differing.length && differing[next]!.at < hunk.after.from) next++
    const start = next
    while (next < differing.length && differing[next]!.at <= hunk.after.to) next++
    const ownLines = differing.slice(start, next).map(({ line }) => line)
    const own = ownLines.flatMap((line) => marksOf(line).filter(isOpen))
    // The old lines would come back in the wrong place, or in a layout that the file no longer has.
    const isMisfit =
      sizeOf(hunk.before) > 0 &&
      ownLines.some((line) =>
        line.removed ? displaced.has(line) && !isOpen(line.added) : line.isReformatted,
      )
    // A replacement can lie in two hunks. To take out its new lines without bringing back the old ones would lose both.
    if (isMisfit) for (const mark of own) blocked.add(mark.hunk)
    return { ...hunk, marks: own }
  })
  const isBlocked = ({ hunk, entry }: Mark) => blocked.has(hunk) || entry.id <= replacedUntil
  const hunks = placed.map((hunk) => ({
    ...hunk,
    isBlocked: mixesEncodings || hunk.marks.some(isBlocked),
  }))
  const sides = [from, to].map((side) => side && [side.path, side.mode, side.content.digest])
  const version = hash('sha256', JSON.stringify([sides, lines]), 'base64url').slice(0, 16)
  return { change, hunks, marks, version, isWhole: !hasHunks(change) }
}

/** The text without the open marks. `differing` are the lines that make the difference, each at its place in the file as it is.
 * `mixesEncodings` says that the text is of no use: it has lines that stay from both before and after a change to or from UTF-16. */
function rebuild(trail: Trail, encoded: Content, isOpen: (mark: Mark | undefined) => boolean) {
  const now = trail.now?.content ?? EMPTY_CONTENT
  const isSameEncoding = now.bom === encoded.bom
  const builder = new RevisionBuilder(
    isSameEncoding ? now : new Content(encoded.bytes.subarray(0, encoded.bomLength)),
  )
  const differing: { at: number; line: Line }[] = []
  const isRestored = ({ added, removed }: Line) =>
    isOpen(removed?.mark) && !isOpen(added) && removed!.content.sharesUnitsWith(encoded)
  const { conversion } = trail
  const newEndingOf = ({ mark }: Removal) =>
    conversion && mark!.entry.id <= conversion.afterEntry ? conversion.ending : undefined
  let mixesEncodings = false
  let at = 0
  let keptUntil = 0
  let lastEnding: string = '\n'
  const flush = () => {
    if (at > keptUntil) {
      lastEnding = now.ending(at - 1)
      mixesEncodings = !now.sharesUnitsWith(encoded)
    }
    if (isSameEncoding) builder.keep(keptUntil, at)
    else builder.copy(now, keptUntil, at)
    keptUntil = at
  }
  const isWrittenAgain = (removal: Removal) => {
    const { content, line } = removal
    const ending = content.ending(line) && (newEndingOf(removal) ?? content.ending(line))
    return content.fingerprints[line] === now.fingerprints[at] && ending === now.ending(at)
  }

  const lines = trail.lines.filter((line) => !line.removed || marksOf(line).some(isOpen))
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!
    if (!line.removed && !isOpen(line.added)) {
      at++
      continue
    }
    if (isRestored(line)) {
      // Removed and written again is no change. Lines that came and went may lie between the two.
      let below = index + 1
      while (lines[below]?.removed && !isRestored(lines[below]!)) below++
      if (
        isSameEncoding &&
        !lines[below]?.removed &&
        isOpen(lines[below]?.added) &&
        isWrittenAgain(line.removed!)
      ) {
        index = below
        at++
        continue
      }
      const { content, line: old } = line.removed!
      flush()
      builder.copy(content, old, old + 1, newEndingOf(line.removed!))
      lastEnding = content.ending(old)
    }
    differing.push({ at, line })
    if (line.removed) continue
    flush()
    keptUntil = ++at
  }
  flush()
  const { content, lineMap } = builder.finish(lastEnding !== '')
  return { content, lines: invertMap(lineMap), differing, mixesEncodings }
}
