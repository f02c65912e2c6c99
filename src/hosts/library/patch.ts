/** The library's patch functions. They need no workspace: each call opens its root by itself. */
import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { explainError, LineworkError } from '../../errors.ts'
import { protect } from '../../system/files/access.ts'
import { realParentPath } from '../../system/files/paths.ts'
import { MOST_FILE_BYTES } from '../../system/files/port.ts'
import { stopAtInterrupted } from '../../history/interrupted.ts'
import type { Plan } from '../../history/plan.ts'
import { lastEntry } from '../../history/undo.ts'
import { PatchRefusal, type Conflict } from '../../patch/conflicts.ts'
import { formatPatch } from '../../patch/format.ts'
import { toText, withoutEnding, type PatchAction } from '../../patch/model.ts'
import { readPatch } from '../../patch/parse/parse.ts'
import type { ParseOptions } from '../../patch/parse/unified.ts'
import { PatchPaths } from '../../patch/paths.ts'
import type { PlannedPatch, Skipped } from '../../patch/plan.ts'
import { describePlan } from '../../patch/reverse.ts'
import { statOf, type PatchStat } from '../../patch/stat.ts'
import { encodeUndoFile, planUndoFile } from '../../patch/undo-file.ts'
import { atDesk } from '../../engine/lock.ts'
import type { Call } from '../../engine/call.ts'
import { commitPlan } from '../../engine/commit.ts'
import type { Desk } from '../../engine/open-files.ts'
import type { FileReport } from '../../engine/report.ts'
import { MOST_FUZZ } from '../../settings.ts'
import { invertAt, planAt, rehearse, reverseAt, type PatchRules } from '../../tools/patch/plan.ts'
import { defaultStateDirectory } from './home.ts'
import { withStore } from './patch-stores.ts'
import { identityFor, locateProject, terminalSession } from './project.ts'
import { openSite, type WorkspaceOptions } from './context.ts'

export type { Conflict, ParseOptions, PatchStat }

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

/** Never rejects: a malformed patch, a conflict and a failed write all give `ok: false`. */
export function applyPatchText(
  text: string | Uint8Array,
  options: ApplyOptions,
): Promise<PatchReport> {
  return report(options, 'patch_apply', () => {
    const given = readChecked(text, options)
    return async (desk, paths) => {
      const planned = await planAt(
        desk,
        options.reverse ? invertAt(desk, given, paths) : given,
        paths,
        options,
      )
      return { ...planned, notes: [...given.notes, ...planned.notes] }
    }
  })
}

/** Takes back the patch that an undo file records, keeping later changes to other lines. A relative path starts at the root. Never rejects. */
export function applyUndo(undoFile: string, options: UndoOptions): Promise<PatchReport> {
  return report(options && { ...options, undoFile: undefined }, 'patch_undo', () => {
    const path = resolve(options.root, undoFile)
    const status = statSync(path, { throwIfNoEntry: false })
    if (!status?.isFile())
      throw new LineworkError(
        'NOT_FOUND',
        `There is no undo file ${path}. Name the one that dsh-patch apply wrote.`,
      )
    if (status.size > MOST_FILE_BYTES)
      throw new LineworkError(
        'TOO_LARGE',
        `${path} is too large to be an undo file. Name the one that dsh-patch apply wrote.`,
      )
    // Read under the lock, since recovery may put an earlier one back.
    return async ({ call: { store } }, paths) => {
      const real = undoPathOf(options.root, undoFile)
      if (!options.dryRun)
        stopAtInterrupted(
          store,
          lastEntry(store, undefined, 'undo', real),
          (entry) => entry.companion === real,
        )
      return {
        plan: await planUndoFile(readFileSync(path), undoFile, paths),
        skipped: [],
        notes: [],
      }
    }
  })
}

