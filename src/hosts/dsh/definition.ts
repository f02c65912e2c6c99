/** One of our tools as the host defines one. Not through its `defineTool`, which would reject the slips that ours mend. */
import type { FsErrorCode } from '@deepseek-ai/dsh-fs'
import type { ToolCallView, ToolDefinition } from '@deepseek-ai/dsh-tools'
import { explainError, LineworkError } from '../../errors.ts'
import type { CallOptions } from '../../engine/call.ts'
import { plainSchema } from '../../tools/json-schema.ts'
import { refuse, renderValue, runTool } from '../../engine/run-tool.ts'
import { mayWrite, type Tool } from '../../engine/tool.ts'
import type { HostCalls } from './calls.ts'
import { metaOf, withDiff } from './cards/meta.ts'
import { FsError } from './packages.ts'
import { ESCALATION_PARAMETERS } from './sandbox.ts'
import type { LiveSettings } from './settings.ts'

/** Without `canWrite`, the calls that could change a file are refused. */
export function toDefinition(
  tool: Tool,
  calls: HostCalls,
  settings: LiveSettings,
  isSandboxed: boolean,
  canWrite = true,
): ToolDefinition {
  const parameters = plainSchema(tool.parameters)
  const value = plainSchema(tool.value)
  if (tool.writes && canWrite && isSandboxed)
    parameters.properties = { ...parameters.properties, ...ESCALATION_PARAMETERS }
  value.properties = { ...value.properties, notes: { type: 'array', items: { type: 'string' } } }
  return {
    name: tool.name,
    description: tool.describe(settings.current),
    parameters: { ...parameters },
    output: {
      schema: value,
      render: (_given, result) => [
        {
          type: 'text',
          text: renderValue(tool, result as Record<string, unknown>, settings.current),
        },
      ],
      presentationMeta: (given, result) => metaOf(tool.name, given, result) as never,
    },
    isConcurrencySafe: (given) => !mayWrite(tool, given),
    presentCall: (given) => presentCall(tool, given),

    async execute(given, exec) {
      const isObject = typeof given === 'object' && given !== null
      const { sandbox_permissions, justification, ...own } = (isObject ? given : {}) as Record<
        string,
        unknown
      >
      const writes = mayWrite(tool, given)
      const escalation = writes ? { sandbox_permissions, justification } : {}
      const result = await calls.optionsFor(exec, canWrite ? escalation : {}).then(
        (options) =>
          withDiff(exec.arguments, canWrite ? options : withoutWrites(options), (watched) =>
            runTool(tool, isObject ? own : given, watched),
          ),
        (error: unknown) => refuse(writes ? tool : undefined, explainError(error)),
      )
      if (result.ok) return result.value
      // The host keeps a code only on its own error types.
      throw new FsError(
        result.text,
        result.code === 'SANDBOX_DENIED' ? 'FS_SANDBOX_DENIED' : (result.code as FsErrorCode),
      )
    },
  }
}

/** The rule sits where every write passes, so it holds however the arguments are spelled. */
function withoutWrites(options: CallOptions): CallOptions {
  const denial = () =>
    new LineworkError(
      'VETOED',
      'This agent may not change files. Use an operation that only reads.',
    )
  return { ...options, access: { ...options.access, denial } }
}

/** With the kind `edit`, the host lists the file among those that the turn produced. */
function presentCall(tool: Tool, given: unknown): ToolCallView {
  const { file_path, path = file_path, pattern } = (given ?? {}) as Record<string, unknown>
  const title = [tool.name, pattern, path].filter((part) => typeof part === 'string').join(' ')
  const kind = mayWrite(tool, given) ? 'edit' : pattern === undefined ? 'read' : 'search'
  return {
    card: 'generic',
    title,
    kind,
    ...(typeof path === 'string' && { locations: [{ path }] }),
  }
}
