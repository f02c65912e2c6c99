import { toJsonSchema, type JsonSchema } from '@valibot/to-json-schema'
import type { GenericSchema } from 'valibot'

/** The subset of JSON Schema that every host takes. Bounds are left out: the tools check them, and they would cost tokens. */
export interface PlainSchema {
  type?: 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean'
  description?: string
  properties?: Record<string, PlainSchema>
  required?: string[]
  items?: PlainSchema
  oneOf?: PlainSchema[]
  enum?: string[]
}

export function plainSchema(schema: GenericSchema): PlainSchema {
  return simplify(toJsonSchema(schema))
}

function simplify({
  type,
  description,
  properties,
  required,
  items,
  anyOf,
  enum: choices,
}: JsonSchema): PlainSchema {
  const plain: PlainSchema = {}
  if (type) plain.type = type as PlainSchema['type']
  if (description) plain.description = description
  if (properties)
    plain.properties = Object.fromEntries(
      Object.entries(properties).map(([name, property]) => [
        name,
        simplify(property as JsonSchema),
      ]),
    )
  if (required?.length) plain.required = required
  if (items) plain.items = simplify(items as JsonSchema)
  if (anyOf) plain.oneOf = anyOf.map((option) => simplify(option as JsonSchema))
  if (choices) plain.enum = choices as string[]
  return plain
}
