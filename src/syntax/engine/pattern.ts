/** Reads a pattern. ast-grep would take one with errors in it and find nothing, so it is parsed here first. */
import type { NapiConfig } from '@ast-grep/napi'
import { LineworkError } from '../../errors.ts'
import { LANGUAGES, type Language } from '../languages.ts'
import { ALONE, CONTEXTS } from './contexts.ts'
import { parse, sigilOf, type Node } from './grammars.ts'
import { describeFlaw, flawedNodes } from './parse-errors.ts'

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
  readonly config: NapiConfig
  readonly goal: PatternNode
  /** Some node has text that belongs to none of its children. */
  readonly hasOwnText: boolean
  /** Such as `===`. A text that lacks one of them holds no match. */
  readonly operators: readonly string[]
}

const HINT =
  'A pattern is one whole expression, statement or declaration, with every bracket closed: `f($$$ARGS)`, `if ($C) { $$$BODY }`, `def $F($$$): $$$`.'
const JSON_KIND =
  /^(?:object|array|pair|string|string_fragment|escape_sequence|number|unary_expression|true|false|null|comment|[-"{}[\]:,])$/
const OPERATOR = /^[-+*/%&|^!?=<>.:]{2,}$/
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
        reading.goal.type === 'leaf' &&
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
  const sigil = sigilOf(language)
  const text = source.replace(/\$+(?=[A-Z_])|(?<!\$)\$\$\$(?!\$)/g, (dollars) =>
    sigil.repeat(dollars.length),
  )
  const isVariable = (node: Node) => variableOf(node, sigil) !== undefined
  let problem = 'it is more than one node'
  let lastResort: Pattern | undefined
  for (const context of CONTEXTS[language]) {
    const { opening, closing, when } = context
    if (when && !when.test(source)) continue
    const root = parse(language, opening + text + closing)
    // A metavariable may stand where the grammar takes no name, as for the members of a class.
    const parseErrors = flawedNodes(root).filter(
      (node) => !isVariable(node) && !(node.parent() && isVariable(node.parent()!)),
    )
    const parseError = parseErrors.find(
      (node) => node.kind() !== ';' || node.parent()?.text() === '',
    )
    if (parseError && context === ALONE)
      problem = describeFlaw(parseError).replace(
        new RegExp(`[${sigil}]+(?=[A-Z_])|[${sigil}]{3}`, 'g'),
        (marks) => '$'.repeat(marks.length),
      )
    const node = parseError
      ? undefined
      : nodeSpanning(root, opening.length, opening.length + text.length)
    if (!node) continue
    const goal = goalOf(node, sigil, 0)
    if (goal.type === 'many') return '`$$$` alone is a list, not a node'
    if (
      language === 'json' &&
      !goalsIn(goal).every((each) => !('kind' in each) || JSON_KIND.test(each.kind))
    )
      return 'it is not JSON'
    const selector = String(node.kind())
    if (
      context !== ALONE &&
      (!node.isNamed() ||
        selector === 'ERROR' ||
        root.find({ rule: { kind: selector } })?.id() !== node.id())
    )
      continue
    const rule = {
      pattern: context === ALONE ? text : { context: opening + text + closing, selector },
    }
    // In JSON a minus sign is part of its number.
    const config = {
      rule: language === 'json' ? { ...rule, not: { inside: { kind: 'unary_expression' } } } : rule,
    }
    const leaves = goalsIn(goal).filter((each) => each.type === 'leaf')
    const operators = leaves
      .filter((leaf) => leaf.kind === leaf.text && OPERATOR.test(leaf.text))
      .map((leaf) => leaf.text)
    const pattern = { config, goal, hasOwnText: leaves.some((leaf) => leaf.hasOwnText), operators }
    if (parseErrors.length === 0) return pattern
    // `let $A = $B` needs no semicolon, but a reading that lacks nothing is better.
    if (context === ALONE || !lastResort) lastResort = pattern
  }
  return lastResort ?? problem
}

/** The innermost node that covers just these characters, which is the one that ast-grep matches by. */
function nodeSpanning(root: Node, start: number, end: number): Node | undefined {
  let found: Node | undefined
  for (let node: Node | undefined = root; node;) {
    const range = node.range()
    if (node !== root && range.start.index === start && range.end.index === end) found = node
    node = node
      .children()
      .find((child) => child.range().start.index <= start && child.range().end.index >= end)
  }
  return found
}

function variableOf(node: Node, sigil: string): PatternNode | undefined {
  const [, marks, name] =
    new RegExp(`^([${sigil}]{1,3})([A-Z_][A-Z0-9_]*)?$`).exec(node.text()) ?? []
  if (!marks || (!name && marks.length < 3)) return undefined
  const captured = name?.startsWith('_') ? undefined : name
  return marks.length === 3
    ? { type: 'many', name: captured }
    : { type: 'one', name: captured, takesTokens: marks.length === 2 }
}

function goalOf(node: Node, sigil: string, depth: number): PatternNode {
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
    children: children.map((child) => goalOf(child, sigil, depth + 1)),
  } as const
  const squeeze = (text: string) => text.replace(/\s+/g, '')
  const hasOwnText =
    squeeze(node.text()) !== squeeze(children.map((child) => child.text()).join('')) &&
    goalsIn(branch).every((each) => 'kind' in each)
  return hasOwnText ? { type: 'leaf', kind, text: node.text(), isNamed: true, hasOwnText } : branch
}

/** Every goal, the pattern's own first. */
export function goalsIn(goal: PatternNode): PatternNode[] {
  return goal.type === 'branch' ? [goal, ...goal.children.flatMap(goalsIn)] : [goal]
}
