/** Asks a server to rename a symbol, and checks that its edits do nothing else. */
import { sep } from 'node:path'
import { LineworkError } from '../errors.ts'
import { displayPath, isInside } from '../system/files/paths.ts'
import { comparePositions, type Position } from '../text/spans.ts'
import { clip } from '../text/words.ts'
import type { OpenDocument } from './documents.ts'
import {
  badEdit,
  replacementsOf,
  requestEdits,
  toFileEdits,
  type FileEdits,
  type Rename,
  type Replacement,
} from './edits.ts'
import { requestImportEdits } from './file-renames.ts'
import { findUses, positionOf, requireFeature, type Location } from './queries.ts'
import type { LanguageServer, RequestContext } from './server.ts'
import { isIdentifier, isInQuotes, wordPattern, type Target } from './target.ts'

export interface SymbolRename {
  readonly edits: readonly FileEdits[]
  /** The files and folders that are named after the symbol, as those of a Rust module are. */
  readonly renames: readonly Rename[]
}

/** The server would change a file that it could not be given. Opening that file tells why. */
export class UnreadableFile extends Error {
  readonly path: string

  constructor(path: string) {
    super(`${path} could not be read.`)
    this.path = path
  }
}

/** What joins the two names where a shorthand or an alias is spelled out, or goes where it is no longer needed. */
const JOINERS = /\br#|\bas\b|[\s:'"]/g
/** What may lie between an edit and the name, as in `{ ref mut x }`. */
const GAP = /^(?:\s|:|\b(?:ref|mut|as)\b)*$/

export async function askRename(
  server: LanguageServer,
  context: RequestContext,
  target: Target,
  newName: string,
  mentions: Promise<string[]>,
): Promise<SymbolRename> {
  requireFeature(server, 'renameProvider', 'rename')
  const parameters = { ...positionOf(server, target), newName }
  const answer = await requestEdits(server, context, mentions, 'textDocument/rename', parameters)
  const { renames } = answer
  for (const rename of renames) checkFileRename(server, rename, target.name, newName)
  // For a module, rust-analyzer only renames the files, and gives the edits when it is asked about those.
  const edits =
    answer.edits.size > 0
      ? answer.edits
      : await requestImportEdits(server, context, renames, () => mentions)
  if (edits.size === 0)
    throw new LineworkError(
      'LSP_FAILED',
      `${server.name} cannot rename ${target.name} there. It may be a keyword, or belong to a library.`,
    )

  const files = Array.from(edits, ([path, fileEdits]) => {
    const open = server.documents.get(path)
    if (!open) throw new UnreadableFile(path)
    const replacements = replacementsOf(server, open, fileEdits)
    for (const onLine of Map.groupBy(
      replacements,
      ({ from }) => open.text.positionAt(from).line,
    ).values())
      checkLine(server, open, onLine, target, newName)
    return toFileEdits(open, replacements)
  })
  checkCovers(server, files, target)
  return { edits: files, renames }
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

/** Before and after its replacements, a line may differ only in the two names and in what joins them: `{ x }` can become `{ y: x }`. */
function checkLine(
  server: LanguageServer,
  { path, text: source }: OpenDocument,
  replacements: readonly Replacement[],
  { name, isQuoted }: Target,
  newName: string,
): void {
  const { line, column } = source.positionAt(replacements[0]!.from)
  const start = replacements[0]!.from - column
  const before = line < source.document.lineCount ? source.document.line(line) : ''
  const nameStarts = Array.from(before.matchAll(wordPattern(name)), ({ index }) => start + index)
  const names = [name, newName].toSorted((left, right) => right.length - left.length)
  const withoutNames = (text: string) =>
    names.reduce((rest, word) => rest.replace(wordPattern(word), ''), text).replace(JOINERS, '')
  /** In place of the whole name, a server may write what its language needs around the new one. */
  const isWholeName = ({ from, to, text }: Replacement) =>
    nameStarts.includes(from) && to - from === name.length && text.includes(newName)
  const isRenaming = (replacement: Replacement) => {
    const { from, to, text } = replacement
    // Text that is no identifier can stand only in a string.
    if (isQuoted && !isIdentifier(newName) && !isInQuotes(source.text, from, to)) return false
    if (isWholeName(replacement)) return true
    const old = source.text.slice(from, to)
    const gapTo = (at: number) =>
      at > to ? source.text.slice(to, at) : source.text.slice(at + name.length, from)
    return (
      !(old + text).includes('\n') &&
      nameStarts.some((at) => GAP.test(gapTo(at))) &&
      withoutNames(old) === withoutNames(text) &&
      (withoutNames(old) === '' || old.includes(name))
    )
  }
  const after = replacements.reduceRight(
    (text, replacement) =>
      text.slice(0, replacement.from - start) +
      (isWholeName(replacement) ? newName : replacement.text) +
      text.slice(replacement.to - start),
    before,
  )
  const isLineRight = withoutNames(before) === withoutNames(after) && after.includes(newName)
  const wrong =
    replacements.find((replacement) => !isRenaming(replacement)) ??
    (isLineRight ? undefined : replacements.at(-1))
  if (!wrong) return
  const swap = [source.text.slice(wrong.from, wrong.to), wrong.text]
    .map((part) => JSON.stringify(clip(part, 60)))
    .join(' with ')
  const message = `${server.name} would replace ${swap} at ${source.document.name}:${line + 1}, which is not renaming ${name}. Use ast_edit or edit.`
  throw new LineworkError('LSP_BAD_EDIT', message, { places: [{ path, from: line, to: line + 1 }] })
}

/** Only the symbol's name may change in the path, and only once. */
function checkFileRename(
  server: LanguageServer,
  { from, to }: Rename,
  name: string,
  newName: string,
): void {
  const [oldParts, newParts] = [from.split(sep), to.split(sep)]
  const changed = oldParts.findIndex((part, index) => part !== newParts[index])
  const expected = oldParts.with(
    changed,
    oldParts[changed]?.replace(wordPattern(name), () => newName.replace(/^r#/, '')) ?? '',
  )
  if (changed !== -1 && expected.join(sep) === to && isInside(server.root, from)) return
  throw badEdit(
    server,
    `the path ${displayPath(server.root, from)} to ${displayPath(server.root, to)}`,
  )
}

/** Where a line repeats the name, it only matters which was meant if they are different symbols. */
function checkCovers(
  server: LanguageServer,
  files: readonly FileEdits[],
  { path, name, positions }: Target,
): void {
  const spans = files.find((file) => file.path === path)?.spans ?? []
  const isEdited = (position: Position) => {
    const nameEnd = { ...position, column: position.column + name.length }
    return spans.some(
      ({ start, end }) =>
        comparePositions(start, nameEnd) <= 0 && comparePositions(position, end) <= 0,
    )
  }
  const missed = positions.findIndex((position) => !isEdited(position))
  if (missed === -1) return
  if (missed === 0) throw badEdit(server, `other places, but not the ${name} that was asked about`)
  const { line } = positions[0]!
  const message = `Line ${line + 1} has different symbols called ${name}. Say which, as "${name}#1" or "${name}#${missed + 1}".`
  throw new LineworkError('AMBIGUOUS_MATCH', message, {
    places: [{ path, from: line, to: line + 1 }],
  })
}
