/** New files wait beside their targets, under names that recovery can work out. */
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { systemCode } from '../../errors.ts'
import { ancestorsOf, statIfPresent } from './paths.ts'
import { stateOf, type FileState, type Step } from './port.ts'

export function stagingName(tag: string, path: string): string {
  return `.linework-${tag}-${hash('sha256', path).slice(0, 16)}.tmp`
}

export function stage(stagingPath: string, step: Step, after: FileState): void {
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

export function tolerate(codes: readonly string[], action: () => void): void {
  try {
    action()
  } catch (error) {
    if (!codes.includes(systemCode(error) ?? '')) throw error
  }
}
