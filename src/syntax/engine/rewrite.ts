/** Turns a pattern's matches in one text into replacements. */
import { LineworkError } from '../../errors.ts'
import { firstIndex } from '../../text/mapping.ts'
import { clip } from '../../text/words.ts'
import type { Language } from '../languages.ts'
import { extentOf, isComment, withoutLookAlikes } from './extent.ts'
import { parse, type Node } from './grammars.ts'
import { PatternReader, type Goal } from './pattern.ts'
import { indentationAt, readTemplate, reindent, type Slot } from './template.ts'

/** Offsets count UTF-16 units. */
export interface Replacement {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** What a match holds beyond its pattern. It is `kept` if it follows the pattern's end; within, it is a mere `word` or comment, or `code`. */
export interface Remainder {
  readonly fate: 'kept' | 'word' | 'code'
  readonly line: number
  readonly text: string
}

export interface Rewritten {
  /** In order, and not overlapping. */
  readonly replacements: Replacement[]
  /** With those inside others. */
  readonly matchCount: number
  readonly remainders: Remainder[]
}

interface Match {
  readonly node: Node
  readonly start: number
}

interface Capture {
  readonly start: number
  readonly end: number
  readonly endsInBreak: boolean
  readonly endsInComment: boolean
}

const DEEPEST_NESTING = 200
const MOST_GROWTH = 32 * 1024 * 1024
/** Stands in for a line break inside a string, which must not be indented. Text that we decoded holds no lone surrogate. */
const KEPT_BREAK = '\uD800'
const KEPT_BREAKS = /\uD800/gu
const STRINGS: Partial<Record<Language, readonly string[]>> = {
  typescript: ['template_string', 'string'],
  tsx: ['template_string', 'string'],
  javascript: ['template_string', 'string'],
  python: ['string'],
  go: ['raw_string_literal'],
  rust: ['string_literal', 'raw_string_literal'],
  java: ['string_literal'],
  c: ['string_literal'],
  cpp: ['string_literal', 'raw_string_literal'],
  csharp: ['verbatim_string_literal', 'raw_string_literal', 'interpolated_string_expression'],
}

export function rewriteText({ pattern, rewrite, language, text }: { pattern: string; rewrite: string; language: Language; text: string }): Rewritten {
  const reading = new PatternReader(pattern, true).require([language])
  const template = readTemplate(rewrite, pattern, reading.goal)
  const root = parse(language, text)
  const matches = withoutLookAlikes(reading, root.findAll(reading.config)).map((node) => ({ node, start: node.range().start.index }))
  if (matches.length === 0) return { replacements: [], matchCount: 0, remainders: [] }
  const rewriter = new Rewriter(keepStringBreaks(text, root, language), matches, reading.goal, template)
  const replacements = rewriter.replacementsIn(0, text.length, -1, 0).map((each) => ({ ...each, text: each.text.replace(KEPT_BREAKS, '\n') }))
  return { replacements, matchCount: rewriter.rewritten.size, remainders: rewriter.remainders }
}

class Rewriter {
  readonly rewritten = new Map<Match, Replacement>()
  readonly remainders: Remainder[] = []
  readonly #text: string
  /** Outer before inner, and so by their starts. */
  readonly #matches: readonly Match[]
  readonly #goal: Goal
  readonly #template: readonly (string | Slot)[]
  readonly #lineStarts: number[]
  #growth = 0

  constructor(text: string, matches: readonly Match[], goal: Goal, template: readonly (string | Slot)[]) {
    this.#text = text
    this.#matches = matches
    this.#goal = goal
    this.#template = template
    this.#lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)]
  }

  /** For the outermost matches within `start` and `end` that come after match number `outer`. */
  replacementsIn(start: number, end: number, outer: number, depth: number): Replacement[] {
    if (depth > DEEPEST_NESTING) throw new LineworkError('TOO_LARGE', `Matches are nested more than ${DEEPEST_NESTING} deep. Use a narrower pattern.`)
    const matches = this.#matches
    const replacements: Replacement[] = []
    let next = start
    for (let index = Math.max(outer + 1, firstIndex(matches.length, (at) => matches[at]!.start >= start)); index < matches.length && matches[index]!.start < end; index++) {
      const match = matches[index]!
      if (match.start < next || match.node.range().end.index > end) continue
      const replacement = this.rewritten.get(match) ?? this.#rewrite(match, index, depth)
      this.rewritten.set(match, replacement)
      replacements.push(replacement)
      next = replacement.end
    }
    return replacements
  }

