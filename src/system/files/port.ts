/** What the rest of Linework may ask of a file system. Paths are absolute and real unless said otherwise. */
import { systemCode } from '../../errors.ts'
import type { Content } from '../../text/content.ts'

export const MOST_FILE_BYTES = 256 * 1024 * 1024

/** A regular file, or a symlink whose content is its target. */
export interface FileState {
  readonly kind: 'file' | 'symlink'
  readonly content: Content
  /** Permission bits; 0 for a symlink. */
  readonly mode: number
}

export interface FileSnapshot extends FileState {
  /** Changes whenever the file does. For a local one, see version.ts. */
  readonly version: string
  readonly modifiedMs: number
  readonly hardLinked: boolean
  readonly owner?: { readonly uid: number; readonly gid: number }
  /** Read so soon after a change that a second one could have left the version as it was. */
  readonly recent: boolean
  /** What this process last saw at the path, if someone has changed it since. The journal stores only the difference. */
  readonly earlier?: Content | undefined
}

export type Snapshot = FileSnapshot | { readonly kind: 'absent' | 'directory' | 'special' }

/** One path going from the state in which it was read to a new one. `after` is undefined for a delete. */
export interface Step {
  readonly path: string
  readonly before: Snapshot
  readonly after: FileState | undefined
}

export interface Folder {
  readonly path: string
  readonly mode?: number
}

export interface Publication {
  /** Names the staging files, so that recovery can find them. */
  readonly tag: string
  readonly steps: readonly Step[]
  /** Parents first. */
  readonly makeFolders: readonly Folder[]
  /** Children first. Each is removed only if it is empty. */
  readonly pruneFolders: readonly Folder[]
  /** No path may change until this has resolved. */
  readonly journaled?: Promise<void>
  /** Runs the steps while no other Linework process runs its own. */
  readonly alone: (work: () => Promise<void>, signal?: AbortSignal) => Promise<void>
  /** Stops it between two steps. */
  readonly signal?: AbortSignal | undefined
}

export interface FilePort {
  /** Whether paths name files of this machine, which child processes can read too. */
  readonly isLocal: boolean
  /** Resolves every symlink in an absolute path, or all but a final one. The path need not exist. */
  resolve(path: string, finalLink: 'follow' | 'keep'): Promise<string>
  /** Does not follow a final symlink, and opens nothing but a regular file. */
  read(path: string): Promise<Snapshot>
  /** Refuses steps that cannot be published, and works out the folders that they need. Writes nothing. */
  prepare(
    steps: readonly Step[],
    pruneFolders: readonly string[],
  ): Promise<Pick<Publication, 'makeFolders' | 'pruneFolders'>>
  /** Rechecks each step's version just before it takes effect. On a throw, only the steps reported so far can have happened. */
  publish(
    publication: Publication,
    onPublished: (step: Step, version: string | undefined) => void,
  ): Promise<void>
  /** Removes the staging files that a publication for these paths left behind. */
  discard(tag: string, paths: readonly string[]): Promise<void>
}

/** Reads a path that was real when it was recorded. If a link now stands where one of its folders was, the file is gone. */
export async function readUnlinked(files: FilePort, path: string): Promise<Snapshot> {
  return (await isUnlinked(files, path)) ? files.read(path) : { kind: 'absent' }
}

/** Whether no link, not even one that loops, stands in place of a folder above `path`. */
export async function isUnlinked(files: FilePort, path: string): Promise<boolean> {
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
