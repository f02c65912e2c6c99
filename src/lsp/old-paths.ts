/** Finds, by text alone, the lines that still name a file or folder where it was before a rename. */
import { existsSync, globSync } from 'node:fs'
import { basename, dirname, extname, resolve } from 'node:path'
import { isInside } from '../system/files/paths.ts'
import { escapeRegExp } from '../text/words.ts'
import type { Rename } from './edits.ts'
import { isFolderModule, moduleNameOf } from './file-renames.ts'

const RELATIVE_PATHS = /(?<![\w./-])\.\.?\/[^\s'"`()<>#?,;]*/g
const IMPORT = String.raw`^\W*(?:pub\S* )?(?:import|from|use|using|mod|include|require\w*)\b`
const START = String.raw`(?<![\p{ID_Continue}$-])`
const END = String.raw`(?![\p{ID_Continue}$-])`

/** Makes a test for a line of the file at `path`. A bare word counts only in an import, as it is often a function's name too. */
export function oldPathMatcher({ from, to }: Rename): (path: string, line: string) => boolean {
  const [oldName, newName] = [moduleNameOf(from), moduleNameOf(to)]
  const name = escapeRegExp(oldName)
  const asOld = new RegExp(
    [
      `${START}${escapeRegExp(basename(from))}${extname(from) ? END : '/'}`,
      `/${name}${END}`,
      `${START}${qualified(from)}${END}`,
      `${IMPORT}[^'"]*${START}${name}${END}[^'"]*$`,
    ].join('|'),
    'u',
  )
  const asNew = new RegExp(
    START + (oldName === newName ? qualified(to) : escapeRegExp(newName)) + END,
    'u',
  )
  const keepsName = qualified(from) === qualified(to)
  const leadsThere = (target: string) =>
    isInside(from, target) ||
    [withoutExtension(from), modulePath(from)].includes(withoutExtension(target))

  return (path, line) => {
    if (!line.includes(oldName)) return false
    const relatives = (line.match(RELATIVE_PATHS) ?? []).filter((text) => text.includes(oldName))
    if (relatives.length > 0)
      return relatives.some((text) => leadsThere(resolve(dirname(path), text)))
    return asOld.test(line) && (keepsName || !asNew.test(line))
  }
}

/** Whether a line of a file that has moved holds a relative path which led somewhere from its old place, and does not now. */
export function hasBrokenPath({ from, to }: Rename, line: string): boolean {
  return (line.match(RELATIVE_PATHS) ?? []).some(
    (text) => isPresent(resolve(dirname(from), text)) && !isPresent(resolve(dirname(to), text)),
  )
}

/** An import may leave out the extension, or give that of the compiled file. */
function isPresent(path: string): boolean {
  const folder = dirname(path)
  const starts = [path, withoutExtension(path)].map((name) => `${basename(name)}.`)
  return (
    existsSync(path) ||
    globSync('*.*', { cwd: folder }).some((name) => starts.some((start) => name.startsWith(start)))
  )
}

/** A pattern for the module with its folder, as in `util/text`, `util.text` or `util::text`. */
function qualified(path: string): string {
  const folder = basename(dirname(modulePath(path)))
  return String.raw`${escapeRegExp(folder)}(?:[/\\.]|::| import )${escapeRegExp(moduleNameOf(path))}`
}

/** `a/b` for `a/b.ts`, and for `a/b/index.ts`. */
function modulePath(path: string): string {
  return isFolderModule(path) ? dirname(path) : withoutExtension(path)
}

function withoutExtension(path: string): string {
  return path.slice(0, path.length - extname(path).length)
}
