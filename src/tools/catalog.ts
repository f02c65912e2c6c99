import type * as v from 'valibot'
import type { CallContext } from '../engine/call.ts'
import { refuse, runTool, type ToolResult } from '../engine/run-tool.ts'
import type { Tool } from '../engine/tool.ts'
import type { Settings } from '../settings.ts'
import { backstory, backstoryRemember } from './backstory/backstory.ts'
import { changes } from './files/changes.ts'
import { edit } from './files/edit.ts'
import { read } from './files/read.ts'
import { undoLastEdit } from './files/undo.ts'
import { write } from './files/write.ts'
import { lsp } from './lsp/lsp.ts'
import { patchApply, patchDryRun, patchReverse, patchStat } from './patch/patch.ts'
import { astEdit } from './search/ast-edit.ts'
import { astGrep } from './search/ast-grep.ts'
import { grep } from './search/grep.ts'
import { runWithWhy } from './why.ts'

const catalog = {
  read,
  grep,
  write,
  edit,
  undo_last_edit: undoLastEdit,
  changes,
  ast_grep: astGrep,
  ast_edit: astEdit,
  patch_apply: patchApply,
  patch_dry_run: patchDryRun,
  patch_reverse: patchReverse,
  patch_stat: patchStat,
  backstory,
  backstory_remember: backstoryRemember,
  lsp,
}

/** The value that each tool gives a program. */
export type ToolValues = {
  [Name in keyof typeof catalog]: v.InferOutput<(typeof catalog)[Name]['value']>
}

export function enabledTools(settings: Settings): Tool[] {
  return Object.values<Tool>(catalog).filter((tool) => settings.tools[tool.group])
}

export async function runNamedTool(
  name: string,
  given: unknown,
  context: CallContext,
): Promise<ToolResult> {
  const tools = enabledTools(context.settings)
  const tool = tools.find((candidate) => candidate.name === name)
  if (tool && (context.frontEnd === 'mcp' || context.frontEnd === 'cli'))
    return runWithWhy(tool, given, context)
  if (tool) return (await runTool(tool, given, context)).result
  return refuse(tool, {
    code: 'UNKNOWN_TOOL',
    message: `There is no tool "${name}". The tools are ${tools.map((known) => known.name).join(', ')}.`,
  })
}
