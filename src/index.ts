/** The package's entry: the library and, where dsh is present, its plugin. */
import { stepAside } from './hosts/dsh/step-aside.ts'
import { nodeProblem } from './node-version.ts'

export { LineworkError, type ErrorCode } from './errors.ts'
export type { Excerpt } from './anchors/rows.ts'
export type { Turn } from './backstory/prompts/origins.ts'
export type { Settings, SettingsInput } from './settings.ts'
export type { ToolValues } from './tools/catalog.ts'
export type { Observation } from './engine/observe/observation.ts'
export type { UndoneTurn } from './tools/files/undo-turn.ts'
export type { ToolResult } from './engine/run-tool.ts'
export type { Conflict } from './patch/conflicts.ts'
export type { ParseOptions } from './patch/parse/unified.ts'
export type { PatchStat } from './patch/stat.ts'
export { applyPatchText, applyUndo } from './hosts/library/patch.ts'
export type { ApplyOptions, PatchReport, UndoOptions } from './hosts/library/patch.ts'
export { parsePatch, statPatch, type ParsedPatch } from './hosts/library/patch-text.ts'
export type { WorkspaceOptions } from './hosts/library/context.ts'
export { openWorkspace, type Session, type Workspace } from './hosts/library/workspace.ts'

const problem = nodeProblem()
if (problem) throw new Error(problem)

// The host's packages are optional peers. Without them only `apply` does nothing, and says why.
const plugin = await import('./hosts/dsh/plugin.ts').catch((cause: unknown) => ({
  Config: undefined,
  apply: () => stepAside(cause),
}))

export const name = 'dsh-linework'
export const inject: string[] = ['tools', 'fs', 'agents']
export const Config: unknown = plugin.Config
export const apply: (ctx: never, config: never) => void = plugin.apply
