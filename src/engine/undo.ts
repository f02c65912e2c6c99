/** The planning that every kind of undo shares. They differ only in which entries they select. */
import { resolve } from 'node:path'
import type { ChangeSet } from '../change/change-set.ts'
import { pathsOfChange } from '../change/file-change.ts'
import { LineworkError, RaceError } from '../errors.ts'
import { hasHeadMoved, repositoryOf, whyNeedsNumber } from '../history/committed.ts'
import type { Entry } from '../history/entries.ts'
import { History } from '../history/history.ts'
import type { Revert, RevertOptions } from '../history/revert.ts'
import { changeNumbers, movedInParts } from '../history/select.ts'
import { isInside } from '../system/files/paths.ts'
import { readHead } from '../system/git/head.ts'
import { truncateList } from '../text/words.ts'
import type { Call } from './call.ts'
import { findRenames } from './find-renames.ts'
import { withStoreLock } from './lock.ts'
import { recordCutOffCommands } from './observe/cut-off.ts'
import { OpenFiles } from './open-files.ts'
import { withheldPaths } from './withheld.ts'

/** What a person leaves as it is. The rest of the entries counts as all of them, so they are undone, and can be redone. */
export interface UndoChoice {
  /** Files or folders, absolute or from the root. */
  readonly keep?: readonly string[] | undefined
  /** Also every file in which a later change overlaps. */
  readonly skipConflicts?: boolean | undefined
}

export interface UndoRequest extends Pick<RevertOptions, 'isPartial' | 'renames'>, UndoChoice {
  /** Runs under the store's lock, and throws if there is nothing to take back. */
  readonly select: (history: History) => Entry[]
  /** Given where the caller named no change: how to ask for one on purpose. The undo then stops at committed work, and at another branch's. */
  readonly onPurpose?: ((entry: Entry) => string) | undefined
  /** The real paths of an entry that are not part of this undo. If there are any, the entries stay in effect. */
  readonly exclude?: ((entry: Entry, changes: ChangeSet) => readonly string[]) | undefined
  /** Given for a whole turn: for an entry that is taken back already but for some files, their real paths. */
  readonly restOf?: ((id: number) => ReadonlySet<string> | undefined) | undefined
  /** Real paths whose text may be shown although they are ignored or secret. */
  readonly named?: readonly string[] | undefined
}

export interface UndoPlan extends Revert {
  readonly entries: Entry[]
  /** The real paths that it leaves as they are. */
  readonly kept: string[]
}

/** The caller decides what to do about the plan's `conflicts`. */
export async function planUndo(
  call: Call,
  request: UndoRequest,
): Promise<(openFiles: OpenFiles) => Promise<UndoPlan>> {
  const { select, onPurpose } = request
  await recordCutOffCommands(call)
  const renames = request.renames ?? (await findRenames(call, select))
  const checked = onPurpose && (await requireUncommitted(call, select, onPurpose, renames))
  const keep = await resolveKept(call, request.keep ?? [])
  return async (openFiles) => {
    const history = new History(call.store)
    const entries = select(history)
    if (checked && changeNumbers(entries) !== changeNumbers(checked))
      throw new RaceError('The history keeps changing. Try again once the other writer is done.')
    const all = entries.map((entry) => history.changesOf(entry))
    const isMeant = (id: number, path: string) => request.restOf?.(id)?.has(path) ?? true
    const paths = entries.flatMap(({ id }, index) =>
      all[index]!.paths.filter((path) => isMeant(id, path)),
    )
    const excluded = new Map(
      entries.map((entry, index) => [
        entry.id,
        new Set([
          ...(request.exclude?.(entry, all[index]!) ?? []),
          ...outOfReach(call, entry, all[index]!),
        ]),
      ]),
    )
    const isPartial = request.isPartial || excluded.values().some((own) => own.size > 0)
    for (const entry of entries)
      for (const path of movedInParts(history, entry, entries)) excluded.get(entry.id)!.add(path)
    const kept = new Set(keep.flatMap((chosen) => filesAt(chosen, paths, openFiles)))
    const undecided = [...misfitsOf(history, entries, request)].filter((path) => !kept.has(path))
    for (const path of undecided) kept.add(path)
    if (undecided.length > 0)
      call.notes.add(
        `HEAD moved over changes to the same lines, so no undo can tell what to bring back in ${truncateList(undecided.map(openFiles.nameOf), 5)}. Look at \`git diff\` before you take that back too.`,
      )
    const part = (inverse: ChangeSet, id: number) =>
      inverse.filterFiles((file) =>
        pathsOfChange(file).every(
          (path) => isMeant(id, path) && !kept.has(path) && !excluded.get(id)!.has(path),
        ),
      )
    for (;;) {
      followRenames(kept, all)
      const revert = await history.planRevert(entries, openFiles.read, {
        part,
        isPartial,
        renames,
        signal: call.signal,
      })
      const blocked = revert.conflicts.map(({ file: { from, to } }) => (from ?? to)!.path)
      if (request.skipConflicts && blocked.length > 0) {
        for (const path of blocked) kept.add(path)
        continue
      }
      const shown = [...revert.changes.files, ...revert.conflicts.map(({ file }) => file)]
      const withheld = withheldPaths(call, shown, request.named)
      const left = [...kept].toSorted()
      const reverts = { ...revert.reverts, ...(left.length > 0 && { kept: left }) }
      return { ...revert, reverts, withheld, entries, kept: left }
    }
  }
}

