/** Finds `anchor|` prefixes that a model copied from rows into new text, without harming text that only looks like that. */
import { positionOf } from '../anchors/names.ts'
import type { OpenFile } from '../anchors/show.ts'
import type { AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import type { LineRange } from '../text/line-map.ts'
import { count, escapeRegExp } from '../text/words.ts'

/** A line number, a colon and an anchor. */
const MAX_PREFIX_LENGTH = 16

/** Strips prefixes that were plainly pasted, and refuses where it cannot tell. `replaced` are the lines that the text takes over from. */
export function stripPastedAnchors(
  context: AnchorContext,
  { document, view }: OpenFile,
  text: string,
  replaced?: LineRange,
): string {
  const { separator } = context.settings
  const prefix = new RegExp(`^(?:\\d+:)?([A-Za-z0-9]{2,6})${escapeRegExp(separator)}`)
  if (!hasLineStarting(text, prefix, separator)) return text
  const lines = text.split('\n')
  let liveLines: Map<number, number> | undefined
  const suspects = lines.flatMap((line, index) => {
    const match = prefix.exec(line)
    const position = match ? positionOf(match[1]!) : undefined
    if (!match || position === undefined) return []
    const row = (liveLines ??= view.linesByPosition()).get(position)
    return row === undefined && view.formerLineOf(position) === undefined
      ? []
      : [{ index, row, prefix: match[0], rest: line.slice(match[0].length) }]
  })
  if (suspects.length === 0) return text

  const repeatsRow = suspects.some(
    ({ row, rest }) =>
      row !== undefined && rest.trim() !== '' && rest.replace(/\r$/, '') === document.line(row),
  )
  const isInPlace = suspects.some(
    ({ row }) =>
      row !== undefined && replaced !== undefined && row >= replaced.from && row < replaced.to,
  )
  const ownPrefixes = new Set(document.lines().flatMap((line) => prefix.exec(line)?.[0] ?? []))
  // In a file whose own lines start like rows, such a start is ordinary.
  if (
    !repeatsRow &&
    ownPrefixes.size > 0 &&
    (!isInPlace || suspects.every((suspect) => ownPrefixes.has(suspect.prefix)))
  )
    return text
  if (
    ownPrefixes.size > 0
      ? !repeatsRow || suspects.length < lines.filter((line) => line.trim()).length
      : !repeatsRow && !isInPlace
  ) {
    const message = `The new text has a line that starts with "${suspects[0]!.prefix}", an anchor of ${document.name}. Leave anchors out, or pass exact: true if it is meant.`
    throw new LineworkError('PASTED_ANCHORS', message)
  }
  if (lines.some((line) => line.startsWith(`-${separator}`) || /^\(line \d+, cut\)/.test(line))) {
    throw new LineworkError(
      'PASTED_ANCHORS',
      'The new text is pasted rows, some of them cut or removed ones. Send the text itself, or edit by anchor.',
    )
  }
  // Whatever else a result puts between rows came along with them.
  const heading = new RegExp(
    `^(?:(?:${escapeRegExp(document.name)})?:\\d+(?:-\\d+)?(?: of \\d+)?|\\(More: offset \\d+\\))\\r?$`,
  )
  const rests = new Map(suspects.map(({ index, rest }) => [index, rest]))
  context.note(`Removed the pasted anchor from ${count(suspects.length, 'line')} of your text.`)
  return lines
    .flatMap((line, index) => rests.get(index) ?? (heading.test(line) ? [] : line))
    .join('\n')
}

/** Looks only just before each separator, which in a long text is far quicker than splitting it. */
function hasLineStarting(text: string, prefix: RegExp, separator: string): boolean {
  for (let at = text.indexOf(separator); at !== -1; at = text.indexOf(separator, at + 1)) {
    const lead = text.slice(Math.max(0, at - MAX_PREFIX_LENGTH), at + separator.length)
    if (prefix.test(lead.slice(lead.lastIndexOf('\n') + 1))) return true
  }
  return false
}
