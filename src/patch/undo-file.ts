/**
 * The undo file: what a patch took out, and hashes of what it left. It needs no journal. From it and the files as they are now,
 * both sides are rebuilt as far as they can be, which gives a `ChangeSet` to take back like any other.
 */
import * as v from 'valibot'
import { ChangeSet, describeFile } from '../change/change-set.ts'
import {
  changedHunks,
  contentsOf,
  inferChange,
  versionAtPath,
  type FileChange,
} from '../change/file-change.ts'
import { LineworkError } from '../errors.ts'
import type { Plan } from '../history/plan.ts'
import type { Revert } from '../history/revert.ts'
import {
  stateOf,
  type FileState,
  type Folder,
  type Snapshot,
  type WriteBatch,
} from '../system/files/port.ts'
import { Content } from '../text/content.ts'
import { verbatimRuns } from '../text/delta.ts'
import { hunksOf, mergeRanges, widen, type LineMap } from '../text/line-map.ts'
import { expandSignature, makeSignature } from '../text/signature.ts'
import type { PatchPaths } from './paths.ts'

const FORMAT = 'dsh-patch-undo'
const VERSION = 1
/** Lines on each side of a change that the signature holds in full. */
const MARGIN = 16
const MAX_LINES_PER_SIGNATURE_BYTE = 16

const whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0))
const mode = v.pipe(whole, v.maxValue(0o7777))
const state = {
  kind: v.picklist(['file', 'symlink']),
  mode,
  sha256: v.string(),
  lineCount: whole,
  bom: v.string(),
}
const undoSchema = v.object({
  format: v.literal(FORMAT),
  version: v.literal(VERSION),
  files: v.array(
    v.object({
      path: v.string(),
      renamedFrom: v.optional(v.string()),
      /** `removed` holds, in base64, the lines of each stretch that did not live on. */
      before: v.optional(v.object({ ...state, removed: v.array(v.string()) })),
      /** `kept` lists the runs of lines that came from the old file: old index, new index, count. */
      after: v.optional(
        v.object({
          ...state,
          finalNewline: v.boolean(),
          kept: v.array(v.tuple([whole, whole, whole])),
          /** Its signature, in base64. */
          sketch: v.string(),
        }),
      ),
    }),
  ),
  madeFolders: v.array(v.string()),
  prunedFolders: v.array(v.object({ path: v.string(), mode: v.optional(mode) })),
})

type UndoRecord = v.InferOutput<typeof undoSchema>
type Before = NonNullable<UndoRecord['files'][number]['before']>
type After = NonNullable<UndoRecord['files'][number]['after']>

export function encodeUndoFile(
  changes: ChangeSet,
  folders: Pick<WriteBatch, 'makeFolders' | 'pruneFolders'>,
  nameOf: (path: string) => string,
): Content {
  const describe = ({ kind, mode: bits, content }: FileState) => ({
    kind,
    mode: bits,
    sha256: content.digest,
    lineCount: content.lineCount,
    bom: content.bytes.toString('base64', 0, content.bomLength),
  })
  const verbatim = new Map(
    changes.files.map((file) => [file, verbatimRuns(...contentsOf(file), file.lines)]),
  )
  const describeBefore = (file: FileChange): Before => {
    const [before, after] = contentsOf(file)
    const kept = verbatim.get(file)!
    const stretches = hunksOf(kept, before.lineCount, kept.length > 0 ? after.lineCount : 0)
    return {
      ...describe(file.from!),
      removed: stretches.map((hunk) =>
        before.slice(hunk.before.from, hunk.before.to).toString('base64'),
      ),
    }
  }
  const describeAfter = (file: FileChange): After => {
    const after = file.to!
    const { content } = after
    const kept = verbatim.get(file)!
    const near = kept.length > 0 && changedHunks(file).map((hunk) => widen(hunk.after, MARGIN))
    const { buffer, byteOffset, byteLength } = near
      ? makeSignature(content.fingerprints, mergeRanges(near, content.lineCount))
      : new Float64Array()
    return {
      ...describe(after),
      finalNewline: !content.lacksFinalNewline,
      kept: kept.map((run) => [run.before, run.after, run.count]),
      sketch: Buffer.from(buffer, byteOffset, byteLength).toString('base64'),
    }
  }
  const record: UndoRecord = {
    format: FORMAT,
    version: VERSION,
    files: changes.paths.map((path) => {
      const [leaving, arriving] = [changes.startingAt(path), changes.endingAt(path)]
      return {
        path: nameOf(path),
        renamedFrom: arriving && describeFile(arriving, nameOf).from,
        before: leaving && describeBefore(leaving),
        after: arriving && describeAfter(arriving),
      }
    }),
    madeFolders: folders.makeFolders.map((folder) => nameOf(folder.path)),
    prunedFolders: folders.pruneFolders.map((folder) => ({ ...folder, path: nameOf(folder.path) })),
  }
  return new Content(Buffer.from(`${JSON.stringify(record)}\n`))
}

