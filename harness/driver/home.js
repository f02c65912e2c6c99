// Throwaway dsh homes with the packed plugin installed.
import { spawn } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'

const harness = join(import.meta.dirname, '..')
const dshEntry = join(harness, 'node_modules', '@deepseek-ai', 'dsh', 'lib', 'bin.js')

const temporaryFolders = []

function remove(folder) {
  try {
    rmSync(folder, { recursive: true, force: true })
  } catch (error) {
    // Windows cannot delete a store that this process still has open.
    if (process.platform !== 'win32') throw error
  }
}

/** A folder that is removed when the process ends. */
export function temporaryFolder(name) {
  const folder = mkdtempSync(join(tmpdir(), `linework-${name}-`))
  if (temporaryFolders.push(folder) === 1)
    process.on('exit', () => temporaryFolders.forEach(remove))
  return folder
}

/** The tarball that scripts/run.mjs packed before the task began. */
function tarball() {
  const folder = join(harness, '.cache', 'pack')
  return join(folder, readdirSync(folder)[0])
}

/** Starts dsh so that it uses only `home`, and talks only to the scripted model. */
export function spawnDsh(
  home,
  words,
  { cwd, modelUrl = 'http://127.0.0.1:9', env = {}, node = process.execPath } = {},
) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(DSH_|DEEPSEEK_|LINEWORK_|NODE_TEST)/.test(name),
  )
  const child = spawn(node, [dshEntry, ...words], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 1_200_000,
    killSignal: 'SIGKILL',
    env: {
      ...Object.fromEntries(inherited),
      PATH: [dirname(node), join(harness, 'node_modules', '.bin'), process.env.PATH].join(
        delimiter,
      ),
      DSH_HOME: home,
      DSH_AGENTS_HOME: join(home, 'agents-home'),
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'unused',
      DEEPSEEK_BASE_URL: modelUrl,
      DEEPSEEK_SEARCH_BASE_URL: modelUrl,
      ...env,
    },
  })
  const dsh = { child, output: '' }
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (dsh.output += text))
  dsh.exited = new Promise((resolve, reject) => child.on('error', reject).on('close', resolve))
  return dsh
}

/** Runs a dsh command to its end, and throws with its output if it fails. */
export async function runDsh(home, words, options) {
  const dsh = spawnDsh(home, words, options)
  if ((await dsh.exited) !== 0) throw new Error(`dsh ${words.join(' ')} failed:\n${dsh.output}`)
  return dsh.output
}

/** A new home with the plugin added to one profile, the way a user adds it. */
export async function homeWithPlugin(profile = 'headless') {
  const home = temporaryFolder('home')
  await runDsh(home, ['plugin', '--profile', profile, 'add', tarball()])
  return home
}
