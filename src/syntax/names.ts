/** Resolves `@parse`, `@Reader.next`, `@parse:body` and `@parse#2` to lines. Pure. */
import { LineworkError, type ErrorCode } from '../errors.ts'
import type { LineRange } from '../text/line-map.ts'
import { clip, lineLabel, truncateList } from '../text/words.ts'
import type { Declaration, Structure } from './declaration.ts'
import type { ParsedFile } from './declarations.ts'

export interface NamedRange {
  readonly declaration: Declaration
  readonly range: LineRange
  readonly isBody: boolean
}

const MAX_CANDIDATES_LISTED = 10
const MAX_NEAR_NAMES = 5
const MAX_NAME_LENGTH = 80
const MAX_WORDS = 50

export function isName(text: string): boolean {
  return text.startsWith('@')
}

/** For a change: the range is whole lines that hold nothing else. `path` is the file's real path, for the rows of a refusal. */
export function resolveName(parsed: ParsedFile, path: string, given: string): NamedRange {
  const found = findName(parsed, path, given)
  const { declaration, isBody } = found
  if (isBody ? declaration.body : !declaration.sharesLine) return found
  const problem = isBody ? 'has no body on lines of its own' : 'shares a line with other code'
  throw new LineworkError(
    'UNSUPPORTED',
    `${label(declaration.path)} ${problem}. Use old_string, or the anchors of its rows.`,
    { places: [{ path, ...firstRow(declaration) }] },
  )
}

/** For reading: where a body has no lines of its own, the range is the whole declaration. */
export function findName(parsed: ParsedFile, path: string, given: string): NamedRange {
  const { declarations, document } = parsed
  const refusal = (code: ErrorCode, message: string, rows: readonly LineRange[]) =>
    new LineworkError(code, message, { places: rows.map(({ from, to }) => ({ path, from, to })) })
  const { name, number, isBody } = readName(declarations, given)
  const fitting = matching(declarations, name)
  const preferred = prefer(declarations, fitting, name)
  const candidates = number === undefined || preferred.length > 1 ? preferred : fitting

  const error = parsed.errors[0]
  const unparsed = (at: LineRange) =>
    refusal(
      'SYNTAX_ERROR',
      `${document.name} does not parse at line ${at.from + 1}, so the lines of ${label([name])} are not certain. Use anchors or old_string.`,
      [{ from: at.from, to: at.from + 1 }],
    )
  if (candidates.length === 0) {
    if (error && document.text().includes(name.split('.').at(-1)!)) throw unparsed(error)
    const message = `${document.name} declares no ${label([name])}. ${suggest(declarations, name)}`
    throw refusal('NO_MATCH', message, [])
  }

  const isAmbiguous = number === undefined && candidates.length > 1
  const declaration = isAmbiguous ? undefined : candidates[(number ?? 1) - 1]
  if (!declaration) {
    const choices = candidates.map((candidate, index) => {
      const isUnique = candidates.every(
        (other) => other === candidate || keyOf(other.path) !== keyOf(candidate.path),
      )
      const choice = isUnique ? label(candidate.path) : `${label([name])}#${index + 1}`
      return `${choice} (${lineLabel(candidate.from, candidate.to)})`
    })
    throw refusal(
      isAmbiguous ? 'AMBIGUOUS_MATCH' : 'NO_MATCH',
      `${label([name])} fits ${candidates.length} in ${document.name}. Name one: ${truncateList(choices, MAX_CANDIDATES_LISTED)}.`,
      candidates.slice(0, MAX_CANDIDATES_LISTED).map(firstRow),
    )
  }
  if (declaration.isBroken)
    throw unparsed(parsed.errors.find(({ to }) => to > declaration.from) ?? error!)
  const { from, to } = (isBody && declaration.body) || declaration
  return { declaration, range: { from, to }, isBody }
}

/** Every declaration that the name could mean. */
export function fittingOf({ declarations }: Structure, given: string): Declaration[] {
  return matching(declarations, readName(declarations, given).name)
}

/** For each name, a word that the text of every declaration of that name holds. Undefined if one has none, as `steps.2` has not. */
export function wordsOf(names: readonly string[]): string[] | undefined {
  const words = names.map((given) => {
    const last = lastPart(readName([], given).name)
    const own = /[^ -~]/.test(last) ? null : last.match(/\b\d*[A-Za-z_]\w*/g)
    return own?.toSorted((left, right) => right.length - left.length)[0]
  })
  return words.length <= MAX_WORDS && words.every((word) => word !== undefined) ? words : undefined
}

