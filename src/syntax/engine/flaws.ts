/** The places where a text does not fit its grammar. */
import type { LineRange } from '../../text/mapping.ts'
import { clip } from '../../text/words.ts'
import type { Node } from './grammars.ts'

export interface Flaw extends LineRange {
  /** Such as "missing `}`". */
  readonly what: string
}

const MOST_FLAWS = 2000
const LONGEST_QUOTE = 40
/** The binding cannot ask for the tokens that the parser made up to go on. They are the nodes without text. */
const FLAWED = { rule: { any: [{ kind: 'ERROR' }, { regex: '^$' }] } }
/** Nodes that are empty in sound text. */
const MAY_BE_EMPTY = /^(?:raw_text|string_content|string_fragment|raw_string_content|raw_string_literal_content|doc_comment|preproc_arg)$/

export function flawedNodes(root: Node): Node[] {
  return root.findAll(FLAWED).filter((node) => node.kind() === 'ERROR' || (node.parent() && !MAY_BE_EMPTY.test(String(node.kind()))))
}

/** In the order of the text. Of errors inside each other, each counts: an old one around it must not hide a new one. */
export function flawsIn(root: Node): Flaw[] {
  const flaws: Flaw[] = []
  let lastMissing = -1
  for (const node of flawedNodes(root).slice(0, MOST_FLAWS)) {
    const kind = String(node.kind())
    const { index } = node.range().start
    if (kind === 'ERROR') flaws.push({ ...linesOf(node), what: `cannot parse \`${clip(node.text().split('\n', 1)[0]!.trim(), LONGEST_QUOTE)}\`` })
    else if (index !== lastMissing) flaws.push({ ...linesOf(node), what: `missing ${node.isNamed() ? kind.replaceAll('_', ' ') : `\`${kind.trim() || 'line break'}\``}` })
    if (kind !== 'ERROR') lastMissing = index
  }
  return flaws
}

/** A node that ends with a line break does not reach into the next line. */
export function linesOf(node: Node): LineRange {
  const { start, end } = node.range()
  return { from: start.line, to: end.column === 0 && end.line > start.line ? end.line : end.line + 1 }
}
