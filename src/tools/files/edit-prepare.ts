/** The slow part of an edit, done before the lock is taken: parsing, searching folders, and asking for import edits. */
import { MAX_FILES } from '../../edit/file-items.ts'
import { interpret, type Item, type Operation, type OperationOf } from '../../edit/items.ts'
import { filesToParse, parseFor } from '../../edit/parsing.ts'
import type { EditRequest, PreparedItem } from '../../edit/plan-edit.ts'
import { usesName } from '../../edit/targets.ts'
import type { Call } from '../../engine/call.ts'
import { entryPath, readablePath, requireFileName } from '../../engine/paths.ts'
import { readText } from '../../engine/read-text.ts'
import { LineworkError } from '../../errors.ts'
import { listFiles } from '../../search/files.ts'
import type { Skipped } from '../../search/skipped.ts'
import type { ParsedFile } from '../../syntax/declarations.ts'
import { isInside, statIfPresent } from '../../system/files/paths.ts'
import { spelledAsOnDisk } from '../../system/files/spelling.ts'

export interface EditArguments {
  readonly file_path?: string | undefined
  readonly edits?: readonly Item[] | undefined
  readonly include?: string | undefined
  readonly exact?: boolean | undefined
  readonly lines?: number | undefined
}

export interface PreparedEdit extends EditRequest {
  readonly renames: readonly { from: string; to: string }[]
  /** The files that the searches of folders left out. */
  readonly skipped: readonly Skipped[]
}

export async function prepareEdit(call: Call, given: EditArguments): Promise<PreparedEdit> {
  const toParse = new Map<string, Operation[]>()
  const skipped: Skipped[] = []

  const prepare = async (item: Item): Promise<PreparedItem> => {
    const operation = interpret(item, given.file_path)
    if (operation.kind === 'rename' || operation.kind === 'remove')
      return { operation, paths: await entryPaths(call, operation) }
    for (const name of filesToParse(operation)) {
      const path = await readablePath(call, name)
      if (!toParse.has(path)) toParse.set(path, [])
      toParse.get(path)!.push(operation)
    }
    if (operation.kind !== 'literal' || !call.files.isLocal) return { operation }
    const scope = await readablePath(call, operation.path)
    if (!statIfPresent(scope)?.isDirectory()) return { operation }
    const found = await searchFolder(call, scope, operation, given.include)
    skipped.push(found.skipped)
    const skip = (path: string) => found.skipped.add(path, 'not text in a known encoding')
    return { operation, folder: { paths: found.paths, skip } }
  }
  const items: (PreparedItem | LineworkError)[] = []
  for (const item of given.edits ?? []) items.push(await prepare(item).catch(asRefusal))
  const parsed = new Map<string, ParsedFile | LineworkError>()
  for (const [path, operations] of toParse) {
    const parsing = readText(call, path).then(({ document }) =>
      parseFor(document, operations, call.signal),
    )
    parsed.set(path, await parsing.catch(asRefusal))
  }

  const prepared = items.filter((item): item is PreparedItem => 'operation' in item)
  const isValid = prepared.length === items.length
  if (given.include && isValid && skipped.length === 0)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      '`include` goes with `old_string` and a folder as `file_path`.',
    )
  const renames = prepared.flatMap(({ paths }) =>
    paths?.to ? [{ from: paths.from, to: paths.to }] : [],
  )
  const importEdits =
    isValid && renames.length > 0
      ? await (await import('../../engine/import-edits.ts')).findImportEdits(call, renames)
      : []
  const exact = given.exact ?? false
  return { items, parsed, importEdits, renames, skipped, exact, unseen: given.lines }
}

function asRefusal(error: unknown): LineworkError {
  if (error instanceof LineworkError && error.code !== 'CANCELLED') return error
  throw error
}

export function mayNeedParse(item: Item): boolean {
  const ranges = [item.replace, item.delete, item.move, item.copy, item.in, item.after, item.before]
  return Boolean(item.indent) || ranges.some((range) => range !== undefined && usesName(range))
}

async function entryPaths(
  call: Call,
  operation: OperationOf<'rename' | 'remove'>,
): Promise<PreparedItem['paths']> {
  if (!call.files.isLocal)
    throw new LineworkError(
      'UNSUPPORTED',
      `These files are not on this machine. To ${operation.kind} them, use a shell command.`,
    )
  const from = spelledAsOnDisk(await entryPath(call, operation.path))
  if (isInside(from, call.root))
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${operation.path} holds the whole project. Name a file or a folder in it.`,
    )
  // Checked now, so that nothing is read and no server is started for a change that cannot be made.
  const denial = call.access.denial(from)
  if (denial && denial.code !== 'SANDBOX_DENIED') throw denial
  const status = statIfPresent(from)
  const named = (given: string) =>
    !status || status.isDirectory() ? given : requireFileName(given)
  named(operation.path)
  return operation.kind === 'rename'
    ? { from, to: await entryPath(call, named(operation.to)) }
    : { from }
}

async function searchFolder(
  { root, signal }: Call,
  scope: string,
  { path, oldText: text, range, all }: OperationOf<'literal'>,
  include: string | undefined,
): ReturnType<typeof listFiles> {
  if (!all || range)
    throw new LineworkError(
      'NOT_A_FILE',
      `${path} is a folder. Name a file, or to replace in all of its files set replace_all, without \`in\`.`,
    )
  const found = await listFiles({ root, scope, include: include || undefined, text, signal })
  if (found.paths.length <= MAX_FILES) return found
  throw new LineworkError(
    'TOO_LARGE',
    `One edit replaces in at most ${MAX_FILES} files, and ${found.paths.length} match. Narrow \`file_path\` or \`include\`.`,
  )
}
