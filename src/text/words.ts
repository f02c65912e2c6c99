/** `count(1, 'line')` is "1 line", `count(2, 'line')` is "2 lines". */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

/** Cuts `text` to at most `length` UTF-16 units and an ellipsis, never inside a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text
  return `${text.slice(0, text.codePointAt(length - 1)! > 0xffff ? length - 1 : length)}…`
}

/** `text` with each run of blanks and line breaks as one space, cut as by `clip`. */
export const clipLine = (text: string, length: number): string =>
  clip(text.replace(/\s+/g, ' ').trim(), length)

/** The one-based label of zero-based lines `from` up to `to`: "7" or "7-9". */
export function lineLabel(from: number, to: number): string {
  return to - from <= 1 ? `${from + 1}` : `${from + 1}-${to}`
}

/** A regular expression source that matches `text` literally. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}

/** The first `max` items, then how many are left out: "a, b and 3 more". */
export function truncateList(items: readonly string[], max: number, separator = ', '): string {
  const listed = items.slice(0, max).join(separator)
  return items.length > max ? `${listed} and ${items.length - max} more` : listed
}

export function withNotes(text: string, notes: Iterable<string>): string {
  return [text, ...Array.from(notes, (note) => `Note: ${note}`)].join('\n')
}
