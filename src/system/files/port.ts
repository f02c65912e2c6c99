/** What the rest of Linework may ask of a file system. Paths are absolute and real unless said otherwise. */
import { systemCode } from '../../errors.ts'
import type { Content } from '../../text/content.ts'
import type { Metadata } from './metadata.ts'

export const MAX_FILE_BYTES = 256 * 1024 * 1024

/** A regular file, or a symlink whose content is its target. */
export interface FileState {
  readonly kind: 'file' | 'symlink'
  readonly content: Content
  /** Permission bits; 0 for a symlink. */
  readonly mode: number
  /** Given only for a file that leaves its path. One that is replaced in place keeps what it has. */
  readonly metadata?: Metadata | undefined
}

export interface FileSnapshot extends FileState {
  /** Changes whenever the file does. For a local one, see version.ts. */
  readonly version: string
  readonly modifiedMs: number
  readonly hardLinked: boolean
  /** Read so soon after a change that a second one could have left the version as it was. */
  readonly recent: boolean
}

export type Snapshot = FileSnapshot | { readonly kind: 'absent' | 'directory' | 'special' }

/** One path going from the state in which it was read to a new one. `after` is undefined for a delete. */
export interface FileWrite {
  readonly path: string
  readonly before: Snapshot
  readonly after: FileState | undefined
}

export interface Folder {
  readonly path: string
  readonly mode?: number
  readonly metadata?: Metadata | undefined
  /** It holds nothing, so no file brings it along. */
  readonly isEmpty?: true
}

/** The writes of one change. */
export interface WriteBatch {
  /** Names the staging files, so that recovery can find them. */
  readonly tag: string
  readonly writes: readonly FileWrite[]
  /** Parents first. */
  readonly makeFolders: readonly Folder[]
  /** Children first. Each is removed only if it is empty. */
  readonly pruneFolders: readonly Folder[]
  /** Stops it between two writes. */
  readonly signal?: AbortSignal | undefined
}

export interface FilePort {
  /** Whether paths name files of this machine, which child processes can read too. */
  readonly isLocal: boolean
  /** Resolves every symlink in an absolute path, or all but a final one. The path need not exist. */
  resolve(path: string, finalLink: 'follow' | 'keep'): Promise<string>
  /** Does not follow a final symlink, and opens nothing but a regular file. Under another spelling than that on disk, nothing is there. */
  read(path: string): Promise<Snapshot>
  /** Refuses writes that cannot be published, and works out the folders that they need. Writes nothing. */
  prepare(
    writes: readonly FileWrite[],
    pruneFolders: readonly string[],
    emptyFolders?: readonly string[],
  ): Promise<Pick<WriteBatch, 'makeFolders' | 'pruneFolders'>>
  /** Puts a staging file beside each path, so that a full disk fails before any file has changed. */
  stage(batch: WriteBatch): Promise<void>
  /** Whether the path's staging file is still there, which proves that the path has not been written. */
  isStaged(tag: string, path: string): boolean
  /** Rechecks each write's version just before it takes effect. On a throw, only the writes reported so far can have happened. */
  publish(
    batch: WriteBatch,
    onPublished: (write: FileWrite, version: string | undefined) => void,
  ): Promise<void>
  /** Removes the staging files that a batch for these paths left behind. */
  discard(tag: string, paths: readonly string[]): Promise<void>
}

/** Reads a path that was real when it was recorded. If a link now stands where one of its folders was, the file is gone. */
export async function readNoFollow(files: FilePort, path: string): Promise<Snapshot> {
  return (await hasNoSymlinkParent(files, path)) ? files.read(path) : { kind: 'absent' }
}

/** Whether no link, not even one that loops, stands in place of a folder above `path`. */
export async function hasNoSymlinkParent(files: FilePort, path: string): Promise<boolean> {
  try {
    return (await files.resolve(path, 'keep')) === path
  } catch (error) {
    if (systemCode(error) === 'ELOOP') return false
    throw error
  }
}

export function stateOf(snapshot: Snapshot): FileSnapshot | undefined {
  return 'content' in snapshot ? snapshot : undefined
}

export function sameState(left: FileState | undefined, right: FileState | undefined): boolean {
  if (!left || !right) return left === right
  return left.kind === right.kind && left.mode === right.mode && left.content.equals(right.content)
}

/** The mode that the user's umask gives a new file. */
export function newFileMode(executable = false): number {
  return (executable ? 0o777 : 0o666) & ~process.umask()
}
