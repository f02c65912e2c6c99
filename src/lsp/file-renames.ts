/** Asks a server how imports must change when files or folders move (`workspace/willRenameFiles`). */
import { basename, dirname, parse, relative, resolve, sep } from 'node:path'
import type * as protocol from 'vscode-languageserver-protocol'
import { isInside } from '../system/files/paths.ts'
import {
  pathAfter,
  replacementsOf,
  requestEdits,
  toFileEdits,
  type FileEdits,
  type Rename,
} from './edits.ts'
import { openAll } from './project-requests.ts'
import type { LanguageServer, RequestContext } from './server.ts'
import { uriOf } from './text.ts'

const RELATIVE_PATH = /^\.\.?(?:\/|$)/

/** Whether the file is imported by the name of its folder. */
export function isFolderModule(path: string): boolean {
  return /^(?:index|__init__|mod)\./.test(basename(path))
}

/** The word by which other files import the file or folder. */
export function moduleNameOf(path: string): string {
  return isFolderModule(path)
    ? basename(dirname(path))
    : parse(path.replace(/\.d(?=\.[cm]?ts$)/, '')).name
}

/** `sources` are the files of this server that move. A file that cannot be read is left as it is. */
export async function askImportEdits(
  server: LanguageServer,
  context: RequestContext,
  renames: readonly Rename[],
  sources: readonly string[],
  mentionsOf: (name: string) => Promise<string[]>,
): Promise<FileEdits[]> {
  const sourceOf = ({ from }: Rename) => sources.find((path) => isInside(from, path))
  // TypeScript knows only the projects of the files that are open.
  await openAll(
    server,
    context,
    renames.flatMap((rename) => sourceOf(rename) ?? []),
  )
  const byFile = await requestImportEdits(server, context, renames.filter(sourceOf), mentionsOf)
  return [...byFile].flatMap(([path, edits]) => {
    const open = server.documents.get(path)
    return open ? [toFileEdits(open, replacementsOf(server, open, edits))] : []
  })
}

/** A server answers for each rename as if it were the only one, so its answers are joined here. */
export async function requestImportEdits(
  server: LanguageServer,
  context: RequestContext,
  renames: readonly Rename[],
  mentionsOf: (name: string) => Promise<string[]>,
): Promise<Map<string, protocol.TextEdit[]>> {
  if (!server.capabilities.workspace?.fileOperations?.willRename) return new Map()
  /** For each file, the edits by where they start. */
  const byFile = new Map<string, Map<string, protocol.TextEdit>>()
  for (const { from, to } of renames) {
    const answer = await requestEdits(
      server,
      context,
      mentionsOf(moduleNameOf(from)),
      'workspace/willRenameFiles',
      { files: [{ oldUri: uriOf(from), newUri: uriOf(to) }] },
    )
    for (const [path, edits] of answer.edits) {
      const joined = byFile.get(path) ?? new Map<string, protocol.TextEdit>()
      byFile.set(path, joined)
      for (const edit of edits) {
        const start = JSON.stringify(edit.range?.start)
        // Where both ends of an import move, only the answer for the imported file knows where that goes.
        if (!isInside(from, path)) joined.set(start, rebased(edit, path, pathAfter(renames, path)))
        else if (!joined.has(start)) joined.set(start, edit)
      }
    }
  }
  return new Map(Array.from(byFile, ([path, edits]) => [path, [...edits.values()]]))
}

/** An edit that writes a path relative to the file at `from`, for the same file at `to`. */
function rebased(edit: protocol.TextEdit, from: string, to: string): protocol.TextEdit {
  if (dirname(from) === dirname(to) || !RELATIVE_PATH.test(edit.newText)) return edit
  const path = relative(dirname(to), resolve(dirname(from), edit.newText)).replaceAll(sep, '/')
  return { ...edit, newText: RELATIVE_PATH.test(path) ? path : `./${path}` }
}
