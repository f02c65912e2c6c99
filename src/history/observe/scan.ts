/** Walks a work tree, or a part of it, and finds the names whose stamps differ from the baseline's. It reads no file. */
import { lstatSync, readdirSync, type Stats } from 'node:fs'
import { join, sep } from 'node:path'
import { systemCode } from '../../errors.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import type { MissedReason } from '../missed.ts'
import { joinName, type Baseline } from './baseline.ts'
import { MAX_NAMES } from './limits.ts'
import { REPOSITORY_NAMES, type Scope } from './scope.ts'
import { FOLDER, settledStampOf, SKIPPED, stampOf, UNSETTLED } from './stamp.ts'

/** The children to look at, each with what is wanted under it. */
export type Wanted = 'all' | Map<string, Wanted>

/** As a child's name: all the children, but nothing in the folders among them that are known. */
export const OWN_CHILDREN = '.'

export function wantNames(names: Iterable<string>): Wanted {
  const top: Wanted = new Map()
  for (const name of names) {
    if (name === '') return 'all'
    const parts = name.split('/')
    const last = parts.pop()!
    let folder: Wanted = top
    for (const part of parts) {
      if (folder === 'all') break
      const child: Wanted = folder.get(part) ?? new Map()
      folder.set(part, child)
      folder = child
    }
    if (folder !== 'all') folder.set(last, 'all')
  }
  return top
}

/** What stands at a name now. With neither `status` nor `reason`, no file does. */
export interface Finding {
  readonly status?: Stats | undefined
  /** It cannot be copied, or is a folder that is not looked into. */
  readonly reason?: MissedReason | undefined
  /** It only comes into view, or goes out of it. That is no change. */
  readonly isSilent?: boolean | undefined
}

export interface ScanPlace {
  readonly top: string
  readonly baseline: Baseline
  readonly scope: Scope
  /** Real paths of folders that are no part of the project, such as Linework's own. */
  readonly excluded: ReadonlySet<string>
  /** Called for each folder before it is read. */
  readonly onFolder?: ((name: string, status: Stats) => void) | undefined
  readonly signal?: AbortSignal | undefined
}

interface Visit {
  readonly name: string
  readonly status: Stats
  readonly wanted: Wanted
  readonly isSilent: boolean
}

const STAGING_FILE = /^\.linework-[\da-f]+-[\da-f]+\.tmp$/
const UNDECODED = '\uFFFD'
const NO_THROW = { throwIfNoEntry: false } as const

/** It updates the baseline's folders. The files in `findings` are left for `takeIn`. */
export class Scan {
  readonly time = Date.now()
  readonly findings = new Map<string, Finding>()
  readonly newFolders: string[] = []
  /** With their modes. */
  readonly goneFolders = new Map<string, number>()
  readonly #place: ScanPlace
  readonly #prefix: string
  readonly #queue: Visit[] = []

  constructor(place: ScanPlace) {
    this.#place = place
    this.#prefix = join(place.top, sep)
  }

  pathOf(name: string): string {
    return name ? this.#prefix + name.replaceAll('/', sep) : this.#place.top
  }

  /** Breadth first, so that what lies past the limit of names lies deep. */
  async run(wanted: Wanted, isSilent = false): Promise<void> {
    const status = statusAt(this.#place.top)
    if (status === 'unreadable') throw new Error(`${this.#place.top} cannot be read`)
    if (!status?.isDirectory()) {
      this.#forget('', isSilent)
      return this.#place.baseline.setFolder('', {
        stamp: UNSETTLED,
        mode: 0o777,
        children: new Map(),
      })
    }
    this.#queue.push({ name: '', status, wanted, isSilent })
    for (const visit of this.#queue) {
      const pause = yieldIfBusy(this.#place.signal)
      if (pause) await pause
      for (const unknown of this.#visit(visit)) await this.#admit(unknown)
    }
    this.#queue.length = 0
  }

  /** Takes a folder out of the baseline, with all that is in it. */
  #forget(name: string, isSilent: boolean): void {
    const { baseline } = this.#place
    const folder = baseline.folder(name)
    if (!folder) return
    for (const [own, stamp] of folder.children) {
      if (stamp === FOLDER) this.#forget(joinName(name, own), isSilent)
      else this.findings.set(joinName(name, own), { isSilent })
    }
    baseline.state.names -= folder.children.size
    baseline.setFolder(name, undefined)
    if (!isSilent) this.goneFolders.set(name, folder.mode)
  }

