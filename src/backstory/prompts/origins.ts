/** Who made a change, and at whose request. Prompts are redacted on their way into the store, and again on their way out. */
import type { LeadTurn } from '../../history/entries.ts'
import type { Settings } from '../../settings.ts'
import type { Store } from '../../system/store/store.ts'
import type { Origin } from '../story.ts'
import { isRedactionOf, redact, redactStored } from './redact.ts'

export type FrontEnd = 'dsh' | 'cli' | 'library' | 'mcp'

/** The words behind a turn. */
export interface Request {
  /** What the person wrote. */
  readonly prompt?: string | undefined
  /** Their request before that, where the prompt only agrees to it. */
  readonly earlier?: string | undefined
  /** What a subagent was told by the agent that started it. */
  readonly brief?: string | undefined
  /** The model's own reason for one change. */
  readonly why?: string | undefined
}

export interface Turn extends Request {
  readonly turn: number
  /** For a subagent, the user's turn that it works for. */
  readonly lead?: LeadTurn | undefined
}

/** Where the host does not tell of turns, there is a `why` and no number. */
export type PartialTurn = Partial<Turn>

/** The part of a call that says who is asking, and what they may be shown. */
export interface Asker {
  readonly store: Store
  readonly settings: Settings
  /** By default the library. */
  readonly frontEnd?: FrontEnd | undefined
  /** The agent that makes the call, such as `claude` or an MCP client's name. By default the front end. */
  readonly agent?: string | undefined
  /** By default a model. */
  readonly reader?: 'model' | 'person' | undefined
}

export const agentOf = ({ agent, frontEnd }: Asker): string => agent ?? frontEnd ?? 'library'

/** A change's author, ready to be stored. */
export interface Author {
  readonly session: string
  readonly turn: PartialTurn | undefined
  readonly tool: string
}

const PROMPT_FIELDS = ['prompt', 'earlier', 'brief'] as const
const REQUEST_FIELDS = [...PROMPT_FIELDS, 'why'] as const

/** "front_end" is the agent that it was typed to. */
type PromptRow = Record<(typeof PROMPT_FIELDS)[number], string | null> & { front_end: string }

/** The turn as it may be kept or shown: redacted, or with `backstory.record` off, without its words. */
export async function redactTurn<Given extends PartialTurn>(
  { store, settings }: Asker,
  turn: Given,
): Promise<Pick<Given, 'turn'> & PartialTurn> {
  const { record, redact: patterns } = settings.backstory
  const safe: { -readonly [Field in keyof Turn]?: Turn[Field] } = {
    ...(turn.turn !== undefined && { turn: turn.turn }),
    ...(turn.lead && { lead: turn.lead }),
  }
  // A turn's later changes find its words already stored, and so need no new scan.
  const sql = 'SELECT * FROM (SELECT * FROM prompts ORDER BY id DESC LIMIT 16) WHERE turn = ?'
  const recent = store.isOpen ? store.all<Request>(sql, turn.turn ?? null) : []
  for (const field of REQUEST_FIELDS) {
    const text = turn[field]
    if (!record || typeof text !== 'string' || text === '') continue
    const known = recent
      .map((row) => row[field])
      .find((stored) => stored && isRedactionOf(stored, text))
    safe[field] = known ? redactStored(known, patterns) : await redact(text, patterns)
  }
  return safe as Pick<Given, 'turn'> & PartialTurn
}

/** `author.turn` has been through `redactTurn`. Without a journal `entry`, the change was inferred. Returns the origin's id. */
export function saveOrigin(
  asker: Asker,
  { session, turn, tool }: Author,
  entry: number | undefined,
): number {
  return asker.store.run(
    'INSERT INTO origins (entry, time, session, turn, tool, prompt, lead_session, lead_turn, agent, why) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    entry ?? null,
    Date.now(),
    session,
    turn?.turn ?? null,
    tool,
    (turn && savePrompt(asker, session, turn)) ?? null,
    turn?.lead?.session ?? null,
    turn?.lead?.turn ?? null,
    agentOf(asker),
    turn?.why ?? null,
  )
}

