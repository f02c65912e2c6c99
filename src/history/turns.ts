/** The journal by the user's turns. A turn's entries are its own and those of its subagents. */
import type { Store } from '../system/store/store.ts'
import { findEntries, reverterOf, revertersOf, type Entry, type LeadTurn } from './entries.ts'

/** The turns of a session that changed files, newest first. */
export function turnsOf(store: Store, session: string): number[] {
  const sql =
    "SELECT DISTINCT lead_turn AS turn FROM entries WHERE lead_session = ? AND lead_turn IS NOT NULL AND state IN ('done', 'reverted') ORDER BY lead_turn DESC"
  return store.all<{ turn: number }>(sql, session).map((row) => row.turn)
}

/** The turn of `session` that an entry served, if any. */
export function turnOf(store: Store, session: string, { id }: Entry): number | undefined {
  return (
    store.get<{ turn: number | null }>(
      'SELECT lead_turn AS turn FROM entries WHERE id = ? AND lead_session = ?',
      id,
      session,
    )?.turn ?? undefined
  )
}

export function entriesOfTurn(store: Store, { session, turn }: LeadTurn): Entry[] {
  return findEntries(
    store,
    "lead_session = ? AND lead_turn = ? AND state IN ('done', 'reverted') ORDER BY id",
    session,
    turn,
  )
}

/**
 * The entries to revert so that nothing is left of a turn. A change and its undos and redos form a chain. It is wanted if
 * the turn's own links are odd in number and the first of them is in effect.
 */
export function standingEntries(store: Store, turn: LeadTurn): Entry[] {
  const entries = entriesOfTurn(store, turn)
  const own = new Set(entries.map((entry) => entry.id))
  const chains = entries
    .filter((entry) => !entry.reverts.some((id) => own.has(id)))
    .map((first) => {
      const chain = [first]
      while (chain.at(-1)!.state === 'reverted') chain.push(reverterOf(store, chain.at(-1)!))
      return chain
    })
  const members = new Set(chains.flat().map((link) => link.id))
  const standing = new Map<number, Entry>()
  for (const chain of chains) {
    if (chain.filter((link) => own.has(link.id)).length % 2 === 0 || !isInEffect(store, chain[0]!))
      continue
    // Where this turn only undid an earlier one's change, taking that earlier turn back is no reason to bring it back.
    if (chain.some((link) => (link.revertsTurn ?? Infinity) < turn.turn)) continue
    // The last link is the one to revert, unless that would move another turn's changes too. Then it is the last one short of that with the same effect.
    const shared = chain.findIndex(
      (link, index) => index > 0 && link.reverts.some((id) => !members.has(id)),
    )
    const target = chain
      .slice(0, shared === -1 ? undefined : shared)
      .findLast((_, index) => index % 2 === 0)!
    standing.set(target.id, target)
  }
  return [...standing.values()]
}

function isInEffect(store: Store, entry: Entry): boolean {
  return (
    entry.state === 'done' ||
    revertersOf(store, entry).every((reverter) => !isInEffect(store, reverter))
  )
}
