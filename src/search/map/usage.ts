/**
 * Finds the top-level declarations of many files, and counts the other files that use each. To parse thousands of files takes
 * most of a minute, so this goes by the look of lines and by words. It only orders a map: no line number comes from it.
 */
import { basename, dirname, extname } from 'node:path'
import { yieldIfBusy } from '../../event-loop.ts'
import { Content } from '../../text/content.ts'
import { readStart } from '../read-start.ts'

export interface UsedName {
  readonly path: string
  readonly name: string
  /** How many other files use it. A use that could mean several declarations is shared among them. */
  uses: number
}

const MAX_FILE_BYTES = 256 * 1024
/** Past this many bytes, uses are counted in an even sample of the files. */
const MAX_COUNTED_BYTES = 8 * 1024 * 1024
/** Among more files, only the start of each is looked at, where its imports are. */
const MAX_FILES_COUNTED_WHOLE = 500
const START_BYTES = 8 * 1024

const NAME = String.raw`([\p{L}_$][\p{L}\p{N}_$]{0,79})`
const MODIFIERS = String.raw`(?:(?:export|default|declare|abstract|async|pub(?:\([^)\n]*\))?|unsafe|public|internal|static|final|sealed|partial|readonly|open|data|case) +)*`
const TYPES = 'class|interface|enum|struct|union|trait|record|object|module|protocol'
const KEYWORDS = String.raw`${TYPES}|type|function\*?|def|fn|fun|func|const enum|const fn|const|let|var|val|macro_rules!`
const C_FILE = /\.(?:[ch]|cc|hh|[ch]pp|[ch]xx)$/
const pattern = (source: string) => new RegExp(source, 'gmu')

