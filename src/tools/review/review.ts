/** Review, for every front end: list what a session changed, and keep or revert parts of it. These are a person's actions. */
import { resolve } from 'node:path'
import { promptOfTurn, requestOfEntry } from '../../backstory/prompts/origins.ts'
import { commandOfEntry } from '../../backstory/shell/commands.ts'
import { ChangeSet, type FileStat } from '../../change/change-set.ts'
import { pathOfChange, type FileChange } from '../../change/file-change.ts'
import type { Call } from '../../engine/call.ts'
import { withLock } from '../../engine/lock.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import type { ChangeReport } from '../../engine/report.ts'
import type { Action } from '../../engine/tool.ts'
import { planUndo } from '../../engine/undo.ts'
import { LineworkError } from '../../errors.ts'
import type { Entry } from '../../history/entries.ts'
import type { History } from '../../history/history.ts'
import { requireNoOverlap } from '../../history/revert.ts'
import { withheldPaths } from '../../engine/withheld.ts'
import { isInside } from '../../system/files/paths.ts'
import type { Hunk } from '../../text/line-map.ts'
import { clipLine, truncateList } from '../../text/words.ts'
import { partsOf, saveKept } from './decisions.ts'
import type { Mark } from './lines.ts'
import { pendingOf, type PendingFile } from './pending.ts'
import { planReplay, REVIEW } from './replay.ts'
import type { Trail } from './trail.ts'

/** Why a hunk is there. */
export interface Reason {
  readonly turn?: number | undefined
  readonly prompt?: string | undefined
  readonly command?: string | undefined
}

export interface ReviewHunk {
  /** Oldest first. */
  readonly reasons: readonly Reason[]
  /** Its lines have been changed since, so it can only be kept. */
  readonly isBlocked: boolean
}

/** Paths are names as results show them. */
export interface ReviewFile extends FileStat {
  readonly version: string
  /** Set where the file holds only what this turn did. 0 is what was done outside any turn. */
  readonly turn?: number | undefined
  /** One for each of the change's `changedHunks`. */
  readonly hunks: readonly ReviewHunk[]
  readonly reasons: readonly Reason[]
  /** It can only be kept or reverted as a whole. */
  readonly isWhole: boolean
  /** Ignored or secret: show no text of it. */
  readonly isWithheld: boolean
  /** It changed while a command ran, and may be the person's own save. */
  readonly isUnsure: boolean
  /** From the file as a revert would leave it, to the file as it is. */
  readonly change: FileChange
}

export interface ReviewRequest {
  /** By default the caller's. */
  readonly session?: string | undefined
  /** One item for each turn that changed a file, in place of one for the file. */
  readonly byTurn?: boolean | undefined
  /** Only these files. */
  readonly paths?: readonly string[] | undefined
  /** Files whose text may be shown although they are ignored or secret. */
  readonly named?: readonly string[] | undefined
}

export interface Review {
  /** By path; with `byTurn`, the newest turn first. */
  readonly files: readonly ReviewFile[]
  /** The files whose stored copies have expired, or that cannot be read. */
  readonly unavailable: readonly string[]
}

/** A listed file, or some of its hunks. */
export interface Choice extends Pick<ReviewFile, 'path' | 'version' | 'turn'> {
  /** Indexes into its `hunks`. By default all of the file, with its name and mode. */
  readonly hunks?: readonly number[] | undefined
}

export interface Decision extends Pick<ReviewRequest, 'session'> {
  readonly choices: readonly Choice[]
}

export interface Reverted extends ChangeReport {
  /** The files in which blocked hunks stay. */
  readonly blocked: readonly string[]
}

const MAX_REASON_LENGTH = 300
const MAX_NAMED_FILES = 5

export const listReview: Action<ReviewRequest, Review> = {
  name: REVIEW,
  async query({ session, byTurn, paths, named = [] }, call) {
    const real = (names: readonly string[]) => names.map((name) => resolve(call.root, name))
    const replay = await planReplay(call, session ?? call.session.id, paths && real(paths))
    return withLock(call, async (openFiles) => {
      const { trails, unavailable } = await replay(openFiles)
      const pending: { file: PendingFile; turn?: number }[] = []
      for (const trail of trails) {
        await openFiles.yieldIfBusy()
        pending.push(...pendingParts(trail, byTurn))
      }
      const withheld = withheldPaths(
        call,
        pending.map(({ file }) => file.change),
        real(named),
      )
      const reasonsOf = reasonFinder(call)
      const files = pending.map(
        ({ file: { change, hunks, marks, version, isWhole }, turn }): ReviewFile => {
          const isWithheld = withheld.has(pathOfChange(change))
          return {
            ...new ChangeSet([change]).stat(openFiles.nameOf)[0]!,
            version,
            turn,
            hunks: hunks.map((hunk) => ({
              reasons: reasonsOf(hunk.marks),
              isBlocked: hunk.isBlocked,
            })),
            reasons: reasonsOf(marks),
            isWhole: isWhole || isWithheld,
            isWithheld,
            isUnsure: entriesOf(marks).some((entry) => isUnsureOf(entry, change)),
            change,
          }
        },
      )
      const inOrder = (left: ReviewFile, right: ReviewFile) =>
        (right.turn ?? 0) - (left.turn ?? 0) || (left.path < right.path ? -1 : 1)
      return { files: files.toSorted(inOrder), unavailable: unavailable.map(openFiles.nameOf) }
    })
  },
}

