/** Tells projects apart without putting anything in them. A project is not a path: it can move, and another can take its place. */
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { ancestorsOf } from '../files/paths.ts'
import { readHead } from '../git/head.ts'
import type { Repository } from '../git/repository.ts'

const recordSchema = v.object({
  top: v.string(),
  /** The inode and birth time of the top folder and of git's folder. A move keeps them, and a new clone has others. */
  folderId: v.string(),
  gitId: v.optional(v.string()),
  /** The first and the last commit that it was seen at, by which a new clone of it is known. */
  commits: v.array(v.string()),
  /** Set if a recorded command took the top folder away: the id of the one that it put there, or '' for none. */
  heirId: v.optional(v.string()),
})

/** What a store remembers of its project, in `project.json`. */
export type ProjectRecord = v.InferOutput<typeof recordSchema>

const FILE_NAME = 'project.json'
/** The times of files come from a coarser clock. */
const CLOCK_LAG_MS = 20

/** Undefined for a store that no project has claimed. */
export function readProjectRecord(storeFolder: string): ProjectRecord | undefined {
  const path = join(storeFolder, FILE_NAME)
  if (!existsSync(path)) return undefined
  const record = v.safeParse(
    v.pipe(v.string(), v.parseJson(), recordSchema),
    readFileSync(path, 'utf8'),
  )
  return record.success ? record.output : undefined
}

/** The caller holds the store's lock. */
export function writeProjectRecord(storeFolder: string, project: ProjectId): void {
  const known = readProjectRecord(storeFolder)
  const commit = project.repository && readHead(project.repository).commit
  const commits = [...new Set([known?.commits[0] ?? [], commit ?? []].flat())]
  const record: ProjectRecord = {
    top: project.top,
    folderId: project.folderId,
    gitId: project.gitId,
    commits,
  }
  if (JSON.stringify(record) !== JSON.stringify(known)) saveRecord(storeFolder, record)
}

/** The undo of a command that deleted the project's own folder must be found from the folder that takes its place. The caller holds the store's lock. */
export function nameHeirIfGone(
  storeFolder: string,
  { top, folderId }: ProjectId,
  since: number,
): void {
  const status = statSync(top, { throwIfNoEntry: false })
  // An older folder is the project's own, or one that a person put there.
  if (status && status.birthtimeMs < since - CLOCK_LAG_MS) return
  const heirId = status ? folderIdOf(top) : ''
  const known = heirId === folderId ? undefined : readProjectRecord(storeFolder)
  if (known?.top === top && known.folderId === folderId)
    saveRecord(storeFolder, { ...known, heirId })
}

function saveRecord(storeFolder: string, record: ProjectRecord): void {
  const path = join(storeFolder, FILE_NAME)
  // Written over the old text without emptying it first, so that a reader never finds the store unclaimed.
  const size = statSync(path, { throwIfNoEntry: false })?.size
  writeFileSync(path, JSON.stringify(record).padEnd(size ?? 0), {
    flag: size === undefined ? 'w' : 'r+',
    mode: 0o600,
  })
}

export interface ProjectId extends Omit<ProjectRecord, 'commits' | 'heirId'> {
  readonly repository: Repository | undefined
}

export function identifyProject(top: string, repository: Repository | undefined): ProjectId {
  return {
    top,
    repository,
    folderId: folderIdOf(top),
    gitId: repository && folderIdOf(repository.commonDirectory),
  }
}

export function isSameProject(record: ProjectRecord, project: ProjectId): boolean {
  // An inode is unique only on its own file system, so the project must also have left its old place.
  const hasLeft = () =>
    record.top === project.top ||
    !existsSync(record.top) ||
    folderIdOf(record.top) !== record.folderId
  if (project.gitId !== undefined && record.gitId === project.gitId)
    return record.top === project.top || hasLeft() || !existsSync(join(record.top, '.git'))
  if (isHeir(record, project)) return true
  if (record.folderId !== project.folderId || !hasLeft()) return false
  // In the same folder, `git init` goes on with the project, and a clone replaces it.
  return record.gitId === undefined || !project.repository || !isClone(project.repository)
}

function isHeir({ top, heirId }: ProjectRecord, project: ProjectId): boolean {
  if (heirId === undefined || top !== project.top) return false
  if (project.repository && isClone(project.repository)) return false
  return heirId === project.folderId || readdirSync(top).length === 0
}

export function isClone({ commonDirectory }: Repository): boolean {
  const config = join(commonDirectory, 'config')
  return existsSync(config) && /^\[remote /m.test(readFileSync(config, 'utf8'))
}

export function folderIdOf(folder: string): string {
  const statusOf = (path: string) => statSync(path, { bigint: true })
  // Where the system has no birth times, Node gives the time of the last change in their place.
  // Only Linux needs them, since it gives an inode out again. Elsewhere a program such as tar can set them back.
  const hasBirthTimes =
    process.platform === 'linux' &&
    [folder, ...ancestorsOf(folder)].some((path) => {
      const { birthtimeNs, ctimeNs } = statusOf(path)
      return birthtimeNs !== ctimeNs
    })
  const { ino, birthtimeNs } = statusOf(folder)
  return `${ino}:${hasBirthTimes ? birthtimeNs : 0}`
}
