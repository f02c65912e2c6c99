/** One call's way to the servers: which one serves a file, and a request to it under the time limit. */
import { extname } from 'node:path'
import { LineworkError } from '../errors.ts'
import type { Settings } from '../settings.ts'
import type { Access } from '../system/files/access.ts'
import { isInside } from '../system/files/paths.ts'
import { handles, serverKinds, type ServerKind } from './catalog.ts'
import { TimeoutError, withDeadline } from './deadline.ts'
import {
  findCommand,
  outerFolderOf,
  projectRootOf,
  remedyFor,
  serverEnvironment,
} from './discovery.ts'
import type { ReadDocument } from './documents.ts'
import { filesMentioning } from './mentions.ts'
import type { ServerPool } from './pool.ts'
import { findPythonEnvironment, pythonSettings } from './python-environment.ts'
import type { LanguageServer, RequestContext } from './server.ts'

export interface Caller {
  readonly root: string
  readonly settings: Settings
  readonly access: Access
  readonly servers: ServerPool
  readonly store: { readonly folder: string }
  readonly confine?: (argv: readonly string[]) => Promise<string[]>
  readonly policyKey?: string
  readonly signal?: AbortSignal | undefined
}

interface Project {
  readonly kind: ServerKind
  readonly root: string
}

export class Client {
  readonly #caller: Caller
  readonly #read: ReadDocument
  readonly #kinds: readonly ServerKind[]
  readonly #outerFolder: string

  constructor(caller: Caller, read: ReadDocument) {
    this.#caller = caller
    this.#read = read
    this.#kinds = serverKinds(caller.settings)
    this.#outerFolder = caller.access.readDenial ? caller.root : outerFolderOf(caller.root)
  }

  kindOf(path: string): ServerKind | undefined {
    return this.#kinds.find((kind) => handles(kind, path))
  }

  /** The paths that each server would be asked about, the largest group first. */
  groupByProject(paths: readonly string[]): string[][] {
    const groups = Map.groupBy(
      paths.filter((path) => this.kindOf(path)),
      (path) => this.#identify(this.#projectOf(path)),
    )
    return [...groups.values()].toSorted((left, right) => right.length - left.length)
  }

  /** The files that hold the word, in the project of `path` or anywhere under the call's root. */
  async mentionsOf(
    path: string,
    name: string,
    among: 'its language' | 'all files',
  ): Promise<string[]> {
    const { kind, root } = this.#projectOf(path)
    const folder = isInside(root, this.#caller.root) ? root : this.#caller.root
    return filesMentioning(
      {
        folder,
        name,
        extensions: among === 'all files' ? [] : [...kind.extensions, ...(kind.embeddedIn ?? [])],
      },
      this.#caller.signal,
    )
  }

  /** Runs `work` with the server for the file, once that knows the state of the disk. Never call it under the store's lock. */
  async ask<Result>(
    path: string,
    work: (server: LanguageServer, context: RequestContext) => Promise<Result>,
  ): Promise<Result> {
    const { servers, settings, signal } = this.#caller
    const server = await this.#serverFor(path)
    try {
      const result = await withDeadline(settings.lsp.timeout * 1000, signal, (limit) =>
        server.enqueue({ signal: limit, read: this.#read }, async (context) => {
          await server.catchUp(context)
          return work(server, context)
        }),
      )
      servers.report(server, 'answered')
      return result
    } catch (error) {
      const task = server.activity.current ?? (server.compiler?.isRunning ? 'compiling' : undefined)
      servers.report(
        server,
        error instanceof TimeoutError && task === undefined ? 'silent' : 'failed',
      )
      if (!(error instanceof TimeoutError)) throw error
      if (task !== undefined) {
        throw new LineworkError(
          'LSP_INDEXING',
          `${server.name} is still busy (${task}) after ${error.message}, so its answer could be incomplete. Try again later.`,
        )
      }
      throw new LineworkError(
        'LSP_TIMEOUT',
        `${server.name} gave no answer in ${error.message}. Try again${server.failure ? ', which restarts it' : ''}, or use grep.`,
      )
    }
  }

  #identify({ kind, root }: Project): string {
    return JSON.stringify([kind.name, root, this.#caller.settings.lsp.servers[kind.name]])
  }

  #projectOf(path: string): Project {
    const { root, servers, policyKey } = this.#caller
    const kind = this.kindOf(path)
    if (!kind)
      throw new LineworkError(
        'LSP_UNAVAILABLE',
        `No language server is set up for ${extname(path) || 'such'} files. Name one in the setting lsp.servers.`,
      )
    // A library's file is best known to the server that led to it.
    const isOurs = (server: LanguageServer) =>
      server.kind.name === kind.name && isInside(this.#outerFolder, server.root)
    const guide = isInside(this.#outerFolder, path)
      ? undefined
      : servers.running(policyKey).findLast(isOurs)
    return { kind, root: guide?.root ?? projectRootOf(kind, path, root, this.#outerFolder) }
  }

  async #serverFor(path: string): Promise<LanguageServer> {
    const { servers, policyKey, confine, store, root: callRoot } = this.#caller
    const { kind, root } = this.#projectOf(path)
    const python = kind.needsPython ? findPythonEnvironment(root, this.#outerFolder) : undefined
    return servers.obtain(this.#identify({ kind, root }), policyKey, python?.stamp, async () => {
      const command = findCommand(kind, callRoot)
      if (!command) throw new LineworkError('LSP_UNAVAILABLE', remedyFor(kind))
      return {
        kind,
        root,
        program: command[0]!,
        argv: confine ? await confine(command) : command,
        environment: serverEnvironment(callRoot),
        settings: python && pythonSettings(python, store.folder),
      }
    })
  }
}
