/** What models that know other search tools call our arguments. */
import { joinInclude, splitGlobs } from '../../search/include.ts'

const SEARCH_ALIASES = {
  query: 'pattern',
  glob: 'include',
  globs: 'include',
  include_pattern: 'include',
  directory: 'path',
  dir_path: 'path',
}

export const AST_ALIASES = { ...SEARCH_ALIASES, lang: 'language' }

export const GREP_ALIASES = {
  ...SEARCH_ALIASES,
  '-g': 'include',
  '-i': 'ignore_case',
  ignoreCase: 'ignore_case',
  case_insensitive: 'ignore_case',
  '-F': 'literal',
  fixed_strings: 'literal',
  '-C': 'context',
  context_lines: 'context',
  '-U': 'multiline',
  '-l': 'files_only',
  filesOnly: 'files_only',
  names_only: 'files_only',
}

/** For the tools that only read: `exclude` becomes globs with `!`. */
export function reshapeGlobs(given: Record<string, unknown>): Record<string, unknown> {
  const { exclude, ...rest } = joinInclude(given)
  const unwanted = joinInclude({ include: exclude }).include
  const { include = '' } = rest
  if (typeof unwanted !== 'string' || typeof include !== 'string') return joinInclude(given)
  const globs = splitGlobs(unwanted).map((glob) => glob.replace(/^!?/, '!'))
  return { ...rest, include: [include, ...globs].join(',') }
}

export function reshapeGrep(given: Record<string, unknown>): Record<string, unknown> {
  // Every run of rows has its line numbers, so `-n` asks for nothing.
  const {
    '-A': after,
    '-B': before,
    '-n': _numbers,
    case_sensitive,
    output_mode,
    ...rest
  } = reshapeGlobs(given)
  if (after ?? before) rest.context ??= Math.max(Number(after ?? 0), Number(before ?? 0))
  if (String(case_sensitive) === 'false') rest.ignore_case ??= true
  if (output_mode === 'files_with_matches') rest.files_only ??= true
  else if (output_mode !== undefined && output_mode !== 'content') rest.output_mode = output_mode
  return rest
}
