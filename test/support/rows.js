import assert from 'node:assert/strict'

/** The anchored rows in a result's text, read as a model reads them. */
export function rowsIn(text) {
  return [...text.matchAll(/(?<=^|\n)([A-Za-z0-9]{2,})\|([^\n]*)/g)].map(([, anchor, line]) => ({
    anchor,
    line,
  }))
}

/** The anchor of the row that reads `line`, or of the `index`-th such row. */
export function anchorOf(result, line, index = 0) {
  const row = rowsIn(result.text).filter((candidate) => candidate.line === line)[index]
  assert.ok(row, `no row reads ${JSON.stringify(line)} in:\n${result.text}`)
  return row.anchor
}