/** Takes the chosen hunks off the list. It changes no file. */
export const keepChoices: Action<Decision, object> = {
  name: REVIEW,
  async query(decision, call) {
    const findChosen = await planChoices(call, decision)
    return withLock(call, async (openFiles) => {
      const chosen = await findChosen(openFiles)
      saveKept(
        call.store,
        chosen.flatMap((part) => marksOfPart(part)),
      )
      return {}
    })
  },
}

/** Takes the chosen hunks back as one journal entry. Blocked ones stay; if nothing else was chosen, it refuses. */
export const revertChoices: Action<Decision, Reverted> = {
  name: REVIEW,
  async plan(decision, call) {
    const findChosen = await planChoices(call, decision)
    return async (openFiles) => {
      const chosen = await findChosen(openFiles)
      const parts = chosen.flatMap(withoutBlocked)
      const blocked = chosen
        .filter(({ file, hunks = file.hunks }) => hunks.some((hunk) => hunk.isBlocked))
        .map(({ file }) => openFiles.nameOf(pathOfChange(file.change)))
      if (parts.length === 0)
        throw new LineworkError(
          'UNDO_CONFLICT',
          `${truncateList(blocked, MAX_NAMED_FILES)} has changed since, in the same lines. Edit it instead.`,
        )
      const files = parts.flatMap(({ file, hunks }) => inverseOf(file.change, hunks).files)
      await requireFreePaths(files, openFiles)
      const marks = parts.flatMap((part) => marksOfPart(part))
      const entries = entriesOf(marks)
      const deleted = files.flatMap(({ from, to }) =>
        from && from.path !== to?.path ? from.path : [],
      )
      return {
        changes: new ChangeSet(files),
        reverts: {
          ids: entries.map((entry) => entry.id).toReversed(),
          as: 'change',
          parts: partsOf([...marks, ...marks.flatMap(({ redone }) => redone ?? [])]),
        },
        pruneFolders: entries
          .flatMap((entry) => entry.makeFolders.map((folder) => folder.path))
          .filter((folder) => deleted.some((path) => isInside(folder, path))),
        folderModes: entries.flatMap((entry) => entry.pruneFolders),
        value: { blocked },
      }
    }
  },
}

/** Brings back what the revert with this number took out. */
export const undoRevert: Action<number, ChangeReport> = {
  name: REVIEW,
  async plan(id, call) {
    const select = (history: History) => {
      const entry = history.get(id)
      if (entry?.tool === REVIEW && entry.kind === 'change' && entry.state === 'done')
        return [entry]
      throw new LineworkError('NOTHING_TO_UNDO', `Change #${id} is no revert that is in effect.`)
    }
    const planStep = await planUndo(call, { select })
    return async (openFiles) => requireNoOverlap(await planStep(openFiles), openFiles.nameOf)
  },
}

/** A file whose turns cancel out has nothing to review in any of them. */
function pendingParts(
  trail: Trail,
  byTurn: boolean | undefined,
): { file: PendingFile; turn?: number }[] {
  const whole = pendingOf(trail)
  if (!whole || !byTurn) return whole ? [{ file: whole }] : []
  const turns = [...new Set(entriesOf(whole.marks).map((entry) => entry.leadTurn ?? 0))]
  return turns.flatMap((turn) => {
    const file = turns.length === 1 ? whole : pendingOf(trail, turn)
    return file ? [{ file, turn }] : []
  })
}

/** Without `hunks`, all of the file. */
interface Part {
  readonly file: PendingFile
  readonly hunks?: PendingFile['hunks'] | undefined
}

const marksOfPart = ({ file, hunks }: Part) => hunks?.flatMap((hunk) => hunk.marks) ?? file.marks

/** Oldest first. */
function entriesOf(marks: readonly Mark[]): Entry[] {
  return [...new Set(marks.map((mark) => mark.entry))].toSorted((left, right) => left.id - right.id)
}

