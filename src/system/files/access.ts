/** Who may read and write where. Every write passes `Access.denial`, recovery included; all that a tool shows of a file passes `requireReadable`. */
import { LineworkError } from '../../errors.ts'
import { isInside } from './paths.ts'
import { foldName } from './spelling.ts'

/** The rules of one call. Paths are real. */
export interface Access {
  /** Why the caller may not write this path, if it may not. */
  denial(path: string): LineworkError | undefined
  /** Why the caller may not be shown this path. Without it, reads are not limited. */
  readDenial?(path: string): LineworkError | undefined
  /** The host's last word on a write, asked only when one is about to happen. A throw is a veto. */
  approve?(path: string, isDelete: boolean): Promise<void>
  /** Tells the host that the file was read or written. No version means that it is absent. */
  observe?(path: string, version: string | undefined): void
}

export function confineTo(root: string): Access {
  return {
    denial: (path) =>
      isInside(root, path)
        ? undefined
        : new LineworkError(
            'OUTSIDE_ROOT',
            `${path} is outside the root ${root}. Use a path inside it, or a wider root.`,
          ),
  }
}

/** Adds that nothing outside `root` may be shown. The message names no real path, which would tell where a link leads. */
export function confineReads(access: Access, root: string): Access {
  const message = `That path is outside the root ${root}, or a link leads out of it. Use a path inside it.`
  return {
    ...access,
    readDenial: (path) =>
      isInside(root, path) ? undefined : new LineworkError('OUTSIDE_ROOT', message),
  }
}

/** Gives back the real `path` of a file to read or a folder to search, or refuses it. */
export function requireReadable(access: Access, path: string): string {
  const denial = access.readDenial?.(path)
  if (denial) throw denial
  return path
}

/** Also the spellings that macOS and Windows take for `.git`. */
const GIT_FOLDER = /(?:^|[\\/])(?:\.git|git~1)[. ]*(?:[\\/:]|$)/i
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g

/** Adds the rules that no sandbox mode lifts: git's own files, and Linework's, can name programs to run. */
export function protect(access: Access, folders: readonly string[]): Access {
  return {
    ...access,
    denial(path) {
      if (GIT_FOLDER.test(path.replace(IGNORED_BY_MACOS, '')))
        return new LineworkError('PROTECTED_PATH', `${path} is inside .git. Use git to change it.`)
      const folder = folders.find((candidate) => isInside(foldName(candidate), foldName(path)))
      if (folder)
        return new LineworkError(
          'PROTECTED_PATH',
          `${path} is inside ${folder}, which holds git's or Linework's own state. Ask the user to change it.`,
        )
      return access.denial(path)
    },
  }
}
