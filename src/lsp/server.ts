/** One running server: the handshake, what it may ask of us, and the queue of the calls that ask it. */
import { basename } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { CancellationTokenSource, ErrorCodes, ResponseError } from 'vscode-jsonrpc/node'
import type * as protocol from 'vscode-languageserver-protocol'
import { LineworkError, messageOf } from '../errors.ts'
import { unlessAborted } from '../event-loop.ts'
import { realPath } from '../system/files/paths.ts'
import { clip } from '../text/words.ts'
import { Activity } from './activity.ts'
import { handles, type ServerKind } from './catalog.ts'
import { Compiler, type ServerStatus } from './compiler.ts'
import { Diagnostics } from './diagnostics.ts'
import { Documents, type ReadDocument } from './documents.ts'
import type { ChangeCheck } from './new-diagnostics.ts'
import { ServerProcess } from './process.ts'
import { uriOf } from './text.ts'
import { Watcher } from './watcher.ts'

export interface Launch {
  readonly kind: ServerKind
  readonly root: string
  /** The server's own program, which `argv` may wrap in a sandbox. */
  readonly program: string
  readonly argv: readonly string[]
  readonly environment: NodeJS.ProcessEnv
  /** The answers to `workspace/configuration`, by section. */
  readonly settings?: Readonly<Record<string, object>> | undefined
}

/** What one call brings to its requests. */
export interface RequestContext {
  readonly signal: AbortSignal
  readonly read: ReadDocument
}

const OUR_TOKEN = 'linework/'
const STARTING = `${OUR_TOKEN}start`
/** ContentModified and ServerCancelled: the server asks to be asked again. */
const RETRY_CODES: readonly number[] = [-32801, -32802]
const RETRY_MS = 50
/** After a larger change, such as a checkout, the server has to read the files itself. */
const MAX_CHANGED_FILES_OPENED = 50

const CAPABILITIES: protocol.ClientCapabilities = {
  general: { positionEncodings: ['utf-16'] },
  window: { workDoneProgress: true },
  workspace: {
    applyEdit: false,
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true, resourceOperations: ['rename'] },
    fileOperations: { willRename: true },
  },
  textDocument: {
    synchronization: { didSave: true },
    hover: { contentFormat: ['plaintext', 'markdown'] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    // Otherwise clangd puts line numbers into a message, and an old error that has moved would look new.
    publishDiagnostics: { versionSupport: true, relatedInformation: true },
    diagnostic: { dynamicRegistration: true },
  },
  experimental: { serverStatusNotification: true },
}

