/** The slash commands. Their code is loaded when one is first used. */
import { explainError, LineworkError } from '../../../errors.ts'
import type { Call } from '../../../engine/call.ts'
import type { HostCalls } from '../calls.ts'
import type { Agent, Context } from '../host.ts'

export function registerCommands(ctx: Context, calls: HostCalls): void {
  const handlerOf =
    (
      name: string,
      run: (call: Call, input: string, agent: Agent) => Promise<string>,
      verdict = '',
    ) =>
    async ({
      agent,
      rawInput,
      signal,
    }: {
      agent: Agent
      rawInput: string
      signal: AbortSignal
    }) => {
      let call: Call | undefined
      try {
        // What the user does between turns belongs to none of them.
        call = {
          ...(await calls.optionsFor({ agent, signal })),
          turn: () => undefined,
          tool: `/${name}`,
          notes: new Set(),
        }
        return { kind: 'success', text: await run(call, rawInput.trim(), agent) } as const
      } catch (error) {
        const { code, message } = explainError(error, signal)
        if (call?.written)
          return {
            kind: 'success',
            text: `Done, as change #${call.written.id}, but it cannot be shown. ${message}`,
          } as const
        // The host's own wording tells a model how to ask for more access.
        const reason =
          code === 'SANDBOX_DENIED'
            ? "This session's permission mode does not allow these files to be written. Change the mode, and try again."
            : message
        return {
          kind: 'error',
          text: [(code === 'INTERRUPTED' ? '' : verdict) + reason, ...(call?.notes ?? [])].join(
            '\nNote: ',
          ),
        } as const
      }
    }

  const undo = async (call: Call, input: string, agent: Agent) => {
    if (agent.status === 'running')
      throw new LineworkError(
        'BUSY',
        'The turn is still running. Stop it or let it end, and try again.',
      )
    return (await import('./undo.ts')).undoTurn(call, input)
  }
  const changes = async (call: Call) => (await import('./changes.ts')).listChanges(call)
  const backstory = async (call: Call, input: string) =>
    (await import('./backstory.ts')).showBackstory(call, input)
  const definitions = [
    {
      name: 'backstory',
      description: 'Say why lines are there',
      input: { hint: 'path:10-40 [--history]' },
      handler: handlerOf('backstory', backstory),
    },
    {
      name: 'undo',
      description: 'Take back the file changes of the last turn',
      input: { hint: '[turn]' },
      handler: handlerOf('undo', undo, 'Nothing was written. '),
    },
    {
      name: 'changes',
      description: 'List the files that each turn changed',
      handler: handlerOf('changes', changes),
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
