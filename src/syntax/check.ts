/** Finds the syntax errors that a change introduces. */
import { isNotebook } from '../edit/notebook/paths.ts'
import type { Document } from '../text/document.ts'
import {
  firstIndex,
  hunksOf,
  positionAfter,
  sizeOf,
  type Hunk,
  type LineRange,
  type MatchedRun,
} from '../text/line-map.ts'
import { unmatched } from '../text/unmatched.ts'
import { count, lineLabel } from '../text/words.ts'
import type { ParseError } from './engine/parse-errors.ts'
import { findJsonErrors, MAX_JSON_ERRORS } from './json.ts'
import { formatOf, languageOfText, type Language } from './languages.ts'
import { runJob } from './pool.ts'
import { windowAround } from './window.ts'

/** Of the text that is parsed for one file, and for all the files of one change. */
export const MAX_CHECKED_BYTES = 512 * 1024
/** A trip to the parser's process costs about as much as parsing this many bytes. */
const MIN_COST = 4096
const MAX_CHECK_MS = 5000
const MAX_WHOLE_CHECK_MS = 30_000
const MAX_JSON_BYTES = 8 * 1024 * 1024
const MAX_ERRORS_TOLD = 3
/** Their grammars know no macros, templates or newer syntax, and so reject many valid files. Any grammar rejects a few, which only a new file shows. */
const UNSURE: ReadonlySet<string> = new Set(['c', 'cpp', 'csharp', 'css', 'html'])
/** Of Helm, Jinja, ERB and their like: such a file is not YAML or HTML until it is filled in. */
const TEMPLATE_TAG = /(?<!\$)\{[{%]|<[%?]/
/** Their braces can be counted without a grammar: they have no regex literals, and few strings of many lines. */
const BRACED = /^(?:c|cpp|csharp|java|go|css)$/
const BRACE_OR_QUOTE =
  /[{}]|\/\/.*|\/\*[^]*?(?:\*\/|$)|"""[^]*?(?:"""|$)|`[^`]*`?|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/g

export interface SyntaxProblem {
  readonly message: string
  /** The first ones, with zero-based lines of the new text. */
  readonly errors: readonly { line: number; what: string }[]
  readonly total: number
}

export interface CheckOptions {
  /** What is left to parse for the whole change, and how many files there was too little for. Without it, every file is parsed whole. */
  readonly allowance?: { bytes: number; unchecked: number }
  /** In place of the one that the file's name gives. */
  readonly language?: Language
}

/** `lineMap` maps the lines of `before` to those of `after`. Errors that the file already had get no report. */
export async function findNewSyntaxProblem(
  before: Document | undefined,
  after: Document,
  lineMap: readonly MatchedRun[],
  options: CheckOptions,
): Promise<SyntaxProblem | undefined> {
  const named = options.language ?? (isNotebook(after.name) ? 'json' : formatOf(after.name))
  if (!named || named === 'markdown') return undefined
  const hunks = hunksOf(lineMap, before?.lineCount ?? 0, after.lineCount)
  if (named !== 'json')
    return checkCode(
      named === 'c' && !options.language ? languageOfText(after.name, after.text())! : named,
      { before, after, hunks },
      options,
    )

  if (after.content.bytes.length > MAX_JSON_BYTES) return undefined
  const parseErrors = await findJsonErrors(after.name, after.text())
  const old =
    before && parseErrors.length > 0 ? await findJsonErrors(after.name, before.text()) : []
  // Past the last error that was counted, nobody knows which are old.
  if (old.length === MAX_JSON_ERRORS) return undefined
  const opening =
    old.length > 0
      ? `New syntax error in ${after.name}`
      : `Syntax error: ${after.name} is ${before ? 'no longer' : 'not'} valid JSON`
  // What follows the first error is mostly its echo.
  return tell(opening, newErrors(old, parseErrors, hunks).slice(0, 1), { after, hunks })
}

interface Change {
  readonly before: Document | undefined
  readonly after: Document
  readonly hunks: readonly Hunk[]
}

async function checkCode(
  language: Language | 'toml',
  { before, after, hunks }: Change,
  { allowance }: CheckOptions,
): Promise<SyntaxProblem | undefined> {
  if (before && hunks.length === 0) return undefined
  const errorsOf = (...texts: string[]) =>
    runJob(
      'findParseErrors',
      { format: language, texts },
      { timeoutMs: allowance ? MAX_CHECK_MS : MAX_WHOLE_CHECK_MS },
    )
  const report = (parseErrors: readonly ParseError[]) =>
    tell(
      `${UNSURE.has(language) || !before ? 'Possible new' : 'New'} syntax error in ${after.name}`,
      parseErrors,
      { after, hunks },
    )
  const size = after.content.bytes.length
  const isTooLarge = allowance !== undefined && size > MAX_CHECKED_BYTES

  const window = before && allowance ? windowAround(language, before, after, hunks) : undefined
  const windowSize = window
    ? bytesIn(before!, window.before) + bytesIn(after, window.after)
    : Infinity
  if (window && (isTooLarge || (window.isSelfContained && windowSize < size))) {
    if (!spend(allowance, windowSize)) return undefined
    const [old, parseErrors] = await errorsOf(
      before!.text(window.before.from, window.before.to),
      after.text(window.after.from, window.after.to),
    )
    if (old!.length === 0 && parseErrors!.length === 0) return undefined
    // Cut out of its file, a window may well not parse. So it is believed only where the file cannot be asked.
    const { from } = window.after
    if (size > allowance!.bytes)
      return old!.length === 0
        ? report(
            parseErrors!.map((parseError) => ({
              ...parseError,
              from: parseError.from + from,
              to: parseError.to + from,
            })),
          )
        : undefined
  }

  if (!spend(allowance, size)) return undefined
  const text = after.text()
  if ((language === 'yaml' || language === 'html') && TEMPLATE_TAG.test(text)) return undefined
  const [parseErrors] = await errorsOf(text)
  if (parseErrors!.length === 0 || !before) return report(parseErrors!)
  if (allowance && before.content.bytes.length > 2 * MAX_CHECKED_BYTES) return undefined
  const [old = []] = await errorsOf(before.text())
  const fresh = newErrors(old, parseErrors!, hunks)
  const surplus =
    fresh.length === 0 && BRACED.test(language) && braceSurplus(before.text()) === 0
      ? braceSurplus(text)
      : 0
  if (surplus === 0) return report(fresh)
  // Where the grammar was lost already, as it is among macros, a lost brace brings no new error.
  const { from } = (
    hunks.find(
      (hunk) =>
        braceSurplus(before.text(hunk.before.from, hunk.before.to)) !==
        braceSurplus(after.text(hunk.after.from, hunk.after.to)),
    ) ?? hunks[0]!
  ).after
  const what = `the braces no longer pair up (${Math.abs(surplus)} \`${surplus > 0 ? '{' : '}'}\` too many)`
  return tell(`Possible new syntax error in ${after.name}`, [{ from, to: from + 1, what }], {
    after,
    hunks,
  })
}

