/** Reads who is calling, and in which turn, from the host's session. */
import type { SessionEvent } from '@deepseek-ai/dsh-session'
import type { ToolRunContext } from '@deepseek-ai/dsh-tools'
import type { Delivery, SessionIdentity } from '../../anchors/anchor-store.ts'
import { isConfirmation } from '../../backstory/prompts/confirmation.ts'
import type { Turn } from '../../backstory/prompts/origins.ts'
import { eventsOf, forkedAt, parentOf, showsItsContext, type Agent, type Context } from './host.ts'
import { remainingTexts } from './remaining-texts.ts'

/** The heading of a run of rows and the start of its first row, as they look in a logged result. */
const LOGGED_ROWS = /:\d+(?:-\d+)?(?: of \d+)?\\n(?:-|(?:\d+:)?[A-Za-z0-9]{2,6})\W|\\?"anchors\\?":/

export function identityOf(ctx: Context, agent: Agent | undefined): SessionIdentity {
  if (!agent) return { id: 'dsh' }
  return {
    id: agent.id,
    ancestors: ancestorsOf(ctx, agent),
    forkedAt: forkedAt(agent),
    hasHistory: () =>
      eventsOf(agent).some(
        (event) =>
          /^tool\/(?:result|\w+-dispatch)$/.test(event.type) &&
          LOGGED_ROWS.test(JSON.stringify(event.data)),
      ),
  }
}

/** Nearest first, as far as the sessions are loaded. */
function ancestorsOf(ctx: Context, agent: Agent | undefined): string[] {
  const parent = agent && parentOf(ctx, agent)
  return parent === undefined ? [] : [parent, ...ancestorsOf(ctx, ctx.agents.get(parent))]
}

/** The calls of one message are all sent before any result is in. A program in code mode does receive its own calls' results. */
export function deliveryOf({
  agent,
  callId,
  rootCallId = callId,
}: Partial<ToolRunContext>): Delivery | undefined {
  if (!agent || !rootCallId) return undefined
  const last = eventsOf(agent).findLast((event) => event.type === 'assistant/message')
  const ids =
    last?.type === 'assistant/message'
      ? last.data.message.content.flatMap((block) => (block.type === 'tool-call' ? [block.id] : []))
      : []
  // A provider may use the same call ids in each message.
  const unique = (id: string) => `${last?.seq}:${id}`
  return {
    callId: unique(rootCallId),
    unreceived: new Set(ids.filter((id) => id !== rootCallId).map(unique)),
    // A program keeps the rows that it has received, whatever the host prunes.
    remainingTexts:
      callId === rootCallId && showsItsContext(agent) ? () => remainingTexts(agent) : undefined,
  }
}

export function turnOf(ctx: Context, agent: Agent | undefined): Turn | undefined {
  return agent && turnAt(ctx, agent, eventsOf(agent).length)
}

/** The turn that was under way before the event at index `end`, with the person's words. In a subagent they are those that its parent was acting on. */
export function turnAt(ctx: Context, agent: Agent, end: number): Turn | undefined {
  const events = eventsOf(agent)
  let start = end - 1
  while (start >= 0 && events[start]!.type !== 'turn/start') start--
  const opening = events[start]
  if (opening?.type !== 'turn/start') return undefined
  const { turn } = opening.data
  const { origin, parentSession } = agent.session.header
  const wordsOf = (event: SessionEvent | undefined) => requestIn(event, origin === 'subagent')
  const words = events.slice(start, end).map(wordsOf).filter(Boolean).join('\n\n')
  // Also for a turn with no words of its own, such as one that a finished job has woken.
  const earlier = isConfirmation(words)
    ? wordsOf(events.findLast((event, index) => index < start && !isConfirmation(wordsOf(event))))
    : undefined

  if (origin !== 'subagent') return { turn, prompt: words, earlier }
  const parent = parentSession && ctx.agents.get(parentSession)
  const asked = parent
    ? turnAt(ctx, parent, eventsOf(parent).findLastIndex((event) => event.time <= opening.time) + 1)
    : undefined
  const lead = asked && (asked.lead ?? { session: parentSession!, turn: asked.turn })
  return {
    turn,
    prompt: asked?.prompt,
    earlier: asked?.earlier,
    brief: [earlier, words].filter(Boolean).join('\n\n'),
    lead,
  }
}

/** Whether the user has sent a prompt in the events from index `start` on. */
export function wasPromptedSince(agent: Agent, start: number): boolean {
  return eventsOf(agent)
    .slice(start)
    .some((event) => requestIn(event, false) !== '')
}

/**
 * What the agent was asked, if this event asks anything: the host adds `user/message` events of its own.
 * Newer hosts give a subagent its task as an `agent-message`, whose first block only names the sender.
 */
function requestIn(event: SessionEvent | undefined, isSubagent: boolean): string {
  if (event?.type !== 'user/message') return ''
  const { source, content } = event.data
  const isRelayed = isSubagent && (source.kind as string) === 'agent-message'
  if (source.kind !== 'user' && !isRelayed) return ''
  return content
    .slice(isRelayed && content.length > 1 ? 1 : 0)
    .flatMap((block) => (block.type === 'text' ? [block.text] : []))
    .join('\n')
    .trim()
}
