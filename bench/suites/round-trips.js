// Edits real declarations by name, there and back. Takes git repositories; `--show` prints each trip that went wrong.
import { readdirSync, readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { namedDeclarations, parse, roundTrips, withSessions } from '../../test/edit/round-trips.js'
import { seeded } from '../../test/support/random.js'
import { scratchFolder } from '../../test/support/scratch.js'
import { corpusFolder } from '../corpus.js'
import { printTable } from '../measure.js'

const EXTENSIONS = /\.(?:ts|js|py|go|rs|c|cc|java|cs|md|json|ya?ml|toml)$/
const PER_LANGUAGE = Number(process.env.DECLARATIONS ?? 250)
const PER_FILE = 6
const MAX_FILE_BYTES = 30_000
const EXPECTED = ['same', 'respaced', 'refused', 'refused on the way back', 'skipped']

export async function run(words) {
  const repositories = words.filter((word) => word !== '--show')
  const random = seeded(1)
  const folder = scratchFolder()
  const { root, stateDir } = folder
  const workspace = await openWorkspace({ root, stateDir, settings: { syntax_check: false } })
  const project = withSessions(folder, workspace)
  const paths = (repositories.length > 0 ? repositories : [undefined])
    .flatMap((repository) => filesIn(corpusFolder(repository)))
    .map((path) => ({ path, order: random.below(2 ** 30) }))
    .toSorted((left, right) => left.order - right.order)

  const rows = []
  for (const [extension, files] of Map.groupBy(paths, ({ path }) => extname(path))) {
    const outcomes = []
    let tried = 0
    for (const { path } of files) {
      if (tried >= PER_LANGUAGE) break
      const bytes = readFileSync(path)
      if (bytes.length > MAX_FILE_BYTES) continue
      const parsed = await parse(`file${extension}`, bytes).catch(() => undefined)
      const left = parsed ? namedDeclarations(parsed) : []
      project.onOutcome = (trip, outcome, name) => {
        outcomes.push(outcome)
        if (words.includes('--show') && !['same', 'skipped'].includes(outcome))
          console.log(`${outcome}: ${trip} ${name} in ${path}`)
      }
      for (let taken = 0; taken < PER_FILE && left.length > 0; taken++, tried++)
        await roundTrips(project, parsed, left.splice(random.below(left.length), 1)[0])
    }
    const counted = (wanted) => outcomes.filter(wanted).length
    rows.push([
      extension,
      tried,
      ...EXPECTED.slice(0, -1).map((kind) => counted((outcome) => outcome === kind)),
      counted((outcome) => outcome === 'parse error'),
      counted((outcome) => outcome !== 'parse error' && !EXPECTED.includes(outcome)),
    ])
  }
  await workspace.close()
  const total = rows[0].map((_, column) => rows.reduce((sum, row) => sum + row[column], 0))
  printTable(
    'Round trips by name: replace with the same text, delete and undo, move away and back (in the file, and to another)',
    [
      'files',
      'declarations',
      'same bytes',
      'only empty lines differ',
      'refused',
      'refused on the way back',
      'new parse error',
      'other',
    ],
    [...rows.toSorted(), total.with(0, 'all')].map((row) => row.map(String)),
  )
}

function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && EXTENSIONS.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .toSorted()
}
