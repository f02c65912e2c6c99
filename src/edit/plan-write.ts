/** Plans a whole-file write over an existing file, without losing work that the session has not seen. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal, type AnchorContext } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import { align } from '../text/align.ts'
import type { Revision } from '../text/builder.ts'
import { Content } from '../text/content.ts'
import { hunksOf, sizeOf, widen } from '../text/line-map.ts'
import { applySplices } from '../text/splice.ts'
import { count } from '../text/words.ts'
import { stripPastedAnchors } from './pasted.ts'
import { findWarnings } from './warnings.ts'

/** With `exact`, nothing is taken for a pasted anchor. With `raw` too, and the file becomes `text` in UTF-8, whatever its encoding, BOM and endings were. */
export function planOverwrite(
  context: AnchorContext,
  file: OpenFile,
  text: string,
  { exact = false, raw = false },
): Revision {
  const { document, view } = file
  const whole = { from: 0, to: document.lineCount }
  if (!view.wasRead && view.unseen(whole).length > 0)
    throw new LineworkError(
      'NOT_READ',
      `${document.name} exists, and you have not read it. Read it first, or edit it.`,
    )

  const revision = raw
    ? relate(document.content, utf8Content(text))
    : inFileStyle(context, file, exact ? text : stripPastedAnchors(context, file, text))
  const hunks = hunksOf(revision.lineMap, document.lineCount, revision.content.lineCount)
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

  const unseen = hunks
    .flatMap((hunk) => view.unseen(hunk.before))
    .reduce((total, range) => total + sizeOf(range), 0)
  if (unseen > 0)
    context.note(
      `This write dropped ${count(unseen, 'line')} that you had not been shown. If that was not meant, undo.`,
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
