/** The places where a text does not fit its grammar. */
import type { LineRange } from '../../text/line-map.ts'
import { clip } from '../../text/words.ts'
import type { Language } from '../languages.ts'
import { isComment } from './extent.ts'
import { parse, type Node } from './grammars.ts'
import { findYamlErrors } from './yaml.ts'

export interface ParseError extends LineRange {
  /** Such as "missing `}`". */
  readonly what: string
}

interface Parsed {
  readonly language: Language
  readonly text: string
  readonly root: Node
  readonly errors: ParseError[]
}

const MIN_KEPT_LENGTH = 20_000
const MAX_QUOTE_LENGTH = 40
/** The binding cannot ask for the tokens that the parser made up to go on. They are the nodes without text. */
const ERROR_RULE = { rule: { any: [{ kind: 'ERROR' }, { regex: '^$' }] } }
/** Nodes that are empty in valid code. */
const MAY_BE_EMPTY =
  /^(?:raw_text|string_content|string_fragment|raw_string_content|raw_string_literal_content|doc_comment|preproc_arg)$/

let recent: Parsed[] = []

/** The errors of each text, in its order. */
export async function findParseErrors({
  format,
  texts,
}: {
  format: Language | 'toml'
  texts: readonly string[]
}): Promise<ParseError[][]> {
  if (format === 'toml') return texts.map((await import('./toml.ts')).findTomlErrors)
  return texts.map((text) => {
    const { root, errors } = parseWithErrors(format, text)
    return format === 'yaml' && errors.length === 0 ? findYamlErrors(root) : errors
  })
}

/** The last large texts are kept: a file is often read by name, edited by name and checked, one right after the other. */
export function parseWithErrors(language: Language, text: string): Parsed {
  const known = recent.find((parsed) => parsed.language === language && parsed.text === text)
  if (known) return known
  const root = parse(language, text)
  const parsed = { language, text, root, errors: parseErrorsIn(language, root) }
  if (text.length >= MIN_KEPT_LENGTH) recent = [parsed, ...recent.slice(0, 1)]
  return parsed
}

/** Errors inside each other all count: an old one must not hide a new one within it. */
export function parseErrorsIn(language: Language, root: Node): ParseError[] {
  const errors = errorNodes(root).map((node) => ({ ...linesOf(node), what: describeError(node) }))
  // Around an error the blocks are guesswork.
  return language === 'python' && errors.length === 0 ? indentationErrors(root) : errors
}

/** Python's grammar takes a block whose statements do not line up, as when the `if` above some of them is gone. Gives the first in each block. */
function indentationErrors(root: Node): ParseError[] {
  const parseErrors: ParseError[] = []
  for (const block of [root, ...root.findAll({ rule: { kind: 'block' } })]) {
    let column = block === root ? 0 : undefined
    let lastLine = -1
    for (const child of block.children()) {
      const { start, end } = child.range()
      const startsLine = start.line > lastLine
      lastLine = end.line
      if (!startsLine || start.column === column || isComment(child)) continue
      column ??= start.column
      if (start.column === column) continue
      parseErrors.push({
        from: start.line,
        to: start.line + 1,
        what: 'the indentation does not match its block',
      })
      break
    }
  }
  return parseErrors.toSorted((one, other) => one.from - other.from)
}

export function errorNodes(root: Node): Node[] {
  return root
    .findAll(ERROR_RULE)
    .filter(
      (node) =>
        node.kind() === 'ERROR' ||
        (node.isLeaf() && node.id() !== root.id() && !MAY_BE_EMPTY.test(String(node.kind()))),
    )
}

export function describeError(node: Node): string {
  const kind = String(node.kind())
  if (kind === 'ERROR')
    return `cannot parse \`${clip(node.text().split('\n', 1)[0]!.trim(), MAX_QUOTE_LENGTH)}\``
  return `missing ${node.isNamed() ? kind.replaceAll('_', ' ') : `\`${kind.trim() || 'line break'}\``}`
}

/** A node that ends with a line break does not reach into the next line. */
function linesOf(node: Node): LineRange {
  const { start, end } = node.range()
  return {
    from: start.line,
    to: end.column === 0 && end.line > start.line ? end.line : end.line + 1,
  }
}
