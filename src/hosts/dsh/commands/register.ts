/** The slash commands. */
import type { CallContext } from '../../../engine/call.ts'
import { explainError } from '../../../errors.ts'
import type { HostCalls } from '../calls.ts'
import { withCard } from '../cards/meta.ts'
import { CommandRefusal, refusalCard } from '../cards/refusal.ts'
import { isBusy, type Agent, type Context } from '../host.ts'
import { tellOfUndos } from '../notices.ts'
import { showBackstory } from './backstory.ts'
import { listChanges } from './changes.ts'
import { redoTurn, undoTurn, type Answer } from './undo.ts'

export function registerCommands(ctx: Context, calls: HostCalls): void {
  tellOfUndos(ctx, calls)
  const handlerOf =
    (run: (call: CallContext, input: string, agent: Agent) => Promise<Answer>, verdict = '') =>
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
        const answer = await run(call, rawInput.trim(), agent)
        return typeof answer === 'string' ? ({ kind: 'success', text: answer } as const) : answer
      } catch (error) {
        const failure = explainError(error, signal)
        const { code, message } = failure
        // The host's own wording tells a model how to ask for more access.
        const reason =
          code === 'SANDBOX_DENIED'
            ? "This session's permission mode does not allow these files to be written. Change the mode, and try again."
            : message
        const text = (code === 'INTERRUPTED' ? '' : verdict) + reason
        return { kind: 'error', text: withCard(text, refusalCard(failure)) } as const
      }
    }

  /** A subagent that still works could write over what was just taken back, and so could a turn that starts meanwhile. */
  const whenIdle =
    (run: typeof undoTurn) => async (call: CallContext, input: string, agent: Agent) => {
      if (isBusy(ctx, agent))
        throw new CommandRefusal(
          'BUSY',
          'The turn or one of its subagents is still running. Stop it or let it end, and try again.',
          { reason: 'running' },
        )
      return agent.runMaintenance(() => run(call, input))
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
      input: { hint: '[turn] [--yes] [--keep path] [--rest]' },
      handler: handlerOf(whenIdle(undoTurn), 'Nothing was written. '),
    },
    {
      name: 'redo',
      description: 'Bring back the turn that /undo took back',
      input: { hint: '[turn]' },
      handler: handlerOf(whenIdle(redoTurn), 'Nothing was written. '),
    },
    {
      name: 'changes',
      description: 'List the files that each turn changed',
      input: { hint: '[turn]' },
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
