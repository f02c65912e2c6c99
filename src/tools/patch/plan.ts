/** A patch at a desk: what the tools, the library and the command line share. */
import { LineworkError } from '../../errors.ts'
import { isInside } from '../../system/files/paths.ts'
import { changesOf, loadState } from '../../history/entries.ts'
import type { Plan } from '../../history/plan.ts'
import { checkPlan } from '../../history/transaction.ts'
import { lastEntry } from '../../history/undo.ts'
import { PatchRefusal } from '../../patch/conflicts.ts'
import { formatPatch, isPrintable } from '../../patch/format.ts'
import type { Patch } from '../../patch/model.ts'
import { PatchPaths } from '../../patch/paths.ts'
import { planPatch, type PlannedPatch, type PlanOptions, type Skipped } from '../../patch/plan.ts'
import { describePlan, invertPatch } from '../../patch/reverse.ts'
import { summarize } from '../../engine/commit.ts'
import { ignoreRefusal, type Desk } from '../../engine/open-files.ts'
import type { FileReport } from '../../engine/report.ts'
import { count } from '../../text/words.ts'

const MOST_SKIPPED_NAMED = 20

export type PatchRules = Partial<Pick<PlanOptions, 'fuzz' | 'strictSha'>>

/** `cwd` is the folder that the patch's names start from. */
export async function pathsAt(desk: Desk, cwd?: string): Promise<PatchPaths> {
  if (!cwd) return new PatchPaths(desk.call)
  const base = await desk.resolve(cwd)
  const paths = new PatchPaths(desk.call, base)
  if ((await desk.call.files.read(base)).kind !== 'directory')
    throw new LineworkError(
      'NOT_FOUND',
      `\`cwd\` ${cwd} is not a folder. Name one, or leave it out.`,
    )
  return paths
}

export function planAt(
  desk: Desk,
  patch: Patch,
  paths: PatchPaths,
  { fuzz = desk.settings.patch.fuzz, strictSha }: PatchRules = {},
): Promise<PlannedPatch> {
  let named: Map<string, string> | undefined
  return planPatch(patch, paths, {
    fuzz,
    strictSha,
    signal: desk.call.signal,
    decode: (path, content) =>
      desk
        .decode(path, content, (named ??= desk.memory.namedEncodings()).get(path))
        .catch(ignoreRefusal),
  })
}

/** Makes every check of a commit, and says what it would do. A sandbox that forbids the write is only noted. */
export async function rehearse(desk: Desk, plan: Plan): Promise<FileReport[]> {
  const { call } = desk
  const denial = (path: string) => {
    const reason = call.access.denial(path)
    if (reason?.code !== 'SANDBOX_DENIED') return reason
    return void call.notes.add('The sandbox would not let this session write it.')
  }
  await checkPlan({ ...call, access: { denial } }, plan)
  return [...summarize(desk, plan).values()]
}

/** What a delete did not spell out is looked up in the journal. */
export function invertAt({ call: { store, root } }: Desk, patch: Patch, paths: PatchPaths): Patch {
  return invertPatch(patch, (name) => {
    const path = paths.resolve(name)
    const entry = isInside(root, path) ? lastEntry(store, undefined, 'undo', path) : undefined
    const change = entry && changesOf(store, entry.id).find((candidate) => candidate.path === path)
    return change?.before && !change.after ? loadState(store, change.before) : undefined
  })
}

/**
 * The reverse is taken from the files, as they are before the patch or after it, so that git accepts it even where the patch
 * itself needed fuzz. If the files fit neither way, the patch is turned round as it is written.
 */
export async function reverseAt(
  desk: Desk,
  patch: Patch,
  paths: PatchPaths,
  rules?: PatchRules,
): Promise<{ bytes: Buffer; skipped: Skipped[]; notes: string[] }> {
  const attempt = (candidate: Patch) =>
    planAt(desk, candidate, paths, rules).catch((error: unknown) =>
      error instanceof PatchRefusal ? error : Promise.reject(error),
    )
  const print = ({ plan, skipped }: PlannedPatch, direction: 'forward' | 'backward') => ({
    bytes: formatPatch(describePlan(plan, paths.nameOf, direction)),
    skipped,
    notes: [],
  })
  const forward = await attempt(patch)
  const applies = !(forward instanceof PatchRefusal) && forward.plan.changes.length > 0
  if (applies && forward.notes.length === 0) return print(forward, 'backward')

  let inverse: Patch
  try {
    inverse = invertAt(desk, patch, paths)
  } catch (error) {
    if (applies) return print(forward, 'backward')
    throw error
  }
  const backward = await attempt(inverse)
  if (!(backward instanceof PatchRefusal) && (!applies || backward.notes.length === 0))
    return print(backward, 'forward')
  if (!(forward instanceof PatchRefusal)) return print(forward, 'backward')
  if (!inverse.files.every(isPrintable)) throw forward
  return {
    bytes: formatPatch(inverse.files),
    skipped: [],
    notes: ['The files fit neither side of the patch, so it was reversed as it is written.'],
  }
}

/** The first line of a result. It names what was skipped, which must not be overlooked. */
export function headline(verdict: string, fileCount: number, skipped: readonly Skipped[]): string {
  const named = skipped
    .slice(0, MOST_SKIPPED_NAMED)
    .map(({ path, reason }) => `${path} (${reason})`)
  if (skipped.length > named.length) named.push(`and ${skipped.length - named.length} more`)
  return `${verdict} ${count(fileCount, 'file')}${skipped.length > 0 ? `, and SKIPPED ${named.join('; ')}` : ''}.`
}
