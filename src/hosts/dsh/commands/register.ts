/** The slash commands. */
import type { CallContext } from '../../../engine/call.ts'
import { explainError, LineworkError } from '../../../errors.ts'
import type { HostCalls } from '../calls.ts'
import type { Agent, Context } from '../host.ts'
import { showBackstory } from './backstory.ts'
import { listChanges } from './changes.ts'
import { undoTurn } from './undo.ts'

export function registerCommands(ctx: Context, calls: HostCalls): void {
  const handlerOf =
    (run: (call: CallContext, input: string, agent: Agent) => Promise<string>, verdict = '') =>
    async ({
      agent,
      rawInput,
      signal,
    }: {
      agent: Agent
      rawInput: string
      signal: AbortSignal
    }) => {
      try {
        // What the user does between turns belongs to none of them.
        const call = { ...(await calls.optionsFor({ agent, signal })), turn: () => undefined }
        return { kind: 'success', text: await run(call, rawInput.trim(), agent) } as const
      } catch (error) {
        const { code, message } = explainError(error, signal)
        // The host's own wording tells a model how to ask for more access.
        const reason =
          code === 'SANDBOX_DENIED'
            ? "This session's permission mode does not allow these files to be written. Change the mode, and try again."
            : message
        return { kind: 'error', text: (code === 'INTERRUPTED' ? '' : verdict) + reason } as const
      }
    }

  const undo = async (call: CallContext, input: string, agent: Agent) => {
    if (agent.status === 'running')
      throw new LineworkError(
        'BUSY',
        'The turn is still running. Stop it or let it end, and try again.',
      )
    return undoTurn(call, input)
  }
  const definitions = [
    {
      name: 'backstory',
      description: 'Say why lines are there',
      input: { hint: 'path:10-40 [--history]' },
      handler: handlerOf(showBackstory),
    },
    {
      name: 'undo',
      description: 'Take back the file changes of the last turn',
      input: { hint: '[turn]' },
      handler: handlerOf(undo, 'Nothing was written. '),
    },
    {
      name: 'changes',
      description: 'List the files that each turn changed',
      handler: handlerOf(listChanges),
    },
  ]
  ctx.inject(['commands'], ({ commands }) => {
    for (const definition of definitions) {
      try {
        commands.register(definition)
      } catch (error) {
        // Another plugin has the name. A throw would stop the host from booting.
        ctx.logger.warn(
          `Linework could not register /${definition.name}: ${explainError(error).message}`,
        )
      }
    }
  })
}
