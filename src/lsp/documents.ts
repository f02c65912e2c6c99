/** The files that a server has open. For these it works on our reading of the file, and not on its own. */
import { versionAt } from '../system/files/version.ts'
import type { Document } from '../text/document.ts'
import { languageIdOf } from './catalog.ts'
import { ServerText, uriOf } from './text.ts'
import type { DiskChange } from './watcher.ts'

export interface FileText {
  readonly document: Document
  /** The file's version, if it is old enough to prove that the file has not changed. */
  readonly settledVersion?: string | undefined
}

/** Undefined for a file that is gone, is too large, or is no text that the caller may read. */
export type ReadDocument = (path: string) => Promise<FileText | undefined>

export interface OpenDocument {
  readonly path: string
  readonly uri: string
  readonly text: ServerText
  readonly version: number
  /** The revision at which the server was given this text. */
  readonly revision: number
  settledVersion: string | undefined
}

export const MAX_DOCUMENT_BYTES = 4 * 1024 * 1024
const MAX_OPEN = 300
const FILE_EVENTS: Readonly<Record<DiskChange, number>> = { created: 1, changed: 2, deleted: 3 }

export class Documents {
  /** Rises whenever the server learns of a change, so that what it said before may no longer hold. */
  revision = 0
  /** The least recently used first. */
  readonly #open = new Map<string, OpenDocument>()
  readonly #notify: (method: string, parameters: object) => void
  #lastVersion = 0

  constructor(notify: (method: string, parameters: object) => void) {
    this.#notify = notify
  }

  get(path: string): OpenDocument | undefined {
    return this.#open.get(path)
  }

  /** Opens the file, or brings it up to date. */
  put(path: string, { document, settledVersion }: FileText): OpenDocument {
    const former = this.#open.get(path)
    const isSame =
      former?.text.document.content.equals(document.content) &&
      former.text.document.encoding === document.encoding
    if (former && !isSame) this.revision++
    const open = isSame
      ? former!
      : {
          path,
          uri: uriOf(path),
          text: new ServerText(document),
          version: ++this.#lastVersion,
          revision: this.revision,
          settledVersion,
        }
    open.settledVersion = settledVersion
    this.#open.delete(path)
    this.#open.set(path, open)
    const {
      uri,
      version,
      text: { text },
    } = open
    if (!former)
      this.#notify('textDocument/didOpen', {
        textDocument: { uri, version, text, languageId: languageIdOf(path) },
      })
    else if (!isSame)
      this.#notify('textDocument/didChange', {
        textDocument: { uri, version },
        contentChanges: [{ text }],
      })
    return open
  }

  /** Says that the open ones among these files are on disk as the server has them. */
  save(paths: Iterable<string>, options: true | { includeText?: boolean }): void {
    for (const path of paths) {
      const open = this.#open.get(path)
      if (!open) continue
      this.#notify('textDocument/didSave', {
        textDocument: { uri: open.uri },
        ...(options !== true && options.includeText && { text: open.text.text }),
      })
    }
  }

  close(path: string): void {
    if (this.#open.delete(path))
      this.#notify('textDocument/didClose', { textDocument: { uri: uriOf(path) } })
  }

  /** Brings every open file up to date, except those `held` as they are, and closes the oldest of too many. */
  async refresh(read: ReadDocument, held: ReadonlySet<string>): Promise<void> {
    for (const { path, settledVersion } of Array.from(this.#open.values())) {
      if (held.has(path)) continue
      if (this.#open.size <= MAX_OPEN && settledVersion && versionAt(path) === settledVersion)
        continue
      const reading = this.#open.size <= MAX_OPEN && (await read(path))
      if (reading) this.put(path, reading)
      else this.close(path)
    }
  }

  announce(changes: ReadonlyMap<string, DiskChange>): void {
    if (changes.size === 0) return
    this.revision++
    this.#notify('workspace/didChangeWatchedFiles', {
      changes: Array.from(changes, ([path, change]) => ({
        uri: uriOf(path),
        type: FILE_EVENTS[change],
      })),
    })
  }
}
