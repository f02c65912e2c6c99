import { displayPath } from '../system/files/paths.ts'
import { clip, count, truncateList } from '../text/words.ts'

const MAX_REASONS_TOLD = 6
const MAX_NAMES_TOLD = 3

/** The files that a search left out though they may match. Ignored files are not among them. */
export class Skipped {
  /** ripgrep's words for what it could not read. */
  unreadable: string | undefined
  readonly #root: string
  readonly #reasons = new Map<string, string>()

  constructor(root: string) {
    this.#root = root
  }

  /** `path` is absolute. `reason` is a few words, such as "not text". */
  add(path: string, reason: string): void {
    this.#reasons.set(path, reason)
  }

  /** For the notes of a result. */
  notes(): string[] {
    const notes: string[] = []
    const paths = [...this.#reasons.keys()].toSorted()
    const groups = Array.from(
      Map.groupBy(paths, (path) => this.#reasons.get(path)),
      ([reason, own]) => {
        const names = own.map((path) => displayPath(this.#root, path))
        return `${truncateList(names, MAX_NAMES_TOLD)} (${reason})`
      },
    )
    if (paths.length > 0)
      notes.push(
        `Skipped ${count(paths.length, 'file')} that might match: ${truncateList(groups, MAX_REASONS_TOLD, '; ')}.`,
      )
    if (this.unreadable !== undefined)
      notes.push(`Not everything could be searched: ${clip(this.unreadable, 300)}`)
    return notes
  }
}
