/** How many empty lines a file puts between two declarations. It goes by the file's most similar pairs of neighbours. */
import type { ParsedFile } from '../syntax/declarations.ts'
import { formatOf } from '../syntax/languages.ts'
import { isBlank } from './indent.ts'

/** Files space their declarations by these shapes, and a pair of them mostly by the later one in this list. */
const SHAPES = ['line', 'commented line', 'value', 'block'] as const
export type Shape = (typeof SHAPES)[number]

/** A comment, a decorator or an attribute: it belongs to the line below. */
export const PREAMBLE = /^\s*(?:\/\/|\/\*|\*|#|--|@\w[\w.]*(?:\(.*)?$|\[\w+(?:\(.*\))?\]$)/
const DEFINITION = /^\s*(?:[\w()]+ )*?(?:def|class|func|fn|function|fun)\b.*[^;]$/
const VALUE = /^[^(]*(?:=(?!.*=>)|:\s*[[{|>]?\s*$)/
const MAX_LINES_JUDGED = 80

interface Pair {
  readonly parent: number | undefined
  readonly line: number
  readonly shapes: readonly [Shape, Shape]
  readonly gap: number
}

export interface GapQuery {
  /** The file's name. */
  readonly name: string
  /** The file itself, if it parses. */
  readonly own: ParsedFile | undefined
  /** The file that the lines come from, for where the file itself has no example. */
  readonly other: ParsedFile | undefined
  readonly parent: number | undefined
  readonly line: number
}

export function shapeOf(name: string, lines: readonly string[]): Shape {
  const format = formatOf(name)
  if (format === 'markdown' || (format === 'toml' && lines.some((line) => line.startsWith('['))))
    return 'block'
  const filled = lines.filter((line) => !isBlank(line))
  const start = Math.max(
    0,
    filled.findIndex((line) => !PREAMBLE.test(line)),
  )
  const first = filled[start]?.slice(0, 300) ?? ''
  if (DEFINITION.test(first)) return 'block'
  if (filled.length - start > 1) return VALUE.test(first) ? 'value' : 'block'
  return start > 0 ? 'commented line' : 'line'
}

export function weightOf(shapes: readonly Shape[]): number {
  return Math.max(...shapes.map((shape) => SHAPES.indexOf(shape)))
}

export function gapBetween(query: GapQuery, above: Shape, below: Shape): number {
  const { parent, line } = query
  const isSame = ({ shapes }: Pair) => shapes[0] === above && shapes[1] === below
  const isAlike = ({ shapes }: Pair) => weightOf(shapes) === weightOf([above, below])
  const isAsDeep = (pair: Pair) => (pair.parent === undefined) === (parent === undefined)
  const own = pairsOf(query.own)
  const pools = [
    own.filter((pair) => pair.parent === parent),
    own.filter(isAsDeep),
    pairsOf(query.other).filter(isAsDeep),
  ]
  const examples = pools
    .flatMap((pool) => [pool.filter(isSame), pool.filter(isAlike)])
    .find((found) => found.length > 0)
  if (!examples) return usualGap(query, SHAPES[weightOf([above, below])]!, pools[0]!)
  // The commonest gap; of equally common ones, the nearest.
  const nearestFirst = examples.toSorted(
    (left, right) => Math.abs(left.line - line) - Math.abs(right.line - line),
  )
  const groups = [...Map.groupBy(nearestFirst, (pair) => pair.gap)]
  return groups.toSorted((left, right) => right[1].length - left[1].length)[0]![0]
}

/** For a pair like none that the file has. `siblings` are the other pairs of its block. */
function usualGap({ name, parent }: GapQuery, shape: Shape, siblings: readonly Pair[]): number {
  const format = formatOf(name)
  if (shape === 'line') return 0
  const isTight = siblings.some(({ gap }) => gap === 0)
  if (format === 'json' || format === 'yaml' || (format === 'toml' && shape !== 'block'))
    return siblings.length === 0 || isTight ? 0 : 1
  if (shape !== 'block') return isTight && parent !== undefined ? 0 : 1
  return format === 'python' && parent === undefined ? 2 : 1
}

/** One call may place many declarations. */
const pairsByFile = new WeakMap<ParsedFile, Pair[]>()

/** The siblings that have only empty lines between them. */
function pairsOf(parsed: ParsedFile | undefined): Pair[] {
  if (!parsed) return []
  const known = pairsByFile.get(parsed)
  if (known) return known
  const { document, declarations } = parsed
  const pairs: Pair[] = []
  for (const [parent, siblings] of Map.groupBy(declarations, (found) => found.parent)) {
    const shapes = siblings.map(({ from, to }) =>
      shapeOf(document.name, document.lines(from, Math.min(to, from + MAX_LINES_JUDGED))),
    )
    for (const [index, { from: line }] of siblings.entries()) {
      const end = siblings[index - 1]?.to
      if (end === undefined || end > line || !document.lines(end, line).every(isBlank)) continue
      pairs.push({ parent, line, shapes: [shapes[index - 1]!, shapes[index]!], gap: line - end })
    }
  }
  pairsByFile.set(parsed, pairs)
  return pairs
}
