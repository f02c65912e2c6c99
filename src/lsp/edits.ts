/** Asks a server for edits, and checks them against the text that it was given. Nothing here writes. */
import type * as protocol from 'vscode-languageserver-protocol'
import { toFileChange, type OpenFile } from '../anchors/show.ts'
import type { FileChange } from '../change/file-change.ts'
import { indentUnit } from '../edit/indent.ts'
import { LineworkError } from '../errors.ts'
import { realPath } from '../system/files/paths.ts'
import type { Document } from '../text/document.ts'
import { spansToSplices, type Position, type Span } from '../text/spans.ts'
import { applySplices } from '../text/splice.ts'
import { clip } from '../text/words.ts'
import type { OpenDocument } from './documents.ts'
import { openAll, requestWhenIdle, requestWholeProject } from './project-requests.ts'
import { findUses, positionOf, requireFeature, type Location } from './queries.ts'
import type { LanguageServer, RequestContext } from './server.ts'
import { wordPattern, type Target } from './target.ts'
import { pathOf } from './text.ts'

/** Spans that hold for `document`, and for no other version of the file. */
export interface FileEdits {
  readonly path: string
  readonly document: Document
  readonly spans: readonly Span[]
}

interface Replacement {
  readonly from: number
  readonly to: number
  readonly text: string
}

/** The server would change a file that it could not be given. Opening that file tells why. */
export class UnreadableFile extends Error {
  readonly path: string

  constructor(path: string) {
    super(`${path} could not be read.`)
    this.path = path
  }
}

