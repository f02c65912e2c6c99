/** What models that know other search tools call our arguments. */
import { joinInclude, splitGlobs } from '../../search/include.ts'

export const SEARCH_ALIASES = {
  query: 'pattern',
  glob: 'include',
  globs: 'include',
  '-g': 'include',
  include_pattern: 'include',
  directory: 'path',
  dir_path: 'path',
  lang: 'language',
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
