/** The sections of a Markdown text: each heading, with all that is under it. */
import { parser } from '@lezer/markdown'
import type { Position } from '../../text/spans.ts'
import type { Declaration, Structure } from '../declaration.ts'
import type { SourceText } from './source-text.ts'

interface Heading extends Position {
  readonly level: number
  readonly name: string
  readonly bodyFrom: number
}

/** Its closing `---` would make a heading of the line above. */
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?:.*\n)*?\1[ \t]*$/my

export function findSections(source: SourceText): Structure {
  const start = source.skipSpace(0, FRONT_MATTER)
  const headings: Heading[] = []
  const { topNode } = parser.parse(source.text.slice(start))
  for (let node = topNode.firstChild; node; node = node.nextSibling) {
    const level = Number(/^(?:ATX|Setext)Heading(\d)$/.exec(node.name)?.[1])
    if (!level) continue
    const name = source.text
      .slice(start + node.from, start + node.to)
      .replace(node.name.startsWith('ATX') ? /^#+|\s#+\s*$/g : /\n.*$/, '')
      .replace(/\s+/g, ' ')
      .trim()
    const bodyFrom = source.positionOf(start + node.to).line + 1
    headings.push({ level, name, bodyFrom, ...source.positionOf(start + node.from) })
  }

  const declarations: Declaration[] = []
  const open: number[] = []
  for (const [index, { level, name, bodyFrom, line, column }] of headings.entries()) {
    while (open.length > 0 && headings[open.at(-1)!]!.level >= level) open.pop()
    let next = index + 1
    while (next < headings.length && headings[next]!.level > level) next++
    const { from, to } = source.trim({
      from: line,
      to: headings[next]?.line ?? source.lines.length,
    })
    declarations.push({
      name,
      path: [...open.map((outer) => headings[outer]!.name), name],
      alias: `${'#'.repeat(level)} ${name}`,
      kind: 'section',
      from,
      to,
      body: source.trim({ from: bodyFrom, to }),
      line,
      column,
      depth: open.length,
      ...(open.length > 0 && { parent: open.at(-1)! }),
      sharesLine: false,
      isLocal: false,
      isBroken: false,
    })
    open.push(index)
  }
  return { declarations, strings: [], errors: [] }
}
