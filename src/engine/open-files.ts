import { dirname } from 'node:path'
import { AnchorStore } from '../anchors/anchor-store.ts'
import { FileAnchors } from '../anchors/file-anchors.ts'
import type { Excerpt } from '../anchors/rows.ts'
import { showRows, type Budget, type OpenFile } from '../anchors/show.ts'
import type { FileVersion } from '../change/file-change.ts'
import { notebookPathOf } from '../edit/notebook/paths.ts'
import { ignoreRefusal } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import type { Settings } from '../settings.ts'
import { requireReadable } from '../system/files/access.ts'
import { displayPath } from '../system/files/paths.ts'
import {
  hasNoSymlinkParent,
  stateOf,
  type FileSnapshot,
  type Snapshot,
} from '../system/files/port.ts'
import { inodeOf } from '../system/files/version.ts'
import type { Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import type { LineRange } from '../text/line-map.ts'
import type { Call } from './call.ts'
import { decodeAs } from './encodings.ts'
import { cellsSnapshot } from './notebooks.ts'
import { readablePath, requireFile, requireFileName } from './paths.ts'

/** The files that one call has open, each joined to what the session knows of it. It exists only while the store's lock is held. */
export class OpenFiles {
  readonly call: Call
  readonly settings: Settings
  readonly anchorStore: AnchorStore
  /** They reach the caller only if the work succeeds. */
  readonly #notes: string[] = []
  readonly #snapshots = new Map<string, Snapshot>()
  readonly #realFolders = new Map<string, boolean>()
  readonly #files = new Map<string, OpenFile>()

  constructor(call: Call) {
    this.call = call
    this.settings = call.settings
    this.anchorStore = new AnchorStore(call.store, call.session, call.delivery)
  }

  readonly nameOf = (path: string): string => displayPath(this.call.root, path)

  note(text: string): void {
    this.#notes.push(text)
  }

  /** Gives the event loop a turn if one is due. */
  yieldIfBusy(): Promise<void> | undefined {
    return yieldIfBusy(this.call.signal)
  }

  /** A real path as this call first found it. If a link now stands where one of its folders was, nothing is there. */
  readonly read = async (path: string): Promise<Snapshot> => {
    const snapshot =
      this.#snapshots.get(path) ??
      ((await this.isReal(path)) ? await this.call.files.read(path) : { kind: 'absent' })
    this.#snapshots.set(path, snapshot)
    return snapshot
  }

  /** Whether no symlink stands in place of a folder above `path`. */
  async isReal(path: string): Promise<boolean> {
    // Another machine's provider resolves the file too, so its answer does not hold for the whole folder.
    const key = this.call.files.isLocal ? dirname(path) : path
    if (!this.#realFolders.has(key))
      this.#realFolders.set(key, await hasNoSymlinkParent(this.call.files, path))
    return this.#realFolders.get(key)!
  }

  /** The real path for a file's path that a model sent, through any symlink. */
  async resolve(given: string): Promise<string> {
    return readablePath(this.call, requireFileName(given))
  }

  /** Opens a text file by a path that a model sent. Every name of one file gives the same object. */
  async open(given: string): Promise<OpenFile> {
    return this.openReal(await this.resolve(given))
  }

  /** `encoding` is remembered for the session once it has proved to fit. */
  async openReal(path: string, encoding?: string): Promise<OpenFile> {
    const opened = this.#files.get(path)
    if (opened) return opened
    const notebook = notebookPathOf(path)
    if (notebook) return this.#join(path, await cellsSnapshot(await this.openReal(notebook)))
    requireReadable(this.call.access, path)
    await this.yieldIfBusy()
    const snapshot = this.#snapshots.get(path) ?? (await this.call.files.read(path))
    this.#snapshots.set(path, snapshot)
    return this.#join(path, requireFile(this.call, path, snapshot), encoding)
  }

  /** Opens a file as this call has just written it. */
  reopen(written: FileVersion, version: string): Promise<OpenFile | undefined> {
    const snapshot = {
      ...written,
      version,
      modifiedMs: Date.now(),
      hardLinked: false,
      recent: true,
    }
    return this.#join(written.path, snapshot).catch(ignoreRefusal)
  }

  /** Like `openReal`, but undefined for a file that is gone or is no text that we can show. */
  async tryOpen(path: string): Promise<OpenFile | undefined> {
    return this.openReal(path).catch(ignoreRefusal)
  }

  /** What the session knows of a file that is open. */
  viewOf(path: string): FileAnchors | undefined {
    return this.#files.get(path)?.view
  }

  /** Content as text. `named` is the encoding that the session has named for the file, if it has. */
  decode(path: string, content: Content, named: string | undefined): Promise<Document> {
    return decodeAs(this.call, notebookPathOf(path) ?? path, content, named)
  }

  /** The rows of sorted ranges, as far as the budget goes. They count as seen from now on. */
  show(file: OpenFile, ranges: readonly LineRange[], budget: Budget): Excerpt[] {
    return ranges.flatMap((range) =>
      budget.isSpent
        ? []
        : [showRows(this.anchorStore, file, range, budget, this.call.resultLimit)],
    )
  }

  /** Stores what the session has been shown, and hands on the notes. */
  save(): void {
    this.anchorStore.save()
    for (const note of this.#notes) this.call.notes.add(note)
  }

  async #join(path: string, snapshot: FileSnapshot, encoding?: string): Promise<OpenFile> {
    const view =
      this.anchorStore.find(path, snapshot.content) ??
      this.anchorStore.place(path, await this.#firstView(snapshot))
    view.inode = inodeOf(snapshot.version)
    await yieldIfBusy()
    const document = await this.decode(path, snapshot.content, encoding ?? view.encoding)
    if (document.encoding === encoding) view.encoding = encoding
    else if (encoding && !/^utf/i.test(encoding))
      this.note(`${document.name} is valid ${document.encoding}, and was read as that.`)
    const file = { path, snapshot, document, view }
    this.#files.set(path, file)
    return file
  }

  /** A file with the inode and the bytes of one that has vanished was renamed outside, and brings its anchors along. */
  async #firstView(snapshot: FileSnapshot): Promise<FileAnchors> {
    const { content } = snapshot
    for (const former of this.anchorStore.pathsWith(content)) {
      const view = stateOf(await this.call.files.read(former))
        ? undefined
        : this.anchorStore.find(former, content)
      if (!view || view.inode !== inodeOf(snapshot.version)) continue
      this.anchorStore.place(former, undefined)
      return view
    }
    return new FileAnchors(content)
  }
}
