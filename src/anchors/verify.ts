/** Turns the anchors that a model sends into lines, or refuses with the rows that it needs to try again. */
import { LineworkError, type ErrorCode } from '../errors.ts'
import type { Settings } from '../settings.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { clip, escapeRegExp } from '../text/words.ts'
import type { AnchorStore } from './anchor-store.ts'
import { positionOf } from './names.ts'
import type { OpenFile } from './show.ts'

/** `"ab"`, `"ab-Qx"` or `["ab", "Qx"]`; an anchor may carry its row's text. */
export type RangeReference = string | readonly string[]

export interface AnchorContext {
  readonly anchorStore: AnchorStore
  readonly settings: Pick<Settings, 'separator' | 'require_line_content'>
  nameOf(path: string): string
  note(text: string): void
}

const ROWS_WHEN_LOST = 20
const MAX_LOOKALIKES = 5
const MAX_USUAL_ANCHOR_LENGTH = 3

export function resolveAnchor(context: AnchorContext, file: OpenFile, reference: string): number {
  const { anchor, text } = parseEnd(context, reference)
  const { name } = file.document
  const position = positionOf(anchor)
  const line = position === undefined ? undefined : file.view.lineOf(position)
  if (line === undefined) throw explainMissing(context, file, anchor, position, text)
  const here = [{ from: line, to: line + 1 }]
  if (text === undefined) {
    if (!context.settings.require_line_content) return line
    throw refusal(
      'BAD_ARGUMENTS',
      `Send anchor ${anchor} with its row's text, as "${anchor}${context.settings.separator}text"; a range as a pair of those.`,
      file,
      here,
    )
  }
  const actual = file.document.line(line)
  if (text === actual) return line
  // Dropped indentation is harmless, unless it makes the quote another line's.
  const twins = linesWith(file, text)
  if (twins.length === 0 && text.trim() === actual.trim()) return line
  throw refusal(
    'ANCHOR_TEXT_MISMATCH',
    `Anchor ${anchor} is line ${line + 1} of ${name}, which does not read ${JSON.stringify(clip(text, 80))}.`,
    file,
    [...here, ...twins],
  )
}

/** When one end fails, the rows around the other are as useful. */
export function resolveEnds(
  context: AnchorContext,
  file: OpenFile,
  ends: readonly string[],
): number[] {
  const outcomes = ends.map((end) => {
    try {
      return resolveAnchor(context, file, end)
    } catch (error) {
      if (error instanceof LineworkError) return error
      throw error
    }
  })
  const failures = outcomes.filter((outcome) => typeof outcome !== 'number')
  const lines = outcomes.filter((outcome) => typeof outcome === 'number')
  if (failures.length === 0) return lines
  const places = [
    ...failures.flatMap((failure) => failure.places),
    ...lines.map((line) => ({ path: file.path, from: line, to: line + 1 })),
  ]
  throw new LineworkError(
    failures[0]!.code,
    failures.map((failure) => failure.message).join('\n'),
    { places },
  )
}

export function splitRange(context: AnchorContext, file: OpenFile, reference: string): string[] {
  const rows = reference.replace(/\r?\n$/, '').split(/\r?\n/)
  if (rows.length > 1) return [rows[0]!, rows.at(-1)!]
  const bare = /^\s*([A-Za-z0-9]+)\s*(?:-|\.\.)\s*([A-Za-z0-9]+.*|\$)$/s.exec(reference)
  if (bare) return [bare[1]!, bare[2]!]
  // "ab|text-Qx|text" can only be split by knowing the first row's text.
  const { anchor, text } = parseEnd(context, reference)
  const line = text === undefined ? undefined : file.view.lineOf(positionOf(anchor) ?? NaN)
  const head = line === undefined ? undefined : `${file.document.line(line)}-`
  if (head === undefined || !text?.startsWith(head)) return [rows[0]!]
  return [anchor + context.settings.separator + head.slice(0, -1), text.slice(head.length)]
}

function parseEnd(
  { settings }: AnchorContext,
  reference: string,
): { anchor: string; text: string | undefined } {
  const match = new RegExp(
    `^\\s*(?:\\d+:)?([A-Za-z0-9]+)(?:${escapeRegExp(settings.separator)}(.*)|\\s*)$`,
    's',
  ).exec(reference)
  return { anchor: match?.[1] ?? reference, text: match?.[2] }
}

function explainMissing(
  context: AnchorContext,
  file: OpenFile,
  anchor: string,
  position: number | undefined,
  text: string | undefined,
): LineworkError {
  const { name } = file.document
  const around = (line: number) => [{ from: line, to: line + 1 }]
  const quoted = linesWith(file, text ?? anchor)
  const guess = quoted.length > 0 ? quoted : [{ from: 0, to: ROWS_WHEN_LOST }]
  const numbered = /^\d+$/.test(anchor)
  if (numbered)
    return refusal(
      'ANCHOR_UNKNOWN',
      `${anchor} is a line number; an anchor is the code at the start of a row.`,
      file,
      around(Math.min(Number(anchor), file.document.lineCount) - 1),
    )
  if (/\W/.test(anchor))
    return refusal(
      'BAD_ARGUMENTS',
      `${JSON.stringify(clip(anchor, 40))} is neither one anchor nor one range, such as "ab-Qx" or "@name". Use an item for each place.`,
      file,
      quoted,
    )
  if (position === undefined || !context.anchorStore.wasIssued(position))
    return refusal(
      'ANCHOR_UNKNOWN',
      `${JSON.stringify(clip(anchor, 40))} is not an anchor that you were shown.${anchor.length > MAX_USUAL_ANCHOR_LENGTH ? ` A name starts with "@".` : ''}`,
      file,
      guess,
    )
  const former = file.view.formerLineOf(position)
  if (former !== undefined)
    return refusal(
      'ANCHOR_STALE',
      `Anchor ${anchor} is stale: its line in ${name} has changed, moved or gone, or cannot be told from a copy.`,
      file,
      around(former),
    )
  const [owner] = context.anchorStore.ownersOf([position])
  if (owner !== undefined && owner !== file.path)
    return refusal(
      'ANCHOR_WRONG_FILE',
      `Anchor ${anchor} belongs to ${context.nameOf(owner)}, not to ${name}.`,
      file,
      guess,
    )
  return refusal(
    'ANCHOR_STALE',
    `Anchor ${anchor} names no line of ${name} that you have been shown.`,
    file,
    guess,
  )
}

/** One call may ask about thousands of anchors. */
const allLines = new WeakMap<OpenFile['document'], readonly string[]>()

function linesWith({ document }: OpenFile, text: string): LineRange[] {
  const lines = allLines.get(document) ?? document.lines()
  allLines.set(document, lines)
  const found: LineRange[] = []
  for (let from = lines.indexOf(text); from !== -1; from = lines.indexOf(text, from + 1))
    if (found.push({ from, to: from + 1 }) === MAX_LOOKALIKES) break
  return found
}

export function totalSize(ranges: readonly LineRange[]): number {
  return ranges.reduce((total, range) => total + sizeOf(range), 0)
}

/** An error that shows these lines of the file. */
export function refusal(
  code: ErrorCode,
  message: string,
  file: OpenFile,
  ranges: readonly LineRange[],
): LineworkError {
  return new LineworkError(code, message, {
    places: ranges.map(({ from, to }) => ({ path: file.path, from, to })),
  })
}