function readName(
  declarations: readonly Declaration[],
  given: string,
): { name: string; number: number | undefined; isBody: boolean } {
  const whole = given.trim().replace(/^@/, '')
  // A heading or a test's label can itself end in `#2` or `:body`.
  if (/(?:#\d+|:body)$/.test(whole) && matching(declarations, whole).length > 0)
    return { name: whole, number: undefined, isBody: false }
  const [, name, early, body, late] = /^(.*?)(?:#(\d+))?(:body)?(?:#(\d+))?$/s.exec(whole)!
  const digits = early ?? late
  return { name: name!, number: digits ? Number(digits) : undefined, isBody: body !== undefined }
}

const label = (path: readonly string[]) => `@${clip(path.join('.'), MAX_NAME_LENGTH)}`

const firstRow = ({ line }: Declaration): LineRange => ({ from: line, to: line + 1 })

/** One spelling for `a.b`, `a::b` and `a[0]`, for a CSS rule with or without its `@`, and for a heading with or without backticks. */
function keyOf(path: readonly string[]): string {
  return path
    .join('.')
    .normalize()
    .replaceAll('`', '')
    .replaceAll('::', '.')
    .replace(/\[(\d+)\]/g, '.$1')
    .replace(/(?<=^|\.)@/g, '')
    .replace(/\s+/g, ' ')
}

/** The paths that a declaration answers to. The indexes of lists can be left out, but for its own. */
function pathsOf({ path, kind }: Declaration): (readonly string[])[] {
  if (kind !== 'key') return [path]
  return [path, path.filter((key, index) => index === path.length - 1 || !/^\d+$/.test(key))]
}

/** The declarations whose qualified name ends in `name`. */
function matching(declarations: readonly Declaration[], name: string): Declaration[] {
  const key = keyOf([name])
  const fits = (path: readonly string[]) => path.some((_, from) => keyOf(path.slice(from)) === key)
  return (indexOf(declarations).get(lastPart(name)) ?? []).filter(
    (declaration) => declaration.alias === name || pathsOf(declaration).some(fits),
  )
}

const lastPart = (name: string) => keyOf([name]).split('.').at(-1)!

/** One call may resolve thousands of names in a file. */
const indexes = new WeakMap<readonly Declaration[], Map<string, Declaration[]>>()

function indexOf(declarations: readonly Declaration[]): Map<string, Declaration[]> {
  const index = indexes.get(declarations) ?? new Map<string, Declaration[]>()
  if (indexes.has(declarations)) return index
  for (const declaration of declarations) {
    const { name, alias = name } = declaration
    for (const part of new Set([name, alias].map(lastPart))) {
      if (!index.has(part)) index.set(part, [])
      index.get(part)!.push(declaration)
    }
  }
  indexes.set(declarations, index)
  return index
}

/** What a name means before all else: what it names from the top of the file or of a namespace, then what is no local. */
function prefer(
  declarations: readonly Declaration[],
  fitting: readonly Declaration[],
  name: string,
): readonly Declaration[] {
  const key = keyOf([name])
  const isTopLevel = (declaration: Declaration) => {
    let outer: Declaration | undefined = declaration
    while (outer && outer.kind !== 'module') outer = declarations[outer.parent ?? -1]
    const inner = outer === declaration ? [name] : declaration.path.slice(outer?.path.length)
    return keyOf(inner) === key || keyOf(declaration.path) === key
  }
  const topLevel = fitting.filter(isTopLevel)
  const tiers = [
    // A Rust type comes before its `impl` blocks.
    topLevel.filter(({ alias }) => !alias?.startsWith('impl ')),
    topLevel,
    fitting.filter(({ isLocal }) => !isLocal),
  ]
  return tiers.find((tier) => tier.length > 0) ?? fitting
}

function suggest(declarations: readonly Declaration[], name: string): string {
  const withoutParameters = name.replace(/\([^()]*\)$/, '')
  const wanted = [name, withoutParameters.split('.').at(-1)!].map(letterPairs)
  const near = declarations
    .map((declaration) => {
      const own = letterPairs(declaration.name)
      const scores = wanted.map((pairs) => {
        const shared = [...pairs].filter((pair) => own.has(pair)).length
        return shared / (pairs.size + own.size - shared)
      })
      return { path: declaration.path, score: Math.max(...scores) }
    })
    .filter(({ score }) => score >= 0.3)
    .toSorted((left, right) => right.score - left.score)
  const names = [...new Set(near.map(({ path }) => label(path)))].slice(0, MAX_NEAR_NAMES)
  return names.length > 0
    ? `Near it: ${names.join(', ')}.`
    : 'Read it with outline to see its names.'
}

function letterPairs(name: string): Set<string> {
  const padded = ` ${clip(name, MAX_NAME_LENGTH).toLowerCase()} `
  return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)))
}
