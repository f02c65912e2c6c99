/** A file's errors and warnings, for the very text that the server has open. */
import { EventEmitter, once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type * as protocol from 'vscode-languageserver-protocol'
import { clip } from '../text/words.ts'
import { unlessAborted } from './deadline.ts'
import type { Documents, OpenDocument } from './documents.ts'
import { pathOf } from './text.ts'

export interface Problem {
  readonly start: protocol.Position
  /** Such as "error: Cannot find name 'x'." */
  readonly label: string
}

interface Source {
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
/** A server may publish in instalments, syntax first. */
const QUIET_MS = 120
const MAX_MESSAGE_LENGTH = 300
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
    const { documents } = this.#server
    const open = documents.get(pathOf(uri) ?? '')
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
    const { capabilities, documents } = this.#server
    const { path } = open
    let problems: Problem[]
    if (capabilities.executeCommandProvider?.commands.includes(TSSERVER_REQUEST))
      problems = await this.#askTypeScript(open, signal)
    else
      problems = problemsIn(
        await (this.canPull || capabilities.diagnosticProvider
          ? this.#pull(open, signal)
          : this.#awaitPublished(open, signal)),
      )
    this.#checked.delete(path)
    this.#checked.set(path, { open: documents.get(path)!, revision: documents.revision, problems })
    if (this.#checked.size > MAX_REMEMBERED)
      this.#checked.delete(this.#checked.keys().next().value!)
    return problems
  }

  async #pull({ uri }: OpenDocument, signal: AbortSignal): Promise<protocol.Diagnostic[]> {
    return (
      (
        await this.#server.request<protocol.FullDocumentDiagnosticReport>(
          'textDocument/diagnostic',
          { textDocument: { uri } },
          signal,
        )
      )?.items ?? []
    )
  }

  /** What typescript-language-server publishes has no version, and for a file that stays clean it publishes nothing. */
  async #askTypeScript({ uri }: OpenDocument, signal: AbortSignal): Promise<Problem[]> {
    const ask = (command: string) =>
      this.#server.request<{ body?: TypeScriptDiagnostic[] }>(
        'workspace/executeCommand',
        { command: TSSERVER_REQUEST, arguments: [command, { file: uri }] },
        signal,
      )
    const answers = await Promise.all([
      ask('syntacticDiagnosticsSync'),
      ask('semanticDiagnosticsSync'),
    ])
    return answers
      .flatMap((answer) => answer?.body ?? [])
      .filter(({ category }) => category === 'error' || category === 'warning')
      .map(({ start, category, text }) =>
        problem({ line: start.line - 1, character: start.offset - 1 }, category, text),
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

function problemsIn(items: readonly protocol.Diagnostic[]): Problem[] {
  return items.flatMap(({ range, severity = 1, message }) =>
    severity > 2
      ? []
      : [
          problem(
            range.start,
            severity === 1 ? 'error' : 'warning',
            typeof message === 'string' ? message : message.value,
          ),
        ],
  )
}

function problem(start: protocol.Position, severity: string, message: string): Problem {
  return {
    start,
    label: `${severity}: ${clip(message.replace(/\s+/g, ' ').trim(), MAX_MESSAGE_LENGTH)}`,
  }
}
