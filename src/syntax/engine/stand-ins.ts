/**
 * A grammar takes a metavariable for a name, and around a name some code parses otherwise. So the pattern is also read with code
 * of the right sort in the metavariable's place:
 *
 *     $T | None            as   $T[STAND_IN] | None             Python has another tree for `list[str] | None` than for `str | None`
 *     if ($C) { $$$B }     as   if ($C) { $$$B(STAND_IN); }     C# takes `{ name }` for the start of an array
 */
import type { Language } from '../languages.ts'

/** No pattern of a user's holds this name. */
export const STAND_IN = 'lineworkStandIn'

const OPERAND = /\$[A-Z_][A-Z0-9_]*(?=\s*\|[^=])/g
/** All that is between a statement's braces, or its body without braces. */
const LONE_BODY =
  /(?<=(?:\)|\belse|\bdo)\s*\{\s*)\$+[A-Z0-9_]*(?=\s*\})|(?<=^(?:if|for|foreach|while|using|lock)\b.*(?:\)|\belse)\s+)\$[A-Z0-9_]+(?=$|\s+else\b)/gs
const MAX_OPERANDS = 4

/** The further texts to read for a pattern. */
export function withStandIns(language: Language, source: string): string[] {
  if (language === 'csharp' && source.search(LONE_BODY) !== -1)
    return [source.replace(LONE_BODY, `$&(${STAND_IN});`)]
  if (language !== 'python') return []
  // The other tree holds for as long as each operand has brackets.
  return Array.from(source.matchAll(OPERAND).take(MAX_OPERANDS), ({ index: last }) =>
    source.replace(OPERAND, (name, index) => (index <= last ? `${name}[${STAND_IN}]` : name)),
  )
}

export function withoutStandIns(text: string): string {
  return text.replaceAll(`[${STAND_IN}]`, '').replaceAll(`(${STAND_IN});`, '')
}
