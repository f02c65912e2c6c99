import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { rowsIn } from '../support/rows.js'
import { scratch } from '../support/scratch.js'

const EQUIPMENT = join(import.meta.dirname, '..', '..', 'harness', 'node_modules', '.bin')

/** A PATH on which the real servers stand as a global install would put them. */
export function pathWithServers() {
  const folder = join(temporaryFolder('servers'), 'bin')
  mkdirSync(folder)
  for (const name of ['typescript-language-server', 'pyright-langserver'])
    symlinkSync(join(EQUIPMENT, name), join(folder, name))
  symlinkSync(process.execPath, join(folder, 'node'))
  return [folder, process.env.PATH].join(delimiter)
}

/**
 * Puts the first copy of a server that runs at the front of PATH: rustup leaves a `rust-analyzer` that only says that it is missing.
 * Gives the reason to skip if there is none, unless LINEWORK_REQUIRE_SERVERS is set.
 */
export function useServer(program, ...args) {
  const folder = process.env.PATH.split(delimiter).find(
    (candidate) => spawnSync(join(candidate, program), args).status === 0,
  )
  const missing = `these tests need ${program} on PATH`
  if (!folder && process.env.LINEWORK_REQUIRE_SERVERS) throw new Error(`Cannot go on: ${missing}.`)
  if (!folder) return `skipped: ${missing}`
  process.env.PATH = folder + delimiter + process.env.PATH
  return false
}

/** A change's new problems, each as "path:line severity". */
export const problemsOf = ({ value }) =>
  (value.problems ?? []).map(({ path, line, severity }) => `${path}:${line} ${severity}`)

/** Generous, because the machine may be busy: no test depends on how long a real server takes. */
export const PATIENT = { lsp: { timeout: 120, diagnostics_ms: 60_000 } }

/** Each result as "path:line". */
export const hitsOf = ({ value }) =>
  value.places.flatMap(({ path, hits }) => hits.map((line) => `${path}:${line}`))
export const linesOf = ({ text }) => rowsIn(text).map(({ line }) => line)

/** A project whose `.toy` files are served by scripted-server.js, which misbehaves as `script` says. */
export async function scripted(context, files, script = {}, lsp = {}) {
  const log = join(temporaryFolder('log'), 'log')
  const command = [
    process.execPath,
    join(import.meta.dirname, 'scripted-server.js'),
    log,
    JSON.stringify(script),
  ]
  const project = await scratch(context, files, {
    lsp: {
      ...PATIENT.lsp,
      servers: { toy: { command, extensions: ['toy'], markers: ['toy.json'] } },
      ...lsp,
    },
  })
  const events = (kind) =>
    (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter((event) => event.kind === kind)
  return { ...project, events, command }
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0)
    // A process that nobody has waited for yet is dead too.
    return (
      !existsSync(`/proc/${pid}/stat`) || !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
    )
  } catch {
    return false
  }
}
