/** The slash commands. */
import type { CallContext } from '../../../engine/call.ts'
import { explainError } from '../../../errors.ts'
import type { HostCalls } from '../calls.ts'
import { withCard } from '../cards/meta.ts'
import { refusalCard } from '../cards/refusal.ts'
import { turnOf } from '../conversation.ts'
import type { Agent, Context } from '../host.ts'
import { tellOfUndos } from '../notices.ts'
import { showBackstory } from './backstory.ts'
import { listChanges } from './changes.ts'
import { afterSubagents, cancelWait, personsCall } from './idle.ts'
import { parseTurnRequest, redoTurn, undoTurn, type Answer } from './undo.ts'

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
        const call = await personsCall(calls, agent, signal)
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

  const betweenTurns =
    (name: string, run: typeof undoTurn) =>
    async (call: CallContext, input: string, agent: Agent) => {
      if (input === '--cancel') return cancelWait(agent)
      const request = parseTurnRequest(name, input)
      const typedIn = turnOf(ctx, agent)?.turn
      return afterSubagents(ctx, agent, call.signal, () => {
        // A subagent's answer may have started another turn, which is not the one that was meant.
        const latest = turnOf(ctx, agent)?.turn === typedIn ? undefined : typedIn
        return run(call, { ...request, latest })
      })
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
      handler: handlerOf(betweenTurns('/undo', undoTurn), 'Nothing was written. '),
    },
    {
      name: 'redo',
      description: 'Bring back the turn that /undo took back',
      input: { hint: '[turn]' },
      handler: handlerOf(betweenTurns('/redo', redoTurn), 'Nothing was written. '),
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
