/** Reads who is calling, and in which turn, from the host's session. */
import type { SessionIdentity } from '../anchors/memory.ts'
import type { Turn } from '../session/call.ts'
import { eventsOf, isFork, type Agent, type Context } from './host.ts'

/** The heading of a run of rows and the start of its first row, as they look in a logged result. */
const LOGGED_ROWS = /:\d+(?:-\d+)?(?: of \d+)?\\n(?:-|(?:\d+:)?[A-Za-z0-9]{2,6})\W|\\?"anchors\\?":/

export function identityOf(ctx: Context, agent: Agent | undefined): SessionIdentity {
  if (!agent) return { id: 'dsh' }
  const ancestors: string[] = []
  for (let parent = agent.session.header.parentSession; parent !== undefined; parent = ctx.agents.get(parent)?.session.header.parentSession) ancestors.push(parent)
  return {
    id: agent.id,
    ancestors,
    isFork: isFork(agent),
    hasHistory: () => eventsOf(agent).some((event) => /^tool\/(?:result|\w+-dispatch)$/.test(event.type) && LOGGED_ROWS.test(JSON.stringify(event.data))),
  }
}

export function turnOf(agent: Agent | undefined): Turn | undefined {
  const start = agent && eventsOf(agent).findLast((event) => event.type === 'turn/start')
  return start && { turn: start.data.turn }
}
