/** The errors and warnings that a change has caused, by asking a running server about the files before it and after it. */
import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'
import { unmatched } from '../text/unmatched.ts'
import { withCompiled, type Compiler } from './compiler.ts'
import { timeoutSignal } from './deadline.ts'
import type { OpenDocument, ReadDocument } from './documents.ts'
import { moduleNameOf } from './file-renames.ts'
import { findImporters } from './importers.ts'
import { labelOf, type Problem } from './problem.ts'
import type { LanguageServer, RequestContext } from './server.ts'
import { wordPattern } from './target.ts'
import { ServerText } from './text.ts'

export interface ChangedFile {
  readonly path: string
  /** Where it was before, and what it held. Absent for a new file. */
  readonly before?: { readonly path: string; readonly document: Document } | undefined
}

export interface Finding extends Problem {
  readonly path: string
  /** Zero-based, as we count lines. */
  readonly line: number
  readonly lineText: string
}

export interface CheckedChange {
  /** The journal entry. */
  readonly id: number
  readonly files: readonly ChangedFile[]
  /** A message is not new for naming another of these words. */
  readonly renamed: ReadonlySet<string>
}

export interface CheckOptions {
  readonly read: ReadDocument
  /** How long the check may hold up other questions to the server. */
  readonly timeoutMs: number
}

const MAX_COMPILE_MS = 10 * 60_000
const MAX_RECENT_FILES = 4
const MAX_IMPORTERS = 20
const WORDS = /[\p{ID_Continue}$]+/gu
/** The old name, the new one, and the keyword of an alias. */
const MAX_WORDS_IN_RENAME = 3
/** A long message is clipped, at a place that depends on the length of the names in it. */
const COMPARED_CHARACTERS = 150

/** One check of one change. It starts at once, and goes on when the call that started it has stopped waiting. */
export class ChangeCheck {
  readonly change: CheckedChange
  /** What is not covered, and why. */
  readonly notes: string[] = []
  /** For each file that the server would not check, why. */
  readonly skipped = new Map<string, string>()
  /** Never rejects. */
  readonly finished: Promise<void>
  isFinished = false
  error: unknown
  readonly #server: LanguageServer
  readonly #cancel = new AbortController()
  #found: Finding[] = []
  readonly #taken: Finding[]
  /** The compiler reads the disk, so it cannot be asked about the past. These are the results of its last run before the change. */
  readonly #compiledBefore: ReadonlyMap<string, readonly Problem[]>

  /** An `earlier` check that is not fully reported may be out of date by now. This one takes over from it. */
  constructor(
    server: LanguageServer,
    { read, timeoutMs }: CheckOptions,
    change: CheckedChange,
    earlier?: ChangeCheck,
  ) {
    this.#server = server
    this.change = earlier ? joinChanges(earlier.change, change) : change
    this.#taken = earlier ? earlier.#taken : []
    this.#compiledBefore = earlier ? earlier.#compiledBefore : new Map(server.compiler?.problems)
    if (earlier) earlier.#cancel.abort()
    const within = (milliseconds: number) =>
      server.bind({
        read,
        signal: AbortSignal.any([this.#cancel.signal, timeoutSignal(milliseconds)]),
      })
    const { compiler } = server
    this.finished = server
      .enqueue(within(timeoutMs), (context) => this.#askServer(context))
      .then(() => compiler && this.#askCompiler(compiler, within(MAX_COMPILE_MS)))
      .catch((error: unknown) => {
        this.error = error
      })
      .finally(() => {
        this.isFinished = true
      })
  }

  /** What has been found so far, and was not taken before. */
  take(): readonly Finding[] {
    const fresh = unmatched(this.#taken, this.#found, [
      [(finding) => finding.path + labelOf(finding)],
      // The compiler words an error in its own way.
      [(finding) => `${finding.path}:${finding.line}:${finding.code ?? labelOf(finding)}`],
    ])
    this.#taken.push(...fresh)
    return fresh
  }

  async #askServer(context: RequestContext): Promise<void> {
    const { files } = this.change
    const paths = files.map(({ path }) => path)
    this.#server.watcher.touch(this.#changedPaths)
    if (this.#server.compiler) {
      await this.#server.activity.untilIdle(context.signal)
      return this.#report(await this.#compare(context, paths))
    }
    const stays = await Promise.all(
      files.map(async ({ path, before }) => path === before?.path && (await context.read(path))),
    )
    // Once a server knows that a file has come or gone, it cannot be shown the past again.
    if (!stays.every(Boolean)) {
      const others = await this.#otherFiles(context)
      return this.#report(await this.#compare(context, [...paths, ...others]))
    }
    this.#report(await this.#compare(context, paths))
    // Most importers have no problem at all, and need no second look.
    const present = await this.#findingsIn(context, await this.#otherFiles(context))
    const suspects = [...new Set(present.map(({ path }) => path))]
    if (suspects.length > 0) this.#report(await this.#compare(context, suspects))
  }

  get #changedPaths(): Set<string> {
    return new Set(this.change.files.flatMap(({ path, before }) => [path, before?.path ?? path]))
  }

  #report(findings: readonly Finding[]): void {
    this.#found = [...this.#found, ...findings]
  }

  /** The importers, and the files that were last checked, since a change often breaks what was worked on just before it. */
  async #otherFiles(context: RequestContext): Promise<string[]> {
    const changed = this.#changedPaths
    const importers = await findImporters(this.#server, context, [...changed])
    if (importers.length > MAX_IMPORTERS)
      this.notes.push(
        `Only ${MAX_IMPORTERS} of the ${importers.length} files that may import this were checked.`,
      )
    const recent = this.#server.diagnostics.recent.filter((path) => !changed.has(path))
    return [
      ...new Set([...recent.slice(0, MAX_RECENT_FILES), ...importers.slice(0, MAX_IMPORTERS)]),
    ]
  }

