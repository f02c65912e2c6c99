/** Serves the review tab through the host's connection, which lets only the host's own page in. A bare web route would check nothing. */
import * as v from 'valibot'
import { explainError, LineworkError, messageOf } from '../../../errors.ts'
import type { HostCalls } from '../calls.ts'
import { refusalCard } from '../cards/refusal.ts'
import { personsCall, whileIdle } from '../commands/idle.ts'
import { isBusy, type Agent, type Context } from '../host.ts'
import { OPERATIONS } from './operations.ts'
import type { Answer, ApiPath, Channel, Operations } from './types.ts'

const CHANNEL: Channel = '/linework'
const API_PATH: ApiPath = '/api/linework/review'

interface Connection {
  readonly rpc: {
    handle(
      channel: string,
      handler: (
        endpoint: string,
        payload: unknown,
        signal: AbortSignal,
      ) => Promise<{ ok: true; value: unknown }>,
      options: { authority: 'trusted-host' },
    ): unknown
  }
  /** Newer hosts have this, and there `rpc.handle` fails. */
  readonly fetch?: {
    register(route: {
      path: string
      methods: string[]
      requestBody: 'buffered'
      fetch(request: Request): Promise<Response>
    }): unknown
  }
}

const envelope = v.object({
  sessionId: v.string(),
  operation: v.picklist(Object.keys(OPERATIONS) as (keyof Operations)[]),
  args: v.unknown(),
})

export function registerReview(ctx: Context, calls: HostCalls): void {
  const answer = async (payload: unknown, signal: AbortSignal): Promise<Answer<unknown>> => {
    try {
      return { ok: true, value: await perform(ctx, calls, payload, signal) }
    } catch (error) {
      const failure = explainError(error, signal)
      return { ok: false, message: failure.message, refusal: refusalCard(failure) }
    }
  }
  ctx.inject(['connection'], (inner) => {
    const { connection } = inner as unknown as { connection: Connection }
    try {
      if (connection.fetch)
        connection.fetch.register({
          path: API_PATH,
          methods: ['POST'],
          requestBody: 'buffered',
          fetch: async (request) =>
            Response.json(
              await answer(await request.json().catch(() => undefined), request.signal),
            ),
        })
      else
        connection.rpc.handle(
          CHANNEL,
          async (_, payload, signal) => ({ ok: true, value: await answer(payload, signal) }),
          { authority: 'trusted-host' },
        )
    } catch (error) {
      // A throw would stop the host from booting.
      ctx.logger.warn(`Linework could not set up its review tab: ${messageOf(error)}`)
    }
  })
}

async function perform(
  ctx: Context,
  calls: HostCalls,
  payload: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  const { sessionId, operation: name, args: given } = parse(envelope, payload)
  const operation = OPERATIONS[name]
  const args = parse(operation.schema as v.GenericSchema, given) as never
  const agent = await agentOf(ctx, sessionId)
  const call = await personsCall(calls, agent, signal)
  if (!operation.writes) return operation.run(args, call, isBusy(ctx, agent))
  return whileIdle<unknown>(ctx, agent, () => operation.run(args, call, false))
}

function parse<Schema extends v.GenericSchema>(
  schema: Schema,
  given: unknown,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, given)
  if (result.success) return result.output
  throw new LineworkError(
    'BAD_ARGUMENTS',
    `The request is not understood: ${result.issues[0].message}. Reload the page.`,
  )
}

/** After a restart the session is not loaded yet. The host's own look-up loads it, as it does for a slash command. */
async function agentOf(ctx: Context, sessionId: string): Promise<Agent> {
  const typert = ctx.get('typert') as
    | { lookups?: ReadonlyMap<string, { resolve(id: string): Promise<Agent | undefined> }> }
    | undefined
  const agent =
    ctx.agents.get(sessionId as Agent['id']) ??
    (await typert?.lookups
      ?.get('agent')
      ?.resolve(sessionId)
      .catch(() => undefined))
  if (agent) return agent
  throw new LineworkError(
    'NOT_FOUND',
    "This session is not loaded. A subagent's changes are reviewed in the session that started it.",
  )
}