/** Each pattern's last group that matched is the name. */
const BY_KEYWORD = pattern(
  `^${MODIFIERS}(?:${KEYWORDS}) +${NAME}(?![\\p{L}\\p{N}_./]| *= *require\\()`,
)
const PATTERNS: readonly [extensions: RegExp, declaration: RegExp][] = [
  [/^\.(?:[cm]?[jt]sx?|go|rs|java|kt|scala|swift|rb|php|dart|vue|svelte)$/, BY_KEYWORD],
  // Neither a private `_name` nor a type variable is for other files.
  [
    /^\.pyi?$/,
    pattern(
      `^(?:(?:async +)?def|class) +(?!_)${NAME}|^(?!_)${NAME} *(?::[^=\\n]+)?=(?!=| *(?:\\w+\\.)?TypeVar\\()`,
    ),
  ],
  // A namespace's braces indent the types in it.
  [/^\.cs$/, pattern(`^(?: {4}|\\t)?${MODIFIERS}(?:${TYPES}) +${NAME}`)],
  [
    C_FILE,
    pattern(
      `^(?:typedef +)?(?:${TYPES}) +(?:[A-Z_]+ +)?${NAME}[^;(\\n]*\\{|^(?:\\}|typedef [^;({\\n]*) \\**${NAME};|^(?!static|typedef)\\w[\\w <>:*&]{0,100}[ *&]${NAME}\\(`,
    ),
  ],
]
const WORD = /[A-Za-z_$\u00aa-\u1fff\u3040-\ud7ff][\w$\u00aa-\u1fff\u3040-\ud7ff]*/g
const QUALIFIED = /\b\w+(?:\.|::)\w+/g
const COMMENT_LINE = /^[ \t]*(?:\/\/|\/?\*|# ).*/gm
const IMPORT =
  /^[ \t]*(?:import|from|export(?= (?:type )?[{*])|(?:pub )?use|using|#include|(?:const|let|var)(?=[^=]{0,500}= require\())\b[^{(\n]*(?:[{(][^})]{0,2000}.*)?/gm
/** Such a word is seldom there by chance: `parseArgs`, `parse_args`. */
const COMPOUND = /[a-z\d][A-Z]|[^_]_[^_]|[A-Z]{2}[a-z]/
/** Here the folder is the module, and its files use each other's names with no import. */
const FOLDER_IS_MODULE = /\.(?:go|java|cs|kt|scala|swift)$/
const NAMED_BY_FOLDER = /^(?:index|mod|lib|__init__)$/

const patternFor = (path: string) => PATTERNS.find(([each]) => each.test(extname(path)))?.[1]

export function isCode(path: string): boolean {
  return patternFor(path) !== undefined && !path.endsWith('.min.js')
}

/** The declarations of `declaring`, in the order of the files and their text, with their uses among `users`. */
export async function countUses(
  declaring: readonly string[],
  users: readonly string[],
  signal: AbortSignal | undefined,
): Promise<UsedName[]> {
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES)
  const names: UsedName[] = []
  const modules = new Map<string, Module>()
  for (const path of declaring) {
    await yieldIfBusy(signal)
    for (const name of namesIn(path, textOf(path, buffer))) names.push({ path, name, uses: 0 })
    modules.set(path, moduleOf(path))
  }

  const byName = Map.groupBy(names, ({ name }) => name)
  const start = users.length > MAX_FILES_COUNTED_WHOLE ? buffer.subarray(0, START_BYTES) : buffer
  let counted = 0
  for (const [index, path] of users.entries()) {
    // A file is counted only while those before it have kept to their share of the bytes.
    if (counted > (MAX_COUNTED_BYTES * (index + 1)) / users.length) continue
    await yieldIfBusy(signal)
    const text = textOf(path, start)
    const user = userOf(path, text)
    counted += text.length
    for (const word of user.words) {
      const declared = byName.get(word)
      if (!declared || declared.some((each) => each.path === path)) continue
      const isTelling = declared.length === 1 && COMPOUND.test(word)
      const meant = declared.filter(
        (each) => isTelling || uses(user, word, modules.get(each.path)!),
      )
      for (const each of meant) each.uses += 1 / meant.length
    }
  }
  return names
}

/** Where a file marks what it exports, only that. */
function namesIn(path: string, text: string): Set<string> {
  const matches = [...text.matchAll(patternFor(path)!)]
  const exported = matches.filter(([line]) => /^(?:export|pub)\b/.test(line))
  const names = (exported.length > 0 ? exported : matches).map((match) => match.findLast(Boolean)!)
  return new Set(names.filter((name) => !/^(?:_+|init)$/.test(name)))
}

/** How other files refer to a file. Each is the last word of its name, such as `fs` for `tool-fs`. */
interface Module {
  readonly name: string
  /** A package often hands on the names of its files. */
  readonly packageName: string
  /** Set where the files of a folder use each other's names with no import. */
  readonly folder: string | undefined
}

interface User {
  readonly path: string
  readonly folder: string
  /** Such as `os.Open` and `fs::read`. */
  readonly qualified: ReadonlySet<string>
  readonly words: ReadonlySet<string>
  /** The words of its import statements. */
  readonly imported: ReadonlySet<string>
}

function moduleOf(path: string): Module {
  const lastWord = (name: string) => name.match(WORD)?.at(-1) ?? ''
  const stem = basename(path).split('.')[0]!
  const folder = dirname(path)
  const packageName = lastWord(basename(folder.replace(/[\\/]src$/, '')))
  if (FOLDER_IS_MODULE.test(path)) return { name: packageName, packageName, folder }
  const name = NAMED_BY_FOLDER.test(stem) ? packageName : lastWord(stem)
  return { name, packageName, folder: undefined }
}

function userOf(path: string, whole: string): User {
  const text = whole.replace(COMMENT_LINE, '')
  const imported = new Set(text.match(IMPORT)?.join(' ').match(WORD))
  const qualified = new Set(text.match(QUALIFIED))
  return { path, folder: dirname(path), qualified, words: new Set(text.match(WORD)), imported }
}

/** Whether `name`, which stands in the user's text, is likely to be that of the module. */
function uses(
  { path, folder, qualified, words, imported }: User,
  name: string,
  module: Module,
): boolean {
  if (module.folder === folder) return true
  return [module.name, module.packageName].some((owner) => {
    if (!words.has(owner)) return false
    // A C header brings in all its names, and a type's name is seldom there by chance.
    const needsNoImport = C_FILE.test(path) || (/^[A-Z]/.test(name) && !path.endsWith('.go'))
    if (imported.has(owner) && (imported.has(name) || needsNoImport)) return true
    return qualified.has(`${owner}.${name}`) || qualified.has(`${owner}::${name}`)
  })
}

function textOf(path: string, buffer: Buffer): string {
  const bytes = readStart(path, buffer)
  const { bom } = new Content(bytes)
  return bom ? new TextDecoder(bom).decode(bytes) : bytes.toString()
}
