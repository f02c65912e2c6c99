/** The journal by the user's turns. A turn's entries are its own and those of its subagents. */
import type { Store } from '../store/store.ts'
import { findEntries, reverterOf, type Entry, type LeadTurn } from './entries.ts'

/** The turns of a session that changed files, newest first. */
export function turnsOf(store: Store, session: string): number[] {
  const sql = "SELECT DISTINCT lead_turn AS turn FROM entries WHERE lead_session = ? AND lead_turn IS NOT NULL AND state IN ('done', 'reverted') ORDER BY lead_turn DESC"
  return store.all<{ turn: number }>(sql, session).map((row) => row.turn)
}

export function entriesOfTurn(store: Store, { session, turn }: LeadTurn): Entry[] {
  return findEntries(store, "lead_session = ? AND lead_turn = ? AND state IN ('done', 'reverted') ORDER BY id", session, turn)
}

/**
 * The entries to revert so that nothing is left of a turn. A change and its undos and redos form a chain, of which
 * only the last link can be reverted. It is wanted if both the turn's own links and the whole chain are odd in number.
 */
export function standingEntries(store: Store, entries: readonly Entry[]): Entry[] {
  const own = new Set(entries.map((entry) => entry.id))
  const standing = new Map<number, Entry>()
  for (const first of entries.filter((entry) => !entry.reverts.some((id) => own.has(id)))) {
    const chain = [first]
    while (chain.at(-1)!.state === 'reverted') chain.push(reverterOf(store, chain.at(-1)!))
    if (chain.length % 2 === 1 && chain.filter((link) => own.has(link.id)).length % 2 === 1) standing.set(chain.at(-1)!.id, chain.at(-1)!)
  }
  return [...standing.values()]
}
