/**
 * Keeps each capture and each replacement in one piece where it lands. Pasted as text, `a + b` for the `$A` of `$A * 2` still parses,
 * but means something else. So the new text is parsed, and a piece is split if some node holds both a part of it and code outside it.
 */
import { firstIndex } from '../../text/line-map.ts'
import type { Language } from '../languages.ts'
import { isEcmaScript, needsParentheses, roleOf } from './ecmascript.ts'
import { parse, type Node } from './grammars.ts'
import { isMacroText, splitsInMacro } from './macros.ts'
import { errorNodes, parseErrorsIn } from './parse-errors.ts'

/** Offsets count UTF-16 units. */
export interface Replacement {
  readonly start: number
  readonly end: number
  readonly text: string
}

/**
 * What a piece of JavaScript or TypeScript was before the rewrite:
 *
 *     block       `{ f() }`, which is no object
 *     value       an expression that starts as a statement could, such as `function f() {}`
 *     link        the `a?.b` of `a?.b.c`, which the chain may go on from
 *     sequence    `a, b`
 *     operation   `a + b!`, which the grammar takes for a chain
 *     fragment    the `a + b` of that, which parentheses would tear from the rest
 */
export type Role = 'any' | 'block' | 'value' | 'link' | 'sequence' | 'operation' | 'fragment'

interface Piece {
  readonly start: number
  readonly end: number
  readonly opening: string
  /** The numbers of its two marks, among all. */
  readonly marks: readonly number[]
  /** The index of the one that it is in. */
  readonly replacement: number
}

/** Text that we decoded holds no lone surrogate. */
const [OPEN_WRAPPED, CLOSE] = ['\uD801', '\uD802'] as const
const OPEN: Readonly<Record<Role, string>> = {
  any: '\uD803',
  block: '\uD804',
  value: '\uD805',
  link: '\uD806',
  sequence: '\uD807',
  operation: '\uD808',
  fragment: '\uD809',
}
const MARKS = /[\uD801-\uD809]/gu
const ROLES = new Map(Object.entries(OPEN).map(([role, mark]) => [mark, role as Role]))
const WITHOUT_EXPRESSIONS: ReadonlySet<Language> = new Set(['html', 'css', 'json', 'yaml'])
/** Where such a node begins or ends says nothing about grouping. An error is the syntax check's to report. */
const SHAPELESS = /^(?:ERROR|modifiers|jsx_text)$|string_(?:\w+_)?(?:fragment|content)$/
/** An outer piece is often whole once those in it are. Each round costs a parse, so later ones wrap all that is split. */
const INNERMOST_ROUNDS = 2
const MAX_ROUNDS = 8

/** Marks `text`, which is `node` or takes its place in `source`, as a piece. */
export function markPiece(language: Language, source: string, text: string, node: Node): string {
  const start = text.length - text.trimStart().length
  const end = text.trimEnd().length
  if (start >= end) return text
  const code = text.slice(start, end)
  const role = isEcmaScript(language) ? roleOf(withoutMarks(code), node, source) : 'any'
  return text.slice(0, start) + OPEN[role] + code + CLOSE + text.slice(end)
}

export function withoutMarks(text: string): string {
  return text.replace(MARKS, '')
}

export interface Grouped {
  /** The text of each replacement, without marks. */
  readonly texts: readonly string[]
  /** The indexes of the replacements that parentheses cannot keep whole. If there are any, none are added. */
  readonly split: readonly number[]
  /** The new text is known to have no parse error. */
  readonly isValid: boolean
}

/** Takes the marks out, and puts parentheses around split pieces. */
export function keepGrouping(
  language: Language,
  text: string,
  marked: readonly Replacement[],
): Grouped {
  const plain = (replacements: readonly Replacement[]) =>
    replacements.map((each) => withoutMarks(each.text))
  if (WITHOUT_EXPRESSIONS.has(language)) return { texts: plain(marked), split: [], isValid: false }
  for (let round = 0, current = marked; ; round++) {
    const { revised, pieces } = assemble(text, current)
    const root = parse(language, revised)
    const tree = new Tree(language, revised, root)
    const split = pieces.filter((piece) =>
      piece.opening === OPEN_WRAPPED ? !tree.isParenthesized(piece) : tree.isSplit(piece),
    )
    if (split.length === 0)
      return {
        texts: plain(current),
        split: [],
        isValid: parseErrorsIn(language, root).length === 0,
      }
    const hopeless =
      round === MAX_ROUNDS
        ? split
        : split.filter(({ opening }) => opening === OPEN_WRAPPED || opening === OPEN.fragment)
    if (hopeless.length > 0)
      return {
        texts: plain(marked),
        split: [...new Set(hopeless.map((piece) => piece.replacement))],
        isValid: false,
      }
    // Pieces come in the order of their ends, so one that holds others follows them.
    const holdsSplit = (piece: Piece, inner: Piece | undefined) =>
      inner !== undefined &&
      inner.start >= piece.start &&
      (round < INNERMOST_ROUNDS || (inner.start === piece.start && inner.end === piece.end))
    const wrapped = new Set(
      split
        .filter((piece, index) => !holdsSplit(piece, split[index - 1]))
        .flatMap((piece) => piece.marks),
    )
    let number = 0
    const wrap = (mark: string) => {
      if (!wrapped.has(number++)) return mark
      if (mark === CLOSE) return `)${CLOSE}`
      // A sequence was one value, so its commas are no sign of a list.
      return `${mark === OPEN.sequence ? OPEN.any : OPEN_WRAPPED}(`
    }
    current = current.map((each) => ({ ...each, text: each.text.replace(MARKS, wrap) }))
  }
}

