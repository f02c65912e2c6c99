/** Deals with what a kill, a failed write or a power cut left behind. It never overwrites what someone else has written since. */
import { uptime } from 'node:os'
import { dirname } from 'node:path'
import { explainError, LineworkError } from '../errors.ts'
import { ancestorsOf } from '../system/files/paths.ts'
import {
  isUnlinked,
  readUnlinked,
  stateOf,
  type FileSnapshot,
  type Step,
} from '../system/files/port.ts'
import { isDamage } from '../system/store/sqlite.ts'
import { count } from '../text/words.ts'
import {
  changesOf,
  findEntries,
  finishEntry,
  isInState,
  loadState,
  pendingEntries,
  type Entry,
  type RecordedState,
} from './entries.ts'
import type { Site } from './transaction.ts'

/** Systems flush written data within about half a minute, so only entries this close to the last one can have been torn. */
const FLUSH_DELAY_MS = 120_000
/** File times and the computed boot time are only this exact. */
const CLOCK_SLACK_MS = 2000

const bootTime = () => Date.now() - uptime() * 1000

/** Runs at the start of a call, under the store's lock, and returns what to tell the caller. */
export async function recover(site: Site, mayWrite: boolean): Promise<string[]> {
  const notes: string[] = []
  for (const entry of pendingEntries(site.store)) {
    const paths = changesToRepair(site, entry).map((change) => change.path)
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

/** Puts back every path that still holds what the entry wrote, or only those `published`. Returns the paths changed by others. */
export async function rollBack(
  site: Site,
  entry: Entry,
  published?: ReadonlySet<string>,
): Promise<string[]> {
  const { store, files } = site
  const changes = changesToRepair(site, entry)
  await files.discard(
    entry.tag,
    changes.map((change) => change.path),
  )
  const steps: Step[] = []
  const left: string[] = []
  for (const { path, before, after } of changes) {
    if (published && !published.has(path)) continue
    const snapshot = await readUnlinked(files, path)
    const current = stateOf(snapshot)
    if (isInState(current, before, after)) continue
    if (isInState(current, after, before) || isTorn(current, entry))
      steps.push({ path, before: snapshot, after: before && requireState(site, before) })
    else left.push(path)
  }
  // A read-only file that the entry itself moved here is no reason to stop.
  const unguarded = steps.map((step): Step =>
    files.isLocal && step.before.kind === 'file' ? { ...step, before: { kind: 'absent' } } : step,
  )
  const folders = await files.prepare(
    unguarded,
    entry.makeFolders.map((folder) => folder.path).filter((path) => !site.access.denial(path)),
  )
  // Folders that the entry pruned come back with their modes, empty ones too. Those that it never reached still stand.
  const pruned = []
  for (const folder of entry.pruneFolders)
    if (
      (await readUnlinked(files, folder.path)).kind !== 'directory' &&
      !left.includes(folder.path)
    )
      pruned.push(folder)
  const makeFolders = new Map(
    [...folders.makeFolders, ...pruned].map((folder) => [folder.path, folder]),
  )
  await publishRepair(site, entry, steps, {
    ...folders,
    makeFolders: [...makeFolders.keys()].toSorted().map((path) => makeFolders.get(path)!),
  })
  // Only the entry's own call knows what it published, and only that call can tell its caller.
  finishEntry(store, entry.id, 'failed', published ? Date.now() : null)
  return left
}

function changesToRepair({ store, access }: Site, entry: Entry) {
  return changesOf(store, entry.id).filter(
    ({ path }) => path !== entry.companion || !access.denial(path),
  )
}

/** An entry whose files all landed stands; any other is rolled back, since its caller was never told that it had succeeded. */
async function settle(site: Site, entry: Entry): Promise<string> {
  for (const { path, before, after } of changesOf(site.store, entry.id)) {
    if (isInState(stateOf(await readUnlinked(site.files, path)), after, before)) continue
    const left = await rollBack(site, entry)
    return left.length === 0
      ? 'it is now rolled back.'
      : `it is now rolled back, except in ${left.join(', ')}, which someone has changed since. \`linework show ${entry.id}\` has its diff.`
  }
  finishEntry(site.store, entry.id, 'done')
  return 'all of it had been written, and it stands.'
}

/** Files are not synced one by one, so after a power cut the last few may have their names but not their bytes. */
async function repairAfterBoot(site: Site): Promise<string[]> {
  const { store, files } = site
  const booted = bootTime()
  if ((store.fact('checkedAt') ?? 0) >= booted - CLOCK_SLACK_MS) return []
  const notes: string[] = []
  const checked = new Set<string>()
  let complete = true
  const lastTime =
    findEntries(store, 'time < ? ORDER BY id DESC LIMIT 1', booted)[0]?.time ?? Infinity
  for (const entry of findEntries(
    store,
    "state IN ('done', 'reverted') AND time > ? ORDER BY id DESC",
    lastTime - FLUSH_DELAY_MS,
  )) {
    for (const { path, before, after } of changesOf(store, entry.id)) {
      if (checked.has(path)) continue
      checked.add(path)
      try {
        const snapshot = await readUnlinked(files, path)
        if (
          !after ||
          !isTorn(stateOf(snapshot), entry) ||
          isInState(stateOf(snapshot), after, before)
        )
          continue
        if (await mayWriteAll(site, [path])) {
          await publishRepair(
            site,
            entry,
            [{ path, before: snapshot, after: requireState(site, after) }],
            { makeFolders: [], pruneFolders: [] },
          )
          notes.push(`${path} had lost its bytes in a power cut, and is restored from the journal.`)
        } else complete = false
      } catch (error) {
        notes.push(`${path} could not be checked after the restart: ${explainError(error).message}`)
      }
    }
  }
  if (complete) store.setFact('checkedAt', Date.now())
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
      !(await isUnlinked(files, path)) &&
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

async function publishRepair(
  { files, store }: Site,
  { tag }: Entry,
  steps: readonly Step[],
  folders: Pick<Entry, 'makeFolders' | 'pruneFolders'>,
): Promise<void> {
  try {
    await files.publish({ tag, steps, alone: store.amongStores, ...folders }, () => undefined)
  } finally {
    await files.discard(
      tag,
      steps.map((step) => step.path),
    )
  }
}

function requireState({ store }: Site, state: RecordedState) {
  const loaded = loadState(store, state)
  if (!loaded)
    throw new LineworkError('STORE_FAILED', "The journal's copy of a file is missing or damaged.")
  return loaded
}
