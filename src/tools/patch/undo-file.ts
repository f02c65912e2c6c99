/** Writing an undo file in a patch's own transaction, and taking the patch back by it. */
import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { ChangeSet } from '../../change/change-set.ts'
import { pathOfChange, versionAtPath } from '../../change/file-change.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { LineworkError } from '../../errors.ts'
import { hasBlob } from '../../history/blobs.ts'
import { History } from '../../history/history.ts'
import type { Plan } from '../../history/plan.ts'
import { requireNoOverlap } from '../../history/revert.ts'
import { refuseUnfinished } from '../../history/select.ts'
import { PatchPaths } from '../../patch/paths.ts'
import { encodeUndoFile, planUndoFile } from '../../patch/undo-file.ts'
import { realParentPath } from '../../system/files/paths.ts'
import { MAX_FILE_BYTES, stateOf, type FileWrite } from '../../system/files/port.ts'
import { Content } from '../../text/content.ts'

export const undoPathOf = (root: string, undoFile: string): string =>
  realParentPath(resolve(root, undoFile))

export async function withUndoFile(openFiles: OpenFiles, plan: Plan, path: string): Promise<Plan> {
  const { changes } = plan
  if (changes.paths.includes(path))
    throw new LineworkError(
      'OVERLAP',
      `The patch changes ${openFiles.nameOf(path)}, which is to be its undo file. Name another one, or none.`,
    )
  const writes: FileWrite[] = []
  for (const own of changes.paths)
    writes.push({ path: own, before: await openFiles.read(own), after: changes.endingAt(own)?.to })
  const content = encodeUndoFile(
    changes,
    await openFiles.call.files.prepare(writes, plan.pruneFolders ?? []),
    openFiles.nameOf,
  )
  const file = {
    from: versionAtPath(path, stateOf(await openFiles.read(path))),
    to: { path, kind: 'file', mode: 0o600, content },
    lines: [],
  } as const
  return { ...plan, undoFile: path, changes: new ChangeSet([...changes.files, file]) }
}

/** Where the journal knows the patch, this is the same undo as any other, and is recorded as one. The undo file stays. */
export async function planUndoByFile(
  openFiles: OpenFiles,
  undoFile: string,
  dryRun: boolean,
): Promise<Plan> {
  const { root, store, signal } = openFiles.call
  const given = resolve(root, undoFile)
  const status = statSync(given, { throwIfNoEntry: false })
  if (!status?.isFile())
    throw new LineworkError(
      'NOT_FOUND',
      `There is no undo file ${given}. Name the one that dsh-patch apply wrote.`,
    )
  if (status.size > MAX_FILE_BYTES)
    throw new LineworkError(
      'TOO_LARGE',
      `${given} is too large to be an undo file. Name the one that dsh-patch apply wrote.`,
    )
  const path = undoPathOf(root, undoFile)
  const content = new Content(readFileSync(given))
  const history = new History(store)
  const writer = history.writerOf(path, content)
  const cutOff = dryRun
    ? undefined
    : history.unfinished().find((entry) => entry.undoFile === path && entry.id > (writer?.id ?? 0))
  if (cutOff)
    throw refuseUnfinished(history, cutOff, ' Undo again to take back the change before it.')

  const fromFile = await planUndoFile(content.bytes, undoFile, new PatchPaths(openFiles))
  const last = writer && history.chainFrom(writer).at(-1)!
  const changes = writer && history.changesOf(writer)
  const recorded = new Set(changes?.paths)
  if (!last || last.kind === 'undo' || !fromFile.paths.every((own) => recorded.has(own)))
    return requireNoOverlap(fromFile, openFiles.nameOf)
  const hasCopies = changes!.files.every(({ from, to }) =>
    [from, to].every((version) => !version || hasBlob(store, version.content)),
  )
  if (!hasCopies)
    return {
      ...requireNoOverlap(fromFile, openFiles.nameOf),
      reverts: { ids: [last.id], as: 'undo' },
    }
  const part = (inverse: ChangeSet) => inverse.filterFiles((file) => pathOfChange(file) !== path)
  return requireNoOverlap(
    await history.planRevert([last], openFiles.read, { part, signal }),
    openFiles.nameOf,
  )
}
