/** Who made a change, and at whose request. Prompts are redacted on their way into the store, and again on their way out. */
import type { LeadTurn } from '../../history/entries.ts'
import type { Settings } from '../../settings.ts'
import type { Store } from '../../system/store/store.ts'
import { redact, redactStored } from './redact.ts'

export type FrontEnd = 'dsh' | 'cli' | 'library' | 'mcp'

/** The words behind a turn. */
export interface Request {
  /** What the person wrote. */
  readonly prompt?: string | undefined
  /** Their request before that, where the prompt only agrees to it. */
  readonly earlier?: string | undefined
  /** What a subagent was told by the agent that started it. */
  readonly brief?: string | undefined
}

export interface Turn extends Request {
  readonly turn: number
  /** For a subagent, the user's turn that it works for. */
  readonly lead?: LeadTurn | undefined
}

/** The part of a call that says who is asking, and what they may be shown. */
export interface Asker {
  readonly store: Store
  readonly settings: Settings
  /** By default the library. */
  readonly frontEnd?: FrontEnd | undefined
}

/** A change's author, ready to be stored. */
export interface Author {
  readonly session: string
  readonly turn: Turn | undefined
  readonly tool: string
}

export interface StoredOrigin extends Request {
  readonly session: string
  readonly turn?: number
  readonly tool: string
  readonly date: string
  readonly lead?: LeadTurn
  readonly inferred?: boolean
}

const REQUEST_FIELDS = ['prompt', 'earlier', 'brief'] as const

/** The turn as it may be kept or shown: redacted, or with `backstory.record` off, without its words. */
export async function redactTurn({ settings: { backstory } }: Asker, turn: Turn): Promise<Turn> {
  const safe: { -readonly [Field in keyof Turn]: Turn[Field] } = {
    turn: turn.turn,
    ...(turn.lead && { lead: turn.lead }),
  }
  for (const field of REQUEST_FIELDS) {
    const text = turn[field]
    if (!backstory.record || typeof text !== 'string' || text === '') continue
    safe[field] = await redact(text, backstory.redact)
  }
  return safe
}

/** `author.turn` has been through `redactTurn`. Without a journal `entry`, the change was inferred. Returns the origin's id. */
export function saveOrigin(
  { store, frontEnd = 'library' }: Asker,
  { session, turn, tool }: Author,
  entry: number | undefined,
): number {
  const now = Date.now()
  const words = REQUEST_FIELDS.map((field) => turn?.[field] ?? null)
  let prompt: number | null = null
  if (turn && words.some((text) => text !== null)) {
    const values = [session, turn.turn, frontEnd, ...words]
    const find =
      'SELECT id FROM prompts WHERE session = ? AND turn = ? AND front_end = ? AND prompt IS ? AND earlier IS ? AND brief IS ?'
    const insert =
      'INSERT INTO prompts (session, turn, front_end, prompt, earlier, brief, lead_session, time) VALUES (?, ?, ?, ?, ?, ?, ?, ?)'
    prompt =
      store.get<{ id: number }>(find, ...values)?.id ??
      store.run(insert, ...values, turn.lead?.session ?? session, now)
  }
  return store.run(
    'INSERT INTO origins (entry, time, session, turn, tool, prompt, lead_session, lead_turn) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
    entry ?? null,
    now,
    session,
    turn?.turn ?? null,
    tool,
    prompt,
    turn?.lead?.session ?? null,
    turn?.lead?.turn ?? null,
  )
}

interface OriginRow {
  entry: number | null
  time: number
  session: string
  turn: number | null
  tool: string
  prompt: number | null
  lead_session: string | null
  lead_turn: number | null
}

/** Undefined once it has been forgotten. The caller holds the store's lock. */
export function loadOrigin(asker: Asker, id: number): StoredOrigin | undefined {
  const row = asker.store.get<OriginRow>('SELECT * FROM origins WHERE id = ?', id)
  if (!row) return undefined
  return {
    session: row.session,
    ...(row.turn !== null && { turn: row.turn }),
    tool: row.tool,
    date: new Date(row.time).toISOString(),
    ...loadRequest(asker, row.prompt),
    ...(row.lead_session !== null && { lead: { session: row.lead_session, turn: row.lead_turn! } }),
    ...(row.entry === null && { inferred: true }),
  }
}

/** The redacted words behind a journal entry: none if there were none, or the asker may not see them. The caller holds the store's lock. */
export function requestOfEntry(asker: Asker, entry: number): Request {
  return loadRequest(
    asker,
    asker.store.get<OriginRow>('SELECT prompt FROM origins WHERE entry = ?', entry)?.prompt ?? null,
  )
}

/** Undefined for a change that was inferred. */
export function entryOfOrigin(store: Store, origin: number): number | undefined {
  return store.get<OriginRow>('SELECT entry FROM origins WHERE id = ?', origin)?.entry ?? undefined
}

/** Redacted, as it was recorded with the turn's last change. */
export function promptOfTurn(asker: Asker, { session, turn }: LeadTurn): string | undefined {
  const sql =
    'SELECT id FROM origins WHERE coalesce(lead_session, session) = ? AND coalesce(lead_turn, turn) = ? ORDER BY id DESC LIMIT 1'
  const origin = asker.store.get<{ id: number }>(sql, session, turn)
  return origin && loadOrigin(asker, origin.id)?.prompt
}

/** An MCP client may hand what it is shown to another provider than the one that the words were written for. */
export function mayShowWordsFrom({ settings, frontEnd }: Asker, source: FrontEnd): boolean {
  return frontEnd !== 'mcp' || source === 'mcp' || settings.backstory.mcp_prompts
}

function loadRequest(asker: Asker, id: number | null): Request {
  const { record, redact: patterns } = asker.settings.backstory
  if (id === null || !record) return {}
  const row = asker.store.get<Record<keyof Request, string | null> & { front_end: FrontEnd }>(
    'SELECT * FROM prompts WHERE id = ?',
    id,
  )
  if (!row || !mayShowWordsFrom(asker, row.front_end)) return {}
  return Object.fromEntries(
    REQUEST_FIELDS.flatMap((field) =>
      row[field] === null ? [] : [[field, redactStored(row[field], patterns)]],
    ),
  )
}
