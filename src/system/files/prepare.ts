/** Checks, before anything is journaled or written, that local writes can be published. */
import { accessSync, constants, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { combineErrors, LineworkError, tolerate } from '../../errors.ts'
import { readMetadata } from './metadata.ts'
import { ancestorsOf, realParentPath, statIfPresent } from './paths.ts'
import { MAX_FILE_BYTES, type FileWrite, type Folder, type WriteBatch } from './port.ts'
import { foldName, ignoresCase, isUnusableName, spelledAsOnDisk } from './spelling.ts'

export function prepare(
  writes: readonly FileWrite[],
  pruneFolders: readonly string[],
  emptyFolders: readonly string[] = [],
): Pick<WriteBatch, 'makeFolders' | 'pruneFolders'> {
  const deleted = new Set(writes.filter((write) => !write.after).map((write) => write.path))
  // What lies under a deleted link goes with it, whatever the link leads to now.
  const isDeleted = (folder: string) =>
    deleted.size > 0 && [folder, ...ancestorsOf(folder)].some((path) => deleted.has(path))
  const written = new Set(writes.filter((write) => write.after).map((write) => write.path))
  const needed = new Set<string>()
  const missing: string[] = []
  const pruned = new Set(pruneFolders)
  const problems: LineworkError[] = []
  // A folder under a new spelling is a new folder. `nameProblems` sees that the old one goes.
  const isRespelled = (folder: string) => deleted.size > 0 && spelledAsOnDisk(folder) !== folder
  const isGone = (path: string) =>
    deleted.has(path) || (statIfPresent(path)!.isDirectory() && empties(path, deleted, pruned))
  const stateOf = (folder: string) => {
    const status = isDeleted(folder) || isRespelled(folder) ? undefined : statIfPresent(folder)
    if (written.has(folder) || (status && !status.isDirectory())) return 'taken'
    return status ? 'present' : 'missing'
  }

  for (const { path, before, after } of writes) {
    if (before.kind === 'special')
      problems.push(
        new LineworkError('NOT_A_FILE', `${path} is not a regular file. Name another path.`),
      )
    if (!after) continue
    if (after.content.bytes.length > MAX_FILE_BYTES)
      problems.push(
        new LineworkError(
          'TOO_LARGE',
          `${path} would be over the limit of ${MAX_FILE_BYTES >> 20} MiB.`,
        ),
      )
    if (
      before.kind === 'file' &&
      !before.content.equals(after.content) &&
      !isWritable(path, before.mode) &&
      !makesWritable(before.mode, after.mode)
    ) {
      problems.push(
        new LineworkError(
          'READ_ONLY_FILE',
          `${path} is read-only. Make it writable first, if it is meant to change.`,
        ),
      )
    }
    if (before.kind === 'directory' && !empties(path, deleted, pruned))
      problems.push(new LineworkError('NOT_A_FILE', `${path} is a folder. Name a file.`))
    for (const folder of ancestorsOf(path)) {
      if (needed.has(folder)) break
      needed.add(folder)
      const state = stateOf(folder)
      if (state === 'taken')
        problems.push(
          new LineworkError('NOT_A_FILE', `${folder} is not a folder, so it cannot hold ${path}.`),
        )
      if (state === 'missing') missing.push(folder)
    }
  }
  for (const path of emptyFolders) {
    const way = [path, ...ancestorsOf(path)].filter((folder) => !needed.has(folder))
    // No undo fails for an empty folder whose place has been taken.
    if (way.some((folder) => stateOf(folder) === 'taken')) continue
    missing.push(...way.filter((folder) => stateOf(folder) === 'missing'))
    for (const folder of way) needed.add(folder)
  }
  problems.push(...nameProblems(writes, missing, isGone))
  if (problems.length > 0) throw combineErrors(problems)

  const withMode = (path: string): Folder[] => {
    const status = needed.has(path) ? undefined : statIfPresent(path)
    // A link may have taken the place of a folder above it since it was recorded.
    if (!status?.isDirectory() || realParentPath(path) !== path) return []
    const folder: Folder = {
      path,
      mode: Number(status.mode) & 0o7777,
      metadata: readMetadata(path),
    }
    let isEmpty = false
    tolerate(['EACCES'], () => (isEmpty = readdirSync(path).length === 0))
    return [isEmpty ? { ...folder, isEmpty } : folder]
  }
  return {
    makeFolders: missing.toSorted().map((path) => ({ path })),
    pruneFolders: [...pruned].toSorted().toReversed().flatMap(withMode),
  }
}

/** New names that the system cannot use, or that it would take for another file's. */
function nameProblems(
  writes: readonly FileWrite[],
  newFolders: readonly string[],
  isGone: (path: string) => boolean,
): LineworkError[] {
  const problems: LineworkError[] = []
  const refuse = (message: string) => problems.push(new LineworkError('BAD_ARGUMENTS', message))
  const newFiles = writes
    .filter(({ before, after }) => after && before.kind === 'absent')
    .map(({ path }) => path)
  const spellings = new Map<string, string>()
  for (const path of [...newFolders, ...newFiles]) {
    if (isUnusableName(basename(path)))
      refuse(`Windows cannot use the name ${basename(path)}. Choose another.`)
    const onDisk = statIfPresent(path) ? spelledAsOnDisk(path) : path
    const planned = spellings.get(foldName(path))
    const isTaken = onDisk !== path && !isGone(onDisk)
    if (isTaken || (planned && ignoresCase(dirname(path))))
      refuse(
        `${path} and ${isTaken ? onDisk : planned} are one file on this disk. Use one spelling.`,
      )
    spellings.set(foldName(path), path)
  }
  return problems
}

/** The mode counts too, because root passes every access check. */
function isWritable(path: string, mode: number): boolean {
  try {
    accessSync(path, constants.W_OK)
    return (mode & 0o222) !== 0
  } catch {
    return false
  }
}

/** As the undo of `chmod -w` does. */
const makesWritable = (before: number, after: number) => (after & ~before & 0o200) !== 0

/** Whether the deletes leave nothing but folders in `folder`. Those are added to `pruned`. */
export function empties(
  folder: string,
  deleted: ReadonlySet<string>,
  pruned: Set<string>,
): boolean {
  pruned.add(folder)
  return readdirSync(folder, { withFileTypes: true }).every((entry) => {
    const path = join(folder, entry.name)
    return entry.isDirectory() ? empties(path, deleted, pruned) : deleted.has(path)
  })
}
