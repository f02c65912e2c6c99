import { addAbortListener } from 'node:events'
import { ResultLimit } from '../anchors/result-limit.ts'
import { explainError, type ErrorCode } from '../errors.ts'
import type { Plan } from '../history/plan.ts'
import type { Settings } from '../settings.ts'
import { withNotes } from '../text/words.ts'
import { readArguments } from './arguments.ts'
import type { CallContext } from './call.ts'
import { execute, type Execution } from './execute.ts'
import { mayWrite, type Tool } from './tool.ts'

/** `text` is exactly what a model is shown. `ok: false` means that nothing was written. */
export type ToolResult<Value = Record<string, unknown>> =
  | {
      readonly ok: true
      readonly text: string
      readonly value: Value & { readonly notes?: string[] }
    }
  | { readonly ok: false; readonly code: ErrorCode; readonly text: string }

/** Runs a tool for a model: reads its arguments, executes it and renders the text. It never throws. */
export async function runTool(
  tool: Tool,
  given: unknown,
  context: CallContext,
): Promise<{ result: ToolResult; plan?: Plan | undefined }> {
  const { maxResultLength, settings } = context
  const resultLimit = maxResultLength ? new ResultLimit(maxResultLength, settings) : undefined
  const fit = (text: string) => resultLimit?.fit(text) ?? text
  const notes: string[] = []
  const execution = await readArguments(tool, given, (note) => notes.push(note)).then(
    (args) => {
      const run = () => execute({ ...context, resultLimit }, tool, args)
      return tool.takesTurns?.(args) ? inTurn(context, run) : run()
    },
    (error: unknown): Execution<never> => ({ ok: false, error: explainError(error), notes: [] }),
  )
  notes.push(...execution.notes)
  if (!execution.ok) {
    const refusal = refuse(mayWrite(tool, given) ? tool : undefined, execution.error, notes)
    return { result: { ...refusal, text: fit(refusal.text) } }
  }
  const value = notes.length > 0 ? { ...execution.value, notes } : execution.value
  return {
    result: { ok: true, value, text: fit(renderValue(tool, value, settings)) },
    plan: execution.plan,
  }
}

/** By store, the end of the last call that takes turns. */
const lastTurns = new WeakMap<object, Promise<unknown>>()

/** A call that is cancelled stops waiting, and `run` then refuses it. */
function inTurn<Result>(
  { store, signal }: CallContext,
  run: () => Promise<Result>,
): Promise<Result> {
  const { promise, resolve } = Promise.withResolvers<unknown>()
  const listener = signal && addAbortListener(signal, resolve)
  void Promise.resolve(lastTurns.get(store)).then(resolve)
  const result = promise.then(run).finally(() => listener?.[Symbol.dispose]())
  lastTurns.set(
    store,
    result.then(() => undefined),
  )
  return result
}

export function refuse(
  tool: Tool | undefined,
  failure: { code: ErrorCode; message: string },
  notes: Iterable<string> = [],
): ToolResult<never> {
  const verdict = tool?.writes && failure.code !== 'INTERRUPTED' ? 'Nothing was written. ' : ''
  return { ok: false, code: failure.code, text: withNotes(verdict + failure.message, notes) }
}

/** The text of a write opens with its change number. */
export function renderValue(
  tool: Tool,
  value: Record<string, unknown> & { notes?: string[] },
  settings: Settings,
): string {
  const text = tool.render(value, settings)
  const number = tool.writes && typeof value.id === 'number' ? `#${value.id} ` : ''
  return withNotes(text.startsWith(number) ? text : number + text, value.notes ?? [])
}
