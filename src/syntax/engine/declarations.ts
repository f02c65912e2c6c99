/** Finds the declarations of a text, by walking down its tree as far as the bodies of its functions. */
import type { LineRange } from '../../text/line-map.ts'
import { clip } from '../../text/words.ts'
import type { Language } from '../languages.ts'
import { DECLARATION_KINDS, type DeclarationKind } from './declaration-kinds.ts'
import { parse, type Node } from './grammars.ts'
import { linesOf } from './parse-errors.ts'

/** `from` and `to` take in its decorators and its body, but not the comment above it. */
export interface Declaration extends LineRange {
  readonly name: string
  readonly kind: DeclarationKind
  /** Where the name stands: a zero-based line, and a column in UTF-16 units. */
  readonly line: number
  readonly column: number
  /** How many declarations enclose it. */
  readonly depth: number
}

const MAX_NAME_LENGTH = 80
const MAX_NESTING_DEPTH = 200
const FUNCTION_VALUES =
  /^(?:arrow_function|function_expression|generator_function|func_literal|lambda|lambda_expression|closure_expression)$/
const WRAPPERS = /^(?:decorated_definition|export_statement|template_declaration)$/
const TYPES: ReadonlySet<DeclarationKind | undefined> = new Set([
  'class',
  'interface',
  'struct',
  'enum',
  'block',
])
const LANDMARKS =
  /^<(?:head|body|header|nav|main|section|article|aside|footer|form|table|dialog|template|script|style|h[1-6])[\s>]|\sid\s*=/i

/** In the order of the text. What a function declares inside itself is left out. */
export function findDeclarations({
  language,
  text,
}: {
  language: Language
  text: string
}): Declaration[] {
  const kinds = new Map(
    Object.entries(DECLARATION_KINDS[language]).flatMap(([kind, nodes]) =>
      nodes.split(' ').map((node) => [node, kind as DeclarationKind]),
    ),
  )
  const declarations: Declaration[] = []

  const visit = (
    parent: Node,
    owner: Declaration | undefined,
    nesting: number,
    inCallback: boolean,
  ): void => {
    if (nesting > MAX_NESTING_DEPTH) return
    for (const node of parent.namedChildren()) {
      const nodeKind = String(node.kind())
      const listed = kinds.get(nodeKind)
      const found =
        listed && !(inCallback && listed === 'variable')
          ? describe(node, listed, owner, inCallback)
          : undefined
      if (!found) {
        // A callback at the top may be a module's wrapper or a suite of tests, so its functions are listed, though not its variables.
        const isFunction = FUNCTION_VALUES.test(nodeKind)
        if (!isFunction || !owner || owner.kind === 'block')
          visit(node, owner, nesting + 1, inCallback || isFunction)
        continue
      }
      const { line, column } = found.name.range().start
      const name = clip(
        found.name
          .text()
          .split('\n')[0]!
          .replace(/^(["'`])(.*)\1$/, '$2'),
        MAX_NAME_LENGTH,
      )
      const extent = WRAPPERS.test(String(parent.kind())) ? parent : node
      const declaration = {
        name,
        kind: found.kind,
        ...linesOf(extent),
        line,
        column,
        depth: owner ? owner.depth + 1 : 0,
      }
      declarations.push(declaration)
      if (found.kind !== 'function' && found.kind !== 'method' && !found.isOpaque)
        visit(node, declaration, nesting + 1, inCallback)
    }
  }
  visit(parse(language, text), undefined, 0, false)
  return declarations
}

interface Description {
  readonly name: Node
  readonly kind: DeclarationKind
  /** Nothing inside it is listed. */
  readonly isOpaque?: boolean
}

function describe(
  node: Node,
  listed: DeclarationKind,
  owner: Declaration | undefined,
  inCallback: boolean,
): Description | undefined {
  if (listed === 'block') return describeBlock(node, inCallback)
  // In C, `struct point` without a body only mentions the type.
  if (String(node.kind()).endsWith('_specifier') && !node.field('body')) return undefined
  const { name, isCallable } = findName(node)
  if (!name) return undefined
  const holdsFunction =
    (listed === 'variable' || listed === 'member') &&
    (isCallable || FUNCTION_VALUES.test(String(node.field('value')?.kind())))
  const inType = TYPES.has(owner?.kind) && !inCallback
  if (listed === 'function' || holdsFunction) return { name, kind: inType ? 'method' : 'function' }
  return { name, kind: listed === 'variable' && inType ? 'member' : listed }
}

/** C hides a name at the end of a chain of declarators, and Java and C# that of a field. */
function findName(declaration: Node): { name: Node | null; isCallable: boolean } {
  let node = declaration
  let isCallable = false
  for (;;) {
    const kind = String(node.kind())
    isCallable ||= kind === 'function_declarator'
    const name =
      node.field('name') ??
      node.field('key') ??
      node.field('left') ??
      node.field('property') ??
      node.field('operator')
    if (name)
      return {
        name: name.kind() === 'qualified_identifier' ? findName(name).name : name,
        isCallable,
      }
    const inner =
      node.field('declarator') ??
      node
        .namedChildren()
        .find((child) => /_declarator$|^variable_declaration$/.test(String(child.kind())))
    const next = inner ?? (kind.endsWith('_declarator') ? node.namedChildren()[0] : undefined)
    if (!next) return { name: node === declaration ? null : node, isCallable }
    node = next
  }
}

function describeBlock(node: Node, inCallback: boolean): Description | undefined {
  const first = node.namedChildren()[0]
  const block = (name: Node | null | undefined, isOpaque = false): Description | undefined =>
    name ? { name, kind: 'block', isOpaque } : undefined
  switch (node.kind()) {
    case 'impl_item':
      return block(node.field('type'))
    case 'export_statement':
      return node.field('value')
        ? block(node.children().find((child) => child.kind() === 'default'))
        : undefined
    case 'expression_statement': {
      // `app.use = function () {}` defines a function, and `test('name', () => {})` a labelled block.
      if (first?.kind() === 'assignment_expression') {
        const target = first.field('left')!
        if (FUNCTION_VALUES.test(String(first.field('right')!.kind())))
          return { name: target.field('property') ?? target, kind: 'function' }
        return inCallback ? undefined : block(target)
      }
      const given =
        first?.kind() === 'call_expression' ? (first.field('arguments')?.namedChildren() ?? []) : []
      const isLabelled =
        String(given[0]?.kind()).endsWith('string') &&
        FUNCTION_VALUES.test(String(given.at(-1)?.kind()))
      return isLabelled
        ? block(given[0], /^(?:it|test)\b(?!\.describe)/.test(first!.field('function')!.text()))
        : undefined
    }
    case 'element':
    case 'script_element':
    case 'style_element':
      return first && LANDMARKS.test(first.text()) ? block(first) : undefined
    default:
      return block(node.kind() === 'rule_set' ? first : node)
  }
}
