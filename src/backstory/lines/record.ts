/** Records who wrote which lines. Whatever goes wrong here, the change itself goes on. */
import { messageOf } from '../../errors.ts'
import type { FilePort, FileState } from '../../system/files/port.ts'
import { sourcesOf, type Plan } from '../../history/plan.ts'
import { pace } from '../../event-loop.ts'
import { isDamage } from '../../system/store/sqlite.ts'
import type { Store } from '../../system/store/store.ts'
import { EMPTY_CONTENT, type Content } from '../../text/content.ts'
import { freshRanges, invertRuns, sizeOf, type LineRange, type Run } from '../../text/line-map.ts'
import { redactTurn, saveOrigin, type Asker, type Author } from '../prompts/origins.ts'
import { essenceOf } from './normalized-hash.ts'
import { saveMarks, saveSignature } from './indexes.ts'
import { findMoves } from './moves.ts'
import { fileId, fileNamer } from './names.ts'
import { birthOf, isTrackable } from './line-hashes.ts'
import { revivedBirths, undoneSteps } from './restore-origins.ts'
import { observe } from './trace.ts'
import { loadPrints, saveVersion, type Version } from './versions.ts'

export interface Recorder extends Asker {
  readonly files: FilePort
  readonly signal?: AbortSignal | undefined
}

/** Records the lines of a journal entry, in a transaction of its own. */
export async function recordChange(
  recorder: Recorder,
  author: Author,
  plan: Plan,
  entry: number,
  note: (text: string) => void,
): Promise<void> {
  const report = (error: unknown) =>
    note(`The change's backstory was not fully recorded: ${messageOf(error)}`)
  const turn =
    author.turn &&
    (await redactTurn(recorder, author.turn).catch(
      (error: unknown) => (report(error), { turn: author.turn!.turn }),
    ))
  try {
    await recorder.store.longTransaction(() =>
      recordPlan(recorder, plan, entry, saveOrigin(recorder, { ...author, turn }, entry)),
    )
  } catch (error) {
    if (isDamage(error) || recorder.signal?.aborted) throw error
    report(error)
  }
}

async function recordPlan(
  { store, files, signal }: Recorder,
  plan: Plan,
  entry: number,
  origin: number,
): Promise<void> {
  const nameOf = fileNamer(files)
  const sourceOf = sourcesOf(plan)
  const textOf = (state: FileState | undefined) =>
    state?.kind === 'file' && isTrackable(state.content) ? state.content : undefined
  const vacated = new Set(plan.changes.map((change) => change.renamedFrom))
  const undone = plan.reverts && undoneSteps(store, plan.reverts.ids)
  // All sources are taken before any result is stored, since two files may have swapped names.
  const steps = []
  for (const change of plan.changes) {
    await pace(signal)
    const source = textOf(sourceOf(change))
    const content = change.after
      ? textOf(change.after)
      : source && !vacated.has(change.path)
        ? EMPTY_CONTENT
        : undefined
    if (!content) continue
    const parent = source && observe(store, nameOf(change.renamedFrom ?? change.path), source)
    steps.push({
      path: change.path,
      source,
      content,
      parent,
      kept: parent && change.after ? change.kept : [],
    })
  }

  for (const { path, source, content, parent, kept } of steps) {
    await pace(signal)
    const file = fileId(store, nameOf(path).name)
    const { digest, lineCount } = content
    const fresh = freshRanges(kept, lineCount)
    const essences = new Map<number, number>()
    const essenceAt = (line: number) =>
      essences.get(line) ?? essences.set(line, essenceOf(content, line)).get(line)!
    const repeated =
      !undone && source && parent
        ? repeatedBirths(store, parent, source, content, kept, fresh)
        : undefined
    await pace(signal)
    const births = undone
      ? revivedBirths(store, undone.get(file), content, fresh)
      : (line: number) => repeated?.get(line) ?? birthOf(origin, line)
    const version = saveVersion(store, {
      file,
      digest,
      lineCount,
      entry,
      parent,
      kept,
      exact: content.fingerprints,
      essenceOf: essenceAt,
      birthOf: births,
    })
    saveMarks(store, version, fresh, lineCount, essenceAt)
    const isNewName = parent?.file !== file
    if (isNewName) for (let line = 0; line < lineCount; line++) essenceAt(line)
    saveSignature(store, file, Float64Array.from(essences.values()), isNewName)
  }
}

/** A block that is only written again in another place keeps its origins. */
function repeatedBirths(
  store: Store,
  parent: Version,
  source: Content,
  content: Content,
  kept: readonly Run[],
  fresh: readonly LineRange[],
) {
  const removed = freshRanges(invertRuns(kept), source.lineCount)
  if (![removed, fresh].every((ranges) => ranges.some((range) => sizeOf(range) > 1)))
    return undefined
  const [isRemoved, isFresh] = [maskOf(removed, source.lineCount), maskOf(fresh, content.lineCount)]
  const moves = findMoves(
    source.fingerprints,
    content,
    (line) => isRemoved[line] === 1,
    (line) => isFresh[line] === 1,
  )
  if (moves.length === 0) return undefined
  const { births } = loadPrints(store, parent)
  return new Map(
    moves.flatMap(({ before, after, count }) =>
      Array.from(
        { length: count },
        (_, offset) => [after + offset, births[before + offset]!] as const,
      ),
    ),
  )
}

function maskOf(ranges: readonly LineRange[], lineCount: number): Uint8Array {
  const mask = new Uint8Array(lineCount)
  for (const { from, to } of ranges) mask.fill(1, from, to)
  return mask
}
