/** Finds `anchor|` prefixes that a model copied from rows into new text, without harming text that only looks like that. */
import { positionOf } from '../anchors/names.ts'
import { rowPrefix } from '../anchors/rows.ts'
import type { OpenFile } from '../anchors/show.ts'
import type { AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import { commonHead } from '../text/align.ts'
import type { LineRange } from '../text/line-map.ts'
import { count, escapeRegExp } from '../text/words.ts'
import { indentationOf, isBlank } from './indent.ts'

/** A line that starts with an anchor and this much of its row's text is a changed copy of the row. */
const MIN_SHARED_LENGTH = 6
const MAX_FILES_COMPARED = 20

export interface PasteContext extends AnchorContext {
  tryOpen(path: string): Promise<OpenFile | undefined>
}

/** A line that starts like a row, with an anchor that the session was given. */
interface Suspect {
  readonly index: number
  readonly position: number
  /** What stands before the prefix, where the rows were indented as they were pasted. */
  readonly indentation: string
  readonly prefix: string
  readonly rest: string
}

/** Refuses text that holds rows of any file that the session has been shown. `remedy` ends the message. */
export async function requireNoPastedRows(
  context: PasteContext,
  text: string,
  remedy = 'Leave anchors out.',
): Promise<void> {
  const found = await findPastedRow(context, text)
  if (found) throw pastedError(found.suspect, remedy)
}

/** Strips rows of files other than `target`, and refuses where it cannot tell. `stripPastedAnchors` does the target's own. */
export async function stripRowsOfOtherFiles(
  context: PasteContext,
  text: string,
  target?: OpenFile,
): Promise<string> {
  const found = await findPastedRow(context, text, target)
  if (!found) return text
  if (!found.source) throw pastedError(found.suspect)
  const stripped = stripPastedAnchors(context, found.source, text)
  return stripped === text ? text : stripRowsOfOtherFiles(context, stripped, target)
}

/** `source` is set where a line repeats a row exactly. */
async function findPastedRow(
  context: PasteContext,
  text: string,
  except?: OpenFile,
): Promise<{ suspect: Suspect; source?: OpenFile } | undefined> {
  const all = findSuspects(context, text)
  const suspects = except && all.length > 0 ? partition(all, except).others : all
  if (suspects.length === 0) return undefined
  let similar: Suspect | undefined
  const owners = context.anchorStore.ownersOf(suspects.map((suspect) => suspect.position))
  for (const path of owners.slice(0, MAX_FILES_COMPARED)) {
    const source = await context.tryOpen(path)
    if (!source) continue
    for (const { row, ...suspect } of partition(suspects, source).own) {
      if (row === undefined) continue
      const [typed, actual] = [suspect.rest.trim(), source.document.line(row).trim()]
      if (typed !== '' && typed === actual) return { suspect, source }
      if (commonHead(typed, actual) >= MIN_SHARED_LENGTH) similar ??= suspect
    }
  }
  // Anchors come in a scrambled order, so two that follow each other are no chance, even if their lines are gone.
  similar ??= suspects.find(({ index, position }, at) => {
    const next = suspects[at + 1]
    return next?.index === index + 1 && next.position === position + 1
  })
  return similar && { suspect: similar }
}

/** Looks only at the lines that hold the separator, which in a long text is far quicker than splitting it. */
function findSuspects(
  { settings: { separator }, anchorStore }: AnchorContext,
  text: string,
): Suspect[] {
  const prefix = rowPrefix(separator)
  const suspects: Suspect[] = []
  const counted = { offset: 0, lines: 0 }
  for (let at = text.indexOf(separator); at !== -1;) {
    const start = text.lastIndexOf('\n', at) + 1
    const end = text.indexOf('\n', at)
    at = end === -1 ? -1 : text.indexOf(separator, end)
    const line = text.slice(start, end === -1 ? undefined : end)
    const indentation = indentationOf(line)
    const row = line.slice(indentation.length)
    const match = prefix.exec(row)
    const position = match ? positionOf(match[1]!) : undefined
    if (!match || position === undefined || !anchorStore.wasIssued(position)) continue
    counted.lines += text.slice(counted.offset, start).split('\n').length - 1
    counted.offset = start
    const rest = row.slice(match[0].length)
    suspects.push({ index: counted.lines, position, indentation, prefix: match[0], rest })
  }
  return suspects
}

/** The suspects whose anchors are or were this file's, with the lines of the live ones; and the rest. */
function partition(suspects: readonly Suspect[], { view }: OpenFile) {
  const liveLines = view.linesByPosition()
  const { own = [], others = [] } = Object.groupBy(suspects, ({ position }) =>
    liveLines.has(position) || view.formerLineOf(position) !== undefined ? 'own' : 'others',
  )
  return {
    own: own.map((suspect) => Object.assign({ row: liveLines.get(suspect.position) }, suspect)),
    others,
  }
}

function pastedError(
  { prefix }: Suspect,
  remedy = 'Leave anchors out, or pass exact: true if it is meant.',
): LineworkError {
  return new LineworkError(
    'PASTED_ANCHORS',
    `The new text has a line that starts with "${prefix}", an anchor that you were shown. ${remedy}`,
  )
}

/** Strips prefixes that were plainly pasted, and refuses where it cannot tell. `replaced` are the lines that the text takes over from. */
export function stripPastedAnchors(
  context: AnchorContext,
  file: OpenFile,
  text: string,
  replaced?: LineRange,
): string {
  const found = findSuspects(context, text)
  const suspects = found.length > 0 ? partition(found, file).own : []
  if (suspects.length === 0) return text
  const { document } = file
  const { separator } = context.settings
  const prefix = rowPrefix(separator)
  const lines = text.split('\n')

  const repeatsRow = suspects.some(
    ({ row, rest }) =>
      row !== undefined && rest.trim() !== '' && rest.trim() === document.line(row).trim(),
  )
  const isInPlace = suspects.some(
    ({ row }) =>
      row !== undefined && replaced !== undefined && row >= replaced.from && row < replaced.to,
  )
  // Indented code often starts like that by chance, as flags and patterns do.
  if (!repeatsRow && !isInPlace && suspects.every(({ indentation }) => indentation)) return text
  const ownPrefixes = new Set(
    document.lines().flatMap((line) => prefix.exec(line.trimStart())?.[0] ?? []),
  )
  // In a file whose own lines start like rows, such a start is ordinary.
  if (
    !repeatsRow &&
    ownPrefixes.size > 0 &&
    (!isInPlace || suspects.every((suspect) => ownPrefixes.has(suspect.prefix)))
  )
    return text
  const isPlain =
    ownPrefixes.size > 0
      ? repeatsRow && suspects.length >= lines.filter((line) => line.trim()).length
      : repeatsRow || isInPlace
  if (!isPlain) throw pastedError(suspects[0]!)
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
  const rests = new Map(
    suspects.map(({ index, indentation, rest }) => [
      index,
      isBlank(rest) ? rest : indentation + rest,
    ]),
  )
  context.note(`Removed the pasted anchor from ${count(suspects.length, 'line')} of your text.`)
  return lines
    .flatMap((line, index) => rests.get(index) ?? (heading.test(line) ? [] : line))
    .join('\n')
}
