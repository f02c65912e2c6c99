/** The items of `edits`: their schema, and what each combination of fields means. */
import * as v from 'valibot'
import type { RangeReference } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import { isName } from '../syntax/names.ts'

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
  lines: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  create: text,
  rename: text,
  remove: text,
  to: text,
  from_path: text,
  file_path: text,
})

export type Item = v.InferOutput<typeof itemSchema>

export interface Destination {
  readonly side: 'after' | 'before'
  /** An anchor, a name, or "$" for the end of the file. */
  readonly place: string
}

/** `path` is the file that changes, as the model named it. `unseen` is the item's `lines`. */
export type Operation = { readonly path: string } & (
  | { readonly kind: 'replace'; range: RangeReference; text: string; unseen: number | undefined }
  | { readonly kind: 'delete'; ranges: RangeReference[]; unseen: number | undefined }
  | { readonly kind: 'insert'; destination: Destination; text: string }
  | {
      readonly kind: 'move' | 'copy'
      ranges: RangeReference[]
      destination: Destination
      fromPath: string
      levels: number | undefined
    }
  | { readonly kind: 'indent'; range: RangeReference; levels: number }
  | {
      readonly kind: 'literal'
      oldText: string
      newText: string
      range: RangeReference | undefined
      all: boolean
    }
  | { readonly kind: 'create'; text: string; unseen: number | undefined }
  | { readonly kind: 'rename'; to: string }
  | { readonly kind: 'remove' }
)

export type OperationOf<Kind> = Operation & { readonly kind: Kind }

/** Refuses a field that the operation would have to ignore: the model meant something by it. */
export function interpret(item: Item, filePath: string | undefined): Operation {
  const used = new Set<string | symbol>()
  const noting = new Proxy(item, { get: (_, key) => used.add(key) && item[key as keyof Item] })
  const operation = readOperation(item, noting, filePath)
  // Models that fill in every field of a schema send "", 0 and false for those that they do not mean.
  const stray = Object.entries(item)
    .filter(([key, value]) => !used.has(key) && value)
    .filter(([key, value]) => key !== 'file_path' || value !== operation.path)
    .map(([key]) => `\`${key}\``)
  if (stray.length === 0) return operation
  const name = operation.kind === 'literal' ? 'old_string' : operation.kind
  throw new LineworkError(
    'BAD_ARGUMENTS',
    `${stray.join(' and ')} cannot go with ${name}. Drop it, or make it an item of its own.`,
  )
}

/** `item` is for looking. A field that is read from `take` counts as used. */
function readOperation(item: Item, take: Item, filePath: string | undefined): Operation {
  const ownPath = () => need(take.file_path || filePath || undefined, '`file_path` is missing.')
  const newText = () => (item.text === undefined ? take.new_string : take.text)
  const side = item.before && !item.after ? 'before' : 'after'

  if (item.old_string) {
    const given = item.new_string === undefined ? take.text : take.new_string
    return {
      kind: 'literal',
      path: ownPath(),
      oldText: take.old_string!,
      newText: need(given, '`old_string` needs `new_string`; "" deletes the match.'),
      range: take.in || undefined,
      all: take.replace_all ?? false,
    }
  }
  if (item.replace) {
    const given = need(newText(), '`replace` needs `text`. To remove lines use `delete`.')
    const unseen = take.lines
    return { kind: 'replace', path: ownPath(), range: take.replace!, text: given, unseen }
  }
  if (item.delete)
    return { kind: 'delete', path: ownPath(), ranges: eachOf(take.delete!), unseen: take.lines }
  if (item.move || item.copy) {
    const kind = item.move ? 'move' : 'copy'
    const { to, from_path: fromPath, indent: levels } = take
    const place = need(
      take[side] || (to || fromPath ? '$' : undefined),
      `\`${kind}\` needs \`after\` or \`before\`, or \`to\` with another file.`,
    )
    return {
      kind,
      path: to || ownPath(),
      fromPath: fromPath || ownPath(),
      ranges: eachOf(take[kind]!),
      destination: { side, place },
      levels,
    }
  }
  if (item[side]) {
    const given = need(newText(), 'An insert needs `text`.')
    const destination = { side, place: take[side]! } as const
    return { kind: 'insert', path: ownPath(), destination, text: given }
  }
  if (item.create) {
    const given = need(newText(), '`create` needs `text`; "" makes an empty file.')
    return { kind: 'create', path: take.create!, text: given, unseen: take.lines }
  }
  if (item.rename) {
    const to = need(take.to || undefined, '`rename` needs `to` with the new path.')
    return { kind: 'rename', path: take.rename!, to }
  }
  if (item.remove) return { kind: 'remove', path: take.remove! }
  if (item.indent !== undefined) {
    const within = need(take.in || undefined, '`indent` needs `in` with a range.')
    return { kind: 'indent', path: ownPath(), levels: take.indent!, range: within }
  }
  throw new LineworkError(
    'BAD_ARGUMENTS',
    item.old_string === ''
      ? '`old_string` is empty. To add text use `after` or `before`; for a new file, `create`.'
      : 'An edit needs one of replace, after, before, delete, move, copy, indent, old_string, create, rename or remove.',
  )
}

function need<Value>(value: Value | undefined, message: string): Value {
  if (value === undefined) throw new LineworkError('BAD_ARGUMENTS', message)
  return value
}

/** A list of names means each of them, and nothing in between. The schema shows a string, so "@a,@b" is one too. */
function eachOf(reference: RangeReference): RangeReference[] {
  const parts = typeof reference === 'string' ? reference.split(/, ?(?=@)/) : reference
  return parts.length > 0 && parts.every(isName) ? [...parts] : [reference]
}

/** Lines joined by `\n`. One final `\n` is ignored, so "" is one empty line. */
export function splitText(joined: string): string[] {
  return joined.replace(/\r?\n$/, '').split(/\r?\n/)
}
