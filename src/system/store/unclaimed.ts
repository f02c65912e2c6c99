/** Decides whether a store of format 1, which has no record of its project, belongs to the one that is at its path now. In doubt it does. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'
import { systemCode } from '../../errors.ts'
import { Content } from '../../text/content.ts'
import { statIfPresent } from '../files/paths.ts'
import { isClone, type ProjectId } from './project-id.ts'

const MAX_FILES = 100
const MAX_FILE_BYTES = 4 * 1024 * 1024
/** A line of a stored version is its fingerprint and two more numbers. */
const STORED_LINE_BYTES = 24

export function mayClaim(storeFolder: string, project: ProjectId): boolean {
  const path = join(storeFolder, 'store.db')
  if (!existsSync(path)) return true
  try {
    const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path, {
      readOnly: true,
    })
    try {
      return arrivalOf(project) <= lastUseOf(database) || hasKnownFiles(database)
    } finally {
      database.close()
    }
  } catch (error) {
    // The store is empty or damaged, or a file cannot be read.
    if (systemCode(error) === undefined) throw error
    return true
  }
}

/** The earliest time from which the project can have been at its path. */
function arrivalOf({ top, repository }: ProjectId): number {
  const folders = repository && isClone(repository) ? [top, repository.commonDirectory] : [top]
  const times = folders.map((folder) => {
    const { birthtimeMs, mtimeMs, ctimeMs } = statSync(folder)
    // A move sets the time of change, and not that of the content.
    return ctimeMs > mtimeMs ? ctimeMs : birthtimeMs
  })
  return Math.max(...times)
}

function lastUseOf(database: DatabaseSync): number {
  const sql =
    'SELECT max(time) AS time FROM (SELECT time FROM entries UNION ALL SELECT used FROM views)'
  return Number(database.prepare(sql).get()!.time)
}

/** A copy or a new clone of the project has the files that the store knows. Another project has none, or other text under most of the names. */
function hasKnownFiles(database: DatabaseSync): boolean {
  const changedSql = `SELECT files.id, name FROM files JOIN versions ON versions.id = head WHERE line_count > 0 ORDER BY head DESC LIMIT ${MAX_FILES}`
  const changed = database.prepare(changedSql).all() as { id: number; name: string }[]
  if (changed.length === 0) return true
  const [alike, different] = [new Set<string>(), new Set<string>()]
  for (const { id, name } of changed) {
    const content = contentAt(name)
    if (content) (sharesHalf(content, knownLines(database, id)) ? alike : different).add(name)
  }
  const seenSql = `SELECT path, digest FROM views ORDER BY used DESC LIMIT ${MAX_FILES}`
  for (const { path, digest } of database.prepare(seenSql).all())
    if (contentAt(String(path))?.digest === digest) alike.add(String(path))
  return alike.size > 0 && 2 * alike.size >= different.size
}

function contentAt(path: string): Content | undefined {
  const status = statIfPresent(path)
  return status?.isFile() && status.size <= MAX_FILE_BYTES
    ? new Content(readFileSync(path))
    : undefined
}

/** The fingerprints of all the lines that the file has had. */
function knownLines(database: DatabaseSync, file: number): Set<number> {
  const known = new Set<number>()
  for (const row of database.prepare('SELECT lines FROM versions WHERE file = ?').iterate(file)) {
    const bytes = Buffer.from(row.lines as Uint8Array)
    for (let at = 0; at < bytes.length; at += STORED_LINE_BYTES) known.add(bytes.readDoubleLE(at))
  }
  return known
}

function sharesHalf({ fingerprints }: Content, known: ReadonlySet<number>): boolean {
  const lines = new Set(fingerprints)
  const shared = [...lines].filter((line) => known.has(line)).length
  return shared > 0 && 2 * shared >= Math.min(lines.size, known.size)
}
