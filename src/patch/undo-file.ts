/**
 * The undo file: what a patch took out, and hashes of what it left. It needs no journal. From it and the files as they are now,
 * stand-ins for both sides are rebuilt, so that it goes through the same undo as a journal entry.
 */
import * as v from 'valibot'
import { LineworkError } from '../errors.ts'
import {
  stateOf,
  type FileState,
  type Folder,
  type Publication,
  type Snapshot,
} from '../system/files/port.ts'
import type { FileChange, Plan } from '../history/plan.ts'
import { invertChanges, type PastChange } from '../history/undo.ts'
import { Content } from '../text/content.ts'
import { verbatimRuns } from '../text/delta.ts'
import { hunksOf, mergeRanges, widen, type Run } from '../text/line-map.ts'
import { expandSketch, makeSketch } from '../text/signature.ts'
import type { PatchPaths } from './paths.ts'

const FORMAT = 'dsh-patch-undo'
const VERSION = 1
const SKETCH_MARGIN = 16
const MOST_LINES_PER_SKETCH_BYTE = 16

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
  { changes }: Plan,
  folders: Pick<Publication, 'makeFolders' | 'pruneFolders'>,
  nameOf: (path: string) => string,
): Content {
  const describe = ({ kind, mode: bits, content }: FileState) => ({
    kind,
    mode: bits,
    sha256: content.digest,
    lineCount: content.lineCount,
    bom: content.bytes.toString('base64', 0, content.bomLength),
  })
  const sources = new Map(changes.map((change) => [change.path, stateOf(change.before)]))
  const verbatim = ({ path, renamedFrom = path, after, kept }: FileChange) =>
    after && kept.length > 0
      ? verbatimRuns(sources.get(renamedFrom)!.content, after.content, kept)
      : []
  const runs = new Map(changes.map((change) => [change, verbatim(change)]))
  const successors = new Map(
    changes
      .filter((change) => runs.get(change)!.length > 0)
      .map((change) => [change.renamedFrom ?? change.path, change]),
  )

  const describeBefore = (path: string, before: FileState): Before => {
    const successor = successors.get(path)
    const stretches = hunksOf(
      successor ? runs.get(successor)! : [],
      before.content.lineCount,
      successor?.after!.content.lineCount ?? 0,
    )
    return {
      ...describe(before),
      removed: stretches.map((hunk) =>
        before.content.slice(hunk.before.from, hunk.before.to).toString('base64'),
      ),
    }
  }
  const describeAfter = (change: FileChange, after: FileState): After => {
    const { content } = after
    const kept = runs.get(change)!
    const changed =
      kept.length > 0
        ? hunksOf(
            kept,
            sources.get(change.renamedFrom ?? change.path)!.content.lineCount,
            content.lineCount,
          )
        : undefined
    const sketch = changed
      ? makeSketch(
          content.fingerprints,
          mergeRanges(
            changed.map((hunk) => widen(hunk.after, SKETCH_MARGIN)),
            content.lineCount,
          ),
        )
      : new Float64Array()
    return {
      ...describe(after),
      finalNewline: !content.lacksFinalNewline,
      kept: kept.map((run) => [run.before, run.after, run.count]),
      sketch: Buffer.from(sketch.buffer, sketch.byteOffset, sketch.byteLength).toString('base64'),
    }
  }
  const record: UndoRecord = {
    format: FORMAT,
    version: VERSION,
    files: changes.map((change) => {
      const before = stateOf(change.before)
      const renamedFrom = change.renamedFrom && nameOf(change.renamedFrom)
      return {
        path: nameOf(change.path),
        renamedFrom,
        before: before && describeBefore(change.path, before),
        after: change.after && describeAfter(change, change.after),
      }
    }),
    madeFolders: folders.makeFolders.map((folder) => nameOf(folder.path)),
    prunedFolders: folders.pruneFolders.map((folder) => ({ ...folder, path: nameOf(folder.path) })),
  }
  return new Content(Buffer.from(`${JSON.stringify(record)}\n`))
}

