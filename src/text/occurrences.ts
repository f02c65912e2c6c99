/** Finds a text in another in linear time. The built-in search is quadratic for a long text that nearly matches in many places. */

/** V8's search, which Node's buffers share, has its tables for 250 characters. Up to that length it is linear. */
export const MAX_PROBE_LENGTH = 200

/** The offsets of the first `most` occurrences. This is Knuth, Morris and Pratt's search, skipping ahead with the built-in one. */
export function findOccurrences(
  haystack: string,
  needle: string,
  { most, overlapping = false }: { most: number; overlapping?: boolean },
): number[] {
  const offsets: number[] = []
  if (needle === '' || needle.length > haystack.length) return offsets
  const probe = needle.slice(0, MAX_PROBE_LENGTH)
  /** For each length of the needle's start, the longest shorter start with which it also ends. */
  const borders = new Int32Array(needle.length + 1)
  const extend = (length: number, code: number) => {
    while (length > 0 && needle.charCodeAt(length) !== code) length = borders[length]!
    return needle.charCodeAt(length) === code ? length + 1 : 0
  }
  for (let length = 1; length < needle.length; length++)
    borders[length + 1] = extend(borders[length]!, needle.charCodeAt(length))

  for (let at = 0, matched = 0; at < haystack.length && offsets.length < most;) {
    if (matched > 0) matched = extend(matched, haystack.charCodeAt(at++))
    else {
      const found = haystack.indexOf(probe, at)
      if (found === -1) break
      matched = probe.length
      at = found + matched
    }
    if (matched < needle.length) continue
    offsets.push(at - matched)
    matched = overlapping ? borders[matched]! : 0
  }
  return offsets
}

export const occurs = (haystack: string, needle: string): boolean =>
  findOccurrences(haystack, needle, { most: 1 }).length > 0
