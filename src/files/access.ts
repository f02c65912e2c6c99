/** Who may write where. Every write passes `Access.denial`, recovery included. */
import { LineworkError } from '../errors.ts'
import { isInside } from './paths.ts'

/** The rules of one call. Paths are real. */
export interface Access {
  /** Why the caller may not write this path, if it may not. */
  denial(path: string): LineworkError | undefined
  /** The host's last word on a write, asked only when one is about to happen. A throw is a veto. */
  approve?(path: string): Promise<void>
  /** Tells the host that the file was read or written. No version means that it is absent. */
  observe?(path: string, version: string | undefined): void
}

export function confineTo(root: string): Access {
  return {
    denial: (path) =>
      isInside(root, path) ? undefined : new LineworkError('OUTSIDE_ROOT', `${path} is outside the root ${root}. Use a path inside it, or a wider root.`),
  }
}

/** Also the spellings that macOS and Windows take for `.git`. */
const GIT_FOLDER = /(?:^|[\\/])(?:\.git|git~1)[. ]*(?:[\\/:]|$)/i
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g

/** Adds the rules that no sandbox mode lifts: git's own files, and Linework's, can name programs to run. */
export function protect(access: Access, folders: readonly string[]): Access {
  return {
    ...access,
    denial(path) {
      if (GIT_FOLDER.test(path.replace(IGNORED_BY_MACOS, ''))) return new LineworkError('PROTECTED_PATH', `${path} is inside .git. Use git to change it.`)
      const folder = folders.find((candidate) => isInside(candidate, path))
      if (folder) return new LineworkError('PROTECTED_PATH', `${path} is inside ${folder}, which holds git's or Linework's own state. Ask the user to change it.`)
      return access.denial(path)
    },
  }
}
