/** TypeScript has two grammars, since `<T>x` is a cast in a `.ts` file and a tag in a `.tsx` file. */
import { languageOf, languageOfText, type Language } from './languages.ts'

/** Those whose files a search in `language` takes in. */
export function grammarsOf(language: Language): Language[] {
  return language === 'typescript' ? ['typescript', 'tsx'] : [language]
}

/** The grammar that a file is parsed with, where a call may have `asked` for a language. */
export function grammarFor(
  path: string,
  text: string,
  asked: Language | undefined,
): Language | undefined {
  if (!asked) return languageOfText(path, text)
  return grammarsOf(asked).find((grammar) => grammar === languageOf(path)) ?? asked
}
