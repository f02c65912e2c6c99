import { readFileSync } from 'node:fs'
import { parseFile } from '../../src/syntax/declarations.ts'
import { Content } from '../../src/text/content.ts'
import { Document } from '../../src/text/document.ts'

/** Few parsers count the comments around a declaration to it, so ours may have those lines more. */
const isComments = (lines) =>
  lines
    .join('\n')
    .replace(/\/\*[^]*?\*\/|(?:\/\/|#(?![[\w])|#\w*$|^\s*#).*/gm, '')
    .trim() === ''

/** Sorts what another parser found by how our declarations compare: `same`, `refused`, `missing` or `different`. */
export async function compareExtents(expected) {
  const outcome = { same: [], refused: [], missing: [], different: [] }
  for (const [path, wanted] of Map.groupBy(expected, (each) => each.path)) {
    const document = await Document.open(path, new Content(readFileSync(path)))
    const { declarations } = await parseFile(document)
    for (const { name, first, last, body } of wanted) {
      const candidates = declarations.filter(
        (ours) => ours.name === (name ?? ours.name) && ours.line >= first - 1 && ours.line < last,
      )
      const covers = (range, [top, bottom]) =>
        range?.from < top &&
        range.to >= bottom &&
        isComments(document.lines(range.from, top - 1)) &&
        isComments(document.lines(bottom, range.to))
      const agrees = (ours) =>
        covers(ours, [first, last]) && (body.length === 0 || covers(ours.body, body))
      const ours = candidates.find(agrees) ?? candidates[0]
      const place = `${path}:${first}-${last} ${name ?? ''}`
      if (!ours) outcome.missing.push(place)
      else if (ours.isBroken) outcome.refused.push(place)
      else if (agrees(ours)) outcome.same.push(place)
      else outcome.different.push(`${place}: ours is ${ours.from + 1}-${ours.to}`)
    }
  }
  return outcome
}
