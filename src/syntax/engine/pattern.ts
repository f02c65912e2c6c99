/** Reads a pattern. ast-grep would take one with errors in it and find nothing, so it is parsed here first. */
import type { NapiConfig, Rule } from '@ast-grep/napi'
import { LineworkError } from '../../errors.ts'
import { escapeRegExp } from '../../text/words.ts'
import { LANGUAGES, type Language } from '../languages.ts'
import { ALONE, CONTEXTS, ROLES, type Context } from './contexts.ts'
import { parse, sigilOf, type Node } from './grammars.ts'
import { macroRules } from './macros.ts'
import { describeError, errorNodes } from './parse-errors.ts'
import { STAND_IN, withoutStandIns, withStandIns } from './stand-ins.ts'

/** A node of the pattern, as plain data. */
export type PatternNode =
  | { readonly type: 'one'; readonly name: string | undefined; readonly takesTokens: boolean }
  | { readonly type: 'many'; readonly name: string | undefined }
  | {
      readonly type: 'leaf'
      readonly kind: string
      readonly text: string
      readonly isNamed: boolean
      readonly hasOwnText?: true
    }
  | { readonly type: 'branch'; readonly kind: string; readonly children: readonly PatternNode[] }

export interface Pattern {
  /** What it finds must go through `trueMatches`. */
  readonly config: NapiConfig
  /** Its tree in each role in which it parses, such as an expression and a type. */
  readonly shapes: readonly PatternNode[]
  /** `config` also finds what does not have one of the shapes. */
  readonly isLoose: boolean
  /** Such as `===`. A text that lacks one of them holds no match. */
  readonly operators: readonly string[]
}

/** The pattern in one context. */
interface Reading {
  readonly rule: Rule
  readonly shape: PatternNode
  /** False if the parser made up a semicolon. */
  readonly isComplete: boolean
}

const HINT =
  'A pattern is one whole expression, statement or declaration, with every bracket closed: `f($$$ARGS)`, `if ($C) { $$$BODY }`, `def $F($$$): $$$`.'
