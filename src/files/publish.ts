/** Puts local files in place: all are staged first, so that a full disk fails before any has changed; then each is renamed. */
import { hash } from 'node:crypto'
import fs, { type BigIntStats } from 'node:fs'
import { join } from 'node:path'
import { LineworkError, systemCode } from '../errors.ts'
import { pacer } from '../pacer.ts'
import { ancestorsOf, realPath, statIfPresent } from './paths.ts'
import { stateOf, type FilePort, type FileState, type Step } from './port.ts'

export function versionOf(status: BigIntStats): string {
  return `${status.dev}:${status.ino}:${status.size}:${status.mtimeNs}:${status.ctimeNs}`
}

export const publish: FilePort['publish'] = async ({ tag, steps, makeFolders, pruneFolders }, onPublished) => {
  const pace = pacer()
  const unmade = new Set(makeFolders.map((folder) => folder.path))
  const standingFolderOf = (path: string) => [...ancestorsOf(path)].find((folder) => !unmade.has(folder))!
  // The paths were confined while they were real. A folder swapped for a link since then would lead elsewhere.
  for (const folder of new Set(steps.map((step) => standingFolderOf(step.path)))) if (realPath(folder) !== folder) throw changed(folder)

  const staged = new Map<Step, string>()
  for (const step of steps) {
    if (!step.after) continue
    const stagingPath = join(standingFolderOf(step.path), stagingName(tag, step.path))
    stage(stagingPath, step, step.after)
    staged.set(step, stagingPath)
    await pace()
  }
  // A change that is already there to see should fail the call before any file has to be rolled back.
  if (steps.length > 1) for (const step of steps) if (step.before.kind === 'file') recheckVersion(step)
  for (const step of steps) {
    if (step.after) continue
    recheck(step)
    fs.unlinkSync(step.path)
    onPublished(step, undefined)
    await pace()
  }
  for (const { path } of pruneFolders) tolerate(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM'], () => fs.rmdirSync(path))
  for (const { path, mode } of makeFolders) {
    fs.mkdirSync(path, { recursive: true, mode })
    if (realPath(path) !== path) throw changed(path)
    if (mode !== undefined) fs.chmodSync(path, mode)
  }
  for (const [step, stagingPath] of staged) {
    recheck(step)
    fs.renameSync(stagingPath, step.path)
    reportRenamed(step, onPublished)
    await pace()
  }
}

export function discard(tag: string, paths: readonly string[]): void {
  for (const path of paths) {
    const name = stagingName(tag, path)
    for (const folder of ancestorsOf(path)) {
      if (!statIfPresent(join(folder, name))) continue
      fs.unlinkSync(join(folder, name))
      break
    }
  }
}

/** The rename has happened, so the step is reported even if its version cannot be had. */
function reportRenamed(step: Step, onPublished: Parameters<FilePort['publish']>[1]): void {
  let status: BigIntStats | undefined
  try {
    status = statIfPresent(step.path)
  } finally {
    onPublished(step, status && versionOf(status))
  }
}

function stagingName(tag: string, path: string): string {
  return `.linework-${tag}-${hash('sha256', path).slice(0, 16)}.tmp`
}

function stage(stagingPath: string, step: Step, after: FileState): void {
  if (after.kind === 'symlink') return fs.symlinkSync(after.content.bytes, stagingPath)
  // Private until it has its owner, so that it is never more readable than the file that it replaces.
  const descriptor = fs.openSync(stagingPath, 'wx', 0o600)
  try {
    fs.writeFileSync(descriptor, after.content.bytes)
    const owner = stateOf(step.before)?.owner
    // Only root can give a file away, and some file systems have neither owners nor modes.
    if (owner) tolerate(['EPERM', 'EINVAL', 'ENOTSUP'], () => keepOwner(descriptor, owner))
    tolerate(['EPERM', 'ENOTSUP'], () => fs.fchmodSync(descriptor, after.mode))
  } finally {
    fs.closeSync(descriptor)
  }
}

function keepOwner(descriptor: number, { uid, gid }: { uid: number; gid: number }): void {
  const status = fs.fstatSync(descriptor)
  if (status.gid !== gid) fs.fchownSync(descriptor, -1, gid)
  if (status.uid !== uid) fs.fchownSync(descriptor, uid, -1)
}

function recheck(step: Step): void {
  const { path } = step
  const expected = stateOf(step.before)
  const compareBytes = expected?.kind === 'file' && (expected.recent || expected.hardLinked)
  if (compareBytes && !(statIfPresent(path)?.isFile() && fs.readFileSync(path).equals(expected.content.bytes))) throw changed(path)
  recheckVersion(step)
}

function recheckVersion({ path, before }: Step): void {
  const expected = stateOf(before)
  const status = statIfPresent(path)
  // Replacing one name of a hard link moves the ctime of the others, and the same call may hold several.
  const comparable = (version: string | undefined) => (expected?.hardLinked ? version?.replace(/:\d+$/, '') : version)
  if (comparable(status && versionOf(status)) !== comparable(expected?.version)) throw changed(path)
}

function changed(path: string): LineworkError {
  return new LineworkError('FILE_CHANGED', `${path} changed while it was being written. Try again once the other writer is done.`)
}

function tolerate(codes: readonly string[], action: () => void): void {
  try {
    action()
  } catch (error) {
    if (!codes.includes(systemCode(error) ?? '')) throw error
  }
}
