/** Runs a client's calls, each in the session and the turn of the conversation that it came from. */
import { randomUUID } from 'node:crypto'
import type { CallToolRequestParams } from '@modelcontextprotocol/server'
import { currentTurn, digestOfCall, takeCall } from '../../backstory/prompts/conversations.ts'
import type { CallContext } from '../../engine/call.ts'
import type { ToolResult } from '../../engine/run-tool.ts'
import { clip } from '../../text/words.ts'
import { runNamedTool } from '../../tools/catalog.ts'
import { AGENTS, sessionOf, type Agent } from '../hooks/agents.ts'
import { closeContext, openContext } from '../library/context.ts'
import { Deliveries } from '../library/deliveries.ts'
import { identityFor } from '../library/project.ts'

export const MAX_NAME_LENGTH = 100

export class Calls {
  readonly site: Omit<CallContext, 'session' | 'turn'>
  readonly #session: string | undefined
  /** Where the client names no conversation, a connection is taken for one: each window starts its own server. */
  readonly #connectionId = process.env.CLAUDE_CODE_SESSION_ID || randomUUID().slice(0, 8)
  readonly #deliveries = new Deliveries()
  readonly #running = new Set<Promise<unknown>>()

  /** With a `session`, all calls are in that one. */
  constructor(root: string, session: string | undefined) {
    this.site = openContext({ root, confineReads: true, frontEnd: 'mcp' })
    this.#session = session
  }

  run(client: string, request: CallToolRequestParams, signal: AbortSignal): Promise<ToolResult> {
    const result = this.#deliveries.during(async (delivery) => {
      const caller = await this.#callerOf(client, request, signal)
      return runNamedTool(request.name, request.arguments, {
        ...this.site,
        ...caller,
        delivery,
        signal,
      })
    })
    this.#running.add(result)
    return result.finally(() => this.#running.delete(result))
  }

  /** Waits for the calls under way. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#running)
    await closeContext(this.site)
  }

  async #callerOf(
    client: string,
    request: CallToolRequestParams,
    signal: AbortSignal,
  ): Promise<Pick<CallContext, 'agent' | 'session' | 'turn'>> {
    const conversation = clip(textIn(request, 'threadId') ?? this.#connectionId, MAX_NAME_LENGTH)
    const own = identityFor(this.#session ?? `mcp:${client}:${conversation.replaceAll(':', '-')}`)
    const agent = AGENTS.find((known) => known.client.test(client))
    const hooked =
      agent && this.#session === undefined
        ? await this.#askHooks(agent, conversation, request, signal)
        : undefined
    return {
      agent: agent?.name ?? client,
      // With hooks or without, it has the client's allocator, so that no anchor is given out twice.
      session: { ...own, id: hooked?.session ?? own.id },
      turn: () => hooked?.turn,
    }
  }

  /** The session and the turn that the agent's hooks have told of, if they have. */
  async #askHooks(
    agent: Agent,
    conversation: string,
    request: CallToolRequestParams,
    signal: AbortSignal,
  ) {
    const { store } = this.site
    if (!(await store.hasHistory())) return undefined
    const id = textIn(request, 'claudecode/toolUseId') ?? textIn(request, 'callId')
    const named = sessionOf(agent, conversation)
    const ask = async () => {
      const told = takeCall(
        { ...this.site, agent: agent.name },
        id,
        digestOfCall(request.name, request.arguments),
      )
      const speaker = told ?? { session: named, leadSession: named }
      const turn = currentTurn(store, speaker)
      return turn && { session: speaker.session, turn }
    }
    // The tool meets the same failure, and reports it.
    return store.exclusive(ask, () => undefined, signal).catch(() => undefined)
  }
}

function textIn({ _meta: meta }: CallToolRequestParams, key: string): string | undefined {
  const value = meta?.[key]
  return typeof value === 'string' ? value : undefined
}
