/**
 * How much of a matched node its pattern accounts for. ast-grep matches loosely: `var $A = $B` also takes `var a = 1, b = 2;`, and
 * `if ($C) $T` a statement with an `else`. It gives only the whole node, and replacing that would lose the rest.
 */
import type { Node } from './grammars.ts'
import type { Goal, Pattern } from './pattern.ts'

export interface Extent {
  /** The offset at which the pattern's last token ends. */
  readonly end: number
  /** The nodes that nothing in the pattern stands for, before that offset and after it. */
  readonly passed: readonly Node[]
}

/** Undefined if `node` does not have the goal's shape. */
export function extentOf(goal: Goal, node: Node): Extent | undefined {
  if (goal.type === 'one' && (isComment(node) || !(goal.takesTokens || node.isNamed()))) return undefined
  if ('kind' in goal && goal.kind !== node.kind() && goal.kind !== 'ERROR') return undefined
  if (goal.type === 'leaf' && goal.isNamed && goal.text !== node.text()) return undefined
  if (goal.type !== 'branch') return { end: node.range().end.index, passed: [] }

  const candidates = node.children()
  let passed: Node[] = []
  let end = node.range().start.index
  let next = 0
  let inList = false
  for (const child of goal.children) {
    // A list takes the tokens after it along, so `f($$$A, b)` matches `f(b)`.
    if (child.type === 'many' || (inList && child.type === 'leaf' && !child.isNamed)) {
      inList = true
      continue
    }
    let extent: Extent | undefined
    while (!extent) {
      const candidate = candidates[next++]
      if (!candidate) return undefined
      extent = extentOf(child, candidate)
      if (extent || inList) continue
      if (candidate.isNamed() && !isComment(candidate)) return undefined
      passed.push(candidate)
    }
    passed = passed.concat(extent.passed)
    end = extent.end
    inList = false
  }
  return inList ? { end: node.range().end.index, passed } : { end, passed: passed.concat(candidates.slice(next)) }
}

/** ast-grep compares only a node's children, so it takes `20px` for `10px`, and in Python `"b\n"` for `"a\n"`. */
export function withoutLookAlikes({ goal, hasOwnText }: Pattern, nodes: Node[]): Node[] {
  return hasOwnText ? nodes.filter((node) => extentOf(goal, node)) : nodes
}

export function isComment(node: Node): boolean {
  return /comment$|^line_continuation$/.test(String(node.kind()))
}
