// How Windows finds, starts and ends programs.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { copyFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { runProcess } from '../../src/system/process/run.ts'
import { isAlive, scripted } from '../lsp/support.js'
import { environmentFor, LINEWORK, linework } from '../support/cli.js'
import { IS_WINE, lacks } from '../support/platform.js'
import { scratch, scratchFolder } from '../support/scratch.js'
import { until } from '../support/wait.js'

const skip = lacks.windows
const SYSTEM = join(process.env.SystemRoot ?? '', 'System32')

test("a repository's own git.exe is never run", { skip }, async () => {
  const folder = scratchFolder({ a: 'a\n', '.git/HEAD': `${'1'.repeat(40)}\n` })
  copyFileSync(process.execPath, folder.path('git.exe'))
  const options = { cwd: folder.root, encoding: 'utf8' }
  assert.equal(spawnSync('git.exe', ['--version'], options).stdout.trim(), process.version)

  const PATH = Object.keys(process.env).find((name) => /^path$/i.test(name))
  const run = (...words) => linework(folder, words, { env: { [PATH]: `.;${SYSTEM}` } })
  assert.match((await run('doctor')).stdout, /warn +git +Not found/)
  assert.match((await run('backstory', 'a')).stdout, /git is not installed/)
  assert.equal((await run('run', '--', 'git', '--version')).status, 127)
  assert.equal((await run('run', '--', '.\\git', '--version')).stdout.trim(), process.version)
})

/** A project whose language server stands behind a `.cmd` file, as npm installs it. */
async function behindShim(context, script) {
  const { command, events } = await scripted(context, {})
  const shims = scratchFolder({
    'start.mjs': `process.argv.splice(2, 0, ${JSON.stringify(command[2])}, '${JSON.stringify(script)}'); await import('${pathToFileURL(command[1])}')`,
    'toy.cmd': '@node "%~dp0start.mjs" %*\r\n',
  })
  const { PATH } = process.env
  process.env.PATH = [shims.root, dirname(process.execPath), PATH].join(';')
  context.after(() => (process.env.PATH = PATH))
  const servers = { toy: { command: ['toy'], extensions: ['toy'] } }
  const project = await scratch(
    context,
    { 'a.toy': 'two two\n' },
    { lsp: { timeout: 120, servers } },
  )
  const ask = () =>
    project.ok('lsp', { operation: 'references', file_path: 'a.toy', at: 1, symbol: 'two' })
  return { ...project, events, ask }
}

test("a server's .cmd file does not run a repository's own node.exe", { skip }, async (context) => {
  const project = await behindShim(context, {})
  // Microsoft, "NeedCurrentDirectoryForExePath": cmd.exe obeys this variable. Wine's does not, so there nothing is planted.
  if (!IS_WINE) copyFileSync(join(SYSTEM, 'hostname.exe'), project.path('node.exe'))
  assert.match((await project.ask()).text, /\|two two/)
  assert.ok(project.events('start')[0].names.includes('NoDefaultCurrentDirectoryInExePath'))
})

test('a hung server behind a .cmd file ends with its workspace', { skip }, async (context) => {
  const project = await behindShim(context, { stubborn: true })
  await project.ask()
  const [{ pid }] = project.events('start')
  assert.ok(isAlive(pid))
  await project.workspace().close()
  await until(() => !isAlive(pid))
})

test('the words for a .cmd file stay words', { skip }, async () => {
  const folder = scratchFolder({
    'in (a) folder/show.cmd': `@"${process.execPath}" "%~dp0show.cjs" %*\r\n`,
    'in (a) folder/show.cjs': 'console.log(JSON.stringify(process.argv.slice(2)))',
  })
  const words = ['a b', 'c & echo d', 'e|f', '']
  const { stdout } = await runProcess([folder.path('in (a) folder/show'), ...words], {
    timeoutMs: 60_000,
  })
  assert.deepEqual(JSON.parse(stdout), words)
})

test(
  'without the Visual C++ runtime, doctor and an edit say what to install',
  { skip: lacks.wine },
  async (context) => {
    const folder = scratchFolder({ 'a.ts': 'let a\n' })
    // Wine takes a library away from the programs of one name.
    const node = join(folder.base, 'no-runtime.exe')
    copyFileSync(process.execPath, node)
    const key = String.raw`HKCU\Software\Wine\AppDefaults\no-runtime.exe\DllOverrides`
    execFileSync('reg', ['add', key, '/v', 'vcruntime140', '/d', 'disabled', '/f'])
    context.after(() => execFileSync('reg', ['delete', key, '/f']))
    const run = (...words) =>
      spawnSync(node, [LINEWORK, ...words], {
        cwd: folder.root,
        env: environmentFor(folder),
        encoding: 'utf8',
      }).stdout
    assert.match(
      run('doctor'),
      /fail +grammars .*Install the Microsoft Visual C\+\+ Redistributable/,
    )
    const edit = JSON.stringify({ file_path: 'a.ts', after: '$', text: 'let (' })
    assert.match(run('call', 'edit', edit), /syntax .*not checked.*Visual C\+\+/)
    assert.equal(folder.text('a.ts'), 'let a\nlet (\n')
  },
)

test('a ripgrep that ends without a word is named as the cause', { skip }, async () => {
  const folder = scratchFolder({
    '../rg.cmd': '@exit 53\r\n',
    '../broken.cjs': `exports.rgPath = __dirname + '/rg.cmd'
      require('node:module').registerHooks({ resolve: (name, context, next) => next(name === '@vscode/ripgrep' ? __filename : name, context) })`,
  })
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(folder.path('../broken.cjs'))}` }
  const { stdout, stderr } = await linework(folder, ['grep', 'a'], { env })
  assert.match(stdout + stderr, /ripgrep could not start \(exit code 53\)/)
})
