/**
 * Keeps a list's commas right when its items are taken out, replaced or placed by name. Every item ends in a comma but the
 * last, which ends as the old last one did: with a comma, with nothing as in JSON, or with the `;` of a Java enum.
 */
import { LineworkError } from '../errors.ts'
import type { Declaration, ParsedFile } from '../syntax/declarations.ts'
import { formatOf } from '../syntax/languages.ts'
import type { Document } from '../text/document.ts'
import { sizeOf } from '../text/line-map.ts'
import type { Position, Span } from '../text/spans.ts'
import { isRemoval, linesOfClaim, type Claim } from './claim.ts'
import { PREAMBLE } from './gaps.ts'
import { isBlank } from './indent.ts'
import { bracketBalance } from './warnings.ts'

/** A lone name, as in `RED(1),`, and no constructor with its typed parameters. */
const ENUM_CONSTANT = /^\s*\w+\s*(?:[,;{/]|$|\((?![\w<>.[\]]+ \w+[,)]))/
const MARK = /^\s*[,;]|^/
/** A string, a Rust lifetime, or in its group the start of a comment that ends the line. */
const TOKEN =
  /"(?:\\.|[^"\\])*"|[&<]'\w+|'(?:\\.|[^'\\])*'|`[^`]*`|((?<!\\)\/\/|\/\*(?=.*\*\/\s*$))/g
