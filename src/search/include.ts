/** Reads `include`: globs such as `*.ts, src/**, !*.test.ts`. A glob without a slash matches a name in any folder. */
import { isSecretFile } from '../system/files/secrets.ts'

/** A comma, or a space after what looks like the end of a glob; neither inside brackets. "My Docs/*.md" is one glob. */
const BETWEEN_GLOBS =
  /(?:\s*,\s*|(?<=\.\w+|[*}/])[\s;|]+|\s+(?=!)|(?<=!\S+)\s+(?=\*))(?![^{]*\}|[^(]*\))/
/** A backslash that escapes no bracket: all those in `app\[id]\*.ts`, and none in `a\[1\].ts` or `app/\[id]`. */
const WINDOWS_SLASH = /\\(?![[\](){} ])|(?<=[^/])\\(?=[[({][^\])}]*(?<!\\)[\])}])/g
/** A name that ripgrep's globs and picomatch's read alike. */
const SIMPLE_NAME = /^[\w.-]*\*[\w*.-]*(?:\{[\w.-]+(?:,[\w.-]+)*\})?$/

/** Its paths are relative, with forward slashes. */
export interface Include {
  /** The folders that hold every file that is wanted. "" is the folder that the globs start at. */
  readonly folders: readonly string[]
  /** Globs, one of which fits the name of each file that is wanted. Empty if any name may be. */
  readonly names: readonly string[]
  wants(path: string): boolean
  excludes(path: string): boolean
  /** Whether a glob asks for this secret file by its kind, as `.env*` does and `*` does not. */
  namesSecret(path: string): boolean
}

/** For a tool's `reshape`: models also send `include` as a list, or as the JSON of one. */
export function joinInclude(given: Record<string, unknown>): Record<string, unknown> {
  const { include } = given
  if (Array.isArray(include) && include.every((glob) => typeof glob === 'string'))
    return { ...given, include: include.join(',') }
  if (typeof include === 'string' && /^\[\s*["'].*["']\s*\]$/s.test(include))
    return { ...given, include: include.slice(1, -1).replace(/["']/g, '') }
  return given
}

export function splitGlobs(include: string): string[] {
  return include.trim().split(BETWEEN_GLOBS).filter(Boolean)
}

export async function parseInclude(include: string): Promise<Include> {
  const { default: picomatch } = await import('picomatch')
  const globs = splitGlobs(include)
  const wanted = globs.filter((glob) => !glob.startsWith('!')).map(normalize)
  const unwanted = globs
    .filter((glob) => glob.startsWith('!'))
    .map((glob) => normalize(glob.slice(1)))
  if (wanted.length === 0) wanted.push('**')
  const matcher = (list: string[]) => picomatch(list, { dot: true })
  const names = wanted.map(lastPart)
  return {
    folders: wanted.map((glob) => glob.replace(/(?:^|\/)[^/]*[*?[{(\\].*$/s, '')),
    names: names.every((name) => SIMPLE_NAME.test(name) && name !== '**') ? names : [],
    wants: matcher(
      wanted.flatMap((glob) => (lastPart(glob).includes('*') ? [glob] : [glob, `${glob}/**`])),
    ),
    excludes: matcher(unwanted.flatMap((glob) => [glob, `${glob}/**`])),
    namesSecret: matcher(wanted.filter((glob) => isSecretFile(glob.replaceAll('*', '')))),
  }
}

/** Round brackets are plain, as in `app/(shop)/`, unless they open a group such as `@(a|b)`. */
function normalize(given: string): string {
  const glob = given
    .replace(WINDOWS_SLASH, '/')
    .replace(/(?<![\\?*+@!])\(([^()|]*)\)/g, '\\($1\\)')
    // `{a, b}`, `*.{ts}` and `**.md` are not what their writers take them for.
    .replace(/\{[^{}]*\}/g, (braces) => braces.replace(/\s*,\s*/g, ','))
    .replace(/(?<=\.)\{(\w+)\}/, '$1')
    .replace(/(?<=^|\/)\*\*(?=[^/*])/, '**/*')
    .replace(/(?<=.)\/$/, '')
  return glob.includes('/') ? glob.replace(/^\.?\//, '') || '**' : `**/${glob}`
}

function lastPart(glob: string): string {
  return glob.slice(glob.lastIndexOf('/') + 1)
}
