/** Deals with what a kill, a failed write or a power cut left behind. It takes back only what Linework wrote, and only if it stopped part-way. */
import { dirname } from 'node:path'
import { explainError } from '../errors.ts'
import { ancestorsOf } from '../system/files/paths.ts'
import {
  hasNoSymlinkParent,
  readNoFollow,
  stateOf,
  type FileSnapshot,
  type FileState,
  type FileWrite,
} from '../system/files/port.ts'
import { bootTime, CLOCK_SLACK_MS, hasRestartedSince } from '../system/store/restart.ts'
import { isDamage } from '../system/store/sqlite.ts'
import { count } from '../text/words.ts'
import type { Entry } from './entries.ts'
import { History } from './history.ts'
import { publishAlone, type Site } from './site.ts'

/** Systems flush written data within about half a minute, so only entries this close to the last one can have been torn. */
const FLUSH_DELAY_MS = 120_000

/** Runs at the start of a call, under the store's lock, and returns what to tell the caller. */
export async function recover(site: Site, mayWrite: boolean): Promise<string[]> {
  const notes: string[] = []
  for (const entry of new History(site.store).pending()) {
    const paths = pathsToRepair(site, entry).map(({ path }) => path)
    const subject = `Change #${entry.id} (${entry.tool}, ${paths.length === 1 ? paths[0] : count(paths.length, 'file')}) was interrupted`
    try {
      if (mayWrite && (await mayWriteAll(site, paths)))
        notes.push(`${subject}: ${await settle(site, entry)}`)
      else if (!(await isAbandoned(site, entry, paths)))
        notes.push(
          `${subject} and may be half applied. The next call that may write all of its files will recover it.`,
        )
    } catch (error) {
      if (isDamage(error)) throw error
      notes.push(`${subject}, and recovering it failed: ${explainError(error).message}`)
    }
  }
  if (mayWrite) notes.push(...(await repairAfterBoot(site)))
  return notes
}

/** A path of an entry, with what stood there before and after it. */
interface PathStates {
  readonly path: string
  readonly before: FileState | undefined
  readonly after: FileState | undefined
}

function statesOf({ store }: Site, entry: Entry): PathStates[] {
  const changes = new History(store).changesOf(entry)
  return changes.paths.map((path) => ({
    path,
    before: changes.startingAt(path)?.from,
    after: changes.endingAt(path)?.to,
  }))
}

function pathsToRepair(site: Site, entry: Entry): PathStates[] {
  return statesOf(site, entry).filter(
    ({ path }) => path !== entry.undoFile || !site.access.denial(path),
  )
}

/** Modes are left out where the contents tell the two sides apart, since not every file system keeps the mode that it is given. */
function isInState(
  current: FileState | undefined,
  state: FileState | undefined,
  otherSide: FileState | undefined,
): boolean {
  if (!current || !state) return current === state
  if (current.kind !== state.kind || current.content.digest !== state.content.digest) return false
  return state.content.digest !== otherSide?.content.digest || current.mode === state.mode
}

/** An entry that wrote all of its paths stands, whatever has happened to them since. Any other is rolled back: its caller never heard of success. */
async function settle(site: Site, entry: Entry): Promise<string> {
  const history = new History(site.store)
  const all = statesOf(site, entry)
  const published = new Set<string>()
  let hasAnyEffect = false
  for (const { path, before, after } of entry.state === 'publishing' ? all : []) {
    if (site.files.isStaged(entry.tag, path)) continue
    const current = stateOf(await readNoFollow(site.files, path))
    const isAsBefore = isInState(current, before, after)
    // Someone has removed its staging file, as `git clean` would, but the file itself is older than the entry.
    if (isAsBefore && current && current.modifiedMs <= entry.time) continue
    published.add(path)
    hasAnyEffect ||= !isAsBefore
  }
  if (published.size === all.length && (hasAnyEffect || all.length === 0)) {
    history.finish(entry.id, 'done')
    return 'all of it had been written, and it stands.'
  }
  const left = await rollBack(site, entry, published)
  history.finish(entry.id, 'failed', true)
  if (left.length === 0) return 'it is now rolled back.'
  return `it is now rolled back, except in ${left.join(', ')}, which someone has changed since. \`linework show ${entry.id}\` has its diff.`
}

