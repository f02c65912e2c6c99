/** A file's version is `dev:ino:size:mtimeNs:ctimeNs`, as in dsh. It changes whenever the file does, within what timestamps can tell. */
import type { BigIntStats } from 'node:fs'
import { statIfPresent } from './paths.ts'

/** The coarsest timestamp in use, FAT's. */
export const TIMESTAMP_STEP_MS = 2000

export function versionOf(status: BigIntStats): string {
  return `${status.dev}:${status.ino}:${status.size}:${status.mtimeNs}:${status.ctimeNs}`
}

/** Undefined where nothing is there. */
export function versionAt(path: string): string | undefined {
  const status = statIfPresent(path)
  return status && versionOf(status)
}

/** Changed so lately that a second change could leave its version as it is. */
export function isRecent(status: BigIntStats): boolean {
  return Date.now() - Number(status.ctimeMs) < TIMESTAMP_STEP_MS
}

export function withoutChangeTime(version: string | undefined): string | undefined {
  return version?.replace(/:\d+$/, '')
}

/** The part of a version that a rename keeps. */
export function inodeOf(version: string): string {
  return version.split(':', 2).join(':')
}
