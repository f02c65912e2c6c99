/** Linework's settings as the host keeps them: in `settings.yaml`, or on newer hosts in live fields of the plugin's configuration. */
import type { SettingsNamespace } from '@deepseek-ai/dsh-settings'
import { toJsonSchema } from '@valibot/to-json-schema'
import { explainError, LineworkError, messageOf } from '../../errors.ts'
import { parseSettings, settingsSchema, type Settings } from '../../settings.ts'
import type { PlainSchema } from '../../tools/json-schema.ts'
import { PLUGIN_NAME, type Context } from './host.ts'
import { Schema } from './packages.ts'

const DEFAULTS = parseSettings({}, 'the defaults')

function toHostSchema(schema: PlainSchema, initial: unknown): Schema {
  if (schema.properties) return Schema.object(fieldsOf(schema, initial))
  const leaves: Record<string, () => Schema> = {
    string: Schema.string,
    boolean: Schema.boolean,
    integer: Schema.natural,
    number: Schema.number,
  }
  const base =
    leaves[schema.type ?? '']?.() ??
    (schema.type === 'array' ? Schema.array(Schema.any()) : Schema.dict(Schema.any()))
  return (base as Schema).default(initial).description(schema.description ?? '')
}

function fieldsOf(schema: PlainSchema, initial: unknown): Record<string, Schema> {
  return mapValues(schema.properties!, (property, name) =>
    toHostSchema(property, (initial as Record<string, unknown> | undefined)?.[name]),
  )
}

function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => [name, convert(value, name)]),
  )
}

const fields = fieldsOf(
  toJsonSchema(settingsSchema, { ignoreActions: ['check'] }) as PlainSchema,
  DEFAULTS,
)

export const Config: unknown = Schema.object(
  mapValues(fields, (field) => (field as { volatile?(): Schema }).volatile?.() ?? field),
)

export interface LiveSettings {
  /** The last valid settings. */
  readonly current: Settings
  /** Set while they are invalid. Calls are then refused, rather than run under rules that the user did not choose. */
  readonly problem: LineworkError | undefined
}

export function watchSettings(
  ctx: Context,
  config: Readonly<Record<string, unknown>>,
  onChange: () => void,
): LiveSettings {
  const live: { current: Settings; problem: LineworkError | undefined } = {
    current: DEFAULTS,
    problem: undefined,
  }
  const configured = () => mapValues(config, (value) => (isLiveField(value) ? value.get() : value))
  const applyValues = (values: unknown) => {
    try {
      live.current = parseSettings(values, `the ${PLUGIN_NAME} settings`)
      live.problem = undefined
    } catch (error) {
      live.problem = explainError(error)
    }
  }
  const update = (values: unknown) => {
    applyValues(values)
    onChange()
  }

  applyValues(configured())
  ctx.on('loader/volatile-update' as never, (() => update(configured())) as never)
  ctx.inject(['settings'], ({ settings }) => {
    if (typeof settings.register !== 'function') return
    try {
      // A live field's value is frozen, and the host's schema writes to each map that it checks.
      const scope = settings.register(PLUGIN_NAME as SettingsNamespace, Schema.object(fields), {
        base: structuredClone(configured()),
      })
      scope.watch(update)
      update(scope.get())
    } catch (error) {
      live.problem = new LineworkError(
        'BAD_SETTINGS',
        `Fix the ${PLUGIN_NAME} settings, and restart dsh. ${messageOf(error)}`,
      )
    }
  })
  return live
}

function isLiveField(value: unknown): value is { get(): unknown } {
  return (
    typeof value === 'object' && value !== null && 'get' in value && typeof value.get === 'function'
  )
}
