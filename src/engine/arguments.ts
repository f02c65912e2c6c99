/** Reads a model's arguments. A value of the wrong type is coerced where its meaning is plain; a value of the right type is never touched. */
import * as v from 'valibot'
import { LineworkError } from '../errors.ts'
import { clip } from '../text/words.ts'
import { mayWrite, type Tool } from './tool.ts'

const COMMON_ALIASES: Readonly<Record<string, string>> = {
  path: 'file_path',
  file_path: 'path',
  old_str: 'old_string',
  new_str: 'new_string',
  file: 'file_path',
  file_text: 'content',
  start_line: 'offset',
  line_start: 'offset',
  '-i': 'ignore_case',
  case_insensitive: 'ignore_case',
  '-C': 'context',
  context_lines: 'context',
  '-F': 'literal',
  fixed_strings: 'literal',
  '-l': 'files_only',
  '-U': 'multiline',
}

/** Unknown arguments that cannot change what a write should do. A writing tool refuses all others. */
const HARMLESS = /^(?:description|explanation|instructions?|reason|justification|why)$/
const HARMLESS_IF_FALSE = /^(?:dry_run|append)$/

/** The parts of a Valibot schema that say which type it wants. */
interface Shape {
  readonly type: string
  readonly wrapped?: Shape
  readonly item?: Shape
  readonly options?: readonly unknown[]
  readonly entries?: Readonly<Record<string, Shape>>
}

export async function readArguments(
  tool: Tool,
  given: unknown,
  note: (text: string) => void,
): Promise<Record<string, unknown>> {
  const parsed = typeof given === 'string' ? await parseJson(given) : (given ?? {})
  if (!isRecord(parsed))
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `The arguments of ${tool.name} must be one JSON object.`,
    )
  const { entries } = tool.parameters
  const aliases = { ...COMMON_ALIASES, ...tool.aliases }
  const named = respell(rename(parsed, entries, aliases), entries)
  const coerced = await coerceObject(entries, tool.reshape?.(named) ?? named)
  const result = v.safeParse(tool.parameters, coerced)
  if (!result.success)
    throw new LineworkError('BAD_ARGUMENTS', result.issues.slice(0, 5).map(explainIssue).join('\n'))
  const unknown = Object.keys(coerced).filter((key) => !Object.hasOwn(entries, key))
  const refused = mayWrite(tool, coerced) && unknown.find((key) => !isHarmless(key, coerced[key]))
  if (refused)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${tool.name} has no \`${clip(refused, 40)}\`, and ignoring it could write the wrong thing. It takes ${Object.keys(entries).join(', ')}.`,
    )
  if (unknown.length > 0) note(`Ignored unknown arguments: ${clip(unknown.join(', '), 200)}.`)
  return result.output
}

function isHarmless(key: string, value: unknown): boolean {
  if (key === 'encoding') return /^(?:utf-?8)?$/i.test(String(value))
  return HARMLESS.test(key) || value === '' || (value === false && HARMLESS_IF_FALSE.test(key))
}

/** Other tools' ways to ask for a window of lines or for a kind of search, where a new name is not enough. */
function respell(given: Record<string, unknown>, entries: object): Record<string, unknown> {
  const result = { ...given }
  const take = (ours: string, theirs: string[], convert: (value: unknown) => unknown) => {
    if (!Object.hasOwn(entries, ours) || ours in result) return
    const keys = theirs.filter((key) => key in result && !Object.hasOwn(entries, key))
    if (keys.length === 0) return
    const value = convert(keys.length === 1 ? result[keys[0]!] : keys.map((key) => result[key]))
    for (const key of keys) delete result[key]
    if (value !== undefined) result[ours] = value
  }
  if (Object.hasOwn(entries, 'offset') && Array.isArray(result.view_range)) {
    ;[result.offset, result.end_line] = result.view_range
    delete result.view_range
  }
  take('limit', ['end_line', 'endLine', 'line_end'], (end) => {
    const [first, last] = [Math.max(1, Number(result.offset ?? 1)), Number(end)]
    if (last >= first) return last - first + 1
    if (last === -1) return undefined
    throw new LineworkError('BAD_ARGUMENTS', `The last line must be a number from ${first} on.`)
  })
  take('context', ['-A', '-B'], (sizes) => Math.max(...[sizes].flat().map(Number)))
  take('ignore_case', ['case_sensitive'], (value) => String(value) === 'false')
  if (result.output_mode !== 'count')
    take('files_only', ['output_mode'], (mode) => mode === 'files_with_matches')
  return result
}

