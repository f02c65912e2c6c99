// Runs the quick tests on a Windows Node under Wine. It sets all of that up in the user's cache folder: see docs/platforms.md.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { copyGrammars } from './grammars.mjs'
import { QUICK_TESTS } from './quick-tests.mjs'

const root = join(import.meta.dirname, '..')
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'linework-ci', 'wine')
const drive = join(cache, 'prefix', 'drive_c')
const checkout = join(drive, 'linework')
const MAX_FILE_MS = 600_000
const COMPILER = 'x86_64-w64-mingw32-gcc'
/** Wine 8 cannot start Node 24. */
const NODE = 'nodejs=22'

/** Nothing else of this system's environment would make sense on Windows. */
const wineEnvironment = {
  PATH: process.env.PATH,
  HOME: homedir(),
  LANG: 'C.UTF-8',
  WINEPREFIX: join(cache, 'prefix'),
  WINEPATH: 'C:\\node',
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=',
  LINEWORK_TEST_WINE: '1',
}

function run([command, ...words], options) {
  const { status, error } = spawnSync(command, words, { stdio: 'inherit', ...options })
  if (error?.code === 'ENOENT') console.error(`${command} is missing: see docs/platforms.md.`)
  if (status !== 0) process.exit(status ?? 1)
}

/** Does `work` unless it was last done, to its end, for the same `version`. */
function step(name, version, work) {
  const stamp = join(cache, `${name}.done`)
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === version) return
  console.log(`Setting up ${name} ...`)
  fs.rmSync(stamp, { force: true })
  work()
  fs.writeFileSync(stamp, version)
}

function compile(name, target, ...flags) {
  const source = join(root, 'test', 'windows', 'wine', `${name}.c`)
  run([COMPILER, '-o', join(drive, target), source, ...flags])
}

function setUp() {
  fs.mkdirSync(cache, { recursive: true })
  step('Wine', '', () => {
    run(['wineboot', '--init'], { env: wineEnvironment, stdio: 'ignore' })
    run(['wine', 'winecfg', '-v', 'win10'], { env: wineEnvironment, stdio: 'ignore' })
  })
  step('Node', NODE, () => {
    const source = ['--channel', 'conda-forge', '--platform', 'win-64', '--no-deps']
    run(['micromamba', 'create', '-yq', '--prefix', join(drive, 'node'), ...source, NODE])
  })
  compile('bcryptprimitives', 'windows/system32/bcryptprimitives.dll', '-shared', '-ladvapi32')
  // Node's folder comes first on PATH.
  compile('taskkill', 'node/taskkill.exe')
  for (const name of [
    'package.json',
    'package-lock.json',
    'src',
    'test',
    'dist',
    'harness/driver',
  ]) {
    fs.rmSync(join(checkout, name), { recursive: true, force: true })
    fs.cpSync(join(root, name), join(checkout, name), { recursive: true })
  }
  step('packages', fs.readFileSync(join(root, 'package-lock.json'), 'utf8'), () => {
    const flags = ['--os=win32', '--cpu=x64', '--ignore-scripts', '--no-audit', '--no-fund']
    run(['npm', 'ci', '--loglevel=error', ...flags], { cwd: checkout })
  })
  copyGrammars(checkout, { ownPlatformOnly: false })
}

/** Wine 8 cannot hand Node a Unix pipe, so the output goes through a file. */
function runTests(file) {
  const log = join(cache, 'test.log')
  const output = fs.openSync(log, 'w')
  const flags = ['--no-warnings', '--test-reporter=spec', '--import=./test/windows/wine/skips.js']
  const { status } = spawnSync('wine', ['C:\\node\\node.exe', ...flags, file], {
    cwd: checkout,
    env: wineEnvironment,
    stdio: ['ignore', output, output],
    timeout: MAX_FILE_MS,
  })
  fs.closeSync(output)
  const text = fs.readFileSync(log, 'utf8')
  // Node lists a test again at the end if it failed after it was skipped.
  const results = text.split('✖ failing tests')[0].match(/^ *[✔﹣].*/gm) ?? []
  console.log(`\n${file}\n${status === 0 ? results.join('\n') : text}`)
  const countOf = (word) => Number(new RegExp(`^ℹ ${word} (\\d+)`, 'm').exec(text)?.[1] ?? 0)
  return { file, ok: status === 0, passed: countOf('pass'), skipped: countOf('skipped') }
}

setUp()
const globs = process.argv.length > 2 ? process.argv.slice(2) : QUICK_TESTS
const results = fs.globSync(globs, { cwd: root }).toSorted().map(runTests)
const total = (field) => results.reduce((sum, result) => sum + result[field], 0)
const failed = results.filter(({ ok }) => !ok).map(({ file }) => file)
console.log(
  `\n${total('passed')} passed and ${total('skipped')} skipped, in ${results.length} files.`,
)
if (failed.length > 0) console.log(`Failed: ${failed.join(', ')}`)
process.exitCode = failed.length > 0 || total('passed') === 0 ? 1 : 0
