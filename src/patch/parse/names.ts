/** File names as diff programs write them: C-style quoting, and prefixes such as `a/` and `b/`. */
import { isUtf8 } from 'node:buffer'
import { commonTail } from '../../text/align.ts'
import { QUOTED_NAME, unquoteName } from '../../text/git-quoting.ts'
import { malformed, toBytes } from '../model.ts'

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
export function splitNames(
  both: string,
  separator: string,
  patchLine: number,
): [string, string] | undefined {
  if (both.length > 8 * MAX_NAME_LENGTH) return undefined
  const quotedLength = QUOTED_NAME.exec(both)?.[0].length ?? 0
  let best: { names: [string, string]; score: number } | undefined
  for (
    let at = both.indexOf(separator, quotedLength);
    at !== -1;
    at = both.indexOf(separator, at + 1)
  ) {
    const names: [string, string] = [both.slice(0, at), both.slice(at + separator.length)]
    const score = names[1].startsWith('"')
      ? Infinity
      : commonTail(...names) * 2 - Math.abs(names[0].length - names[1].length) / both.length
    if (!best || score > best.score) best = { names, score }
    if (quotedLength > 0) break
  }
  return best && [decodeName(best.names[0], patchLine), decodeName(best.names[1], patchLine)]
}

/** The names of one file, as written. `/dev/null` is undefined. */
export interface Names {
  readonly patchLine: number
  readonly oldName: string | undefined
  readonly newName: string | undefined
  /** From git's `rename` and `copy` lines, which carry no prefix. */
  readonly isBare?: boolean
}

/** Gives each file's old and new path. Without `strip`, a prefix is what an old and a new name do not share. */
export function prefixStripper(
  all: readonly Names[],
  strip: number | undefined,
): (names: Names) => [string, string] {
  const known = { old: new Set<string>(), new: new Set<string>() }
  for (const { oldName, newName, isBare } of all) {
    const prefixes =
      oldName !== undefined && newName !== undefined && !isBare
        ? prefixesOf(oldName, newName)
        : undefined
    if (!prefixes) continue
    known.old.add(prefixes[0])
    known.new.add(prefixes[1])
  }
  const stripKnown = (name: string, seen: ReadonlySet<string>, usual: string) => {
    for (let end = name.lastIndexOf('/'); end > 0; end = name.lastIndexOf('/', end - 1))
      if (seen.has(name.slice(0, end + 1))) return name.slice(end + 1)
    return !seen.has('') && name.startsWith(usual) ? name.slice(usual.length) : name
  }

  return ({ patchLine, oldName, newName, isBare }) => {
    const names: [string, string] = [oldName ?? newName!, newName ?? oldName!]
    if (strip !== undefined) {
      const stripped = names.map((name) =>
        name
          .split(/\/+/)
          .slice(isBare ? Math.max(0, strip - 1) : strip)
          .join('/'),
      )
      if (stripped.includes(''))
        throw malformed(
          patchLine,
          `${names[1]} has too few folders to strip ${strip}. Use a lower -p.`,
        )
      return [stripped[0]!, stripped[1]!]
    }
    if (isBare) return names
    if (oldName === undefined || newName === undefined) {
      const path =
        oldName === undefined
          ? stripKnown(newName!, known.new, 'b/')
          : stripKnown(oldName, known.old, 'a/')
      return [path, path]
    }
    const [oldPrefix, newPrefix] = prefixesOf(oldName, newName) ?? ['', '']
    return [oldName.slice(oldPrefix.length), newName.slice(newPrefix.length)]
  }
}

function prefixesOf(oldName: string, newName: string): [string, string] | undefined {
  if (/^(?:a\/b\/|b\/a\/)$/.test(oldName.slice(0, 2) + newName.slice(0, 2)))
    return [oldName.slice(0, 2), newName.slice(0, 2)]
  const parts = [oldName.split('/'), newName.split('/')] as const
  const shared = commonTail(...parts)
  if (shared === 0) return undefined
  const length = parts[0].slice(-shared).join('/').length
  return [oldName.slice(0, oldName.length - length), newName.slice(0, newName.length - length)]
}
