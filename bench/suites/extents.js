// Compares the lines of declarations with those that each language's own parser gives. Takes git repositories; with none, this project's own.
// It needs the parsers of the languages that it meets: python3, go, java, cargo, and Debian's librust-syn-dev and python3-clang.
import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { formatOf } from '../../src/syntax/languages.ts'
import { corpusFolder } from '../corpus.js'
import { printTable } from '../measure.js'
import { compareExtents } from '../parsers/compare.js'
import { PARSERS } from '../parsers/parsers.js'

const MAX_FILES = 300
const MIN_FILES = 10
const MAX_FILE_LENGTH = 200_000
const MAX_EXAMPLES = 8

export async function run(repositories) {
  const rows = []
  for (const repository of repositories.length > 0
    ? repositories
    : [join(import.meta.dirname, '..', '..')]) {
    const folder = corpusFolder(repository)
    for (const [format, paths] of filesByFormat(folder)) {
      if (!PARSERS[format] || paths.length < MIN_FILES) continue
      const step = Math.ceil(paths.length / MAX_FILES)
      const expected = await PARSERS[format](
        paths.filter((_, index) => index % step === 0),
        folder,
      )
      const { same, ...others } = await compareExtents(expected)
      for (const [verdict, places] of Object.entries(others))
        for (const place of places.slice(0, MAX_EXAMPLES))
          console.log(verdict, place.replace(folder, basename(repository)))
      const counts = [expected, same, ...Object.values(others)].map((list) => `${list.length}`)
      rows.push([basename(repository), format, ...counts])
    }
  }
  const header = [
    'repository',
    'language',
    'declarations',
    'same lines',
    'refused',
    'not found',
    'different',
  ]
  printTable('Extents beside those of another parser', header, rows)
}

function filesByFormat(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && formatOf(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .toSorted()
    .map((path) => ({ path, text: readFileSync(path, 'utf8') }))
    .filter(({ text }) => text.length < MAX_FILE_LENGTH && !/[\0\ufffd]/.test(text))
  const groups = Map.groupBy(files, ({ path, text }) => formatOf(path, text))
  return Array.from(groups, ([format, group]) => [format, group.map(({ path }) => path)])
}