  #rewrite({ node, start }: Match, index: number, depth: number): Replacement {
    const extent = extentOf(this.#goal, node)
    if (!extent) throw new LineworkError('UNSUPPORTED', `Cannot tell where the match at line ${node.range().start.line + 1} ends. Spell the pattern out further, or use edit.`)
    const filled = this.#fill(node, start, index, depth)
    // A semicolon that the pattern left out stays, unless the rewrite has its own or removes the statement.
    const isTerminated = this.#text.slice(extent.end, node.range().end.index) === ';' && /(?:^|;)\s*$/.test(filled.text)
    const end = extent.end + Number(isTerminated)
    const text = filled.inComment && this.#text[end] !== '\n' ? `${filled.text}\n` : filled.text
    if ((this.#growth += Math.max(0, text.length - (end - start))) > MOST_GROWTH) {
      throw new LineworkError('TOO_LARGE', `The rewrite would add over ${MOST_GROWTH >> 20} MiB to one file. Use a narrower pattern.`)
    }
    for (const passed of extent.passed.filter((each) => /[\p{L}\p{N}]/u.test(each.text()) || (each.isNamed() && !isComment(each)))) {
      const position = passed.range().start
      const fate = position.index >= end ? 'kept' : passed.isNamed() && !isComment(passed) ? 'code' : 'word'
      if (fate !== 'kept' || !isComment(passed)) this.remainders.push({ fate, line: position.line, text: clip(passed.text().split('\n', 1)[0]!, 40) })
    }
    return { start, end, text }
  }

  /** The template with the match's captures, at the match's indentation. */
  #fill(node: Node, start: number, index: number, depth: number): { text: string; inComment: boolean } {
    const indentation = this.#indentationAt(start)
    let text = ''
    let last: Capture | undefined
    const append = (more: string) => {
      const breaksLine = more.startsWith('\n')
      // What follows a line comment must not become part of it; and Go's statements bring a line break of their own.
      if (last?.endsInComment && !breaksLine) text += `\n${indentation}${more.trimStart()}`
      else text = (last?.endsInBreak && breaksLine ? text.trimEnd() : text) + more
    }
    for (const part of this.#template) {
      if (typeof part === 'string') {
        if (part === '') continue
        append(reindent(part, '', indentation))
        last = undefined
        continue
      }
      const capture = captureOf(node, part)
      if (!capture) continue
      append(reindent(this.#textWithin(capture.start, capture.end, index, depth + 1), this.#indentationAt(capture.start), indentation + part.indentation))
      last = capture
    }
    return { text, inComment: last?.endsInComment ?? false }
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

  #indentationAt(offset: number): string {
    const starts = this.#lineStarts
    return indentationAt(this.#text, offset, starts[firstIndex(starts.length, (line) => starts[line]! > offset) - 1])
  }
}

function captureOf(node: Node, { name, isList }: Slot): Capture | undefined {
  const nodes = isList ? node.getMultipleMatches(name) : [node.getMatch(name)]
  const [first, last] = [nodes[0], nodes.at(-1)]
  if (!first || !last) return undefined
  let leaf = last
  while (!leaf.isLeaf() && !isComment(leaf)) leaf = leaf.children().at(-1)!
  const endsInBreak = last.text().endsWith('\n')
  return { start: first.range().start.index, end: last.range().end.index, endsInBreak, endsInComment: !endsInBreak && isComment(leaf) && /^(?:\/\/|#)/.test(leaf.text()) }
}

/** The text at the same length, with the line breaks inside its strings masked. */
function keepStringBreaks(text: string, root: Node, language: Language): string {
  const kinds = STRINGS[language]
  let masked = ''
  for (const string of kinds ? root.findAll({ rule: { any: kinds.map((kind) => ({ kind })), regex: '\\n' } }) : []) {
    const { start, end } = string.range()
    if (start.index >= masked.length) masked += text.slice(masked.length, start.index) + text.slice(start.index, end.index).replaceAll('\n', KEPT_BREAK)
  }
  return masked + text.slice(masked.length)
}
