import type * as v from 'valibot'
import type { Settings } from '../settings.ts'
import { astEdit } from './ast-edit.ts'
import { astGrep } from './ast-grep.ts'
import { backstory, backstoryRemember } from './backstory.ts'
import { edit } from './edit.ts'
import { grep } from './grep.ts'
import { lsp } from './lsp.ts'
import { patchApply, patchDryRun, patchReverse, patchStat } from './patch.ts'
import { read } from './read.ts'
import type { Tool } from './tool.ts'
import { undoLastEdit } from './undo.ts'
import { write } from './write.ts'

const catalog = {
  read,
  grep,
  write,
  edit,
  undo_last_edit: undoLastEdit,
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
export type ToolValues = { [Name in keyof typeof catalog]: v.InferOutput<(typeof catalog)[Name]['value']> }

export function enabledTools(settings: Settings): Tool[] {
  return Object.values<Tool>(catalog).filter((tool) => settings.tools[tool.group])
}
