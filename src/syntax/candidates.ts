/** Lets ripgrep pick the files that a pattern can match in: parsing a file costs a hundred times as much as scanning it. */
import { listFiles } from '../search/files.ts'
import type { Place } from '../search/walk.ts'
import { grammarsOf } from './dialects.ts'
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

/** Only the files of `language` that hold `word`, where those are given. */
export function listCandidates(
  place: Place,
  language: Language | undefined,
  word: string | undefined,
): ReturnType<typeof listFiles> {
  const extensions =
    language &&
    grammarsOf(language)
      .flatMap(extensionsOf)
      .flatMap((extension) => [extension, extension.toUpperCase()])
  return listFiles({ ...place, extensions, text: word })
}