/** How many more `{` than `}` there are outside comments and quotes. */
function braceSurplus(text: string): number {
  let surplus = 0
  for (const [token] of text.matchAll(BRACE_OR_QUOTE))
    surplus += Number(token === '{') - Number(token === '}')
  return surplus
}

function spend(allowance: CheckOptions['allowance'], bytes: number): boolean {
  if (!allowance) return true
  const cost = Math.max(bytes, MIN_COST)
  const isAffordable = cost <= allowance.bytes
  if (isAffordable) allowance.bytes -= cost
  else if (cost <= MAX_CHECKED_BYTES) allowance.unchecked++
  return isAffordable
}

function bytesIn({ content }: Document, { from, to }: LineRange): number {
  return content.starts[to]! - content.starts[from]!
}

/**
 * An old error accounts for one in the same place: its line, or the new lines that replaced its line. The parser's recovery can also
 * move an error, so one that has left an untouched line, or that has an equal elsewhere, accounts for one too.
 */
function newErrors(
  old: readonly ParseError[],
  parseErrors: readonly ParseError[],
  hunks: readonly Hunk[],
): readonly ParseError[] {
  const hunkAt = (side: 'before' | 'after', line: number) => {
    const hunk = hunks[firstIndex(hunks.length, (index) => hunks[index]![side].to > line)]
    return hunk && hunk[side].from <= line ? hunk : undefined
  }
  return unmatched(old, parseErrors, [
    [
      (parseError) => `${positionAfter(hunks, parseError.from)} ${parseError.what}`,
      (parseError) =>
        `${hunkAt('after', parseError.from)?.after.from ?? parseError.from} ${parseError.what}`,
    ],
    [
      (parseError) => hunkAt('before', parseError.from) ?? positionAfter(hunks, parseError.from),
      (parseError) => hunkAt('after', parseError.from) ?? parseError.from,
    ],
    [(parseError) => parseError.what],
    [(parseError) => !hunkAt('before', parseError.from), () => true],
  ])
}

function tell(
  opening: string,
  parseErrors: readonly ParseError[],
  { after, hunks }: Omit<Change, 'before'>,
): SyntaxProblem | undefined {
  if (parseErrors.length === 0) return undefined
  const lastLine = Math.max(0, after.lineCount - 1)
  const told = parseErrors.slice(0, MAX_ERRORS_TOLD).map((parseError) => {
    const from = Math.min(parseError.from, lastLine)
    // One lost bracket can make the parser give up on all that surrounds it. Where that begins says little, but the change does.
    const cause =
      sizeOf(parseError) > 1
        ? hunks.find((hunk) => hunk.after.from > from && hunk.after.from <= parseError.to)
        : undefined
    const line = Math.min(cause?.after.from ?? from, lastLine)
    return {
      line,
      what: cause ? 'the code around this change does not parse' : parseError.what,
      text: cause
        ? `lines ${lineLabel(from, parseError.to)} do not parse after the change at line ${line + 1}`
        : `line ${line + 1}: ${parseError.what}`,
    }
  })
  const more =
    parseErrors.length > told.length
      ? `; and ${count(parseErrors.length - told.length, 'more place')}`
      : ''
  return {
    message: `${opening}, ${told.map(({ text }) => text).join('; ')}${more}.`,
    errors: told.map(({ line, what }) => ({ line, what })),
    total: parseErrors.length,
  }
}
