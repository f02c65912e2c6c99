/** Reads a model's arguments. A value of the wrong type is coerced where its meaning is plain; a value of the right type is never touched. */
import * as v from 'valibot'
import { LineworkError } from '../errors.ts'
import { clip } from '../text/words.ts'
import type { Tool } from './tool.ts'

const COMMON_ALIASES: Readonly<Record<string, string>> = {
  path: 'file_path',
  file_path: 'path',
  old_str: 'old_string',
  new_str: 'new_string',
}

/** Unknown arguments pass, as they do with dsh's own tools, but not those that ask for another write than ours would make. */
const CHANGES_THE_WRITE =
  /append|prepend|insert|dry|preview|check|mode|line|offset|range|start|end|regex|count|occurrence|encoding|reverse|steps/i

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
  const named = rename(parsed, entries, { ...COMMON_ALIASES, ...tool.aliases })
  const coerced = (await coerce(tool.parameters, tool.reshape?.(named) ?? named)) as Record<
    string,
    unknown
  >
  const result = v.safeParse(tool.parameters, coerced)
  if (!result.success)
    throw new LineworkError('BAD_ARGUMENTS', result.issues.slice(0, 5).map(explainIssue).join('\n'))
  const unknown = Object.keys(coerced).filter((key) => !Object.hasOwn(entries, key))
  const meaningful =
    tool.writes &&
    unknown.find(
      (key) =>
        CHANGES_THE_WRITE.test(key) && coerced[key] && !/^utf-?8$/i.test(String(coerced[key])),
    )
  if (meaningful)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${tool.name} has no \`${clip(meaningful, 40)}\`, and ignoring it could write the wrong thing. Say it another way.`,
    )
  if (unknown.length > 0) note(`Ignored unknown arguments: ${clip(unknown.join(', '), 200)}.`)
  return result.output
}

async function coerce(shape: Shape, value: unknown): Promise<unknown> {
  if (shape.wrapped) return coerce(shape.wrapped, value)
  if (shape.entries)
    return coerceObject(shape.entries, typeof value === 'string' ? await parseJson(value) : value)
  if (shape.item) {
    const parsed =
      typeof value === 'string' && /^\s*[[{]/.test(value) ? await parseJson(value) : value
    const items: unknown[] = Array.isArray(parsed) ? parsed : [parsed]
    return Promise.all(items.map((item) => coerce(shape.item!, item)))
  }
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
  value: unknown,
): Promise<unknown> {
  if (!isRecord(value)) return value
  const coerced: [string, unknown][] = []
  for (const [key, field] of Object.entries(rename(value, entries, COMMON_ALIASES))) {
    // Only `text` is documented as lines, so only there does a list of strings plainly mean them.
    const isLines =
      key === 'text' &&
      Array.isArray(field) &&
      field.length > 0 &&
      field.every((line) => typeof line === 'string')
    coerced.push([
      key,
      isLines
        ? `${field.join('\n')}\n`
        : Object.hasOwn(entries, key)
          ? await coerce(entries[key]!, field)
          : field,
    ])
  }
  return Object.fromEntries(coerced)
}

/** Also drops nulls, which models send for what they do not mean to set. */
function rename(
  given: Record<string, unknown>,
  entries: object,
  aliases: Readonly<Record<string, string>>,
): Record<string, unknown> {
  const present = new Map(
    Object.entries(given).filter(([, value]) => value !== null && value !== undefined),
  )
  for (const [alias, name] of Object.entries(aliases)) {
    if (!present.has(alias) || Object.hasOwn(entries, alias) || !Object.hasOwn(entries, name))
      continue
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
