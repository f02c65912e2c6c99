/** The text of a rewrite, and the indentation of what goes into it. */
import { LineworkError } from '../../errors.ts'
import { nodesIn, type PatternNode } from './pattern.ts'

export interface Slot {
  readonly name: string
  readonly isList: boolean
  /** That of the template's line. */
  readonly indentation: string
  /** Among the arguments of a call, or the items of `[]` or `{}`. */
  readonly isInBrackets: boolean
}

/** Refuses a metavariable that the pattern does not capture: ast-grep would put nothing in its place, and so lose code. */
export function readTemplate(
  template: string,
  pattern: string,
  shape: PatternNode,
): (string | Slot)[] {
  const lists = new Map(
    nodesIn(shape).flatMap((each) =>
      'name' in each && each.name ? [[each.name, each.type === 'many'] as const] : [],
    ),
  )
  const parts: (string | Slot)[] = []
  let next = 0
  for (const match of template.matchAll(/(\${1,3})([A-Z_][A-Z0-9_]*)|\$\$\$/g)) {
    const { 0: written, 1: dollars, 2: capitals = '', index } = match
    // Before a small letter, the last capital or underscore may open the rest of a name, as in `$N_factory` and `$NFactory`.
    const isJoined = /[a-z]/.test(template[index + written.length] ?? '')
    const names = isJoined ? [capitals, capitals.replace(/_*[A-Z]?$/, '')] : [capitals]
    const name = names.find((candidate) => lists.has(candidate))
    if (name === undefined) {
      // `$Element` is a name, not a metavariable, and so is any that the pattern has too.
      const word = /^\$+\w*/.exec(template.slice(index))![0]
      if (isJoined && (names[1] === '' || capitals.startsWith('_') || pattern.includes(word)))
        continue
      const known =
        [...lists].map(([each, many]) => (many ? '$$$' : '$') + each).join(', ') || 'nothing'
      const cause =
        capitals && pattern.includes(written) && !capitals.startsWith('_')
          ? ' A metavariable captures only where it stands for a whole node.'
          : ''
      const remedy = 'Name it in the pattern, as in f($$$ARGS), or write such text with edit.'
      throw new LineworkError(
        'BAD_PATTERN',
        `\`rewrite\` uses ${written}, but the pattern captures ${known}.${cause} ${remedy}`,
      )
    }
    const isInBrackets = /(?:[\w!>]\(|[[{])[^()[\]{}]*$/.test(template.slice(0, index))
    parts.push(template.slice(next, index), {
      name,
      isList: lists.get(name)!,
      indentation: indentationAt(template, index),
      isInBrackets,
    })
    next = index + dollars!.length + name.length
  }
  return [...parts, template.slice(next)]
}

/** The indentation of the line that holds `offset`, as far as it lies before it. */
export function indentationAt(
  text: string,
  offset: number,
  lineStart = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1,
): string {
  let end = lineStart
  while (end < offset && (text[end] === ' ' || text[end] === '\t')) end++
  return text.slice(lineStart, end)
}

/** Moves every line but the first from one indentation to another. Empty lines, and lines left of `from`, stay as they are. */
export function reindent(text: string, from: string, to: string): string {
  return from === to ? text : text.replace(new RegExp(`\\n(?!\\n)${from}`, 'g'), () => `\n${to}`)
}