async function planChoices(call: Call, { session = call.session.id, choices }: Decision) {
  if (choices.length === 0) throw new LineworkError('BAD_ARGUMENTS', 'Choose a file or a hunk.')
  const replay = await planReplay(
    call,
    session,
    choices.map(({ path }) => resolve(call.root, path)),
  )
  return async (openFiles: OpenFiles): Promise<Part[]> => {
    const { trails } = await replay(openFiles)
    const turns = new Set(choices.map((choice) => choice.turn))
    if (turns.size > 1) throw new LineworkError('BAD_ARGUMENTS', 'Decide on one turn at a time.')
    const files = trails.flatMap((trail) => pendingOf(trail, choices[0]!.turn) ?? [])
    const byVersion = new Map(files.map((file) => [file.version, file]))
    return choices.map(({ path, version, hunks: indexes }) => {
      const file = byVersion.get(version)
      if (!file)
        throw new LineworkError(
          'FILE_CHANGED',
          `${path} has changed since it was shown. Look at it again.`,
        )
      const hunks = indexes?.map((index) => file.hunks[index]!)
      if (hunks && (hunks.length === 0 || hunks.some((hunk) => !hunk)))
        throw new LineworkError('BAD_ARGUMENTS', `${path} has no such hunk. Look at it again.`)
      if (hunks && file.isWhole && new Set(hunks).size < file.hunks.length)
        throw new LineworkError('BAD_ARGUMENTS', `${path} can only be kept or reverted as a whole.`)
      return { file, hunks: file.isWhole ? undefined : hunks }
    })
  }
}

function withoutBlocked(part: Part): Part[] {
  const { file, hunks = file.hunks } = part
  const free = hunks.filter((hunk) => !hunk.isBlocked)
  if (free.length === hunks.length) return [part]
  return file.isWhole || free.length === 0 ? [] : [{ file, hunks: free }]
}

/** What takes back the change, or these hunks of it. Hunks alone leave the file's name and mode as they are. */
export function inverseOf(change: FileChange, hunks?: readonly Hunk[]): ChangeSet {
  if (!hunks) return new ChangeSet([change]).invert()
  const starts = new Set(hunks.map((hunk) => hunk.after.from))
  const inPlace = { ...change, from: { ...change.to!, content: change.from!.content } }
  return new ChangeSet([inPlace]).invert().filter((hunk) => starts.has(hunk.before.from))
}

async function requireFreePaths(
  files: readonly FileChange[],
  { read, nameOf }: OpenFiles,
): Promise<void> {
  const vacated = new Set(files.map(({ from }) => from?.path))
  const taken = new Set<string>()
  for (const path of files.flatMap(({ to }) => to?.path ?? [])) {
    if (taken.has(path))
      throw new LineworkError(
        'ALREADY_EXISTS',
        `Two files would come back as ${nameOf(path)}. Revert one, and move it first.`,
      )
    taken.add(path)
    if (!vacated.has(path) && 'content' in (await read(path)))
      throw new LineworkError(
        'ALREADY_EXISTS',
        `${nameOf(path)} exists again. Revert or move that file first.`,
      )
  }
}

const unsurePaths = new WeakMap<Entry, ReadonlySet<string | undefined>>()

function isUnsureOf(entry: Entry, { from, to }: FileChange): boolean {
  const paths = unsurePaths.get(entry) ?? new Set(entry.observed?.unsure.map(({ path }) => path))
  unsurePaths.set(entry, paths)
  return paths.has(from?.path) || paths.has(to?.path)
}

export const shortened = (text: string | undefined): string | undefined =>
  text ? clipLine(text, MAX_REASON_LENGTH) : undefined

/** Looks each entry up once, and gives equal reasons once. */
function reasonFinder(call: Call): (marks: readonly Mark[]) => Reason[] {
  const known = new Map<Entry, Reason>()
  const find = (entry: Entry): Reason => {
    const turn = entry.leadTurn ?? undefined
    const { earlier, prompt, why } = requestOfEntry(call, entry.id)
    const words =
      [earlier, prompt].filter(Boolean).join(' … ') ||
      (turn === undefined ? why : promptOfTurn(call, { session: entry.leadSession, turn }))
    return { turn, prompt: shortened(words), command: shortened(commandOfEntry(call, entry.id)) }
  }
  return (marks) => {
    const reasons = entriesOf(marks).map((entry) => {
      if (!known.has(entry)) known.set(entry, find(entry))
      return known.get(entry)!
    })
    return [...new Map(reasons.map((reason) => [JSON.stringify(reason), reason])).values()]
  }
}
