import type { FsTarget } from '@deepseek-ai/dsh-fs'
import type { CallContext } from '../../engine/call.ts'
import { ServerPool } from '../../lsp/pool.ts'
import { protect } from '../../system/files/access.ts'
import { LocalFiles } from '../../system/files/local.ts'
import { realPath } from '../../system/files/paths.ts'
import { storeFolder, type StoreLocation } from '../../system/store/location.ts'
import { Store } from '../../system/store/store.ts'
import { defaultStateDirectory } from '../library/state-folder.ts'
import { locateProject, type Project } from '../library/project.ts'
import { deliveryOf, identityOf, turnOf } from './conversation.ts'
import { fileSystemOf, homeFolderOf, isStockLocal, workingFolderOf, type Context } from './host.ts'
import { ProviderFiles } from './provider-files.ts'
import {
  hostAccess,
  hostConfinement,
  resolvePolicy,
  type Actor,
  type Escalation,
} from './sandbox.ts'
import { loggedChanges } from './session-log.ts'
import type { LiveSettings } from './settings.ts'

/** The stock provider's key for a file is its real path. */
const localTarget = (path: string) => ({ targetKey: path, displayPath: path }) as FsTarget

/** Turns a call from the host into our own, and owns the stores and the language servers that such calls open. */
export class HostCalls {
  readonly #ctx: Context
  readonly #settings: LiveSettings
  readonly #files = new LocalFiles()
  readonly #servers = new ServerPool()
  readonly #stores = new Map<string, Store>()
  /** A session stays with the store that it began with, which holds its allocator. */
  readonly #projects = new WeakMap<object, Project>()

  constructor(ctx: Context, settings: LiveSettings) {
    this.#ctx = ctx
    this.#settings = settings
  }

  async optionsFor(actor: Actor, escalation: Escalation = {}): Promise<CallContext> {
    const ctx = this.#ctx
    const { agent, signal } = actor
    if (this.#settings.problem) throw this.#settings.problem
    const fileSystem = fileSystemOf(ctx, agent)
    const policy = await resolvePolicy(ctx, fileSystem, actor, escalation)
    const folder = await workingFolderOf(ctx, agent, signal)
    const caller = {
      session: identityOf(ctx, agent),
      delivery: deliveryOf(actor),
      turn: () => turnOf(ctx, agent),
      frontEnd: 'dsh' as const,
    }
    // An escalation holds for one call, and a program may outlive that.
    const confinement = hostConfinement(
      ctx,
      escalation.sandbox_permissions ? await resolvePolicy(ctx, fileSystem, actor, {}) : policy,
    )
    const shared = {
      ...caller,
      ...confinement,
      settings: this.#settings.current,
      servers: this.#servers,
      signal,
    }

    if (isStockLocal(fileSystem)) {
      const project =
        this.#projects.get(agent ?? this) ??
        locateProject(homeFolderOf(agent), defaultStateDirectory())
      this.#projects.set(agent ?? this, project)
      const access = protect(
        hostAccess(ctx, actor, policy, true, localTarget),
        project.protectedFolders,
      )
      return {
        ...shared,
        root: realPath(folder),
        store: this.#storeAt(project.store),
        files: this.#files,
        access,
        ...this.#logOf(agent, this.#files),
      }
    }
    // Its paths are not this machine's, so its journal must never meet the local port.
    const store = this.#storeAt({
      folder: storeFolder(
        defaultStateDirectory(),
        `${fileSystem.constructor.name}:${homeFolderOf(agent)}`,
      ),
    })
    const files = new ProviderFiles(fileSystem, policy)
    const access = protect(hostAccess(ctx, actor, policy, false, files.targetOf), [])
    return {
      ...shared,
      root: await files.resolve(folder),
      store,
      files,
      access,
      ...this.#logOf(agent, files),
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#servers, ...this.#stores.values()].map((owned) => owned.close()))
  }

  #logOf(agent: Actor['agent'], files: CallContext['files']): Pick<CallContext, 'loggedChanges'> {
    return { loggedChanges: agent && ((path) => loggedChanges(this.#ctx, agent, files, path)) }
  }

  #storeAt(location: StoreLocation): Store {
    const key = `${location.folder}\0${location.project?.top}`
    if (!this.#stores.has(key)) this.#stores.set(key, new Store(location))
    return this.#stores.get(key)!
  }
}
