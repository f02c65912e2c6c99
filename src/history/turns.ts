/** Which turn `/undo` and `/redo` mean. */
import { LineworkError } from '../errors.ts'
import type { Entry, LeadTurn } from './entries.ts'
import type { History } from './history.ts'
import { refuseUnfinished, selectTurn } from './select.ts'

export class NoSuchTurn extends LineworkError {
  constructor(message: string) {
    super('NOTHING_TO_UNDO', message)
  }
}

/** Passes over turns that are undone already, but never over one that may hold unrecorded changes: that is the one that the user means. */
export function chooseTurn(
  history: History,
  session: string,
  wanted: number | undefined,
  latest = Infinity,
): { turn: number; entries: Entry[] } {
  const isMeant = (turn: number) => (wanted === undefined ? turn <= latest : turn === wanted)
  for (const turn of history.turns(session).filter(isMeant)) {
    const entries = selectTurn(history, { session, turn })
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
  return (
    isIncomplete &&
    !undosOfTurns(history, turn.session).some((undo) => undo.revertsTurn === turn.turn)
  )
}

/** Those that are in effect, newest first. */
function undosOfTurns(history: History, session: string): Entry[] {
  return history.list({ session, openTo: 'redo' }).filter((entry) => entry.revertsTurn !== null)
}

/** The undo of a whole turn that a redo takes back. */
export function chooseUndoneTurn(
  history: History,
  session: string,
  wanted: number | undefined,
): Entry {
  const undo = undosOfTurns(history, session).find(
    ({ revertsTurn }) => revertsTurn === (wanted ?? revertsTurn),
  )
  if (undo) return undo
  throw new NoSuchTurn(
    `${wanted ? `Turn ${wanted} has not` : 'No turn of this session has'} been taken back, so there is nothing to redo.`,
  )
}
