import { hash } from 'node:crypto'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { statIfPresent } from '../files/paths.ts'
import { mainTopOf, type Repository } from '../git/repository.ts'
import { GitError, ObjectReader } from '../git/run.ts'
import { identifyProject, isSameProject, readProjectRecord, type ProjectId } from './project-id.ts'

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
    const record = readProjectRecord(folder)
    if (record ? isSameProject(record, project) : existsSync(folder)) return { folder, project }
  }
  // The project has moved, or came to a path that another had used.
  for (const folder of allStoreFolders(stateDirectory)) {
    const record = readProjectRecord(folder)
    const project = record && projects.find((candidate) => isSameProject(record, candidate))
    if (project) return { folder, project }
  }
  const usual = storeFolder(stateDirectory, whole.top)
  const record = readProjectRecord(usual)
  const isTaken = record !== undefined && !isSameProject(record, whole)
  return {
    folder: isTaken
      ? `${usual}-${hash('sha256', `${whole.folderId} ${whole.gitId}`).slice(0, 8)}`
      : usual,
    project: whole,
  }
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
    if (!(error instanceof GitError)) throw error
  } finally {
    objects.close()
  }
  return undefined
}
