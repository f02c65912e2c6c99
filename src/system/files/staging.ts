/**
 * New files wait beside their targets, under names that recovery can work out. A delete has an empty staging file too.
 * Each goes as its write takes effect, so those that are left after a kill say exactly which paths we never touched.
 */
import fs from 'node:fs'
import { hash } from 'node:crypto'
import { join } from 'node:path'
import { tolerate } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import { readMetadata, writeMetadata } from './metadata.ts'
import { ancestorsOf, realPath, statIfPresent, wayFrom } from './paths.ts'
import type { FileState, FileWrite, WriteBatch } from './port.ts'
import { changed } from './swap.ts'

const stagingName = (tag: string, key: string) =>
  `.linework-${tag}-${hash('sha256', key).slice(0, 16)}.tmp`

/** Named by the way from `folder` to `path`, so that it is still found after the project has moved. */
export function stagingPathIn(folder: string, tag: string, path: string): string {
  return join(folder, stagingName(tag, wayFrom(folder, path)))
}

/** Where a batch's staging files go: for each path, in the nearest folder that the batch need not make first. Those must still be real. */
export function stagingPaths({ tag, writes, makeFolders }: WriteBatch): Map<string, string> {
  const unmade = new Set(makeFolders.map((folder) => folder.path))
  const folderFor = (path: string) => ancestorsOf(path).find((folder) => !unmade.has(folder))!
  const folders = writes.map(({ path }) => folderFor(path))
  // The paths were confined while they were real. A folder swapped for a link since then would lead elsewhere.
  new Set(folders).forEach(requireReal)
  return new Map(writes.map(({ path }, index) => [path, stagingPathIn(folders[index]!, tag, path)]))
}

export async function stageAll(batch: WriteBatch): Promise<void> {
  const staging = stagingPaths(batch)
  for (const write of batch.writes) {
    await yieldIfBusy(batch.signal)
    if (write.after) stage(staging.get(write.path)!, write, write.after)
    else fs.closeSync(fs.openSync(staging.get(write.path)!, 'wx', 0o600))
  }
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
    const metadata =
      after.metadata ?? (write.before.kind === 'file' ? readMetadata(write.path) : undefined)
    if (metadata)
      writeMetadata({ descriptor, path: stagingPath, mode: after.mode }, metadata, write.path)
    tolerate(['EPERM', 'ENOTSUP'], () => fs.fchmodSync(descriptor, after.mode))
  } finally {
    fs.closeSync(descriptor)
  }
}

/** An entry from store 1 named its staging files by the whole path. */
export function findStaged(tag: string, path: string): string | undefined {
  return ancestorsOf(path)
    .flatMap((folder) => [stagingPathIn(folder, tag, path), join(folder, stagingName(tag, path))])
    .find(statIfPresent)
}

export function discard(tag: string, paths: readonly string[]): void {
  for (const path of paths) {
    const staged = findStaged(tag, path)
    if (staged) fs.unlinkSync(staged)
  }
}
