/**
 * Works out the lines that a declaration takes up:
 *
 *     // Parses a header.          <- from: the comments right above it, and its attributes
 *     export function parse() {    <- the wrappers around its node, such as `export`
 *       return 1                   <- body
 *     } // of parse                <- a comma, a semicolon or a comment on its last line
 */
import type { LineRange } from '../../text/line-map.ts'
import type { Extent } from '../declaration.ts'
import type { Language } from '../languages.ts'
import { kindOf } from './declaration-names.ts'
import type { Node } from './grammars.ts'
import type { SourceText } from './source-text.ts'

/** A comment, an attribute or a decorator, by its offsets. */
interface Annotation {
  readonly start: number
  readonly end: number
  readonly isComment: boolean
}

/** What opens a declaration's body, and what closes it unless indentation does. `kind` is that of their parent. */
interface Delimiters {
  readonly opener: Node
  readonly closer?: Node
  readonly kind: string
}

/** Nodes that belong to the one declaration inside them. */
const WRAPPERS =
  /^(?:decorated_definition|export_statement|ambient_declaration|template_declaration|linkage_specification|expression_statement|global_statement|friend_declaration)$/
/** Nodes that can hold several declarations, and belong to it if there is only one. */
const GROUPS = /^(?:(?:lexical|variable|type|const|var)_declaration|var_spec_list)$/
const VARIABLES = /^(?:field_)?declaration$/
/** Nodes whose items have commas between them. */
const LISTS =
  /^(?:object|array|enum_body|enumerator_list|enum_variant_list|enum_member_declaration_list|flow_mapping)$/
/** Nodes whose items have commas between them, and as a rule no names. */
const VALUE_LISTS =
  /^(?:array(?:_expression|_initializer)?|list|set|tuple|dictionary|flow_sequence|literal_value|initializer_(?:list|expression)|collection_expression)$/