/** `name` is the undo file's, for messages. */
export async function planUndoFile(
  bytes: Buffer,
  name: string,
  paths: PatchPaths,
): Promise<Plan & Pick<Revert, 'conflicts'> & { paths: readonly string[] }> {
  const damaged = (problem: string) =>
    new LineworkError(
      'PATCH_MALFORMED',
      `${name} is not a valid undo file: ${problem}. Name the file that dsh-patch apply wrote.`,
    )
  const record = readRecord(bytes, name, damaged)
  const files = record.files.map((file) => ({
    ...file,
    path: paths.resolve(file.path),
    renamedFrom: file.renamedFrom === undefined ? undefined : paths.resolve(file.renamedFrom),
  }))
  const snapshots = new Map<string, Snapshot>()
  for (const { path } of files) snapshots.set(path, await paths.read(path))
  const sources = new Set(files.filter((file) => file.before).map((file) => file.path))
  const isValid = ({ before, after, renamedFrom }: (typeof files)[number]) =>
    (before ?? after) && (!renamedFrom || sources.has(renamedFrom))
  if (snapshots.size < files.length || !files.every(isValid))
    throw damaged('its files do not add up')
  const restored = new Map(
    files.map((file) => [file.path, file.before?.kind ?? ('absent' as const)]),
  )
  const folderModes: Folder[] = record.prunedFolders.map((folder) => ({
    ...folder,
    path: paths.resolve(folder.path),
  }))
  const pruneFolders = record.madeFolders.map((folder) => paths.resolve(folder))
  for (const folder of pruneFolders) await paths.read(folder)
  for (const path of [...snapshots.keys(), ...pruneFolders]) {
    const problem = await paths.linkProblem(
      path,
      (candidate) => restored.get(candidate) ?? (candidate === path ? 'absent' : undefined),
    )
    if (problem) throw problem
  }
  const contentAt = (path: string) => stateOf(snapshots.get(path)!)?.content

  const vacated = new Set(files.map((file) => file.renamedFrom))
  const arrived = files.filter(({ path, renamedFrom }) => renamedFrom || !vacated.has(path))
  const successors = new Map(
    arrived.filter((file) => file.after).map((file) => [file.renamedFrom ?? file.path, file]),
  )
  const versionAfter = ({ path, after }: (typeof files)[number]) => ({
    path,
    kind: after!.kind,
    mode: after!.mode,
    content: rebuildAfter(after!, contentAt(path)),
  })
  const continued = files.flatMap(({ path, before }): FileChange[] => {
    if (!before) return []
    const successor = successors.get(path)
    const to = successor && versionAfter(successor)
    const lines = runsOf(successor?.after)
    const content = rebuildBefore(before, lines, lines.length > 0 ? to!.content : undefined)
    const isExact = lines.length === 0 || to!.content.digest === successor!.after!.sha256
    if (!content || (isExact && content.digest !== before.sha256))
      throw damaged(`what it holds of ${paths.nameOf(path)} does not match its hash`)
    return [{ from: { path, kind: before.kind, mode: before.mode, content }, to, lines }]
  })
  const created = files.filter(
    ({ path, before, after, renamedFrom }) =>
      after && !renamedFrom && (!before || vacated.has(path)),
  )
  const past = new ChangeSet([
    ...continued,
    ...created.map((file) => ({ to: versionAfter(file), lines: [] })),
  ])
  const isUndone = files.every(
    ({ path, before, after }) =>
      contentAt(path)?.digest === before?.sha256 &&
      (before?.sha256 !== after?.sha256 || stateOf(snapshots.get(path)!)?.mode === before?.mode),
  )
  if (isUndone)
    throw new LineworkError(
      'NOTHING_TO_UNDO',
      `The files are already as they were before the patch that ${name} records.`,
    )
  const since = past.paths.map((path) =>
    inferChange(past.endingAt(path)?.to, versionAtPath(path, stateOf(snapshots.get(path)!))),
  )
  return {
    ...past.invert().mapOver(new ChangeSet(since)),
    pruneFolders,
    folderModes,
    paths: past.paths,
  }
}

