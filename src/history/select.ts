/** Which entries an undo or a redo means. Every front end asks here, so that they all agree. */
import { LineworkError } from '../errors.ts'
import { isPending, type Entry, type LeadTurn } from './entries.ts'
import type { Direction, History, HistoryFilter } from './history.ts'
import { onlyUnder } from './revert.ts'

export const changeNumbers = (entries: readonly Pick<Entry, 'id'>[]): string =>
  entries.map(({ id }) => `#${id}`).join(', ')

/** How the front end spells "undo number N" and "redo number N". */
export type Spelling = (direction: Direction, id: number) => string

const nothingToUndo = (message: string) => new LineworkError('NOTHING_TO_UNDO', message)

/**
 * The newest entry that `direction` would take back. An undo that follows a kill most likely means the change that was cut
 * off, so it stops there once, and does not pass on to an earlier one unasked.
 */
export function selectNewest(
  history: History,
  direction: Direction,
  filter: HistoryFilter,
): Entry | undefined {
  const [entry] = history.list({ ...filter, openTo: direction, limit: 1 })
  if (entry && entry.state !== 'done')
    throw refuseUnfinished(history, entry, ' Undo again to take back the change before it.')
  if (!entry || direction === 'redo') return entry
  const moved = movedInParts(history, entry)
  const isSpent =
    moved.size > 0 &&
    onlyUnder(history.changesOf(entry), [filter.path ?? []].flat()).paths.every((path) =>
      moved.has(path),
    )
  // To repeat an undo goes further back. It never flips the part that the last one took back.
  return isSpent || isUndoOfFiles(entry)
    ? selectNewest(history, direction, { ...filter, beforeId: entry.id })
    : entry
}

const UNDO_TOOLS: ReadonlySet<string> = new Set(['undo', 'redo', '/undo', 'undo_last_edit'])

/** An undo or a redo of only some files is stored as a change, since the entries that it is about stay as they are. */
const isUndoOfFiles = ({ kind, tool }: Entry) => kind === 'change' && UNDO_TOOLS.has(tool)

/** The real paths of the entry that such undos have taken back. Those among `reverted` are about to be cancelled. */
export function movedInParts(
  history: History,
  { id }: Entry,
  reverted: readonly Entry[] = [],
): Set<string> {
  const parts = history.partialRevertsOf(id, reverted).filter(isUndoOfFiles)
  return new Set(parts.flatMap((part) => history.changesOf(part).paths))
}

/** A change keeps its number through undos and redos. Asking twice never flips it back, and one number never moves other changes. */
export function selectByNumber(
  history: History,
  id: number,
  direction: Direction,
  spell: Spelling,
): Entry {
  const named = history.get(id)
  if (!named) throw nothingToUndo(`There is no change #${id}.`)
  if (named.state !== 'done' && named.state !== 'reverted') throw refuseUnfinished(history, named)
  const chain = history.chainFrom(named)
  // An undo finds nothing to write while the change is stashed or on another branch. It can be tried again once that is back.
  const isRetry =
    direction === 'undo' &&
    chain.length > 1 &&
    chain.at(-1)!.kind === 'undo' &&
    !history.hasFiles(chain.at(-1)!)
  const last = chain.at(isRetry ? -2 : -1)!
  const changes = history.originalsOf(named)
  const subject =
    changes.length > 1
      ? `Changes ${changeNumbers(changes)} are`
      : `Change ${changeNumbers(changes)} is`
  if (direction === 'undo' && last.kind === 'undo')
    throw nothingToUndo(`${subject} already undone. ${spell('redo', id)} takes the undo back.`)
  if (direction === 'redo' && last.kind !== 'undo')
    throw nothingToUndo(`${subject} in effect, so there is nothing to redo.`)
  const others = history
    .originalsOf(last)
    .filter((other) => !changes.some((change) => change.id === other.id))
  if (others.length > 0)
    throw nothingToUndo(
      `${subject} tied to ${changeNumbers(others)} by one ${last.kind}. ${spell(direction, last.id)} moves them all.`,
    )
  return last
}

/** The files of a change that an undo, or a redo, left as they were, with the entry that still holds what they lack. */
export function findLeftOut(
  history: History,
  change: Entry,
  direction: Direction,
  under: readonly string[],
): { entry: Entry; paths: string[] } | undefined {
  const chain = history.chainFrom(change)
  for (const [index, entry] of chain.slice(0, -1).entries()) {
    const { kind, kept } = chain[index + 1]!
    if (kind !== direction || !kept) continue
    const moved = movedInParts(history, entry)
    const left = new Set(kept.map(({ path }) => path).filter((path) => !moved.has(path)))
    const paths = onlyUnder(history.changesOf(entry), under).paths.filter((path) => left.has(path))
    if (paths.length > 0) return { entry, paths }
  }
  return undefined
}

export function refuseUnfinished(history: History, entry: Entry, next = ''): LineworkError {
  const { id } = entry
  if (isPending(entry))
    return new LineworkError(
      'INTERRUPTED',
      `Change #${id} was interrupted. Make any call with access to all of its files to recover it.`,
    )
  history.finish(id, 'failed')
  return nothingToUndo(
    `Change #${id} never finished, and is rolled back in every file that nobody had changed since.${next}`,
  )
}

/** The entries to revert so that nothing is left of a turn. */
export function selectTurn(history: History, turn: LeadTurn): Entry[] {
  return selectStanding(history, history.list({ turn }), turn.turn)
}

/**
 * The entries to revert so that nothing is left of `listed`, which are newest first. They may hold several links of one chain, as
 * when a turn made a change and undid it. Two links cancel out, so a chain counts only if an odd number of them is listed.
 */
export function selectStanding(history: History, listed: readonly Entry[], turn = 0): Entry[] {
  const entries = listed.filter((entry) => !isPending(entry)).toReversed()
  const own = new Set(entries.map((entry) => entry.id))
  const firstLinks = entries.filter(
    (entry) => entry.kind === 'change' || !entry.reverts.some((id) => own.has(id)),
  )
  const chains = firstLinks.map((first) => history.chainFrom(first))
  const members = new Set(chains.flat().map((link) => link.id))
  const standing = new Map<number, Entry>()
  for (const chain of chains) {
    if (chain.filter((link) => own.has(link.id)).length % 2 === 0 || !history.isInEffect(chain[0]!))
      continue
    // This turn undid an earlier turn's change, and that turn has been taken back as a whole since: leave it undone.
    if (chain.some((link) => (link.revertsTurn ?? Infinity) < turn)) continue
    // Revert the last link that has the first one's effect, but stop short of a link that moves another turn's changes too,
    // or of an undo that left files out: its redo lacks them.
    const shared = chain.findIndex(
      ({ kind, kept, reverts }, index) =>
        index > 0 && ((kind === 'undo' && kept) || reverts.some((id) => !members.has(id))),
    )
    const target = chain
      .slice(0, shared === -1 ? undefined : shared)
      .findLast((_, index) => index % 2 === 0)!
    standing.set(target.id, target)
  }
  // A part of a change was taken back, and so was its rest. To revert that step would bring the part back.
  const isSettled = (id: number) =>
    own.has(id) && !standing.has(id) && history.get(id)!.kind !== 'undo'
  return [...standing.values()].filter(
    ({ kind, reverts }) => kind !== 'change' || reverts.length === 0 || !reverts.every(isSettled),
  )
}
