/** The arguments of a Rust macro and the body of a `#define` have no syntax tree. A pattern cannot match there, so a search says where it might. */
import type { NapiConfig } from '@ast-grep/napi'
import { escapeRegExp } from '../../text/words.ts'
import type { Language } from '../languages.ts'
import { parse, type Node } from './grammars.ts'

/** Why a file counts as skipped. */
export const IN_MACROS = 'the parts inside macros, which have no syntax tree; use grep'

const MAX_TOKENS = 50
const KINDS: Partial<Record<Language, string>> = {
  rust: 'token_tree',
  c: 'preproc_arg',
  cpp: 'preproc_arg',
}
const OPERATOR_BEFORE = /(?:[-+*/%&|^!<]|[^-=]>|[=!<>]=)\s*$/
const OPERATOR_AFTER = /^(?:[-+*/%&|^<>.?[]|[=!]=|as\b)/
const OPERATION =
  /^(?:binary|unary|range|(?:type_)?cast|reference|pointer|closure|conditional)_expression$/

/** A rule for macro text that has the pattern's tokens in their order. Rust's lone names and literals do match there. */
export function macroRules(
  language: Language,
  source: string,
  isOneToken: boolean,
): NapiConfig['rule'][] {
  const kind = KINDS[language]
  if (!kind || (isOneToken && language === 'rust')) return []
  const tokens = source
    .match(/\$\$\$\w*,?|\$+[A-Z_]\w*|\w+|\S/g)!
    .slice(0, MAX_TOKENS)
    .map((token) => {
      if (/^\$./.test(token)) return '.*'
      return /^\w/.test(token) ? String.raw`(?-u:\b)${token}(?-u:\b)` : escapeRegExp(token)
    })
  const regex = `(?s)${tokens.join(String.raw`\s*`)}`
  return [{ kind, regex, not: { inside: { kind } } }]
}

export function isMacroText(node: Node): boolean {
  return Object.values(KINDS).includes(String(node.kind()))
}

/** Whether `piece` needs parentheses in macro text. With no tree to ask, it does if it is an operation and has an operator beside it. */
export function splitsInMacro(
  language: Language,
  before: string,
  piece: string,
  after: string,
): boolean {
  if (!OPERATOR_BEFORE.test(before) && !OPERATOR_AFTER.test(after)) return false
  const root = parse(
    language,
    language === 'rust' ? `const X: T = (${piece});` : `int x = (${piece});`,
  )
  const inner = root.find({ rule: { kind: 'parenthesized_expression' } })?.namedChildren()[0]
  return OPERATION.test(String(inner?.kind()))
}
