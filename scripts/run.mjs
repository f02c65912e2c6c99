// Runs a project task from a fresh clone on Node 20: installs what is missing, then uses the Node 24 of the test equipment.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { QUICK_TESTS } from './quick-tests.mjs'

const root = join(import.meta.dirname, '..')
const harness = join(root, 'harness')
const equipment = (...parts) => join(harness, 'node_modules', ...parts)
const node = equipment('node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node')
const [task, ...words] = process.argv.slice(2)

function run(command, commandArguments, options = {}) {
  const { status, error } = spawnSync(command, commandArguments, {
    cwd: root,
    stdio: 'inherit',
    ...options,
  })
  if (error) throw error
  if (status !== 0) process.exit(status ?? 1)
}

function install(folder, ...flags) {
  const stamp = join(folder, 'node_modules', '.installed-from')
  const lock = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return
  console.log(`Installing the ${folder === root ? 'dependencies' : 'test equipment'} ...`)
  run(
    process.execPath,
    [process.env.npm_execpath, 'ci', '--loglevel=error', '--no-audit', '--no-fund', ...flags],
    { cwd: folder },
  )
  writeFileSync(stamp, lock)
}

/** Builds dist/ too, through `prepare`. The grammars of other platforms are left out: nothing here can load them, and they are slow to compress. */
function pack() {
  const folder = join(harness, '.cache', 'pack')
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  const env = { ...process.env, LINEWORK_BUILD: 'own-platform' }
  run(
    process.execPath,
    [process.env.npm_execpath, 'pack', '--loglevel=error', '--pack-destination', folder],
    { env, stdio: ['ignore', 'ignore', 'inherit'] },
  )
}

const prettier = equipment('prettier', 'bin', 'prettier.cjs')
const tasks = {
  format: [
    prettier,
    '--write',
    '--log-level=warn',
    '--cache',
    ...(words.length > 0 ? words : ['.']),
  ],
  'format:check': [prettier, '--check', '.'],
  lint: [equipment('oxlint', 'bin', 'oxlint'), '--deny-warnings', ...words],
  typecheck: ['node_modules/typescript/bin/tsc'],
  test: [
    '--test',
    '--test-concurrency=2',
    '--test-timeout=300000',
    ...(words.length > 0 ? words : ['test/**/*.test.js']),
  ],
  'test:quick': ['--test', '--test-concurrency=2', '--test-timeout=300000', ...QUICK_TESTS],
  'test:wine': ['scripts/wine.mjs', ...words],
  'test:install': ['--test', ...words, 'test/install/installs.js'],
  'test:clients': ['--test', ...words, 'test/clients/clients.js'],
  demo: ['scripts/demo.mjs'],
  bench: ['bench/run.mjs', ...words],
}

install(root, '--ignore-scripts')
install(harness)
if (task === 'test:clients') install(join(harness, 'clients'), '--ignore-scripts')
if (!['format', 'format:check', 'lint', 'typecheck', 'test:install'].includes(task)) pack()
// The real clients run in a network namespace that has only loopback, so they reach nothing but the scripted model.
const isolation =
  task === 'test:clients'
    ? ['unshare', '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']
    : []
const [program, ...programArguments] = [...isolation, node, ...tasks[task]]
run(program, programArguments, {
  env: { ...process.env, PATH: [equipment('.bin'), process.env.PATH].join(delimiter) },
})
// The browser code has a configuration of its own: the DOM, and no Node.
if (task === 'typecheck') run(node, [...tasks.typecheck, '--project', 'web'])
