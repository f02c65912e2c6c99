/** Looks at a work tree before and after a shell command, to see which files it changed and what they were. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { statIfPresent } from '../../system/files/paths.ts'
import { isRecent, TIMESTAMP_STEP_MS, versionAt, versionOf } from '../../system/files/version.ts'
import type { Repository } from '../../system/git/repository.ts'
import { git, ObjectReader, type GitPlace } from '../../system/git/run.ts'
import { Content } from '../../text/content.ts'
import { gitMarksOf, movesSince, type GitMarks } from './tree-moves.ts'

/** Past these bounds, a file's changes are not inferred. */
const MAX_WATCHED_FILES = 2000
const MAX_WATCHED_BYTES = 32 * 1024 * 1024
const MAX_WATCHED_FILE_BYTES = 2 * 1024 * 1024
const MAX_CHANGED_FILES = 500
/** File times come from a clock that lags by up to a tick. */
const CLOCK_TICK_MS = 20
const NO_OBJECT = /^0+$/

interface Listed {
  /** Its blob in HEAD and in the index, if git tracks it. */
  readonly committed?: string
  readonly staged?: string
  /** The index holds just what the file does. */
  readonly isStaged?: boolean
}

interface Copy {
  readonly version: string
  readonly bytes: Buffer
  readonly isSettled: boolean
}

/** The files that differ from HEAD; outside a repository, all. By absolute path. */
export interface TreeState {
  readonly time: number
  readonly marks: GitMarks | undefined
  readonly listed: ReadonlyMap<string, Listed>
  readonly copies: ReadonlyMap<string, Copy>
}

export interface Tree extends GitPlace {
  readonly repository: Repository | undefined
}

export interface TreeChange {
  readonly path: string
  /** Undefined for a new file. */
  readonly before: Content | undefined
  /** Undefined for one that is gone. */
  readonly after: Content | undefined
}

/** `previous` spares reading again the files that have not changed. Undefined if the tree is too large to watch. */
export async function lookAtTree(
  tree: Tree,
  previous: TreeState | undefined,
): Promise<TreeState | undefined> {
  const marks = tree.repository && gitMarksOf(tree.repository)
  const listed = await listFiles(tree)
  if (!listed) return undefined
  const copies = new Map<string, Copy>()
  let room = MAX_WATCHED_BYTES
  for (const path of [...listed.keys()].slice(0, MAX_WATCHED_FILES)) {
    const known = previous?.copies.get(path)
    const copy = known?.isSettled && known.version === versionAt(path) ? known : copyOf(path, room)
    if (copy) room -= copies.set(path, copy).get(path)!.bytes.length
  }
  return { time: Date.now(), marks, listed, copies }
}

/** What has been written since `before`. None if git has moved the tree. `stages` says that the command itself ran `git add`. */
export async function changesSince(
  tree: Tree,
  before: TreeState,
  stages: boolean,
): Promise<TreeChange[]> {
  const moves = tree.repository && before.marks ? movesSince(tree.repository, before.marks) : 'none'
  if (moves === 'tree') return []
  const listed = new Map([
    ...((await listFiles(tree)) ?? before.listed),
    ...(moves === 'none' ? [] : await listCommitted(tree, moves)),
  ])
  const changes: TreeChange[] = []
  let objects: ObjectReader | undefined
  try {
    for (const path of new Set([...listed.keys(), ...before.copies.keys()])) {
      const [was, is, copy] = [before.listed.get(path), listed.get(path), before.copies.get(path)]
      if ((was && !copy) || changes.length === MAX_CHANGED_FILES) continue
      const status = statIfPresent(path)
      // A file that is back as committed, or that git has put into the index and the tree at once, holds nobody's new work.
      if (status && (!is || (is.isStaged && is.staged !== was?.staged && !stages))) continue
      // One with an old time was only moved, or is no longer ignored.
      if (
        status &&
        (status.mtimeMs % 1000n === 0n ? TIMESTAMP_STEP_MS : CLOCK_TICK_MS) <
          before.time - Number(status.mtimeMs)
      )
        continue
      const after = status && copyOf(path, Infinity)?.bytes
      const old =
        copy?.bytes ??
        (is?.committed === undefined
          ? undefined
          : (await (objects ??= new ObjectReader(tree)).read(is.committed))?.bytes)
      if (
        (status && !after) ||
        (is?.committed !== undefined && !old) ||
        (old && after && (old.equals(after) || (!copy && isFiltered(old, after))))
      )
        continue
      changes.push({ path, before: old && new Content(old), after: after && new Content(after) })
    }
  } finally {
    objects?.close()
  }
  return changes
}

/** The files that the command has committed, each with the blob that it had before. */
async function listCommitted(
  tree: Tree,
  { from, to }: { from: string; to: string },
): Promise<[string, Listed][]> {
  const output = await git(tree, [
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--no-commit-id',
    ...(NO_OBJECT.test(from) ? ['--root'] : [from]),
    to,
    '--',
  ])
  // oxlint-disable-next-line no-control-regex
  const entries = output.matchAll(/:\d+ \d+ (\w+) \w+ \w\0([^\0]+)\0/g)
  return Array.from(entries, ([, committed, name]) => [
    join(tree.top, name!),
    NO_OBJECT.test(committed!) ? {} : { committed },
  ])
}

/** Git keeps such a file in another form, so its blob says nothing of what stood in the tree. */
function isFiltered(blob: Buffer, file: Buffer): boolean {
  return (
    blob.toString('latin1', 0, 32).startsWith('version https://git-lfs') ||
    (new Content(file).bomLength === 2 && new Content(blob).bomLength !== 2)
  )
}

function copyOf(path: string, room: number): Copy | undefined {
  const status = statIfPresent(path)
  if (!status?.isFile() || status.size > Math.min(room, MAX_WATCHED_FILE_BYTES)) return undefined
  try {
    return { version: versionOf(status), bytes: readFileSync(path), isSettled: !isRecent(status) }
  } catch {
    // It has just gone, or is not ours to read.
    return undefined
  }
}

async function listFiles(tree: Tree): Promise<Map<string, Listed> | undefined> {
  if (!tree.repository) return walk(tree.top)
  const listed = new Map<string, Listed>()
  const output = await git(tree, [
    'status',
    '--porcelain=v2',
    '-z',
    '--untracked-files=all',
    '--no-renames',
    '--ignore-submodules=all',
  ])
  for (const entry of output.split('\0')) {
    const changed = /^1 .(.) \S+ \d+ \d+ \d+ (\w+) (\w+) (.+)$/s.exec(entry)
    const other = /^(?:\?|u(?: \S+){9}) (.+)$/s.exec(entry)
    if (other && !listed.has(join(tree.top, other[1]!))) listed.set(join(tree.top, other[1]!), {})
    if (!changed) continue
    const [, unstaged, committed, staged, name] = changed
    listed.set(join(tree.top, name!), {
      ...(!NO_OBJECT.test(committed!) && { committed }),
      staged,
      isStaged: unstaged === '.',
    })
  }
  return listed
}

/** Without git nothing says what is generated, so hidden folders and installed packages are left out. */
function walk(top: string): Map<string, Listed> | undefined {
  const listed = new Map<string, Listed>()
  const folders = [top]
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isFile()) listed.set(join(folder, entry.name), {})
      else if (entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
        folders.push(join(folder, entry.name))
    }
    if (listed.size + folders.length > MAX_WATCHED_FILES) return undefined
  }
  return listed
}
