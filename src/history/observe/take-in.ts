/** Reads the files that a scan has found, and keeps what is needed to bring them back. */
import {
  closeSync,
  constants,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs'
import { yieldIfBusy } from '../../event-loop.ts'
import { hasBlobId } from '../../system/git/objects.ts'
import type { MissedReason } from '../missed.ts'
import type { KnownFile } from './baseline.ts'
import { committedFiles } from './git-state.ts'
import {
  MAX_COPIED_BYTES,
  MAX_FILE_BYTES,
  MAX_GROWN_FILE_BYTES,
  MAX_IGNORED_FILE_BYTES,
  MAX_READING_MS,
  SMALL_TREE_BYTES,
} from './limits.ts'
import { isGone, type Finding, type Scan, type ScanPlace } from './scan.ts'
import { stampOf } from './stamp.ts'

/** One name that is not as the baseline had it. */
export interface Difference {
  readonly before: KnownFile | undefined
  readonly after: KnownFile | undefined
  readonly status: Stats | undefined
}

export interface GitNews {
  readonly commit: string | undefined
  /** Git has done nothing since the last look, so hardly a file has become what `commit` has for it. */
  readonly isQuiet: boolean
}

/** Less is copied sooner than git can list its files. */
const MIN_BYTES_TO_ASK_GIT = 1024 * 1024

/**
 * Adds to `differences`, by name. A file is left to git only if its bytes on disk hash to the blob that `commit` has for it,
 * so line endings, filters and the index play no part.
 */
export async function takeIn(
  place: ScanPlace,
  scan: Scan,
  { commit, isQuiet }: GitNews,
  differences: Map<string, Difference>,
): Promise<void> {
  const { baseline, top, scope, signal } = place
  const findings = [...scan.findings]
  scan.findings.clear()
  const total = findings.reduce((sum, [, { status }]) => sum + (status?.size ?? 0), 0)
  const maxCopied = isQuiet ? MAX_COPIED_BYTES : SMALL_TREE_BYTES
  const leansOnGit = total > MIN_BYTES_TO_ASK_GIT && baseline.state.copiedBytes + total > maxCopied
  const committed = await committedFiles(top, leansOnGit ? commit : undefined)
  const deadline = performance.now() + MAX_READING_MS
  // Deletions go first, since they make room.
  findings.sort(([, left], [, right]) => Number(!!left.status) - Number(!!right.status))

  for (const [name, finding] of findings) {
    const pause = yieldIfBusy(signal)
    if (pause) await pause
    const { status, isSilent } = finding
    const old = baseline.file(name)
    const room = MAX_COPIED_BYTES - baseline.state.copiedBytes + (old?.bytes?.length ?? 0)
    const path = scan.pathOf(name)
    const size = status?.size ?? 0
    const isIgnored = size > MAX_IGNORED_FILE_BYTES && (await scope.isIgnored(path, 'file'))
    const limit = isIgnored ? MAX_IGNORED_FILE_BYTES : MAX_FILE_BYTES
    const wasCovered = !isSilent && old && !old.reason && old.size! <= limit
    const canKeep = (committed.has(name) || size <= room) && performance.now() < deadline
    const read = readFound(path, finding, wasCovered ? MAX_GROWN_FILE_BYTES : limit, canKeep)
    const isSame = isSameFile(old, read)
    const blob = (isSame && isQuiet && old?.blob) || committed.get(name)?.blob
    const kept = read && keep(read, blob, room)
    if (!isSame || !old?.bytes || old.inode !== read?.inode) baseline.setFile(name, old, kept)
    if (status && !kept) baseline.setStamp(name, undefined)
    // It will not be read again, so only the stamp tells whether it changes.
    if (status && kept && (kept.reason || size > limit)) baseline.setStamp(name, stampOf(status))
    // An equal file with another inode is listed, since the old one may have moved.
    if (isSilent || (isSame && old?.inode === read?.inode)) continue
    const before = differences.has(name) ? differences.get(name)!.before : old
    differences.set(name, { before, after: kept, status })
  }
}

function readFound(
  path: string,
  { status, reason }: Finding,
  maxBytes: number,
  canKeep: boolean,
): KnownFile | undefined {
  if (!status) return reason && { reason }
  const { ino: inode, size } = status
  const mode = status.isSymbolicLink() ? null : status.mode & 0o7777
  const missed = (why: MissedReason) => ({ inode, mode, size, reason: why })
  if (reason) return missed(reason)
  if (size > maxBytes) return missed('too-large')
  if (!canKeep) return missed('no-room')
  try {
    const bytes = mode === null ? readlinkSync(path, 'buffer') : readWithoutFollowing(path, size)
    return { inode, mode, size: bytes.length, bytes }
  } catch (error) {
    return isGone(error) ? undefined : missed('unreadable')
  }
}

/** Should the file be swapped for a link or a FIFO just now, neither follow it nor hang. */
function readWithoutFollowing(path: string, size: number): Buffer {
  const descriptor = openSync(
    path,
    constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
  )
  try {
    // Room for one more byte tells whether it still has that size. That spares two calls for each file.
    const bytes = Buffer.allocUnsafe(size + 1)
    const length = readSync(descriptor, bytes, 0, size + 1, 0)
    return length === size ? bytes.subarray(0, size) : readFileSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

function keep(file: KnownFile, blob: string | undefined, room: number): KnownFile {
  const { bytes, inode, mode, size } = file
  if (!bytes) return file
  if (blob && hasBlobId(bytes, blob)) return { inode, mode, size, blob }
  return bytes.length <= room ? file : { inode, mode, size, reason: 'no-room' }
}

function isSameFile(old: KnownFile | undefined, read: KnownFile | undefined): boolean {
  if (!old || !read) return old === read
  if (!read.bytes || old.mode !== read.mode) return false
  return old.blob ? hasBlobId(read.bytes, old.blob) : old.bytes?.equals(read.bytes) === true
}
