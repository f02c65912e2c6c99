/** Follows the files that a session changed from its first entry to the disk. */
import { versionAtPath, type FileChange } from '../../change/file-change.ts'
import type { Call } from '../../engine/call.ts'
import { withStoreLock } from '../../engine/lock.ts'
import { recordCutOffCommands } from '../../engine/observe/cut-off.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { explainError } from '../../errors.ts'
import { isPending, type Entry } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import { stateOf } from '../../system/files/port.ts'
import { readCommits, settleCommitted, type JournalEntry } from './commits.ts'
import { loadKept } from './decisions.ts'
import { marksOf, type Mark, type Step } from './lines.ts'
import { Trail } from './trail.ts'

export const REVIEW = 'review'
/** What a person does through Linework is journalled under the session too. */
const PERSONS_TOOLS: ReadonlySet<string> = new Set([REVIEW, '/undo', '/redo'])

export const isAgents = (entry: Entry): boolean => !PERSONS_TOOLS.has(entry.tool)

export interface Replay {
  readonly trails: readonly Trail[]
  /** The real paths whose stored copies have expired, or that cannot be read. What happened to them until then is not listed. */
  readonly unavailable: readonly string[]
}

/** With `paths`, only the files that have had one of these real paths. The step that it gives runs under the store's lock. */
export async function planReplay(
  call: Call,
  session: string,
  paths?: readonly string[],
): Promise<(openFiles: OpenFiles) => Promise<Replay>> {
  const isOwn = (entry: Entry) =>
    isAgents(entry) && [entry.session, entry.leadSession].includes(session)
  const readJournal = (): JournalEntry[] => {
    const history = new History(call.store)
    const sinceId = history.list({ family: session }).findLast(isOwn)?.id
    const entries =
      sinceId === undefined ? [] : history.list({ sinceId }).filter((entry) => !isPending(entry))
    return entries.toReversed().map((entry) => ({ entry, changes: history.changesOf(entry) }))
  }
  await recordCutOffCommands(call)
  const early = await withStoreLock(call, { recovers: false }, async () => readJournal())
  const commits = await readCommits(call.files.isLocal ? early : [], call.signal)

  return async (openFiles) => {
    const journal = readJournal()
    const wanted = paths && withRenames(paths, journal)
    const keptOf = loadKept(call.store, journal[0]?.entry.id ?? Infinity)
    /** The marks that are still open at this point of the journal, by the entry after which they were kept. */
    const keptLater = new Map<number, Mark[]>()
    const settleUntil = (id: number) => {
      for (const [afterEntry, marks] of keptLater) {
        if (afterEntry >= id) continue
        for (const mark of marks) mark.isSettled = true
        keptLater.delete(afterEntry)
      }
    }
    const stepOf = (entry: Entry, position: number): Step => {
      if (!isOwn(entry)) return { entry, position }
      const [added, removed, file] = ['added', 'removed', 'file'].map((side) =>
        keptOf(entry.id, position, side),
      )
      const kept = { added, removed, file }
      return {
        entry,
        position,
        mark: (side, line, hunk) => {
          const mark = { entry, position, side, line, hunk, isSettled: false }
          const when = kept[side]!.find(({ from, to }) => from <= line && line < to)?.afterEntry
          if (when !== undefined && !keptLater.has(when)) keptLater.set(when, [])
          if (when !== undefined) keptLater.get(when)!.push(mark)
          return mark
        },
      }
    }
    const undoFiles = new Set(journal.map(({ entry }) => entry.undoFile))
    const isWanted = (path: string) => !undoFiles.has(path) && (wanted?.has(path) ?? true)
    const files = new Files()
    for (const { entry, changes } of journal) {
      settleUntil(entry.id)
      const steps = changes.files
        .map((file, position) => ({ file, step: stepOf(entry, position) }))
        .filter(({ file }) => isWanted((file.from ?? file.to)!.path))
      await files.follow(steps, openFiles)
      for (const [path, content] of commits.get(entry.id) ?? [])
        await files.at(path, (trail) => {
          settleCommitted(trail, content)
          if (content && trail.now?.content.equals(content))
            for (const other of files.displacedAt(path)) settleCommitted(other, undefined)
        })
    }
    settleUntil(Infinity)
    settleCancelled(files.trails, new History(call.store))
    for (const path of files.paths) {
      await openFiles.yieldIfBusy()
      await files.at(path, async (trail) =>
        trail.arriveAt(versionAtPath(path, stateOf(await openFiles.read(path)))),
      )
    }
    return { trails: files.trails, unavailable: [...files.unavailable] }
  }
}

