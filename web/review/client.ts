/** Calls the plugin. */
import type { RefusalCard } from '../../src/hosts/dsh/cards/types.ts'
import type { Answer, ApiPath, Channel, Operations } from '../../src/hosts/dsh/review/types.ts'

const CHANNEL: Channel = '/linework'
const API_PATH: ApiPath = '/api/linework/review'

export interface Connection {
  readonly rpc: {
    call(channel: string, endpoint: string, payload: unknown): Promise<{ value?: unknown }>
  }
}

/** Without a `refusal`, the plugin could not be reached. */
export class Failure extends Error {
  readonly refusal: RefusalCard | undefined

  constructor(message: string, refusal?: RefusalCard) {
    super(message)
    this.refusal = refusal
  }
}

export type Ask = <Name extends keyof Operations>(
  operation: Name,
  args: Operations[Name][0],
) => Promise<Operations[Name][1]>

type Route = (payload: object) => Promise<unknown>

/** Gives the function that asks about one session. A host has one of two routes: the first call, which only reads, finds out which. */
export function connect(connection: Connection): (sessionId: string) => Ask {
  let routes: Route[] = [
    async (payload) => (await connection.rpc.call(CHANNEL, 'review', payload)).value,
    async (payload) => {
      const headers = { 'content-type': 'application/json' }
      return (
        await fetch(API_PATH, { method: 'POST', headers, body: JSON.stringify(payload) })
      ).json()
    },
  ]
  return (sessionId) => async (operation, args) => {
    for (const route of routes) {
      const answer = (await route({ sessionId, operation, args }).catch(() => undefined)) as
        Answer<never> | undefined
      if (typeof answer?.ok !== 'boolean') continue
      routes = [route]
      if (answer.ok) return answer.value
      throw new Failure(answer.message, answer.refusal)
    }
    throw new Failure('')
  }
}
