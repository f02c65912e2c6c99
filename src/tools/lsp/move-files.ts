/** Adds to a symbol's rename the files that go with it. */
import { readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { ChangeSet } from '../../change/change-set.ts'
import { inferChange, versionAtPath, type FileChange } from '../../change/file-change.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { LineworkError } from '../../errors.ts'
import type { Plan } from '../../history/plan.ts'
import { pathAfter, type Rename } from '../../lsp/edits.ts'
import { statIfPresent } from '../../system/files/paths.ts'
import { stateOf } from '../../system/files/port.ts'

export async function withRenames(
  openFiles: OpenFiles,
  edited: readonly FileChange[],
  renames: readonly Rename[],
): Promise<Plan> {
  const changes = new Map(edited.map((change) => [change.from!.path, change]))
  const folders = new Set<string>()
  for (const rename of renames) {
    if (statIfPresent(rename.to))
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `${openFiles.nameOf(rename.to)} exists already. Choose another name.`,
      )
    for (const path of await filesAt(rename.from)) {
      const version = versionAtPath(path, stateOf(await openFiles.read(path)))
      if (!version)
        throw new LineworkError(
          'NOT_A_FILE',
          `${openFiles.nameOf(path)} would have to move too, but cannot be read.`,
        )
      const change = changes.get(path) ?? inferChange(version, version)
      changes.set(path, { ...change, to: { ...change.to!, path: pathAfter(renames, path) } })
      if (path !== rename.from) folders.add(dirname(path)).add(rename.from)
    }
  }
  return { changes: new ChangeSet([...changes.values()]), pruneFolders: [...folders] }
}

async function filesAt(path: string): Promise<string[]> {
  if (!statIfPresent(path)?.isDirectory()) return [path]
  const entries = await readdir(path, { recursive: true, withFileTypes: true })
  return entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name))
}