function settleCancelled(trails: readonly Trail[], history: History): void {
  for (const { lines } of trails)
    for (const line of lines)
      if (line.removed && line.added?.cancelledBy?.some((entry) => history.isInEffect(entry)))
        for (const mark of marksOf(line)) mark.isSettled = true
}

function withRenames(paths: readonly string[], journal: readonly JournalEntry[]): Set<string> {
  const renames = journal.flatMap(({ changes }) =>
    changes.files.filter(({ from, to }) => from && to && from.path !== to.path),
  )
  const all = new Set(paths)
  for (const path of all)
    for (const { from, to } of renames)
      if (from!.path === path || to!.path === path) all.add(from!.path).add(to!.path)
  return all
}

/** The trails, each under the path where its file is or, if that is deleted, was last. */
class Files {
  readonly unavailable = new Set<string>()
  readonly #byPath = new Map<string, Trail>()
  /** Deleted files whose path a renamed one has taken. */
  readonly #displaced = new Set<Trail>()
  readonly #lastPaths = new Map<Trail, string>()

  get paths(): string[] {
    return [...this.#byPath.keys()]
  }

  get trails(): Trail[] {
    return [...this.#byPath.values(), ...this.#displaced]
  }

  /** All of an entry's files leave their paths before any arrives, since two may swap names. */
  async follow(
    steps: readonly { file: FileChange; step: Step }[],
    openFiles: OpenFiles,
  ): Promise<void> {
    const restored = this.#deletedBy(steps[0]?.step.entry?.reverts ?? [])
    const leaving = steps.map(({ file: { from, to } }) =>
      from ? this.#take(from.path) : this.#release(restored.get(to!.path)),
    )
    for (const [index, { file, step }] of steps.entries()) {
      await openFiles.yieldIfBusy()
      const { path } = (file.to ?? file.from)!
      const known = leaving[index] ?? (file.from ? undefined : this.#takeDeleted(path))
      if (!known && !step.mark) continue
      await this.#guard(path, () => {
        const trail = known ?? new Trail(file.from)
        trail.arriveAt(file.from)
        trail.follow(file, step)
        this.#put(path, trail)
      })
    }
  }

  async at(path: string, work: (trail: Trail) => void | Promise<void>): Promise<void> {
    const trail = this.#take(path)
    if (!trail) return
    await this.#guard(path, async () => {
      await work(trail)
      this.#put(path, trail)
    })
  }

  displacedAt(path: string): Trail[] {
    return [...this.#displaced].filter((trail) => this.#lastPaths.get(trail) === path)
  }

  #take(path: string): Trail | undefined {
    const trail = this.#byPath.get(path)
    this.#byPath.delete(path)
    return trail
  }

  /** The deleted files, by the names that they had before the reverted entries. That is where they come back. */
  #deletedBy(reverted: readonly number[]): Map<string | undefined, Trail> {
    const deleted = reverted.length > 0 ? this.trails.filter((trail) => !trail.now) : []
    const firstName = ({ events }: Trail) =>
      events.find(({ mark }) => mark && reverted.includes(mark.entry.id))?.from?.path
    return new Map(deleted.map((trail) => [firstName(trail), trail]))
  }

  #release(trail: Trail | undefined): Trail | undefined {
    if (trail && !this.#displaced.delete(trail)) this.#byPath.delete(this.#lastPaths.get(trail)!)
    return trail
  }

  #takeDeleted(path: string): Trail | undefined {
    return this.#release(this.#byPath.get(path) ?? this.displacedAt(path)[0])
  }

  #put(path: string, trail: Trail): void {
    this.#lastPaths.set(trail, path)
    const other = this.#byPath.get(path)
    if (other && !trail.now) {
      this.#displaced.add(trail)
      return
    }
    if (other && !other.now) this.#displaced.add(other)
    this.#byPath.set(path, trail)
  }

  /** One file that cannot be followed does not stop the review of the others. */
  async #guard(path: string, work: () => void | Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      if (!['UNDO_EXPIRED', 'TOO_LARGE', 'IO_ERROR'].includes(explainError(error).code)) throw error
      this.unavailable.add(path)
    }
  }
}