/** Refuses as a whole if a later change overlaps any part. `name` is the undo file's, for messages. */
export async function planUndoFile(bytes: Buffer, name: string, paths: PatchPaths): Promise<Plan> {
  const damaged = (problem: string) =>
    new LineworkError(
      'PATCH_MALFORMED',
      `${name} is not a sound undo file: ${problem}. Name the file that dsh-patch apply wrote.`,
    )
  const record = readRecord(bytes, name, damaged)
  const files = record.files.map((file) => ({
    ...file,
    path: paths.resolve(file.path),
    renamedFrom: file.renamedFrom === undefined ? undefined : paths.resolve(file.renamedFrom),
  }))
  const snapshots = new Map<string, Snapshot>()
  for (const { path } of files) snapshots.set(path, await paths.read(path))
  if (
    snapshots.size < files.length ||
    files.some(
      (file) =>
        !(file.before ?? file.after) || (file.renamedFrom && !snapshots.has(file.renamedFrom)),
    )
  ) {
    throw damaged('its files do not add up')
  }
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

  const left = new Map(
    files.flatMap(({ path, after }) =>
      after ? [[path, standInForAfter(after, contentAt(path))] as const] : [],
    ),
  )
  const successors = new Map(
    files.flatMap((file) =>
      file.after?.kept.length ? [[file.renamedFrom ?? file.path, file] as const] : [],
    ),
  )
  const past = files.map(({ path, renamedFrom, before, after }): PastChange => {
    const successor = successors.get(path)
    const content =
      before &&
      rebuildBefore(before, runsOf(successor?.after), successor && left.get(successor.path))
    const isExact = !successor || left.get(successor.path)!.digest === successor.after!.sha256
    if (before && (!content || (isExact && content.digest !== before.sha256)))
      throw damaged(`what it holds of ${paths.nameOf(path)} does not match its hash`)
    return {
      path,
      renamedFrom,
      before: before && { ...before, content: content! },
      after: after && { ...after, content: left.get(path)! },
      kept: runsOf(after),
    }
  })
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
  return {
    changes: await invertChanges(past, async (path) => snapshots.get(path)!, paths.nameOf),
    pruneFolders,
    folderModes,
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

const runsOf = (after: After | undefined): Run[] =>
  after?.kept.map(([before, index, count]) => ({ before, after: index, count })) ?? []

/** The file that the patch left, as far as its lines are still to be found. Each of the others gives way to a line that matches nothing. */
function standInForAfter(after: After, current: Content | undefined): Content {
  if (current?.digest === after.sha256) return current
  const bom = Buffer.from(after.bom, 'base64')
  const encode = (text: string) =>
    bom.length !== 2
      ? Buffer.from(text)
      : bom[0] === 0xff
        ? Buffer.from(text, 'utf16le')
        : Buffer.from(text, 'utf16le').swap16()
  const unknown = (line: number) => encode(`${after.sha256} ${line}`)
  const sketch = Buffer.from(after.sketch, 'base64')
  if (
    sketch.length === 0 ||
    sketch.length % 8 !== 0 ||
    after.lineCount > sketch.length * MOST_LINES_PER_SKETCH_BYTE
  ) {
    return new Content(Buffer.concat([bom, unknown(0)]))
  }
  const source =
    current && (current.bomLength === 2) === (bom.length === 2) ? current : new Content(bom)
  const lineOf = new Map(
    Array.from(source.fingerprints, (fingerprint, line) => [fingerprint, line]),
  )
  const lines = Array.from(
    expandSketch(
      new Float64Array(new Uint8Array(sketch).buffer),
      after.lineCount,
      source.fingerprints,
    ),
    (fingerprint, index) => {
      const line = lineOf.get(fingerprint)
      const text =
        line === undefined
          ? unknown(index)
          : source.bytes.subarray(source.starts[line], source.textEnd(line))
      return [
        text,
        encode(
          index === after.lineCount - 1 && !after.finalNewline
            ? ''
            : (line !== undefined && source.ending(line)) || '\n',
        ),
      ]
    },
  )
  return new Content(Buffer.concat([bom, ...lines.flat()]))
}

function rebuildBefore(
  { bom, removed, lineCount }: Before,
  kept: readonly Run[],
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
