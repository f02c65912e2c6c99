/** Lets ripgrep pick the files that a pattern can match in: parsing a file costs a hundred times as much as scanning it. */
import { listFiles } from '../search/files.ts'
import { extensionsOf, type Language } from './languages.ts'

const COMMON_WORDS =
  /^(?:function|return|const|class|import|export|default|public|private|static|struct|string|await|async|throw|while|this|self)$/i
const MAX_WORDS = 8

/**
 * Words that every match holds, the most telling first. A pattern's tokens all have to be there, except its metavariables.
 * They are ASCII, which reads the same in every encoding without a BOM.
 */
export function requiredWords(pattern: string): string[] {
  const words = new Set(pattern.replace(/\$+\w*/g, ' ').match(/\w{1,200}/g))
  const rank = (word: string) => (COMMON_WORDS.test(word) ? 0 : word.length)
  return [...words].toSorted((left, right) => rank(right) - rank(left)).slice(0, MAX_WORDS)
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

export function listCandidates({
  root,
  scope,
  language,
  word,
  signal,
}: Listing): ReturnType<typeof listFiles> {
  const extensions =
    language && extensionsOf(language).flatMap((extension) => [extension, extension.toUpperCase()])
  return listFiles({ root, scope, extensions, text: word, signal })
}
