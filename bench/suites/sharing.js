// What 10,000 git notes add to a first backstory query, with 10 of them on the file that is asked about, and with all of them.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { hashLines } from '../../src/backstory/lines/line-hashes.ts'
import { encodeNote, NOTES_REF } from '../../src/backstory/share/note.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { addNotes } from '../../src/system/git/notes.ts'
import { Content } from '../../src/text/content.ts'
import { commitAll } from '../../test/support/git.js'
import { printTable, sideBySide } from '../measure.js'

const NOTES = 10_000
const LINES = Array.from({ length: 400 }, (_, line) => `export const value${line} = f(${line})\n`)

/** Each note is of another version of the file, which differs from today's in three lines. */
function noteOf(number, path) {
  const lines = LINES.map((line, index) =>
    index % 133 === number % 133 ? `old(${number})\n` : line,
  )
  const first = 1 + ((number * 7) % 390)
  const date = new Date(Date.now() - number * 60_000).toISOString()
  const origins = [{ session: 's', turn: number, tool: 'edit', date, lines: [[first, first + 5]] }]
  const hashes = hashLines(new Content(Buffer.from(lines.join(''))))
  const { name, text } = encodeNote({ path, by: 'Ada', origins }, hashes, 40)
  return [name, text]
}

async function contestant(onFile) {
  const [root, stateDir] = [temporaryFolder('bench'), temporaryFolder('state')]
  writeFileSync(join(root, 'main.js'), LINES.join(''))
  commitAll(root)
  if (onFile > 0) {
    const notes = Array.from({ length: NOTES }, (_, number) =>
      noteOf(number, number < onFile ? 'main.js' : `other/${number % 1000}.js`),
    )
    await addNotes({ top: root }, NOTES_REF, new Map(notes))
    execFileSync('git', ['-C', root, 'gc', '-q'])
  }
  let workspace
  const prepare = async () => {
    await workspace?.close()
    workspace = await openWorkspace({ root, stateDir })
    const session = workspace.session('bench')
    await session.call('read', { file_path: 'main.js', limit: 1 })
    return async () => {
      const { text, value } = await session.call('backstory', { path: 'main.js' })
      if (value?.lines.some((line) => line.origin) !== onFile > 0) throw new Error(text)
    }
  }
  return { prepare, close: () => workspace.close() }
}

export async function run() {
  const all = [await contestant(0), await contestant(10), await contestant(NOTES)]
  const [none, some, every] = all.map(({ prepare }) => prepare)
  const times = await sideBySide({ none, some, every }, { rounds: 21, warmUps: 3 })
  for (const { close } of all) await close()
  printTable(
    'A first backstory query of 400 lines',
    ['no notes', '10,000 notes, 10 on the file', 'all on the file'],
    [[times.none, times.some, times.every]],
  )
}
