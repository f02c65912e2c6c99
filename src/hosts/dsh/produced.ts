/** The files that a call will leave changed. The host lists them under "Produced", and asks before the call runs, so they come from its arguments. web/cards/produced.tsx adds the others. */
import { extname, isAbsolute, join } from 'node:path'
import { mayWrite, type Tool } from '../../engine/tool.ts'
import { ignoreRefusal } from '../../errors.ts'
import { readPatch } from '../../patch/parse/parse.ts'
import { statOf } from '../../patch/stat.ts'

type Fields = Readonly<Record<string, unknown>>

const MAX_PATHS = 100

export function producedPaths(tool: Tool, given: Fields): string[] {
  if (!mayWrite(tool, given) || String(given.dry_run) === 'true') return []
  const paths = tool.group === 'patch' ? patchedPaths(given) : editedPaths(given)
  return [...new Set(paths.filter((path) => typeof path === 'string'))].slice(0, MAX_PATHS)
}

function patchedPaths({ cwd, input, diff, patch = input ?? diff }: Fields): string[] {
  if (typeof patch !== 'string') return []
  try {
    return statOf(readPatch(patch, { recount: true }))
      .files.filter(({ action, binary }) => action !== 'deleted' && !binary)
      .map(({ path }) => (typeof cwd === 'string' && !isAbsolute(path) ? join(cwd, path) : path))
  } catch (error) {
    return ignoreRefusal(error) ?? []
  }
}

function editedPaths(given: Fields): unknown[] {
  const path = given.file_path ?? given.path
  // A rewrite may be given a folder. No file can be looked at here, so a name without an extension counts as one.
  const mayBeFolder = given.pattern !== undefined || Boolean(given.replace_all)
  const shared = mayBeFolder && !extname(String(path)) ? undefined : path
  const items = listOf(given.edits)
  return (items.length > 0 ? items : [given]).flatMap((item) => {
    if (item.remove) return []
    const own = item === given ? undefined : item.file_path
    return [item.create ?? item.to ?? own ?? shared, item.move && (item.from_path ?? own ?? shared)]
  })
}

/** Models also send the list as JSON text, or one item alone. */
function listOf(edits: unknown): Fields[] {
  try {
    const parsed: unknown = typeof edits === 'string' ? JSON.parse(edits) : edits
    return [parsed ?? []].flat().map((item) => Object(item) as Fields)
  } catch {
    return []
  }
}
