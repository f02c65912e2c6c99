// What recording adds to a command, beside a shadow git repository that is snapshotted before and after. Takes numbers of files.
import { execFileSync, spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import {
  appendFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { LINEWORK } from '../../test/support/cli.js'
import { git } from '../../test/support/git.js'
import { scratchFolder } from '../../test/support/scratch.js'
import { corpusFolder, sourceLines } from '../corpus.js'
import { printTable, sideBySide } from '../measure.js'

const FILES_IN_FOLDER = 12
const LINES_IN_FILE = 100
const MANY = 5000
/** A watcher hears nothing of a write through a memory map, so a process that then ends has to check each name twice. */
const RUN_FLOOR = `const { lstatSync, readFileSync } = require('node:fs')
const names = readFileSync(process.argv[2], 'utf8').split('\\n')
for (const name of names) lstatSync(name)
require('node:child_process').spawnSync('sh', ['-c', process.argv[3]])
for (const name of names) lstatSync(name)`

export async function run(words) {
  const lines = sourceLines(corpusFolder(), 100_000)
  for (const count of words.length > 0 ? words.map(Number) : [7400, 60_000])
    await measure(count, lines)
}

async function measure(count, lines) {
  const project = scratchFolder()
  const names = Array.from({ length: count }, (_, index) => {
    const folder = Math.floor(index / FILES_IN_FOLDER)
    const name = `${Math.floor(folder / 50)}/${folder}/${index}.js`
    const start = (index * 37) % (lines.length - LINES_IN_FILE)
    project.put(name, `// ${index}\n${lines.slice(start, start + LINES_IN_FILE).join('\n')}\n`)
    return name
  })
  git(project.root, 'init')
  git(project.root, 'config', 'gc.auto', '0')
  git(project.root, 'add', '-A')
  git(project.root, 'commit', '--quiet', '-m', 'Start')
  // Git reads a file again for as long as it is no older than the index.
  await setTimeout(2000)

  let edits = 0
  const change = (amount) => () => {
    for (const name of names.slice(0, amount))
      appendFileSync(project.path(name), `// edit ${++edits}\n`)
  }
  const shadowIn = (folder) => {
    const env = { ...process.env, GIT_DIR: join(project.base, folder), GIT_WORK_TREE: project.root }
    const inShadow = (...args) =>
      execFileSync('git', args, { cwd: project.root, env, stdio: 'pipe' })
    inShadow('init')
    const snapshot = () => (inShadow('add', '-A'), inShadow('write-tree'))
    return (work) => (snapshot(), work(), snapshot())
  }
  const lineworkIn = async (folder) => {
    const workspace = await openWorkspace({
      root: project.root,
      stateDir: join(project.base, folder),
    })
    const observe = async (work, expected) => {
      const { value } = await workspace.session('bench').observe({ command: 'change files' }, work)
      if (value.files.length !== expected || value.missed.length > 0)
        throw new Error(JSON.stringify(value))
    }
    return { observe, close: workspace.close }
  }
  const copies = new DatabaseSync(join(project.base, 'floor.db'))
  copies.exec(
    'PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE copies (name, mode, digest, bytes)',
  )
  const storeEach = (changed) => {
    const insert = copies.prepare('INSERT INTO copies VALUES (?, ?, ?, ?)')
    copies.exec('BEGIN')
    for (const name of changed) {
      const path = project.path(name)
      const bytes = readFileSync(path)
      insert.run(name, lstatSync(path).mode, hash('sha256', bytes), bytes)
    }
    copies.exec('COMMIT')
  }
  const rows = []
  /** `alone` is the command with no recording, which is taken off. */
  const compare = async (label, contenders, options) => {
    const { shadow, linework, floor, alone = 0 } = await sideBySide(contenders, options)
    const row = (name, time) => [
      name,
      shadow - alone,
      time - alone,
      (time - alone) / (shadow - alone),
    ]
    rows.push(row(label, linework))
    if (floor) rows.push(row(`its floor: ${options.floor}`, floor))
  }

  let own
  let shadow
  const reopen = (folder) => async () => {
    await own?.close()
    own = await lineworkIn(folder)
    return () => own.observe(change(1), 1)
  }
  await compare(
    'the first command in a project',
    {
      shadow: (round) => ((shadow = shadowIn(`shadow-${round}`)), () => shadow(change(1))),
      linework: (round) => reopen(`state-${round}`)(),
    },
    { rounds: 3, warmUps: 0 },
  )
  const megabytes = ['shadow-2', 'state-2'].map(
    (folder) => sizeOf(join(project.base, folder)) / 1e6,
  )
  await compare(
    'the first command of a later process',
    { shadow: () => () => shadow(change(1)), linework: reopen('state-2') },
    { rounds: 7 },
  )
  for (const [label, amount, rounds] of [
    ['nothing changes', 0, 15],
    ['one file', 1, 15],
    [`${MANY} files`, Math.min(MANY, count), 3],
  ]) {
    // Each first catches up with what the other's command changed, as it would have done while a person worked.
    const contenders = {
      shadow: () => (shadow(change(0)), () => shadow(change(amount))),
      linework: async () => (
        await own.observe(change(0), 0),
        () => own.observe(change(amount), amount)
      ),
    }
    const alone = () => change(amount)
    if (amount > 1)
      contenders.floor = () => () => (change(amount)(), storeEach(names.slice(0, amount)))
    await compare(
      label,
      { ...contenders, alone },
      { rounds, warmUps: 1, floor: 'stat, read, hash and store each' },
    )
  }
  await own.close()
  copies.close()

  const [floorScript, list] = ['floor.cjs', 'names'].map((name) => join(project.base, name))
  writeFileSync(floorScript, RUN_FLOOR)
  writeFileSync(list, [...names, ...new Set(names.map((name) => dirname(name)))].join('\n'))
  const env = { ...process.env, LINEWORK_HOME: join(project.base, 'state-2') }
  const start =
    (program, ...args) =>
    () =>
      spawnSync(program, args, { cwd: project.root, env })
  for (const [label, script] of [
    ['nothing changes', 'true'],
    ['one file', `echo more >> ${names[0]}`],
  ]) {
    await compare(
      `\`linework run\`: ${label}`,
      {
        shadow: () => () => shadow(start('sh', '-c', script)),
        linework: () => start(process.execPath, LINEWORK, 'run', '--', 'sh', '-c', script),
        alone: () => start('sh', '-c', script),
        ...(script === 'true' && {
          floor: () => start(process.execPath, floorScript, list, script),
        }),
      },
      { floor: "Node's start, and two stats of each name on one thread" },
    )
  }
  const { node } = await sideBySide({ node: () => start(process.execPath, '-e', '0') })
  rows.push(
    ['of that, starting Node', '', node, ''],
    ['MB on disk after the first command', ...megabytes, megabytes[1] / megabytes[0]],
  )
  printTable(
    `Added to a command, in a repository of ${count} files`,
    ['', 'shadow git', 'Linework', 'ratio'],
    rows,
  )
}

function sizeOf(folder) {
  return readdirSync(folder, { recursive: true }).reduce(
    (sum, name) => sum + statSync(join(folder, name)).blocks * 512,
    0,
  )
}
