// Expresses a real change to one file as tool arguments, the way a careful model would.
import { indentUnit } from '../src/edit/indent.ts'
import { Content } from '../src/text/content.ts'
import { Document } from '../src/text/document.ts'

/** A copied run has to save more than its item costs. */
const MIN_COPY_LENGTH = 80
const MAX_CANDIDATES = 20

/** One built-in call a hunk: whole lines, with just enough neighbours to be unique. Hunks are `{ from, to, lines }`. */
export function asBuiltInCalls(file_path, before, hunks) {
  let lines = before
  return hunks.toReversed().map((hunk) => {
    const text = lines.join('\n')
    let { from, to } = hunk
    const quote = () => lines.slice(from, to).join('\n')
    // An insertion or a deletion needs one neighbour for its line break.
    const isEnough = () =>
      to - from > (hunk.lines.length === 0 ? hunk.to - hunk.from : 0) &&
      quote() !== '' &&
      text.indexOf(quote()) === text.lastIndexOf(quote())
    for (let step = 0; !isEnough() && to - from < lines.length; step++) {
      if (from > 0 && (step % 2 === 0 || to === lines.length)) from--
      else to++
    }
    const call = {
      file_path,
      old_string: quote(),
      new_string: [
        ...lines.slice(from, hunk.from),
        ...hunk.lines,
        ...lines.slice(hunk.to, to),
      ].join('\n'),
    }
    lines = lines.toSpliced(hunk.from, hunk.to - hunk.from, ...hunk.lines)
    return call
  })
}

/** One `edits` list for all hunks. With `reuse`, lines that the file already has are moved, copied or indented. */
export async function asEdits(before, anchors, hunks, reuse) {
  const document = await Document.open('', new Content(Buffer.from(`${before.join('\n')}\n`)))
  const range = (from, to) =>
    to - from === 1 ? anchors[from] : `${anchors[from]}-${anchors[to - 1]}`
  const places = Map.groupBy(before.keys(), (index) => before[index].trim())
  const edits = hunks.flatMap(({ from, to, lines }) => {
    const destination = to > 0 ? { after: anchors[to - 1] } : { before: anchors[0] }
    const parts = reuse
      ? partsOf(lines, before, places, indentUnit(document, from))
      : lines.length > 0
        ? [{ lines }]
        : []
    const items = parts.map((part) =>
      part.lines
        ? {
            ...destination,
            text:
              part.lines.join('\n') +
              (part.lines.length > 1 && part.lines.at(-1) === '' ? '\n' : ''),
          }
        : {
            copy: range(part.from, part.to),
            ...destination,
            ...(part.indent && { indent: part.indent }),
          },
    )
    if (from === to) return items
    if (items[0]?.text !== undefined)
      return [{ replace: range(from, to), text: items[0].text }, ...items.slice(1)]
    if (items[0]?.copy === range(from, to) && items[0].indent)
      return [{ indent: items[0].indent, in: items[0].copy }, ...items.slice(1)]
    return [{ delete: range(from, to) }, ...items]
  })
  for (const [index, { copy, ...rest }] of edits.entries()) {
    const deletion = copy ? edits.findIndex((item) => item.delete === copy) : -1
    if (deletion !== -1) [edits[index], edits[deletion]] = [{ move: copy, ...rest }, {}]
  }
  return edits.filter((item) => Object.keys(item).length > 0)
}

/** Splits new lines into typed runs, and runs of old lines shifted by whole levels. */
function partsOf(lines, before, places, unit) {
  const parts = []
  for (let at = 0; at < lines.length;) {
    const runs = (places.get(lines[at].trim()) ?? []).slice(0, MAX_CANDIDATES).map((from) => {
      const indent = Math.trunc((lines[at].length - before[from].length) / unit.length)
      const pad = unit.repeat(Math.abs(indent))
      const matches = (line, old) =>
        old.trim() === '' ? line === old : indent >= 0 ? line === pad + old : pad + line === old
      let count = 0
      while (
        at + count < lines.length &&
        from + count < before.length &&
        matches(lines[at + count], before[from + count])
      )
        count++
      return { from, to: from + count, indent }
    })
    const best = runs.toSorted((left, right) => right.to - right.from - (left.to - left.from))[0]
    if (
      best &&
      before
        .slice(best.from, best.to)
        .map((line) => line.trim())
        .join('').length >= MIN_COPY_LENGTH
    ) {
      parts.push(best)
      at += best.to - best.from
    } else if (parts.at(-1)?.lines) parts.at(-1).lines.push(lines[at++])
    else parts.push({ lines: [lines[at++]] })
  }
  return parts
}
