/** The moment at which one file gives way, and what others may write to it around that moment. */
import fs from 'node:fs'
import { RaceError, type LineworkError } from '../../errors.ts'
import { statIfPresent } from './paths.ts'
import { stateOf, type FileWrite } from './port.ts'
import { isListed } from './spelling.ts'
import { versionAt, versionOf, withoutChangeTime } from './version.ts'

/**
 * Rechecks the write's file, then renames `stagingPath` over it or, without one, deletes it. A rename can take milliseconds,
 * so the old file is held open through it. Returns its bytes if someone wrote to it meanwhile: they are now nowhere else.
 */
export function swap(
  write: FileWrite,
  stagingPath: string | undefined,
  onSwapped: () => void,
): Buffer | undefined {
  const { path, before } = write
  // Windows cannot replace an open file, and the other names of a hard link keep what is written to it.
  const canHold = before.kind === 'file' && !before.hardLinked && process.platform !== 'win32'
  const descriptor = canHold && statIfPresent(path)?.isFile() ? fs.openSync(path, 'r') : undefined
  try {
    recheck(write)
    if (stagingPath === undefined) fs.unlinkSync(path)
    else replace(stagingPath, write)
    onSwapped()
    if (!canHold || descriptor === undefined) return undefined
    return withoutChangeTime(versionOf(fs.fstatSync(descriptor, { bigint: true }))) ===
      withoutChangeTime(before.version)
      ? undefined
      : fs.readFileSync(descriptor)
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor)
  }
}

/** Windows does not rename over a read-only file. */
function replace(stagingPath: string, { path, before }: FileWrite): void {
  const isLocked = process.platform === 'win32' && before.kind === 'file' && !(before.mode & 0o200)
  if (isLocked) fs.chmodSync(path, 0o666)
  try {
    fs.renameSync(stagingPath, path)
  } catch (error) {
    if (isLocked) fs.chmodSync(path, before.mode)
    throw error
  }
}

function recheck(write: FileWrite): void {
  const { path } = write
  const expected = stateOf(write.before)
  const compareBytes = expected?.kind === 'file' && (expected.recent || expected.hardLinked)
  if (
    compareBytes &&
    !(statIfPresent(path)?.isFile() && fs.readFileSync(path).equals(expected.content.bytes))
  )
    throw changed(path)
  recheckVersion(write)
}

export function recheckVersion({ path, before }: FileWrite): void {
  const expected = stateOf(before)
  if (!expected && !isListed(path)) return
  // Replacing one name of a hard link moves the ctime of the others, and the same call may hold several.
  const comparable = (version: string | undefined) =>
    expected?.hardLinked ? withoutChangeTime(version) : version
  if (comparable(versionAt(path)) !== comparable(expected?.version)) throw changed(path)
}

export function changed(path: string): LineworkError {
  return new RaceError(
    `${path} changed while it was being written. Try again once the other writer is done.`,
  )
}
