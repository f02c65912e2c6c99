/** Finds the prefixes that the names alone do not show, as in `--- app-1.0/f.orig` and `+++ app-1.0/f`, by looking at the files. */
import { resolve } from 'node:path'
import { isInside } from '../system/files/paths.ts'
import { fillsEmptyFile, malformed, type FilePatch, type Patch } from './model.ts'
import type { PatchPaths } from './paths.ts'

const FIRST_FOLDER = /^(?!\.\.?\/)[^/]+\/+/
const RELEASE_FOLDER = /[-_]\d+\.\d/

const firstFolderOf = (file: FilePatch) =>
  file.mayHavePrefix ? FIRST_FOLDER.exec(file.newPath)?.[0] : undefined
const drop = (name: string) => name.replace(FIRST_FOLDER, '')

export async function dropPrefixes(patch: Patch, paths: PatchPaths, notes: string[]) {
  const exists = async (name: string) => {
    const path = resolve(paths.base, name)
    return isInside(paths.base, path) && (await paths.read(paths.asOnDisk(path))).kind !== 'absent'
  }
  const anyExists = async (names: readonly string[]) => {
    for (const name of names) if (await exists(name)) return true
    return false
  }
  const makesFile = (file: FilePatch) =>
    (file.action !== 'edit' && file.action !== 'delete') || fillsEmptyFile(file)
  const made = new Set(patch.files.filter(makesFile).map((file) => file.newPath))

  /** The proof of a prefix is a file to edit that is found without it. A file to delete is none: its folder may have gone with it. */
  const isPrefix = async (folder: string, files: readonly FilePatch[]) => {
    const changed = files.filter((file) => !made.has(file.newPath))
    const edited = changed.filter((file) => file.action === 'edit' && file.hunks.length > 0)
    const names = edited.flatMap((file) => [file.newPath, file.oldPath])
    const shorter = names.map(drop)
    // A folder that exists is meant, unless it is written twice, as in `src/src/f`.
    if (await exists(folder))
      return (
        !(await anyExists(names)) && anyExists(shorter.filter((name) => name.startsWith(folder)))
      )
    if (/^[ab]\//.test(folder) || (await anyExists(shorter))) return true
    if (changed.length > 0 || !RELEASE_FOLDER.test(folder)) return false
    const problem = `${folder} may be a new folder or a prefix. Put a/ and b/ before the real paths, or give -p.`
    throw malformed(files[0]!.patchLine, problem)
  }

  const prefixes = new Set<string | undefined>()
  for (const [folder, files] of Map.groupBy(patch.files, firstFolderOf)) {
    if (folder === undefined || !(await isPrefix(folder, files))) continue
    prefixes.add(folder)
    notes.push(`Dropped the prefix ${folder} from the names.`)
  }
  return patch.files.map((file) =>
    prefixes.has(firstFolderOf(file))
      ? { ...file, oldPath: drop(file.oldPath), newPath: drop(file.newPath) }
      : file,
  )
}
