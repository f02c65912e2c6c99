import { dirname } from 'node:path'
import type { Access } from '../system/files/access.ts'
import { ancestorsOf, isInside } from '../system/files/paths.ts'
import type { FilePort, WriteBatch } from '../system/files/port.ts'
import type { Store } from '../system/store/store.ts'

/** Where a transaction acts, and under which rules. */
export interface Site {
  /** The real path that relative paths start from. */
  readonly root: string
  readonly store: Store
  readonly files: FilePort
  readonly access: Access
}

/** Publishes a staged batch while no Linework process with an overlapping root publishes its own. */
export function publishAlone(
  { root, store, files }: Site,
  batch: WriteBatch,
  onPublished: Parameters<FilePort['publish']>[1],
): Promise<void> {
  const publish = () => files.publish(batch, onPublished)
  // A call that gave up waiting for the lock has no file to put back, and must not wait again.
  if (batch.writes.length === 0) return publish()
  const folders = [
    ...new Set(batch.writes.map(({ path }) => (isInside(root, path) ? root : dirname(path)))),
  ]
  const common = [folders[0]!, ...ancestorsOf(folders[0]!)].find((above) =>
    folders.every((folder) => isInside(above, folder)),
  )
  return store.folderLocks.hold(common ?? root, publish, batch.signal)
}
