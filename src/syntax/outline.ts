import type { LineRange } from '../text/line-map.ts'
import type { Declaration } from './declaration.ts'
import type { ParsedFile } from './declarations.ts'
import { languageOf } from './languages.ts'

/** The lines that a declaration takes up, and the `rows` that stand for it. */
export interface OutlineEntry extends LineRange {
  readonly rows: readonly number[]
}

const MAX_KEY_DEPTH = 1
const IMPORT = /=\s*(?:require\(|await import\()/

/** The declarations that give a file its shape, one to a line. Fields, locals and inner keys are part of the body that is folded. */
export function outlineOf({ document, declarations }: ParsedFile): OutlineEntry[] {
  const givesShape = ({ kind, depth, to, line, isLocal }: Declaration) => {
    if (kind === 'key') return depth === 0 || (depth <= MAX_KEY_DEPTH && to - line > 1)
    if (kind === 'variable' && IMPORT.test(document.line(line))) return false
    return !isLocal && kind !== 'member'
  }
  // Python says by a decorator what a method is: a property, its setter, or static.
  const showsDecorators = languageOf(document.name) === 'python'
  const decoratorsOf = ({ from, line }: Declaration) =>
    document
      .lines(from, line)
      // A second `@click.option(` says nothing new.
      .flatMap((text, index, all) =>
        /^\s*@/.test(text) && all.indexOf(text) === index ? from + index : [],
      )
  return declarations
    .filter(givesShape)
    .toSorted((left, right) => left.line - right.line)
    .filter(({ line }, index, sorted) => line !== sorted[index - 1]?.line)
    .map((declaration) => ({
      from: declaration.from,
      to: declaration.to,
      rows: [...(showsDecorators ? decoratorsOf(declaration) : []), declaration.line],
    }))
}
