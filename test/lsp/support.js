import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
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

export async function until(condition) {
  while (!condition()) await setTimeout(10)
}