export class LanguageServer {
  readonly kind: ServerKind
  readonly root: string
  /** For the start of a message. */
  readonly name: string
  readonly activity = new Activity()
  readonly documents = new Documents((method, parameters) => this.#notify(method, parameters))
  readonly diagnostics = new Diagnostics(this)
  readonly watcher: Watcher
  readonly compiler: Compiler | undefined
  /** For each session, the check of its last change, until that is fully reported. */
  readonly checks = new Map<string, ChangeCheck>()
  capabilities: protocol.ServerCapabilities = {}
  /** Why it is gone, once it is. */
  failure: LineworkError | undefined
  readonly #process: ServerProcess
  readonly #gone = new AbortController()
  readonly #ready: Promise<void>
  #queue: Promise<unknown> = Promise.resolve()
  #lastRequest = 0

  constructor(launch: Launch) {
    const { kind, root } = launch
    this.kind = kind
    this.root = root
    this.name = `The ${kind.name} server`
    this.#process = new ServerProcess(launch.argv, root, launch.environment)
    this.watcher = new Watcher(
      root,
      (path) => handles(kind, path) || kind.markers.includes(basename(path)),
    )
    void this.#process.ended.then((cause) => this.#fail(`stopped (${cause})`))
    this.compiler = kind.runsCompiler
      ? new Compiler(() => this.#notify('rust-analyzer/runFlycheck', { textDocument: null }))
      : undefined
    this.#listen(launch)
    this.#ready = this.#initialize(launch).catch((error: unknown) =>
      this.abandon(`could not start (${messageOf(error)})`),
    )
  }

  /** The same context, ending with the server too. Work that has ended reads no more, since the store may be closing. */
  bind({ signal, read }: RequestContext): RequestContext {
    const limit = AbortSignal.any([signal, this.#gone.signal])
    return {
      signal: limit,
      async read(path) {
        limit.throwIfAborted()
        return read(path)
      },
    }
  }

  /** Runs `work` after all work that was queued before it, so that the open files stay as it left them. */
  enqueue<Result>(
    given: RequestContext,
    work: (context: RequestContext) => Promise<Result>,
  ): Promise<Result> {
    const context = this.bind(given)
    const result = this.#queue.then(async () => {
      await unlessAborted(this.#ready, context.signal)
      return work(context)
    })
    this.#queue = result.catch(() => undefined)
    return unlessAborted(result, context.signal)
  }

  /** Tells the server what has happened on disk. The `held` files stay as it has them. */
  async catchUp(
    { read, signal }: RequestContext,
    held: ReadonlySet<string> = new Set(),
  ): Promise<void> {
    signal.throwIfAborted()
    const changes = await this.watcher.takeChanges(held)
    this.documents.announce(changes)
    await this.documents.refresh(read, held)
    // A server takes its time over a change on disk, but knows an open file at once.
    const unopened = [...changes].filter(
      ([path, change]) =>
        change !== 'deleted' && handles(this.kind, path) && !this.documents.get(path),
    )
    for (const [path] of unopened.length <= MAX_CHANGED_FILES_OPENED ? unopened : []) {
      const reading = await read(path)
      if (reading) this.documents.put(path, reading)
    }
    // Some servers check a file in full only when it is saved.
    const sync = this.capabilities.textDocumentSync
    if (typeof sync === 'object' && sync.save) this.documents.save(changes.keys(), sync.save)
  }

  async request<Result>(
    method: string,
    parameters: object,
    signal: AbortSignal,
  ): Promise<Result | null> {
    for (;;) {
      signal.throwIfAborted()
      const cancellation = new CancellationTokenSource()
      // With a token of ours, the progress of this request is not taken for indexing.
      const withToken = { ...parameters, workDoneToken: OUR_TOKEN + ++this.#lastRequest }
      try {
        return (
          (await unlessAborted(
            this.#send<Result>(method, withToken, cancellation, signal),
            signal,
          )) ?? null
        )
      } catch (error) {
        if (signal.aborted) cancellation.cancel()
        if (!(error instanceof ResponseError)) throw error
        if (error.code === ErrorCodes.MethodNotFound) throw this.lacks(method)
        if (!RETRY_CODES.includes(error.code))
          throw new LineworkError(
            'LSP_FAILED',
            `${this.name} answered: ${clip(error.message, 500)}`,
            { cause: error },
          )
      }
      await setTimeout(RETRY_MS)
    }
  }

  lacks(feature: string): LineworkError {
    return new LineworkError(
      'UNSUPPORTED',
      `${this.name} does not offer ${feature}. Use another tool for it.`,
    )
  }

  /** Ends a server that is of no more use. */
  abandon(why: string): void {
    this.#fail(why)
    this.#process.kill()
  }

  async stop(): Promise<void> {
    this.#fail('was shut down')
    await Promise.all([this.#process.stop(), this.#queue])
  }

  /** When the connection breaks, the process's end tells why, so that is waited for. */
  async #send<Result>(
    method: string,
    parameters: object,
    cancellation: CancellationTokenSource,
    signal: AbortSignal,
  ): Promise<Result> {
    try {
      return await this.#process.connection.sendRequest<Result>(
        method,
        parameters,
        cancellation.token,
      )
    } catch (error) {
      const isAnswer =
        error instanceof ResponseError &&
        error.code !== ErrorCodes.MessageWriteError &&
        error.code !== ErrorCodes.PendingResponseRejected
      if (!isAnswer) await unlessAborted(this.#process.ended, signal)
      throw this.failure ?? error
    }
  }

  /** A notification can only fail with the process, which the next request reports. */
  #notify(method: string, parameters: object): void {
    const send = async () => this.#process.connection.sendNotification(method, parameters)
    send().catch(() => undefined)
  }

  #fail(why: string): void {
    this.failure ??= new LineworkError(
      'LSP_UNAVAILABLE',
      `${this.name} ${why}. If this repeats, check its installation.`,
    )
    this.#gone.abort(this.failure)
    this.watcher.close()
  }

  async #initialize({ kind, root, program, argv }: Launch): Promise<void> {
    if (tellsReadiness(kind)) this.activity.begin(STARTING, 'loading the project')
    const parameters: protocol.InitializeParams = {
      // A sandbox may hide our process, which the server would take for its end.
      processId: argv[0] === program ? process.pid : null,
      clientInfo: { name: 'linework' },
      rootUri: uriOf(root),
      workspaceFolders: [{ uri: uriOf(root), name: basename(root) }],
      capabilities: CAPABILITIES,
      initializationOptions: kind.options?.(realPath(program)),
    }
    this.capabilities = (
      await this.#send<protocol.InitializeResult>(
        'initialize',
        parameters,
        new CancellationTokenSource(),
        this.#gone.signal,
      )
    ).capabilities
    const { positionEncoding = 'utf-16' } = this.capabilities
    if (positionEncoding !== 'utf-16')
      throw new Error(`it counts columns in ${positionEncoding}, which was not offered`)
    this.#notify('initialized', {})
  }

