import { takeNotices } from '../../engine/notices.ts'
import { messageOf } from '../../errors.ts'
import type { HostCalls } from './calls.ts'
import { pluginMessage, type Context } from './host.ts'

/** A step does not wait longer for the store. The notice then comes with the next. */
const MAX_WAIT_MS = 5000

/** Before each step, tells the model what the user has taken back. A message that is only queued would be lost in a restart. */
export function tellOfUndos(ctx: Context, calls: HostCalls): void {
  ctx.on('agent/pre-step', async ({ agent, step, signal }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter' || agent.session.header.origin === 'subagent') return decision
    // A turn that opens with no message ends at once, and a notice must not set it going.
    if (step === 1 && decision.messages.length === 0) return decision
    try {
      const context = await calls.optionsFor({ agent, signal })
      const text = await takeNotices({ ...context, signal: AbortSignal.timeout(MAX_WAIT_MS) })
      return text
        ? { ...decision, messages: [pluginMessage(agent, text), ...decision.messages] }
        : decision
    } catch (error) {
      ctx.logger.warn(`Linework could not look for undos: ${messageOf(error)}`)
      return decision
    }
  })
}