/** A comment about the file or a region, which stays when the declaration under it goes. */
const FILE_COMMENT =
  /^(?:#!|\/\/!|\/\*!|\/\/\/\s*<reference|\/\/go:build|#\s*%%|#.*coding[:=]|\W*(?:#?(?:end)?region\b|@ts-(?:no)?check|eslint-(?:dis|en)able(?!-)|yaml-language-server))/
const RUST_DOC = /^\/(?:\/\/|\*\*)(?![/*])/
const LICENCE = /copyright|\blicen[cs]ed?\b|@file(?:overview)?\b|@module\b/i
const PARENTHESIZED = /^(?:parenthesized_expression|tuple|ordered_field_declaration_list)$/
/** Nodes whose brackets hold no body. */
const NO_BODY = /^(?:subscript|index_|array_(?:type|declarator)|slice_type|map_type)/
const CLOSERS: Readonly<Record<string, string>> = { '{': '}', '[': ']', '(': ')' }

export class Extents {
  readonly #language: Language
  readonly #source: SourceText
  readonly #byStart = new Map<number, Annotation>()
  readonly #byEnd = new Map<number, Annotation>()
  /** The offset of the first thing that is no comment. */
  readonly #codeStart: number

  constructor(language: Language, source: SourceText, annotations: readonly Node[]) {
    this.#language = language
    this.#source = source
    for (const node of annotations) {
      const annotation = { ...source.offsetsOf(node), isComment: kindOf(node).endsWith('comment') }
      this.#byStart.set(annotation.start, annotation)
      this.#byEnd.set(annotation.end, annotation)
    }
    this.#codeStart = this.#skipAnnotations(0)
  }

  of(node: Node): Extent {
    const source = this.#source
    const { outer, parent } = outermost(node)
    const own = source.offsetsOf(outer)
    const start = this.#withAnnotations(own.start)
    const ownEnd = this.#withoutWhatFollows(own)
    const end = this.#withVariableDoc(outer, this.#withRestOfLine(ownEnd))
    const range = { from: source.positionOf(start).line, to: source.positionOf(end).line + 1 }
    const delimiters = range.to > source.positionOf(own.start).line + 1 && findDelimiters(node)
    const body = delimiters && this.#bodyOf(delimiters, range)
    const docstring = body && this.#language === 'python' && this.#docstringOf(node, body)
    const values = body && this.#valuesOf(delimiters)
    const parentKind = kindOf(parent)
    return {
      ...range,
      ...(body && { body }),
      ...(docstring && { docstring }),
      ...(values && { values }),
      sharesLine: !source.startsLine(start) || !source.endsLine(end) || declaresSeveral(node),
      ...(this.#isList(parentKind) && { listItem: this.#listItem(parent, own.start, ownEnd) }),
      ...(GROUPS.test(parentKind) && { group: source.linesOf(parent) }),
    }
  }

  #isList(kind: string): boolean {
    return LISTS.test(kind) || (this.#language === 'rust' && kind === 'field_declaration_list')
  }

  /** The commas are found in the text: to ask a node for its neighbour takes a pass over the whole list. */
  #listItem(list: Node, start: number, end: number): NonNullable<Extent['listItem']> {
    const source = this.#source
    const after = this.#skipAnnotations(end)
    const before = this.#skipAnnotationsBack(start)
    return {
      list: source.linesOf(list),
      end: source.positionOf(end),
      ...(source.text[after] === ',' && { comma: source.positionOf(after) }),
      ...(source.text[before - 1] === ',' && { commaBefore: source.positionOf(before - 1) }),
    }
  }

  /** The offset of the next thing that is no space, comment or attribute. */
  #skipAnnotations(from: number): number {
    let offset = this.#source.skipSpace(from)
    while (this.#byStart.has(offset))
      offset = this.#source.skipSpace(this.#byStart.get(offset)!.end)
    return offset
  }

  #skipAnnotationsBack(from: number): number {
    let offset = this.#source.skipSpaceBack(from)
    while (this.#byEnd.has(offset))
      offset = this.#source.skipSpaceBack(this.#byEnd.get(offset)!.start)
    return offset
  }

  /** Moves `start` up over the attributes, and over the comments that no empty line parts from it. */
  #withAnnotations(ownStart: number): number {
    const source = this.#source
    const indent = source.positionOf(ownStart).column
    let start = ownStart
    // The line comments right under a licence are part of it.
    let belowLineComments = ownStart
    // It runs ahead of `start` over other comments, since an attribute may stand above them.
    let cursor = ownStart
    for (;;) {
      const above = this.#byEnd.get(source.skipSpaceBack(cursor))
      if (!above) return start
      const text = source.text.slice(above.start, above.end)
      const gap = source.positionOf(cursor).line - source.positionOf(above.end).line
      const isAttribute = !above.isComment || (this.#language === 'rust' && RUST_DOC.test(text))
      const isOwnComment =
        cursor === start &&
        gap <= 1 &&
        source.startsLine(above.start) &&
        // Where indentation makes the blocks, a deeper comment ends the block above.
        !(this.#isIndentBased && source.positionOf(above.start).column > indent) &&
        !FILE_COMMENT.test(text)
      if (!isAttribute && isOwnComment && above.start < this.#codeStart && LICENCE.test(text))
        return text.startsWith('/*') ? start : belowLineComments
      if (isAttribute || isOwnComment) start = above.start
      if (isAttribute || text.startsWith('/*')) belowLineComments = start
      cursor = above.start
    }
  }

  get #isIndentBased(): boolean {
    return this.#language === 'python' || this.#language === 'yaml'
  }

  /** A node can take in the comments above the next statement and, in JavaScript, the `;` that starts `;[a, b] = pair`. */
  #withoutWhatFollows(own: { start: number; end: number }): number {
    const source = this.#source
    const last = own.end - 1
    const isGuard =
      source.text[last] === ';' && source.startsLine(last) && !source.endsLine(own.end)
    if (!this.#isIndentBased && !isGuard) return own.end
    const indent = source.positionOf(own.start).column
    let end = isGuard ? source.skipSpaceBack(last) : own.end
    for (let cursor = end; ;) {
      const comment = this.#byEnd.get(cursor)
      if (!comment || !source.startsLine(comment.start)) return end
      cursor = source.skipSpaceBack(comment.start)
      if (source.positionOf(comment.start).column <= indent) end = cursor
    }
  }

  /** Moves `end` over the separator and the comments that follow on its line. */
  #withRestOfLine(ownEnd: number): number {
    const { text } = this.#source
    let end = ownEnd
    for (;;) {
      const next = this.#source.skipSpace(end, /[ \t]*/y)
      const comment = this.#byStart.get(next)
      if (comment?.isComment) end = comment.end
      else if (text[next] === ';' || text[next] === ',') end = next + 1
      else return end
    }
  }

  /** Python documents a variable by a string right below it. */
  #withVariableDoc(statement: Node, end: number): number {
    const source = this.#source
    const isQuoteBelow =
      this.#language === 'python' && source.skipSpace(end, /\n[ \t]*r?["']/y) > end
    const next =
      isQuoteBelow && kindOf(statement) === 'expression_statement' && nextStatement(statement)
    return next && isDocstring(next) ? this.#withRestOfLine(source.offsetsOf(next).end) : end
  }

  #valuesOf({ opener, closer, kind }: Delimiters): Extent['values'] {
    const source = this.#source
    if (!closer || !VALUE_LISTS.test(kind)) return undefined
    const end = this.#skipAnnotationsBack(source.offsetsOf(closer).start)
    const inside = source.text.slice(source.offsetsOf(opener).end, end)
    // The preprocessor decides what comes last, or a macro may bring its own commas.
    if (kind.startsWith('initializer') && /^\s*#|\b[A-Z_]+\(.*\)$/m.test(inside)) return undefined
    if (inside === '') return { hasLastComma: false }
    return { end: source.positionOf(end), hasLastComma: source.text[end - 1] === ',' }
  }

  #docstringOf(node: Node, body: LineRange): LineRange | undefined {
    const first = node
      .field('body')
      ?.namedChildren()
      .find((child) => kindOf(child) !== 'comment')
    if (!first || !isDocstring(first)) return undefined
    const { from, to } = this.#source.linesOf(first)
    return { from, to: to < body.to ? this.#source.trim({ from: to, to: body.to }).from : to }
  }

  /** The whole lines between the end of the header and the closer, if there is one. */
  #bodyOf({ opener, closer }: Delimiters, extent: LineRange): LineRange | undefined {
    const source = this.#source
    const headerEnd = this.#withRestOfLine(source.offsetsOf(opener).end)
    if (!source.endsLine(headerEnd)) return undefined
    const from = source.positionOf(headerEnd).line + 1
    if (!closer) return from < extent.to ? { from, to: extent.to } : undefined
    const { start } = source.offsetsOf(closer)
    return source.startsLine(start) ? { from, to: source.positionOf(start).line } : undefined
  }
}

function isDocstring(node: Node): boolean {
  const isText = (child: Node) => /^(?:concatenated_)?string$/.test(kindOf(child))
  return kindOf(node) === 'expression_statement' && node.children().every(isText)
}

function nextStatement(node: Node): Node | null {
  const next = node.next()
  return next && kindOf(next) === 'comment' ? nextStatement(next) : next
}

/** The node with its wrappers, and what that stands in. */
function outermost(node: Node): { outer: Node; parent: Node } {
  const parent = node.parent()!
  const kind = kindOf(parent)
  const isOnly = () =>
    parent.namedChildren().filter((child) => !kindOf(child).endsWith('comment')).length === 1
  const holdsType = kind === 'type_definition' || VARIABLES.test(kind)
  return WRAPPERS.test(kind) || holdsType || (GROUPS.test(kind) && isOnly())
    ? outermost(parent)
    : { outer: node, parent }
}

/** As in `int a, b`, `a = b = 0` and `struct point {…} origin`: its lines hold another name too. */
function declaresSeveral(node: Node): boolean {
  if (/pair$|^object$/.test(kindOf(node))) return false
  if (kindOf(node).endsWith('_specifier'))
    return Boolean(VARIABLES.test(kindOf(node.parent())) && node.parent()!.field('declarator'))
  const inner =
    node
      .namedChildren()
      .find((child) => /^(?:variable_declaration|assignment_expression)$/.test(kindOf(child))) ??
    node
  const names = [
    ...inner.fieldChildren('name'),
    ...inner.fieldChildren('declarator'),
    ...(kindOf(inner) === 'variable_declaration' ? inner.namedChildren().slice(1) : []),
  ]
  const type = VARIABLES.test(kindOf(node)) ? node.field('type') : undefined
  const holdsType = Boolean(type?.field('body') && type.field('name'))
  return names.length > 1 || holdsType || kindOf(inner.field('right')).startsWith('assignment')
}

function findDelimiters(node: Node): Delimiters | undefined {
  const kind = kindOf(node)
  const children = node.children()
  const kinds = children.map(kindOf)
  const child = (wanted: string) => children[kinds.lastIndexOf(wanted)]
  const opener = child('{') ?? child('[') ?? (PARENTHESIZED.test(kind) ? child('(') : undefined)
  const closer = opener && child(CLOSERS[kindOf(opener)]!)
  if (opener && closer && !NO_BODY.test(kind)) return { opener, closer, kind }
  if (child('start_tag') && child('end_tag'))
    return { opener: child('start_tag')!, closer: child('end_tag')!, kind }

  const inner =
    node.field('body') ?? node.field('value') ?? node.field('right') ?? onlyTall(children)
  if (!inner) return undefined
  const isIndented = kindOf(inner) === 'block_node' || (kindOf(inner) === 'block' && child(':'))
  if (!isIndented) return findDelimiters(inner)
  // After a YAML key can come an anchor, a tag, or the `|` of a block of text.
  const colon = child(':') ?? child('-')!
  const marks = inner
    .children()
    .flatMap((each) => (kindOf(each) === 'block_scalar' ? each.children() : [each]))
    .filter((each) => /^(?:anchor|tag|[|>])$/.test(kindOf(each)))
  return { opener: marks.at(-1) ?? colon, kind }
}

/** The one child that runs over several lines, such as the function among a test's arguments. */
function onlyTall(children: readonly Node[]): Node | undefined {
  const tall = children.filter((child) => {
    const { start, end } = child.range()
    return (
      end.line > start.line &&
      child.isNamed() &&
      !/parameter|comment$|^decorator$|^attribute/.test(kindOf(child))
    )
  })
  return tall.length === 1 ? tall[0] : tall.find((child) => /function|^block$/.test(kindOf(child)))
}
