/**
 * The top-level declarations around a change. If they parse by themselves both before and after it, the change has swapped whole
 * declarations for whole declarations, and the rest of the file need not be parsed.
 */
import type { Document } from '../text/document.ts'
import type { Hunk } from '../text/line-map.ts'
import type { Format } from './languages.ts'

/** The others are one declaration a file, or have no top level that a line shows. */
const FLAT_LANGUAGES: ReadonlySet<Format> = new Set([
  'typescript',
  'tsx',
  'javascript',
  'python',
  'go',
  'rust',
  'c',
  'cpp',
])
const TOP_LEVEL_LINE = /^(?!(?:else|elif|except|finally|catch|while)\b)[A-Za-z_@]/
/** Lines that look top-level may be the inside of a long string or comment, which these could end. */
const LONG_QUOTE = /`|"""|'''|\/\*|\*\/|\$\{|"#|\)\w*"/
const MAX_EDGE_DISTANCE = 2000

export interface Window extends Hunk {
  /** No changed line could end a string or a comment around the window. */
  readonly isSelfContained: boolean
}

export function windowAround(
  language: Format,
  before: Document,
  after: Document,
  hunks: readonly Hunk[],
): Window | undefined {
  const [first, last] = [hunks[0], hunks.at(-1)]
  if (!first || !last || !FLAT_LANGUAGES.has(language)) return undefined
  const edge = (start: number, step: 1 | -1) => {
    for (let line = start; Math.abs(line - start) < MAX_EDGE_DISTANCE; line += step) {
      if (line <= 0 && step < 0) return 0
      if (line >= after.lineCount || TOP_LEVEL_LINE.test(after.line(line))) return line
    }
    return undefined
  }
  // The line below the change is taken in too, since the change may run on into it.
  const from = edge(first.after.from - 1, -1)
  const to = edge(Math.min(last.after.to + 1, after.lineCount), 1)
  if (from === undefined || to === undefined) return undefined
  const isSelfContained = !hunks.some((hunk) =>
    LONG_QUOTE.test(
      before.text(hunk.before.from, hunk.before.to) + after.text(hunk.after.from, hunk.after.to),
    ),
  )
  return {
    before: { from, to: to + before.lineCount - after.lineCount },
    after: { from, to },
    isSelfContained,
  }
}
