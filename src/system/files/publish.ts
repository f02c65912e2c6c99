/** Puts local files in place: all are staged first, so that a full disk fails before any has changed; then each is renamed. */
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { LineworkError } from '../../errors.ts'
import { pace } from '../../event-loop.ts'
import { Content } from '../../text/content.ts'
import { realPath } from './paths.ts'
import { stateOf, type FilePort, type Publication, type Step } from './port.ts'
import { stage, stagingName, tolerate } from './staging.ts'
import { changed, recheckVersion, swap } from './swap.ts'
import { versionAt } from './version.ts'

/** Bounds the descriptors that are open at once. */
const MOST_CLOSING = 32

type OnPublished = Parameters<FilePort['publish']>[1]

export async function publish(publication: Publication, onPublished: OnPublished): Promise<void> {
  const { tag, steps, makeFolders, journaled, alone, signal } = publication
  const unmade = new Set(makeFolders.map((folder) => folder.path))
  const standing = (folder: string): string =>
    unmade.has(folder) ? standing(dirname(folder)) : folder
  const folders = new Set(steps.map((step) => standing(dirname(step.path))))
  folders.forEach(requireReal)

  const staged = new Map<Step, string>()
  for (const step of steps) {
    if (!step.after) continue
    await pace(signal)
    const stagingPath = join(standing(dirname(step.path)), stagingName(tag, step.path))
    stage(stagingPath, step, step.after)
    staged.set(step, stagingPath)
  }
  await journaled
  const finish = () => (folders.forEach(requireReal), putInPlace(publication, staged, onPublished))
  // A call that gave up waiting for the lock has no file to put back, and must not wait again.
  await (steps.length > 0 ? alone(finish, signal) : finish())
}

async function putInPlace(
  { tag, steps, makeFolders, pruneFolders, signal }: Publication,
  staged: ReadonlyMap<Step, string>,
  onPublished: OnPublished,
): Promise<void> {
  // A change that is already there to see should fail the call before any file has to be rolled back.
  if (steps.length > 1)
    for (const step of steps) if (step.before.kind === 'file') recheckVersion(step)

  // Closing a replaced file frees it, which can cost more than all the rest. Another thread does that, and the call does not wait.
  const closing: Promise<unknown>[] = []
  const closeAside = (descriptor: number) =>
    void closing.push(new Promise((resolve) => fs.close(descriptor, resolve)))
  const publishNext = async (step: Step) => {
    await pace(signal)
    // On NFS and FUSE, a deleted file that is still open keeps its folder from being pruned.
    publishStep(tag, step, staged.get(step), onPublished, step.after ? closeAside : fs.closeSync)
    if (closing.length > MOST_CLOSING) await closing.shift()
  }
  for (const step of steps) if (!step.after) await publishNext(step)
  for (const { path } of pruneFolders)
    tolerate(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM'], () =>
      fs.rmdirSync(path),
    )
  for (const { path, mode } of makeFolders) {
    fs.mkdirSync(path, { recursive: true, mode })
    requireReal(path)
    if (mode !== undefined) fs.chmodSync(path, mode)
  }
  for (const step of staged.keys()) await publishNext(step)
}

/** The paths were confined while they were real. A folder swapped for a link since then would lead elsewhere. */
function requireReal(folder: string): void {
  if (realPath(folder) !== folder) throw changed(folder)
}

/** Once the file has given way the step is reported, whatever fails afterwards, unless the step has been taken back. */
function publishStep(
  tag: string,
  step: Step,
  stagingPath: string | undefined,
  onPublished: OnPublished,
  close: (descriptor: number) => void,
): void {
  let stands = false
  let version: string | undefined
  try {
    const late = swap(step, stagingPath, () => (stands = true), close)
    version = versionAt(step.path)
    if (!late) return
    // Someone's write landed in the file that we had just checked. Theirs goes back, and the call is planned again.
    const theirs = { ...stateOf(step.before)!, content: new Content(late) }
    const ours = step.after
      ? { ...theirs, ...step.after, version: version!, recent: true }
      : ({ kind: 'absent' } as const)
    const stagingAgain = join(dirname(step.path), stagingName(tag, step.path))
    let homeless: Buffer | undefined = late
    try {
      stage(stagingAgain, step, theirs)
      homeless = swap(
        { path: step.path, before: ours, after: theirs },
        stagingAgain,
        () => (stands = false),
      )
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
    }
    throw homeless ? keepBeside(tag, step.path, homeless, theirs.mode) : changed(step.path)
  } finally {
    if (stands) onPublished(step, version)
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
