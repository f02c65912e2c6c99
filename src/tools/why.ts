/** `why`, the model's own reason for a change. Writing tools take it over MCP and in the terminal, where no prompt may be known. */
import * as v from 'valibot'
import type { CallContext } from '../engine/call.ts'
import { runTool, type ToolResult } from '../engine/run-tool.ts'
import type { Tool } from '../engine/tool.ts'

/** Said once, since a description would be repeated for each tool. */
export const WHY_GUIDE = "`why` is a change's reason, in one line."

export function parametersWithWhy({ writes, parameters }: Tool): Tool['parameters'] {
  return writes ? v.object({ ...parameters.entries, why: v.optional(v.string()) }) : parameters
}

/** The tool never sees the argument. It goes to the change's origin, with the turn. */
export async function runWithWhy(
  tool: Tool,
  given: unknown,
  context: CallContext,
): Promise<ToolResult> {
  let reason: string | undefined
  const plan: Tool['plan'] = ({ why, ...args }, call) => {
    reason = why as string | undefined
    return tool.plan!(args, call)
  }
  const turn = () => (reason ? { ...context.turn(), why: reason } : context.turn())
  const asking = { ...tool, parameters: parametersWithWhy(tool), ...(tool.plan && { plan }) }
  return (await runTool(asking, given, { ...context, turn })).result
}
