/** Finds the declarations of a text in its syntax tree. */
import { firstIndex, type LineRange } from '../../text/line-map.ts'
import type { Declaration, DeclarationKind, Extent, Structure } from '../declaration.ts'
import type { Format, Language } from '../languages.ts'
import { Extents } from './declaration-extent.ts'
import { DECLARATION_KINDS, findLongStrings, OTHER_KINDS, ruleFor } from './declaration-kinds.ts'
import { describe, kindOf, type Description } from './declaration-names.ts'
import type { Node } from './grammars.ts'
import { parseWithErrors } from './parse-errors.ts'
import { SourceText } from './source-text.ts'

/** A declaration or a callback that the walk is inside. */
interface Scope {
  readonly end: number
  /** The index of the innermost declaration. */
  readonly owner?: number
  readonly isLocal: boolean
  /** Statements stand right in it, and not members. */
  readonly isCode: boolean
}

/** Deeper declarations are left out: each holds its whole path. */
const MAX_DEPTH = 50
/** With more, it is quicker to walk the whole tree than down to each. */
const MAX_MENTIONS = 500
/** A name is compared without its escapes and backticks, so these could hide any word. */
const DISGUISES = [String.raw`\\u`, String.raw`\w\x60+\w`]
const ENDS_STATEMENT = /(?:[;:{}]|\*\/)\s*$|^\s*#|\/\//
const TYPES = /^(?:class|interface|struct|enum|type)$/

/** With `words`, it may leave out the declarations whose text has none of them. Each is made of ASCII letters, digits and `_`. */
export async function findStructure({
  format,
  text,
  words,
}: {
  format: Format
  text: string
  words?: readonly string[] | undefined
}): Promise<Structure> {
  const source = new SourceText(text)
  if (format === 'markdown') return (await import('./markdown.ts')).findSections(source)
  if (format === 'toml') return (await import('./toml.ts')).findTomlKeys(source)

  const { root, errors } = parseWithErrors(format, text)
  const { annotations, callbacks = '' } = OTHER_KINDS[format]
  const rule = ruleFor(...Object.values(DECLARATION_KINDS[format]), callbacks)
  const mentions = words && findMentions(text, words)
  const nodes = mentions
    ? nodesAround(root, source, mentions).filter((node) => node.matches({ rule }))
    : root.findAll({ rule })
  const extents = new Extents(format, source, root.findAll({ rule: ruleFor(annotations) }))
  return {
    declarations: findDeclarations(format, nodes, source, extents, errors),
    ...(mentions && { isPartial: true }),
    strings: findLongStrings(format, root)
      .map((node) => source.linesOf(node))
      .flatMap(({ from, to }) => (to > from + 1 ? [{ from: from + 1, to }] : [])),
    errors,
  }
}

/** The offsets of the words. Undefined if there are too many. */
function findMentions(text: string, words: readonly string[]): number[] | undefined {
  const pattern = new RegExp([...DISGUISES, ...words.map((word) => `\\b${word}\\b`)].join('|'), 'g')
  const found = text
    .matchAll(pattern)
    .take(MAX_MENTIONS + 1)
    .toArray()
  return found.length > MAX_MENTIONS ? undefined : found.map(({ index }) => index)
}

/** The nodes that hold one of the rising `offsets`, in the order of the text, outer ones first. */
function nodesAround(root: Node, source: SourceText, offsets: readonly number[]): Node[] {
  const found: Node[] = []
  const pending = [{ node: root, offsets }]
  while (pending.length > 0) {
    const { node, offsets: inside } = pending.pop()!
    found.push(node)
    const children = node.children()
    const childAt = (offset: number) =>
      children[firstIndex(children.length, (at) => source.offsetsOf(children[at]!).end > offset)]
    for (const [child, own] of [...Map.groupBy(inside, childAt)].toReversed())
      if (child) pending.push({ node: child, offsets: own })
  }
  return found
}

