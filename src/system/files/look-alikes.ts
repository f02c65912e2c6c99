/** Names that look the same and differ in their code points, such as `é` as one and as `e` with an accent. Most disks keep them apart. */
import { readdirSync } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { LineworkError, tolerate } from '../../errors.ts'
import { ancestorsOf, statIfPresent } from './paths.ts'
import type { WriteBatch } from './port.ts'
import { empties } from './prepare.ts'

const NOT_ASCII = /\P{ASCII}/u

/** Why nothing is at a local path, where the cause is one that nobody can see. */
export function explainNotFound(path: string): string | undefined {
  const missing = [path, ...ancestorsOf(path)].findLast((candidate) => !statIfPresent(candidate))
  const name = basename(missing ?? '')
  if (!NOT_ASCII.test(name)) return undefined
  const twin = namesIn(dirname(missing!)).get(name.normalize())?.[0]
  if (twin === undefined) return undefined
  if (twin === name) return 'has a name that is not UTF-8. Rename it.'
  return `is spelled with other code points on disk. ${adviceFor(name, twin)}`
}

/** Refuses a new local file or folder that would look like another beside it. One that the batch takes away does not count. */
export function requireNoLookAlikes(
  { writes, makeFolders, pruneFolders }: WriteBatch,
  nameOf: (path: string) => string,
): void {
  const added = [...makeFolders, ...writes.filter(({ before }) => before.kind === 'absent')]
    .map(({ path }) => path)
    .filter((path) => NOT_ASCII.test(basename(path)))
  if (added.length === 0) return
  const deleted = new Set(writes.filter(({ after }) => !after).map(({ path }) => path))
  const isGone = (path: string) =>
    deleted.has(path) ||
    (pruneFolders.some((folder) => folder.path === path) && empties(path, deleted, new Set()))
  // A folder that is renamed takes along both spellings, if it holds both.
  const oldNames = new Set([...deleted].flatMap((path) => path.split(sep)))
  for (const [folder, paths] of Map.groupBy(added, (path) => dirname(path))) {
    const onDisk = namesIn(folder)
    const planned = new Map<string, string>()
    for (const path of paths) {
      const name = basename(path)
      const refusal = (where: string, twin: string) =>
        new LineworkError(
          'ALREADY_EXISTS',
          `${nameOf(path)} is spelled with other code points ${where}. ${adviceFor(name, twin)}`,
        )
      const twin = onDisk.get(name.normalize())?.find((other) => !isGone(join(folder, other)))
      if (twin !== undefined && twin !== name) throw refusal('on disk', twin)
      const earlier = planned.get(name.normalize()) ?? name
      if (earlier !== name && !(oldNames.has(name) && oldNames.has(earlier)))
        throw refusal('elsewhere in this call', earlier)
      planned.set(name.normalize(), name)
    }
  }
}

/** A folder's names, by their composed form. One that is missing or may not be listed has none. */
function namesIn(folder: string): Map<string, string[]> {
  let names: string[] = []
  if (statIfPresent(folder)?.isDirectory())
    tolerate(['EACCES'], () => (names = readdirSync(folder)))
  return Map.groupBy(names, (name) => name.normalize())
}

function adviceFor(name: string, twin: string): string {
  const escaped = twin.replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  return `Use "${escaped}" for ${name}.`
}
