/**
 * New files wait beside their targets, under names that recovery can work out. A delete has an empty staging file too.
 * Each goes as its write takes effect, so those that are left after a kill say exactly which paths we never touched.
 */
import fs from 'node:fs'
import { hash } from 'node:crypto'
import { dirname, join } from 'node:path'
import { systemCode } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import { accessWouldWiden, readAttributes, writeAttributes } from './attributes.ts'
import { ancestorsOf, realPath, statIfPresent } from './paths.ts'
import type { FileState, FileWrite, WriteBatch } from './port.ts'
import { changed } from './swap.ts'

export function stagingName(tag: string, path: string): string {
  return `.linework-${tag}-${hash('sha256', path).slice(0, 16)}.tmp`
}

/** In the nearest folder above `path` that the batch does not have to make first. */
export function stagingPaths({ tag, makeFolders }: WriteBatch): (path: string) => string {
  const unmade = new Set(makeFolders.map((folder) => folder.path))
  return (path) =>
    join(
      ancestorsOf(path).find((folder) => !unmade.has(folder))!,
      stagingName(tag, path),
    )
}

export async function stageAll(batch: WriteBatch): Promise<void> {
  const stagingPathOf = stagingPaths(batch)
  requireRealFolders(batch)
  for (const write of batch.writes) {
    await yieldIfBusy(batch.signal)
    if (write.after) stage(stagingPathOf(write.path), write, write.after)
    else fs.closeSync(fs.openSync(stagingPathOf(write.path), 'wx', 0o600))
  }
}

/** The paths were confined while they were real. A folder swapped for a link since then would lead elsewhere. */
export function requireRealFolders(batch: WriteBatch): void {
  const stagingPathOf = stagingPaths(batch)
  new Set(batch.writes.map(({ path }) => dirname(stagingPathOf(path)))).forEach(requireReal)
}

export function requireReal(folder: string): void {
  if (realPath(folder) !== folder) throw changed(folder)
}

export function stage(stagingPath: string, write: FileWrite, after: FileState): void {
  if (after.kind === 'symlink') return fs.symlinkSync(after.content.bytes, stagingPath)
  // Private until it has its owner, so that it is never more readable than the file that it replaces.
  const descriptor = fs.openSync(stagingPath, 'wx', 0o600)
  try {
    fs.writeFileSync(descriptor, after.content.bytes)
    const before = write.before.kind === 'file' ? write.before : undefined
    const attributes = after.attributes ?? (before && readAttributes(write.path))
    if (before?.owner) keepOwner(descriptor, before.owner, after.mode, write.path)
    if (attributes) writeAttributes(stagingPath, attributes, write.path)
    tolerate(['EPERM', 'ENOTSUP'], () => fs.fchmodSync(descriptor, after.mode))
  } finally {
    fs.closeSync(descriptor)
  }
}

/** Only root can give a file away, and some file systems have no owners. But another group must not get the rights of the old one. */
function keepOwner(
  descriptor: number,
  { uid, gid }: { uid: number; gid: number },
  mode: number,
  path: string,
): void {
  const status = fs.fstatSync(descriptor)
  const change = (user: number, group: number) =>
    tolerate(['EPERM', 'EINVAL', 'ENOTSUP'], () => fs.fchownSync(descriptor, user, group))
  if (status.gid !== gid) {
    change(-1, gid)
    const groupHasMore = ((mode >> 3) & ~mode & 0o7) !== 0
    if (groupHasMore && fs.fstatSync(descriptor).gid !== gid)
      throw accessWouldWiden(path, 'its group cannot be kept')
  }
  if (status.uid !== uid) change(uid, -1)
}

export function findStaged(tag: string, path: string): string | undefined {
  const name = stagingName(tag, path)
  return ancestorsOf(path)
    .map((folder) => join(folder, name))
    .find(statIfPresent)
}

export function discard(tag: string, paths: readonly string[]): void {
  for (const path of paths) {
    const staged = findStaged(tag, path)
    if (staged) fs.unlinkSync(staged)
  }
}

export function tolerate(codes: readonly string[], action: () => void): void {
  try {
    action()
  } catch (error) {
    if (!codes.includes(systemCode(error) ?? '')) throw error
  }
}
