/** The settings as a form's fields, worked out from their schema. */
import { validate, type Schema } from '@cfworker/json-schema'
import type { Section, SettingsScope } from '../host.ts'
import type { Words } from '../words.ts'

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
const membersOf = (schema: Schema) => Object.entries(schema.properties ?? {}) as [string, Schema][]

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

/** An invalid setting would make the tools refuse every call, so none is sent. */
export function parse(
  { control, schema }: Field,
  text: string,
  words: Words['settings'],
): { value?: unknown; problem?: string } {
  const { minimum, maximum } = schema
  const outOfRange =
    minimum !== undefined && maximum !== undefined ? words.between(minimum, maximum) : undefined
  let value: unknown
  try {
    value = control === 'text' ? text : JSON.parse(text)
  } catch {
    return { problem: outOfRange ?? words.notJson }
  }
  const { valid, errors } = validate(value, schema, '7')
  if (valid) return { value }
  const detail = errors.findLast((error) => error.keyword !== 'false')!
  return {
    problem:
      outOfRange ??
      (control === 'json'
        ? `${words.invalid} ${decodeURI(detail.instanceLocation).slice(2)} ${detail.error}`
        : words.invalid),
  }
}

/** Writes each value to the user's own settings, or clears it where it is undefined. Says whether the host took them all. */
export async function save(
  scope: SettingsScope,
  values: ReadonlyMap<Field, unknown>,
): Promise<boolean> {
  for (const [
    {
      path: [top, member],
    },
    value,
  ] of values) {
    const { [member ?? '']: _replaced, ...siblings } = Object(
      scope.getSnapshot().user?.[top],
    ) as Section
    const whole =
      member === undefined
        ? value
        : value === undefined
          ? siblings
          : { ...siblings, [member]: value }
    await (whole === undefined ? scope.unset(top) : scope.set(top, whole))
  }
  return [...values].every(
    ([field, value]) =>
      JSON.stringify(valueIn(scope.getSnapshot().user, field)) === JSON.stringify(value),
  )
}