/** The patch that takes `text` back, whether or not it has been applied. */
export function reversePatchText(
  text: string | Uint8Array,
  options: ApplyOptions,
): Promise<{ bytes: Buffer; skipped: Skipped[]; notes: string[] }> {
  const patch = readChecked(text, options)
  return inCall(options, 'patch_reverse', async (call) => {
    const reversed = await atDesk(
      call,
      (desk) => withoutRows(() => reverseAt(desk, patch, new PatchPaths(call), options)),
      { dryRun: true },
    )
    if (reversed instanceof LineworkError) throw reversed
    return { ...reversed, notes: [...patch.notes, ...reversed.notes, ...call.notes] }
  })
}

export interface ParsedPatch {
  readonly format: 'unified' | 'begin-patch'
  readonly files: {
    readonly action: PatchAction
    /** Absent for a new file. */
    readonly oldPath?: string
    /** Absent for a deleted file. */
    readonly newPath?: string
    readonly oldMode?: string | undefined
    readonly newMode?: string | undefined
    readonly binary: boolean
    /** Starts are as in a hunk's header, and absent for a bare `@@`. `lines` have their signs and no endings. */
    readonly hunks: {
      readonly oldStart?: number
      readonly newStart?: number
      readonly oldLines: number
      readonly newLines: number
      readonly lines: string[]
    }[]
  }[]
  readonly notes: string[]
}

/** Throws a `LineworkError` that names the patch line. */
export function parsePatch(text: string | Uint8Array, options: ParseOptions = {}): ParsedPatch {
  const { format, files, notes } = readChecked(text, options)
  return {
    format,
    notes: [...notes],
    files: files.map(({ action, oldPath, newPath, oldMode, newMode, binary, hunks }) => ({
      action,
      ...(action !== 'create' && { oldPath }),
      ...(action !== 'delete' && { newPath }),
      oldMode,
      newMode,
      binary: binary !== undefined,
      hunks: hunks.map(({ oldStart, newStart, rows }) => {
        const [oldLines, newLines] = ['+', '-'].map(
          (otherSign) => rows.filter((row) => row[0] !== otherSign).length,
        ) as [number, number]
        const starts = oldStart !== undefined && {
          oldStart: oldStart + Math.sign(oldLines),
          newStart: newStart! + Math.sign(newLines),
        }
        return {
          ...starts,
          oldLines,
          newLines,
          lines: rows.map((row) => toText(withoutEnding(row))),
        }
      }),
    })),
  }
}

/** Reads no file. Throws as `parsePatch` does. */
export function statPatch(
  text: string | Uint8Array,
  options: ParseOptions = {},
): PatchStat & { readonly notes: string[] } {
  const patch = readChecked(text, options)
  return { ...statOf(patch), notes: [...patch.notes] }
}

function readChecked(text: string | Uint8Array, options: ParseOptions & PatchRules) {
  for (const [name, most] of [
    ['fuzz', MOST_FUZZ],
    ['strip', 1000],
  ] as const) {
    const value = options[name] ?? 0
    if (!Number.isInteger(value) || value < 0 || value > most)
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `\`${name}\` must be a whole number from 0 to ${most}.`,
      )
  }
  return readPatch(text, options)
}

type Planning = (desk: Desk, paths: PatchPaths) => Promise<PlannedPatch>

/** `prepare` does what needs no lock, and gives the planning. */
async function report(
  options: ApplyOptions,
  tool: string,
  prepare: () => Planning,
): Promise<PatchReport> {
  const notes = new Set<string>()
  try {
    if (typeof options?.root !== 'string')
      throw new LineworkError('BAD_ARGUMENTS', '`root` is missing. Pass the folder to work in.')
    const planning = prepare()
    return await inCall(options, tool, (call) =>
      commitAndReport({ ...call, notes }, options, planning),
    )
  } catch (error) {
    const { code, message } = explainError(error, options?.signal)
    return {
      ok: false,
      files: [],
      conflicts: error instanceof PatchRefusal ? [...error.conflicts] : [{ code, message }],
      skipped: [],
      notes: [...notes],
      reversePatch: '',
    }
  }
}

