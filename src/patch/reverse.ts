/** The patch that takes a patch, or a change, back. */
import { isUtf8 } from 'node:buffer'
import type { ChangeSet } from '../change/change-set.ts'
import {
  actionOf,
  contentsOf,
  pathOfChange,
  versionAtPath,
  type FileChange,
  type FileVersion,
} from '../change/file-change.ts'
import { unifiedHunks } from '../change/unified.ts'
import type { FileState } from '../system/files/port.ts'
import { blobId, gitModeOf, hasBlobId, type ObjectFormat } from '../system/git/objects.ts'
import type { Content } from '../text/content.ts'
import { isBinary } from '../text/document.ts'
import { sizeOf } from '../text/line-map.ts'
import { literalHunk } from './binary.ts'
import {
  rowBytes,
  unsupported,
  type FilePatch,
  type Patch,
  type PatchAction,
  type PatchHunk,
} from './model.ts'
import { withoutBomChanges } from './text.ts'

const INVERSES: Readonly<Record<PatchAction, PatchAction>> = {
  edit: 'edit',
  create: 'delete',
  delete: 'create',
  rename: 'rename',
  copy: 'uncopy',
  uncopy: 'copy',
}

/** `recall` gives the last state of a file whose delete does not say what it held. */
export function invertPatch(patch: Patch, recall: (name: string) => FileState | undefined): Patch {
  const files = patch.files.map((file): FilePatch => {
    const { patchLine, commit, action, oldPath, newPath, binary } = file
    const wasEmpty = file.oldId === undefined || hasBlobId(Buffer.alloc(0), file.oldId)
    const quotesContent = file.hunks.length > 0 || binary || (wasEmpty && !file.withoutContent)
    if (action === 'delete' && !quotesContent) {
      const to = versionAtPath(oldPath, recall(oldPath))
      if (to) return { ...describe({ to, lines: [] }, (name) => name, 'sha1'), patchLine, commit }
      const what = `the reverse of a delete that does not say what ${oldPath} held`
      throw unsupported(patchLine, what, 'Restore it from git')
    }
    const moves = action === 'rename' || action === 'copy' || action === 'uncopy'
    return {
      ...file,
      action: INVERSES[action],
      ...(moves && { oldPath: newPath, newPath: oldPath }),
      oldMode: file.newMode,
      newMode: file.oldMode,
      oldId: file.newId,
      newId: file.oldId,
      hunks: file.hunks.map(invertHunk),
      binary: binary && { forward: binary.backward, backward: binary.forward },
    }
  })
  // The last commit comes first. Within one, git wants a path deleted before it is created anew.
  return { ...patch, files: files.toReversed() }
}

function invertHunk(hunk: PatchHunk): PatchHunk {
  const rows: string[] = []
  const added: string[] = []
  const flush = () => added.splice(0).forEach((row) => rows.push(row))
  for (const row of hunk.rows) {
    if (row[0] === ' ') flush()
    if (row[0] === '-') added.push(`+${row.slice(1)}`)
    else rows.push(row[0] === '+' ? `-${row.slice(1)}` : row)
  }
  flush()
  return { ...hunk, oldStart: hunk.newStart, newStart: hunk.oldStart, rows }
}

/** A change as a git patch, exactly as the files are. */
export function describeChanges(
  changes: ChangeSet,
  nameOf: (path: string) => string,
  format: ObjectFormat,
): FilePatch[] {
  const files = changes.files.flatMap((file): FileChange[] => {
    const { from, to } = file
    // Git will not put a folder where a link was renamed away, but will where one was deleted.
    const isOneFile =
      !from || !to || (from.kind === to.kind && (from.path === to.path || to.kind === 'file'))
    return isOneFile ? [file] : [{ from }, { to }].map((half) => ({ ...half, lines: [] }))
  })
  // Git wants a path deleted before it is used anew.
  return files
    .toSorted((left, right) => Number(!right.to) - Number(!left.to))
    .map((file) => describe(file, nameOf, format))
}

const PATCH_ACTIONS = {
  created: 'create',
  deleted: 'delete',
  edited: 'edit',
  renamed: 'rename',
} as const

/** Bytes that are not UTF-8 go as binary data, so that the patch can be held in a string. */
function describe(
  change: FileChange,
  nameOf: (path: string) => string,
  format: ObjectFormat,
): FilePatch {
  const { from, to } = change
  const [before, after] = contentsOf(change)
  const names = { oldPath: nameOf((from ?? to)!.path), newPath: nameOf(pathOfChange(change)) }
  const file: FilePatch = {
    patchLine: 0,
    commit: 0,
    action: PATCH_ACTIONS[actionOf(change)],
    ...names,
    oldMode: from && gitModeOf(from),
    newMode: to && gitModeOf(to),
    hunks: [],
  }
  if (from && to && before.equals(after)) return file
  const idOf = (version: FileVersion | undefined) =>
    version ? blobId(version.content.bytes, format) : '0'.repeat(format === 'sha1' ? 40 : 64)
  const ids = { oldId: idOf(from), newId: idOf(to) }
  // To git, a BOM with nothing after it is a line.
  const hasGitLines = (content: Content) =>
    !isBinary(content) && content.bomLength !== 2 && !(content.bom && content.lineCount === 0)
  if (hasGitLines(before) && hasGitLines(after)) {
    const text = { ...file, ...ids, hunks: gitHunks(change) }
    if (isUtf8(rowBytes(text, ' -+'))) return text
  }
  const binary = { forward: literalHunk(after.bytes), backward: literalHunk(before.bytes) }
  return { ...file, ...ids, binary }
}

function gitHunks(change: FileChange): PatchHunk[] {
  const [before, after] = contentsOf(change)
  const lines = withoutBomChanges(before, after, change.lines)
  const rowOf = (content: Content, line: number) =>
    content.bytes.toString(
      'latin1',
      line === 0 ? 0 : content.starts[line],
      content.starts[line + 1],
    )
  return unifiedHunks({ ...change, lines }).map((hunk) => ({
    patchLine: 0,
    oldStart: hunk.before.from,
    newStart: hunk.after.from,
    rows: hunk.rows.flatMap(({ sign, lines: range }) =>
      Array.from(
        { length: sizeOf(range) },
        (_, offset) => sign + rowOf(sign === '+' ? after : before, range.from + offset),
      ),
    ),
  }))
}
