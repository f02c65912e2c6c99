/** The paths of a patch or an undo file. They come from elsewhere, so none may leave the root, pass through a symlink or enter `.git`. */
import { basename, dirname, join, resolve } from 'node:path'
import { LineworkError } from '../errors.ts'
import type { Access } from '../system/files/access.ts'
import { explainNotFound } from '../system/files/look-alikes.ts'
import { ancestorsOf, displayPath, isInside, throughRoot } from '../system/files/paths.ts'
import type { FilePort, Snapshot } from '../system/files/port.ts'
import { spelledAsOnDisk } from '../system/files/spelling.ts'

/** The files as one call finds them. */
export interface FileReader {
  readonly call: { readonly root: string; readonly access: Access; readonly files: FilePort }
  read(path: string): Promise<Snapshot>
  isReal(path: string): Promise<boolean>
}

export class PatchPaths {
  /** The real folder that the names start from. */
  readonly base: string
  readonly #root: string
  readonly #files: FileReader
  readonly #access: Access
  readonly #underLinks = new Set<string>()
  readonly #spellings = new Map<string, string>()

  /** A `base` outside the root must be one that the caller may write. */
  constructor(files: FileReader, base = files.call.root) {
    const { root, access } = files.call
    const denial = isInside(root, base) ? undefined : access.denial(base)
    if (denial) throw denial
    this.base = base
    this.#root = isInside(root, base) ? root : base
    this.#files = files
    this.#access = access
  }

  readonly nameOf = (path: string): string => displayPath(this.base, path)

  /**
   * The folders are spelled as on disk, and the last name as given, since a rename may change only its case.
   * The sandbox is left to the commit, so that a read-only session can still look.
   */
  resolve(name: string): string {
    const given = resolve(this.base, name)
    const rooted = this.#files.call.files.isLocal ? throughRoot(this.#root, given) : given
    const path = join(this.asOnDisk(dirname(rooted)), basename(rooted))
    if (name.includes('\0') || !isInside(this.#root, path)) {
      throw new LineworkError(
        'OUTSIDE_ROOT',
        `${name} is outside the root ${this.#root}. Use a path inside it, or a wider root.`,
      )
    }
    const denial = this.#access.denial(path)
    if (denial && denial.code !== 'SANDBOX_DENIED') throw denial
    return path
  }

  /** On a disk that ignores case, the spelling under which an existing file is known. */
  asOnDisk(path: string): string {
    if (!this.#files.call.files.isLocal) return path
    if (!this.#spellings.has(path)) this.#spellings.set(path, spelledAsOnDisk(path))
    return this.#spellings.get(path)!
  }

  /** Why nothing is at `path`, where the cause is one that nobody can see. */
  explainNotFound(path: string): string | undefined {
    return this.#files.call.files.isLocal ? explainNotFound(path) : undefined
  }

  /** A path under a symlink reads as absent. Whether it may be used is for `linkProblem` to say. */
  readonly read = async (path: string): Promise<Snapshot> => {
    if (!(await this.#files.isReal(path))) this.#underLinks.add(path)
    return this.#files.read(path)
  }

  /** A path may lie under a symlink only if the same change removes that link. `kindAfter` says what that change leaves at a path. */
  async linkProblem(
    path: string,
    kindAfter: (path: string) => 'file' | 'symlink' | 'absent' | undefined,
  ): Promise<LineworkError | undefined> {
    let isBlocked = this.#underLinks.has(path)
    for (const folder of ancestorsOf(path)) {
      if (folder.length <= this.#root.length) break
      const kind = kindAfter(folder)
      if (kind === 'symlink' && kindAfter(path) !== 'absent') return this.#throughLink(path)
      if (!isBlocked || !kind || this.#underLinks.has(folder)) continue
      if ((await this.#files.read(folder)).kind === 'symlink') isBlocked = false
    }
    return isBlocked ? this.#throughLink(path) : undefined
  }

  /** The folders that deleting `path` may leave empty. */
  foldersAbove(path: string): string[] {
    return [...ancestorsOf(path)].filter(
      (folder) => folder.length > this.base.length && isInside(this.base, folder),
    )
  }

  #throughLink(path: string): LineworkError {
    return new LineworkError(
      'OUTSIDE_ROOT',
      `${this.nameOf(path)} passes through a symlink. Name the real path.`,
    )
  }
}