const JSON_KIND =
  /^(?:object|array|pair|string|string_fragment|escape_sequence|number|unary_expression|true|false|null|comment|[-"{}[\]:,])$/
const OPERATOR = /^[-+*/%&|^!?=<>.:]{2,}$/
/** A block that holds only a metavariable parses here. */
const AS_METHOD_BODY: Context = { opening: 'class C { void f() ', closing: ' }' }
const MAX_PATTERN_DEPTH = 100

/** Reads a pattern once for each language that it is needed in. */
export class PatternReader {
  readonly #source: string
  readonly #isLanguageKnown: boolean
  readonly #readings = new Map<Language, Pattern | string>()

  /** Unless the language is known, code is not taken for mere text of HTML or YAML, which nearly anything is. */
  constructor(source: string, isLanguageKnown: boolean) {
    this.#source = source.replaceAll('\r\n', '\n').trim()
    this.#isLanguageKnown = isLanguageKnown
  }

  read(language: Language): Pattern | undefined {
    const reading = this.#reading(language)
    return typeof reading === 'string' ? undefined : reading
  }

  /** The first reading among `languages`. Refuses a pattern that parses in none of them. */
  require(languages: readonly Language[] = LANGUAGES): Pattern {
    for (const language of languages) {
      const pattern = this.read(language)
      if (pattern) return pattern
    }
    const first = LANGUAGES.find((language) => languages.includes(language))!
    const others = languages.length > 1 ? ', nor as any other language here' : ''
    throw new LineworkError(
      'BAD_PATTERN',
      `The pattern does not parse as ${first} (${this.#reading(first) as string})${others}. ${HINT}`,
    )
  }

  #reading(language: Language): Pattern | string {
    let reading = this.#readings.get(language)
    if (reading === undefined) {
      reading = readPattern(language, this.#source)
      const isProse =
        typeof reading !== 'string' &&
        reading.shapes[0]!.type === 'leaf' &&
        (language === 'html' || language === 'yaml')
      if (isProse && !this.#isLanguageKnown && /[^\w-]/.test(this.#source))
        reading = 'it is plain text there'
      this.#readings.set(language, reading)
    }
    return reading
  }
}

/** The pattern, or what is wrong with it. */
function readPattern(language: Language, source: string): Pattern | string {
  const plain = readRoles(language, source)
  const further = withStandIns(language, source).map((text) => readRoles(language, text))
  const all = [plain, ...further].flatMap((found) => (typeof found === 'string' ? [] : found))
  if (all.length === 0) return plain as string
  const readings = [...Map.groupBy(all, ({ shape }) => JSON.stringify(shape)).values()].map(
    (alike) => alike[0]!,
  )
  const shapes = readings.map(({ shape }) => shape)
  const nodes = shapes.flatMap(nodesIn)
  if (language === 'json' && nodes.some((node) => 'kind' in node && !JSON_KIND.test(node.kind)))
    return 'it is not JSON'
  const isOneToken = shapes.every((shape) => shape.type !== 'branch')
  const rule = {
    any: [...readings.map((reading) => reading.rule), ...macroRules(language, source, isOneToken)],
  }
  return {
    // In JSON a minus sign is part of its number.
    config: {
      rule: language === 'json' ? { ...rule, not: { inside: { kind: 'unary_expression' } } } : rule,
    },
    shapes,
    isLoose: further.length > 0 || nodes.some((node) => node.type === 'leaf' && node.hasOwnText),
    operators: shapes
      .map(operatorsIn)
      .reduce((common, own) => common.filter((operator) => own.includes(operator))),
  }
}

/** The pattern in each role in which it parses, or what is wrong with it. */
function readRoles(language: Language, source: string): Reading[] | string {
  let main: Reading | undefined
  let problem = 'it is more than one node'
  for (const context of CONTEXTS[language]) {
    const reading = readIn(context, language, source)
    if (typeof reading === 'string') problem = reading
    if (typeof reading !== 'object') continue
    // `let $A = $B` needs no semicolon, but a reading that lacks nothing is better.
    if (reading.isComplete || context === ALONE || !main) main = reading
    if (reading.isComplete) break
  }
  if (main?.shape.type === 'many') return '`$$$` alone is a list, not a node'
  const others = (ROLES[language] ?? [])
    .map((context) => readIn(context, language, source))
    .filter(
      (reading): reading is Reading =>
        typeof reading === 'object' && reading.isComplete && 'kind' in reading.shape,
    )
  const all = main ? [main, ...others] : others
  return all.length > 0 ? all : problem
}

/** Undefined if the pattern does not fit the context. Where it stands alone, its first error is given instead. */
function readIn(
  context: Context,
  language: Language,
  source: string,
): Reading | string | undefined {
  const { opening, closing, when, holdsSemicolon } = context
  if (when && !when.test(source)) return undefined
  const sigil = sigilOf(language)
  const text = source.replace(/\$+(?=[A-Z_])|(?<!\$)\$\$\$(?!\$)/g, (dollars) =>
    sigil.repeat(dollars.length),
  )
  const code = opening + text + closing
  const root = parse(language, code)
  // A metavariable may stand where the grammar takes no name, as for the members of a class.
  const isVariable = (node: Node | null) => node !== null && variableOf(node, sigil) !== undefined
  const errors = errorNodes(root).filter((node) => !isVariable(node) && !isVariable(node.parent()))
  const error = errors.find((node) => node.kind() !== ';' || node.parent()?.text() === '')
  if (error) {
    const sigils = new RegExp(`[${sigil}]+(?=[A-Z_])|[${sigil}]{3}`, 'g')
    return context === ALONE
      ? describeError(error).replace(sigils, (run) => '$'.repeat(run.length))
      : undefined
  }
  const end = opening.length + text.length + Number(holdsSemicolon ?? false)
  const nodes = nodesSpanning(root, opening.length, end)
  // Alone, ast-grep matches by the innermost node. A selector can name only a named one, such as the type around `any`.
  const node = nodes.findLast((each) => context === ALONE || each.isNamed())
  if (!node) return undefined
  const whole = shapeOf(node, sigil, 0)
  const shape =
    holdsSemicolon && whole.type === 'branch'
      ? { ...whole, children: whole.children.slice(0, -1) }
      : whole
  const isComplete = errors.length === 0
  const hasStandIn = text.includes(STAND_IN)
  if (!hasStandIn && (context === ALONE || shape.type === 'many'))
    return { rule: { pattern: text }, shape, isComplete }
  const rule = hasStandIn ? ruleByParts(language, node, code) : ruleIn(node, shape, code)
  return rule && { rule, shape, isComplete }
}

/** The rule for one node of the parsed `context`. */
function ruleIn(node: Node, shape: PatternNode, context: string): Rule | undefined {
  const selector = String(node.kind())
  if (selector === 'ERROR') return undefined
  if (shape.type === 'leaf') return { kind: selector, regex: `^${escapeRegExp(shape.text)}$` }
  // ast-grep takes the first node of the selector's kind.
  const first = node
    .getRoot()
    .root()
    .find({ rule: { kind: selector } })
  return first?.id() === node.id() ? { pattern: { context, selector } } : undefined
}

/** ast-grep knows no stand-ins, so a node that holds one is matched by its kind and its named children. */
function ruleByParts(language: Language, node: Node, context: string): Rule | undefined {
  const text = withoutStandIns(node.text())
  const shape = shapeOf(node, sigilOf(language), 0)
  if (shape.type === 'one') return { pattern: text }
  if (shape.type === 'many') return undefined
  const whole = text === node.text() && ruleIn(node, shape, context)
  if (whole) return whole
  const children = node.namedChildren()
  const lists = children.flatMap((child, index) =>
    variableOf(child, sigilOf(language))?.type === 'many' ? index : [],
  )
  const parts: (Rule | undefined)[] = []
  for (const [index, child] of children.entries()) {
    if (lists.includes(index)) continue
    // After a list, a child's place is known only from the end.
    const reverse = lists.some((list) => list < index)
    const position = reverse ? children.length - index : index + 1
    const nthChild = { position, reverse, ofRule: { not: { kind: 'comment' } } }
    const part = ruleByParts(language, child, context)
    parts.push(part && { has: { ...part, nthChild } })
  }
  if (lists.length > 0) parts.push(ruleForLists(language, node, shape))
  return parts.every((part) => part !== undefined) ? { kind: shape.kind, all: parts } : undefined
}

/** Only a pattern can capture a list. This one for `node` has no stand-ins, and takes anything for a Python union. */
function ruleForLists(language: Language, node: Node, shape: PatternNode) {
  if (language === 'csharp') {
    const body = readIn(AS_METHOD_BODY, language, withoutStandIns(node.text()))
    return typeof body === 'object' ? body.rule : undefined
  }
  const root = node.getRoot().root()
  const unions = root.findAll({ rule: { kind: 'union_type' } })
  const loose = root.commitEdits(unions.map((union) => union.replace(`${sigilOf(language)}_`)))
  return ruleIn(node, shape, withoutStandIns(loose))
}

function operatorsIn(shape: PatternNode): string[] {
  return nodesIn(shape).flatMap((node) =>
    node.type === 'leaf' && node.kind === node.text && OPERATOR.test(node.text) ? [node.text] : [],
  )
}

/** The nodes that cover just these characters, from the outermost in. */
function nodesSpanning(root: Node, start: number, end: number): Node[] {
  const found: Node[] = []
  for (let node: Node | undefined = root; node;) {
    const range = node.range()
    if (node !== root && range.start.index === start && range.end.index === end) found.push(node)
    node = node
      .children()
      .find((child) => child.range().start.index <= start && child.range().end.index >= end)
  }
  return found
}

function variableOf(node: Node, sigil: string): PatternNode | undefined {
  const [, marks, name] =
    new RegExp(`^([${sigil}]{1,3})([A-Z_][A-Z0-9_]*)?$`).exec(withoutStandIns(node.text())) ?? []
  if (!marks || (!name && marks.length < 3)) return undefined
  const captured = name?.startsWith('_') ? undefined : name
  return marks.length === 3
    ? { type: 'many', name: captured }
    : { type: 'one', name: captured, takesTokens: marks.length === 2 }
}

function shapeOf(node: Node, sigil: string, depth: number): PatternNode {
  if (depth > MAX_PATTERN_DEPTH)
    throw new LineworkError(
      'BAD_PATTERN',
      `The pattern is nested more than ${MAX_PATTERN_DEPTH} deep. Put a metavariable for its inner part.`,
    )
  const kind = String(node.kind())
  const variable = variableOf(node, sigil)
  if (variable) return variable
  if (node.isLeaf()) return { type: 'leaf', kind, text: node.text(), isNamed: node.isNamed() }
  const children = node.children().filter((child) => child.text() !== '')
  const branch = {
    type: 'branch',
    kind,
    children: children.map((child) => shapeOf(child, sigil, depth + 1)),
  } as const
  const squeeze = (text: string) => text.replace(/\s+/g, '')
  const hasOwnText =
    squeeze(node.text()) !== squeeze(children.map((child) => child.text()).join('')) &&
    nodesIn(branch).every((each) => 'kind' in each)
  return hasOwnText ? { type: 'leaf', kind, text: node.text(), isNamed: true, hasOwnText } : branch
}

/** Every node, the outermost first. */
export function nodesIn(shape: PatternNode): PatternNode[] {
  return shape.type === 'branch' ? [shape, ...shape.children.flatMap(nodesIn)] : [shape]
}
