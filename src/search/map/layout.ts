/**
 * A folder's layout within a budget, as one line for each folder that there is room for:
 *
 *     ./: src/ 120, test/ 64, README.md, package.json
 *     src/: edit/ 11, text/ 18, errors.ts and 2 more
 */
import { truncateList } from '../../text/words.ts'
import { estimateTokens } from './tokens.ts'

interface Folder {
  readonly path: string
  readonly folders: Map<string, Folder>
  readonly files: string[]
  /** How many files it holds, at any depth. */
  size: number
}

/** How many files of each folder to list: the first number with which every folder has its line, or else `MIN_FILES`. */
const FILES_PER_FOLDER = [Infinity, 30, 12]
const MIN_FILES = 4
const MAX_SUBFOLDERS = 60
/** Folders that tell little about a project. */
export const SIDE_FOLDER =
  /(?:^|\/)(?:\.[^/]+|(?:__)?(?:tests?|specs?|mocks?|snapshots?)(?:__)?|testdata|fixtures?|examples?|samples?|vendor|third[_-]party|generated|node_modules|dist)\//i

interface Layout {
  readonly lines: string[]
  readonly listedFiles: number
  readonly hasAllFolders: boolean
}

/** `names` are sorted paths from the folder, with forward slashes. */
export function layOut(names: readonly string[], maxTokens: number): Layout {
  const top = treeOf(names)
  for (const maxFiles of FILES_PER_FOLDER) {
    const layout = fill(top, maxFiles, maxTokens)
    if (layout.hasAllFolders) return layout
  }
  return fill(top, MIN_FILES, maxTokens)
}

/** Gives lines to folders, those that weigh most first, until the room is used up. */
function fill(top: Folder, maxFiles: number, maxTokens: number): Layout {
  const lines: string[] = []
  const waiting = [top]
  let room = maxTokens
  let listedFiles = 0
  while (waiting.length > 0) {
    const folder = waiting[0]!
    const entries = entriesOf(folder)
    // The top folder is what was asked for, so it gets up to half of the room, or all if it holds only files.
    const shown =
      folder === top
        ? countFitting(entries, (top.folders.size > 0 ? room / 2 : room) - 20)
        : Math.min(folder.folders.size, MAX_SUBFOLDERS) + maxFiles
    const line = `${folder.path || './'}: ${truncateList(entries, shown)}`
    room -= estimateTokens(line) + 1
    if (room < 0) break
    lines.push(line)
    listedFiles += Math.max(0, Math.min(folder.files.length, shown - folder.folders.size))
    waiting.splice(0, 1, ...subfoldersOf(folder).slice(0, shown))
    waiting.sort((left, right) => weightOf(right) - weightOf(left))
  }
  return {
    lines: [...lines.slice(0, 1), ...lines.slice(1).toSorted()],
    listedFiles,
    hasAllFolders: waiting.length === 0,
  }
}

function countFitting(entries: readonly string[], maxTokens: number): number {
  let room = maxTokens
  const tooMany = entries.findIndex((entry) => (room -= estimateTokens(`${entry},`)) < 0)
  return tooMany === -1 ? entries.length : tooMany
}

function weightOf({ path, size }: Folder): number {
  return size / path.split('/').length / (SIDE_FOLDER.test(path) ? 20 : 1)
}

/** The largest first. A folder that holds only one folder gives way to it, as in `src/main/java/`. */
function subfoldersOf(parent: Folder): Folder[] {
  const innermost = (folder: Folder): Folder =>
    folder.files.length === 0 && folder.folders.size === 1
      ? innermost([...folder.folders.values()][0]!)
      : folder
  return [...parent.folders.values()].map(innermost).sort((left, right) => right.size - left.size)
}

function entriesOf(folder: Folder): string[] {
  return [
    ...subfoldersOf(folder).map(({ path, size }) => `${path.slice(folder.path.length)} ${size}`),
    ...folder.files.filter((name) => !name.startsWith('.')),
    ...folder.files.filter((name) => name.startsWith('.')),
  ]
}

function treeOf(names: readonly string[]): Folder {
  const create = (path: string): Folder => ({ path, folders: new Map(), files: [], size: 0 })
  const top = create('')
  for (const name of names) {
    const parts = name.split('/')
    let folder = top
    for (const part of parts.slice(0, -1)) {
      if (!folder.folders.has(part)) folder.folders.set(part, create(`${folder.path}${part}/`))
      folder = folder.folders.get(part)!
      folder.size++
    }
    folder.files.push(parts.at(-1)!)
  }
  return top
}
