/**
 * Which turn `/undo` and `/redo` mean, and which entries they take back for it. An undo or a redo that leaves files out
 * still closes its entries, so what it left is their *rest*:
 *
 *     #1 changes a and b    #2 undoes #1 but for b    #3 redoes #2    an undo now takes back #3, and b of #1
 */
import { LineworkError } from '../errors.ts'
import type { Entry, LeadTurn } from './entries.ts'
import type { History } from './history.ts'
import { movedInParts, refuseUnfinished, selectTurn } from './select.ts'

export class NoSuchTurn extends LineworkError {
  constructor(message: string) {
    super('NOTHING_TO_UNDO', message)
  }
}

export interface ChosenTurn {
  readonly turn: number
  readonly entries: Entry[]
  /** By their numbers, the entries of which only a rest is meant, with its real paths. */
  readonly rests: ReadonlyMap<number, ReadonlySet<string>>
}

/** Passes over turns that are undone already, but never over one that may hold unrecorded changes: that is the one that the user means. */
export function chooseTurn(
  history: History,
  session: string,
  wanted: number | undefined,
  latest = Infinity,
): ChosenTurn {
  const isMeant = (turn: number) => (wanted === undefined ? turn <= latest : turn === wanted)
  const undosByTurn = Map.groupBy(history.undosOfTurns(session), (undo) => undo.revertsTurn)
  let turnWithRest: number | undefined
  for (const turn of history.turns(session).filter(isMeant)) {
    const undos = undosByTurn.get(turn) ?? []
    const chosen = standingOf(history, { session, turn }, undos)
    // What the user has left out goes only if the turn is named.
    const isUndone =
      chosen.entries.length === (wanted ? 0 : chosen.rests.size) &&
      (undos.some(isOpen) || !isIncomplete(history, { session, turn }))
    if (chosen.rests.size > 0) turnWithRest ??= turn
    if (isUndone) continue
    const isCutOff = (entry: Entry) =>
      entry.kind !== 'undo' && entry.leadSession === session && (entry.leadTurn ?? 0) > turn
    const cutOff = wanted ? undefined : history.unfinished().find(isCutOff)
    if (cutOff)
      throw refuseUnfinished(history, cutOff, ' Undo again to take back the change before it.')
    return chosen
  }
  if (turnWithRest !== undefined)
    throw new LineworkError(
      'NOTHING_TO_UNDO',
      `All that is still in effect was left out of an undo. /undo ${turnWithRest} takes back the rest of that turn.`,
    )
  throw new NoSuchTurn(
    wanted
      ? `Turn ${wanted} has no change in effect. /changes lists the turns.`
      : 'No turn of this session has a change in effect.',
  )
}

/** The undos of a whole turn that a redo takes back. */
export function chooseUndoneTurn(
  history: History,
  session: string,
  wanted: number | undefined,
): ChosenTurn {
  const undos = history.undosOfTurns(session)
  const turn = wanted ?? undos.find(isOpen)?.revertsTurn ?? 0
  const own = undos.filter(({ revertsTurn }) => revertsTurn === turn)
  const chosen = withRests(history, turn, own)
  if (chosen.entries.length > 0) return chosen
  throw new NoSuchTurn(
    `${wanted ? `Turn ${wanted} has not` : 'No turn of this session has'} been taken back, so there is nothing to redo.`,
  )
}

const isOpen = ({ state }: Entry) => state === 'done'

const isIncomplete = (history: History, turn: LeadTurn) =>
  history.missedIn(turn).length + history.shellPaths(turn).length > 0

/** `undos` are all of this turn's. */
function standingOf(history: History, lead: LeadTurn, undos: readonly Entry[]): ChosenTurn {
  const whole = { turn: lead.turn, entries: selectTurn(history, lead), rests: new Map() }
  const redos = undos.flatMap((undo) => history.revertersOf(undo))
  if (![...undos, ...redos].some(({ kept }) => kept)) return whole
  const moved = new Set([...undos.flatMap(({ reverts }) => reverts), ...redos.map(({ id }) => id)])
  const left = withRests(
    history,
    lead.turn,
    Array.from(moved, (id) => history.get(id)!),
  )
  const others = whole.entries.filter(({ id }) => !moved.has(id))
  return { ...left, entries: [...left.entries, ...others] }
}

/** Those of `candidates` that nothing has taken back, or that have a rest. */
function withRests(history: History, turn: number, candidates: readonly Entry[]): ChosenTurn {
  const rests = new Map<number, ReadonlySet<string>>()
  for (const entry of candidates.filter((candidate) => !isOpen(candidate))) {
    const moved = movedInParts(history, entry)
    const keptByEach = history
      .revertersOf(entry)
      .map(({ kept = [] }) => new Set(kept.map(({ path }) => path)))
    const rest = history
      .changesOf(entry)
      .paths.filter((path) => !moved.has(path) && keptByEach.every((kept) => kept.has(path)))
    if (rest.length > 0) rests.set(entry.id, new Set(rest))
  }
  return {
    turn,
    entries: candidates.filter((entry) => isOpen(entry) || rests.has(entry.id)),
    rests,
  }
}
