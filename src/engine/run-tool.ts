import { explainError, type ErrorCode } from '../errors.ts'
import type { Call, CallOptions } from './call.ts'
import type { Settings } from '../settings.ts'
import { readArguments } from './arguments.ts'
import { mayWrite, type Tool } from './tool.ts'

/** `text` is exactly what a model is shown. `ok: false` means that nothing was written. */
export type ToolResult<Value = Record<string, unknown>> =
  | {
      readonly ok: true
      readonly text: string
      readonly value: Value & { readonly notes?: string[] }
    }
  | { readonly ok: false; readonly code: ErrorCode; readonly text: string }

/** Runs one call for any front end. It never throws. */
export async function runTool(
  tool: Tool,
  given: unknown,
  options: CallOptions,
): Promise<ToolResult> {
  const call: Call = { ...options, tool: tool.name, notes: new Set() }
  const succeed = (result: Record<string, unknown>): ToolResult => {
    const value = call.notes.size > 0 ? { ...result, notes: [...call.notes] } : result
    return { ok: true, value, text: renderValue(tool, value, call.settings) }
  }
  try {
    const result = await tool.run(
      await readArguments(tool, given, (note) => call.notes.add(note)),
      call,
    )
    await diagnose(call)
    return succeed(result)
  } catch (error) {
    const failure = explainError(error, call.signal)
    if (!call.written) return refuse(mayWrite(tool, given) ? tool : undefined, failure, call.notes)
    call.notes.add(
      `The change was written, but its rows cannot be shown: read before the next edit. ${failure.message}`,
    )
    return succeed(call.written)
  }
}

/** The desk has been released by now, so other calls do not wait for a server. */
async function diagnose(call: Call): Promise<void> {
  if (
    !call.committed ||
    !call.settings.lsp.diagnostics ||
    !call.files.isLocal ||
    call.servers.running(call.policyKey).length === 0
  )
    return
  try {
    await (await import('./new-diagnostics.ts')).noteNewDiagnostics(call, call.committed)
  } catch (error) {
    call.notes.add(`The change's diagnostics cannot be shown. ${explainError(error).message}`)
  }
}

export function refuse(
  tool: Tool | undefined,
  failure: { code: ErrorCode; message: string },
  notes: Iterable<string> = [],
): ToolResult<never> {
  const verdict = tool?.writes && failure.code !== 'INTERRUPTED' ? 'Nothing was written. ' : ''
  return { ok: false, code: failure.code, text: withNotes(verdict + failure.message, notes) }
}

export function renderValue(
  tool: Tool,
  value: Record<string, unknown> & { notes?: string[] },
  settings: Settings,
): string {
  return withNotes(tool.render(value, settings), value.notes ?? [])
}

function withNotes(text: string, notes: Iterable<string>): string {
  return [text, ...Array.from(notes, (note) => `Note: ${note}`)].join('\n')
}
