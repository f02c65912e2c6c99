/** The questions that only read. */
import type * as protocol from 'vscode-languageserver-protocol'
import { displayPath } from '../system/files/paths.ts'
import type { Document } from '../text/document.ts'
import { clip, truncateList } from '../text/words.ts'
import { languageIdOf } from './catalog.ts'
import { withCompiled } from './compiler.ts'
import type { OpenDocument } from './documents.ts'
import { labelOf } from './problem.ts'
import {
  MAX_MENTIONS_OPENED,
  openAll,
  requestWhenIdle,
  requestWholeProject,
} from './project-requests.ts'
import type { LanguageServer, RequestContext } from './server.ts'
import type { Target } from './target.ts'
import { pathOf } from './text.ts'

/** A place that a server names. */
export interface Location {
  /** A path, or the URI of what is no file. */
  readonly path: string
  readonly start: protocol.Position
  readonly end?: protocol.Position | undefined
  readonly label?: string
}

type Locations = protocol.Location | (protocol.Location | protocol.LocationLink)[]
type Symbols = (protocol.DocumentSymbol | protocol.SymbolInformation | protocol.WorkspaceSymbol)[]

const MAX_HOVER_LENGTH = 3000
const MAX_FILES_NAMED = 5
/** The kinds Method, Property, Field, Constructor, Function, Variable and Constant, whose children are local. */
const KINDS_WITH_LOCALS: ReadonlySet<number> = new Set([6, 7, 8, 9, 12, 13, 14])

export function requireFeature(
  server: LanguageServer,
  capability: keyof protocol.ServerCapabilities,
  feature: string,
): void {
  if (!server.capabilities[capability]) throw server.lacks(feature)
}

/** Opens the target's file as it was when the position was worked out. */
export function positionOf(
  server: LanguageServer,
  { path, document, positions }: Target,
): protocol.TextDocumentPositionParams {
  const { uri, text } = server.documents.put(path, { document })
  return { textDocument: { uri }, position: text.toProtocol(positions[0]!) }
}

/** Finding something needs no index, but finding nothing may only mean that it is not there yet. */
async function askUntilFound<Answer>(
  server: LanguageServer,
  context: RequestContext,
  ask: () => Promise<Answer>,
  isEmpty: (answer: Answer) => boolean,
): Promise<Answer> {
  const { begun, current } = server.activity
  const answer = await ask()
  return isEmpty(answer) && (current !== undefined || server.activity.begun !== begun)
    ? requestWhenIdle(server, context, ask)
    : answer
}

export async function findDefinition(
  server: LanguageServer,
  context: RequestContext,
  target: Target,
): Promise<Location[]> {
  requireFeature(server, 'definitionProvider', 'definition')
  const parameters = positionOf(server, target)
  const ask = async () =>
    locationsOf(
      await server.request<Locations>('textDocument/definition', parameters, context.signal),
    )
  return askUntilFound(server, context, ask, (locations) => locations.length === 0)
}

export async function findUses(
  server: LanguageServer,
  context: RequestContext,
  operation: 'references' | 'implementation',
  target: Target,
  mentions: Promise<string[]>,
): Promise<Location[]> {
  requireFeature(server, `${operation}Provider`, operation)
  const parameters = { ...positionOf(server, target), context: { includeDeclaration: true } }
  return locationsOf(
    await requestWholeProject(server, context, mentions, () =>
      server.request<Locations>(`textDocument/${operation}`, parameters, context.signal),
    ),
  )
}