function readRecord(
  bytes: Buffer,
  name: string,
  damaged: (problem: string) => LineworkError,
): UndoRecord {
  let given: Partial<Record<keyof UndoRecord, unknown>> | null
  try {
    given = JSON.parse(new TextDecoder().decode(bytes))
  } catch {
    throw damaged('it is not JSON')
  }
  if (given?.format === FORMAT && given.version !== VERSION) {
    throw new LineworkError(
      'UNSUPPORTED',
      `${name} has a format version that this Linework does not know. Upgrade it.`,
    )
  }
  const result = v.safeParse(undoSchema, given, { abortEarly: true })
  if (!result.success)
    throw damaged(`${v.getDotPath(result.issues[0]) ?? 'its content'} is missing or wrong`)
  return result.output
}

const runsOf = (after: After | undefined): LineMap =>
  after?.kept.map(([before, index, count]) => ({ before, after: index, count })) ?? []

/** The file that the patch left, as far as its lines are still to be found. Each of the others gives way to a line that matches nothing. */
function rebuildAfter(after: After, current: Content | undefined): Content {
  if (current?.digest === after.sha256) return current
  const bom = Buffer.from(after.bom, 'base64')
  const blank = new Content(bom)
  const encode = (text: string) => blank.rawBytes(text)
  const unknown = (line: number) => encode(`${after.sha256} ${line}`)
  const signature = Buffer.from(after.sketch, 'base64')
  const maxLines = signature.length * MAX_LINES_PER_SIGNATURE_BYTE
  if (signature.length === 0 || signature.length % 8 !== 0 || after.lineCount > maxLines)
    return new Content(Buffer.concat([bom, unknown(0)]))
  const source = current && (current.bomLength === 2) === (bom.length === 2) ? current : blank
  const lineOf = new Map(
    Array.from(source.fingerprints, (fingerprint, line) => [fingerprint, line]),
  )
  const thinned = new Float64Array(new Uint8Array(signature).buffer)
  const fingerprints = expandSignature(thinned, after.lineCount, source.fingerprints)
  const lines = Array.from(fingerprints, (fingerprint, index) => {
    const line = lineOf.get(fingerprint)
    const isOpen = index === after.lineCount - 1 && !after.finalNewline
    if (line === undefined) return [unknown(index), encode(isOpen ? '' : '\n')]
    const text = source.bytes.subarray(source.starts[line], source.textEnd(line))
    return [text, encode(isOpen ? '' : source.ending(line) || '\n')]
  })
  return new Content(Buffer.concat([bom, ...lines.flat()]))
}

function rebuildBefore(
  { bom, removed, lineCount }: Before,
  kept: LineMap,
  after: Content | undefined,
): Content | undefined {
  const pieces: Buffer[] = [Buffer.from(bom, 'base64')]
  let stretch = 0
  let end = { before: 0, after: 0 }
  for (const run of [...kept, { before: lineCount, after: after?.lineCount ?? 0, count: 0 }]) {
    if (run.before < end.before || run.after < end.after) return undefined
    if (run.before > end.before || run.after > end.after)
      pieces.push(Buffer.from(removed[stretch++] ?? '', 'base64'))
    if (after) pieces.push(after.slice(run.after, run.after + run.count))
    end = { before: run.before + run.count, after: run.after + run.count }
  }
  return stretch === removed.length ? new Content(Buffer.concat(pieces)) : undefined
}