async function commitAndReport(
  call: Call,
  { dryRun = false, undoFile }: ApplyOptions,
  planning: Planning,
): Promise<PatchReport> {
  let planned: PlannedPatch
  let files: readonly FileReport[]
  const undoPath = undoFile === undefined ? undefined : undoPathOf(call.root, undoFile)
  const paths = new PatchPaths(call)
  const work = async (desk: Desk) => {
    planned = await planning(desk, paths)
    const plan =
      undoPath === undefined || planned.plan.changes.length === 0
        ? planned.plan
        : await withUndoFile(call, planned.plan, undoPath, paths)
    return dryRun
      ? rehearse(desk, plan)
      : (await commitPlan(desk, plan, { rows: 0, anonymous: true })).files
  }
  try {
    const result = await atDesk(call, (desk) => withoutRows(() => work(desk)), { dryRun })
    if (result instanceof LineworkError) throw result
    files = result
  } catch (error) {
    if (!call.written) throw error
    files = call.written.files
    call.notes.add(
      `The change was written, but recording it failed. ${explainError(error).message}`,
    )
  }
  const { plan, skipped, notes } = planned!
  const { nameOf } = paths
  let reversePatch: string | undefined
  return {
    ok: true,
    files: files
      .filter((file) => undoPath === undefined || file.path !== nameOf(undoPath))
      .map(({ excerpts: _rows, ...file }) => file),
    conflicts: [],
    skipped,
    notes: [...notes, ...call.notes],
    get reversePatch() {
      return (reversePatch ??= formatPatch(describePlan(plan, nameOf, 'backward')).toString())
    },
  }
}

/** Hands back a refusal that has rows, which `atDesk` would otherwise show with anchors that nobody here can use. */
async function withoutRows<Result>(work: () => Promise<Result>): Promise<Result | LineworkError> {
  try {
    return await work()
  } catch (error) {
    if (
      error instanceof PatchRefusal ||
      (error instanceof LineworkError && error.places.length > 0)
    )
      return error
    throw error
  }
}

async function withUndoFile(
  { files }: Call,
  plan: Plan,
  path: string,
  { nameOf }: PatchPaths,
): Promise<Plan> {
  if (plan.changes.some((change) => change.path === path)) {
    throw new LineworkError(
      'OVERLAP',
      `The patch changes ${nameOf(path)}, which is to be its undo file. Name another one, or none.`,
    )
  }
  const content = encodeUndoFile(
    plan,
    await files.prepare(plan.changes, plan.pruneFolders ?? []),
    nameOf,
  )
  return {
    ...plan,
    companion: path,
    changes: [
      ...plan.changes,
      {
        path,
        before: await files.read(path),
        after: { kind: 'file', mode: 0o600, content },
        kept: [],
      },
    ],
  }
}

const undoPathOf = (root: string, undoFile: string) => realParentPath(resolve(root, undoFile))

/** The session is the command line's, so that `linework undo` can take the change back too. */
function inCall<Result>(
  options: ApplyOptions,
  tool: string,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  const { root, stateDir = defaultStateDirectory(), settings, signal, undoFile } = options
  const site = openSite({ root, stateDir, settings })
  let { access } = site
  if (undoFile !== undefined) {
    // The undo file may lie outside the root. The patch's own paths are held to the root before this is asked.
    const undoPath = undoPathOf(site.root, undoFile)
    access = protect(
      { denial: (path) => (path === undoPath ? undefined : site.access.denial(path)) },
      locateProject(root, stateDir).protectedFolders,
    )
  }
  return withStore(site.store, (store) =>
    work({
      ...site,
      store,
      access,
      signal,
      tool,
      session: identityFor(terminalSession(site.root)),
      turn: () => undefined,
      notes: new Set(),
    }),
  )
}