  #listen({ kind, settings }: Launch): void {
    const { connection } = this.#process
    const { activity, compiler } = this
    connection.onRequest('workspace/applyEdit', () => ({
      applied: false,
      failureReason: 'Linework applies only the edits that it asked for.',
    }))
    connection.onRequest('workspace/configuration', ({ items }: protocol.ConfigurationParams) =>
      items.map(({ section = '' }) => settings?.[section] ?? null),
    )
    connection.onRequest('workspace/workspaceFolders', () => [
      { uri: uriOf(this.root), name: basename(this.root) },
    ])
    connection.onRequest(
      'client/registerCapability',
      ({ registrations }: protocol.RegistrationParams) => {
        if (registrations.some(({ method }) => method === 'textDocument/diagnostic'))
          this.diagnostics.canPull = true
      },
    )
    for (const method of [
      'client/unregisterCapability',
      'window/showMessageRequest',
      'workspace/diagnostic/refresh',
    ])
      connection.onRequest(method, () => null)

    connection.onRequest(
      'window/workDoneProgress/create',
      ({ token }: protocol.WorkDoneProgressCreateParams) => {
        if (!tellsReadiness(kind)) activity.announce(token)
      },
    )
    connection.onUnhandledProgress(({ token, value }) => {
      compiler?.onProgress(String(token), value?.kind)
      if (tellsReadiness(kind) || String(token).startsWith(OUR_TOKEN)) return
      if (value?.kind === 'begin') activity.begin(token, clip(String(value.title || 'working'), 80))
      else if (value?.kind === 'end') activity.end(token)
    })
    connection.onNotification('experimental/serverStatus', (status: ServerStatus) => {
      compiler?.onStatus(status)
      if (status.quiescent) activity.end(STARTING)
      else activity.begin(STARTING, 'indexing')
    })
    connection.onNotification(
      'window/logMessage',
      ({ message }: protocol.LogMessageParams) =>
        void (kind.readyLog?.test(message) && activity.end(STARTING)),
    )
    connection.onNotification(
      'textDocument/publishDiagnostics',
      (published: protocol.PublishDiagnosticsParams) => this.diagnostics.receive(published),
    )
    connection.listen()
  }
}

/** The progress of such a server is about checking files, which its answers do not depend on, and which may never end. */
function tellsReadiness({ readyLog, reportsStatus }: ServerKind): boolean {
  return Boolean(readyLog ?? reportsStatus)
}
