/** Lets ripgrep pick the files that a pattern can match in: parsing a file costs a hundred times as much as scanning it. */
import { relative, resolve, sep } from 'node:path'
import { runRipgrep } from '../search/ripgrep.ts'
import { extensionsOf, type Language } from './languages.ts'

const COMMON_WORDS = /^(?:function|return|const|class|import|export|default|public|private|static|struct|string|await|async|throw|while|this|self)$/i
const MOST_WORDS = 8

/**
 * Words that every match holds, the most telling first. A pattern's tokens all have to be there, except its metavariables.
 * They are ASCII, which reads the same in every encoding without a BOM.
 */
export function requiredWords(pattern: string): string[] {
  const words = new Set(pattern.replace(/\$+\w*/g, ' ').match(/\w{1,200}/g))
  const rank = (word: string) => (COMMON_WORDS.test(word) ? 0 : word.length)
  return [...words].toSorted((left, right) => rank(right) - rank(left)).slice(0, MOST_WORDS)
}

export interface Listing {
  readonly root: string
  /** An absolute folder. */
  readonly scope: string
  readonly language: Language | undefined
  /** Only files that hold this. */
  readonly word: string | undefined
  readonly signal: AbortSignal | undefined
}

/** Absolute paths, sorted, without what ignore files exclude. `complaint` names what ripgrep could not read. */
export async function listFiles({ root, scope, language, word, signal }: Listing): Promise<{ paths: string[]; complaint: string | undefined }> {
  const flags = ['--null', ...(word ? ['--files-with-matches', '--binary', '--fixed-strings', `--regexp=${word}`] : ['--files'])]
  if (language) {
    const extensions = extensionsOf(language).flatMap((extension) => [extension, extension.toUpperCase()])
    flags.push(`--type-add=searched:*.{${extensions.join(',')}}`, '--type=searched')
  }
  let output = ''
  const complaint = await runRipgrep({ cwd: root, flags, paths: [`.${sep}${relative(root, scope)}`], signal }, (text) => (output += text))
  return { paths: output.split('\0').slice(0, -1).map((name) => resolve(root, name)).toSorted(), complaint }
}
