/** The items of `edits`: their schema, and what each combination of fields means. */
import * as v from 'valibot'
import type { RangeReference } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'

const MAX_LEVELS = 64
const range = v.optional(v.union([v.string(), v.array(v.string())]))
const text = v.optional(v.string())

export const itemSchema = v.strictObject({
  replace: range,
  delete: range,
  move: range,
  copy: range,
  in: range,
  after: text,
  before: text,
  text,
  indent: v.optional(
    v.pipe(v.number(), v.integer(), v.minValue(-MAX_LEVELS), v.maxValue(MAX_LEVELS)),
  ),
  old_string: text,
  new_string: text,
  replace_all: v.optional(v.boolean()),
  from_path: text,
  file_path: text,
})

export type Item = v.InferOutput<typeof itemSchema>

export interface Destination {
  readonly side: 'after' | 'before'
  readonly anchor: string
}

export type Operation =
  | { readonly kind: 'replace'; readonly range: RangeReference; readonly text: string }
  | { readonly kind: 'delete'; readonly range: RangeReference }
  | { readonly kind: 'insert'; readonly destination: Destination; readonly text: string }
  | {
      readonly kind: 'move' | 'copy'
      readonly range: RangeReference
      readonly destination: Destination
      readonly fromPath: string | undefined
      readonly levels: number
    }
  | { readonly kind: 'indent'; readonly range: RangeReference; readonly levels: number }
  | {
      readonly kind: 'literal'
      readonly oldText: string
      readonly newText: string
      readonly range: RangeReference | undefined
      readonly all: boolean
    }

/** Refuses a field that the operation would have to ignore: the model meant something by it. */
export function interpret(item: Item): Operation {
  const used = new Set<string>(['file_path'])
  const take = <Key extends keyof Item>(key: Key): Item[Key] => (used.add(key), item[key])
  const need = <Value>(value: Value | undefined, message: string): Value => {
    if (value === undefined) throw new LineworkError('BAD_ARGUMENTS', message)
    return value
  }
  const destination = (verb: string): Destination => {
    const side = item.after ? 'after' : 'before'
    return {
      side,
      anchor: need(
        take(side) || undefined,
        `${verb} needs \`after\` or \`before\` with an anchor.`,
      ),
    }
  }
  const either = (first: 'text' | 'new_string', second: 'text' | 'new_string') =>
    item[first] === undefined ? take(second) : take(first)

  const operation = ((): Operation => {
    if (item.old_string) {
      const newText = need(
        either('new_string', 'text'),
        '`old_string` needs `new_string`; "" deletes the match.',
      )
      return {
        kind: 'literal',
        oldText: take('old_string')!,
        newText,
        range: take('in') || undefined,
        all: take('replace_all') ?? false,
      }
    }
    if (item.replace)
      return {
        kind: 'replace',
        range: take('replace')!,
        text: need(
          either('text', 'new_string'),
          '`replace` needs `text`. To remove lines use `delete`.',
        ),
      }
    if (item.delete) return { kind: 'delete', range: take('delete')! }
    for (const kind of ['move', 'copy'] as const) {
      if (item[kind])
        return {
          kind,
          range: take(kind)!,
          destination: destination(`\`${kind}\``),
          fromPath: take('from_path') || undefined,
          levels: take('indent') ?? 0,
        }
    }
    if (item.after || item.before)
      return {
        kind: 'insert',
        destination: destination('An insert'),
        text: need(either('text', 'new_string'), 'An insert needs `text`.'),
      }
    if (item.indent !== undefined)
      return {
        kind: 'indent',
        levels: take('indent')!,
        range: need(take('in') || undefined, '`indent` needs `in` with a range.'),
      }
    const problem =
      item.old_string === ''
        ? '`old_string` is empty. To add text use `after` or `before`; to create a file use write.'
        : undefined
    throw new LineworkError(
      'BAD_ARGUMENTS',
      problem ??
        'An edit needs one of replace, after, before, delete, move, copy, indent or old_string.',
    )
  })()

  // Models that fill in every field of a schema send "", 0 and false for those that they do not mean.
  const stray = Object.entries(item)
    .filter(([key, value]) => !used.has(key) && value)
    .map(([key]) => `\`${key}\``)
  if (stray.length > 0) {
    const name = operation.kind === 'literal' ? 'old_string' : operation.kind
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${stray.join(' and ')} cannot go with ${name}. Drop it, or make it an item of its own.`,
    )
  }
  return operation
}

/** Lines joined by `\n`. One final `\n` is ignored, so "" is one empty line. */
export function splitText(joined: string): string[] {
  return joined.replace(/\r?\n$/, '').split(/\r?\n/)
}
