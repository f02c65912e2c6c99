/** Asks a server for edits, and checks them against the text that it was given. Nothing here writes. */
import { join, relative } from 'node:path'
import type * as protocol from 'vscode-languageserver-protocol'
import { toFileChange, type OpenFile } from '../anchors/show.ts'
import type { FileChange } from '../change/file-change.ts'
import { indentUnit } from '../edit/indent.ts'
import { LineworkError } from '../errors.ts'
import { isInside, realPath } from '../system/files/paths.ts'
import type { Document } from '../text/document.ts'
import { spansToSplices, type Span } from '../text/spans.ts'
import { applySplices } from '../text/splice.ts'
import { clip } from '../text/words.ts'
import type { OpenDocument } from './documents.ts'
import { openAll, requestWhenIdle, requestWholeProject } from './project-requests.ts'
import { requireFeature } from './queries.ts'
import type { LanguageServer, RequestContext } from './server.ts'
import { pathOf } from './text.ts'

/** Spans that hold for `document`, and for no other version of the file. */
export interface FileEdits {
  readonly path: string
  readonly document: Document
  readonly spans: readonly Span[]
}

/** Of a file or a folder. Both are real paths. */
export interface Rename {
  readonly from: string
  readonly to: string
}

export interface ProjectEdit {
  /** By the paths that the files have now. */
  readonly edits: Map<string, protocol.TextEdit[]>
  readonly renames: readonly Rename[]
}

export interface Replacement {
  readonly from: number
  readonly to: number
  readonly text: string
}

const MAX_RENAMED_FILES = 1000
const TAB_SIZE = 4

/** Asks for edits to the whole project. Every file among them that can be read is then open in the server. */
export async function requestEdits(
  server: LanguageServer,
  context: RequestContext,
  mentions: Promise<string[]>,
  method: string,
  parameters: object,
): Promise<ProjectEdit> {
  const ask = async () =>
    toProjectEdit(
      server,
      await server.request<protocol.WorkspaceEdit>(method, parameters, context.signal),
    )
  let answer = await requestWholeProject(server, context, mentions, ask)
  const fits = () => answer.edits.size <= MAX_RENAMED_FILES
  // Positions in a file that the server read for itself may be of another version, or count a BOM.
  while (fits() && (await openAll(server, context, [...answer.edits.keys()])))
    answer = await requestWhenIdle(server, context, ask)
  if (fits()) return answer
  throw new LineworkError(
    'TOO_LARGE',
    `The rename would change ${answer.edits.size} files, and the limit is ${MAX_RENAMED_FILES}.`,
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

/** Where a file is after the renames. */
export function pathAfter(renames: readonly Rename[], path: string): string {
  const rename = renames.find(({ from }) => isInside(from, path))
  return rename ? join(rename.to, relative(rename.from, path)) : path
}

function toProjectEdit(server: LanguageServer, edit: protocol.WorkspaceEdit | null): ProjectEdit {
  const edits = new Map<string, protocol.TextEdit[]>()
  const renames: Rename[] = []
  const pathAt = (uri: string) => {
    const path = pathOf(uri)
    if (path === undefined) throw badEdit(server, `${clip(uri, 200)}, which is no file`)
    return realPath(path)
  }
  const add = (uri: string, more: readonly protocol.TextEdit[]) => {
    // An edit that follows a rename names the new path.
    const path = pathAfter(
      renames.map(({ from, to }) => ({ from: to, to: from })),
      pathAt(uri),
    )
    if (more.length > 0) edits.set(path, [...(edits.get(path) ?? []), ...more])
  }
  if (!edit?.documentChanges)
    for (const [uri, more] of Object.entries(edit?.changes ?? {})) add(uri, more)
  for (const change of edit?.documentChanges ?? []) {
    if ('edits' in change) add(change.textDocument.uri, change.edits as protocol.TextEdit[])
    else if (change.kind === 'rename')
      renames.push({ from: pathAt(change.oldUri), to: pathAt(change.newUri) })
    else
      throw new LineworkError(
        'LSP_BAD_EDIT',
        `${server.name} would also ${change.kind} a file, which rename does not do. Use a patch.`,
      )
  }
  return { edits, renames }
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

export function badEdit(server: LanguageServer, what: string): LineworkError {
  return new LineworkError(
    'LSP_BAD_EDIT',
    `${server.name} would change ${what}. Use ast_edit or edit.`,
  )
}
