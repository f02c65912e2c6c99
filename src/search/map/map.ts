/** The map of a folder: its layout, and the declarations that other files use most. */
import { displayPath, isInside } from '../../system/files/paths.ts'
import { findRepository } from '../../system/git/repository.ts'
import { count } from '../../text/words.ts'
import { listFiles } from '../files.ts'
import { layOut, SIDE_FOLDER } from './layout.ts'
import { estimateTokens } from './tokens.ts'
import { countUses, isCode, type UsedName } from './usage.ts'

export interface FolderMap {
  readonly totalFiles: number
  readonly layout: string[]
  /** The most used first. Paths are from the folder. */
  readonly declarations: { path: string; names: string[]; more: number }[]
  /** What is not in it. */
  readonly leftOut: string[]
}

/** With the headings and the list of what was left out, a map stays under 2,500 tokens. */
const MAX_TOKENS = 2300
const LAYOUT_SHARE = 0.4
/** In a large folder, more would leave no room for other files. */
const MAX_NAMES_PER_FILE = 8
const MAX_CODE_FILES = 20_000
const TEST_FILE =
  /(?:^|\/)(?:test_[^/]*|conftest\.py|[^/]*(?:[._](?:test|spec|e2e|pb|pb2)|Tests?)\.\w+)$/

export async function mapFolder(
  root: string,
  folder: string,
  signal: AbortSignal | undefined,
): Promise<FolderMap> {
  // The rest of a project uses a folder's names too. A root that is no repository may be a whole home folder.
  const isPart = folder !== root && isInside(root, folder) && findRepository(root) !== undefined
  const [{ paths, skipped }, project] = await Promise.all([
    listFiles({ root, scope: folder, signal }),
    isPart ? listFiles({ root, signal }) : undefined,
  ])
  const nameOf = (path: string) => displayPath(folder, path)
  const names = paths.map(nameOf)

  const code = paths.filter(isCode)
  const main = code.filter(
    (path) => !SIDE_FOLDER.test(nameOf(path)) && !TEST_FILE.test(nameOf(path)),
  )
  const declaring = (main.length > 0 ? main : code).slice(0, MAX_CODE_FILES)
  const users = [...new Set([...code, ...(project?.paths.filter(isCode) ?? [])])]
  const used = await countUses(declaring, users, signal)

  const smallLayout = layOut(names, MAX_TOKENS * LAYOUT_SHARE)
  const room = MAX_TOKENS - estimateTokens(smallLayout.lines.join('\n'))
  const { declarations, tokens } = pickDeclarations(used, nameOf, room)
  const layout = layOut(names, Math.max(MAX_TOKENS * LAYOUT_SHARE, MAX_TOKENS - tokens))

  const listedNames = declarations.reduce((total, file) => total + file.names.length, 0)
  const leftOut = [
    [paths.length - layout.listedFiles, 'file name', ''],
    [used.length - listedNames, 'less used declaration', ''],
    [code.length - declaring.length, 'test or example file', 'the declarations of '],
  ] as const
  return {
    totalFiles: paths.length,
    layout: layout.lines,
    declarations,
    leftOut: [
      ...leftOut.flatMap(([amount, noun, lead]) => (amount > 0 ? lead + count(amount, noun) : [])),
      ...(skipped.unreadable === undefined ? [] : ['what could not be read']),
      'ignored and secret files',
    ],
  }
}

/** Takes names in the order of their uses while there is room, and groups them by file. */
function pickDeclarations(
  names: readonly UsedName[],
  nameOf: (path: string) => string,
  maxTokens: number,
): { declarations: FolderMap['declarations']; tokens: number } {
  const byFile = Map.groupBy(names, ({ path }) => path)
  const maxNames = Math.max(MAX_NAMES_PER_FILE, 300 / byFile.size)
  const picked = new Map<string, string[]>()
  let tokens = 0
  for (const { path, name } of names.toSorted((left, right) => right.uses - left.uses)) {
    const own = picked.get(path) ?? []
    if (own.length >= maxNames) continue
    const cost = estimateTokens(own.length > 0 ? `${name},` : `${nameOf(path)}: ${name} +99\n`)
    if (tokens + cost > maxTokens) break
    tokens += cost
    picked.set(path, [...own, name])
  }
  const declarations = Array.from(picked, ([path, own]) => ({
    path: nameOf(path),
    names: own,
    more: byFile.get(path)!.length - own.length,
  }))
  return { declarations, tokens }
}
