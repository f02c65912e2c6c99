import * as v from 'valibot'
import type { FileChange } from '../change/file-change.ts'
import type { Placement } from '../edit/draft.ts'
import type { Plan } from '../history/plan.ts'
import type { Settings } from '../settings.ts'
import type { Call } from './call.ts'
import type { OpenFiles } from './open-files.ts'

export type ObjectSchema = v.ObjectSchema<v.ObjectEntries, undefined>

/** A plan, with what the tool adds to the report of it. */
export interface ToolPlan<Value = object> extends Plan {
  readonly value?: Partial<Value>
  /** The model sent each file whole, so it knows every line. */
  readonly isWholeText?: boolean
  /** By each file's new path, what each item did there. Without it, all new lines count as typed, and are shown. */
  readonly placements?: ReadonlyMap<string, readonly Placement[]>
  /** The result shows new rows without the old ones and the context. */
  readonly isBrief?: boolean
  /** By a notebook's path, the change to its cells, which a model is shown in place of the JSON's. */
  readonly shownAs?: ReadonlyMap<string, FileChange>
  /** Only layout changes, so no line becomes the turn's. */
  readonly isFormatting?: boolean
  /** The caller chose the new names, so one that only looks like a name on disk is a slip. An undo or a git patch restores any name. */
  readonly choosesNames?: boolean
  /** The tool has checked the syntax of its results already. */
  readonly isParsed?: boolean
  /** Further notes for the result, which can only be worked out once the files have changed. */
  readonly followUp?: () => Promise<void>
}

/** Runs under the store's lock, so it must be quick. */
export type PlanStep<Value = object> = (openFiles: OpenFiles) => Promise<ToolPlan<Value>>

/** Something that `execute` can run. It answers a question or plans a change, and never writes. */
export interface Action<Args, Value extends object> {
  readonly name: string
  query?(args: Args, call: Call): Promise<Value>
  /** Does the slow work that needs no lock, such as parsing, and gives the step that finishes the plan. */
  plan?(args: Args, call: Call): PlanStep<Value> | Promise<PlanStep<Value>>
  /** For one that has both: whether this call is a query. It may be given the arguments unchecked. */
  onlyReads?(given: unknown): boolean
  isDryRun?(args: Args): boolean
}

/** A tool, defined once for every front end. Its descriptions are read by a model on every request: keep them short. */
export interface Tool<
  Parameters extends ObjectSchema = ObjectSchema,
  Value extends ObjectSchema = ObjectSchema,
> extends Action<v.InferOutput<Parameters>, v.InferOutput<Value>> {
  /** The `tools` setting that switches it. */
  readonly group: keyof Settings['tools']
  /** Whether it can change files. Its value is then a `ChangeReport`, with optional fields added at most. */
  readonly writes: boolean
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
  /** Whether this call parses files before it takes the lock. Such calls take turns, since each write would spoil the others' plans. */
  takesTurns?(args: v.InferOutput<Parameters>): boolean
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