/** Puts back each of the `published` paths that still holds what the entry wrote. Returns those that others have changed. */
export async function rollBack(
  site: Site,
  entry: Entry,
  published: ReadonlySet<string>,
): Promise<string[]> {
  const { files } = site
  const all = pathsToRepair(site, entry)
  // An earlier try may have been killed too.
  await files.discard(
    repairTagOf(entry),
    all.map(({ path }) => path),
  )
  const writes: FileWrite[] = []
  const left: string[] = []
  for (const { path, before, after } of all.filter((states) => published.has(states.path))) {
    const snapshot = await readNoFollow(files, path)
    const current = stateOf(snapshot)
    if (isInState(current, before, after)) continue
    if (isInState(current, after, before) || isTorn(current, entry))
      writes.push({ path, before: snapshot, after: before })
    else left.push(path)
  }
  // A read-only file that the entry itself moved here is no reason to stop.
  const unguarded = writes.map((write): FileWrite =>
    files.isLocal && write.before.kind === 'file'
      ? { ...write, before: { kind: 'absent' } }
      : write,
  )
  const made =
    published.size > 0 || entry.state === 'publishing'
      ? entry.makeFolders.map((folder) => folder.path)
      : []
  const folders = await files.prepare(
    unguarded,
    made.filter((path) => !site.access.denial(path)),
  )
  // Folders that the entry pruned come back with their modes, empty ones too. Those that it never reached still stand.
  const makeFolders = new Map(folders.makeFolders.map((folder) => [folder.path, folder]))
  for (const folder of published.size > 0 ? entry.pruneFolders : []) {
    const isGone = (await readNoFollow(files, folder.path)).kind !== 'directory'
    if (isGone && !left.includes(folder.path)) makeFolders.set(folder.path, folder)
  }
  await publishRepair(site, entry, writes, {
    ...folders,
    makeFolders: [...makeFolders.keys()].toSorted().map((path) => makeFolders.get(path)!),
  })
  // The staging files go last. Should this process be killed too, they still say which paths were never written.
  await files.discard(
    entry.tag,
    all.map(({ path }) => path),
  )
  return left
}

/** Files are not synced one by one, so after a power cut the last few may have their names but not their bytes. */
async function repairAfterBoot(site: Site): Promise<string[]> {
  const { store, files } = site
  if (!hasRestartedSince(store, 'checkedAt')) return []
  const notes: string[] = []
  const checked = new Set<string>()
  let complete = true
  for (const entry of new History(store).lastBefore(bootTime(), FLUSH_DELAY_MS)) {
    for (const { path, before, after } of statesOf(site, entry)) {
      if (checked.has(path)) continue
      checked.add(path)
      try {
        const snapshot = await readNoFollow(files, path)
        if (
          !after ||
          !isTorn(stateOf(snapshot), entry) ||
          isInState(stateOf(snapshot), after, before)
        )
          continue
        if (await mayWriteAll(site, [path])) {
          await publishRepair(site, entry, [{ path, before: snapshot, after }], {
            makeFolders: [],
            pruneFolders: [],
          })
          notes.push(`${path} had lost its bytes in a power cut, and is restored from the journal.`)
        } else complete = false
      } catch (error) {
        notes.push(`${path} could not be checked after the restart: ${explainError(error).message}`)
      }
    }
  }
  if (complete) store.setMetadata('checkedAt', Date.now())
  return notes
}

/** Empty or all zeros, last written while the entry ran, and the machine has restarted since. */
function isTorn(current: FileSnapshot | undefined, entry: Entry): boolean {
  const booted = bootTime()
  if (current?.kind !== 'file' || entry.time >= booted) return false
  const isOurs =
    current.modifiedMs >= entry.time - CLOCK_SLACK_MS &&
    current.modifiedMs <= (entry.finished ?? booted)
  return isOurs && current.content.bytes.every((byte) => byte === 0)
}

async function mayWriteAll({ files, access }: Site, paths: readonly string[]): Promise<boolean> {
  const journaled = new Set(paths)
  for (const path of paths) {
    if (access.denial(path)) return false
    // A link on the way is new, unless the entry itself put it where a folder was.
    if (
      !(await hasNoSymlinkParent(files, path)) &&
      ![...ancestorsOf(path)].some((folder) => journaled.has(folder))
    )
      return false
  }
  return true
}

/** All its folders are gone, as with a removed worktree. It stays pending in case they come back, but is nobody's concern now. */
async function isAbandoned(
  { files }: Site,
  { makeFolders, pruneFolders }: Entry,
  paths: readonly string[],
): Promise<boolean> {
  // The entry's own doing may be why a folder is missing, so the one above it is asked about too.
  const named = [...paths, ...[...makeFolders, ...pruneFolders].map((folder) => folder.path)]
  for (const folder of new Set(named.map((path) => dirname(path))))
    if ((await files.read(folder)).kind !== 'absent') return false
  return true
}

const repairTagOf = ({ tag }: Entry) => `${tag}r`

async function publishRepair(
  site: Site,
  entry: Entry,
  writes: readonly FileWrite[],
  folders: Pick<Entry, 'makeFolders' | 'pruneFolders'>,
): Promise<void> {
  const batch = { tag: repairTagOf(entry), writes, ...folders }
  const discard = () =>
    site.files.discard(
      batch.tag,
      writes.map((write) => write.path),
    )
  await discard()
  try {
    await site.files.stage(batch)
    await publishAlone(site, batch, () => undefined)
  } finally {
    await discard()
  }
}
