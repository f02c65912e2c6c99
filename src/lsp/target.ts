/** Turns "this name on that line" into a position, so that a model never counts columns. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal, resolveAnchor, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'
import type { Position } from '../text/spans.ts'
import { clip, count, escapeRegExp } from '../text/words.ts'
import { languageIdOf } from './catalog.ts'

export interface Target {
  readonly path: string
  readonly document: Document
  /** The last part of a qualified symbol. */
  readonly name: string
  /** It is the whole text of a string literal, so it need not be an identifier. */
  readonly isQuoted: boolean
  /** Where the name begins. There are several where the line repeats it and none was chosen; the first is asked about. */
  readonly positions: readonly Position[]
}

const MAX_LINES_OFFERED = 10
const NAME = /^(?:r#|[#@'])?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$/u
const WORD = String.raw`[\p{ID_Continue}$]`

export function resolveTarget(
  context: AnchorContext,
  file: OpenFile,
  at: string | undefined,
  symbol: string,
): Target {
  const { written, name: last, ordinal, hasQuotes } = parseSymbol(symbol)
  // The @ of a decorator is no part of its name, but that of a Ruby variable is.
  const name = file.path.endsWith('.rb') ? last : last.replace(/^@/, '')
  // Of "def f" or "f(x)", a server would be asked about one word, and the files would be searched for all of it.
  if (name === '' || (!hasQuotes && /[\s()[\]{}<>,;:=*&]/.test(name)))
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

  const text = document.line(line)
  const found = Array.from(text.matchAll(pattern), ({ index }) => index)
  const starts = ordinal ? found.slice(Number(ordinal) - 1, Number(ordinal)) : found
  if (starts[0] !== undefined) {
    const isQuoted = isInQuotes(text, starts[0], starts[0] + written.length)
    const isPrivate =
      /script/.test(languageIdOf(path)) &&
      text[starts[0] + written.length - name.length - 1] === '#'
    const whole = isQuoted ? written : `${isPrivate ? '#' : ''}${name}`
    const positions = starts.map((start) => ({
      line,
      column: Math.max(0, start + written.length - whole.length),
    }))
    return { path, document, name: whole, isQuoted, positions }
  }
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

/** `name` is the last part of what is `written`. Quotes around a symbol are no part of it. */
export function parseSymbol(symbol: string): {
  written: string
  name: string
  ordinal: string | undefined
  hasQuotes: boolean
} {
  const [, given = '', ordinal] = /^(.*?)(?:\(\))?(?:#([1-9]\d*))?$/s.exec(symbol.trim())!
  const written = withoutQuotes(given)
  const hasQuotes = written !== given
  return {
    written,
    name: hasQuotes ? written : written.split(/\.|::|->/).at(-1)!,
    ordinal,
    hasQuotes,
  }
}

/** The new name as the server must be given it. Not every server checks it. */
export function newNameFor({ name, isQuoted }: Target, given: string): string {
  const bare = isQuoted ? withoutQuotes(given) : given
  // Without its #, a private member would become public.
  const newName = !isQuoted && name.startsWith('#') && !bare.startsWith('#') ? `#${bare}` : bare
  if (!(isQuoted ? /^[^'"`\\\p{Cc}]+$/u.test(newName) : isPlainName(name, newName)))
    throw new LineworkError('BAD_ARGUMENTS', '`new_name` must be one plain name.')
  if (name === newName)
    throw new LineworkError('BAD_ARGUMENTS', '`new_name` is the name that it has. Give another.')
  return newName
}

/** A hyphen is allowed only where the old name shows that the language has them. */
function isPlainName(name: string, newName: string): boolean {
  return NAME.test(name.includes('-') ? newName.replaceAll('-', '_') : newName)
}

export function isIdentifier(name: string): boolean {
  return NAME.test(name)
}

export function isInQuotes(text: string, from: number, to: number): boolean {
  return /['"`]/.test(text.charAt(from - 1)) && text[from - 1] === text[to]
}

function withoutQuotes(text: string): string {
  return text.length > 2 && isInQuotes(text, 1, text.length - 1) ? text.slice(1, -1) : text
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
