import { lstatSync, readlinkSync, realpathSync, type BigIntStats } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { systemCode } from '../../errors.ts'
import { spelledAsOnDisk } from './spelling.ts'

/** Both are absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  // Not so on Windows, where `relative` ignores case.
  if (sep === '/' && !path.startsWith(folder)) return false
  const way = wayFrom(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** As `relative` for absolute, normalised paths. The usual case takes a fraction of its time. */
export function wayFrom(folder: string, path: string): string {
  const isBelow = path.startsWith(folder) && path[folder.length] === sep && !path.includes('..')
  return isBelow ? path.slice(folder.length + 1) : relative(folder, path)
}

/** The name that results use: relative to the root where possible, with forward slashes. */
export function displayPath(root: string, path: string): string {
  return isInside(root, path) ? wayFrom(root, path).replaceAll(sep, '/') || '.' : path
}

/** The folders above `path`, nearest first. */
export function* ancestorsOf(path: string): Generator<string> {
  for (
    let child = path, parent = dirname(path);
    parent !== child;
    child = parent, parent = dirname(parent)
  )
    yield parent
}

function isMissing(error: unknown): boolean {
  const code = systemCode(error)
  return code === 'ENOENT' || code === 'ENOTDIR'
}

export function statIfPresent(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false })
  } catch (error) {
    // Nothing lies under a link that loops.
    if (isMissing(error) || systemCode(error) === 'ELOOP') return undefined
    throw error
  }
}

/** Like `realpath`, but the path need not exist, and a dangling symlink leads to where it points. */
export function realPath(path: string): string {
  try {
    return realPathOfExisting(path)
  } catch (error) {
    if (!isMissing(error) || dirname(path) === path) throw error
  }
  const unfollowed = realParentPath(path)
  return statIfPresent(unfollowed)?.isSymbolicLink()
    ? realPath(resolve(dirname(unfollowed), readlinkSync(unfollowed)))
    : unfollowed
}

function realPathOfExisting(path: string): string {
  try {
    const real = realpathSync.native(path)
    // Windows and macOS give the spelling on disk by themselves.
    return process.platform === 'linux' ? spelledAsOnDisk(real) : real
  } catch (error) {
    // The system's own call fails on some virtual drives of Windows (nodejs/node#6861).
    if (!['EISDIR', 'UNKNOWN'].includes(systemCode(error) ?? '')) throw error
    return spelledAsOnDisk(realpathSync(path))
  }
}

/** The last name stays as it is given. */
export function realParentPath(path: string): string {
  return join(realPath(dirname(path)), basename(path))
}

/** A path that reaches the real `root` through a link, as `/tmp` does on macOS, with that part made real. Links below the root stay. */
export function throughRoot(root: string, path: string): string {
  if (isInside(root, path)) return path
  const alias = ancestorsOf(path).find((folder) => realPath(folder) === root)
  return alias === undefined ? path : join(root, relative(alias, path))
}

/** Chat models turn a name that looks like a domain into a Markdown link to itself. */
export function withoutSelfLinks(name: string): string {
  return name.replace(/\[([^\]]+)\]\((?:https?:\/\/)?\1\/?\)/g, '$1')
}
