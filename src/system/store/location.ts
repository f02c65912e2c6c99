import { hash } from 'node:crypto'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { statIfPresent } from '../files/paths.ts'
import { mainTopOf, type Repository } from '../git/repository.ts'
import { ignoreGitError, ObjectReader } from '../git/run.ts'
import { identifyProject, isSameProject, readProjectRecord, type ProjectId } from './project-id.ts'
import { mayClaim } from './unclaimed.ts'

/** The folder of the store for `key`. The name keeps the project's own, for whoever looks inside. */
export function storeFolder(stateDirectory: string, key: string): string {
  return join(
    stateDirectory,
    'stores',
    `${basename(key)
      .replace(/[^\w-]/g, '_')
      .slice(0, 40)}-${hash('sha256', key).slice(0, 16)}`,
  )
}

/** The folders of all stores in the state folder. */
export function allStoreFolders(stateDirectory: string): string[] {
  const stores = join(stateDirectory, 'stores')
  if (!statIfPresent(stores)?.isDirectory()) return []
  return readdirSync(stores)
    .map((name) => join(stores, name))
    .filter((folder) => existsSync(join(folder, 'store.db')))
}

export interface StoreLocation {
  readonly folder: string
  /** Absent for files on another machine, and for upkeep of a store from outside its project. */
  readonly project?: ProjectId | undefined
}

/**
 * One store serves a repository with all its worktrees and subfolders; outside a repository, one serves the root.
 * A root that already has a store keeps it, so history survives a `git init` above it. Nothing is written here.
 */
export function locateStore(
  stateDirectory: string,
  root: string,
  repository: Repository | undefined,
): Required<StoreLocation> & { project: ProjectId } {
  const whole = identifyProject(repository ? mainTopOf(repository) : root, repository)
  const projects = whole.top === root ? [whole] : [identifyProject(root, undefined), whole]
  for (const project of projects) {
    const folder = storeFolder(stateDirectory, project.top)
    if (existsSync(folder) && isFreeFor(stateDirectory, folder, project)) return { folder, project }
  }
  // The project has moved, or came to a path that another had used.
  const claimed = findClaimed(stateDirectory, projects)
  if (claimed) return claimed
  const usual = storeFolder(stateDirectory, whole.top)
  const suffix = hash('sha256', `${whole.folderId} ${whole.gitId}`).slice(0, 8)
  const isTaken = existsSync(usual) && !isFreeFor(stateDirectory, usual, whole)
  return { folder: isTaken ? `${usual}-${suffix}` : usual, project: whole }
}

function isFreeFor(stateDirectory: string, folder: string, project: ProjectId): boolean {
  const record = readProjectRecord(folder)
  if (record) return isSameProject(record, project)
  // Another process may be claiming this very folder for the project.
  const claimed = findClaimed(stateDirectory, [project])
  return claimed ? claimed.folder === folder : mayClaim(folder, project)
}

function findClaimed(stateDirectory: string, projects: readonly ProjectId[]) {
  for (const folder of allStoreFolders(stateDirectory)) {
    const record = readProjectRecord(folder)
    const project = record && projects.find((candidate) => isSameProject(record, candidate))
    if (project) return { folder, project }
  }
  return undefined
}

/** For a new clone of a project, or one that has moved to another disk: the store that it had where it no longer is. */
export async function findFormerStore({
  folder,
  project,
}: StoreLocation): Promise<string | undefined> {
  if (!project?.repository) return undefined
  const candidates = allStoreFolders(dirname(dirname(folder))).flatMap((other) => {
    const record = other === folder ? undefined : readProjectRecord(other)
    return record?.commits.length && (record.top === project.top || !existsSync(record.top))
      ? [{ other, record }]
      : []
  })
  if (candidates.length === 0) return undefined
  const changedAt = ({ other }: { other: string }) => statSync(join(other, 'store.db')).mtimeMs
  const objects = new ObjectReader(project.repository)
  try {
    for (const { other, record } of candidates.toSorted(
      (left, right) => changedAt(right) - changedAt(left),
    )) {
      for (const commit of record.commits) if (await objects.read(commit)) return other
    }
  } catch (error) {
    ignoreGitError(error)
  } finally {
    objects.close()
  }
  return undefined
}
