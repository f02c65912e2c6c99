// Backstory beside a bare `git blame -w -M`, with a short journal and a long one, and what recording adds to an edit.
// `npm run bench -- backstory [REPOSITORY]`. Without one it makes a history of its own.
import { execFile, execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { temporaryFolder } from '../../harness/driver/home.js'
import { recordLines } from '../../src/backstory/lines/record.ts'
import { saveOrigin } from '../../src/backstory/prompts/origins.ts'
import { ChangeSet } from '../../src/change/change-set.ts'
import { History } from '../../src/history/history.ts'
import { RevisionBuilder } from '../../src/text/builder.ts'
import { Content } from '../../src/text/content.ts'
import { openContext } from '../../src/hosts/library/context.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { seeded } from '../../test/support/random.js'
import { median, printTable, sideBySide } from '../measure.js'

const COMMITS = 10_500
const JOURNAL_CHANGES = 100_000
/** This many of them are in the very file that is asked about. */
const CHANGES_IN_FILE = 5000
const ROUNDS = { rounds: 7, warmUps: 1 }

const git = (folder, words, input) =>
  execFileSync('git', ['-C', folder, ...words], {
    input,
    encoding: 'utf8',
    maxBuffer: 1 << 30,
    stdio: 'pipe',
  })
const runGit = (folder, words) =>
  promisify(execFile)('git', ['-C', folder, ...words], { maxBuffer: 1 << 30 })

/** One commit in fifty changes a line of a 1,000-line file. */
function makeRepository(root) {
  const random = seeded(1)
  const lines = Array.from(
    { length: 1000 },
    (_, index) => `export const value${index} = compute(${index})\n`,
  )
  const data = (text) => `data ${text.length}\n${text}\n`
  const commits = Array.from({ length: COMMITS }, (_, number) => {
    if (number % 50 === 0)
      lines[random.below(lines.length)] = `export const changed${number} = compute(${number})\n`
    const [path, text] =
      number % 50 === 0
        ? ['src/main.js', lines.join('')]
        : [`other/${number % 40}.txt`, `${number}\n`]
    return `commit refs/heads/main\ncommitter Sample <sample@example.test> ${1_700_000_000 + number} +0000\n${data(`Change ${number}\n\nFor #${number}.`)}M 644 inline ${path}\n${data(text)}`
  })
  git(root, ['init', '-q', '-b', 'main'])
  git(root, ['fast-import', '--quiet'], commits.join(''))
  git(root, ['checkout', '-q', 'main'])
  return 'src/main.js'
}

/** The source file of at least 400 lines that recent commits changed most often. */
function cloneRepository(root, source) {
  git(root, ['clone', '-q', '--shared', source, '.'])
  const names = git(root, ['log', '-500', '--no-merges', '--format=', '--name-only'])
    .split('\n')
    .filter((name) => /\.(?:[jt]sx?|py|go|rs|c|cc|java)$/.test(name))
  const present = new Set(git(root, ['ls-files']).split('\n'))
  const busiest = [...Map.groupBy(names, (name) => name)]
    .toSorted((left, right) => right[1].length - left[1].length)
    .map(([name]) => name)
  return busiest.find(
    (name) => present.has(name) && readFileSync(join(root, name), 'utf8').split('\n').length > 400,
  )
}

function replaceLine(content, line, text) {
  const builder = new RevisionBuilder(content)
  builder.keep(0, line)
  builder.add(Buffer.from(`${text}\n`), 1, 1)
  builder.keep(line + 1, content.lineCount)
  return builder.finish()
}

/** Journals a one-line change as a tool would, without writing the file. Returns the new content, and the time spent on its provenance. */
async function journal(site, path, content, line, turn) {
  const { content: after, lineMap } = replaceLine(
    content,
    line,
    `// written in turn ${turn}, at line ${line}, over ${content.digest.slice(0, 8)}`,
  )
  const state = { path, kind: 'file', mode: 0o644 }
  const plan = {
    changes: new ChangeSet([
      { from: { ...state, content }, to: { ...state, content: after }, lines: lineMap },
    ]),
  }
  // An edit has these already, for its anchors.
  void [after.digest, after.fingerprints]
  const author = { session: 'bench', turn: { turn, prompt: `Request ${turn}` }, tool: 'edit' }
  const history = new History(site.store)
  const id = await history.begin({ ...author, turn }, plan, '', {
    makeFolders: [],
    pruneFolders: [],
  })
  const start = performance.now()
  await site.store.longTransaction(() =>
    recordLines(site, { id, origin: saveOrigin(site, author, id) }, plan.changes, () => undefined),
  )
  const time = performance.now() - start
  history.finish(id, 'done')
  return { content: after, time }
}

/** Both journals end in the same file, so that git has the same work. Returns the median time of recording the last changes. */
async function fillJournal(root, stateDir, name, original, { changes, inFile }) {
  const site = openContext({ root, stateDir })
  const { store } = site
  const times = []
  let content = original
  const fill = async () => {
    const small = new Content(Buffer.from('one\ntwo\nthree\n'))
    const others = Array.from({ length: 500 }, () => small)
    for (let number = 0; number < changes - inFile; number++) {
      others[number % 500] = (
        await journal(
          site,
          join(root, `filler-${number % 500}`),
          others[number % 500],
          number % 3,
          number >> 10,
        )
      ).content
    }
    for (let number = 0; number < inFile - 20; number++)
      content = (await journal(site, join(root, name), content, number % 400, number >> 5)).content
    content = original
    for (let number = 0; number < 20; number++) {
      const result = await journal(
        site,
        join(root, name),
        content,
        5 + 20 * number,
        1000 + (number >> 2),
      )
      content = result.content
      times.push(result.time)
    }
  }
  await store.exclusive(fill, console.error)
  await store.close()
  return { content, recording: median(times) }
}

export async function run([source]) {
  const root = temporaryFolder('bench')
  const name = source ? cloneRepository(root, source) : makeRepository(root)
  const original = new Content(readFileSync(join(root, name)))
  const rows = []
  const recordings = []
  for (const size of [
    { changes: 20, inFile: 20 },
    { changes: JOURNAL_CHANGES, inFile: CHANGES_IN_FILE },
  ]) {
    const stateDir = temporaryFolder('state')
    const { content, recording } = await fillJournal(root, stateDir, name, original, size)
    recordings.push([String(size.changes), recording])
    for (const endLine of [10, 400]) {
      let workspace
      const ask = async () => {
        const result = await workspace
          .session('bench')
          .call('backstory', { path: name, line: 1, endLine })
        if (!result.ok || !result.value.lines[0].commit || !result.value.lines[5].origin)
          throw new Error(result.text)
      }
      const reopen = async (round) => {
        await workspace?.close()
        // Someone has just added a line, so no stored version is the file, and every origin must be traced.
        writeFileSync(
          join(root, name),
          Buffer.concat([content.bytes, Buffer.from(`// by hand ${endLine} ${round}\n`)]),
        )
        workspace = await openWorkspace({ root, stateDir })
        await workspace.session('bench').call('read', { file_path: name, limit: 1 })
        return ask
      }
      const { blame, first } = await sideBySide(
        {
          blame: () => () => runGit(root, ['blame', '-w', '-M', '-L', `1,${endLine}`, '--', name]),
          first: reopen,
        },
        ROUNDS,
      )
      const { repeated } = await sideBySide({ repeated: () => ask })
      await workspace.close()
      rows.push([String(size.changes), String(endLine), blame, first, 1.25 * blame + 10, repeated])
    }
  }
  const title = `Backstory of ${name} (${original.lineCount} lines) in ${git(root, ['rev-list', '--count', 'HEAD']).trim()} commits`
  printTable(
    title,
    [
      'changes in the journal',
      'lines',
      'git blame -w -M',
      'first query',
      'its target',
      'repeated query',
    ],
    rows,
  )
  printTable(
    'Recording the provenance of a one-line edit in that file',
    ['changes in the journal', 'time'],
    recordings,
  )
}