const MAX_RENAMED_FILES = 1000
const NAME = /^(?:r#|[#@'])?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$/u
const TAB_SIZE = 4

/** Not every server checks it. */
export function checkNewName(name: string, newName: string): void {
  if (!NAME.test(name.includes('-') ? newName.replaceAll('-', '_') : newName))
    throw new LineworkError('BAD_ARGUMENTS', '`new_name` must be one plain name.')
  if (name === newName)
    throw new LineworkError('BAD_ARGUMENTS', '`new_name` is the name that it has. Give another.')
}

export async function askRename(
  server: LanguageServer,
  context: RequestContext,
  target: Target,
  newName: string,
  mentions: Promise<string[]>,
): Promise<FileEdits[]> {
  requireFeature(server, 'renameProvider', 'rename')
  const parameters = { ...positionOf(server, target), newName }
  const edits = await requestEdits(server, context, mentions, 'textDocument/rename', parameters)
  if (edits.size === 0)
    throw new LineworkError(
      'LSP_FAILED',
      `${server.name} cannot rename ${target.name} there. It may be a keyword, or belong to a library.`,
    )

  const files = Array.from(edits, ([path, fileEdits]) => {
    const open = server.documents.get(path)
    if (!open) throw new UnreadableFile(path)
    const replacements = replacementsOf(server, open, fileEdits)
    for (const replacement of replacements)
      checkRenames(server, open, replacement, target.name, newName)
    return toFileEdits(open, replacements)
  })
  checkCovers(server, files, target)
  return files
}

/** Asks for edits to the whole project. Every file among them that can be read is then open in the server. */
export async function requestEdits(
  server: LanguageServer,
  context: RequestContext,
  mentions: Promise<string[]>,
  method: string,
  parameters: object,
): Promise<Map<string, protocol.TextEdit[]>> {
  const ask = async () =>
    editsByFile(
      server,
      await server.request<protocol.WorkspaceEdit>(method, parameters, context.signal),
    )
  let edits = await requestWholeProject(server, context, mentions, ask)
  // Positions in a file that the server read for itself may be of another version, or count a BOM.
  while (edits.size <= MAX_RENAMED_FILES && (await openAll(server, context, [...edits.keys()])))
    edits = await requestWhenIdle(server, context, ask)
  if (edits.size <= MAX_RENAMED_FILES) return edits
  throw new LineworkError(
    'TOO_LARGE',
    `The rename would change ${edits.size} files, and the limit is ${MAX_RENAMED_FILES}.`,
  )
}

export async function askFormat(
  server: LanguageServer,
  context: RequestContext,
  path: string,
  document: Document,
): Promise<FileEdits[]> {
  requireFeature(server, 'documentFormattingProvider', 'format')
  const open = server.documents.put(path, { document })
  if (open.text.isMasked)
    throw new LineworkError(
      'UNSUPPORTED',
      `${document.name} holds U+2028 or U+2029, which formatting could lose. Escape them first.`,
    )
  const unit = indentUnit(document, 0)
  const options = { insertSpaces: unit !== '\t', tabSize: unit === '\t' ? TAB_SIZE : unit.length }
  const edits = await server.request<protocol.TextEdit[]>(
    'textDocument/formatting',
    { textDocument: { uri: open.uri }, options },
    context.signal,
  )
  return [toFileEdits(open, replacementsOf(server, open, edits ?? []))]
}

/** The change to `file`, which must still be what the server saw. Undefined if the spans change nothing. */
export function changeOf(file: OpenFile, edits: FileEdits): FileChange | undefined {
  const { document } = file
  const revision = applySplices(document, spansToSplices(document, spansFor(file, edits)))
  return revision.content.equals(document.content) ? undefined : toFileChange(file, revision)
}

/** The spans, if `file` is still what the server saw. */
export function spansFor(file: OpenFile, { document, spans }: FileEdits): readonly Span[] {
  if (
    file.document.content.equals(document.content) &&
    file.document.encoding === document.encoding
  )
    return spans
  throw new LineworkError(
    'FILE_CHANGED',
    `${file.document.name} changed while the server was working. Try again.`,
  )
}

/** References in files that a rename leaves alone, as pyright does with those that its configuration does not include. */
export async function findLeftOut(
  server: LanguageServer,
  context: RequestContext,
  target: Target,
  edits: readonly FileEdits[],
  mentions: readonly string[],
): Promise<Location[]> {
  const untouched = new Set(mentions)
  for (const { path } of edits) untouched.delete(path)
  // With an alias, as in `greet as welcome`, the old name is meant to live on elsewhere.
  const keepsName = edits.some(({ spans }) =>
    spans.some(({ text }) => text.search(wordPattern(target.name)) !== -1),
  )
  if (untouched.size === 0 || keepsName || !server.capabilities.referencesProvider) return []
  return (await findUses(server, context, 'references', target, Promise.resolve([]))).filter(
    ({ path }) => untouched.has(path),
  )
}

function editsByFile(
  server: LanguageServer,
  edit: protocol.WorkspaceEdit | null,
): Map<string, protocol.TextEdit[]> {
  const listed =
    edit?.documentChanges?.map((change): [string, protocol.TextEdit[]] => {
      if (!('edits' in change))
        throw new LineworkError(
          'LSP_BAD_EDIT',
          `${server.name} would also ${change.kind} a file, which rename does not do. Use a patch.`,
        )
      return [change.textDocument.uri, change.edits as protocol.TextEdit[]]
    }) ?? Object.entries(edit?.changes ?? {})
  const byFile = new Map<string, protocol.TextEdit[]>()
  for (const [uri, edits] of listed) {
    const given = pathOf(uri)
    if (given === undefined) throw badEdit(server, `${clip(uri, 200)}, which is no file`)
    const path = realPath(given)
    if (edits.length > 0) byFile.set(path, [...(byFile.get(path) ?? []), ...edits])
  }
  return byFile
}

/** In order, and without the repeats that come of a file being in two projects. Insertions at one place keep their order. */
export function replacementsOf(
  server: LanguageServer,
  { text }: OpenDocument,
  edits: readonly protocol.TextEdit[],
): Replacement[] {
  const { name } = text.document
  const sorted = edits
    .map(({ range, newText }) => {
      const numbers = [
        range?.start?.line,
        range?.start?.character,
        range?.end?.line,
        range?.end?.character,
      ]
      if (
        typeof newText !== 'string' ||
        !numbers.every((number) => Number.isInteger(number) && number >= 0)
      )
        throw badEdit(server, `${name} in a form that is not valid`)
      return {
        from: text.offsetOf(range.start),
        to: text.offsetOf(range.end),
        text: newText.replaceAll('\r\n', '\n'),
      }
    })
    .toSorted((left, right) => left.from - right.from || left.to - right.to)
  return sorted.filter(({ from, to, text: newText }, index) => {
    const last = sorted[index - 1]
    if (last && to > from && last.from === from && last.to === to && last.text === newText)
      return false
    if (to < from || (last && from < last.to))
      throw badEdit(server, `ranges of ${name} that overlap`)
    return true
  })
}

/** A span must be the whole old name. An insertion, as where a shorthand is spelled out, must touch it. */
function checkRenames(
  server: LanguageServer,
  { path, text: source }: OpenDocument,
  { from, to, text }: Replacement,
  name: string,
  newName: string,
): void {
  const holdsName = (at: number) =>
    at >= 0 &&
    source.text.startsWith(name, at) &&
    !/\w/.test(source.text.charAt(at - 1) + source.text.charAt(at + name.length))
  const fits =
    from === to
      ? holdsName(from) || holdsName(from - name.length)
      : to - from === name.length && holdsName(from)
  if (fits && text.includes(newName)) return
  const { line } = source.positionAt(from)
  const swap = [source.text.slice(from, to), text]
    .map((part) => JSON.stringify(clip(part, 60)))
    .join(' with ')
  const message = `${server.name} would replace ${swap} at ${source.document.name}:${line + 1}, which is not renaming ${name}. Use ast_edit or edit.`
  throw new LineworkError('LSP_BAD_EDIT', message, { places: [{ path, from: line, to: line + 1 }] })
}

/** Where a line repeats the name, it only matters which was meant if they are different symbols. */
function checkCovers(
  server: LanguageServer,
  files: readonly FileEdits[],
  { path, name, positions }: Target,
): void {
  const spans = files.find((file) => file.path === path)?.spans ?? []
  const isEdited = ({ line, column }: Position) =>
    spans.some(
      ({ start }) => start.line === line && [column, column + name.length].includes(start.column),
    )
  const missed = positions.findIndex((position) => !isEdited(position))
  if (missed === -1) return
  if (missed === 0) throw badEdit(server, `other places, but not the ${name} that was asked about`)
  const { line } = positions[0]!
  const message = `Line ${line + 1} has different symbols called ${name}. Say which, as "${name}#1" or "${name}#${missed + 1}".`
  throw new LineworkError('AMBIGUOUS_MATCH', message, {
    places: [{ path, from: line, to: line + 1 }],
  })
}

export function toFileEdits(
  { path, text: source }: OpenDocument,
  replacements: readonly Replacement[],
): FileEdits {
  return {
    path,
    document: source.document,
    spans: replacements.map(({ from, to, text }) => ({
      start: source.positionAt(from),
      end: source.positionAt(to),
      text,
    })),
  }
}

function badEdit(server: LanguageServer, what: string): LineworkError {
  return new LineworkError(
    'LSP_BAD_EDIT',
    `${server.name} would change ${what}. Use ast_edit or edit.`,
  )
}
