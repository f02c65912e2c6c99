/**
 * Where another agent's conversation stands. Each hook event and the MCP server are processes of their own, so it is kept
 * in the store. The caller holds its lock.
 */
import { hash } from 'node:crypto'
import type { Store } from '../../system/store/store.ts'
import { isConfirmation } from './confirmation.ts'
import { agentOf, savePrompt, type Asker, type Turn } from './origins.ts'

/** A conversation, or a subagent that works for the conversation `leadSession`. */
export interface Speaker {
  readonly session: string
  readonly leadSession: string
}

interface ConversationRow {
  turn: number
  /** The agent's own id for the turn. */
  turn_key: string | null
  prompt_id: number | null
  prompt: string | null
  earlier: string | null
}

const MAX_KEPT_CALLS = 200

function loadConversation(store: Store, session: string): ConversationRow | undefined {
  const sql = `SELECT own.turn, turn_key, prompts.id AS prompt_id, prompts.prompt, earlier
    FROM conversations AS own LEFT JOIN prompts ON prompts.id = own.prompt WHERE own.session = ?`
  return store.get(sql, session)
}

/** Its words are redacted. Undefined if no hook has told of the conversation. */
export function currentTurn(store: Store, { session, leadSession }: Speaker): Turn | undefined {
  const row = loadConversation(store, leadSession)
  if (!row) return undefined
  const { turn, prompt, earlier } = row
  const lead = session === leadSession ? undefined : { session: leadSession, turn }
  return { turn, prompt: prompt ?? undefined, earlier: earlier ?? undefined, lead }
}

/** Whether the current turn is the one that the agent calls `key`. With no key, any will do. */
export function isInTurn(store: Store, session: string, key: string | undefined): boolean {
  const row = loadConversation(store, session)
  return row !== undefined && (key === undefined || row.turn_key === null || row.turn_key === key)
}

/** `prompt` has been redacted. Being told of a turn again changes nothing. */
export function beginTurn(
  asker: Asker,
  session: string,
  key: string | undefined,
  prompt: string | undefined,
): void {
  const { store } = asker
  const last = loadConversation(store, session)
  if (key !== undefined && last?.turn_key === key && last.prompt === (prompt ?? null)) return
  const turn = (last?.turn ?? 0) + 1
  const earlier =
    prompt && isConfirmation(prompt) ? (last?.earlier ?? last?.prompt ?? undefined) : undefined
  store.transaction(() => {
    // The words of a turn that changed nothing explain nothing.
    const unused =
      'DELETE FROM prompts WHERE id = ? AND NOT EXISTS (SELECT 1 FROM entries WHERE lead_session = ? AND lead_turn = ?)'
    if (last) store.run(unused, last.prompt_id, session, last.turn)
    const promptId = savePrompt(asker, session, { turn, prompt, earlier })
    store.run(
      'INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)',
      session,
      turn,
      key ?? null,
      promptId ?? null,
    )
    store.run('DELETE FROM agent_calls WHERE session = ? AND digest NOT NULL', session)
  })
}

/** The agent goes on with the current turn under a new id. */
export function continueTurn(store: Store, session: string, key: string | undefined): void {
  store.run('UPDATE conversations SET turn_key = ? WHERE session = ?', key ?? null, session)
}

/** Names a call of one of our tools, for a client that gives the server no id for it. */
export function digestOfCall(tool: string, given: unknown): string {
  return hash('sha256', JSON.stringify([tool, given ?? {}]), 'base64url')
}

/** Notes a call that has ended or, with a `digest`, one that is on its way to the MCP server. */
export function noteCall(
  asker: Asker,
  { session, leadSession }: Speaker,
  id: string,
  digest?: string,
): void {
  const { store } = asker
  const sql = 'INSERT INTO agent_calls VALUES (NULL, ?, ?, ?, ?, ?)'
  store.transaction(() => {
    const position = store.run(sql, agentOf(asker), id, session, leadSession, digest ?? null)
    store.run('DELETE FROM agent_calls WHERE position <= ?', position - MAX_KEPT_CALLS)
  })
}

export function isCallNoted(store: Store, { session }: Speaker, id: string): boolean {
  return (
    store.get('SELECT 1 FROM agent_calls WHERE session = ? AND id = ?', session, id) !== undefined
  )
}

export function dropCall(store: Store, { session }: Speaker, id: string): void {
  store.run('DELETE FROM agent_calls WHERE session = ? AND id = ?', session, id)
}

/** Who has sent a call to the MCP server, if a hook has told. It is known by its id, or else by its digest. */
export function takeCall(
  asker: Asker,
  id: string | undefined,
  digest: string,
): Speaker | undefined {
  const sql = `DELETE FROM agent_calls WHERE position = (
      SELECT position FROM agent_calls WHERE agent = ?1 AND digest NOT NULL AND (id = ?2 OR digest = ?3) ORDER BY id IS ?2 DESC, position DESC LIMIT 1
    ) RETURNING session, lead_session AS leadSession`
  return asker.store.all<Speaker>(sql, agentOf(asker), id ?? null, digest)[0]
}
