/** A file's errors and warnings, for the very text that the server has open. */
import { EventEmitter, once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type * as protocol from 'vscode-languageserver-protocol'
import { LineworkError } from '../errors.ts'
import { unlessAborted } from '../event-loop.ts'
import type { Compiler } from './compiler.ts'
import type { Documents, OpenDocument } from './documents.ts'
import { oneLine, problemsIn, type Problem } from './problem.ts'
import { pathOf } from './text.ts'

interface Source {
  readonly name: string
  readonly compiler: Compiler | undefined
  readonly capabilities: protocol.ServerCapabilities
  readonly documents: Documents
  request<Result>(method: string, parameters: object, signal: AbortSignal): Promise<Result | null>
}

interface TypeScriptDiagnostic {
  readonly start: { readonly line: number; readonly offset: number }
  readonly text: string
  readonly category: string
}

const TSSERVER_REQUEST = 'typescript.tsserverRequest'
/** A server may publish in parts, syntax first. */
const QUIET_MS = 120
const MAX_REMEMBERED = 50

export class Diagnostics {
  /** Set when the server registers the request after its start. */
  canPull = false
  readonly #server: Source
  /** The least recently checked first. */
  readonly #checked = new Map<
    string,
    { open: OpenDocument; revision: number; problems: Problem[] }
  >()
  readonly #published = new WeakMap<
    OpenDocument,
    { revision: number; items: protocol.Diagnostic[] }
  >()
  readonly #events = new EventEmitter().setMaxListeners(0)
  #statesVersions = false

  constructor(server: Source) {
    this.#server = server
  }

  /** The files that were last checked, the latest first. */
  get recent(): string[] {
    return [...this.#checked.keys()].toReversed()
  }

  receive({ uri, version, diagnostics }: protocol.PublishDiagnosticsParams): void {
    const { documents, compiler } = this.#server
    const path = pathOf(uri)
    if (path === undefined) return
    if (compiler) return void compiler.problems.set(path, problemsIn(diagnostics))
    const open = documents.get(path)
    this.#statesVersions ||= Boolean(version)
    if (!open || (this.#statesVersions && version !== open.version)) return
    this.#published.set(open, { revision: documents.revision, items: diagnostics })
    this.#events.emit('published')
  }

  /** The last check's result, if nothing has changed since. */
  known(open: OpenDocument): Problem[] | undefined {
    const checked = this.#checked.get(open.path)
    return checked?.open === open && checked.revision === this.#server.documents.revision
      ? checked.problems
      : undefined
  }

  async check(open: OpenDocument, signal: AbortSignal): Promise<Problem[]> {
    const { documents } = this.#server
    const { path } = open
    const problems = await this.#ask(open, signal)
    this.#checked.delete(path)
    this.#checked.set(path, { open: documents.get(path)!, revision: documents.revision, problems })
    if (this.#checked.size > MAX_REMEMBERED)
      this.#checked.delete(this.#checked.keys().next().value!)
    return problems
  }

  async #ask(open: OpenDocument, signal: AbortSignal): Promise<Problem[]> {
    const { capabilities, compiler } = this.#server
    if (capabilities.executeCommandProvider?.commands.includes(TSSERVER_REQUEST))
      return this.#askTypeScript(open, signal)
    if (this.canPull || capabilities.diagnosticProvider)
      return problemsIn(await this.#pull(open, signal))
    // An older rust-analyzer publishes its own findings along with the compiler's.
    return compiler ? [] : problemsIn(await this.#awaitPublished(open, signal))
  }

  async #pull(open: OpenDocument, signal: AbortSignal): Promise<protocol.Diagnostic[]> {
    const report = await this.#server.request<protocol.FullDocumentDiagnosticReport>(
      'textDocument/diagnostic',
      { textDocument: { uri: open.uri } },
      signal,
    )
    const items = report?.items ?? this.#notChecked(open)
    if (items.some(({ code }) => code === 'unlinked-file'))
      this.#notChecked(
        open,
        ': no `mod` line makes it part of a crate, or a `cfg` turns that line off',
      )
    return items
  }

  /** No answer is not the same as an empty list. */
  #notChecked({ text }: OpenDocument, reason = ''): never {
    throw new LineworkError(
      'LSP_FAILED',
      `${this.#server.name} does not check ${text.document.name}${reason}.`,
    )
  }

  /** What typescript-language-server publishes has no version, and for a file that stays clean it publishes nothing. */
  async #askTypeScript(open: OpenDocument, signal: AbortSignal): Promise<Problem[]> {
    const ask = (command: string) =>
      this.#server.request<{ body?: TypeScriptDiagnostic[] }>(
        'workspace/executeCommand',
        { command: TSSERVER_REQUEST, arguments: [command, { file: open.uri }] },
        signal,
      )
    const answers = await Promise.all([
      ask('syntacticDiagnosticsSync'),
      ask('semanticDiagnosticsSync'),
    ])
    return answers
      .flatMap((answer) => answer?.body ?? this.#notChecked(open))
      .flatMap(({ start, category: severity, text }) =>
        severity === 'error' || severity === 'warning'
          ? {
              start: { line: start.line - 1, character: start.offset - 1 },
              severity,
              message: oneLine(text),
            }
          : [],
      )
  }

  async #awaitPublished(given: OpenDocument, signal: AbortSignal): Promise<protocol.Diagnostic[]> {
    const { documents } = this.#server
    let open = given
    // After a change to another file, a server need not publish again. For a file that it has just been given, it does.
    if ((this.#published.get(open)?.revision ?? open.revision) !== documents.revision) {
      documents.close(open.path)
      // Closing clears the file's list. Without a version, that could be taken for the answer.
      if (!this.#statesVersions) await unlessAborted(setTimeout(QUIET_MS), signal)
      open = documents.put(open.path, {
        document: open.text.document,
        settledVersion: open.settledVersion,
      })
    }
    const known = this.known(open) && this.#published.get(open)
    if (known) return known.items
    while (!this.#published.has(open))
      await unlessAborted(once(this.#events, 'published', { signal }), signal)
    for (;;) {
      const published = this.#published.get(open)!
      await unlessAborted(setTimeout(QUIET_MS), signal)
      if (published === this.#published.get(open)) return published.items
    }
  }
}
