/** Planning a patch: what the tools, the library and the command line share. */
import { requireNoControlCharacters } from '../../edit/control-characters.ts'
import { requireNoPastedRows } from '../../edit/pasted.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { decodeText } from '../../engine/read-text.ts'
import { LineworkError } from '../../errors.ts'
import { hasBlob } from '../../history/blobs.ts'
import { History } from '../../history/history.ts'
import { hasTextId } from '../../patch/binary.ts'
import { PatchRefusal } from '../../patch/conflicts.ts'
import { formatPatch, isPrintable } from '../../patch/format.ts'
import { toText, type FilePatch, type Patch } from '../../patch/model.ts'
import { PatchPaths } from '../../patch/paths.ts'
import { Planner, type PlannedPatch, type PlanOptions, type Skipped } from '../../patch/plan.ts'
import { describeChanges, invertPatch } from '../../patch/reverse.ts'
import { isInside } from '../../system/files/paths.ts'
import type { Content } from '../../text/content.ts'
import { count, truncateList } from '../../text/words.ts'
import { fitModes, objectFormatAt } from './checkout.ts'

const MAX_SKIPPED_NAMED = 20

export type PatchRules = Partial<Pick<PlanOptions, 'fuzz' | 'strictSha'>>

/** `cwd` is the folder that the patch's names start from. */
export async function pathsAt(openFiles: OpenFiles, cwd?: string): Promise<PatchPaths> {
  if (!cwd) return new PatchPaths(openFiles)
  const base = await openFiles.resolve(cwd)
  const paths = new PatchPaths(openFiles, base)
  if ((await openFiles.call.files.read(base)).kind !== 'directory')
    throw new LineworkError(
      'NOT_FOUND',
      `\`cwd\` ${cwd} is not a folder. Name one, or leave it out.`,
    )
  return paths
}

export async function planAt(
  openFiles: OpenFiles,
  given: Patch,
  paths: PatchPaths,
  { fuzz = openFiles.settings.patch.fuzz, strictSha }: PatchRules = {},
): Promise<PlannedPatch> {
  const { call } = openFiles
  const { patch, skipped } = fitModes(given, call)
  const planner = new Planner(paths, {
    fuzz,
    strictSha,
    signal: call.signal,
    decode: (path, content) => decodeText(call, path, content),
    checkAdded: call.reader === 'model' ? checkAdded.bind(undefined, openFiles) : undefined,
  })
  return planner.plan(patch, skipped)
}

/** A model's added lines are checked as an edit's are, unless the `index` line shows that git wrote them. */
async function checkAdded(openFiles: OpenFiles, file: FilePatch, before: Content, after: Content) {
  if (hasTextId(after.bytes, file.newId)) return
  const rows = file.hunks.flatMap((hunk) => hunk.rows.filter((row) => row[0] === '+'))
  const text = toText(rows.map((row) => row.slice(1)).join(''))
  requireNoControlCharacters(text, before, 'Write it as an escape, or use edit with exact: true.')
  await requireNoPastedRows(openFiles, text, 'Leave anchors out of a patch.')
}

/** What a delete did not spell out is looked up in the journal. */
export function invertAt(
  { call: { store, root } }: OpenFiles,
  patch: Patch,
  paths: PatchPaths,
): Patch {
  return invertPatch(patch, (name) => {
    const path = paths.resolve(name)
    const history = new History(store)
    const [entry] = isInside(root, path) ? history.list({ path, openTo: 'undo', limit: 1 }) : []
    const change = entry && history.changesOf(entry).startingAt(path)
    return change && !change.to && hasBlob(store, change.from!.content) ? change.from : undefined
  })
}

/**
 * The reverse is taken from the files, as they are before the patch or after it, so that git accepts it even where the patch
 * itself needed fuzz. If the files fit neither way, the patch is turned round as it is written.
 */
export async function reverseAt(
  openFiles: OpenFiles,
  patch: Patch,
  paths: PatchPaths,
  rules?: PatchRules,
): Promise<{ bytes: Buffer; skipped: Skipped[]; notes: string[] }> {
  const attempt = (candidate: Patch) =>
    planAt(openFiles, candidate, paths, rules).catch((error: unknown) =>
      error instanceof PatchRefusal ? error : Promise.reject(error),
    )
  const print = ({ plan, skipped }: PlannedPatch, direction: 'forward' | 'backward') => {
    const changes = direction === 'forward' ? plan.changes : plan.changes.invert()
    const files = describeChanges(changes, paths.nameOf, objectFormatAt(paths.base))
    return { bytes: formatPatch(files), skipped, notes: [] }
  }
  const forward = await attempt(patch)
  const applies = !(forward instanceof PatchRefusal) && !forward.plan.changes.isEmpty
  if (applies && forward.notes.length === 0) return print(forward, 'backward')

  let inverse: Patch
  try {
    inverse = invertAt(openFiles, patch, paths)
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
export function headline(opening: string, fileCount: number, skipped: readonly Skipped[]): string {
  const named = skipped.map(({ path, reason }) => `${path} (${reason})`)
  return `${opening} ${count(fileCount, 'file')}${skipped.length > 0 ? `, and SKIPPED ${truncateList(named, MAX_SKIPPED_NAMED, '; ')}` : ''}.`
}
