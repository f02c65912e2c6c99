/** Reads what a node declares: its name and its kind. */
import type { DeclarationKind } from '../declaration.ts'
import type { Node } from './grammars.ts'

export interface Description {
  readonly kind: DeclarationKind
  /** Where the name stands. */
  readonly nameNode: Node
  /** The name, where it is not the text of `nameNode`. */
  readonly name?: string
  /** The type that it belongs to, if it stands outside it: a Go method's receiver, or `Box` in `Box::Open`. */
  readonly qualifiers?: readonly string[]
  readonly alias?: string
  /** What it declares inside itself is local, as in a function. */
  readonly hasLocals?: boolean
}

const FUNCTION_VALUES: ReadonlySet<string> = new Set([
  'arrow_function',
  'function_expression',
  'generator_function',
  'func_literal',
  'lambda',
  'lambda_expression',
  'closure_expression',
])
const LANDMARKS =
  /^<(?:head|body|header|nav|main|section|article|aside|footer|form|table|dialog|template|script|style|h[1-6])[\s>]|\sid\s*=/i

export const kindOf = (node: Node | null | undefined): string => String(node?.kind())

const isFunction = (node: Node | null | undefined) => FUNCTION_VALUES.has(kindOf(node))

/** `listed` is the kind that the grammar's table gives. Undefined if the node declares nothing after all. */
export function describe(node: Node, listed: DeclarationKind): Description | undefined {
  if (listed === 'block') return describeBlock(node)
  // In C, `struct point` without a body only mentions the type.
  if (kindOf(node).endsWith('_specifier') && !node.field('body')) return undefined
  const { nameNode, isCallable } = findName(node)
  if (!nameNode) return undefined
  const holdsFunction =
    (listed === 'variable' || listed === 'member') &&
    (isCallable || isFunction(node.field('value')))
  return { kind: holdsFunction ? 'function' : listed, ...qualify(node, nameNode) }
}

function qualify(node: Node, nameNode: Node): Omit<Description, 'kind'> {
  const receiver = node.field('receiver')?.find({ rule: { kind: 'type_identifier' } })
  const qualifiers = receiver ? [receiver.text()] : []
  let last = nameNode
  while (kindOf(last) === 'qualified_identifier') {
    const scope = last.field('scope')
    if (scope) qualifiers.push(withoutTypeArguments(scope.text()))
    last = last.field('name')!
  }
  if (kindOf(node) === 'destructor_declaration') return { nameNode, name: `~${nameNode.text()}` }
  return { nameNode: last, qualifiers }
}

const withoutTypeArguments = (type: string) => type.replace(/(?<=\w)<.*/s, '')

/** C hides a name at the end of a chain of declarators, and Java and C# that of a field. */
function findName(declaration: Node): { nameNode: Node | null; isCallable: boolean } {
  let node = declaration
  let isCallable = false
  for (;;) {
    const kind = kindOf(node)
    isCallable ||= kind === 'function_declarator'
    if (/^(?:qualified|property)_identifier$/.test(kind)) return { nameNode: node, isCallable }
    const nameNode =
      node.field('name') ??
      node.field('key') ??
      node.field('left') ??
      node.field('property') ??
      node.field('operator')
    if (nameNode) return { nameNode, isCallable }
    const children = node.namedChildren()
    const next =
      node.field('declarator') ??
      children.find((child) => /_declarator$|^variable_declaration$/.test(kindOf(child))) ??
      (kind.endsWith('_declarator') ? children[0] : undefined)
    if (!next) return { nameNode: node === declaration ? null : node, isCallable }
    node = next
  }
}

function describeBlock(node: Node): Description | undefined {
  const first = node.namedChildren()[0]
  switch (node.kind()) {
    case 'impl_item': {
      const type = node.field('type')!
      const name = withoutTypeArguments(type.text()).replace(/^(?:&|'\w+ |mut |dyn )+/, '')
      const trait = node.field('trait')?.text()
      const alias = trait ? `impl ${withoutTypeArguments(trait)} for ${name}` : `impl ${name}`
      return { kind: 'block', nameNode: type, name, alias }
    }
    case 'export_statement':
      return describeExport(node)
    case 'expression_statement':
      return kindOf(first) === 'assignment_expression'
        ? describeAssignment(first!)
        : describeLabelledCall(first)
    case 'element':
    case 'script_element':
    case 'style_element': {
      const tag = first?.text() ?? ''
      if (!LANDMARKS.test(tag)) return undefined
      const id = /\sid\s*=\s*["']?([^\s"'>]+)/i.exec(tag)?.[1]
      const tagName = /^<([^\s>]+)/.exec(tag)![1]!
      return { kind: 'block', nameNode: first!, name: id ?? tagName, alias: `#${id ?? tagName}` }
    }
    default:
      // A CSS rule is named by all that stands before its brace.
      return { kind: 'block', nameNode: node, name: node.text().split(/[{;]/, 1)[0]! }
  }
}

/** `export default …` is named `default`, a re-export by its module, and a list of names `export`. */
function describeExport(node: Node): Description | undefined {
  if (node.field('declaration')) return undefined
  const value = node.field('value')
  const keyword = node.children().find((child) => kindOf(child) === (value ? 'default' : 'export'))
  const nameNode = node.field('source') ?? keyword
  return nameNode && { kind: 'block', nameNode, hasLocals: isFunction(value) }
}

/** `app.use = function () {}` defines a function, and `module.exports = {…}` a block. */
function describeAssignment(assignment: Node): Description {
  const target = assignment.field('left')!
  const owners = target.field('object')?.text().split('.') ?? []
  return {
    kind: isFunction(assignment.field('right')) ? 'function' : 'variable',
    nameNode: target.field('property') ?? target,
    qualifiers: owners.filter((owner) => owner !== 'prototype'),
    alias: target.text(),
  }
}

/** `test('label', () => {})`, with any options or timeout around the function. */
function describeLabelledCall(statement: Node | undefined): Description | undefined {
  const call = kindOf(statement) === 'await_expression' ? statement!.namedChildren()[0] : statement
  if (kindOf(call) !== 'call_expression') return undefined
  const [label, ...rest] = call!.field('arguments')?.namedChildren() ?? []
  if (!kindOf(label).endsWith('string') || !rest.some(isFunction)) return undefined
  const hasLocals = /^(?:it|test)\b(?!\.describe)/.test(call!.field('function')!.text())
  return { kind: 'block', nameNode: label!, hasLocals }
}
