/** The `rename` and `remove` items: they take a file, a link, or a folder with all that is in it. */
import { readdirSync } from 'node:fs'
import { join, sep } from 'node:path'
import { totalSize, type AnchorContext } from '../anchors/verify.ts'
import { versionAtPath, type FileVersion } from '../change/file-change.ts'
import { LineworkError } from '../errors.ts'
import { isName } from '../syntax/names.ts'
import { explainNotFound } from '../system/files/look-alikes.ts'
import { statIfPresent } from '../system/files/paths.ts'
import { readMetadata } from '../system/files/metadata.ts'
import { MAX_FILE_BYTES, stateOf, type Folder, type Snapshot } from '../system/files/port.ts'

export interface FileContext extends AnchorContext {
  /** A real path as the call first found it. */
  read(path: string): Promise<Snapshot>
  yieldIfBusy(): Promise<void> | undefined
}

export const MAX_FILES = 2000

export class FileItems {
  /** By old path, each file that leaves it. A removed one has no `newPath`. */
  readonly leaving = new Map<string, { from: FileVersion; newPath: string | undefined }>()
  readonly pruneFolders: string[] = []
  readonly folderModes: Folder[] = []
  readonly #context: FileContext
  #bytes = 0

  constructor(context: FileContext) {
    this.#context = context
  }

  /** Both paths are real, but for a final link. Without `newPath` it is removed. */
  async add(path: string, newPath?: string): Promise<void> {
    const { nameOf } = this.#context
    // By spelling, since a new name may differ in its case alone.
    if (newPath !== undefined && (newPath + sep).startsWith(path + sep))
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `${nameOf(path)} cannot move onto or into itself. Give another \`to\`.`,
      )
    const before = this.leaving.size
    await this.#take(path, newPath)
    if (this.leaving.size === before)
      throw new LineworkError(
        'UNSUPPORTED',
        `${nameOf(path)} holds no file, and a change is made of files. Use a shell command for it.`,
      )
  }

  isRemoved(path: string): boolean {
    return this.leaving.has(path) && this.leaving.get(path)!.newPath === undefined
  }

  /** To remove a partly read file and create it anew is a `write`, and drops the lines that were never shown as that would. */
  countUnseenAt(path: string): number {
    if (!this.isRemoved(path)) return 0
    const { content } = this.leaving.get(path)!.from
    const view = this.#context.anchorStore.find(path, content)
    return view ? totalSize(view.unseen({ from: 0, to: content.lineCount })) : 0
  }

  /** Refuses a new file's path, unless it is free or this call frees it. */
  async requireFree(path: string): Promise<void> {
    const { kind } = await this.#context.read(path)
    if (kind === 'absent' || this.leaving.has(path) || this.pruneFolders.includes(path)) return
    const remedy =
      kind === 'directory'
        ? 'is a folder. Give the whole new path.'
        : 'exists already. Edit it, or `remove` it in the same call.'
    throw new LineworkError('ALREADY_EXISTS', `${this.#context.nameOf(path)} ${remedy}`)
  }

  async #take(path: string, newPath: string | undefined): Promise<void> {
    await this.#context.yieldIfBusy()
    const name = this.#context.nameOf(path)
    const snapshot = await this.#context.read(path)
    if (snapshot.kind === 'directory') {
      const entries = readdirSync(path)
      this.pruneFolders.push(path)
      if (newPath)
        this.folderModes.push({
          path: newPath,
          mode: Number(statIfPresent(path)!.mode) & 0o7777,
          metadata: readMetadata(path),
          ...(entries.length === 0 && { isEmpty: true }),
        })
      for (const entry of entries)
        await this.#take(join(path, entry), newPath && join(newPath, entry))
      return
    }
    const from = versionAtPath(path, stateOf(snapshot))
    if (snapshot.kind === 'absent') {
      const remedy = isName(name)
        ? '`rename` and `remove` take paths. For a declaration, use `delete`, or rename with lsp.'
        : 'Check the path.'
      throw new LineworkError(
        'NOT_FOUND',
        `${name} ${explainNotFound(path) ?? `does not exist. ${remedy}`}`,
      )
    }
    if (!from)
      throw new LineworkError('NOT_A_FILE', `${name} is not a regular file. Use a shell command.`)
    if (this.leaving.has(path))
      throw new LineworkError('OVERLAP', `Two items rename or remove ${name}. Keep one.`)
    this.#bytes += from.content.bytes.length
    if (this.leaving.size >= MAX_FILES || this.#bytes > MAX_FILE_BYTES)
      throw new LineworkError(
        'TOO_LARGE',
        `One edit renames and removes at most ${MAX_FILES} files and ${MAX_FILE_BYTES >> 20} MiB. Use a shell command.`,
      )
    if (newPath === undefined) this.#requireNoForeignLines(from)
    this.leaving.set(path, { from, newPath })
  }

  #requireNoForeignLines({ path, content }: FileVersion): void {
    const view = this.#context.anchorStore.find(path, content)
    const foreign = view?.foreign({ from: 0, to: content.lineCount }) ?? []
    if (foreign.length > 0)
      throw new LineworkError(
        'FILE_CHANGED',
        `Someone else has changed ${this.#context.nameOf(path)} since you saw it. Check these rows, then repeat the edit.`,
        { places: foreign.map(({ from, to }) => ({ path, from, to })) },
      )
  }
}
