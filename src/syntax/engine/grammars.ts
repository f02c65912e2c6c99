/** Loads ast-grep and its grammars. Those of the web's languages are part of ast-grep; the rest are libraries that scripts/build.mjs copies into the package. */
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import type * as AstGrep from '@ast-grep/napi'
import { LineworkError, messageOf } from '../../errors.ts'
import { LANGUAGES, type Language } from '../languages.ts'
import { packageFile } from '../../system/package-files.ts'
import { countParsed } from './memory.ts'

export type Node = AstGrep.SgNode

const BUILT_IN: ReadonlySet<Language> = new Set([
  'typescript',
  'tsx',
  'javascript',
  'html',
  'css',
  'json',
])
/** What stands for `$` in a metavariable, where `$` cannot start a name. Those of HTML and CSS are fixed by ast-grep. */
const SIGILS: Partial<Record<Language, string>> = {
  python: 'µ',
  go: 'µ',
  rust: 'µ',
  c: 'µ',
  cpp: 'µ',
  csharp: 'µ',
  html: 'z',
  css: '_',
}
const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'Linux',
  darwin: 'macOS',
  win32: 'Windows',
}
const REMEDY =
  process.platform === 'win32'
    ? 'Install the Microsoft Visual C++ Redistributable, or work with grep, read and edit.'
    : 'Work with grep, read and edit.'

let loaded: typeof AstGrep | undefined
let registered: ReadonlySet<Language> | undefined

export function sigilOf(language: Language): string {
  return SIGILS[language] ?? '$'
}

/** JSON is parsed as JavaScript, where a metavariable can stand for a value. JSON's own grammar takes one only inside a string. */
export function grammarOf(language: Language): string {
  return language === 'json' ? 'javascript' : language
}

/** The library, ready for `language`. */
export function astGrep(language: Language): typeof AstGrep {
  const missing = (reason: string) =>
    new LineworkError(
      'UNSUPPORTED',
      `The ${language} grammar does not load on ${process.platform}-${process.arch}: ${reason}. ${REMEDY}`,
    )
  try {
    loaded ??= createRequire(import.meta.url)('@ast-grep/napi') as typeof AstGrep
  } catch (error) {
    throw missing(messageOf(error).split(/\.?\n|\. /)[0]!)
  }
  if (BUILT_IN.has(language)) return loaded
  registered ??= register(loaded)
  if (!registered.has(language)) throw missing('there is no build of it')
  return loaded
}

export function parse(language: Language, text: string): Node {
  countParsed(text.length)
  return astGrep(language).parse(grammarOf(language), text).root()
}

export function probeGrammars(): { language: Language; problem?: string }[] {
  return LANGUAGES.map((language) => {
    try {
      parse(language, '')
      return { language }
    } catch (error) {
      return { language, problem: messageOf(error) }
    }
  })
}

/** ast-grep takes one registration in a process. The system reads a library's tables only once a parse touches them. */
function register(library: typeof AstGrep): Set<Language> {
  const platform = `${SYSTEMS[process.platform]}-${process.arch.toUpperCase()}`
  const registrations: AstGrep.DynamicLangRegistrations = {}
  for (const language of LANGUAGES.filter((candidate) => !BUILT_IN.has(candidate))) {
    const libraryPath = packageFile({
      built: `dist/grammars/${language}/${platform}.so`,
      source: `node_modules/@ast-grep/lang-${language}/prebuilds/prebuild-${platform}/parser.so`,
    })
    const languageSymbol = `tree_sitter_${language === 'csharp' ? 'c_sharp' : language}`
    const sigil = sigilOf(language)
    // With both set alike ast-grep leaves a pattern as it is. It would otherwise swap every `$`, also those in strings.
    if (existsSync(libraryPath))
      registrations[language] = {
        libraryPath,
        languageSymbol,
        extensions: [language],
        metaVarChar: sigil,
        expandoChar: sigil,
      }
  }
  library.registerDynamicLanguage(registrations)
  return new Set(Object.keys(registrations) as Language[])
}
