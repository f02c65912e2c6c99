import { loadOrigin } from '../../../backstory/prompts/origins.ts'
import { displayPath } from '../../../system/files/paths.ts'
import { turnsOf } from '../../../history/turns.ts'
import type { Call } from '../../../engine/call.ts'

/** Newest first. A turn counts too if only its shell changed files. */
export function changedTurns({ store, session }: Call): number[] {
  const byShell = store
    .all<{ turn: number }>('SELECT DISTINCT turn FROM shell_changes WHERE session = ?', session.id)
    .map((row) => row.turn)
  return [...new Set([...turnsOf(store, session.id), ...byShell])].toSorted(
    (left, right) => right - left,
  )
}

/** The files that the turn's shell commands were seen to change. The journal does not hold those changes. */
export function shellFilesOf({ store, session, root }: Call, turn: number): string[] {
  const rows = store.all<{ path: string }>(
    'SELECT path FROM shell_changes WHERE session = ? AND turn = ? ORDER BY path',
    session.id,
    turn,
  )
  return rows.map((row) => displayPath(root, row.path))
}

/** Redacted, as it was recorded with the turn's last change. */
export function promptOf(call: Call, turn: number): string | undefined {
  const sql =
    'SELECT id FROM origins WHERE coalesce(lead_session, session) = ? AND coalesce(lead_turn, turn) = ? ORDER BY id DESC LIMIT 1'
  const origin = call.store.get<{ id: number }>(sql, call.session.id, turn)
  return origin && loadOrigin(call, origin.id)?.prompt
}