/** The same where `#` starts a comment. There, `//` may divide. */
const HASH_TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(#)/g

/** Whether typed lines plainly end in a value. A comment, half of a wrap, or a string over several lines gets no comma. */
export function areWholeValues(lines: readonly string[]): boolean {
  const code = lines.filter((line) => !isBlank(line))
  if (code.length === 0 || PREAMBLE.test(code.at(-1)!)) return false
  if (/^\s*,/.test(code[0]!) || bracketBalance(code) !== 0) return false
  return code.length === 1 || !/"{3}|'{3}|`/.test(code.at(-1)!)
}

/** Gives the ordered `claims` with their commas set, and the changes to the commas of lines that stay. */
export function setCommas(
  document: Document,
  parsed: ParsedFile | undefined,
  claims: readonly Claim[],
): { claims: Claim[]; spans: Span[] } {
  const marks = new Map<Claim, string>()
  const spans: Span[] = []
  // An item that leaves its list loses its comma.
  for (const claim of claims) if (claim.layout?.origin?.declaration.listItem) marks.set(claim, '')
  for (const { siblings, items, own } of listsWithClaims(parsed, claims)) {
    const inside = own.filter(
      (claim) =>
        !isRemoval(claim) &&
        (formatOf(document.name) !== 'java' || isEnumConstant(document, claim, siblings)),
    )
    for (const claim of inside) marks.set(claim, ',')
    const last = items.at(-1)!
    if (last.listItem!.comma) continue

    // The list has no trailing comma, so it matters what comes last now.
    const isTaken = ({ line }: Declaration) => own.some(({ from, to }) => line >= from && line < to)
    let first = items.length - 1
    while (isTaken(items[first]!) && follows(items[first]!, items[first - 1], isTaken)) first--
    const end = isTaken(last) ? items[first]!.listItem!.commaBefore : last.listItem!.end
    const lastMark = markAt(document.line(last.listItem!.end.line), last.listItem!.end.column)
    const lastPlaced = inside.findLast((claim) => claim.from > (end?.line ?? -1))
    if (lastPlaced) marks.set(lastPlaced, lastMark)
    if (end) spans.push(...setMark(document.line(end.line), end, lastPlaced ? ',' : lastMark))
  }
  const listed = claims.filter((claim) => claim.valuesOf)
  for (const [{ body, values }, own] of Map.groupBy(listed, (claim) => claim.valuesOf!)) {
    for (const claim of own) marks.set(claim, ',')
    const last = own.findLast(({ from }) => from === body!.to)
    const { end, hasLastComma } = values!
    if (!last || hasLastComma) continue
    if (end) {
      marks.set(last, '')
      spans.push({ start: end, end, text: ',' })
    } else marks.delete(last)
  }
  const withMark = (claim: Claim) =>
    marks.has(claim) ? endWith(document, claim, marks.get(claim)!) : claim
  return { claims: claims.map(withMark), spans }
}

/** The lists that have named claims between their brackets. `siblings` are all declarations that have the items' parent. */
function* listsWithClaims(parsed: ParsedFile | undefined, claims: readonly Claim[]) {
  const named = claims.filter((claim) => claim.layout)
  for (const [parent, inParent] of Map.groupBy(named, (claim) => claim.layout!.parent)) {
    const siblings = parsed?.declarations.filter((found) => found.parent === parent) ?? []
    const byList = Map.groupBy(
      siblings.filter(({ listItem }) => listItem),
      ({ listItem }) => `${listItem!.list.from}-${listItem!.list.to}`,
    )
    const innerFirst = [...byList.values()].toSorted(
      ([left], [right]) => sizeOf(left!.listItem!.list) - sizeOf(right!.listItem!.list),
    )
    const itemsAround = ({ from, to }: Claim) =>
      innerFirst.find(([item]) => from > item!.listItem!.list.from && to < item!.listItem!.list.to)
    for (const [items, own] of Map.groupBy(inParent, itemsAround))
      if (items) yield { siblings, items, own }
  }
}

/** A Java enum has its constants first, and then its other members. Refuses a claim that would mix them. */
function isEnumConstant(
  document: Document,
  claim: Claim,
  siblings: readonly Declaration[],
): boolean {
  const moved = claim.layout!.origin?.declaration
  const typed = linesOfClaim(document, claim).find((line) => !isBlank(line) && !PREAMBLE.test(line))
  const isConstant = moved ? moved.listItem !== undefined : ENUM_CONSTANT.test(typed ?? '')
  const isMixed = siblings.some(({ listItem, from, to }) =>
    isConstant ? !listItem && to <= claim.from : listItem && from >= claim.to,
  )
  if (!isMixed) return isConstant
  throw new LineworkError(
    'SYNTAX_ERROR',
    `In the enum at line ${claim.from + 1} of ${document.name}, the constants must come before the other members. Pick another place.`,
  )
}

/** Whether `previous` is taken out too, and no item that is no declaration, such as `...rest`, stands between them. */
function follows(
  item: Declaration,
  previous: Declaration | undefined,
  isTaken: (item: Declaration) => boolean,
): boolean {
  return (
    previous !== undefined &&
    isTaken(previous) &&
    previous.listItem!.comma?.line === item.listItem!.commaBefore?.line
  )
}

function markAt(line: string, column: number): string {
  return MARK.exec(line.slice(column))![0].trim()
}

function setMark(line: string, start: Position, mark: string): Span[] {
  const [old] = MARK.exec(line.slice(start.column))!
  const end = { line: start.line, column: start.column + old.length }
  return old.trim() === mark ? [] : [{ start, end, text: mark }]
}

function endWith(document: Document, claim: Claim, mark: string): Claim {
  const lines = linesOfClaim(document, claim)
  const end = findEnd(document, claim, lines)
  const [span] = end ? setMark(lines[end.line]!, end, mark) : []
  if (!span) return claim
  const text = lines[span.start.line]!
  const marked = text.slice(0, span.start.column) + mark + text.slice(span.end.column)
  const edited = [...(claim.source?.edited ?? []), span.start.line]
  const source = claim.source && { ...claim.source, edited }
  return { ...claim, lines: lines.with(span.start.line, marked), source }
}

/** Where the last item among a claim's lines ends. */
function findEnd(
  { name }: Document,
  { layout }: Claim,
  lines: readonly string[],
): Position | undefined {
  const { parsed, declaration } = layout?.origin ?? {}
  if (parsed && declaration?.listItem) {
    // Counted from the end, since the lines may have been indented anew.
    const { end } = declaration.listItem
    const line = lines.length - (declaration.to - end.line)
    const rest = parsed.document.line(end.line).length - end.column
    return { line, column: lines[line]!.length - rest }
  }
  const line = lines.findLastIndex((text) => !isBlank(text) && !PREAMBLE.test(text))
  if (line === -1) return undefined
  const tokens = /^(?:python|yaml|toml)$/.test(formatOf(name) ?? '') ? HASH_TOKEN : TOKEN
  const comment = lines[line]!.matchAll(tokens).find((token) => token[1] !== undefined)
  const code = lines[line]!.slice(0, comment?.index).trimEnd()
  return { line, column: code.replace(/[,;]$/, '').trimEnd().length }
}
