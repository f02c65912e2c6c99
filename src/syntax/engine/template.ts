/** The text of a rewrite, and the indentation of what goes into it. */
import { LineworkError } from '../../errors.ts'
import { goalsIn, type PatternNode } from './pattern.ts'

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
  goal: PatternNode,
): (string | Slot)[] {
  const lists = new Map(
    goalsIn(goal).flatMap((each) =>
      'name' in each && each.name ? [[each.name, each.type === 'many'] as const] : [],
    ),
  )
  const parts: (string | Slot)[] = []
  let next = 0
  for (const { 0: written, 1: name, index } of template.matchAll(
    /\${1,3}([A-Z_][A-Z0-9_]*)|\$\$\$/g,
  )) {
    const isList = lists.get(name ?? '')
    if (isList === undefined) {
      if (/[a-z]/.test(template[index + written.length] ?? '')) continue
      const known =
        [...lists].map(([each, many]) => (many ? '$$$' : '$') + each).join(', ') || 'nothing'
      const cause =
        name && pattern.includes(written) && !name.startsWith('_')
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
      name: name!,
      isList,
      indentation: indentationAt(template, index),
      isInBrackets,
    })
    next = index + written.length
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
