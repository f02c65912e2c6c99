/** Turns a pattern's matches in one text into replacements. */
import { LineworkError } from '../../errors.ts'
import { firstIndex } from '../../text/line-map.ts'
import { clip } from '../../text/words.ts'
import type { Language } from '../languages.ts'
import { findLongStrings } from './declaration-kinds.ts'
import { becomesDeclaration, isEcmaScript, isFragment, losesOperand } from './ecmascript.ts'
import { extentOfMatch, isComment, trueMatches, type Extent } from './extent.ts'
import { parse, type Node } from './grammars.ts'
import { keepGrouping, markPiece, nextCode, withoutMarks, type Replacement } from './grouping.ts'
import { neighbourhoodOf } from './neighbourhood.ts'
import { PatternReader, type Pattern } from './pattern.ts'
import { indentationAt, readTemplate, reindent, type Slot } from './template.ts'

/** What a match holds beyond its pattern. It is `kept` if it follows the pattern's end. Within, it is `code`, or a `word` or comment, for which the match is left as it is. */
export interface UnmatchedPart {
  readonly kind: 'kept' | 'word' | 'code'
  readonly line: number
  readonly text: string
}

export interface Rewritten {
  /** In order, and not overlapping. */
  readonly replacements: Replacement[]
  /** With those inside others. */
  readonly matchCount: number
  readonly remainders: UnmatchedPart[]
  /** The lines of matches whose new text would group wrongly with the code around it. */
  readonly splitLines: number[]
  /** The changed code is known to parse, so it needs no syntax check. */
  readonly isValid: boolean
  readonly mayBeInMacros: boolean
}

interface Match {
  readonly node: Node
  readonly start: number
}

interface Capture {
  readonly first: Node
  readonly start: number
  readonly end: number
  readonly endsInBreak: boolean
  readonly endsInComment: boolean
  readonly endsInComma: boolean
}

const MAX_NESTING_DEPTH = 200
const MAX_GROWTH = 32 * 1024 * 1024
/** Stands in for a line break inside a string, which must not be indented. Text that we decoded holds no lone surrogate. */
const KEPT_BREAK = '\uD800'
const KEPT_BREAKS = /\uD800/gu
/** Statements whose body needs no braces. */
const GOVERNING =
  /^(?:if|else|for|for_in|for_range|foreach|enhanced_for|while|with|using|lock|labeled)_(?:statement|clause|loop)$/

export function rewriteText({
  pattern,
  rewrite,
  language,
  text,
}: {
  pattern: string
  rewrite: string
  language: Language
  text: string
}): Rewritten {
  const reading = new PatternReader(pattern, true).require([language])
  const source = rewrite.replaceAll('\r\n', '\n')
  const template = readTemplate(
    source.includes('\n') ? keepStringBreaks(source, [parse(language, source)], language) : source,
    pattern,
    reading.shapes[0]!,
  )
  const root = parse(language, text)
  const { nodes, mayBeInMacros } = trueMatches(reading, root.findAll(reading.config))
  const matches = nodes.map((node) => ({
    node,
    start: node.range().start.index,
  }))
  if (matches.length === 0)
    return {
      replacements: [],
      matchCount: 0,
      remainders: [],
      splitLines: [],
      isValid: true,
      mayBeInMacros,
    }
  const near = neighbourhoodOf(
    root,
    text,
    matches.map(({ start }) => start),
  )
  const rewriter = new Rewriter(
    language,
    keepStringBreaks(text, near.statements, language),
    matches,
    reading,
    template,
  )
  const marked = rewriter
    .replacementsIn(0, text.length, -1, 0)
    .map((each) => ({ ...each, text: each.text.replace(KEPT_BREAKS, '\n') }))
  // Cut out of their file, statements may well not parse. So any trouble is judged on the whole.
  const local =
    near.text.length < text.length / 2
      ? keepGrouping(language, near.text, marked.map(near.moveIn))
      : undefined
  const { texts, split, isValid } = local?.isValid ? local : keepGrouping(language, text, marked)
  const splitLines = [...rewriter.splits, ...split.map((index) => marked[index]!.start)].map(
    (offset) => rewriter.lineAt(offset),
  )
  return {
    replacements: marked.map((each, index) => ({ ...each, text: texts[index]! })),
    isValid,
    mayBeInMacros,
    matchCount: [...rewriter.rewritten.values()].filter(Boolean).length,
    remainders: rewriter.remainders,
    splitLines,
  }
}

