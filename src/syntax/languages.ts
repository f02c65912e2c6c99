/** The languages that have a grammar, and which files are in them. */
import { extname } from 'node:path'
import { LineworkError } from '../errors.ts'
import { clip } from '../text/words.ts'

/** An extension also serves as another name for its language. */
const EXTENSIONS = {
  typescript: ['ts', 'cts', 'mts'],
  tsx: ['tsx'],
  javascript: ['js', 'cjs', 'mjs', 'jsx'],
  python: ['py', 'pyi'],
  go: ['go'],
  rust: ['rs'],
  java: ['java'],
  c: ['c', 'h'],
  cpp: ['cpp', 'cc', 'cxx', 'c++', 'hpp', 'hh', 'hxx'],
  csharp: ['cs'],
  html: ['html', 'htm', 'xhtml'],
  css: ['css'],
  json: ['json', 'jsonc'],
  yaml: ['yaml', 'yml'],
}

export type Language = keyof typeof EXTENSIONS

export const LANGUAGES = Object.keys(EXTENSIONS) as Language[]

/** A larger file is not searched, rewritten or outlined: its tree takes some thirty times its size in memory. */
export const MAX_PARSED_BYTES = 4 * 1024 * 1024

const BY_EXTENSION = new Map(
  LANGUAGES.flatMap((language) =>
    EXTENSIONS[language].map((extension) => [extension, language] as const),
  ),
)
const BY_NAME = new Map<string, Language>([
  ...BY_EXTENSION,
  ...LANGUAGES.map((language) => [language, language] as const),
  ['c#', 'csharp'],
  ['golang', 'go'],
])

export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(extname(path).slice(1).toLowerCase())
}

export function languageNamed(name: string): Language {
  const language = BY_NAME.get(name.trim().toLowerCase())
  if (!language)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `There is no grammar for "${clip(name, 40)}". Name one of ${LANGUAGES.join(', ')}, or use grep.`,
    )
  return language
}

/** The files that a search in `language` takes in. */
export function extensionsOf(language: Language): string[] {
  return language === 'cpp' ? [...EXTENSIONS.cpp, 'h'] : EXTENSIONS[language]
}

/** A `.h` file may be C or C++, and only its text tells. */
export function languageOfText(path: string, text: string): Language | undefined {
  return /\.h$/i.test(path) &&
    /^[ \t]*(?:namespace|class|template|using)\b|^extern "C"|\w::\w/m.test(text)
    ? 'cpp'
    : languageOf(path)
}

/** What has declarations. Markdown and TOML have parsers of their own, and cannot be searched by pattern. */
export type Format = Language | 'markdown' | 'toml'

export function formatOf(path: string, text = ''): Format | undefined {
  if (/\.(?:md|mdx|markdown)$/i.test(path)) return 'markdown'
  return /\.toml$/i.test(path) ? 'toml' : languageOfText(path, text)
}
