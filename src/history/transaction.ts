/** The steps by which files change. `execute` takes them in order, under the store's lock. */
import { randomBytes } from 'node:crypto'
import { combineErrors, explainError, LineworkError } from '../errors.ts'
import { ancestorsOf, isInside } from '../system/files/paths.ts'
import {
  sameState,
  stateOf,
  type FileWrite,
  type Snapshot,
  type WriteBatch,
} from '../system/files/port.ts'
import { changed } from '../system/files/swap.ts'
import { readHead } from '../system/git/head.ts'
import { repositoryOf } from './committed.ts'
import type { EntryAuthor } from './entries.ts'
import { History } from './history.ts'
import type { Plan } from './plan.ts'
import { rollBack } from './recovery.ts'
import { publishAlone, type Site } from './site.ts'

/** Makes every check that writes nothing. `read` gives each path as the plan found it. */
export async function checkPlan(
  { store, files, access }: Site,
  plan: Plan,
  read: (path: string) => Promise<Snapshot>,
): Promise<WriteBatch> {
  const { changes } = plan
  const paths = new Set(changes.paths)
  const denials = [...paths].flatMap((path) => access.denial(path) ?? [])
  // A folder that holds a `.git` would give the same reason for each file in that.
  const guarded = denials.find(({ code }) => code === 'PROTECTED_PATH')
  if (denials.length > 0)
    throw combineErrors(
      denials.filter((denial) => denial.code !== guarded?.code || denial === guarded),
    )
  const history = new History(store)
  for (const entry of history.pending()) {
    const shared = history.changesOf(entry).paths.find((path) => paths.has(path))
    if (shared)
      throw new LineworkError(
        'INTERRUPTED',
        `${shared} is part of interrupted change #${entry.id}. Make any call with access to all of its files to recover it.`,
      )
  }
  const writes: FileWrite[] = []
  for (const path of paths) {
    const before = await read(path)
    if (!sameState(stateOf(before), changes.startingAt(path)?.from)) throw changed(path)
    writes.push({ path, before, after: changes.endingAt(path)?.to })
  }
  const modes = new Map(plan.folderModes?.map((folder) => [folder.path, folder]))
  const going = new Set(plan.pruneFolders)
  // An empty folder comes only with files, so not with every revert of a part. One that both goes and comes stays as it is.
  const getsFiles = (folder: string) =>
    modes.has(folder) && writes.some(({ path, after }) => after && isInside(folder, path))
  const empty = [...modes.keys()].filter(
    (path) => modes.get(path)!.isEmpty && ancestorsOf(path).some(getsFiles),
  )
  const { makeFolders, pruneFolders } = await files.prepare(
    writes,
    [...going].filter((folder) => !modes.get(folder)?.isEmpty && !access.denial(folder)),
    empty.filter((folder) => !going.has(folder) && !access.denial(folder)),
  )
  return {
    tag: randomBytes(6).toString('hex'),
    writes,
    makeFolders: makeFolders.map((folder) => modes.get(folder.path) ?? folder),
    pruneFolders,
  }
}

/** Records the plan as a pending entry, and returns its number. */
export function journalPlan(
  { store, files }: Site,
  author: EntryAuthor,
  plan: Plan,
  { tag, makeFolders, pruneFolders, signal }: WriteBatch,
): Promise<number> {
  const repository = files.isLocal ? repositoryOf(plan.changes) : undefined
  const details = {
    kept: plan.reverts?.kept?.map((path) => ({ path })),
    parts: plan.reverts?.parts,
    makeFolders,
    pruneFolders,
    undoFile: plan.undoFile,
    head: repository && readHead(repository),
  }
  return new History(store).begin(author, plan, tag, details, signal)
}

/** Writes all of the batch, or rolls it back and throws. Returns each path's new version: undefined where it was deleted. */
export async function publishEntry(
  site: Site,
  id: number,
  batch: WriteBatch,
): Promise<Map<string, string | undefined>> {
  const versions = new Map<string, string | undefined>()
  try {
    await site.files.stage(batch)
    new History(site.store).markPublishing(id)
    await publishAlone(site, batch, (write, version) => versions.set(write.path, version))
    if (batch.makeFolders.some(({ path }) => path === site.store.top)) site.store.followProject(0)
    return versions
  } catch (error) {
    throw await rollBackFailure(
      site,
      id,
      new Set(versions.keys()),
      explainError(error, batch.signal),
    )
  }
}

/** Rolls back, and returns the error that says truthfully what is left. */
async function rollBackFailure(
  site: Site,
  id: number,
  published: ReadonlySet<string>,
  failure: LineworkError,
): Promise<LineworkError> {
  const history = new History(site.store)
  let remains: string
  try {
    const left = await rollBack(site, history.get(id)!, published)
    history.finish(id, 'failed')
    if (left.length === 0) return failure
    remains = `The rest was rolled back, but someone has since written to ${left.join(', ')}: check what is there.`
  } catch (error) {
    if (published.size === 0) return failure
    remains = `Rolling back failed too (${explainError(error).message}) and ${[...published].join(', ')} may be changed. The next call will try again.`
  }
  return new LineworkError('INTERRUPTED', `${failure.message} ${remains}`, { cause: failure })
}
