/** The only way in which files change: confine, journal, publish, and roll back on failure. The caller holds the store's lock. */
import { randomBytes } from 'node:crypto'
import { combineErrors, explainError, LineworkError } from '../errors.ts'
import type { Access } from '../system/files/access.ts'
import type { FilePort, Publication } from '../system/files/port.ts'
import { pace } from '../event-loop.ts'
import { isDamage } from '../system/store/sqlite.ts'
import type { Store } from '../system/store/store.ts'
import { beginEntry, changesOf, findEntries, pendingEntries, type Origin } from './entries.ts'
import type { Plan } from './plan.ts'
import { rollBack } from './recovery.ts'

/** Where a transaction acts, and under which rules. */
export interface Site {
  readonly store: Store
  readonly files: FilePort
  readonly access: Access
  /** Sees each plan that is about to be committed or reported as a dry run, for a front end that shows people more than the result holds. */
  readonly onPlan?: (plan: Plan) => void
}

/** All the checks of a commit that write nothing: what a dry run needs. */
export async function checkPlan(
  { store, files, access, onPlan }: Site,
  plan: Plan,
): Promise<Publication> {
  const denials = plan.changes.flatMap((change) => access.denial(change.path) ?? [])
  if (denials.length > 0) throw combineErrors(denials)
  const paths = new Set(plan.changes.map((change) => change.path))
  if (paths.size < plan.changes.length)
    throw new LineworkError(
      'OVERLAP',
      'The change names one file twice. Give each file one result.',
    )
  for (const entry of pendingEntries(store)) {
    const shared = changesOf(store, entry.id).find((change) => paths.has(change.path))
    if (shared)
      throw new LineworkError(
        'INTERRUPTED',
        `${shared.path} is part of interrupted change #${entry.id}. Make any call with access to all of its files to recover it.`,
      )
  }
  const folders = await files.prepare(
    plan.changes,
    (plan.pruneFolders ?? []).filter((folder) => !access.denial(folder)),
  )
  onPlan?.(plan)
  const modes = new Map(plan.folderModes?.map((folder) => [folder.path, folder]))
  return {
    tag: randomBytes(6).toString('hex'),
    steps: plan.changes,
    alone: store.amongStores,
    makeFolders: folders.makeFolders.map((folder) => modes.get(folder.path) ?? folder),
    pruneFolders: folders.pruneFolders,
  }
}

export interface Committed {
  readonly id: number
  /** Each path's new version; undefined where it was deleted. */
  readonly versions: ReadonlyMap<string, string | undefined>
}

/**
 * Publishes all of the plan or none of it. The entry stays pending until the caller finishes it, with its own records.
 * What `alongside` stores is there before any file changes, and so too when recovery lets the change stand.
 */
export async function commit(
  site: Site,
  origin: Origin,
  plan: Plan,
  signal?: AbortSignal,
  alongside?: (id: number) => Promise<void>,
): Promise<Committed> {
  const { store, files, access } = site
  const publication = await checkPlan(site, plan)
  for (const change of plan.changes) {
    await pace(signal)
    await access.approve?.(change.path)
  }

  const id = await beginEntry(store, origin, plan, publication, signal)
  // The disk takes its time, so all that changes no file is done meanwhile. A failure is met where this is awaited.
  const journaled = store.sync()
  journaled.catch(() => undefined)
  const versions = new Map<string, string | undefined>()
  try {
    await alongside?.(id)
    await files.publish({ ...publication, journaled, signal }, (step, version) =>
      versions.set(step.path, version),
    )
  } catch (error) {
    // Only `alongside` uses the store, so no file has been touched.
    if (isDamage(error)) throw error
    throw await undoFailure(site, id, new Set(versions.keys()), explainError(error, signal))
  }
  return { id, versions }
}

/** Rolls back, and returns the error that says truthfully what is left. */
async function undoFailure(
  site: Site,
  id: number,
  published: ReadonlySet<string>,
  failure: LineworkError,
): Promise<LineworkError> {
  let remains: string
  try {
    const left = await rollBack(site, findEntries(site.store, 'id = ?', id)[0]!, published)
    if (left.length === 0) return failure
    remains = `The rest was rolled back, but someone has since written to ${left.join(', ')}: check what is there.`
  } catch (error) {
    if (published.size === 0) return failure
    remains = `Rolling back failed too (${explainError(error).message}) and ${[...published].join(', ')} may be changed. The next call will try again.`
  }
  return new LineworkError('INTERRUPTED', `${failure.message} ${remains}`, { cause: failure })
}