export async function findHover(
  server: LanguageServer,
  context: RequestContext,
  target: Target,
): Promise<string> {
  requireFeature(server, 'hoverProvider', 'hover')
  const parameters = positionOf(server, target)
  const ask = async () => {
    const parts = [
      (await server.request<protocol.Hover>('textDocument/hover', parameters, context.signal))
        ?.contents ?? [],
    ].flat()
    return parts.map((part) => (typeof part === 'string' ? part : part.value)).join('\n')
  }
  const text = await askUntilFound(server, context, ask, (answer) => answer === '')
  return clip(
    text
      .replace(/^```.*$/gm, '')
      .replace(/\s*\n/g, '\n')
      .trim(),
    MAX_HOVER_LENGTH,
  )
}

/** Each is labelled with its name. What is local to a function is left out. */
export async function listSymbols(
  server: LanguageServer,
  context: RequestContext,
  path: string,
  document: Document,
): Promise<Location[]> {
  requireFeature(server, 'documentSymbolProvider', 'symbols')
  const { uri } = server.documents.put(path, { document })
  const flatten = (symbols: Symbols): Location[] =>
    symbols.flatMap((symbol) => {
      if ('location' in symbol) return [{ ...symbolLocation(symbol), path }]
      return [
        { path, start: symbol.selectionRange.start, label: symbol.name },
        ...(KINDS_WITH_LOCALS.has(symbol.kind) ? [] : flatten(symbol.children ?? [])),
      ]
    })
  return flatten(
    (await server.request<Symbols>(
      'textDocument/documentSymbol',
      { textDocument: { uri } },
      context.signal,
    )) ?? [],
  )
}

/** `gap` says what was not looked for. With one, an empty list does not mean that the file is clean. */
export async function findProblems(
  server: LanguageServer,
  { signal }: RequestContext,
  path: string,
  document: Document,
): Promise<{ locations: Location[]; gap: string | undefined }> {
  const { documents, activity, diagnostics, compiler } = server
  const open = documents.put(path, { document })
  await activity.untilIdle(signal)
  const own = await diagnostics.check(open, signal)
  const failure = await compiler?.run(signal)
  const compiled = failure === undefined ? compiler?.problems.get(path) : undefined
  const locations = withCompiled(own, compiled ?? []).map((problem) => ({
    path,
    start: problem.start,
    label: labelOf(problem),
  }))
  return { locations, gap: failure ?? (locations.length > 0 ? undefined : gapIn(server, open)) }
}

function gapIn(
  { compiler, root }: LanguageServer,
  { path, text: { text } }: OpenDocument,
): string | undefined {
  const broken = [...(compiler?.problems ?? [])]
    .filter(([, problems]) => problems.some(({ severity }) => severity === 'error'))
    .map(([other]) => displayPath(root, other))
  if (broken.length > 0)
    return `The compiler may have stopped early, at errors in ${truncateList(broken, MAX_FILES_NAMED)}.`
  if (/^\s*\/\/\s*@ts-nocheck/m.test(text)) return '@ts-nocheck switches its type checks off.'
  if (languageIdOf(path).startsWith('javascript') && !text.includes('@ts-check'))
    return 'Types in JavaScript are checked only with checkJs or // @ts-check.'
  return undefined
}

/** `mentions` are the files that hold the query. */
export async function searchSymbols(
  server: LanguageServer,
  context: RequestContext,
  query: string,
  mentions: readonly string[],
): Promise<Location[]> {
  requireFeature(server, 'workspaceSymbolProvider', 'symbols of the workspace')
  await openAll(server, context, mentions.slice(0, MAX_MENTIONS_OPENED))
  const symbols = await requestWhenIdle(server, context, () =>
    server.request<protocol.WorkspaceSymbol[]>('workspace/symbol', { query }, context.signal),
  )
  return (symbols ?? []).map(symbolLocation)
}

function symbolLocation({
  name,
  location,
}: protocol.SymbolInformation | protocol.WorkspaceSymbol): Location {
  return {
    path: pathOf(location.uri) ?? location.uri,
    start: 'range' in location ? location.range.start : { line: 0, character: 0 },
    label: name,
  }
}

function locationsOf(locations: Locations | null): Location[] {
  return [locations ?? []].flat().map((location) => {
    const [uri, range] =
      'uri' in location
        ? [location.uri, location.range]
        : [location.targetUri, location.targetSelectionRange]
    return { path: pathOf(uri) ?? uri, ...range }
  })
}
