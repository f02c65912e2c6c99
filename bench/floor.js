// The least work that writes files as safely as Linework must. It is handed the results, so it parses and places nothing.
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

/** Gives a function that takes `[path, bytes]` pairs, with no bytes for a delete. `journal` is the path of its database. */
export function safeWriter(journal) {
  const database = new DatabaseSync(journal)
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE files (path TEXT, old_digest TEXT, new_digest TEXT, old BLOB)`)
  const insert = database.prepare('INSERT INTO files VALUES (?, ?, ?, ?)')
  const digestOf = (bytes) => (bytes ? hash('sha256', bytes) : null)
  const statusOf = (path) => fs.lstatSync(path, { throwIfNoEntry: false })

  return (results) => {
    const files = results.map(([path, bytes]) => ({ path, bytes, status: statusOf(path) }))
    database.exec('BEGIN')
    for (const { path, bytes, status } of files) {
      const old = status?.isFile() ? fs.readFileSync(path) : null
      insert.run(path, digestOf(old), digestOf(bytes), old)
    }
    database.exec('COMMIT')

    const folders = new Set(files.filter(({ bytes }) => bytes).map(({ path }) => dirname(path)))
    for (const { path, bytes, status } of files) {
      if (statusOf(path)?.ctimeMs !== status?.ctimeMs) throw new Error(`${path} has changed.`)
      if (!bytes) fs.rmSync(path, { force: true, recursive: true })
    }
    for (const folder of folders) fs.mkdirSync(folder, { recursive: true })
    for (const { path, bytes, status } of files) {
      if (!bytes) continue
      fs.writeFileSync(`${path}.tmp`, bytes, { mode: status?.mode })
      fs.renameSync(`${path}.tmp`, path)
    }
  }
}