function assemble(
  text: string,
  replacements: readonly Replacement[],
): { revised: string; pieces: Piece[] } {
  const pieces: Piece[] = []
  const open: { start: number; opening: string; number: number }[] = []
  let revised = ''
  let next = 0
  let number = 0
  for (const [at, replacement] of replacements.entries()) {
    revised += text.slice(next, replacement.start)
    let passed = 0
    for (const { 0: mark, index } of replacement.text.matchAll(MARKS)) {
      const offset = revised.length + index - passed++
      const first = mark === CLOSE ? open.pop() : undefined
      if (first)
        pieces.push({
          start: first.start,
          end: offset,
          opening: first.opening,
          marks: [first.number, number++],
          replacement: at,
        })
      else open.push({ start: offset, opening: mark, number: number++ })
    }
    revised += withoutMarks(replacement.text)
    next = replacement.end
  }
  return { revised: revised + text.slice(next), pieces }
}

/** A node with what has been asked of it, since each question crosses into native code. */
export interface Branch {
  readonly node: Node
  readonly kind: string
  readonly start: number
  readonly end: number
  children?: Branch[]
}

function branchOf(node: Node): Branch {
  const { start, end } = node.range()
  return { node, kind: String(node.kind()), start: start.index, end: end.index }
}

class Tree {
  readonly #language: Language
  readonly #text: string
  readonly #root: Branch

  constructor(language: Language, text: string, root: Node) {
    this.#language = language
    this.#text = text
    this.#root = branchOf(root)
  }

  isSplit({ start, end, opening }: Piece): boolean {
    const [first, next] = [
      nextCode(this.#language, this.#text, start),
      nextCode(this.#language, this.#text, end),
    ]
    const runsOn = (branch: Branch) =>
      branch.end > next &&
      (branch.start > first || (branch.kind.endsWith('comment') && branch.start >= start))
    if (this.#branchesAt(end - 1).some(runsOn)) return true
    if (first >= end) return false

    const before = this.#text.slice(Math.max(0, start - 20), start)
    const branches = this.#branchesAt(first)
    if (branches.some(({ node }) => isMacroText(node)))
      return splitsInMacro(
        this.#language,
        before,
        this.#text.slice(start, end),
        this.#text.slice(next, next + 3),
      )
    // `this.$CALL` is meant to join its first name.
    const isMember = /(?:[^.]\.|::|\S->)$/.test(before)
    if (
      !isMember &&
      branches.some(
        (branch) => branch.start < start && nextCode(this.#language, this.#text, branch.end) < end,
      )
    )
      return true

    if (this.#language === 'python')
      return isChained(branches, start, end) || this.#breaksBareExpression(start, end)

    // The grammar shows no split for a value below its `return`, or `await f<T>().x`.
    const isAwaited =
      this.#text.startsWith('await ', first) && /^[?!]?\.\w/.test(this.#text.slice(next, next + 3))
    return (
      isAwaited ||
      (isEcmaScript(this.#language) &&
        needsParentheses({
          text: this.#text,
          start: first,
          end,
          role: ROLES.get(opening)!,
          branchesAt: (offset) => this.#branchesAt(offset),
        })) ||
      (/\b(?:return|yield) +$/.test(before) && this.#text.slice(start, first).includes('\n'))
    )
  }

  /** Python's grammar lets an expression go on in the next line with no brackets around it. */
  #breaksBareExpression(start: number, end: number): boolean {
    return Array.from(
      this.#text.slice(start, end).matchAll(/\n/g),
      ({ index }) => start + index,
    ).some((offset) => {
      const branches = this.#branchesAt(offset)
      const isBracketed = ({ children }: Branch) =>
        children!.some((child) => child.start < offset && /^[([{]$/.test(child.kind))
      return (
        /_operator$|^(?:conditional_expression|attribute|lambda)$/.test(
          branches.at(-1)?.kind ?? '',
        ) && !branches.some(isBracketed)
      )
    })
  }

  /** Parentheses can also make a call, a tuple, or one value of a list. */
  isParenthesized({ start, end }: Piece): boolean {
    const branches = this.#branchesAt(start)
    if (branches.some(({ node }) => isMacroText(node))) return true
    const branch = branches.find(
      (each) =>
        each.start === start &&
        each.end === end &&
        /^parenthesized_(?:expression|type)$/.test(each.kind),
    )
    return (
      branch !== undefined &&
      !branch.children!.some(({ kind }) => /^(?:sequence|comma)_expression$/.test(kind)) &&
      errorNodes(branch.node).length === 0
    )
  }

  /** Those that hold the character at `offset`, from the outermost in. */
  #branchesAt(offset: number): Branch[] {
    const branches: Branch[] = []
    for (let branch: Branch | undefined = this.#root; branch && branch.start <= offset;) {
      if (!SHAPELESS.test(branch.kind)) branches.push(branch)
      branch.children ??= branch.node.children().map(branchOf)
      const children: Branch[] = branch.children
      branch = children[firstIndex(children.length, (index) => children[index]!.end > offset)]
    }
    return branches
  }
}

/** Python reads `a == b in c` as one flat chain, so no node crosses its `a == b`. */
function isChained(branches: readonly Branch[], start: number, end: number): boolean {
  const holder = branches.findLast((branch) => branch.end >= end)
  return holder?.kind === 'comparison_operator' && (holder.start < start || holder.end > end)
}

/** The offset of the first character from `offset` on that is no space, semicolon or comment. */
export function nextCode(language: Language, text: string, offset: number): number {
  const filler = language === 'python' ? /(?:[\s;]+|#.*)*/y : /(?:[\s;]+|\/\/.*|\/\*[^]*?\*\/)*/y
  filler.lastIndex = offset
  return offset + (filler.exec(text)?.[0].length ?? 0)
}
