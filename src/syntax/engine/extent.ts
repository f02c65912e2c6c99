/**
 * How much of a matched node its pattern accounts for. ast-grep matches loosely: `var $A = $B` also takes `var a = 1, b = 2;`, and
 * `if ($C) $T` a statement with an `else`. It gives only the whole node, and replacing that would lose the rest.
 */
import type { Node } from './grammars.ts'
import { isMacroText } from './macros.ts'
import type { Pattern, PatternNode } from './pattern.ts'

export interface Extent {
  /** The offset at which the pattern's last token ends. */
  readonly end: number
  /** The nodes that nothing in the pattern stands for, before that offset and after it. */
  readonly passed: readonly Node[]
}

/** Undefined if `node` does not have the shape's shape. */
function extentOf(shape: PatternNode, node: Node, match: Node): Extent | undefined {
  if (
    shape.type === 'one' &&
    (isComment(node) ||
      isSkippedError(node, shape.name, match) ||
      !(shape.takesTokens || node.isNamed()))
  )
    return undefined
  if ('kind' in shape && shape.kind !== node.kind() && shape.kind !== 'ERROR') return undefined
  if (shape.type === 'leaf' && shape.isNamed && shape.text !== node.text()) return undefined
  if (shape.type !== 'branch') return { end: node.range().end.index, passed: [] }

  const candidates = node.children()
  let passed: Node[] = []
  let end = node.range().start.index
  let next = 0
  /** The names of the lists that are open, and where their candidates begin. */
  let lists: (string | undefined)[] = []
  let listStart = 0
  for (const child of shape.children) {
    // A list takes the tokens after it along, so `f($$$A, b)` matches `f(b)`.
    if (child.type === 'many' && lists.length === 0) listStart = next
    if (child.type === 'many') lists.push(child.name)
    if (child.type === 'many' || (lists.length > 0 && child.type === 'leaf' && !child.isNamed))
      continue
    let extent: Extent | undefined
    while (!extent) {
      const candidate = candidates[next++]
      if (!candidate) return undefined
      extent = extentOf(child, candidate, match)
      if (extent || lists.length > 0) continue
      if (candidate.isNamed() && !isComment(candidate) && candidate.kind() !== 'ERROR')
        return undefined
      passed.push(candidate)
    }
    passed = passed.concat(
      uncaptured(candidates.slice(listStart, lists.length > 0 ? next - 1 : 0), lists, match),
      extent.passed,
    )
    end = extent.end
    lists = []
  }
  if (lists.length > 0)
    return {
      end: node.range().end.index,
      passed: passed.concat(uncaptured(candidates.slice(listStart), lists, match)),
    }
  return { end, passed: passed.concat(candidates.slice(next)) }
}

/** ast-grep steps over code that did not parse, and captures the node after it. */
function isSkippedError(node: Node, name: string | undefined, match: Node): boolean {
  return name !== undefined && node.kind() === 'ERROR' && match.getMatch(name)?.kind() !== 'ERROR'
}

/** ast-grep cuts a node off a list for each token that follows it in the pattern, whether or not the code has that token. */
function uncaptured(
  candidates: readonly Node[],
  lists: readonly (string | undefined)[],
  match: Node,
): Node[] {
  if (candidates.length === 0 || lists.includes(undefined)) return []
  const captured = lists
    .flatMap((name) => match.getMultipleMatches(name!))
    .filter((node) => node.isNamed())
  const listed = candidates.filter((node) => node.isNamed())
  if (listed.length <= captured.length) return []
  const ids = new Set(captured.map((node) => node.id()))
  return listed.filter((node) => !ids.has(node.id()))
}

/** Leaves out macro text, and look-alikes: ast-grep compares only a node's children, so it takes `20px` for `10px`. */
export function trueMatches(
  pattern: Pattern,
  found: readonly Node[],
): { nodes: Node[]; mayBeInMacros: boolean } {
  const { macros = [], code = [] } = Object.groupBy(found, (node) =>
    isMacroText(node) ? 'macros' : 'code',
  )
  return {
    nodes: pattern.isLoose ? code.filter((node) => extentOfMatch(pattern, node)) : code,
    mayBeInMacros: macros.length > 0,
  }
}

/** By the first of the pattern's shapes that the match has. */
export function extentOfMatch({ shapes }: Pattern, match: Node): Extent | undefined {
  for (const shape of shapes) {
    const extent = extentOf(shape, match, match)
    if (extent) return extent
  }
  return undefined
}

export function isComment(node: Node): boolean {
  return /comment$|^line_continuation$/.test(String(node.kind()))
}
