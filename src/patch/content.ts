/** Applies one file's hunks or binary data to its content, without ever mixing encodings. */
import { isAscii, isUtf8 } from 'node:buffer'
import { LineworkError } from '../errors.ts'
import type { Revision } from '../text/builder.ts'
import { Content } from '../text/content.ts'
import { isBinary, type Document } from '../text/document.ts'
import { identityMap, type LineMap } from '../text/line-map.ts'
import { count } from '../text/words.ts'
import { applyBinaryHunk, hasBlobId } from './binary.ts'
import { hunkConflict, type Conflict } from './conflicts.ts'
import { rowBytes, toBytes, type FilePatch, type PatchHunk } from './model.ts'
import { LineIndex } from './place/line-index.ts'
import { placeHunks, shiftOf, type Placement } from './place/place.ts'
import { rewrite } from './rewrite.ts'

const BOM = '\xef\xbb\xbf'
const MAX_SEARCHED_CONFLICTS = 12
/** Each search for a failed hunk's likeliest place reads the whole file. */
const MAX_SEARCHED_LINES = 500_000
/** Shorter ids match by chance too often to vouch for a file. */
const MIN_TRUSTED_ID_LENGTH = 7

export type Outcome =
  | {
      readonly kind: 'patched'
      readonly revision: Revision
      readonly notes: readonly string[]
      readonly encoding?: string
    }
  | { readonly kind: 'skipped'; readonly reason: string }
  | { readonly kind: 'failed'; readonly conflicts: readonly Conflict[] }

export interface Target {
  readonly name: string
  readonly content: Content
  /** The content as text, if its encoding is known. Asked only where it may not be UTF-8. */
  decode(): Promise<Document | undefined>
}

const unchanged = (content: Content, notes: string[] = []): Outcome => ({
  kind: 'patched',
  revision: { content, lineMap: identityMap(content.lineCount) },
  notes,
})

export async function patchContent(
  file: FilePatch,
  target: Target,
  fuzz: number,
): Promise<Outcome> {
  const { content, name } = target
  if (file.binary) return patchBinary(file, target)
  if (file.hunks.length === 0) return unchanged(content)
  if (isBinary(content)) return { kind: 'skipped', reason: 'a text patch for a binary file' }
  let isKnown: boolean | undefined
  const isOriginal = () => (isKnown ??= matchesBlobId(file.oldId, content))
  const added = rowBytes(file, '+')
  const isLegacy = !isUtf8(content.bytes)
  const quoted = rowBytes(file, ' -')

  const document =
    (isLegacy || !isAscii(added) || !isAscii(quoted)) && isUtf8(added) && isUtf8(quoted)
      ? await target.decode()
      : undefined
  if (document && document.encoding !== 'utf-8') {
    const outcome = patchText(file, name, Buffer.from(document.verbatim()), fuzz, () => false)
    if (outcome.kind !== 'patched') return outcome
    return {
      ...outcome,
      encoding: document.encoding,
      revision: {
        ...outcome.revision,
        content: new Content(document.encode(outcome.revision.content.bytes.toString())),
      },
    }
  }
  if (content.bomLength === 2)
    return {
      kind: 'skipped',
      reason: 'a patch that is not UTF-8 for a file that is not valid UTF-16',
    }
  const mixes: Outcome = {
    kind: 'skipped',
    reason: 'not UTF-8, while the added text is: name its encoding in the `encodings` setting',
  }
  const addsUtf8 = isLegacy && !isAscii(added) && isUtf8(added)
  if (addsUtf8 && isUtf8(quoted)) return mixes

  const outcome = patchText(file, name, content.bytes, fuzz, isOriginal)
  if (outcome.kind === 'failed' && matchesBlobId(file.newId, content))
    return unchanged(content, [`${name} already has the patch's result.`])
  if (outcome.kind !== 'patched') return outcome
  const { bytes } = outcome.revision.content
  if (addsUtf8 && !isUtf8(bytes)) return mixes
  if (!isLegacy && !isUtf8(added) && !isAscii(content.bytes) && !isOriginal())
    return { kind: 'skipped', reason: 'UTF-8, while the added text is not' }
  // The hunks fit a second time, but the `index` line shows that this is the result already.
  if (file.oldId !== file.newId && outcome.notes.length > 0 && matchesBlobId(file.newId, content))
    return unchanged(content, [`${name} already has the patch's result.`])
  return outcome
}

const matchesBlobId = (id: string | undefined, content: Content) =>
  id !== undefined && id.length >= MIN_TRUSTED_ID_LENGTH && hasBlobId(content.bytes, id)

