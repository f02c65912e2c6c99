import type { Document } from '../text/document.ts'
import type { Declaration } from './declarations.ts'

/** One row of an outline: the zero-based line that names a declaration, and the lines that the declaration takes up. */
export type OutlineEntry = Pick<Declaration, 'line' | 'from' | 'to'>

const MAX_KEY_DEPTH = 1
const IMPORT = /=\s*(?:require\(|await import\()/

/** The declarations that give a file its shape, one to a line. Fields and inner keys are part of the body that is folded. */
export function outlineOf(
  document: Document,
  declarations: readonly Declaration[],
): OutlineEntry[] {
  const shapes = declarations.filter(({ kind, depth, from, to }) =>
    kind === 'key' ? depth === 0 || (depth <= MAX_KEY_DEPTH && to - from > 1) : kind !== 'member',
  )
  return shapes
    .toSorted((left, right) => left.line - right.line)
    .filter(
      ({ line, kind }, index, sorted) =>
        line !== sorted[index - 1]?.line &&
        !(kind === 'variable' && IMPORT.test(document.line(line))),
    )
}
