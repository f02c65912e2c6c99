/** What `linework doctor` looks at. A check writes nothing in the project, and runs none of its code. */
import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import manifest from '../../../../package.json' with { type: 'json' }
import { messageOf } from '../../../errors.ts'
import { storeSize } from '../../../history/expiry.ts'
import { History } from '../../../history/history.ts'
import { probeServers } from '../../../lsp/probe.ts'
import { grammarStatus } from '../../../syntax/grammar-status.ts'
import { ancestorsOf, realPath } from '../../../system/files/paths.ts'
import { runProcess } from '../../../system/process/run.ts'
import { Store } from '../../../system/store/store.ts'
import { count } from '../../../text/words.ts'
import { loadSettings } from '../../library/home.ts'
import { defaultStateDirectory } from '../../library/state-folder.ts'
import { locateProject } from '../../library/project.ts'
import { byteSize } from '../terminal.ts'
import { checkAgents } from './check-agents.ts'

/** `warn` is for something optional that is missing, `fail` for something broken. */
export interface Finding {
  readonly status: 'ok' | 'warn' | 'fail'
  readonly detail: string
}

const ok = (detail: string): Finding => ({ status: 'ok', detail })
const MAX_RUN_MS = 10_000

async function versionOf(program: string): Promise<string> {
  const { exitCode, stdout, stderr } = await runProcess([program, '--version'], {
    timeoutMs: MAX_RUN_MS,
  })
  if (exitCode !== 0) throw new Error(stderr.trim() || `${program} gave no version.`)
  const text = stdout.toString().trim()
  return /\d+\.\d+\S*/.exec(text)?.[0] ?? text
}

/** A check that throws has failed. */
export const CHECKS: Readonly<Record<string, (root: string) => Promise<Finding>>> = {
  linework: async () => ok(manifest.version),

  node: async () => ok(`${process.versions.node} on ${process.platform} ${process.arch}`),

  git: () =>
    versionOf('git').then(ok, () => ({
      status: 'warn',
      detail: 'Not found. Install git for backstory to show commits; the rest works without it.',
    })),

  async ripgrep() {
    try {
      return ok(await versionOf((await import('@vscode/ripgrep')).rgPath))
    } catch (error) {
      return {
        status: 'fail',
        detail: `grep cannot run: ${messageOf(error)} Install Linework again, with its optional dependencies.`,
      }
    }
  },

  async grammars() {
    const all = await grammarStatus()
    const broken = all.filter((grammar) => grammar.problem !== undefined)
    const names = (grammars: typeof all) => grammars.map((grammar) => grammar.language).join(', ')
    return broken.length === 0
      ? ok(names(all))
      : { status: 'fail', detail: `These do not load: ${names(broken)}. ${broken[0]!.problem}` }
  },

  servers: checkServers,

  async settings() {
    const path = join(defaultStateDirectory(), 'settings.json')
    loadSettings(dirname(path))
    return ok(existsSync(path) ? path : `The defaults. ${path} would change them.`)
  },

  store: checkStore,

  agents: checkAgents,
}

async function checkServers(root: string): Promise<Finding> {
  const settings = loadSettings(defaultStateDirectory())
  const servers = await probeServers(settings, realPath(root))
  const namesOf = (state: string) =>
    servers
      .filter((server) => server.state === state)
      .map(({ name }) => name)
      .join(', ')
  const [found, missing] = [namesOf('working'), namesOf('missing')]
  const broken = servers.filter(({ state }) => state === 'broken')
  const detail =
    [
      found && `Found: ${found}.`,
      ...broken.map(({ problem }) => problem),
      missing && `Not installed: ${missing}. The lsp tool's status says how to get each.`,
    ]
      .filter(Boolean)
      .join(' ') || 'All are switched off.'
  // One that the user did not choose may be only a placeholder, such as rustup leaves for rust-analyzer.
  if (broken.some(({ name }) => settings.lsp.servers[name]?.command))
    return { status: 'fail', detail }
  return { status: found && broken.length === 0 ? 'ok' : 'warn', detail }
}

async function checkStore(root: string): Promise<Finding> {
  const location = locateProject(root, defaultStateDirectory()).store
  const { folder } = location
  const nearest = [folder, ...ancestorsOf(folder)].find(existsSync)!
  if (!statSync(nearest).isDirectory())
    return { status: 'fail', detail: `${nearest} is not a folder. Set LINEWORK_HOME to one.` }
  accessSync(nearest, constants.W_OK)
  if (!existsSync(folder)) return ok(`None yet. It will be in ${folder}.`)
  const store = new Store(location)
  const inspect = async (): Promise<Finding> => {
    const verdict = store.get<{ quick_check: string }>('PRAGMA quick_check(1)')!.quick_check
    if (verdict !== 'ok')
      return {
        status: 'fail',
        detail: `${folder} is damaged: ${verdict}. Move store.db out of it to start anew; your files are not affected.`,
      }
    // Fails as an edit would where the store is read-only or locked.
    store.transaction(() => undefined)
    const history = new History(store)
    const warnings = [
      ...(history.pending().length > 0
        ? ['A change was interrupted. Any `linework read` from the root recovers it.']
        : []),
      ...readdirSync(folder)
        .filter((name) => /^damaged-.*\.db$/.test(name))
        .map((name) => `A damaged store is kept as ${name}; delete it once you do not need it.`),
    ]
    const summary = `${count(history.count(), 'change')} and ${byteSize(storeSize(store))} in ${folder}.`
    return { status: warnings.length > 0 ? 'warn' : 'ok', detail: [summary, ...warnings].join(' ') }
  }
  return store.exclusive(inspect, () => undefined).finally(() => store.close())
}
