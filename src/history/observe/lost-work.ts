/** Finds the files in which a command has destroyed uncommitted work that the agent did not write. */
import type { ChangeSet } from '../../change/change-set.ts'
import {
  changedHunks,
  isText,
  type FileChange,
  type FileVersion,
} from '../../change/file-change.ts'
import { displayPath } from '../../system/files/paths.ts'
import { git, ignoreGitError } from '../../system/git/run.ts'
import { Content } from '../../text/content.ts'
import { differsOnlyInLayout } from '../../text/formatting.ts'
import { sizeOf } from '../../text/line-map.ts'
import { isPointerTo, readObjects } from './git-state.ts'

/** A file with the fingerprints of the uncommitted lines that it lost. A binary file has none. */
export interface Loss {
  readonly file: FileChange
  readonly lines: readonly number[]
}

/** A line that is changed is not destroyed. One that is deleted is, and so is one that gives way to the committed text or to a whole new file. */
export async function findLosses(
  top: string,
  commit: string | undefined,
  changes: ChangeSet,
  isCheckout: boolean,
): Promise<Loss[]> {
  const suspects = changes.files.filter(
    (file) =>
      file.from?.kind === 'file' &&
      (isCheckout || removedLines(file, undefined).length > 0 || !isText(file.from)),
  )
  const keyOf = ({ from }: FileChange) => `${commit}:${displayPath(top, from!.path)}`
  const blobs = await readObjects(top, commit === undefined ? [] : suspects.map(keyOf))
  return suspects.flatMap((file) => {
    const { from, to } = file
    const bytes = blobs.get(keyOf(file))
    const isCommitted = ({ content }: FileVersion) =>
      bytes !== undefined && (bytes.equals(content.bytes) || isPointerTo(bytes, content))
    if (isCommitted(from!) || to?.content.equals(from!.content)) return []
    const restored = to && isCommitted(to) ? to.content : undefined
    if (!isText(from)) return !to || restored ? [{ file, lines: [] }] : []
    const committed = new Set((restored ?? (bytes && new Content(bytes)))?.fingerprints)
    const remaining = new Set(to?.content.fingerprints)
    const lines = removedLines(file, committed)
      .filter((line) => /\S/.test(from!.content.rawText(line, line + 1)))
      .map((line) => from!.content.fingerprints[line]!)
      .filter((line) => !committed.has(line) && !remaining.has(line))
    return lines.length > 0 ? [{ file, lines }] : []
  })
}

const MAX_NEW_COMMITS = 10

/** Leaves out the files whose exact bytes are in a commit that was made since `time`, and that a branch or a tag has. */
export async function withoutCommitted(
  top: string,
  losses: readonly Loss[],
  time: number,
): Promise<readonly Loss[]> {
  if (losses.length === 0) return losses
  const since = `--max-age=${Math.floor(time / 1000)}`
  const words = ['rev-list', `-${MAX_NEW_COMMITS}`, since, '--branches', '--tags', '--']
  const commits = (await git({ top }, words).catch(ignoreGitError))?.match(/\w+/g) ?? []
  const keysOf = ({ file }: Loss) =>
    commits.map((commit) => `${commit}:${displayPath(top, file.from!.path)}`)
  const blobs = await readObjects(top, losses.flatMap(keysOf))
  return losses.filter(
    (loss) => !keysOf(loss).some((key) => blobs.get(key)?.equals(loss.file.from!.content.bytes)),
  )
}

function removedLines(file: FileChange, committed: ReadonlySet<number> | undefined): number[] {
  const { from, to } = file
  if (!isText(from)) return []
  const isReplaced = file.lines.length === 0 && from!.content.lineCount > 1
  return changedHunks(file).flatMap((hunk) => {
    const { before, after } = hunk
    const added = to?.content.fingerprints.subarray(after.from, after.to) ?? []
    const isRemoval = isReplaced || added.every((line) => committed?.has(line))
    if (!isRemoval || (to && differsOnlyInLayout(from!.content, to.content, hunk))) return []
    return Array.from({ length: sizeOf(before) }, (_, offset) => before.from + offset)
  })
}

/** The paths of the losses that `own`, the agent's earlier changes, do not account for. */
export function notWrittenIn(own: readonly ChangeSet[], losses: readonly Loss[]): string[] {
  const isOwn = ({ file: { from }, lines }: Loss) => {
    const writes = own.flatMap((changes) => changes.endingAt(from!.path) ?? [])
    if (lines.length === 0) return writes.some(({ to }) => to!.content.equals(from!.content))
    const written = new Set(
      writes.flatMap((file) =>
        changedHunks(file).flatMap(({ after }) => [
          ...file.to!.content.fingerprints.subarray(after.from, after.to),
        ]),
      ),
    )
    return lines.every((line) => written.has(line))
  }
  return losses.filter((loss) => !isOwn(loss)).map(({ file }) => file.from!.path)
}
