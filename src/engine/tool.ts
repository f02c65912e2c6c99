import * as v from 'valibot'
import type { Call } from './call.ts'
import type { Settings } from '../settings.ts'

export type ObjectSchema = v.ObjectSchema<v.ObjectEntries, undefined>

/** A tool, defined once for every front end. Its descriptions are read by a model on every request: keep them short. */
export interface Tool<
  Parameters extends ObjectSchema = ObjectSchema,
  Value extends ObjectSchema = ObjectSchema,
> {
  readonly name: string
  /** The `tools` setting that switches it. */
  readonly group: keyof Settings['tools']
  /** Whether it can change files. Its value is then a `ChangeReport`, with optional fields added at most. */
  readonly writes: boolean
  /** For a tool that writes only in some calls: whether this one cannot. It is given the arguments unchecked. */
  onlyReads?(given: unknown): boolean
  /** It changes no file, but stores what it is given. */
  readonly stores?: boolean
  readonly parameters: Parameters
  /** Other names that models use for a parameter, mapped to ours. */
  readonly aliases?: Readonly<Record<string, string>>
  /** What a program gets. It must be plain JSON, with no property set to undefined. */
  readonly value: Value
  describe(settings: Settings): string
  /** Advice for a host's system prompt. */
  guide?(settings: Settings): string
  /** Brings the arguments into the schema's shape, where the tool knows another plain way to say the same. */
  reshape?(given: Record<string, unknown>): Record<string, unknown>
  run(parameters: v.InferOutput<Parameters>, call: Call): Promise<v.InferOutput<Value>>
  /** The text that a model is shown, from the value alone. */
  render(value: v.InferOutput<Value>, settings: Settings): string
}

export function defineTool<Parameters extends ObjectSchema, Value extends ObjectSchema>(
  tool: Tool<Parameters, Value>,
): Tool<Parameters, Value> {
  return tool
}

/** Whether a call may change files. Arguments that are still JSON text could say anything. */
export function mayWrite(tool: Tool, given: unknown): boolean {
  return tool.writes && (typeof given === 'string' || !tool.onlyReads?.(given))
}

export function described<Schema extends v.GenericSchema>(schema: Schema, description: string) {
  return v.pipe(schema, v.description(description))
}

export const wholeNumber = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least))
