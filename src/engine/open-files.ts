import { Memory } from '../anchors/anchor-store.ts'
import type { Excerpt } from '../anchors/rows.ts'
import { showRows, type Budget, type SeenFile } from '../anchors/show.ts'
import { View } from '../anchors/file-anchors.ts'
import { LineworkError } from '../errors.ts'
import { hiddenCause } from '../system/files/not-found.ts'
import { requireReadable } from '../system/files/access.ts'
import { displayPath } from '../system/files/paths.ts'
import { stateOf, type FileSnapshot, type Snapshot } from '../system/files/port.ts'
import { inodeOf } from '../system/files/version.ts'
import { pace } from '../event-loop.ts'
import type { Settings } from '../settings.ts'
import type { Content } from '../text/content.ts'
import { Document } from '../text/document.ts'
import type { LineRange } from '../text/line-map.ts'
import type { Call } from './call.ts'
import { configuredEncoding, isMarkedLegacy } from './encodings.ts'
import { readablePath } from './paths.ts'

/** The files that one call has open, each joined to what the session knows of it. It exists only while the store's lock is held. */
export class Desk {
  readonly call: Call
  readonly settings: Settings
  readonly memory: Memory
  /** Remarks on this attempt's plan. They reach the caller only if the attempt succeeds. */
  readonly notes: string[] = []
  /** Store writes that must land together with the session's memory. */
  readonly records: (() => void)[] = []
  readonly #files = new Map<string, SeenFile>()

  constructor(call: Call) {
    this.call = call
    this.settings = call.settings
    this.memory = new Memory(call.store, call.session)
  }

  readonly nameOf = (path: string): string => displayPath(this.call.root, path)

  note(text: string): void {
    this.notes.push(text)
  }

  /** Gives the event loop a turn if one is due. Once files have changed, the call can no longer be cancelled. */
  pace(): Promise<void> | undefined {
    return pace(this.call.written ? undefined : this.call.signal)
  }

  /** The real path for a path that a model sent, through any symlink. */
  resolve(given: string): Promise<string> {
    return readablePath(this.call, given)
  }

  /** Opens a text file by a path that a model sent. Every name of one file gives the same object. */
  async open(given: string): Promise<SeenFile> {
    return this.openReal(await this.resolve(given))
  }

  /** `encoding` is remembered for the session once it has proved to fit. */
  async openReal(
    path: string,
    options: { encoding?: string | undefined; snapshot?: Snapshot } = {},
  ): Promise<SeenFile> {
    const opened = this.#files.get(path)
    if (opened) return opened
    requireReadable(this.call.access, path)
    await this.pace()
    const snapshot = this.#requireFile(path, options.snapshot ?? (await this.call.files.read(path)))
    const view =
      this.memory.find(path, snapshot.content) ??
      this.memory.place(path, await this.#firstView(snapshot))
    view.inode = inodeOf(snapshot.version)
    await this.pace()
    const document = await this.decode(path, snapshot.content, options.encoding ?? view.encoding)
    if (document.encoding === options.encoding) view.encoding = options.encoding
    else if (options.encoding && !/^utf/i.test(options.encoding))
      this.note(`${document.name} is valid ${document.encoding}, and was read as that.`)
    const file = { path, snapshot, document, view }
    this.#files.set(path, file)
    return file
  }

  /** Like `openReal`, but undefined for a file that is gone or is no text that we can show. */
  async tryOpen(path: string, snapshot?: Snapshot): Promise<SeenFile | undefined> {
    return this.openReal(path, { snapshot }).catch(ignoreRefusal)
  }

  /** Content as text, in the given encoding or else the one that the settings name for its path. */
  async decode(path: string, content: Content, encoding: string | undefined): Promise<Document> {
    const name = this.nameOf(path)
    const named = encoding ?? (await configuredEncoding(this.settings, name))
    return Document.open(
      name,
      content,
      named,
      named !== undefined && isMarkedLegacy(this.call.store, content),
    )
  }

  /** The rows of sorted ranges, as far as the budget goes. They count as seen from now on. */
  show(file: SeenFile, ranges: readonly LineRange[], budget: Budget): Excerpt[] {
    return ranges.flatMap((range) =>
      budget.isSpent ? [] : [showRows(this.memory, file, range, budget)],
    )
  }

  /** Forgets an open file that has just changed. */
  close(path: string): SeenFile | undefined {
    const file = this.#files.get(path)
    this.#files.delete(path)
    return file
  }

  #requireFile(path: string, snapshot: Snapshot): FileSnapshot {
    if (snapshot.kind === 'file') return snapshot
    const name = this.nameOf(path)
    if (snapshot.kind === 'directory')
      throw new LineworkError('NOT_A_FILE', `${name} is a folder. Name a file in it.`)
    if (snapshot.kind !== 'absent')
      throw new LineworkError('NOT_A_FILE', `${name} is not a regular file. Name another path.`)
    this.call.access.observe?.(path, undefined)
    throw new LineworkError(
      'NOT_FOUND',
      `${name} ${(this.call.files.isLocal && hiddenCause(path)) || 'does not exist. Check the path.'}`,
    )
  }

  /** A file with the inode and the bytes of one that has vanished was renamed outside, and brings its anchors along. */
  async #firstView(snapshot: FileSnapshot): Promise<View> {
    const { content } = snapshot
    for (const former of this.memory.pathsWith(content)) {
      const view = stateOf(await this.call.files.read(former))
        ? undefined
        : this.memory.find(former, content)
      if (!view || view.inode !== inodeOf(snapshot.version)) continue
      this.memory.place(former, undefined)
      return view
    }
    return new View(content)
  }
}

/** For `catch`, where a file that cannot be shown is no reason to fail. */
export function ignoreRefusal(error: unknown): undefined {
  if (error instanceof LineworkError) return undefined
  throw error
}