  async #compare(context: RequestContext, paths: readonly string[]): Promise<Finding[]> {
    const server = this.#server
    const { files, renamed } = this.change
    const changed = this.#changedPaths
    await server.catchUp(context, changed)
    const formers = files.flatMap(({ before }) =>
      before ? server.documents.put(before.path, before) : [],
    )
    const formerPaths = new Set(paths.map((path) => this.#formerPathOf(path)))
    const old = [
      ...(await this.#check(
        context,
        formers.filter(({ path }) => formerPaths.has(path)),
      )),
      ...(await this.#findingsIn(
        context,
        paths.filter((path) => !changed.has(path)),
      )),
    ]

    for (const path of formerPaths) this.skipped.delete(path)
    await server.catchUp(context)
    const present = await this.#findingsIn(context, paths)
    // A server that looked at the disk has missed a removed file already when it was asked about the past.
    const removed = formers.filter(({ path }) => !server.documents.get(path))
    const patterns = removed.map(({ path }) => wordPattern(moduleNameOf(path)))
    const isOld = ({ message }: Finding) => patterns.every((word) => message.search(word) === -1)
    return this.#subtract(present, old.filter(isOld), renamed)
  }

  /** The compiler covers the whole project, importers included. */
  async #askCompiler(compiler: Compiler, context: RequestContext): Promise<void> {
    const failure = await compiler.run(context.signal)
    if (failure) throw new LineworkError('LSP_FAILED', failure)
    const [old, present]: [Finding[][], Finding[][]] = [[], []]
    for (const [path, problems] of compiler.problems) {
      const document = problems.length > 0 && (await context.read(path))?.document
      if (!document) continue
      const before = this.change.files.find((file) => file.path === path)?.before ?? {
        path,
        document,
      }
      const former = this.#compiledBefore.get(before.path) ?? []
      old.push(findingsOf(before.path, new ServerText(before.document), former))
      present.push(findingsOf(path, new ServerText(document), problems))
    }
    const compiled = this.#subtract(present.flat(), old.flat(), this.change.renamed)
    this.#found = withCompiled(this.#found, compiled)
  }

  /** In the files as they are on disk. */
  async #findingsIn(context: RequestContext, paths: readonly string[]): Promise<Finding[]> {
    const opened: OpenDocument[] = []
    for (const path of paths) {
      const file = await context.read(path)
      if (file) opened.push(this.#server.documents.put(path, file))
    }
    return this.#check(context, opened)
  }

  async #check({ signal }: RequestContext, opened: readonly OpenDocument[]): Promise<Finding[]> {
    const { diagnostics } = this.#server
    const checks = opened.map(async (open) => {
      try {
        const problems = diagnostics.known(open) ?? (await diagnostics.check(open, signal))
        return findingsOf(open.path, open.text, problems)
      } catch (error) {
        if (!(error instanceof LineworkError) || error.code !== 'LSP_FAILED') throw error
        this.skipped.set(open.path, error.message)
        return []
      }
    })
    return (await Promise.all(checks)).flat()
  }

  #formerPathOf(path: string): string {
    return this.change.files.find((file) => file.path === path)?.before?.path ?? path
  }

  /** Each old finding cancels a new one: that on a line with the same text, else that on its line which differs only by a rename, else any with its message. */
  #subtract(
    present: readonly Finding[],
    old: readonly Finding[],
    renamed: ReadonlySet<string>,
  ): Finding[] {
    const withoutRenamed = (label: string) =>
      label.replace(WORDS, (word) => (renamed.has(word) ? '' : word)).slice(0, COMPARED_CHARACTERS)
    const reworded = renamed.size > 0 ? withoutRenamed : (label: string) => label
    const oldByPath = Map.groupBy(old, ({ path }) => path)
    return [...Map.groupBy(present, ({ path }) => path)].flatMap(([path, findings]) =>
      unmatched(oldByPath.get(this.#formerPathOf(path)) ?? [], findings, [
        [(finding) => `${labelOf(finding)}\n${finding.lineText}`],
        [(finding) => `${finding.line}\n${reworded(labelOf(finding))}`],
        [labelOf],
      ]),
    )
  }
}

/** The words that the change has made more or less frequent, if they are as few as in a rename. */
export async function renamedWords(
  files: readonly ChangedFile[],
  read: ReadDocument,
): Promise<Set<string>> {
  const gains = new Map<string, number>()
  const tally = (document: Document | undefined, step: number) => {
    for (const word of document?.text().match(WORDS) ?? [])
      gains.set(word, (gains.get(word) ?? 0) + step)
  }
  for (const { path, before } of files) {
    tally(before?.document, -1)
    tally((await read(path))?.document, 1)
  }
  const words = [...gains.keys()].filter((word) => gains.get(word) !== 0)
  return new Set(words.length <= MAX_WORDS_IN_RENAME ? words : [])
}

function findingsOf(path: string, text: ServerText, problems: readonly Problem[]): Finding[] {
  const { document } = text
  return problems.map((problem) => {
    const line = text.lineOf(problem.start)
    return { ...problem, path, line, lineText: document.lineCount > 0 ? document.line(line) : '' }
  })
}

/** One change from before the `first` to after the `second`. */
function joinChanges(first: CheckedChange, second: CheckedChange): CheckedChange {
  const files = new Map(first.files.map((file) => [file.path, file]))
  for (const file of second.files) {
    const former = file.before?.path ?? file.path
    const { before } = files.get(former) ?? file
    files.delete(former)
    files.set(file.path, { path: file.path, before })
  }
  return {
    id: first.id,
    files: [...files.values()],
    renamed: new Set([...first.renamed, ...second.renamed]),
  }
}
