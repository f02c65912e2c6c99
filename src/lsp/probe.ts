/** Tries whether each server starts. It does so in an empty folder, so that no code of the project runs. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../errors.ts'
import type { Settings } from '../settings.ts'
import { serverKinds, type ServerKind } from './catalog.ts'
import { TimeoutError, withDeadline } from './deadline.ts'
import { findCommand, serverEnvironment } from './discovery.ts'
import { LanguageServer } from './server.ts'

export interface ProbedServer {
  readonly name: string
  readonly state: 'working' | 'missing' | 'broken'
  readonly problem?: string
}

export async function probeServers(settings: Settings, root: string): Promise<ProbedServer[]> {
  const folder = await mkdtemp(join(tmpdir(), 'linework-doctor-'))
  const probe = async (kind: ServerKind): Promise<ProbedServer> => {
    const { name } = kind
    const argv = findCommand(kind, root)
    if (!argv) return { name, state: 'missing' }
    const environment = serverEnvironment(root)
    const server = new LanguageServer({ kind, root: folder, program: argv[0]!, argv, environment })
    try {
      await withDeadline(settings.lsp.timeout * 1000, undefined, (signal) =>
        server.enqueue({ signal, read: async () => undefined }, async () => undefined),
      )
      return { name, state: 'working' }
    } catch (error) {
      const problem =
        error instanceof TimeoutError
          ? `${server.name} gave no answer in ${error.message}.`
          : messageOf(error)
      return { name, state: 'broken', problem }
    } finally {
      await server.stop()
    }
  }
  try {
    return await Promise.all(serverKinds(settings).map(probe))
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}
