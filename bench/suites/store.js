// A store after many edits, beside an empty one. Takes the number of edits.
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { scratchFolder } from '../../test/support/scratch.js'
import { corpusFolder, sourceLines } from '../corpus.js'
import { printTable, sideBySide } from '../measure.js'

const FILE_COUNT = 200

export async function run([given = '5000']) {
  const editCount = Number(given)
  const text = sourceLines(corpusFolder(), 200).join('\n')
  const [full, empty] = [0, 1].map(() => new Project(text))
  for (let number = 0; number < editCount; number++)
    await full.edit(`session ${Math.floor(number / 500)}`, number % FILE_COUNT)
  await full.close()
  const megabytes =
    readdirSync(full.stateDir, { recursive: true }).reduce(
      (sum, name) => sum + statSync(join(full.stateDir, name)).size,
      0,
    ) / 1e6

  const cases = {
    'open, read and close': (project) => () =>
      project.call('last', 'read', { file_path: '0.txt' }).then(project.close),
    read: (project) => () => project.call('last', 'read', { file_path: '0.txt' }),
    edit: (project) => () => project.edit('last', 0),
    'undo and redo': (project) => () =>
      project
        .call('last', 'undo_last_edit')
        .then(() => project.call('last', 'undo_last_edit', { redo: true })),
  }
  const rows = []
  for (const [name, work] of Object.entries(cases)) {
    const times = await sideBySide(
      { full: () => work(full), empty: () => work(empty) },
      { rounds: 61 },
    )
    rows.push([name, times.full, times.empty, times.full / times.empty])
  }
  await Promise.all([full.close(), empty.close()])
  printTable(
    `A store after ${editCount} edits (${megabytes.toFixed(0)} MB)`,
    ['', 'that store', 'an empty one', 'ratio'],
    rows,
  )
}

class Project {
  #workspace
  #counts = Array(FILE_COUNT).fill(0)

  constructor(text) {
    Object.assign(
      this,
      scratchFolder(
        Object.fromEntries(
          this.#counts.map((_, file) => [`${file}.txt`, `edits of ${file}: 0;\n${text}\n`]),
        ),
      ),
    )
  }

  async call(session, tool, callArguments) {
    this.#workspace ??= await openWorkspace({ root: this.root, stateDir: this.stateDir })
    const result = await this.#workspace.session(session).call(tool, callArguments)
    if (!result.ok && result.code !== 'NOT_READ') throw new Error(result.text)
    return result
  }

  async edit(session, file) {
    const change = {
      file_path: `${file}.txt`,
      old_string: `edits of ${file}: ${this.#counts[file]};`,
      new_string: `edits of ${file}: ${++this.#counts[file]};`,
    }
    // The first refusal shows the row, and so stands for a read.
    if (!(await this.call(session, 'edit', change)).ok) await this.call(session, 'edit', change)
  }

  close = async () => {
    await this.#workspace?.close()
    this.#workspace = undefined
  }
}
