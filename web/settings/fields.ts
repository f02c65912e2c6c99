/** The settings as a form's fields, worked out from their schema. */
import * as v from 'valibot'
// oxlint-disable-next-line no-restricted-imports -- Shared, so that both sides refuse the same settings.
import { settingsSchema } from '../../src/settings.ts'
import type { Section, SettingsScope } from '../host.ts'
import type { Words } from '../words.ts'

/** The parts of a JSON Schema that the form is drawn from. */
export interface Schema {
  readonly type?: string
  readonly description?: string
  readonly default?: unknown
  readonly minimum?: number
  readonly maximum?: number
  readonly properties?: Readonly<Record<string, Schema>>
}

export interface Field {
  /** As in the settings file: `separator`, or `patch.fuzz` for one in a group. */
  readonly name: string
  readonly path: readonly [string] | readonly [group: string, string]
  readonly schema: Schema
  readonly control: 'switch' | 'text' | 'number' | 'json'
}

const CONTROLS: Readonly<Record<string, Field['control']>> = {
  boolean: 'switch',
  string: 'text',
  integer: 'number',
  number: 'number',
}

const fieldOf = (path: Field['path'], schema: Schema): Field => ({
  name: path.join('.'),
  path,
  schema,
  control: CONTROLS[String(schema.type)] ?? 'json',
})
const membersOf = (schema: Schema) => Object.entries(schema.properties ?? {})

export const FIELDS: readonly Field[] = membersOf(SETTINGS_SCHEMA).flatMap(([name, schema]) =>
  schema.properties
    ? membersOf(schema).map(([member, inner]) => fieldOf([name, member], inner))
    : [fieldOf([name], schema)],
)

export function valueIn(section: Section | undefined, { path }: Field): unknown {
  return path.reduce<unknown>((value, key) => (value as Section | undefined)?.[key], section)
}

/** What a control holds for a value. */
export function textOf({ control }: Field, value: unknown): string {
  if (value === undefined) return ''
  return control === 'json' ? JSON.stringify(value, undefined, 2) : String(value)
}

/** An invalid setting would make the tools refuse every call, so each passes the tools' own check before it is sent. */
export function parse(
  { name, path, control, schema: { minimum, maximum } }: Field,
  text: string,
  words: Words['settings'],
): { value?: unknown; problem?: string } {
  const isRanged = minimum !== undefined && maximum !== undefined
  const allowed = isRanged
    ? words.between(minimum, maximum)
    : (words.allowed[name] ?? words.invalid)
  let value: unknown
  try {
    value = control === 'text' ? text : JSON.parse(text)
  } catch {
    return { problem: control === 'json' ? words.notJson : allowed }
  }
  const settings = path.reduceRight((inner, key) => ({ [key]: inner }), value)
  const [issue] = v.safeParse(settingsSchema, settings).issues ?? []
  if (!issue) return { value }
  const place = v.getDotPath(issue)?.slice(name.length + 1)
  return { problem: place ? `${place}: ${allowed}` : allowed }
}

/** Writes each value to the user's own settings, or clears it where it is undefined. Says whether the host took them all. */
export async function save(
  scope: SettingsScope,
  values: ReadonlyMap<Field, unknown>,
): Promise<boolean> {
  for (const [{ path }, value] of values) {
    const [top, member] = path
    const group = scope.getSnapshot().user?.[top] as Section | undefined
    const whole = member === undefined ? value : withMember(group, member, value)
    await (whole === undefined ? scope.unset(top) : scope.set(top, whole))
  }
  return [...values].every(
    ([field, value]) =>
      JSON.stringify(valueIn(scope.getSnapshot().user, field)) === JSON.stringify(value),
  )
}

function withMember(group: Section | undefined, member: string, value: unknown): Section {
  const { [member]: _replaced, ...others } = group ?? {}
  return value === undefined ? others : { ...others, [member]: value }
}
