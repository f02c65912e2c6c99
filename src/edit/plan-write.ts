/** Plans a whole-file write over an existing file, without losing work that the session has not seen. */
import { rowPrefix } from '../anchors/rows.ts'
import type { OpenFile } from '../anchors/show.ts'
import { refusal, totalSize, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import { align } from '../text/align.ts'
import type { Revision } from '../text/builder.ts'
import { Content } from '../text/content.ts'
import { hunksOf, sizeOf, widen, type LineRange } from '../text/line-map.ts'
import { applySplices } from '../text/splice.ts'
import { count } from '../text/words.ts'
import { checkNewText } from './new-text.ts'
import { isNotebook } from './notebook/paths.ts'
import { stripPastedAnchors, type PasteContext } from './pasted.ts'
import { findWarnings } from './warnings.ts'

export interface WriteOptions {
  /** Take the text as it is, even where it looks like pasted rows or holds control characters. */
  readonly exact?: boolean | undefined
  /** As `exact`, and the file becomes the text in UTF-8, whatever its encoding, BOM and endings were. */
  readonly raw?: boolean | undefined
  /** How many lines that the session has not seen are meant to go. */
  readonly lines?: number | undefined
}

/** `remainingTexts` is what the model's context still holds, if the host has shortened it. */
export async function planOverwrite(
  context: PasteContext,
  file: OpenFile,
  given: string,
  { exact, raw, lines }: WriteOptions,
  remainingTexts?: readonly string[],
): Promise<Revision> {
  const { document, view } = file
  const text =
    exact || raw
      ? given
      : stripPastedAnchors(context, file, await checkNewText(context, given, file))
  const revision = raw
    ? relate(document.content, utf8Content(text))
    : inFileStyle(context, file, text)
  const hunks = hunksOf(revision.lineMap, document.lineCount, revision.content.lineCount)
  const dropped = hunks.map((hunk) => hunk.before)
  const unseenDropped = countUnseen(context, file, dropped, remainingTexts)
  const unseen =
    unseenDropped > 0 && onlyReorders(document.content, revision.content) ? 0 : unseenDropped
  const isMeant = unseen > 0 && lines === unseen
  const onPurpose = `To drop ${unseen === 1 ? 'that line' : 'those lines'} on purpose, pass lines: ${unseen}.`
  const isUnread = !view.wasRead && view.unseen({ from: 0, to: document.lineCount }).length > 0
  if (isUnread && !isMeant)
    throw new LineworkError(
      'NOT_READ',
      `${document.name} exists, and you have not read ${isNotebook(file.path) ? 'its JSON. Read it with raw' : 'it. Read it first'}, or edit it.${unseen > 0 ? ` To drop its lines unread, pass lines: ${unseen}.` : ''}`,
    )

  const atRisk = hunks.flatMap((hunk) => [
    ...view.foreign(hunk.before),
    ...(sizeOf(hunk.after) > 0 ? view.unseenDeletions(widen(hunk.before, 1)) : []),
  ])
  if (atRisk.length > 0) {
    throw refusal(
      'FILE_CHANGED',
      `Someone else has changed ${document.name} since you read it, and this write would undo that. Work their change in, or use edit.`,
      file,
      atRisk,
    )
  }

  if (unseen > 0 && !isMeant)
    throw new LineworkError(
      'NOT_SEEN',
      `This write would drop ${count(unseen, 'line')} of ${document.name} that you have not been shown${remainingTexts ? ', or no longer have in your context' : ''}. Use edit, or read the rest. ${onPurpose}`,
    )
  const revised = document.withContent(revision.content)
  for (const { before, after } of raw ? [] : hunks) {
    if (sizeOf(before) > sizeOf(after) && sizeOf(after) > 0)
      findWarnings(document, before, revised.lines(after.from, after.to), revised, after).forEach(
        (warning) => context.note(warning),
      )
  }
  return revision
}

/** Then no line is lost, though the diff has many go. */
function onlyReorders(before: Content, after: Content): boolean {
  if (before.lineCount !== after.lineCount) return false
  const sorted = after.fingerprints.toSorted()
  return before.fingerprints.toSorted().every((fingerprint, index) => fingerprint === sorted[index])
}

function countUnseen(
  { settings }: AnchorContext,
  { document, view }: OpenFile,
  ranges: readonly LineRange[],
  remainingTexts: readonly string[] | undefined,
): number {
  if (!remainingTexts) return totalSize(ranges.flatMap((range) => view.unseen(range)))
  const prefix = rowPrefix(settings.separator)
  const remaining = new Set(
    remainingTexts
      .flatMap((text) => text.split('\n'))
      .flatMap((line) => [line.trim(), line.replace(prefix, '').trim()]),
  )
  const isUnseen = (from: number) =>
    view.unseen({ from, to: from + 1 }).length > 0 || !remaining.has(document.line(from).trim())
  let total = 0
  for (const { from, to } of ranges)
    for (let line = from; line < to; line++) if (isUnseen(line)) total++
  return total
}

export function utf8Content(text: string): Content {
  if (!text.isWellFormed())
    throw new LineworkError(
      'ENCODING',
      'The content holds half a surrogate pair. Send the whole character.',
    )
  return new Content(Buffer.from(text))
}

/** A model sees neither a BOM nor endings, so the file keeps its own, unless the text brings CRLF. */
function inFileStyle(context: AnchorContext, { document }: OpenFile, given: string): Revision {
  const { content } = document
  const text = content.bom ? given.replace(/^\ufeff/, '') : given
  if (!hasCarriageReturn(content) || text.includes('\r\n')) {
    return relate(content, new Content(document.encode(content.bom ? `\ufeff${text}` : text)))
  }
  const lines = text.split('\n')
  const finalNewline = lines.at(-1) === ''
  if (finalNewline) lines.pop()
  const revision = applySplices(document, [
    { from: 0, to: document.lineCount, lines, finalNewline },
  ])
  if (revision.content.equals(content))
    context.note('The file has CRLF endings, and keeps them. To write LF, pass raw: true.')
  return revision
}

function hasCarriageReturn(content: Content): boolean {
  return content.bytes.includes('\r') && (content.bomLength === 2 || content.bytes.includes('\r\n'))
}

function relate(before: Content, content: Content): Revision {
  return { content, lineMap: align(before.fingerprints, content.fingerprints).likely }
}
