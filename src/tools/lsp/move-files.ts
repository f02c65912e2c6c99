/** Adds to a symbol's rename the files that go with it. */
import { ChangeSet } from '../../change/change-set.ts'
import { inferChange, type FileChange } from '../../change/file-change.ts'
import { FileItems } from '../../edit/file-items.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { LineworkError } from '../../errors.ts'
import type { Plan } from '../../history/plan.ts'
import type { Rename } from '../../lsp/edits.ts'

export async function withRenames(
  openFiles: OpenFiles,
  edited: readonly FileChange[],
  renames: readonly Rename[],
): Promise<Plan> {
  const items = new FileItems(openFiles)
  for (const { from, to } of renames) {
    if ((await openFiles.read(to)).kind !== 'absent')
      throw new LineworkError(
        'ALREADY_EXISTS',
        `${openFiles.nameOf(to)} exists already. Choose another name.`,
      )
    await items.add(from, to)
  }
  const changes = new Map(edited.map((change) => [change.from!.path, change]))
  for (const [path, { from, newPath }] of items.leaving) {
    const change = changes.get(path) ?? inferChange(from, from)
    changes.set(path, { ...change, to: { ...change.to!, path: newPath! } })
  }
  const { pruneFolders, folderModes } = items
  return { changes: new ChangeSet([...changes.values()]), pruneFolders, folderModes }
}
