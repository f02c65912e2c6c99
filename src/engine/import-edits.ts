/** For a tool that renames files or folders: the edits that keep their imports right, and the places that still name them. */
import { dirname, join, relative } from 'node:path'
import { LineworkError } from '../errors.ts'
import { Client } from '../lsp/client.ts'
import type { FileEdits, Rename } from '../lsp/edits.ts'
import { askImportEdits, moduleNameOf } from '../lsp/file-renames.ts'
import { filesMentioning } from '../lsp/mentions.ts'
import { hasBrokenPath, oldPathMatcher } from '../lsp/old-paths.ts'
import type { Location } from '../lsp/queries.ts'
import { listFiles } from '../search/files.ts'
import { displayPath, statIfPresent } from '../system/files/paths.ts'
import { truncateList } from '../text/words.ts'
import type { Call } from './call.ts'
import { renderPlaces } from './hits.ts'
import { readerFor, showLocations } from './locations.ts'

const MAX_FILES_SEARCHED = 1000
const MAX_SHOWN = 20

/**
 * Call it before the files move, and without the store's lock: it starts servers if need be. The edits are by the old paths.
 * A server that is missing or fails gives a note and no edits, and `noteOldPaths` then shows what is left to do.
 */
export async function findImportEdits(
  call: Call,
  renames: readonly Rename[],
): Promise<FileEdits[]> {
  if (!call.files.isLocal || !call.settings.tools.lsp) return []
  const client = new Client(call, readerFor(call))
  const moved = await Promise.all(renames.map(({ from }) => filesAt(call, from)))
  const edits: FileEdits[] = []
  for (const sources of client.groupByProject(moved.flat())) {
    const path = sources[0]!
    const mentionsOf = (name: string) => client.mentionsOf(path, name, 'its language')
    try {
      const found = await client.ask(path, (server, context) =>
        askImportEdits(server, context, renames, sources, mentionsOf),
      )
      edits.push(...found.filter((file) => !edits.some((other) => other.path === file.path)))
    } catch (error) {
      if (!(error instanceof LineworkError) || !/^LSP_|UNSUPPORTED/.test(error.code)) throw error
      call.notes.add(`Imports were not updated. ${error.message}`)
    }
  }
  const denied = edits.filter(({ path }) => call.access.denial(path))
  if (denied.length > 0)
    call.notes.add(
      `Imports were not updated in files that cannot be written from here: ${truncateList(
        denied.map(({ document }) => document.name),
        MAX_SHOWN,
      )}.`,
    )
  return edits.filter((file) => !denied.includes(file))
}

/** Call it once the files have moved, and without the store's lock. */
export async function noteOldPaths(call: Call, renames: readonly Rename[]): Promise<void> {
  if (!call.files.isLocal) return
  const read = readerFor(call)
  const locations: Location[] = []
  const search = async (
    paths: readonly string[],
    isLeft: (path: string, line: string) => boolean,
  ) => {
    if (paths.length > MAX_FILES_SEARCHED)
      call.notes.add(
        `Only ${MAX_FILES_SEARCHED} of ${paths.length} files were searched for old paths.`,
      )
    const unread: string[] = []
    for (const path of paths.slice(0, MAX_FILES_SEARCHED)) {
      const lines = (await read(path))?.document.lines()
      if (!lines) unread.push(displayPath(call.root, path))
      for (const [line, text] of lines?.entries() ?? [])
        if (isLeft(path, text)) locations.push({ path, start: { line, character: 0 } })
    }
    return unread
  }
  for (const rename of renames) {
    const { from, to } = rename
    const name = moduleNameOf(from)
    const mentions = await filesMentioning({ folder: call.root, name }, call.signal)
    const unread = await search(mentions, oldPathMatcher(rename))
    if (unread.length > 0)
      call.notes.add(
        `These may name the old path, but could not be read: ${truncateList(unread, MAX_SHOWN)}.`,
      )
    if (dirname(from) !== dirname(to))
      await search(await filesAt(call, to), (path, line) =>
        hasBrokenPath({ from: join(from, relative(to, path)), to: path }, line),
      )
  }
  const { places, total } = await showLocations(call, locations, { most: MAX_SHOWN })
  if (total > 0)
    call.notes.add(
      `These may still name the old path:\n${renderPlaces(places, total, call.settings, false)}`,
    )
}

async function filesAt(call: Call, path: string): Promise<string[]> {
  const status = statIfPresent(path)
  if (!status?.isDirectory()) return status?.isFile() ? [path] : []
  return (await listFiles({ root: path, signal: call.signal })).paths
}
