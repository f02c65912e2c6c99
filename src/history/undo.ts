/** Plans the inverse of journal entries, carried over whatever has changed since. */
import { combineErrors, LineworkError } from '../errors.ts'
import {
  readUnlinked,
  stateOf,
  type FilePort,
  type FileState,
  type Snapshot,
} from '../system/files/port.ts'
import { pace } from '../event-loop.ts'
import type { Store } from '../system/store/store.ts'
import type { Run } from '../text/line-map.ts'
import { revert } from '../text/revert.ts'
import { changesOf, findEntries, loadState, type Entry, type RecordedState } from './entries.ts'
import { withoutIdle, type FileChange, type Plan } from './plan.ts'
import { ChangeSeries } from './series.ts'

/** A past change of one path, with its bytes. */
export interface PastChange {
  readonly path: string
  readonly renamedFrom?: string | undefined
  readonly before: FileState | undefined
  readonly after: FileState | undefined
  readonly kept: readonly Run[]
}

interface UndoSite {
  readonly store: Store
  readonly files: FilePort
  readonly signal?: AbortSignal | undefined
}

/** The latest entry still in effect, of one session or of any: a change or redo to undo, or an undo to redo. */
export function lastEntry(
  store: Store,
  session: string | undefined,
  direction: 'undo' | 'redo',
  path?: string,
): Entry | undefined {
  const filters = [
    ["(kind = 'undo') = ?", Number(direction === 'redo')],
    ['session = ?', session],
    ['EXISTS (SELECT 1 FROM changes WHERE entry = id AND path = ?)', path],
  ] as const
  const given = filters.filter(([, value]) => value !== undefined)
  return findEntries(
    store,
    `state = 'done' AND ${given.map(([clause]) => clause).join(' AND ')} ORDER BY id DESC LIMIT 1`,
    ...given.map(([, value]) => value!),
  )[0]
}

/** One plan that takes back all of `entries`, each from the files as the undo of the later ones would leave them. */
export async function planUndo(
  site: UndoSite,
  entries: readonly Entry[],
  nameOf: (path: string) => string,
): Promise<Plan> {
  const newestFirst = entries.toSorted((left, right) => right.id - left.id)
  const series = new ChangeSeries((path) => readUnlinked(site.files, path))
  for (const entry of newestFirst)
    series.add(
      await invertChanges(await loadChanges(site, entry, series.read), series.read, nameOf),
    )
  return {
    changes: withoutIdle(series.changes()),
    pruneFolders: newestFirst.flatMap((entry) => entry.makeFolders.map((folder) => folder.path)),
    folderModes: newestFirst.flatMap((entry) => entry.pruneFolders),
    reverts: {
      ids: newestFirst.map((entry) => entry.id),
      as: entries.every((entry) => entry.kind === 'undo') ? 'redo' : 'undo',
    },
  }
}

async function loadChanges(
  { store, signal }: UndoSite,
  entry: Entry,
  read: ChangeSeries['read'],
): Promise<PastChange[]> {
  const changes: PastChange[] = []
  for (const change of changesOf(store, entry.id)) {
    const current = stateOf(await read(change.path))?.content
    const load = async (state: RecordedState | undefined) => {
      await pace(signal)
      const loaded = state && loadState(store, state, current)
      if (state && !loaded)
        throw new LineworkError(
          'UNDO_EXPIRED',
          `The journal no longer holds the files of change #${entry.id}, so it cannot be taken back. Edit them instead.`,
        )
      return loaded
    }
    changes.push({ ...change, before: await load(change.before), after: await load(change.after) })
  }
  return changes
}

/** Refuses as a whole if a later change overlaps any part. */
export async function invertChanges(
  past: readonly PastChange[],
  read: (path: string) => Promise<Snapshot>,
  nameOf: (path: string) => string,
): Promise<FileChange[]> {
  const current = new Map<string, Snapshot>()
  for (const { path } of past) current.set(path, await read(path))
  // Where each old file went: to another path, or nowhere, or it stayed.
  const successors = new Map(
    past.flatMap((change) =>
      change.after ? [[change.renamedFrom ?? change.path, change] as const] : [],
    ),
  )
  for (const change of past)
    if (change.after && change.renamedFrom) successors.set(change.renamedFrom, change)
  const existed = new Set(past.filter((change) => change.before).map((change) => change.path))
  const problems: LineworkError[] = []
  const conflict = (
    path: string,
    reason: string,
    lines: readonly { from: number; to: number }[] = [],
  ) =>
    problems.push(
      new LineworkError('UNDO_CONFLICT', `${nameOf(path)} ${reason}. Edit it instead.`, {
        places: lines.map((range) => ({ path, ...range })),
      }),
    )

  const changes = past.map((change): FileChange => {
    const { path, before, after } = change
    const snapshot = current.get(path)!
    const standing = stateOf(snapshot)
    const restored: FileChange = { path, before: snapshot, after: before, kept: [] }
    const source = change.renamedFrom ?? path
    const isNewFile = !(existed.has(source) && successors.get(source) === change)
    // What stands here is dropped unless it came from an older file, so it must be exactly what the change left.
    if (isNewFile && standing && !standing.content.equals(after?.content ?? before!.content)) {
      conflict(
        path,
        after
          ? 'has changed since it was created, and taking it back would lose that'
          : 'exists again',
        [{ from: 0, to: standing.content.lineCount }],
      )
    }
    const successor = before && successors.get(path)
    if (!before || !successor) return restored

    const now = stateOf(current.get(successor.path)!)
    const left = successor.after!
    const reverted =
      now?.kind === left.kind &&
      (now.content.equals(left.content) || (now.kind === 'file' && before.kind === 'file'))
        ? revert(before.content, left.content, successor.kept, now.content)
        : undefined
    if (!now || !reverted)
      conflict(successor.path, now ? 'has been replaced since' : 'has been deleted or moved since')
    else if ('conflicts' in reverted)
      conflict(successor.path, 'has changed since, in the same lines', reverted.conflicts)
    else {
      const mode = before.mode === left.mode ? now.mode : before.mode
      const renamed = successor.path === path ? {} : { renamedFrom: successor.path }
      return {
        ...restored,
        ...renamed,
        after: { kind: before.kind, mode, content: reverted.content },
        kept: reverted.kept,
      }
    }
    return restored
  })
  if (problems.length > 0) throw combineErrors(problems)
  return withoutIdle(changes)
}
