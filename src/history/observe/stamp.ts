/** A stamp is one number for all that `lstat` says of a file. It holds the change time, which no program can set back. */
import type { Stats } from 'node:fs'
import { TIMESTAMP_STEP_MS } from '../../system/files/version.ts'
import { dataViewOf, fingerprint } from '../../text/fingerprint.ts'

/** In place of a stamp: a folder that is looked into, one that is not, and something that must be read again. */
export const FOLDER = -1
export const SKIPPED = -2
export const UNSETTLED = -3

/** File times come from a clock that lags by up to a tick. */
const CLOCK_TICK_MS = 20

const fields = new Float64Array(5)
const view = dataViewOf(fields)

export function stampOf(status: Stats): number {
  fields[0] = status.ctimeMs
  fields[1] = status.mtimeMs
  fields[2] = status.size
  fields[3] = status.ino
  fields[4] = status.mode
  return fingerprint(view, 0, fields.byteLength)
}

/** The stamp to keep from a look that began at `time`. If the file changed just before, a second change could leave its stamp as it is. */
export function settledStampOf(status: Stats, time: number): number {
  return isClearlyBefore(status.ctimeMs, time) ? stampOf(status) : UNSETTLED
}

/** A time in whole seconds comes from a file system that keeps no finer ones. */
export function isClearlyBefore(fileTime: number, time: number): boolean {
  return time - fileTime > (fileTime % 1000 === 0 ? TIMESTAMP_STEP_MS : CLOCK_TICK_MS)
}