/** A turn's changes share one row. Undefined if the turn has no words. */
export function savePrompt(asker: Asker, session: string, turn: PartialTurn): number | undefined {
  const { store } = asker
  const words = PROMPT_FIELDS.map((field) => turn[field] ?? null)
  if (words.every((text) => text === null)) return undefined
  const values = [session, turn.turn ?? 0, agentOf(asker), ...words]
  const find =
    'SELECT id FROM prompts WHERE session = ? AND turn = ? AND front_end = ? AND prompt IS ? AND earlier IS ? AND brief IS ?'
  const insert =
    'INSERT INTO prompts (session, turn, front_end, prompt, earlier, brief, lead_session, time) VALUES (?, ?, ?, ?, ?, ?, ?, ?)'
  return (
    store.get<{ id: number }>(find, ...values)?.id ??
    store.run(insert, ...values, turn.lead?.session ?? session, Date.now())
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
  /** Format 1 did not store it. */
  agent: string | null
  why: string | null
}

/** Undefined once it has been forgotten. The caller holds the store's lock. */
export function loadOrigin(asker: Asker, id: number): Origin | undefined {
  const sql = `SELECT origins.*, entry IS NULL OR details ->> 'observed' NOT NULL AS inferred
    FROM origins LEFT JOIN entries ON entries.id = entry WHERE origins.id = ?`
  const row = asker.store.get<OriginRow & { inferred: number }>(sql, id)
  if (!row) return undefined
  return {
    ...(row.agent !== null && { agent: row.agent }),
    session: row.session,
    ...(row.turn !== null && { turn: row.turn }),
    tool: row.tool,
    date: new Date(row.time).toISOString(),
    ...loadRequest(asker, row),
    ...(row.lead_session !== null && { lead: { session: row.lead_session, turn: row.lead_turn! } }),
    ...(row.inferred === 1 && { inferred: true }),
  }
}

/** The redacted words behind a journal entry: none if there were none, or the asker may not see them. The caller holds the store's lock. */
export function requestOfEntry(asker: Asker, entry: number): Request {
  const row = asker.store.get<OriginRow>('SELECT * FROM origins WHERE entry = ?', entry)
  return row ? loadRequest(asker, row) : {}
}

/** Undefined for a shell command of format 1, which had no entry. */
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

/** A model is not shown the words that were typed to another agent, since they would reach a second provider unasked. */
export function mayShowWordsFrom(asker: Asker, agent: string): boolean {
  const { reader, frontEnd, settings } = asker
  if (reader === 'person' || frontEnd === 'cli' || settings.backstory.all_prompts) return true
  return agent === agentOf(asker) || (frontEnd === 'mcp' && settings.backstory.mcp_prompts)
}

/** Stored words as the asker may see them. They are redacted again, since the rules may be newer than they are. */
export function showRequest(
  asker: Asker,
  agent: string,
  words: Partial<Record<keyof Request, string | null | undefined>>,
): Request {
  const { record, redact: patterns } = asker.settings.backstory
  if (!record || !mayShowWordsFrom(asker, agent)) return {}
  return Object.fromEntries(
    REQUEST_FIELDS.flatMap((field) =>
      words[field] ? [[field, redactStored(words[field], patterns)]] : [],
    ),
  )
}

/** An origin from a git note, as the asker may see it. */
export function showOrigin(asker: Asker, { prompt, earlier, ...facts }: Origin): Origin {
  return { ...facts, ...showRequest(asker, facts.agent ?? '', { prompt, earlier }) }
}

function loadRequest(asker: Asker, { prompt, agent, why }: OriginRow): Request {
  const row = asker.store.get<PromptRow>('SELECT * FROM prompts WHERE id = ?', prompt)
  const source = agent ?? row?.front_end
  return source === undefined ? {} : showRequest(asker, source, { ...row, why })
}
