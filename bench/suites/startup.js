// What each front end adds before the work begins: a CLI process, loading the plugin into dsh, a trip through MCP.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { pluginRow, runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { eventsOf } from '../../test/agents/events.js'
import { environmentFor, LINEWORK } from '../../test/support/cli.js'
import { connectMcp } from '../../test/support/mcp.js'
import { scratchFolder } from '../../test/support/scratch.js'
import { median, printTable, sideBySide } from '../measure.js'

const SOURCE = `let count = 0\n${Array.from({ length: 199 }, (_, index) => `export const value${index} = ${index}\n`).join('')}`
/** The built-in modules that any call needs, and one small commit. */
const FLOOR = `const database = new (require('node:sqlite').DatabaseSync)('../floor.db')
database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS t (a); INSERT INTO t VALUES (1)')
database.close()
console.log(require('node:crypto').hash('sha256', require('node:fs').readFileSync('small.txt')))`
const project = () => scratchFolder({ 'small.txt': SOURCE, 'small.ts': SOURCE })
const editIn = (file_path, round) => ({
  file_path,
  old_string: `count = ${round}\n`,
  new_string: `count = ${round + 1}\n`,
})

export async function run() {
  await commandLine()
  await hooks()
  await overMcp()
  await pluginLoad()
}

async function commandLine() {
  const folder = project()
  const node = (...words) =>
    execFileSync(process.execPath, words, { cwd: folder.root, env: environmentFor(folder) })
  const command =
    (...words) =>
    () =>
    () =>
      node(LINEWORK, ...words)
  const edit = (name) => (round) => () =>
    node(LINEWORK, 'call', 'edit', JSON.stringify(editIn(name, round)))
  folder.put('empty.cjs', '')
  folder.put('floor.cjs', FLOOR)
  for (const name of ['small.txt', 'small.ts']) node(LINEWORK, 'read', name)
  const times = await sideBySide(
    {
      'bare Node': () => () => node('empty.cjs'),
      'floor: Node that hashes, opens SQLite and prints': () => () =>
        node('--no-warnings', 'floor.cjs'),
      '`--version`': command('--version'),
      '`read`': command('read', 'small.txt'),
      '`grep`': command('grep', 'value17 ', 'small.txt'),
      '`call edit`': edit('small.txt'),
      '`call edit` with a syntax check': edit('small.ts'),
      '`log`': command('log'),
    },
    { rounds: 21 },
  )
  const bare = times['bare Node']
  const rows = Object.entries(times).map(([name, time]) => [name, time, time - bare, time / bare])
  printTable(
    'A whole CLI process on a file of 200 lines',
    ['command', 'time', 'over bare Node', 'ratio'],
    rows,
  )
}

/** Each side sends the events that come before its own, untimed. */
async function hooks() {
  const folder = project()
  execFileSync('git', ['init', '-q'], { cwd: folder.root })
  folder.put('empty.cjs', '')
  const node = (words, input) =>
    execFileSync(process.execPath, words, { cwd: folder.root, env: environmentFor(folder), input })
  const send = (event) => node([LINEWORK, 'hook', 'claude'], JSON.stringify(event))
  const events = eventsOf('claude', folder.root)
  let changes = 0
  const change = () => folder.put('small.ts', `${SOURCE}// change ${++changes}\n`)
  const sidesOf = (name, call) => ({
    [`before ${name}`]: () => {
      send(events.stop())
      return () => send(call().before)
    },
    [`after ${name}`]: () => {
      const { before, after } = call()
      for (const event of [events.stop(), before]) send(event)
      change()
      return () => send(after)
    },
  })
  const times = await sideBySide(
    {
      'bare Node': () => () => node(['empty.cjs']),
      'a prompt': (round) => {
        send(events.stop())
        return () => send(events.prompt(`Count to ${round}`))
      },
      ...sidesOf('an edit', () => events.edit('small.ts')),
      ...sidesOf('a command', () => events.shell('./count small.ts')),
    },
    { rounds: 21 },
  )
  assert.equal(JSON.parse(node([LINEWORK, 'log', '--json', '-n', '999'])).entries.length, changes)
  const rows = Object.entries(times).map(([name, time]) => [name, time, time - times['bare Node']])
  printTable(
    'One hook event of another agent, in a small repository',
    ['event', 'time', 'over bare Node'],
    rows,
  )
}

async function overMcp() {
  const { openWorkspace } = await import('../../dist/index.js')
  const [served, direct] = [project(), project()]
  const workspace = await openWorkspace({ root: direct.root, stateDir: direct.stateDir })
  const server = await connectMcp(served)
  const calls = {
    read: () => ({ file_path: 'small.txt' }),
    edit: (round) => editIn('small.txt', round),
  }
  const rows = []
  for (const [tool, argumentsIn] of Object.entries(calls)) {
    const through =
      ({ call }) =>
      (round) =>
      async () =>
        assert.ok((await call(tool, argumentsIn(round))).ok)
    const { library, mcp } = await sideBySide(
      { library: through(workspace.session('bench')), mcp: through(server) },
      { rounds: 300, warmUps: 50 },
    )
    rows.push([`\`${tool}\``, library, mcp, mcp - library])
  }
  const { ping } = await sideBySide(
    { ping: () => () => server.client.ping() },
    { rounds: 300, warmUps: 50 },
  )
  await Promise.all([server.close(), workspace.close()])

  const connections = []
  const { start } = await sideBySide(
    { start: () => async () => connections.push(await connectMcp(served)) },
    { rounds: 5, warmUps: 1 },
  )
  await Promise.all(connections.map((connection) => connection.close()))
  rows.push(['floor: a ping', '', ping, ''], ['starting the server', '', start, ''])
  printTable(
    "A call through the SDK's client, beside the library",
    ['call', 'library', 'MCP', 'added'],
    rows,
  )
}

async function pluginLoad() {
  const home = await homeWithPlugin()
  const entry = pathToFileURL(
    join(home, 'profiles', 'headless', 'node_modules', 'dsh-linework', 'dist', 'index.js'),
  ).href
  const patch = [
    { id: 'dsh-linework', disabled: true },
    pluginRow(join(import.meta.dirname, '..', 'load-plugin.js'), { entry }),
  ]
  const loads = []
  for (let round = 0; round < 5; round++) {
    const { results, requests } = await runHeadless({
      home,
      workspace: project().root,
      patch,
      steps: [{ tool: 'load_plugin' }],
    })
    assert.deepEqual(
      requests.map(({ body }) =>
        body.tools.some((tool) => tool.function.name === 'undo_last_edit'),
      ),
      [false, true],
    )
    loads.push(JSON.parse(results[0].text))
  }
  const [importing, applying] = ['importing', 'applying'].map((part) =>
    median(loads.map((load) => load[part])),
  )
  printTable(
    'Loading the plugin into a running dsh',
    ['import', 'apply', 'in all'],
    [[importing, applying, importing + applying]],
  )
}