/** `nodes` are in the order of the text, outer ones first. */
function findDeclarations(
  language: Language,
  nodes: readonly Node[],
  source: SourceText,
  extents: Extents,
  errors: readonly LineRange[],
): Declaration[] {
  const kinds = new Map(
    Object.entries(DECLARATION_KINDS[language]).flatMap(([kind, names]) =>
      names.split(' ').map((name) => [name.split('>').at(-1)!, kind as DeclarationKind]),
    ),
  )
  const declarations: Declaration[] = []
  const scopes: Scope[] = [{ end: Infinity, isLocal: false, isCode: false }]
  const itemCounts = new Map<number, number>()

  /** An item of a list in JSON or YAML is named by its index. */
  const describeItem = (node: Node): Description | undefined => {
    const list = node.parent()!
    if (!/^(?:array|block_sequence)$/.test(kindOf(list))) return undefined
    if (!itemCounts.has(node.id())) {
      const items = list.namedChildren().filter((item) => kindOf(item) !== 'comment')
      items.forEach((item, index) => itemCounts.set(item.id(), index))
    }
    return { kind: 'key', nameNode: node, name: String(itemCounts.get(node.id())) }
  }

  for (const node of nodes) {
    const { start, end } = source.offsetsOf(node)
    while (start >= scopes.at(-1)!.end) scopes.pop()
    const scope = scopes.at(-1)!
    const owner = scope.owner === undefined ? undefined : declarations[scope.owner]
    const nodeKind = kindOf(node)
    const listed = kinds.get(nodeKind)
    if (!listed) {
      // A callback at the top may be a module's wrapper or a suite of tests, so its functions are no locals.
      const isLocal = scope.isLocal || (owner !== undefined && owner.kind !== 'block')
      scopes.push({ ...scope, end, isLocal, isCode: true })
      continue
    }
    const isItem = listed === 'key' && !nodeKind.endsWith('pair')
    const found = isItem ? describeItem(node) : describe(node, listed)
    if (!found || scopes.length > MAX_DEPTH || !isListed(node, found, scope, owner)) continue

    const name = nameOf(found)
    // `typedef struct box {…} box` declares one thing.
    if (owner?.name === name && kindOf(node.parent()) === 'type_definition') continue
    const extent = extents.of(node)
    const kind = kindWithin(found.kind, scope.isCode ? undefined : owner)
    const isFunction = kind === 'function' || kind === 'method' || found.hasLocals === true
    scopes.push({
      end,
      owner: declarations.length,
      isLocal: scope.isLocal || isFunction,
      isCode: isFunction,
    })
    declarations.push({
      name,
      path: [...(owner?.path ?? []), ...(found.qualifiers ?? []), name],
      ...(found.alias && { alias: found.alias }),
      kind,
      ...extent,
      ...source.positionOf(source.offsetsOf(found.nameNode).start),
      depth: owner ? owner.depth + 1 : 0,
      ...(owner && { parent: scope.owner! }),
      isLocal: scope.isLocal,
      isBroken: errors.length > 0 && isBroken(language, source, node, extent, errors),
    })
  }
  return declarations
}

/** Leaves out the variables of functions, and the properties of objects that have no name. */
function isListed(node: Node, { kind }: Description, scope: Scope, owner?: Declaration): boolean {
  if (kind === 'variable') return !scope.isCode
  if (kind !== 'member') return true
  if (scope.isCode || !owner) return false
  return kindOf(node) !== 'pair' || (!scope.isLocal && !TYPES.test(owner.kind))
}

function nameOf({ name, nameNode }: Description): string {
  return (name ?? nameNode.text().replace(/^(["'`])(.*)\1$/s, '$2'))
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\s+/g, ' ')
    .trim()
}

/** In a type or an object, a function is a method and a variable is a member. */
function kindWithin(kind: DeclarationKind, owner: Declaration | undefined): DeclarationKind {
  if (!owner || owner.kind === 'module') return kind
  if (kind === 'function') return 'method'
  return kind === 'variable' ? 'member' : kind
}

/** For a text with errors: whether one of them may have moved the ends of this declaration. */
function isBroken(
  language: Language,
  source: SourceText,
  node: Node,
  { from, to, body }: Extent,
  errors: readonly LineRange[],
): boolean {
  // A stray closer ends a declaration early, and the parser only fails further down. The layout shows it.
  const indent = source.indentOf(from)
  const next = source.trim({ from: to, to: source.lines.length })
  const isClosedAskew = body && body.to < to && source.indentOf(body.to) > indent
  if (isClosedAskew || (next.from < next.to && source.indentOf(next.from) > indent)) return true

  const touches = errors.some((error) => error.from < to && error.to > from)
  // The grammar cannot expand macros, so sound C is full of errors. Its braces and its layout must then agree.
  if (!touches || (language !== 'c' && language !== 'cpp')) return touches
  const text = node.text()
  const isBalanced = ['{}', '()'].every(
    ([open, close]) => text.split(open!).length === text.split(close!).length,
  )
  const above = source.trim({ from: 0, to: from })
  const followsAnEnd = above.to === 0 || ENDS_STATEMENT.test(source.lines[above.to - 1]!)
  const isClosedInLine = body && body.to < to && source.indentOf(body.to) === indent
  return !(isBalanced && isClosedInLine && followsAnEnd)
}