class Rewriter {
  /** Undefined for a match that is left as it is. */
  readonly rewritten = new Map<Match, Replacement | undefined>()
  readonly remainders: UnmatchedPart[] = []
  /** Where the body of an `if` or a loop is removed, so that the next statement would take its place, or a fragment is torn from its rest. */
  readonly splits: number[] = []
  readonly #language: Language
  readonly #text: string
  /** Outer before inner, and so by their starts. */
  readonly #matches: readonly Match[]
  readonly #pattern: Pattern
  readonly #template: readonly (string | Slot)[]
  readonly #lineStarts: number[]
  #growth = 0

  constructor(
    language: Language,
    text: string,
    matches: readonly Match[],
    pattern: Pattern,
    template: readonly (string | Slot)[],
  ) {
    this.#language = language
    this.#text = text
    this.#matches = matches
    this.#pattern = pattern
    this.#template = template
    this.#lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)]
  }

  /** For the outermost matches within `start` and `end` that come after match number `outer`. */
  replacementsIn(start: number, end: number, outer: number, depth: number): Replacement[] {
    if (depth > MAX_NESTING_DEPTH)
      throw new LineworkError(
        'TOO_LARGE',
        `Matches are nested more than ${MAX_NESTING_DEPTH} deep. Use a narrower pattern.`,
      )
    const matches = this.#matches
    const replacements: Replacement[] = []
    let next = start
    for (
      let index = Math.max(
        outer + 1,
        firstIndex(matches.length, (at) => matches[at]!.start >= start),
      );
      index < matches.length && matches[index]!.start < end;
      index++
    ) {
      const match = matches[index]!
      if (match.start < next || match.node.range().end.index > end) continue
      if (!this.rewritten.has(match)) this.rewritten.set(match, this.#rewrite(match, index, depth))
      const replacement = this.rewritten.get(match)
      if (!replacement) continue
      replacements.push(replacement)
      next = replacement.end
    }
    return replacements
  }

  #rewrite({ node, start }: Match, index: number, depth: number): Replacement | undefined {
    const extent = extentOfMatch(this.#pattern, node)
    if (!extent)
      throw new LineworkError(
        'UNSUPPORTED',
        `Cannot tell where the match at line ${node.range().start.line + 1} ends. Spell the pattern out further, or use edit.`,
      )
    const parts = unmatchedParts(extent)
    const word = parts.find(({ kind }) => kind === 'word')
    this.remainders.push(...(word ? [word] : parts))
    if (word) return undefined
    const filled = this.#fill(node, start, index, depth)
    const plain = withoutMarks(filled.text)
    // A semicolon that the pattern left out stays, unless the rewrite has its own or removes the statement.
    const isTerminated =
      this.#text.slice(extent.end, node.range().end.index) === ';' && /(?:^|;)\s*$/.test(plain)
    const end = extent.end + Number(isTerminated)
    if (
      nextCode(this.#language, plain, 0) === plain.length &&
      !plain.startsWith(';') &&
      isBareBody(node, end, plain)
    )
      this.splits.push(start)
    if (isEcmaScript(this.#language) && losesOperand(node, plain)) this.splits.push(start)
    // What stays of the match, such as an `else`, is meant to join the new text.
    let text =
      nextCode(this.#language, this.#text, end) < node.range().end.index
        ? filled.text
        : markPiece(this.#language, this.#text, filled.text, node)
    if (this.#text[end] !== '\n') text += filled.last?.endsInComment ? '\n' : ''
    else if (filled.last?.endsInBreak) text = text.trimEnd()
    this.#growth += Math.max(0, text.length - (end - start))
    if (this.#growth > MAX_GROWTH) {
      throw new LineworkError(
        'TOO_LARGE',
        `The rewrite would add over ${MAX_GROWTH >> 20} MiB to one file. Use a narrower pattern.`,
      )
    }
    return { start, end, text }
  }

  /** The template with the match's captures, at the match's indentation. */
  #fill(
    node: Node,
    start: number,
    index: number,
    depth: number,
  ): { text: string; last: Capture | undefined } {
    const indentation = this.#indentationAt(start)
    let text = ''
    let last: Capture | undefined
    const append = (more: string) => {
      const breaksLine = more.startsWith('\n')
      // What follows a line comment must not become part of it; and Go's statements bring a line break of their own.
      if (last?.endsInComment && !breaksLine) text += `\n${indentation}${more.trimStart()}`
      else text = (last?.endsInBreak && breaksLine ? text.trimEnd() : text) + more
    }
    let dropsComma = false
    for (const [at, part] of this.#template.entries()) {
      if (typeof part === 'string') {
        const written = dropsComma
          ? part.replace(last?.endsInComma ? /^\s*,/ : /^\s*,\s*/, '')
          : part
        if (written === '') continue
        append(reindent(written, '', indentation))
        last = undefined
        continue
      }
      const capture = captureOf(node, part)
      // An empty list takes one comma with it, unless that comma may be what makes a tuple.
      const takesComma =
        !capture &&
        (part.isInBrackets || (this.#language !== 'python' && this.#language !== 'rust'))
      dropsComma = takesComma || (capture?.endsInComma ?? false)
      if (
        takesComma &&
        /^\s*[)\]}>]/.test(this.#template[at + 1] as string) &&
        /,\s*$/.test(this.#template[at - 1] as string)
      )
        text = text.replace(/,\s*$/, '')
      if (!capture) continue
      const captured = this.#textWithin(capture.start, capture.end, index, depth + 1)
      if (text !== '' && isEcmaScript(this.#language) && isFragment(capture.first))
        this.splits.push(start)
      const declares = becomesDeclaration(capture.first, node, this.#template[at + 1] as string)
      append(
        markPiece(
          this.#language,
          this.#text,
          reindent(captured, this.#indentationAt(capture.start), indentation + part.indentation),
          declares ? node : capture.first,
        ),
      )
      last = capture
    }
    return { text, last }
  }

  /** A capture's text, with the matches inside it rewritten too. */
  #textWithin(start: number, end: number, outer: number, depth: number): string {
    let text = ''
    let next = start
    for (const replacement of this.replacementsIn(start, end, outer, depth)) {
      text += this.#text.slice(next, replacement.start) + replacement.text
      next = replacement.end
    }
    return text + this.#text.slice(next, end)
  }

  lineAt(offset: number): number {
    return firstIndex(this.#lineStarts.length, (line) => this.#lineStarts[line]! > offset) - 1
  }

  #indentationAt(offset: number): string {
    return indentationAt(this.#text, offset, this.#lineStarts[this.lineAt(offset)])
  }
}

function unmatchedParts({ passed, end }: Extent): UnmatchedPart[] {
  return passed.flatMap((node): UnmatchedPart[] => {
    const isCode = node.isNamed() && !isComment(node)
    const { line, index } = node.range().start
    const isPunctuation = !isCode && !/[^\s,;\\]/.test(node.text())
    if (isPunctuation || (index >= end && isComment(node))) return []
    const within = isCode ? 'code' : 'word'
    const text = clip(node.text().split('\n', 1)[0]!, 40)
    return [{ kind: index >= end ? 'kept' : within, line, text }]
  })
}

/** Whether `node` is a body without braces, of which nothing is left once `blank` replaces it up to `end`. */
function isBareBody(node: Node, end: number, blank: string): boolean {
  const statement = node.parent()?.kind() === 'expression_statement' ? node.parent()! : node
  const parent = statement.parent()
  const keepsSemicolon = statement.range().end.index > end && !blank.includes('//')
  return (
    !keepsSemicolon &&
    /(?:statement|block)$/.test(String(statement.kind())) &&
    GOVERNING.test(String(parent?.kind()))
  )
}

function captureOf(node: Node, { name, isList }: Slot): Capture | undefined {
  const nodes = isList ? node.getMultipleMatches(name) : [node.getMatch(name)]
  const [first, last] = [nodes[0], nodes.at(-1)]
  if (!first || !last) return undefined
  let leaf = last
  while (!leaf.isLeaf() && !isComment(leaf)) leaf = leaf.children().at(-1)!
  const endsInBreak = last.text().endsWith('\n')
  const endsInComment = !endsInBreak && isComment(leaf) && /^(?:\/\/|#)/.test(leaf.text())
  const endsInComma = nodes.findLast((each) => !isComment(each!))?.kind() === ','
  return {
    first,
    start: first.range().start.index,
    end: last.range().end.index,
    endsInBreak,
    endsInComment,
    endsInComma,
  }
}

/** The text at the same length, with the line breaks masked that are inside the strings of `nodes`. */
function keepStringBreaks(text: string, nodes: readonly Node[], language: Language): string {
  let masked = ''
  for (const string of nodes.flatMap((node) => findLongStrings(language, node))) {
    const { start, end } = string.range()
    if (start.index >= masked.length)
      masked +=
        text.slice(masked.length, start.index) +
        text.slice(start.index, end.index).replaceAll('\n', KEPT_BREAK)
  }
  return masked + text.slice(masked.length)
}
