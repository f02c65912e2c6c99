/** File names as diff programs write them: C-style quoting, and prefixes such as `a/` and `b/`. */
import { isUtf8 } from 'node:buffer'
import { commonTail } from '../../text/align.ts'
import { QUOTED_NAME, unquoteName } from '../../text/git-quoting.ts'
import { malformed, toBytes, type FilePatch } from '../model.ts'

const MAX_NAME_LENGTH = 4096

export function decodeName(byteString: string, patchLine: number): string {
  if (byteString.length > 4 * MAX_NAME_LENGTH)
    throw malformed(patchLine, `the file name is longer than ${MAX_NAME_LENGTH} bytes.`)
  const bytes = toBytes(unquoteName(byteString))
  if (!isUtf8(bytes))
    throw malformed(patchLine, 'the file name is not UTF-8. Use git apply for this file.')
  if (bytes.length === 0 || bytes.includes(0))
    throw malformed(patchLine, 'the file name is empty or holds a NUL. Name a file.')
  return bytes.toString()
}

/** Splits two names that may hold the `separator` themselves, at the place where they have the most in common. */
export function splitNames(both: string, separator: string): [string, string] | undefined {
  if (both.length > 8 * MAX_NAME_LENGTH) return undefined
  const quotedLength = QUOTED_NAME.exec(both)?.[0].length ?? 0
  let best: { names: [string, string]; score: number } | undefined
  for (let at = quotedLength; at < both.length; at++) {
    if (!both.startsWith(separator, at)) continue
    const names: [string, string] = [both.slice(0, at), both.slice(at + separator.length)]
    if (quotedLength > 0 || names[1].startsWith('"')) return names
    const score = commonTail(...names) * 2 - Math.abs(at - names[1].length) / both.length
    if (!best || score > best.score) best = { names, score }
  }
  return best?.names
}

/** The names of one file, as written. `/dev/null` is undefined. */
export interface Names {
  readonly patchLine: number
  readonly oldName: string | undefined
  readonly newName: string | undefined
  /** From git's `rename` and `copy` lines, which carry no prefix. */
  readonly isBare?: boolean
  /** What follows `diff --git`. */
  readonly gitHeader?: string
}

type Paths = Pick<FilePatch, 'oldPath' | 'newPath' | 'mayHavePrefix'>

/** Gives each file's paths. Without `strip`, a prefix is what an old and a new name do not share. */
export function prefixStripper(all: readonly Names[], strip?: number): (names: Names) => Paths {
  if (strip !== undefined) return (names) => stripFolders(names, strip)
  const pairs = all.map(prefixesOf).filter((pair) => pair !== undefined)
  const known = [0, 1].map((side) => new Set(pairs.map((pair) => pair[side]!)))
  /** The prefix that other files have on this side, or else git's usual one. */
  const knownPrefix = (name: string, side: 0 | 1) => {
    for (let end = name.lastIndexOf('/'); end > 0; end = name.lastIndexOf('/', end - 1))
      if (known[side]!.has(name.slice(0, end + 1))) return name.slice(0, end + 1)
    const usual = side === 0 ? 'a/' : 'b/'
    return !known[side]!.has('') && name.startsWith(usual) ? usual : ''
  }
  // After `git diff --no-prefix`, a folder called `a` or `b` is a real one.
  const isUnprefixed = all.some(({ gitHeader = 'a/' }) => !/^"?[ab]\//.test(gitHeader))

  return (names) => {
    const { oldName = names.newName!, newName = oldName } = names
    if (names.isBare) return { oldPath: oldName, newPath: newName }
    const isOneSided = names.oldName === undefined || names.newName === undefined
    const lone = isOneSided ? knownPrefix(newName, names.oldName === undefined ? 1 : 0) : ''
    const [oldPrefix, newPrefix] = prefixesOf(names) ?? [lone, lone]
    const isRealFolder = isUnprefixed && names.gitHeader !== undefined && /^[ab]\//.test(newName)
    return {
      oldPath: oldName.slice(oldPrefix.length),
      newPath: newName.slice(newPrefix.length),
      mayHavePrefix: oldPrefix === '' && newPrefix === '' && !isRealFolder,
    }
  }
}

function stripFolders({ patchLine, oldName, newName, isBare }: Names, strip: number): Paths {
  const depth = isBare ? Math.max(0, strip - 1) : strip
  const stripped = (name: string) => {
    const path = name.split(/\/+/).slice(depth).join('/')
    if (path !== '') return path
    throw malformed(patchLine, `${name} has too few folders to strip ${strip}. Use a lower -p.`)
  }
  return { oldPath: stripped(oldName ?? newName!), newPath: stripped(newName ?? oldName!) }
}

function prefixesOf({ oldName, newName, isBare }: Names): [string, string] | undefined {
  if (oldName === undefined || newName === undefined || isBare) return undefined
  if (/^(?:a\/b\/|b\/a\/)$/.test(oldName.slice(0, 2) + newName.slice(0, 2)))
    return [oldName.slice(0, 2), newName.slice(0, 2)]
  const parts = [oldName.split('/'), newName.split('/')] as const
  const shared = commonTail(...parts)
  if (shared === 0) return undefined
  const length = parts[0].slice(-shared).join('/').length
  return [oldName.slice(0, oldName.length - length), newName.slice(0, newName.length - length)]
}
