/** The library's patch functions. They need no workspace: each call opens its root by itself. */
import { resolve } from 'node:path'
import { pathOfChange } from '../../change/file-change.ts'
import type { Call } from '../../engine/call.ts'
import { execute, type Execution } from '../../engine/execute.ts'
import { withLock } from '../../engine/lock.ts'
import type { ChangeReport, FileReport } from '../../engine/report.ts'
import type { Action, PlanStep } from '../../engine/tool.ts'
import { explainError } from '../../errors.ts'
import { PatchRefusal, type Conflict } from '../../patch/conflicts.ts'
import { formatPatch } from '../../patch/format.ts'
import type { ParseOptions } from '../../patch/parse/unified.ts'
import { PatchPaths } from '../../patch/paths.ts'
import type { Skipped } from '../../patch/plan.ts'
import { describeChanges } from '../../patch/reverse.ts'
import { protect } from '../../system/files/access.ts'
import { displayPath, realPath } from '../../system/files/paths.ts'
import { keepOutOfCommits, objectFormatAt } from '../../tools/patch/checkout.ts'
import { invertAt, planAt, reverseAt, type PatchRules } from '../../tools/patch/plan.ts'
import { planUndoByFile, undoPathOf, withUndoFile } from '../../tools/patch/undo-file.ts'
import { terminalContext, type WorkspaceOptions } from './context.ts'
import { defaultStateDirectory } from './state-folder.ts'
import { withStore } from './patch-stores.ts'
import { readChecked } from './patch-text.ts'
import { locateProject } from './project.ts'

export interface UndoOptions extends Pick<WorkspaceOptions, 'root' | 'stateDir' | 'settings'> {
  /** Check everything, and write nothing. */
  readonly dryRun?: boolean | undefined
  /** Aborting leaves the tree wholly before or wholly after. */
  readonly signal?: AbortSignal | undefined
}

export interface ApplyOptions extends UndoOptions, ParseOptions, PatchRules {
  /** Apply the patch backwards. */
  readonly reverse?: boolean | undefined
  /** Where to write an undo file, in the same transaction. A relative path starts at the root. */
  readonly undoFile?: string | undefined
}

export interface PatchReport {
  /** False means that nothing was written. Skipped files leave it true. */
  readonly ok: boolean
  readonly files: Omit<FileReport, 'excerpts' | 'unshown'>[]
  readonly conflicts: Conflict[]
  readonly skipped: Skipped[]
  readonly notes: string[]
  /** The git patch that takes the change back; empty if nothing changed. It is made when first read. */
  readonly reversePatch: string
}

type PatchValue = ChangeReport & { readonly skipped: Skipped[] }

/** Never rejects: a malformed patch, a conflict and a failed write all give `ok: false`. */
export function applyPatchText(
  text: string | Uint8Array,
  options: ApplyOptions,
): Promise<PatchReport> {
  return runPatch(options, 'patch_apply', () => {
    const given = readChecked(text, options)
    return async (openFiles) => {
      const paths = new PatchPaths(openFiles)
      const { plan, skipped, notes } = await planAt(
        openFiles,
        options.reverse ? invertAt(openFiles, given, paths) : given,
        paths,
        options,
      )
      for (const note of [...given.notes, ...notes]) openFiles.note(note)
      const traits = {
        value: { skipped },
        choosesNames: given.format === 'begin-patch' && !options.reverse,
      }
      if (options.undoFile === undefined || plan.changes.isEmpty) return { ...plan, ...traits }
      const undoPath = undoPathOf(openFiles.call.root, options.undoFile)
      const withUndo = await withUndoFile(openFiles, plan, undoPath)
      if (!options.dryRun && !keepOutOfCommits(undoPath))
        openFiles.note(`Git's exclude file cannot be written. Do not commit ${options.undoFile}.`)
      return { ...withUndo, ...traits }
    }
  })
}

/** Takes back the patch that an undo file records, keeping later changes to other lines. A relative path starts at the root. Never rejects. */
export function applyUndo(undoFile: string, options: UndoOptions): Promise<PatchReport> {
  return runPatch(
    options && { ...options, undoFile: undefined },
    'patch_undo',
    () => async (openFiles) => ({
      ...(await planUndoByFile(openFiles, undoFile, options.dryRun ?? false)),
      value: { skipped: [] },
    }),
  )
}

/** The patch that takes `text` back, whether or not it has been applied. */
export async function reversePatchText(
  text: string | Uint8Array,
  options: ApplyOptions,
): Promise<{ bytes: Buffer; skipped: Skipped[]; notes: string[] }> {
  const patch = readChecked(text, options)
  const query = (_: undefined, call: Call) =>
    withLock(call, (openFiles) => reverseAt(openFiles, patch, new PatchPaths(openFiles), options))
  const execution = await executeAt(options, { name: 'patch_reverse', query })
  if (!execution.ok) throw execution.error
  return {
    ...execution.value,
    notes: [...patch.notes, ...execution.value.notes, ...execution.notes],
  }
}

async function runPatch(
  options: ApplyOptions,
  name: string,
  plan: () => PlanStep<PatchValue>,
): Promise<PatchReport> {
  const execution = await executeAt<PatchValue>(options, { name, plan })
  const { notes } = execution
  if (!execution.ok) {
    const { error } = execution
    const conflicts =
      error instanceof PatchRefusal
        ? [...error.conflicts]
        : [{ code: error.code, message: error.message }]
    return { ok: false, files: [], conflicts, skipped: [], notes, reversePatch: '' }
  }
  const { changes, undoFile } = execution.plan!
  const isOwn = (index: number) => pathOfChange(changes.files[index]!) !== undoFile
  const root = realPath(resolve(options.root))
  let reversePatch: string | undefined
  return {
    ok: true,
    files: execution.value.files
      .filter((_, index) => isOwn(index))
      .map(({ excerpts: _rows, ...file }) => file),
    conflicts: [],
    skipped: execution.value.skipped,
    notes,
    get reversePatch() {
      const inverse = () => changes.filterFiles((file) => pathOfChange(file) !== undoFile).invert()
      reversePatch ??= formatPatch(
        describeChanges(inverse(), (path) => displayPath(root, path), objectFormatAt(root)),
      ).toString()
      return reversePatch
    },
  }
}

/** The session is the command line's, so that `linework undo` can take the change back too. */
async function executeAt<Value extends object>(
  options: ApplyOptions,
  action: Action<undefined, Value>,
): Promise<Execution<Value>> {
  try {
    const {
      root,
      stateDir = defaultStateDirectory(),
      settings,
      signal,
      undoFile,
      dryRun,
    } = options ?? {}
    const context = terminalContext({ root, stateDir, settings })
    let { access } = context
    if (undoFile !== undefined) {
      // The undo file may lie outside the root. The patch's own paths are held to the root before this is asked.
      const undoPath = undoPathOf(context.root, undoFile)
      access = protect(
        { denial: (path) => (path === undoPath ? undefined : context.access.denial(path)) },
        locateProject(root, stateDir).protectedFolders,
      )
    }
    return await withStore(context.store, (store) =>
      execute({ ...context, store, access, signal }, action, undefined, {
        reader: 'person',
        dryRun,
      }),
    )
  } catch (error) {
    return { ok: false, error: explainError(error), notes: [] }
  }
}