/**
 * Where a command has moved HEAD over work that does not fit the new commit, that work may be only what earlier commands and
 * tools of this same undo had made. To bring it back and then take it back would leave the old commit's lines in the new one's file.
 */
function misfitsOf(
  history: History,
  entries: readonly Entry[],
  { restOf }: UndoRequest,
): Set<string> {
  // The user has been told, and asks for the rest.
  if (entries.every(({ id }) => restOf?.(id))) return new Set()
  const paths = entries.flatMap((entry) => {
    const misfits = entry.observed?.misfits ?? []
    if (misfits.length === 0) return []
    const earlier = entries.filter(({ id }) => id < entry.id)
    const turn = restOf && { session: entry.leadSession, turn: entry.leadTurn! }
    const written = new Set([
      ...earlier.flatMap((other) => history.changesOf(other).paths),
      ...(turn ? history.missedIn(turn) : []).map(({ path }) => path),
    ])
    return misfits.map(({ path }) => path).filter((path) => written.has(path))
  })
  return new Set(paths)
}

/** A program in plain JavaScript may give anything. */
function resolveKept({ files, root }: Call, keep: unknown): Promise<string[]> {
  if (!Array.isArray(keep) || keep.some((path) => typeof path !== 'string'))
    throw new LineworkError('BAD_ARGUMENTS', '`keep` is a list of paths.')
  return Promise.all(keep.map((path) => files.resolve(resolve(root, path), 'keep')))
}

/** A name that fits no file is a mistake, and the file that was meant would be taken back. */
function filesAt(chosen: string, paths: readonly string[], { nameOf }: OpenFiles): string[] {
  const found = paths.filter((path) => isInside(chosen, path))
  if (found.length > 0) return found
  throw new LineworkError(
    'BAD_ARGUMENTS',
    `${nameOf(chosen)} is not among the changed files. Check the name.`,
  )
}

/** A file is left out under all the names that it has had. */
function followRenames(paths: Set<string>, series: readonly ChangeSet[]): void {
  for (const path of paths) {
    for (const changes of series)
      for (const other of [changes.startingAt(path)?.to, changes.endingAt(path)?.from])
        paths.add(other?.path ?? path)
  }
}

/** A command in a subfolder may have changed files above it, which this caller may not write. */
function outOfReach({ root, access, notes }: Call, entry: Entry, changes: ChangeSet): string[] {
  const paths = entry.observed
    ? changes.paths.filter((path) => !isInside(root, path) && access.denial(path))
    : []
  if (paths.length > 0)
    notes.add(
      `Outside ${root}, and so left as it is: ${truncateList(paths, 5)}. \`linework undo ${entry.id}\` at the top of that work tree reaches it.`,
    )
  return paths
}

/** Gives the selected entries, unless one is committed or on another branch. Without `renames`, it looks for them if HEAD has moved. */
export async function requireUncommitted(
  call: Call,
  select: UndoRequest['select'],
  onPurpose: (entry: Entry) => string,
  renames?: ReadonlyMap<string, string>,
): Promise<Entry[]> {
  const { entries, moved } = await withStoreLock(call, { recovers: true }, async () => {
    const history = new History(call.store)
    const chosen = select(history)
    const all = (call.files.isLocal ? chosen : []).flatMap((entry) => {
      const repository = repositoryOf(history.changesOf(entry))
      const head = repository && readHead(repository)
      return head && hasHeadMoved(entry, head) ? [{ entry, repository, head }] : []
    })
    const oneForEachHead = new Map(all.map((each) => [JSON.stringify(each.entry.head), each]))
    return { entries: chosen, moved: [...oneForEachHead.values()] }
  })
  if (moved.length === 0) return entries

  // A file may have been renamed or formatted before the commit, or after it. So both the change as it was made and the undo as planned are compared.
  const options = { renames: renames ?? (await findRenames(call, () => entries)) }
  const files = await withStoreLock(call, { recovers: true }, async () => {
    const history = new History(call.store)
    const { changes } = await history.planRevert(entries, new OpenFiles(call).read, options)
    return [...changes.invert().files, ...history.net(entries).files]
  })
  for (const { entry, repository, head } of moved) {
    const reason = await whyNeedsNumber(entry, files, repository, head, call.signal)
    if (reason)
      throw new LineworkError(
        'NOTHING_TO_UNDO',
        `Change #${entry.id} ${reason}. ${onPurpose(entry)}`,
      )
  }
  return entries
}
