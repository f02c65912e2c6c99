/** Puts local files in place: first the deletes, then the folders, then a rename for each staged file. */
import fs from 'node:fs'
import { dirname } from 'node:path'
import { LineworkError, tolerate } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import { Content } from '../../text/content.ts'
import { stateOf, type FilePort, type FileWrite, type Folder, type WriteBatch } from './port.ts'
import { writeMetadata } from './metadata.ts'
import { retryWhileHeld } from './retry.ts'
import { requireReal, stage, stagingPathIn, stagingPaths } from './staging.ts'
import { changed, recheckVersion, swap } from './swap.ts'
import { versionAt } from './version.ts'

const FOLDER_STAYS = ['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM']

type OnPublished = Parameters<FilePort['publish']>[1]

export async function publish(batch: WriteBatch, onPublished: OnPublished): Promise<void> {
  const { tag, writes, makeFolders, pruneFolders, signal } = batch
  const staging = stagingPaths(batch)
  // A change that is already there to see should fail the call before any file has to be rolled back.
  if (writes.length > 1)
    writes.filter((write) => write.before.kind === 'file').forEach(recheckVersion)

  for (const write of writes.filter(({ after }) => !after)) {
    await yieldIfBusy(signal)
    fs.unlinkSync(staging.get(write.path)!)
    await retryWhileHeld(() => publishOne(tag, write, undefined, onPublished), signal)
  }
  for (const { path } of pruneFolders) tolerate(FOLDER_STAYS, () => fs.rmdirSync(path))
  makeFolders.forEach(makeFolder)
  for (const write of writes.filter(({ after }) => after)) {
    await yieldIfBusy(signal)
    await retryWhileHeld(
      () => publishOne(tag, write, staging.get(write.path)!, onPublished),
      signal,
    )
  }
}

function makeFolder({ path, mode, metadata }: Folder): void {
  fs.mkdirSync(path, { recursive: true, mode })
  requireReal(path)
  if (mode === undefined) return
  if (metadata) {
    const descriptor = fs.openSync(path, 'r')
    try {
      writeMetadata({ descriptor, path, mode }, metadata, path)
    } finally {
      fs.closeSync(descriptor)
    }
  }
  fs.chmodSync(path, mode)
}

/** Once the file has given way the write is reported, whatever fails afterwards, unless the write has been taken back. */
function publishOne(
  tag: string,
  write: FileWrite,
  stagingPath: string | undefined,
  onPublished: OnPublished,
): void {
  let stands = false
  let version: string | undefined
  try {
    const late = swap(write, stagingPath, () => (stands = true))
    version = versionAt(write.path)
    if (!late) return
    // Someone's write landed in the file that we had just checked. Theirs goes back, and the call is planned again.
    const theirs = { ...stateOf(write.before)!, content: new Content(late) }
    const ours = write.after
      ? { ...theirs, ...write.after, version: version!, recent: true }
      : ({ kind: 'absent' } as const)
    const stagingAgain = stagingPathIn(dirname(write.path), tag, write.path)
    let unsavedBytes: Buffer | undefined = late
    try {
      stage(stagingAgain, write, theirs)
      unsavedBytes = swap(
        { path: write.path, before: ours, after: theirs },
        stagingAgain,
        () => (stands = false),
      )
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
    }
    throw unsavedBytes
      ? keepBeside(tag, write.path, unsavedBytes, theirs.mode)
      : changed(write.path)
  } finally {
    if (stands) onPublished(write, version)
  }
}

/** They wrote both before and after a swap, so there are two versions of theirs and room for one. */
function keepBeside(tag: string, path: string, bytes: Buffer, mode: number): LineworkError {
  const copy = `${path}.${tag}.rescued`
  fs.writeFileSync(copy, bytes, { flag: 'wx', mode })
  return new LineworkError(
    'INTERRUPTED',
    `Someone wrote to ${path} just as it was being replaced. A version with that write is kept as ${copy}: merge the two.`,
  )
}
