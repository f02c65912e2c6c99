/**
 * A file's identity is its real path as the disk spells it. Many file systems ignore case, and macOS also how an accent is
 * composed, so one file answers to several spellings. Only the one on disk counts as being there.
 */
import { lstatSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

export const foldName = (name: string): string => name.normalize().toLowerCase()

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch {
    // A file or a link that loops stands in place of a folder above it.
    return false
  }
}

/** Disks disagree on the case of letters such as ß, but never on that of these. */
const PLAIN_LETTER = /[a-z]/i
const NOT_ASCII = /\P{ASCII}/u

const swapCase = (text: string) =>
  text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase()

/** Whether an existing path answers to another spelling of its last name too. One look-up says no on most Linux systems. */
function hasOtherSpelling(path: string): boolean {
  const name = basename(path)
  const answersTo = (other: string) => other !== name && exists(path.slice(0, -name.length) + other)
  const letter = PLAIN_LETTER.exec(name)?.[0]
  const otherCase = letter ? name.replace(letter, swapCase(letter)) : swapCase(name)
  if (answersTo(otherCase)) return true
  // macOS ignores how an accent is composed also on a disk where case counts.
  return NOT_ASCII.test(name) && (answersTo(name.normalize('NFD')) || answersTo(name.normalize()))
}

/** The last name of an existing path, as the disk spells it. */
export function nameOnDisk(path: string): string {
  return hasOtherSpelling(path) ? listedName(path) : basename(path)
}

function listedName(path: string): string {
  const [folder, name] = [dirname(path), basename(path)]
  const names = readdirSync(folder)
  if (names.includes(name)) return name
  const folded = foldName(name)
  const inodeOf = (own: string) =>
    lstatSync(join(folder, own), { bigint: true, throwIfNoEntry: false })?.ino
  const inode = inodeOf(name)
  return (
    names.find((other) => foldName(other) === folded) ??
    // A name that only the system can work out, such as Windows' short `SETTIN~1.JSO`.
    (inode ? names.find((other) => inodeOf(other) === inode) : undefined) ??
    name
  )
}

/** Asks the folder itself, since a cache may still answer for another spelling of a file that has just been deleted. */
export function isListed(path: string): boolean {
  const folded = foldName(basename(path))
  if (!exists(path)) return false
  return readdirSync(dirname(path)).some((name) => foldName(name) === folded)
}

/** Brings each name of an absolute path that exists to its spelling on disk. No link is resolved. */
export function spelledAsOnDisk(path: string): string {
  const folder = dirname(path)
  if (folder === path) return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase())
  const name = basename(path)
  const isThere = exists(path)
  if (isThere && hasOtherSpelling(path)) return join(spelledAsOnDisk(folder), listedName(path))
  // Where case counts in one name, it does in the folders above. That does not hold for Windows' folders, or for accents on macOS.
  if (isThere && process.platform === 'linux' && PLAIN_LETTER.test(name)) return path
  return join(spelledAsOnDisk(folder), name)
}

/** Whether new names in `folder`, which may not exist yet, would ignore case. It is judged by the nearest name that can tell. */
export function ignoresCase(folder: string): boolean {
  if (dirname(folder) === folder) return false
  const hasCase = (name: string) => name.toUpperCase() !== name.toLowerCase()
  const names = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(folder)
    : []
  const sample = names.find(hasCase)
  if (sample === undefined) return ignoresCase(dirname(folder))
  return (
    names.filter((name) => foldName(name) === foldName(sample)).length === 1 &&
    hasOtherSpelling(join(folder, sample))
  )
}

/** Microsoft, "Naming Files, Paths, and Namespaces": devices, a stream's colon, and endings that most programs strip. */
const UNUSABLE_ON_WINDOWS =
  /^(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³])(?: *\.|$)|[<>:"|?*\p{Cc}]|[. ]$/iu

export const isUnusableName = (name: string): boolean =>
  process.platform === 'win32' && UNUSABLE_ON_WINDOWS.test(name)