async function coerce(shape: Shape, value: unknown): Promise<unknown> {
  if (shape.wrapped) return coerce(shape.wrapped, value)
  if (shape.entries) {
    const parsed = typeof value === 'string' ? await parseJson(value) : value
    return isRecord(parsed) ? coerceObject(shape.entries, parsed) : parsed
  }
  if (shape.item) {
    const parsed =
      typeof value === 'string' && /^\s*[[{]/.test(value) ? await parseJson(value) : value
    const items: unknown[] = Array.isArray(parsed) ? parsed : [parsed]
    return Promise.all(items.map((item) => coerce(shape.item!, item)))
  }
  // A host that takes one type for each field lists a range as a string, so a list of names comes as JSON text.
  if (shape.type === 'union' && typeof value === 'string' && /^\s*\[\s*["']/.test(value))
    return parseJson(value)
  if (shape.type === 'number' && typeof value === 'string' && /^\s*-?\d+\s*$/.test(value))
    return Number(value)
  if (shape.type === 'boolean' && typeof value === 'string' && /^(?:true|false)$/i.test(value))
    return value.toLowerCase() === 'true'
  if ((shape.type === 'string' || shape.type === 'union') && Number.isSafeInteger(value))
    return String(value)
  return value
}

async function coerceObject(
  entries: Readonly<Record<string, Shape>>,
  value: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const coerced: [string, unknown][] = []
  for (const [key, field] of Object.entries(rename(value, entries, COMMON_ALIASES))) {
    // Only `text` is documented as lines, so only there does a list of strings plainly mean them.
    const isLines =
      key === 'text' &&
      Array.isArray(field) &&
      field.length > 0 &&
      field.every((line) => typeof line === 'string')
    if (isLines) coerced.push([key, `${field.join('\n')}\n`])
    else if (Object.hasOwn(entries, key)) coerced.push([key, await coerce(entries[key]!, field)])
    else coerced.push([key, field])
  }
  return Object.fromEntries(coerced)
}

/** Takes aliases and camel case. Also drops nulls, which models send for what they do not mean to set. */
function rename(
  given: Record<string, unknown>,
  entries: object,
  aliases: Readonly<Record<string, string>>,
): Record<string, unknown> {
  const present = new Map(
    Object.entries(given).filter(([, value]) => value !== null && value !== undefined),
  )
  for (const alias of Array.from(present.keys())) {
    if (Object.hasOwn(entries, alias)) continue
    const snakeCase = alias.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
    const name = [aliases[alias], snakeCase, aliases[snakeCase]].find(
      (candidate) => typeof candidate === 'string' && Object.hasOwn(entries, candidate),
    )
    if (name === undefined) continue
    if (present.has(name) && present.get(name) !== present.get(alias))
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `\`${alias}\` and \`${name}\` mean the same, and differ. Send one.`,
      )
    present.set(name, present.get(alias)).delete(alias)
  }
  return Object.fromEntries(present)
}

/** Returns the text itself if it is not JSON. A repair may touch only quoting and commas: closing JSON that was cut short would write half a text. */
async function parseJson(text: string): Promise<unknown> {
  try {
    return JSON.parse(text)
  } catch {
    const { jsonrepair } = await import('jsonrepair')
    const withoutPunctuation = (json: string) => json.replace(/\\[nrt"]|[\s"',]/g, '')
    try {
      const repaired = jsonrepair(text)
      return withoutPunctuation(repaired) === withoutPunctuation(text) ? JSON.parse(repaired) : text
    } catch {
      return text
    }
  }
}

function explainIssue(issue: v.BaseIssue<unknown>): string {
  const field = `\`${v.getDotPath(issue)?.replace(/\.(\d+)/g, '[$1]')}\``
  if (issue.expected === 'never') return `${field} is not a known field.`
  if (issue.input === undefined) return `${field} is missing.`
  if (issue.expected === 'Object' && typeof issue.input === 'string')
    return `${field} is not valid JSON, or was cut short. Send an object.`
  return `${field}: ${clip(issue.message, 300)}.`
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
