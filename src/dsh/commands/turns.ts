import { turnsOf } from '../../journal/turns.ts'
import type { Call } from '../../session/call.ts'

/** Newest first. */
export function changedTurns({ store, session }: Call): number[] {
  return turnsOf(store, session.id)
}

export function shellFilesOf(_call: Call, _turn: number): string[] {
  return []
}
