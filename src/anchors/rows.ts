/** Rows as values, and as the text that a model is shown. */
import * as v from 'valibot'
import type { Settings } from '../settings.ts'
import { count, escapeRegExp, lineLabel } from '../text/words.ts'

/** Neighbouring rows. Parallel arrays of strings cost dsh's tool runtime a fraction of what an object for each row does. */
export const excerptSchema = v.object({
  /** The one-based number of the first line. */
  offset: v.number(),
  /** An empty anchor marks a row that was cut: it does not count as seen. */
  anchors: v.array(v.string()),
  lines: v.array(v.string()),
  /** What a change took out from above the one-based `line`. */
  removed: v.optional(
    v.array(v.object({ line: v.number(), count: v.number(), first: v.string(), last: v.string() })),
  ),
})

export type Excerpt = v.InferOutput<typeof excerptSchema>
export type RowStyle = Pick<Settings, 'separator' | 'line_numbers'>

const MARK_EVERY = 50

/** Each run opens with `path:range`. With `pathOnce`, for results of many short runs, later ones give only `:range`. */
export function renderExcerpts(
  path: string,
  excerpts: readonly Excerpt[],
  style: RowStyle,
  pathOnce = false,
): string {
  return excerpts
    .map(
      (excerpt, index) =>
        `${pathOnce && index > 0 ? '' : path}:${rangeOf(excerpt)}\n${renderRows(excerpt, style)}`,
    )
    .join('\n')
}

/** Matches what stands before a row's text. Its group is the anchor. */
export function rowPrefix(separator: string): RegExp {
  return new RegExp(`^(?:\\d+:)?([A-Za-z0-9]{2,6})${escapeRegExp(separator)}`)
}

export function rangeOf({ offset, lines }: Excerpt): string {
  return lineLabel(offset - 1, offset - 1 + lines.length)
}

export function renderRows(
  { offset, anchors, lines, removed = [] }: Excerpt,
  { separator, line_numbers }: RowStyle,
): string {
  const rows: string[] = []
  const marksLines = !line_numbers && lines.length > MARK_EVERY
  let nextRemoved = 0
  for (let index = 0; index <= lines.length; index++) {
    const number = offset + index
    for (; removed[nextRemoved]?.line === number; nextRemoved++) {
      const gone = removed[nextRemoved]!
      rows.push(`-${separator}${gone.first}`)
      if (gone.count > 2) rows.push(`- (${count(gone.count - 2, 'more line')})`)
      if (gone.count > 1) rows.push(`-${separator}${gone.last}`)
    }
    if (index === lines.length) break
    if (marksLines && index > 0 && number % MARK_EVERY === 0) rows.push(`:${number}`)
    const label = anchors[index]
      ? `${line_numbers ? `${number}:` : ''}${anchors[index]}`
      : `(line ${number}, cut)`
    rows.push(label + separator + lines[index])
  }
  return rows.join('\n')
}
