/** Applies one file's hunks or binary data to its content, and checks the result against the `index` line. A conflict is thrown. */
import { isAscii, isUtf8 } from 'node:buffer'
import { LineworkError } from '../errors.ts'
import { hasBlobId } from '../system/git/objects.ts'
import { Content } from '../text/content.ts'
import { isBinary, type Document } from '../text/document.ts'
import { identityMap } from '../text/line-map.ts'
import { applyBinaryHunk, hasTextId } from './binary.ts'
import { PatchRefusal } from './conflicts.ts'
import { malformed, rowBytes, type FilePatch } from './model.ts'
import { patchText, type Patched } from './text.ts'

/** Shorter ids match by chance too often to prove anything. */
const MIN_TRUSTED_ID_LENGTH = 7
const ADDS_UTF8 = 'not UTF-8, while the added text is: name its encoding in the `encodings` setting'

export type ContentResult = (Patched & { readonly encoding?: string }) | { readonly skip: string }

export interface PatchTarget {
  readonly name: string
  readonly content: Content
  readonly fuzz: number
  readonly signal?: AbortSignal | undefined
  /** The content as text, if its encoding is known. */
  decode(): Promise<Document | undefined>
}

/**
 * One rule covers encodings. A UTF-8 patch for a file in another known encoding is applied to the file's text. Any other
 * is applied to its bytes, unless that would mix two encodings.
 */
export async function patchContent(file: FilePatch, target: PatchTarget): Promise<ContentResult> {
  const { content } = target
  if (file.binary?.forward) return patchBinary(file, target)
  if (file.hunks.length === 0) return unchanged(content, [])
  if (isBinary(content)) return { skip: 'a text patch for a binary file' }
  const rows = rowBytes(file, ' -+')
  const isFileUtf8 = isUtf8(content.bytes)
  const needsDecoding = isUtf8(rows) && !(isFileUtf8 && isAscii(rows))
  const document = needsDecoding ? await target.decode() : undefined
  if (document && document.encoding !== 'utf-8') {
    const text = new Content(Buffer.from(document.verbatim()))
    const patched = await patchBytes({ ...file, oldId: undefined }, { ...target, content: text })
    const bytes = document.encode(patched.content.bytes.toString())
    return { ...patched, content: new Content(bytes), encoding: document.encoding }
  }
  if (content.bomLength === 2)
    return { skip: 'UTF-16 that is not valid, or the patch is not UTF-8' }
  if (isFileUtf8 && isUtf8(rows)) return patchBytes(file, target)

  const added = rowBytes(file, '+')
  const addsUtf8 = !isFileUtf8 && !isAscii(added) && isUtf8(added)
  if (addsUtf8 && isUtf8(rows)) return { skip: ADDS_UTF8 }
  // A patch that converts the whole file holds both encodings, and leaves one.
  const patched = await patchBytes(file, target)
  if (addsUtf8 && !isUtf8(patched.content.bytes)) return { skip: ADDS_UTF8 }
  const addsLegacy = isFileUtf8 && !isUtf8(added) && !isAscii(content.bytes)
  if (addsLegacy && !matchesId(content, file.oldId))
    return { skip: 'UTF-8, while the added text is not' }
  return patched
}

async function patchBytes(file: FilePatch, target: PatchTarget): Promise<Patched> {
  const { content } = target
  const isOriginal = once(() => matchesId(content, file.oldId))
  const hasOriginalBytes = once(() => isOriginal() && hasBlobId(content.bytes, file.oldId))
  const isResult = () => !hasOriginalBytes() && matchesId(content, file.newId)
  let patched: Patched
  try {
    patched = await patchText(content, file.hunks, { ...target, isOriginal, hasOriginalBytes })
  } catch (error) {
    if (error instanceof PatchRefusal && isResult()) return alreadyPatched(target)
    throw error
  }
  // The hunks fit a second time, but the `index` line shows that this is the result already.
  if (patched.notes.length > 0 && file.oldId !== file.newId && isResult())
    return alreadyPatched(target)
  const mayBeCut = file.mayBeCut && file.newId !== undefined && file.action !== 'delete'
  const startsAsStated = () => file.action === 'create' || isOriginal()
  if (mayBeCut && startsAsStated() && !hasTextId(patched.content.bytes, file.newId)) {
    const problem = `${target.name} would not match its index line, and the patch stops in mid-line, so it was probably cut short.`
    throw malformed(file.patchLine, `${problem} Send all of it, with a newline at its end.`)
  }
  return patched
}

/** Binary data has no context to check, so the `index` line must match on both sides. */
function patchBinary(file: FilePatch, target: PatchTarget): Patched {
  const { name, content } = target
  const isResult = (bytes: Buffer) =>
    file.action === 'delete' ? bytes.length === 0 : hasBlobId(bytes, file.newId)
  if (file.action !== 'create' && !hasBlobId(content.bytes, file.oldId)) {
    if (file.action !== 'delete' && isResult(content.bytes)) return alreadyPatched(target)
    const problem = `${name}: It is not the file that the binary patch was made from.`
    throw new LineworkError('PATCH_CONFLICT', `${problem} Make the patch again.`)
  }
  const bytes = applyBinaryHunk(file.binary!.forward!, content.bytes)
  if (bytes && isResult(bytes)) return { content: new Content(bytes), lineMap: [], notes: [] }
  throw malformed(file.patchLine, `the data for ${name} is damaged. Make the patch again.`)
}

const matchesId = (content: Content, id: string | undefined) =>
  id !== undefined && id.length >= MIN_TRUSTED_ID_LENGTH && hasTextId(content.bytes, id)

const alreadyPatched = ({ content, name }: PatchTarget) =>
  unchanged(content, [`${name} already has the patch's result.`])

function unchanged(content: Content, notes: string[]): Patched {
  return { content, lineMap: identityMap(content.lineCount), notes }
}

function once(check: () => boolean): () => boolean {
  let answer: boolean | undefined
  return () => (answer ??= check())
}
