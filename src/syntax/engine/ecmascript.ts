/**
 * Where JavaScript and TypeScript need parentheses that their grammars do not ask for. The grammars take `-x ** 2` and
 * `function () {}()`, which the language rejects, and give `a?.b.c` the tree of `(a?.b).c`, which runs differently.
 */
import type { Language } from '../languages.ts'
import type { Node } from './grammars.ts'
import type { Branch, Role } from './grouping.ts'

/** A statement that starts so is read as a block or a declaration. */
const STATEMENT_START = /^(?:\{|(?:(?:async\s+)?function|class)(?![\w$]))/
const STATEMENT = /(?:statement|declaration|signature|block|body|program)$/
const HOLDS_STATEMENTS = /^(?:program|statement_block|else_clause|switch_\w+)$|_statement$/
const CHAIN = /^(?:member|subscript|call|non_null)_expression$/
/** What binds less tightly than any operator. */
const LOOSE = /^(?:arrow_function|(?:(?:augmented_)?assignment|yield|ternary)_expression)$/
const UNARY = /^(?:(?:unary|await)_expression|type_assertion)$/
const OPERATION = /^(?:(?:binary|as|satisfies|unary|await|update)_expression|type_assertion)$/
/** Besides the head of a chain, what takes no operation as its operand. */
const TAKES_PRIMARY = /^(?:new_expression|update_expression|class_heritage|extends_clause)$/

export function isEcmaScript(language: Language): boolean {
  return language === 'javascript' || language === 'typescript' || language === 'tsx'
}

/** What the new tree cannot tell about `text`, which is `node` or takes its place in `source`. */
export function roleOf(text: string, node: Node, source: string): Role {
  if (node.kind() === 'statement_block') return 'block'
  if (node.kind() === 'sequence_expression' && text === node.text()) return 'sequence'
  if (isFragment(node)) return 'fragment'
  if (OPERATION.test(kindOfHead(node)) && !OPERATION.test(String(node.kind())))
    return OPERATION.test(String(node.parent()?.kind())) ? 'any' : 'operation'
  if (text.includes('?.') && continuesChain(text, node, source)) return 'link'
  return STATEMENT_START.test(text) && isValue(node) ? 'value' : 'any'
}

/**
 * Whether `node` is no whole expression, but only looks like one. TypeScript's grammar reads `a + b!.c` as `(a + b)!.c`, and
 * `await f<T>()` as `(await f)<T>()`, which makes nodes of `a + b`, `a + b!` and `await f`.
 */
export function isFragment(node: Node): boolean {
  if (!OPERATION.test(kindOfHead(node))) return false
  const parent = node.parent()!
  return CHAIN.test(String(parent.kind())) && parent.child(0)!.id() === node.id()
}

/** Whether `text` in place of the fragment `a + b` would part `b` from the `!.c` after it. */
export function losesOperand(node: Node, text: string): boolean {
  return (
    OPERATION.test(String(node.kind())) &&
    isFragment(node) &&
    !text.endsWith(node.children().at(-1)!.text())
  )
}

/** The kind of what a chain starts with, or of `node` itself. */
function kindOfHead(node: Node): string {
  let head = node
  while (CHAIN.test(String(head.kind()))) head = head.child(0)!
  return String(head.kind())
}

/** Whether a captured function or class is meant as a declaration, as when `const f = $F` becomes `$F`. */
export function becomesDeclaration(capture: Node, match: Node, textAfter: string): boolean {
  return (
    /^(?:function_expression|generator_function|class)$/.test(String(capture.kind())) &&
    /_declaration$|^export_statement$/.test(String(match.kind())) &&
    /^[ \t]*(?:[;\n]|$)/.test(textAfter)
  )
}

function isValue(node: Node): boolean {
  return (
    !STATEMENT.test(String(node.kind())) &&
    !/^(?:expression|export)_statement$/.test(String(node.parent()?.kind()))
  )
}

/** Whether the chain went on after `node`, and `text` is still its start: `a?.b` in `a?.b.c`, or in place of the `a.b` of `a.b.c`. */
function continuesChain(text: string, node: Node, source: string): boolean {
  if (!/^(?:[.[(]|\?\.|<\S)/.test(codeAfter(source, node.range().end.index))) return false
  const headOf = (code: string) => /^(?:[\p{ID_Continue}$]+|.)/u.exec(code)?.[0]
  return isOptionalChain(node) || headOf(text) === headOf(node.text())
}

function isOptionalChain(node: Node): boolean {
  for (let link = node; CHAIN.test(String(link.kind())); link = link.child(0)!)
    if (link.children().some((child) => /^(?:optional_chain|\?\.)$/.test(String(child.kind()))))
      return true
  return false
}

/** The next two characters, past spaces, comments and `!`. The tree cannot say: TypeScript's grammar reads `a || b!.c` as `(a || b)!.c`. */
function codeAfter(text: string, offset: number): string {
  const filler = /(?:[\s!]+|\/\/.*|\/\*[^]*?\*\/)*/y
  filler.lastIndex = offset
  const next = offset + filler.exec(text)![0].length
  return text.slice(next, next + 2)
}

/** A piece of the new `text`, from its first code up to `end`. */
interface Placed {
  readonly text: string
  readonly start: number
  readonly end: number
  readonly role: Role
  /** The nodes that hold a character, from the outermost in. */
  branchesAt(offset: number): Branch[]
}

export function needsParentheses(piece: Placed): boolean {
  const { text, start, end, role } = piece
  const branches = piece.branchesAt(start)
  const token = branches.at(-1)!
  // `a/` before `/x/` would open a comment.
  if (/^(?:\/\/|<!--)/.test(text.slice(start - 1, start + 3)) && token.start >= start - 1)
    return true
  // Inside a string, a comment or a longer name, a piece is only text.
  if (token.start !== start || role === 'fragment') return false
  if (role === 'sequence')
    return !branches.some((each) => each.kind === 'sequence_expression' && each.end >= end)
  return (
    startsWrongly(piece, branches) ||
    isWrongOperand(piece, branches) ||
    takesWhatFollows(piece, branches) ||
    crossesNew(piece, branches) ||
    endsForInitializer(piece)
  )
}

/** No expression statement starts with `{`, `function` or `class`; no arrow's body with the first, no default export with the others. */
function startsWrongly({ text, start, end, role }: Placed, branches: readonly Branch[]): boolean {
  if (role === 'block' || !STATEMENT_START.test(text.slice(start, end))) return false
  // In `{ a } = b` the parentheses go around the assignment.
  if (branches.some((each) => each.kind === 'object_pattern' && each.end === end)) return false
  const index = branches.findIndex((each) => each.start === start && each.kind !== 'program')
  const [parent, { kind }] = [branches[index - 1], branches[index]!]
  const isBrace = text[start] === '{'
  if (parent?.kind === 'arrow_function') return isBrace
  if (kind === 'expression_statement') return true
  const isStatement = role !== 'any' && STATEMENT.test(kind)
  if (parent?.kind !== 'export_statement')
    return isStatement && HOLDS_STATEMENTS.test(parent?.kind ?? '')
  const isDefault = parent.children!.some((child) => child.kind === 'default')
  const goesOn = kind.endsWith('_expression') && kind !== 'function_expression'
  return isDefault && !isBrace && (isStatement || goesOn)
}

/** The grammars take any expression as an operand. */
function isWrongOperand({ start, end, role }: Placed, branches: readonly Branch[]): boolean {
  const index = branches.findIndex((each) => each.start === start && each.end === end)
  if (index < 1) return false
  const [parent, own] = [branches[index - 1]!, branches[index]!]
  const isFirst = parent.start === start
  const isCall = own.kind === 'call_expression' && own.children!.at(-1)!.kind === 'arguments'
  if (parent.kind === 'new_expression' && (isCall || isOptionalChain(own.node))) return true
  const isHead =
    isFirst && (CHAIN.test(parent.kind) || parent.kind.endsWith('assignment_expression'))
  if (role === 'operation') return isHead || OPERATION.test(parent.kind)
  if (isHead || TAKES_PRIMARY.test(parent.kind))
    return LOOSE.test(own.kind) || OPERATION.test(own.kind) || own.kind.startsWith('jsx_')
  if (LOOSE.test(own.kind))
    return OPERATION.test(parent.kind) || (isFirst && parent.kind === 'ternary_expression')
  const [outer, inner] = [operatorOf(parent), operatorOf(own)]
  if (outer === '**') return isFirst && UNARY.test(own.kind)
  // TypeScript's grammar gives `<` no fixed rank, and after a type it opens type arguments.
  if (inner === '<' && /^(?:[<>]=?|in|instanceof)$/.test(outer ?? '')) return !isFirst
  if (outer?.startsWith('<') && /^(?:as|satisfies)_/.test(own.kind)) return isFirst
  const isLogical = (operator: unknown) => operator === '||' || operator === '&&'
  return (outer === '??' && isLogical(inner)) || (inner === '??' && isLogical(outer))
}

function operatorOf({ kind, node }: Branch): string | undefined {
  return kind === 'binary_expression' ? node.field('operator')?.text() : undefined
}

/** Whether the code after the piece would become part of it. */
function takesWhatFollows(
  { text, start, end, role }: Placed,
  branches: readonly Branch[],
): boolean {
  const { kind, end: tokenEnd } = branches.at(-1)!
  if (kind === 'number' && tokenEnd > end) return text[end] === '.'
  if (kind === 'yield' && tokenEnd === end) return /^ *[^\s;,:)\]}]/.test(text.slice(end, end + 9))
  const own = branches.find((each) => each.start === start && each.end === end)
  if (!own || !own.kind.endsWith('_expression')) return false
  const hasTypes = own.children!.at(-1)?.kind === 'type_arguments'
  if (text[end] === '!' && text[end + 1] !== '=' && (hasTypes || OPERATION.test(own.kind)))
    return true
  const after = codeAfter(text, end)
  // `f<T> + 1` is two comparisons.
  if (hasTypes) return /^[-+.?[`<]/.test(after)
  if (own.kind === 'new_expression') return !own.node.field('arguments') && /^[.[(]/.test(after)
  // The rest of a chain is skipped with it, and a template may not follow one at all.
  const isCalled = branches.at(branches.indexOf(own) - 1)!.kind === 'call_expression'
  const joins = role !== 'link' && (/^[.[(]/.test(after) || (isCalled && after.startsWith('<')))
  return (joins || after.startsWith('`')) && isOptionalChain(own.node)
}

/** `new` takes the first arguments that follow it: those of `f()` after `new`, or those after `new A`. */
function crossesNew({ start, end }: Placed, branches: readonly Branch[]): boolean {
  return branches.some(({ kind, start: keyword, children }) => {
    const list = kind === 'new_expression' && children!.find((each) => each.kind === 'arguments')
    if (!list) return false
    return keyword < start ? list.start > start && list.start < end : list.start >= end
  })
}

/** An `in` outside brackets would turn `for (…;;)` into `for (… in …)`. */
function endsForInitializer({ text, start, end, branchesAt }: Placed): boolean {
  return text
    .slice(start, end)
    .matchAll(/\bin\b/g)
    .some(({ index }) => {
      const offset = start + index
      const branches = branchesAt(offset)
      const loop = branches.findLastIndex(({ kind }) => kind === 'for_statement')
      if (loop === -1 || branches.at(-1)!.kind !== 'in' || branches[loop]!.start >= start)
        return false
      const initializer = branches[loop]!.node.field('initializer')
      const isBracketed = ({ children }: Branch) =>
        children!.some((child) => child.start < offset && /^(?:[([{]|\$\{)$/.test(child.kind))
      return (
        offset < (initializer?.range().end.index ?? 0) &&
        !branches.slice(loop + 1).some(isBracketed)
      )
    })
}