  /** Returns the folders in it that are new. */
  #visit({ name, status, wanted: given, isSilent }: Visit): Visit[] {
    const { baseline, onFolder } = this.#place
    const path = this.pathOf(name)
    const known = baseline.folder(name)
    const wanted = known ? given : 'all'
    onFolder?.(name, status)
    // On Windows, FAT and exFAT leave a folder's times as they are when a name is added.
    const isSameList = process.platform !== 'win32' && known?.stamp === stampOf(status)
    const wantsEach = wanted === 'all' || wanted.has(OWN_CHILDREN)
    const listed = wantsEach && !isSameList ? listFolder(path) : undefined
    const added = (listed?.length ?? 0) - (known?.children.size ?? 0)
    if (listed === 'unreadable') return this.skip(name, 'unreadable', isSilent)
    if (added > 0 && baseline.state.names + added > MAX_NAMES)
      return this.skip(name, 'too-many', isSilent)

    const folder = known ?? { stamp: UNSETTLED, mode: 0, children: new Map<string, number>() }
    if (!known && !isSilent) this.newFolders.push(name)
    if (listed) {
      folder.stamp = settledStampOf(status, this.time)
      folder.mode = status.mode & 0o7777
      baseline.setFolder(name, folder)
    }
    // Where case does not count, `lstat` still finds a file by its old spelling.
    const present = listed && new Set(listed)
    const names = wantsEach ? [...folder.children.keys()] : wanted.keys()
    const prefix = name ? path + sep : this.#prefix
    const unknown: Visit[] = []
    for (const own of listed ? new Set([...names, ...listed]) : names) {
      const old = folder.children.get(own)
      const now = present?.has(own) === false ? undefined : statusAt(prefix + own)
      const isFolder = typeof now === 'object' && now.isDirectory()
      if (typeof now === 'object' && !isFolder && old === stampOf(now)) continue
      const child = joinName(name, own)
      if (!isFolder) {
        this.#findFile(child, own, old, now, isSilent)
        continue
      }
      if (old === SKIPPED || this.#place.excluded.has(prefix + own)) continue
      const below = wanted === 'all' || old !== FOLDER ? 'all' : wanted.get(own)
      if (!below) continue
      const visit = { name: child, status: now, wanted: below, isSilent }
      if (old === FOLDER) this.#queue.push(visit)
      else {
        if (old !== undefined) this.findings.set(child, { isSilent })
        baseline.setStamp(child, FOLDER)
        unknown.push(visit)
      }
    }
    return unknown
  }

  #findFile(
    name: string,
    own: string,
    old: number | undefined,
    now: Stats | 'unreadable' | undefined,
    isSilent: boolean,
  ): void {
    const { baseline } = this.#place
    if (now === 'unreadable') {
      if (old !== SKIPPED) this.skip(name, 'unreadable', isSilent)
      return
    }
    if (old === FOLDER) this.#forget(name, isSilent)
    if (!now || !(now.isFile() || now.isSymbolicLink()) || STAGING_FILE.test(own)) {
      if (old !== undefined && old !== FOLDER) this.findings.set(name, { isSilent })
      return baseline.setStamp(name, undefined)
    }
    // In a submodule or a linked worktree, `.git` is a file.
    const reason = REPOSITORY_NAMES.has(own) ? 'repository' : undefined
    this.findings.set(name, { status: now, reason, isSilent })
    baseline.setStamp(name, settledStampOf(now, this.time))
  }

  async #admit(visit: Visit): Promise<void> {
    const reason = await this.#place.scope.reasonToSkip(this.pathOf(visit.name))
    if (reason) this.skip(visit.name, reason, visit.isSilent)
    else this.#queue.push(visit)
  }

  /** What was known of its files is dropped: they are unknown from now on, and not deleted. */
  skip(name: string, reason: MissedReason, isSilent: boolean): [] {
    if (name === '') throw new Error(`${this.#place.top} is unreadable, or holds too many files`)
    this.#forget(name, true)
    this.findings.set(name, { reason, isSilent })
    this.#place.baseline.setStamp(name, SKIPPED)
    return []
  }
}

function listFolder(path: string): string[] | 'unreadable' {
  try {
    return readdirSync(path)
  } catch (error) {
    return isGone(error) ? [] : 'unreadable'
  }
}

function statusAt(path: string): Stats | 'unreadable' | undefined {
  try {
    return (
      lstatSync(path, NO_THROW) ?? (path.includes(UNDECODED) ? undecodedStatus(path) : undefined)
    )
  } catch (error) {
    return isGone(error) ? undefined : 'unreadable'
  }
}

/** A name that is not UTF-8 cannot be opened through a string, so all that can be told is whether it is still listed. */
function undecodedStatus(path: string): 'unreadable' | undefined {
  const slash = path.lastIndexOf(sep) + 1
  return readdirSync(path.slice(0, slash)).includes(path.slice(slash)) ? 'unreadable' : undefined
}

export function isGone(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(systemCode(error) ?? '')
}