function patchText(
  file: FilePatch,
  name: string,
  bytes: Buffer,
  fuzz: number,
  isOriginal: () => boolean,
): Outcome {
  const whole = bytes.toString('latin1')
  const { mark, hunks } = settleBom(whole, file.hunks, isOriginal)
  const lineIndex = new LineIndex(whole.slice(mark.length))
  let placements: Placement[]
  try {
    placements = placeHunks(lineIndex, hunks, { fuzz, isOriginal })
  } catch (error) {
    if (!(error instanceof LineworkError)) throw error
    return failed(file, name, error.message, error.code)
  }
  const failures = placements
    .filter(({ verdict }) => !('fit' in verdict))
    .toSorted((left, right) => left.number - right.number)
  if (failures.length > 0) {
    const fresh = new LineIndex(lineIndex.text)
    const searched = Math.min(MAX_SEARCHED_CONFLICTS, MAX_SEARCHED_LINES / lineIndex.lineCount)
    return {
      kind: 'failed',
      conflicts: failures.map((placement, index) =>
        hunkConflict(name, fresh, placement, index < searched),
      ),
    }
  }
  const toApply = placements.flatMap(({ hunk, verdict }) =>
    verdict.kind === 'apply' ? [{ rows: hunk.rows, fit: verdict.fit }] : [],
  )
  const { text, lineMap } = rewrite(lineIndex, toApply, isOriginal)
  const content = new Content(toBytes(mark + text))
  return {
    kind: 'patched',
    revision: {
      content,
      lineMap: whole === BOM || mark + text === BOM ? [] : dropMovedBom(lineMap, hunks),
    },
    notes: placements.flatMap((placement) => remarkOn(name, placement)),
  }
}

/** To git a BOM is part of the first line. A patch that does not mention one leaves the file's alone, and one that the file lacks is not added. */
function settleBom(
  text: string,
  hunks: readonly PatchHunk[],
  isOriginal: () => boolean,
): { mark: string; hunks: readonly PatchHunk[] } {
  const [first, ...rest] = hunks
  const opensWithBom = (otherSign: string) =>
    first!.rows.find((row) => row[0] !== otherSign)?.startsWith(BOM, 1) === true
  if (text.startsWith(BOM))
    return { mark: opensWithBom('+') || opensWithBom('-') || isOriginal() ? '' : BOM, hunks }
  if (!opensWithBom('+') || text.includes(BOM)) return { mark: '', hunks }
  return {
    mark: '',
    hunks: [
      {
        ...first!,
        rows: first!.rows.map((row) =>
          row.startsWith(BOM, 1) ? row[0] + row.slice(1 + BOM.length) : row,
        ),
      },
      ...rest,
    ],
  }
}

/** To us a BOM belongs to no line, so a line that carries one to or from the top does not stay the same line. */
function dropMovedBom(lineMap: LineMap, hunks: readonly PatchHunk[]): LineMap {
  if (!hunks[0]!.rows.some((row) => row.startsWith(` ${BOM}`))) return lineMap
  return lineMap
    .map((run) =>
      (run.before === 0) === (run.after === 0)
        ? run
        : { before: run.before + 1, after: run.after + 1, count: run.count - 1 },
    )
    .filter((run) => run.count > 0)
}

function remarkOn(name: string, placement: Placement): string[] {
  const { hunk, number, verdict } = placement
  if (!('fit' in verdict)) return []
  const subject = `${name}: ${hunk.isPart ? 'a part of ' : ''}hunk ${number}`
  const { from, misses, loose } = verdict.fit
  if (verdict.kind === 'already') return [`${subject} is already there, at line ${from + 1}.`]
  const shift = shiftOf(placement)
  const remarks = [
    shift && `offset ${shift > 0 ? '+' : ''}${shift}`,
    misses && `fuzz: ${count(misses, 'context line')} off`,
    loose && 'context matched loosely',
  ].filter(Boolean)
  return remarks.length > 0 || hunk.isPart
    ? [
        `${subject} applied at line ${from + 1}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}.`,
      ]
    : []
}

/** Binary data has no context to check, so the `index` line must vouch for both sides. */
function patchBinary(file: FilePatch, { name, content }: Target): Outcome {
  const isResult = (bytes: Buffer) =>
    file.action === 'delete' ? bytes.length === 0 : hasBlobId(bytes, file.newId)
  if (file.action !== 'create' && !hasBlobId(content.bytes, file.oldId)) {
    if (file.action !== 'delete' && isResult(content.bytes))
      return unchanged(content, [`${name} already has the patch's result.`])
    return failed(
      file,
      name,
      'It is not the file that the binary patch was made from. Make the patch again.',
    )
  }
  const bytes = applyBinaryHunk(file.binary!.forward!, content.bytes)
  if (!bytes || !isResult(bytes))
    return failed(
      file,
      name,
      'The binary data is damaged. Make the patch again with git diff --binary.',
      'PATCH_MALFORMED',
    )
  return { kind: 'patched', revision: { content: new Content(bytes), lineMap: [] }, notes: [] }
}

function failed(
  { patchLine }: FilePatch,
  path: string,
  problem: string,
  code: Conflict['code'] = 'PATCH_CONFLICT',
): Outcome {
  return { kind: 'failed', conflicts: [{ code, message: `${path}: ${problem}`, path, patchLine }] }
}
