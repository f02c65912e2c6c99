/** Which turn `/undo` and `/redo` mean. */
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
  /** Where an undo or a redo of the turn has moved the other files already: the real paths that it left. */
  readonly only?: ReadonlySet<string>
}

/** Passes over turns that are undone already, but never over one that may hold unrecorded changes: that is the one that the user means. */
export function chooseTurn(
  history: History,
  session: string,
  wanted: number | undefined,
  latest = Infinity,
): ChosenTurn {
  const isMeant = (turn: number) => (wanted === undefined ? turn <= latest : turn === wanted)
  for (const turn of history.turns(session).filter(isMeant)) {
    const entries = selectTurn(history, { session, turn })
    if (entries.length === 0 && wanted) {
      const left = leftBy(history, undosOfTurn(history, session, turn)[0], turn)
      if (left) return left
    }
    if (entries.length === 0 && !hasUnrecordedChanges(history, { session, turn })) continue
    const isCutOff = (entry: Entry) =>
      entry.kind !== 'undo' && entry.leadSession === session && (entry.leadTurn ?? 0) > turn
    const cutOff = wanted ? undefined : history.unfinished().find(isCutOff)
    if (cutOff)
      throw refuseUnfinished(history, cutOff, ' Undo again to take back the change before it.')
    return { turn, entries }
  }
  throw new NoSuchTurn(
    wanted
      ? `Turn ${wanted} has no change in effect. /changes lists the turns.`
      : 'No turn of this session has a change in effect.',
  )
}

/** They stop counting once the rest of the turn has been taken back, since that has told the user of them. */
function hasUnrecordedChanges(history: History, turn: LeadTurn): boolean {
  const isIncomplete = history.missedIn(turn).length + history.shellPaths(turn).length > 0
  return isIncomplete && undosOfTurn(history, turn.session, turn.turn).length === 0
}

/** Those that are in effect, newest first. Without `turn`, those of any turn. */
function undosOfTurn(history: History, session: string, turn: number | undefined): Entry[] {
  return history
    .list({ session, openTo: 'redo' })
    .filter(({ revertsTurn }) => revertsTurn !== null && revertsTurn === (turn ?? revertsTurn))
}

/** What an undo or a redo has left out, and nothing has moved since. */
function leftBy(history: History, mover: Entry | undefined, turn: number): ChosenTurn | undefined {
  const kept = new Set(mover?.kept?.map(({ path }) => path))
  const only = new Set<string>()
  const entries = (mover?.reverts ?? [])
    .map((id) => history.get(id)!)
    .filter((entry) => {
      const moved = movedInParts(history, entry)
      const left = history
        .changesOf(entry)
        .paths.filter((path) => kept.has(path) && !moved.has(path))
      for (const path of left) only.add(path)
      return left.length > 0
    })
  return entries.length > 0 ? { turn, entries, only } : undefined
}

/** The undos of a whole turn that a redo takes back: several, if files were left out at first. */
export function chooseUndoneTurn(
  history: History,
  session: string,
  wanted: number | undefined,
): ChosenTurn {
  const turn = wanted ?? undosOfTurn(history, session, undefined)[0]?.revertsTurn ?? 0
  const entries = undosOfTurn(history, session, turn)
  if (entries.length > 0) return { turn, entries }
  const isRedoOfTurn = ({ kind, reverts }: Entry) =>
    kind === 'redo' && reverts.some((id) => history.get(id)!.revertsTurn === wanted)
  const left = leftBy(history, history.list({ session, openTo: 'undo' }).find(isRedoOfTurn), turn)
  if (left) return left
  throw new NoSuchTurn(
    `${wanted ? `Turn ${wanted} has not` : 'No turn of this session has'} been taken back, so there is nothing to redo.`,
  )
}
