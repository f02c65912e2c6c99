/** Turns "this name on that line" into a position, so that a model never counts columns. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal, resolveAnchor, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'
import type { Position } from '../text/spans.ts'
import { clip, count, escapeRegExp } from '../text/words.ts'

export interface Target {
  readonly path: string
  readonly document: Document
  /** The last part of a qualified symbol. */
  readonly name: string
  /** Where the name begins. There are several where the line repeats it and none was chosen; the first is asked about. */
  readonly positions: readonly Position[]
}

const MAX_LINES_OFFERED = 10
const WORD = String.raw`[\p{ID_Continue}$]`

export function resolveTarget(
  context: AnchorContext,
  file: OpenFile,
  at: string | undefined,
  symbol: string,
): Target {
  const { written, name: last, ordinal } = parseSymbol(symbol)
  // The @ of a decorator is no part of its name, but that of a Ruby variable is.
  const name = file.path.endsWith('.rb') ? last : last.replace(/^@/, '')
  // Of "def f" or "f(x)", a server would be asked about one word, and the files would be searched for all of it.
  if (name === '' || /[\s()[\]{}<>,;:=*&]/.test(name))
    throw new LineworkError(
      'BAD_ARGUMENTS',
      '`symbol` must be the name alone, with no keyword, type or arguments.',
    )
  const { path, document } = file
  const pattern = wordPattern(written)
  const linesWithIt = () =>
    document
      .lines()
      .flatMap((text, from) => (text.search(pattern) === -1 ? [] : [{ from, to: from + 1 }]))
  const quoted = JSON.stringify(clip(written, 80))

  let line: number
  if (at === undefined) {
    const lines = linesWithIt()
    if (lines.length === 0)
      throw new LineworkError(
        'NO_MATCH',
        `${quoted} does not occur in ${document.name}. Check the name and the file.`,
      )
    const offered = lines.slice(0, MAX_LINES_OFFERED)
    if (lines.length > 1)
      throw refusal(
        'AMBIGUOUS_MATCH',
        `${quoted} is on ${lines.length} lines of ${document.name}. Choose one with \`at\`.`,
        file,
        offered,
      )
    line = lines[0]!.from
  } else
    line = /^\s*\d+\s*$/.test(at) ? Number(at) - 1 : resolveAnchor(anchorContext(context), file, at)
  if (line < 0 || line >= document.lineCount)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${document.name} has ${count(document.lineCount, 'line')}, counted from 1. Fix \`at\`.`,
    )

  const found = Array.from(document.line(line).matchAll(pattern), (match) => ({
    line,
    column: match.index + written.length - name.length,
  }))
  const positions = ordinal ? found.slice(Number(ordinal) - 1, Number(ordinal)) : found
  if (positions.length > 0) return { path, document, name, positions }
  const nearest = linesWithIt().toSorted(
    (left, right) => Math.abs(left.from - line) - Math.abs(right.from - line),
  )
  const reason =
    found.length > 0
      ? `has ${quoted} only ${count(found.length, 'time')}`
      : `does not hold ${quoted}`
  throw refusal(
    'NO_MATCH',
    `Line ${line + 1} of ${document.name} ${reason}. Fix \`at\` or \`symbol\`.`,
    file,
    [{ from: line, to: line + 1 }, ...nearest.slice(0, 3)],
  )
}

/** `name` is the last part of what is `written`. */
export function parseSymbol(symbol: string): {
  written: string
  name: string
  ordinal: string | undefined
} {
  const [, written = '', ordinal] = /^(.*?)(?:\(\))?(?:#([1-9]\d*))?$/s.exec(symbol.trim())!
  return { written, name: written.split(/\.|::|->/).at(-1)!, ordinal }
}

export function wordPattern(word: string): RegExp {
  return new RegExp(`(?<!${WORD})${escapeRegExp(word)}(?!${WORD})`, 'gu')
}

/** The symbol is checked against the line, so the row's text need not be quoted too. */
function anchorContext(context: AnchorContext): AnchorContext {
  return {
    anchorStore: context.anchorStore,
    nameOf: context.nameOf,
    note: (text) => context.note(text),
    settings: { ...context.settings, require_line_content: false },
  }
}
