/** One of our tools as the host defines one. Not through its `defineTool`, which would reject the small mistakes that ours accept. */
import type { FsErrorCode } from '@deepseek-ai/dsh-fs'
import type { ToolCallView, ToolDefinition } from '@deepseek-ai/dsh-tools'
import type { CallContext } from '../../engine/call.ts'
import { refuse, renderValue, runTool } from '../../engine/run-tool.ts'
import { mayWrite, type Tool } from '../../engine/tool.ts'
import { explainError, LineworkError } from '../../errors.ts'
import { plainSchema } from '../../tools/json-schema.ts'
import type { HostCalls } from './calls.ts'
import { diffCard } from './cards/diff.ts'
import { metaOf } from './cards/meta.ts'
import type { DiffCard } from './cards/types.ts'
import { FsError } from './packages.ts'
import { producedPaths } from './produced.ts'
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
  // A value holds too little for a diff. The host hands `presentationMeta` only the value and the arguments, so the card waits under those.
  const diffs = new WeakMap<object, DiffCard>()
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
      presentationMeta: (given, result) =>
        metaOf(tool.name, result, diffs.get(given as object)) as never,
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
      const run = async (context: CallContext) => {
        const { result, plan } = await runTool(
          tool,
          isObject ? own : given,
          canWrite ? context : withoutWrites(context),
        )
        if (!result.ok || !plan || !isObject) return result
        // The files have changed by now, so a failure costs the card and nothing more.
        const card = await diffCard(context, plan.changes, result.value.id !== undefined, {
          withheld: plan.withheld,
        }).catch(() => undefined)
        if (card) diffs.set(exec.arguments as object, card)
        return result
      }
      const result = await calls
        .optionsFor(exec, canWrite ? escalation : {})
        .then(run, (error: unknown) => refuse(writes ? tool : undefined, explainError(error)))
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
function withoutWrites(context: CallContext): CallContext {
  const denial = () =>
    new LineworkError(
      'VETOED',
      'This agent may not change files. Use an operation that only reads.',
    )
  return { ...context, access: { ...context.access, denial } }
}

/** With the kind `edit`, the host lists the locations among the files that the turn produced. */
function presentCall(tool: Tool, given: unknown): ToolCallView {
  const fields = Object(given) as Record<string, unknown>
  const { file_path, path = file_path, pattern } = fields
  const title = [tool.name, pattern, path].filter((part) => typeof part === 'string').join(' ')
  const asLocation = (location: string) => ({ path: location })
  if (mayWrite(tool, given))
    return {
      card: 'generic',
      title,
      kind: 'edit',
      locations: producedPaths(tool, fields).map(asLocation),
    }
  return {
    card: 'generic',
    title,
    kind: pattern === undefined ? 'read' : 'search',
    ...(typeof path === 'string' && { locations: [asLocation(path)] }),
  }
}
